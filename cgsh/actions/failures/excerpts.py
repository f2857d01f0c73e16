"""Selects and formats the lines of a report for the levels `WHOLE` and `CAUSE`."""

from itertools import groupby, pairwise

from cgsh.actions.failures.body import (
    BLANK,
    DETAIL,
    FRAME,
    LIBRARY,
    MARKED,
    MESSAGE,
    OUTPUT,
    REPEATED,
    SOURCE,
    Body,
    get_file_name,
)
from cgsh.actions.failures.failure import Failure
from cgsh.actions.failures.summary import MAX_HEADLINE_WIDTH
from cgsh.engine.line import Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

_MAX_TEST_SOURCE_LINES = 15  # in the first source listing, which is the test's
_MAX_OTHER_SOURCE_LINES = 10  # in each later listing
_MAX_INTERMEDIATE_FILES = 3  # between the test and the frame that raised
_MAX_CONSECUTIVE_LIBRARY_LINES = 3

_GUTTER = compile_builtin_pattern(r"^[\s>]*(?:\d* ?\|)?\s*")


def select_whole_lines(body: Body) -> list[Line]:
    """Return the lines of `body`, except long runs of library frames and source lines far from a marked line."""
    matches, kinds = body.matches, dict(body.kinds)
    # A library frame includes the function name above its location and the source lines below.
    for previous_line, line in pairwise(body.kinds):
        if body.kinds[line] == LIBRARY and kinds[previous_line] == DETAIL and not matches.raises_last:
            kinds[previous_line] = LIBRARY
        elif kinds[previous_line] == LIBRARY and kinds[line] == SOURCE:
            kinds[line] = LIBRARY
    selected_lines: list[Line] = []
    max_source_lines, previous_kind = _MAX_TEST_SOURCE_LINES, ""
    for kind, group in groupby(kinds, kinds.__getitem__):
        run = [line for line in group if line not in matches.boilerplate]
        if kind == REPEATED:
            run = []
        elif kind == SOURCE and previous_kind == MARKED and run[0] in matches.pointers:
            run = run[:1]  # the source lines below the pointer never ran
        elif kind == SOURCE:
            start = max((index for index, line in enumerate(run) if line in matches.definitions), default=0)
            run = [line for line in run[start:] if strip_gutter(body.texts[line])][-max_source_lines:]
            max_source_lines = _MAX_OTHER_SOURCE_LINES
        elif kind == LIBRARY and (len(run) > _MAX_CONSECUTIVE_LIBRARY_LINES or _is_runner_code(body, run)):
            run = _select_raising_frame(body, run)
        selected_lines += run
        previous_kind = kind
    return selected_lines


def _select_raising_frame(body: Body, library_lines: list[Line]) -> list[Line]:
    """Return the frame that raised if it is in `library_lines`, with the next line if the error is printed last."""
    if not body.frames or body.frames[-1] not in library_lines:
        return []
    index = library_lines.index(body.frames[-1])
    return library_lines[index : index + 1 + body.matches.raises_last]


def _is_runner_code(body: Body, library_lines: list[Line]) -> bool:
    """Return whether `library_lines` are frames that called the test, rather than frames that the test called."""
    project_frames = [line for line in body.frames if body.kinds[line] != LIBRARY]
    if not project_frames or not library_lines:
        return False
    is_printed_before_test = library_lines[0].number < project_frames[0].number
    return is_printed_before_test == body.matches.raises_last


def select_verbatim_cause_lines(body: Body, frame_limit: int) -> list[Line]:
    """Return the message, output and project locations of `body`. A deep trace keeps `frame_limit` at each end."""
    kind_runs = [(kind, list(run)) for kind, run in groupby(body.kinds, body.kinds.__getitem__)]
    selected_lines: list[Line] = []
    for (previous_kind, _), (kind, run), (next_kind, _) in zip(kind_runs, kind_runs[1:], kind_runs[2:], strict=False):
        if kind == BLANK and previous_kind == next_kind == MESSAGE:
            selected_lines += run
    candidates = body.get_lines(MESSAGE, OUTPUT, FRAME, MARKED, LIBRARY)
    kinds = ["", *map(body.kinds.__getitem__, candidates), ""]
    candidates = [
        line
        for line, previous_kind, kind, next_kind in zip(candidates, kinds, kinds[1:], kinds[2:], strict=False)
        if kind != LIBRARY or MESSAGE in (previous_kind, next_kind)
    ]
    for is_location, group in groupby(candidates, lambda line: body.kinds[line] not in (MESSAGE, OUTPUT)):
        run = list(group)
        if is_location and len(run) > 2 * frame_limit + 1:
            run = run[:frame_limit] + run[-frame_limit:]
        selected_lines += run
    return selected_lines


def should_inline_headline(failure: Failure) -> bool:
    """Return whether the headline of `failure` goes beside the name: it is short and no chained error precedes it."""
    body = failure.body
    if not body.headline:
        return True
    if body.matches.raises_last and len(body.errors) > 1:
        return False
    if body.headline in {*failure.summary.exact_lines, *failure.summary.equal_lines, *body.notes}:
        return False
    return body.headline not in failure.kept_lines and len(failure.summary.headline) <= MAX_HEADLINE_WIDTH


def format_cause(failure: Failure) -> dict[Line, str]:
    """Return the rows of `failure` at the level `CAUSE`.

    In order: the rest of the message, the hidden parameters, the failing lines, other messages, the lines that a rule
    kept, and the captured output.
    """
    body = failure.body
    message_lines = [line for line in body.get_lines(MESSAGE) if line not in failure.summary.redundant_lines]
    if should_inline_headline(failure):
        error_lines = set(body.primary_error)
        leading_lines = [
            line
            for line in message_lines
            if line in error_lines and line is not body.headline and body.get_message_text(line)
        ]
        trailing_lines = [line for line in message_lines if line not in error_lines]
    else:
        leading_lines, trailing_lines = message_lines, []
    rows = _format_messages(body, leading_lines) | _format_context(failure) | _format_messages(body, trailing_lines)
    kept_texts = {line: body.texts[line] for line in body.kinds if line in failure.kept_lines and line not in rows}
    output_texts = {line: body.texts[line] for line in strip_trailing_blanks(body, body.get_lines(OUTPUT))}
    return rows | dedent_texts(kept_texts) | dedent_texts(output_texts)


def _format_messages(body: Body, lines: list[Line]) -> dict[Line, str]:
    """Return the non-blank texts of the message `lines`. Each error of a chain is dedented separately."""
    error_indexes = {line: index for index, error in enumerate(body.errors) for line in error}
    headers = body.find_error_headers()
    rows: dict[Line, str] = {}
    for _, error_lines in groupby(lines, error_indexes.get):
        texts = {}
        for line in error_lines:
            if line in headers:
                texts[headers[line]] = body.texts[headers[line]]
            text = body.texts[line]
            if line not in body.matches.locations:
                text = body.get_message_text(line)
            if text.strip():
                texts[line] = text
        error_rows = dedent_texts(texts)
        if rows and error_rows and next(iter(error_rows.values())) == next(reversed(rows.values())):
            error_rows = {
                line: body.texts[line] for line in texts
            }  # only its indentation shows that an error is nested
        rows.update(error_rows)
    return rows


def _format_context(failure: Failure) -> dict[Line, str]:
    """Return the rows that locate `failure`.

    These are the hidden parameters, the first and last marked lines, the intermediate files, and the frame that raised
    if it is library code.
    """
    body = failure.body
    rows = {line: text for line, text in failure.hidden_parameters.items() if line not in failure.kept_lines}
    marked_lines = [line for line in body.get_trace() if body.kinds[line] == MARKED]
    for line in marked_lines[:1] + marked_lines[-1:]:
        code = strip_gutter(body.texts[line])
        repeats_message = failure.raise_location and f" {failure.summary.error_type}(" in code
        if not repeats_message and code not in failure.summary.headline:
            rows[line] = f"> {code}"
    get_group = body.matches.get_group
    shown_file_names = {get_file_name(failure.file), get_file_name(failure.raise_location.rpartition(":")[0])}
    frame_by_path = {
        get_group(line, "path"): line
        for line in body.frames
        if body.kinds[line] == FRAME and get_file_name(get_group(line, "path")) not in shown_file_names
    }
    intermediate_frames = list(frame_by_path.values())[-_MAX_INTERMEDIATE_FILES:]
    if intermediate_frames:
        rows[intermediate_frames[0]] = "via " + ", ".join(map(body.matches.format_location, intermediate_frames))
    if body.frames and body.kinds[body.frames[-1]] == LIBRARY:
        raising_frame = body.frames[-1]
        rows[raising_frame] = body.texts[raising_frame].strip()
    return rows


def strip_gutter(source_line: str) -> str:
    """Return the code in `source_line`, without the indentation, `>` mark and line number before it."""
    return _GUTTER.sub("", source_line)


def strip_trailing_blanks(body: Body, lines: list[Line]) -> list[Line]:
    last_index = max((index for index, line in enumerate(lines) if body.texts[line].strip()), default=-1)
    return lines[: last_index + 1]


def dedent_texts(texts: dict[Line, str]) -> dict[Line, str]:
    margin = min((len(text) - len(text.lstrip()) for text in texts.values() if text.strip()), default=0)
    return {line: text[margin:] for line, text in texts.items()}
