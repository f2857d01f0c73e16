"""Removes what a CI system adds to every line of a log: timestamps, job names and spelt-out colour codes."""

from itertools import groupby, pairwise

from cgsh.engine.line import Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.plan import Plan
from cgsh.engine.severity import find_error_positions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from re import Match

# `gh run view --log` puts the job and the step before the timestamp. Jenkins puts the timestamp in brackets.
_JOB_AND_STEP = r"(?P<job>[^\t]{1,300})\t(?P<step>[^\t]{1,300})\t"
_PREFIX = (
    rf"(?:{_JOB_AND_STEP})?"
    r"\ufeff?(?P<time>(?:\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z|\[\d{4}-\d\d-\d\dT[\d:.]{8,18}Z\])(?: |$))"
)
_COLOUR = r"\x1b\[[\d;]*[mK]"
_SPELT_OUT_COLOUR = r"(?:\^\[|␛)\[[\d;]*[mK]"
_MIN_TIMESTAMPED_FRACTION = 0.5  # the continuation lines of a multi-line message have no timestamp
_MIN_COLOURED_LINES = 3  # in fewer lines, the codes may be the data that a test compared
_PROBE_LINES = 200

_TIMES_REMOVED = "times removed"
_COLOUR_REMOVED = "colour removed"


def remove_decorations(plan: Plan, lines: list[Line], is_ci_log: bool) -> None:
    """Remove the decorations from `lines`.

    Unless `is_ci_log`, the log may be a service's own, so a line that reports an error keeps its timestamp.
    """
    plan.attribution = None
    _remove_prefixes(plan, lines, is_ci_log)
    coloured_lines = [line for line in lines if "^[[" in line.text or "␛[" in line.text]
    if len(coloured_lines) >= _MIN_COLOURED_LINES:
        replace_codes = compile_builtin_pattern(_SPELT_OUT_COLOUR).sub
        _replace_texts(plan, {line: replace_codes("", line.text) for line in coloured_lines}, _COLOUR_REMOVED)


def undecorate_lines(plan: Plan, lines: list[Line]) -> None:
    """Remove from `lines`, which are shown again, the decorations that the other lines of `plan` have lost."""
    if _TIMES_REMOVED in plan.change_log.remarks:
        texts = {line: text for line in lines if (text := strip_decorations(line.text)) != line.text}
        _replace_texts(plan, texts, _TIMES_REMOVED)


def strip_decorations(text: str) -> str:
    """Return the line `text` without its prefix and colour codes."""
    if "\x1b" in text:
        text = compile_builtin_pattern(_COLOUR).sub("", text)
    if match := compile_builtin_pattern(_PREFIX).match(text):
        text = text[match.end() :]
    if "^[[" in text or "␛[" in text:
        text = compile_builtin_pattern(_SPELT_OUT_COLOUR).sub("", text)
    return text


def _remove_prefixes(plan: Plan, lines: list[Line], is_ci_log: bool) -> None:
    match_prefix = compile_builtin_pattern(_PREFIX).match
    probe = [line for line in lines[:: len(lines) // _PROBE_LINES + 1] if line.text]
    if sum(bool(match_prefix(line.text)) for line in probe) <= len(probe) * _MIN_TIMESTAMPED_FRACTION:
        _return_stray_lines(plan, lines)
        return
    matches = _match_prefixes(lines)
    if not is_ci_log:
        error_indexes = find_error_positions([line.text for line in matches])
        matches = {
            line: match
            for index, (line, match) in enumerate(matches.items())
            if index not in error_indexes and not match["job"]
        }
    for (job, step), group in groupby(matches, lambda line: matches[line].group("job", "step")):
        if job:
            plan.add_heading(
                [line for line in group if not line.headers], _format_heading(job, step), "grouped by step"
            )
    _replace_texts(plan, {line: line.text[match.end() :] for line, match in matches.items()}, _TIMES_REMOVED)


def _match_prefixes(lines: list[Line]) -> dict[Line, Match[str]]:
    """Return the prefix of each of `lines` that has one. A continuation line repeats only the job and the step."""
    match_prefix = compile_builtin_pattern(_PREFIX).match
    match_step = compile_builtin_pattern(_JOB_AND_STEP).match
    matches = {}
    job_and_step = None
    for line in lines:
        if match := match_prefix(line.text):
            matches[line], job_and_step = match, match.group("job", "step")
        elif (match := match_step(line.text)) and match.group("job", "step") == job_and_step:
            matches[line] = match
    return matches


def _return_stray_lines(plan: Plan, lines: list[Line]) -> None:
    """Move the `lines` that still name their job back into its step. A filter does not match very long lines."""
    match_prefix = compile_builtin_pattern(_PREFIX).match
    texts = {}
    for previous_line, line in pairwise(lines):
        if previous_line.headers and not line.headers and (match := match_prefix(line.text)) and match["job"]:
            heading = previous_line.headers[0]
            if heading == " ".join(_format_heading(match["job"], match["step"]).split()):
                line.headers, line.sort_key = (heading,), previous_line.sort_key
                texts[line] = line.text[match.end() :]
    _replace_texts(plan, texts, _TIMES_REMOVED)


def _format_heading(job: str, step: str) -> str:
    return f"## {job} / {step}"


def _replace_texts(plan: Plan, texts: dict[Line, str], change: str) -> None:
    """Show `texts`. They are what the CI system displays, so they become the source of lines that no rule changed."""
    changed_lines = [line for line in texts if line.text != line.source]
    plain_lines = [line for line in texts if line.text == line.source]
    plan.rewrite(changed_lines, map(texts.__getitem__, changed_lines), change)
    plan.rewrite_source(plain_lines, map(texts.__getitem__, plain_lines), change)
