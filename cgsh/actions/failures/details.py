"""Selects the rows below the name of a failure at the levels `WHOLE` and `CAUSE`."""

from itertools import groupby, pairwise

from cgsh.actions.failures.body import BLANK, FRAME, LIBRARY, MARKED, MESSAGE, OUTPUT, REPEATED
from cgsh.actions.failures.excerpts import (
    dedent_texts,
    format_cause,
    select_verbatim_cause_lines,
    select_whole_lines,
    strip_trailing_blanks,
)
from cgsh.actions.failures.failure import Failure
from cgsh.engine.items import CAUSE, WHOLE
from cgsh.engine.line import Line

_MIN_SHARED_CAUSE_SIZE = 50  # characters; a shorter cause costs less than a reference to it


class DetailSelector:
    """Selects and caches the details of failures. A verbatim trace keeps `frame_limit` locations at each end."""

    def __init__(self, frame_limit: int) -> None:
        self.frame_limit = frame_limit
        self._cache: dict[tuple[Failure, int], dict[Line, str]] = {}

    def get_texts(self, failure: Failure, level: int) -> dict[Line, str]:
        """Return the lines of `failure` to show at `level`, in order, each with its text."""
        if (failure, level) not in self._cache:
            self._cache[failure, level] = self._select_texts(failure, level)
        return self._cache[failure, level]

    def _select_texts(self, failure: Failure, level: int) -> dict[Line, str]:
        body = failure.body
        if failure.is_verbatim and level == WHOLE:
            lines = list(body.kinds)
        elif failure.is_verbatim:
            lines = select_verbatim_cause_lines(body, self.frame_limit)
        elif level == WHOLE and set(body.kinds.values()) - {MESSAGE, REPEATED, BLANK}:
            lines = [line for line in select_whole_lines(body) if line not in failure.summary.equal_lines]
            lines = strip_trailing_blanks(body, [line for line in lines if body.kinds[line] != BLANK])
        else:
            return format_cause(failure)
        shown_lines = failure.kept_lines.union(lines)
        texts = {line: text for line, text in body.texts.items() if line in shown_lines}
        if failure.is_verbatim:
            return texts
        return dedent_texts(texts)

    def find_repeated_lines(self, failure: Failure) -> set[Line]:
        """Return the cause lines of `failure` that an earlier failure with the same cause already shows."""
        first, body = failure.first_with_same_cause, failure.body
        if not first or first.level > CAUSE or failure.kept_lines or not (failure.has_details and first.has_details):
            return set()
        output, first_output = ([each.texts[line] for line in each.get_lines(OUTPUT)] for each in (body, first.body))
        shared_kinds = [MESSAGE]
        if output == first_output:
            shared_kinds.append(OUTPUT)
        shared_locations = set()
        if failure.is_verbatim:
            shared_locations = {first.body.texts[line] for line in first.body.get_lines(MARKED, LIBRARY)}
        texts = {
            line: text
            for line, text in self.get_texts(failure, CAUSE).items()
            if (body.kinds[line] in shared_kinds or text in shared_locations)
            and (failure.is_verbatim or line is not body.headline)
        }
        if sum(map(len, texts.values())) < _MIN_SHARED_CAUSE_SIZE:
            return set()
        return set(texts)

    def build_gap_notes(self, failure: Failure) -> dict[Line, str]:
        """Return a note for each shown location of `failure` below which part of the stack trace is folded."""
        shown_lines, notes = self.get_texts(failure, failure.level), {}
        frame_runs = [list(run) for _, run in groupby(failure.body.get_lines(FRAME, MARKED), shown_lines.__contains__)]
        for run, next_run in pairwise(frame_runs):
            if run[-1] in shown_lines:
                notes[run[-1]] = f"{len(next_run)} lines folded: {FRAME}"
        return notes
