"""Recognises the lines that report a failure. A line that only mentions one, such as a test's name, does not."""

from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.patterns.text_search import find_lines_containing
from cgsh.engine.verifier.evidence import join_sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgsh.engine.line import Line

FAILURE_COUNT = r"(?<![\w.:#-])(([1-9]\d{0,8}) (?:failed|failing|failures?|errors?))(?:$|[,.;)]| in | \|)"
_FAILURE = (
    r"(?<![\w/.=\"'`-])(?:FAIL(?:ED|URE)?|ERROR|FATAL|CRITICAL|PANIC)(?![\w/\"'`-]|\.\w|[=:] *0\b)"
    r"|==ERROR: |(?<![^\s\]])(?:fatal error|[Ee]rror|fatal|panic)(?:\[\w+\]| [A-Z]+\d+)?: "
    r"|^(?:E +)?[\w.]*(?:Error|Exception): "
    rf"|{FAILURE_COUNT}"
    r"|^\s*(?:not ok\b(?!.*# TODO)|[✗✕✖✘] )"
    r"|^Traceback \(most recent|\bpanicked at |Segmentation fault|^Killed$"
)
# Each match of `_FAILURE` has one of these, which are much faster to search for. `-Werror -c` has none.
_LITERALS = (
    *("FAIL", "FATAL", "ERROR", "CRITICAL", "PANIC"),
    *("rror:", "rror[", " error", "\nerror ", "Error ", "fatal", "panic"),
    *(" fail", "Exception:", "not ok", "Traceback", "Segmentation", "Killed", "✗", "✕", "✖", "✘"),
)
_PASS = r"^\W*(?:ok|PASS(?:ED)?|OK)\b|^\s*[✓✔√]|^\(pass\)|\b(?:PASSED|XFAIL|SKIPPED)\b|\.\.\. ok$"
_MAX_SEARCHED_LENGTH = 2000


def find_failure_lines(lines: list[Line]) -> dict[Line, str]:
    """Return each of `lines` whose source reports a failure, with the words that say so."""
    find_failure, find_pass = compile_builtin_pattern(_FAILURE).search, compile_builtin_pattern(_PASS).search
    report_by_source: dict[str, str] = {}
    for source in find_lines_containing(join_sources(lines), _LITERALS):
        if not find_pass(source, 0, _MAX_SEARCHED_LENGTH) and (match := find_failure(source, 0, _MAX_SEARCHED_LENGTH)):
            report_by_source[source] = match[0].strip(" :,.;)|")
    if not report_by_source:
        return {}
    return {line: report_by_source[line.source] for line in lines if line.source in report_by_source}
