"""Decides whether an output holds all that a run would report. A missing finding must never count as fixed."""

from cgsh.engine.call import Call
from cgsh.engine.line import Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.patterns.text_search import find_lines_containing
from cgsh.engine.selection import FilterError, FilterMatch
from cgsh.shell.part import Part

_MIN_ABNORMAL_EXIT_CODE = 124  # `timeout`, a command that could not start, or a signal
_MAX_SIGNAL_EXIT_CODE = 192  # some runners exit with 255 for any failure

# Options that end a run at a failure, or that select tests by the previous run's results.
_PARTIAL_RUN_OPTION = (
    r"(?:^| )(?:-[qvsl]*x[qvsl]*|--?(?:exitfirst|maxfail|max-failures|bail|fail-?fast|stop-on-\w+|lf|last-failed"
    r"|sw|stepwise|only-?[Ff]ailures|next-failure|failed|fmax-errors|ferror-limit|Wfatal-errors))(?:[ =]|$)"
)
# Words with which many tools report that they stopped, or that they could not load some of their input.
_PARTIAL_RUN_TEXT = (
    r"stopping after|stopped early|interrupt(?:ed)?(?::|!| !|$)|\bbail(?:ed| out)|were not run|did not run"
    r"|segmentation fault|core dumped|^killed\b|^terminated\b|^aborted\b|^panic: |fatal error|too many errors"
    r"|error collecting|errors? during collection|failed to (?:run|load|import)|\[(?:build|setup) failed\]"
    r"|^failed suites|syntax ?error|invalid.syntax|parsing error|prevented further|(?:tokens|lines|output) truncated"
)
# Each match of `_PARTIAL_RUN_TEXT` has one of these, which are much faster to search for.
_PARTIAL_RUN_LITERALS = (
    *("stopp", "interrupt", "bail", "not run", "segmentation", "core dumped", "\nkilled", "\nterminated", "\naborted"),
    *(
        "\npanic: ",
        "fatal error",
        "too many",
        "collecti",
        "failed",
        "syntax",
        "parsing error",
        "prevented",
        "truncated",
    ),
)


def is_whole_output(call: Call, line_count: int) -> bool:
    """Return whether the command ran to its end, and no stage of a pipeline removed any of its lines."""
    exit_code = call.exit_code or 0
    if exit_code < 0 or _MIN_ABNORMAL_EXIT_CODE <= exit_code <= _MAX_SIGNAL_EXIT_CODE:
        return False
    return not any(_may_drop_lines(part, line_count) for part in call.get_parsed_command().parts if part.programs)


def has_stopped_early(call: Call, lines: list[Line], filter_matches: list[FilterMatch]) -> bool:
    """Return whether the arguments of `call`, or one of `lines`, show that the tool skipped part of its work."""
    arguments = " ".join([arg for program in call.get_parsed_command().programs for arg in program.args])
    if compile_builtin_pattern(_PARTIAL_RUN_OPTION).search(arguments):
        return True
    sources = [line.source for line in lines]
    text = "\n".join(sources).lower()
    for candidate in find_lines_containing(text, _PARTIAL_RUN_LITERALS):
        if compile_builtin_pattern(_PARTIAL_RUN_TEXT).search(candidate):
            return True
    for filter_match in filter_matches:
        pattern = filter_match.filter.match.incomplete
        try:
            if pattern and any(map(pattern.search, sources)):
                return True
        except TimeoutError as cause:
            raise FilterError(filter_match.filter.name, cause) from cause
    return False


def _may_drop_lines(part: Part, line_count: int) -> bool:
    """Return whether a stage of `part` may have removed lines. A `head` or `tail` below its limit removed none."""
    stages = [stage for stage in part.stages if stage.name not in ("tee", "cat")]
    if not stages:
        return False
    if len(stages) > 1 or stages[0].name not in ("head", "tail") or part.max_lines is None:
        return True
    return line_count >= part.max_lines
