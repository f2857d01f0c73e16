"""Parses the body of a report: the kind of each line, the location of the failure, and the error message."""

from itertools import dropwhile, groupby, pairwise

from cgsh.actions.failures.options import Options
from cgsh.engine.line import Line

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re

# The kinds of line. Each value is also the marker label of a folded line of that kind.
MESSAGE = "failure details"
FRAME = "outer frames"
MARKED = "marked lines"  # a source line that the runner marks as the failing one
LIBRARY = "library frames"
SOURCE = "source listings"
DETAIL = "traceback details"
OUTPUT = "captured output"
REPEATED = "repeated causes"
BLANK = "blank"

_LOCATION_KINDS = (FRAME, MARKED, LIBRARY)


class PatternMatches:
    """The matches of each filter key in the `lines` of all reports, and the resulting kind of each line.

    One pass over all lines for each key is faster than trying every key on each line.
    """

    def __init__(self, lines: list[Line], options: Options) -> None:
        self.locations, self.messages = options.place.scan(lines), options.message.scan(lines)
        self.library, self.outputs = options.library.scan(lines), options.output.scan(lines)
        self.raises_last = options.raised == "last"
        self.fails_last = self.raises_last or options.last_fails  # of several errors, the last is the primary one
        self.has_caught_errors = options.last_fails
        self.pointers, listing = options.pointer.scan(lines), options.listing.scan(lines)
        self.parameters, self.boilerplate = options.parameters.scan(lines), options.routine.scan(lines)
        self.definitions = options.definition.scan(lines)
        kinds = {line: MESSAGE if line.text.strip() else BLANK for line in lines}
        kinds.update(dict.fromkeys([*listing, *self.pointers], SOURCE))
        pairs = list(pairwise(lines))
        kinds.update((previous, MARKED) for previous, line in pairs if line in self.pointers and previous in listing)
        kinds.update((line, _classify_location(match)) for line, match in self.locations.items())
        kinds.update(dict.fromkeys([*options.detail.scan(lines), *self.parameters, *self.boilerplate], DETAIL))
        kinds.update((line, LIBRARY) for line in self.library if kinds[line] in _LOCATION_KINDS)
        kinds.update(
            (line, LIBRARY)
            for previous, line in pairs
            if previous in self.library and kinds[previous] == DETAIL and kinds[line] == FRAME
        )
        self.kinds = kinds

    def get_group(self, line: Line, name: str) -> str:
        """Return the group `name` of the `place` match on `line`, or "" if there is no such match or group."""
        match = self.locations.get(line)
        if match and name in match.re.groupindex:
            return match[name] or ""
        return ""

    def format_location(self, frame: Line) -> str:
        """Return the location of the stack frame `frame` as `path:line`."""
        return f"{self.get_group(frame, 'path')}:{self.get_group(frame, 'line')}"


def _classify_location(match: re.Match[str]) -> str:
    """Return the kind of the line of `match`, from the groups that its `place` pattern defines."""
    groups = match.re.groupindex
    if "message" in groups:
        return MESSAGE
    if "path" in groups:
        return FRAME
    if "file" in groups:
        return DETAIL
    return MARKED


class Body:
    """The classified lines of one report, without its title."""

    def __init__(self, lines: list[Line], matches: PatternMatches) -> None:
        self.matches = matches
        self.texts = {line: line.text for line in lines}
        output_start = next((index for index, line in enumerate(lines) if line in matches.outputs), len(lines))
        self.kinds = _classify_lines(lines[:output_start], matches) | dict.fromkeys(lines[output_start:], OUTPUT)
        self.notes = {line: line.note for line in lines if line.note}
        self.repeats: dict[Line, list[Line]] = {}  # the lines that each note with a count stands for
        self.errors = self._deduplicate_errors(self._find_errors())
        self.primary_error: list[Line] = []  # the message lines of the error that failed the test
        if self.errors:
            self.primary_error = self.errors[-1 if matches.fails_last else 0]
        # Each error is a located message, as in Go, and the format does not tell a log message from a failure.
        self.has_peer_errors = matches.raises_last and len(self.errors) > 1 and self.errors[-1][0] in matches.locations
        self.headline = next((line for line in self.primary_error if self.get_message_text(line).strip()), None)
        self.frames = self._find_frames()

    def get_lines(self, *kinds: str) -> list[Line]:
        return [line for line, kind in self.kinds.items() if kind in kinds]

    def get_frame_file_names(self) -> list[str]:
        return [get_file_name(self.matches.get_group(line, "path")) for line in self.frames]

    def get_message_text(self, line: Line) -> str:
        """Return the text of the message line `line`, without the runner's prefix."""
        for matches in (self.matches.messages, self.matches.locations):
            if line in matches and "message" in matches[line].re.groupindex:
                return matches[line]["message"] or ""
        return self.texts[line]

    def find_error_headers(self) -> dict[Line, Line]:
        """Return, by the first line of each caught error, the location line that introduces that error."""
        if not self.matches.has_caught_errors or len(self.errors) < 2:
            return {}
        first_lines = {error[0] for error in self.errors[:-1]}
        return {
            line: previous
            for previous, line in pairwise(self.kinds)
            if line in first_lines and previous in self.matches.messages and self.kinds[previous] != MESSAGE
        }

    def _find_errors(self) -> list[list[Line]]:
        """Return the message lines of each error in a chain of errors.

        Location lines separate the errors, and the `message` key distinguishes an error from other text.
        """
        starts, locations = self.matches.messages, self.matches.locations
        blocks: list[list[Line]] = [[]]
        start_flags = [False]  # for each block, whether the location that opens the block also matches `message`
        for line, kind in self.kinds.items():
            if kind in _LOCATION_KINDS or (kind == MESSAGE and line in locations):
                blocks.append([])
                start_flags.append(line in starts)
            elif kind == MESSAGE and line in starts and blocks[-1] and self.matches.has_caught_errors:
                blocks.append([])
                start_flags.append(True)
            if kind == MESSAGE:
                blocks[-1].append(line)
        errors = []
        for block, is_started in zip(blocks, start_flags, strict=True):
            if is_started:
                errors.append(block)
            elif block:
                errors.append(list(dropwhile(lambda line: line not in starts, block)))
        return list(filter(None, errors)) or list(filter(None, blocks))

    def _deduplicate_errors(self, errors: list[list[Line]]) -> list[list[Line]]:
        """Return `errors` without duplicates, and mark the lines of the duplicates as `REPEATED`.

        An error that recurs at the same location gets a note with the count.
        """
        if len(errors) < 2:
            return errors
        while len(errors) > 1 and not self.matches.fails_last and self._is_reprint(errors[0], errors[1]):
            self.kinds.update(dict.fromkeys(errors.pop(1), REPEATED))
        copies: dict[object, list[list[Line]]] = {}
        for error in errors:
            key: object = error[0]
            if error[0] in self.matches.locations:
                key = tuple(map(self.texts.__getitem__, error))
            copies.setdefault(key, []).append(error)
        for first, *duplicates in copies.values():
            if duplicates:
                self.notes[first[0]] = f"x{len(duplicates) + 1}"
                self.repeats[first[0]] = [error[0] for error in duplicates]
                self.kinds.update((line, REPEATED) for error in duplicates for line in error)
        return [first for first, *_ in copies.values()]

    def _is_reprint(self, error: list[Line], next_error: list[Line]) -> bool:
        """Return whether `next_error` repeats `error` below one extra line, such as `Cause:` or `Retry #1`."""
        return [self.texts[line].strip() for line in error] == [self.texts[line].strip() for line in next_error[1:]]

    def _find_frames(self) -> list[Line]:
        """Return the stack frames of the primary error, from the test to the frame that raised."""
        if self.primary_error and self.primary_error[0] in self.matches.locations:
            return self.primary_error[:1]
        frames = [line for line in self.get_trace() if self.matches.get_group(line, "path")]
        if not self.matches.raises_last:
            frames.reverse()
        return frames

    def get_trace(self) -> list[Line]:
        """Return the location lines of the primary error, without those of its causes, in output order."""
        locations = self.get_lines(*_LOCATION_KINDS)
        other_error_ends = [lines[-1].number for lines in self.errors if lines is not self.primary_error]
        if not other_error_ends or not locations:
            return locations
        error_start = self.primary_error[0].number
        if self.matches.raises_last:
            # An earlier error's location may follow its message, but precedes the text that introduces the next error.
            start = max((line.number for line in self.get_lines(MESSAGE) if line.number < error_start), default=0)
            return [line for line in locations if line.number > start] or locations
        if self.matches.fails_last:
            starts = [line.number for line in locations if line in self.matches.messages]
            start = max(
                (number for number in starts if other_error_ends[-1] < number < error_start), default=error_start
            )
            return [line for line in locations if line.number >= start]
        end = min((number for number in other_error_ends if number > error_start), default=locations[-1].number)
        return [line for line in locations if line.number <= end] or locations


def get_file_name(path: str) -> str:
    """Return the last component of the POSIX or Windows path `path`."""
    return path.replace("\\", "/").rpartition("/")[2]


def _classify_lines(lines: list[Line], matches: PatternMatches) -> dict[Line, str]:
    """Return the kind of each of `lines`, with source lines reclassified by their neighbours.

    Source lines that are adjacent to no location are part of a message. The first source line below a frame is that
    frame's marked line, unless a marked line follows the listing.
    """
    kinds = {line: matches.kinds[line] for line in lines}
    kind_runs = [(kind, list(run)) for kind, run in groupby(lines, kinds.__getitem__)]
    padded_kinds = ["", *(kind for kind, _ in kind_runs), ""]
    for previous_kind, (kind, run), next_kind in zip(padded_kinds, kind_runs, padded_kinds[2:], strict=False):
        if kind != SOURCE:
            continue
        if previous_kind not in _LOCATION_KINDS and next_kind not in _LOCATION_KINDS:
            kinds.update(dict.fromkeys(run, MESSAGE))
        elif previous_kind == FRAME and next_kind != MARKED and run[0] not in matches.pointers:
            kinds[run[0]] = MARKED
    return kinds
