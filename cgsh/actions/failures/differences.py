"""Finds what the one-line form of each failure leaves out, and which of that differs from a similar failure.

The *remainder* of a failure is its captured output and the message lines that its summary lacks. Failures are clustered
by their remainders. The first of a cluster shows all of its remainder, and each other member shows the lines that
differ. So no guess about which line is the message can hide a line that only one failure has.
"""

from cgsh.actions.clusters import cluster_blocks, compare_blocks
from cgsh.actions.failures.body import MESSAGE, OUTPUT
from cgsh.actions.failures.excerpts import dedent_texts
from cgsh.actions.failures.failure import Failure
from cgsh.engine.comparisons import clip_around, find_difference_offsets
from cgsh.engine.items import LINE
from cgsh.engine.line import Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.severity import find_error_positions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from cgsh.engine.patterns.pattern import Pattern

_MAX_LINES = {MESSAGE: 12, OUTPUT: 3}  # that one failure shows below its row
_MAX_WIDTH = 200

# Times, durations and addresses, which differ between any two runs of the same code.
_VOLATILE_TEXT = compile_builtin_pattern(r"\d\d:\d\d:\d\d[.,\d]*|\b0x[0-9a-f]{8,}|\b\d+\.\d+ ?[mµn]?s\b")


class Remainder:
    """The lines to show below the row of a failure, each with the text of the line that it differs from, or ""."""

    def __init__(self, counterparts: dict[Line, str], reference: Failure | None = None) -> None:
        self.counterparts = counterparts
        self.reference = reference  # the failure that shows the other message lines of the remainder
        self.is_complete = True  # false if more lines differ than are shown


class DifferenceFinder:
    """Compares `failures` with each other, except for text that matches `ignore_pattern`."""

    def __init__(self, failures: list[Failure], ignore_pattern: Pattern, hunk_lines: Container[Line]) -> None:
        self._ignore_pattern, self._hunk_lines = ignore_pattern, hunk_lines
        self._lines = {failure: _find_remainder_lines(failure) for failure in failures}
        self._blocks = {failure: self._normalise_lines(failure, lines) for failure, lines in self._lines.items()}
        self._representatives: dict[Failure, Failure] = {}
        self._changes: dict[Failure, dict[Line, str]] = {}
        self._cache: dict[tuple[Failure, bool], Remainder] = {}
        owners = [failure for failure in failures if self._lines[failure] and not failure.report.shared_report]
        for cluster in cluster_blocks([self._blocks[failure] for failure in owners]):
            first = owners[cluster.representative]
            first_texts = [first.body.texts[line] for line in self._lines[first]]
            for index, difference in cluster.members.items():
                missing_kinds = [first.body.kinds[self._lines[first][missing]] for missing in difference.missing]
                if missing_kinds.count(MESSAGE) <= difference.added_count:  # or a reference would imply a message
                    member = owners[index]
                    self._representatives[member] = first
                    replaced_texts = {own: first_texts[other] for own, other in difference.replaced.items()}
                    self._changes[member] = {
                        self._lines[member][changed]: replaced_texts.get(changed, "") for changed in difference.changed
                    }
        self._values = {failure: self._normalise_lines(failure, failure.summary.lines) for failure in failures}
        self._first_by_summary = {failure.line_text: failure for failure in reversed(failures)}

    def get_signature(self, failure: Failure) -> object:
        """Return a key that is equal for two failures only if all of their messages and output are."""
        return self._blocks[failure], self._values[failure]

    def get_remainder(self, failure: Failure) -> Remainder:
        """Return what to show below the row of `failure`, given the current level of its representative."""
        representative = self._representatives.get(failure)
        key = (failure, bool(representative and representative.level <= LINE))
        if key not in self._cache:
            self._cache[key] = self._build_remainder(*key)
        return self._cache[key]

    def get_last_change(self, failure: Failure) -> str:
        """Return a line of the last other error of `failure` in which it differs from its representative, or "".

        That is the error's first line if the filter recognises it. Otherwise the first line may be a mere label, such
        as `Caused by`, so it is the longest.
        """
        body = failure.body
        changed_lines = set(self._changes.get(failure, self._lines[failure]))
        for error in reversed(body.errors):
            texts = {line: body.get_message_text(line).strip() for line in error if line in changed_lines}
            if texts and error is not body.primary_error:
                if error[0] in texts and error[0] in body.matches.messages:
                    return texts[error[0]]
                return max(texts.values(), key=len)
        return ""

    def _build_remainder(self, failure: Failure, is_compared: bool) -> Remainder:
        if failure.report.shared_report:
            return Remainder({})
        body, all_lines = failure.body, self._lines[failure]
        remainder = Remainder(dict.fromkeys(all_lines, ""))
        if is_compared and not self._has_only_shared_peers(failure):
            remainder = Remainder(dict(self._changes[failure]))
            if any(body.kinds[line] == MESSAGE and line not in remainder.counterparts for line in all_lines):
                remainder.reference = self._representatives[failure]
        counterparts = remainder.counterparts | self._find_hidden_values(failure)
        shown_lines = set(failure.summary.exact_lines[: _MAX_LINES[MESSAGE]])
        for kind, max_count in _MAX_LINES.items():
            lines = [line for line in counterparts if body.kinds[line] == kind]
            shown_lines.update(_select_lines(failure, lines, max_count))
            remainder.is_complete &= len(lines) <= max_count
        remainder.is_complete &= shown_lines.issuperset(failure.summary.exact_lines)
        if body.has_peer_errors and any(body.kinds[line] == MESSAGE for line in shown_lines):
            shown_lines.update(body.primary_error[: _MAX_LINES[MESSAGE]])
        if any(line in self._hunk_lines for line in shown_lines):
            shown_lines.update(line for line in body.kinds if line in self._hunk_lines)
        remainder.counterparts = {line: counterparts.get(line, "") for line in body.kinds if line in shown_lines}
        return remainder

    def _has_only_shared_peers(self, failure: Failure) -> bool:
        """Return whether no difference tells which of the unranked messages of `failure` matters."""
        representative = self._representatives[failure]
        return failure.body.has_peer_errors and self.get_signature(failure) == self.get_signature(representative)

    def _find_hidden_values(self, failure: Failure) -> dict[Line, str]:
        """Return the lines in which `failure` differs from an earlier failure whose summary was cut to equal text."""
        first = self._first_by_summary[failure.line_text]
        if self._values[first] == self._values[failure]:
            return {}
        difference = compare_blocks(self._values[first], self._values[failure])
        first_texts = [first.body.texts[line] for line in first.summary.lines]
        replaced_texts = {own: first_texts[other] for own, other in difference.replaced.items()}
        return {failure.summary.lines[index]: replaced_texts.get(index, "") for index in difference.changed}

    def _normalise_lines(self, failure: Failure, lines: list[Line]) -> tuple[str, ...]:
        """Return the texts by which `lines` of `failure` are compared: without locations and ignored text."""
        texts = [failure.body.get_message_text(line) for line in lines]
        if self._ignore_pattern:
            texts = [self._ignore_pattern.substitute(lambda _: "", text) for text in texts]
        return tuple(_VOLATILE_TEXT.sub("", text) for text in texts)

    def format_remainder(self, failure: Failure, has_locations: bool) -> dict[Line, str]:
        """Return the text of each line to show below `failure`, with a message's own location if `has_locations`."""
        body, counterparts = failure.body, self.get_remainder(failure).counterparts
        rows: dict[Line, str] = {}
        for kind in _MAX_LINES:
            texts = {line: body.get_message_text(line) for line in counterparts if body.kinds[line] == kind}
            if has_locations:
                texts |= {line: body.texts[line] for line in texts if line in body.matches.locations}
                headers = body.find_error_headers()
                texts |= {headers[line]: body.texts[headers[line]] for line in texts if line in headers}
            rows |= dedent_texts({line: texts[line] for line in sorted(texts, key=lambda line: line.number)})
        row_texts = list(rows.values())
        for index, (line, text) in enumerate(rows.items()):
            if len(text) > _MAX_WIDTH:
                offsets = find_difference_offsets(row_texts, index)
                offsets += find_difference_offsets([text, counterparts.get(line, "")], 0)
                rows[line] = clip_around(text, sorted(set(offsets)), _MAX_WIDTH)
        return rows


def _find_remainder_lines(failure: Failure) -> list[Line]:
    """Return the non-blank message and output lines of `failure` that its summary does not cover."""
    body, covered_lines = failure.body, failure.summary.covered_lines
    return [
        line
        for line in body.get_lines(MESSAGE, OUTPUT)
        if line not in covered_lines and line not in body.matches.outputs and body.get_message_text(line).strip()
    ]


def _select_lines(failure: Failure, lines: list[Line], max_count: int) -> list[Line]:
    """Return at most `max_count` of `lines`: the last of those that report an error, then the last of the others."""
    if len(lines) <= max_count:
        return lines
    error_indexes = find_error_positions([failure.body.texts[line] for line in lines])
    return [lines[index] for index in sorted(range(len(lines)), key=error_indexes.__contains__)[-max_count:]]
