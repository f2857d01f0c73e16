"""Finds the lines of a log that may explain a failure, and grades them by how surely they do."""

from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.patterns.split_pattern import SplitPattern
from cgsh.engine.severity import find_error_positions, get_error_kind

VERDICT = 0  # a compiler, a test runner or a build tool reports that something failed
ERROR = 1  # an error message or an exception, which passing tests and retried downloads print too
MENTION = 2  # any other line with an error word

# Each line that `_VERDICT` or `_ERROR` matches has an error word or, in lower case, one of these.
EXTRA_STEMS = ("assert", "expected", "***", "1) ", "2) ", "[-]", "●", "×", "❌", "e   ", "** (", "timeout", "caused by")

_VERDICT = SplitPattern(
    at_start=(
        # test runners
        r"\W*(?:\d+\) )?(?:Failed|Failures?|Error)(?::$| \S+ \[)|\s*not ok\b|\s*\d{0,3}[12]\) \S"
        r"|\W{0,12}[✗✕✖✘×❌●] |\s*\[-\] |E   |ERROR: \S+ \("
        # compilers and crashes
        r"|\s*(?:fatal )?error(?:\[\w+\]| \w+\d)?:|\w+ Error at \S+:\d|Killed\b"
    ),
    by_literal={
        # test runners
        "FAIL": r"\bFAIL(?:ED|URES?)?\b",
        "Assertion": r"Assertion(?:Failed)?(?:Error)?\b",
        " line": r"\bfailed (?:on|at|in) line",
        # compilers, build tools and CI systems
        " error": r"[\d)\]]:? +(?:- )?(?:fatal )?error\b[:\[ ]",
        "undefined": "undefined reference",
        "***": r"make\S{0,9}: \*\*\* ",
        "##": r"##\[error\]",
        # crashes
        "panic": r"\bpanic(?::|ked at)",
        "fault": "Segmentation fault",
    },
)
_ERROR = SplitPattern(
    at_start=r"\W*(?i:error|failed|expected|assert\w*)\b|\s*(?:Traceback|Caused by|Exception in|\*\* \()",
    by_literal={
        "ERR": r"\bERR(?:OR|!)",
        "A": r"\b(?:FATAL|CRITICAL|PANIC)",
        "SEVERE": r"\bSEVERE",
        ":": r"(?i)\b(?:error|fatal|failure)\]?:",
        "]": r"(?i)\[error\]",
        "E": r"(?:Error|Exception)(?::|$)",
        "denied": "Permission denied",
        "found": "command not found",
        "such": "No such file",
        "imed": "[Tt]imed out",
        " fail": r"\b[1-9]\d* fail",
        " error": r"\b[1-9]\d* error",
    },
)
_PASS = SplitPattern(
    at_start=r"\W*(?:ok|PASS(?:ED)?|RUN)\b|\s*(?:[✓✔√]|\[\+\])",
    by_literal={"...": r"\.\.\. ?ok\b", "PASSED": r"\bPASSED\b", "SKIPPED": r"\bSKIPPED\b"},
)
_LOW_LEVEL = r"\b(?:INFO|DEBUG|TRACE)\b"
_LOCATION = r"\s*(?:\S+ ){0,2}\S*\w\.[A-Za-z]\w{0,5}(?::\d+|\(\d+,)|\s+\d+:\d+ "
_WARNING = r"(?i)\bwarn(?:ing)?\b"
_MAX_SEARCHED_LENGTH = 500


class Evidence:
    __slots__ = ("grade", "kind")

    def __init__(self, grade: int, kind: str) -> None:
        self.grade = grade
        self.kind = kind  # the first words of the message; errors with one cause tend to share them


def find_evidence(texts: list[str]) -> dict[int, Evidence]:
    """Return the evidence in the lines `texts` by index, in order."""
    positions = find_error_positions(texts)
    candidates = set(positions)
    lowered_texts = [text.lower() for text in texts]
    joined_text = "\n".join(lowered_texts)
    for stem in EXTRA_STEMS:
        if stem in joined_text:
            candidates.update([index for index, text in enumerate(lowered_texts) if stem in text])
    evidence = {}
    grade_by_text: dict[str, int | None] = {}
    for index in sorted(candidates):
        text = texts[index]
        if text not in grade_by_text:
            grade_by_text[text] = _grade_line(text[:_MAX_SEARCHED_LENGTH], index in positions)
        if (grade := grade_by_text[text]) is not None:
            evidence[index] = Evidence(grade, get_error_kind(text, positions.get(index, 0)))
    return evidence


def is_pass(text: str) -> bool:
    """Return whether the line `text` reports a test that passed or started."""
    return _PASS.occurs_in(text[:_MAX_SEARCHED_LENGTH])


def is_diagnostic(text: str) -> bool:
    """Return whether the line `text` starts with a source location and is no warning, as a linter's finding does."""
    start = text[:200]
    return bool(compile_builtin_pattern(_LOCATION).match(start) and not compile_builtin_pattern(_WARNING).search(start))


def _grade_line(text: str, has_error_word: bool) -> int | None:
    """Return the grade of the line `text`, or None if it is no evidence, like a passing test named after an error."""
    if _VERDICT.occurs_in(text):
        grade = VERDICT
    elif _ERROR.occurs_in(text):
        grade = ERROR
    elif has_error_word:
        grade = MENTION
    else:
        return None
    if grade != VERDICT and is_pass(text):
        return None
    lowered_start = text[:80].lower()
    if "warn" in lowered_start and "error" not in lowered_start and compile_builtin_pattern(_WARNING).search(text[:80]):
        return MENTION
    if grade == ERROR and compile_builtin_pattern(_LOW_LEVEL).search(text[:80]):
        return MENTION
    return grade
