"""Parses a tool's output lines into diagnostics."""

from itertools import pairwise

from cgsh.actions.diagnostics.diagnostic import Diagnostic, Options
from cgsh.engine.line import OPEN, Line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from re import Match


class DiagnosticParser:
    """Holds the matches of each filter key in `lines`, and assembles diagnostics from those matches.

    Each pattern scans all lines in one pass, because a build may print very many lines.
    """

    def __init__(self, lines: list[Line], starts: dict[Line, Match[str]], options: Options) -> None:
        self.lines, self.starts, self.options = lines, starts, options
        candidates = [line for line in lines if line.state == OPEN]
        self.frames = options.frame.scan(candidates)
        carets = options.caret.scan(candidates)
        candidates = [line for line in candidates if line not in self.frames]
        self.details, self.asides = options.detail.scan(candidates), options.aside.scan(candidates)
        candidates = [line for line in candidates if line not in starts]
        self.leads, self.headings = options.lead.scan(candidates), options.heading.scan(candidates)
        self.locations = options.place.scan(candidates)
        self.steps = options.step.scan(list(self.details))
        self.bare_frames = self._find_bare_frames({line for line in carets if line not in starts})
        self.has_headings = False  # some diagnostic takes its path from a heading

    def _find_bare_frames(self, carets: set[Line]) -> set[Line]:
        """Return the source and caret lines of the code frames that have no line-number gutter.

        Such a source line may contain any text, so only its position identifies it: below a location and above one of
        `carets`.
        """
        frame_lines: set[Line] = set()
        if not carets:
            return frame_lines
        for (previous_line, source), caret in zip(pairwise(self.lines), self.lines[2:], strict=False):
            is_below_location = previous_line in self.starts or previous_line in self.locations
            if caret in carets and is_below_location and source.state == OPEN and source not in self.starts:
                frame_lines.update((source, caret))
        return frame_lines

    def parse_diagnostics(self) -> list[Diagnostic]:
        diagnostics: list[Diagnostic] = []
        body_lines = {*self.frames, *self.bare_frames, *self.details, *self.asides}
        current: Diagnostic | None = None
        anchor: tuple[int, ...] = ()
        heading_groups: dict[str, str] = {}
        heading_lines: tuple[Line, ...] = ()
        pending_lines: list[Line] = []  # blank lines and lead lines; the next other line decides where they belong
        head_end = 0  # the index after the head of the last diagnostic
        for index, line in enumerate(self.lines):
            if index < head_end:
                continue
            if current and line in body_lines:
                if pending_lines:
                    current.body += pending_lines
                    pending_lines = []
                current.body.append(line)
                continue
            if line in self.starts and (diagnostic := self._parse_head(index, index, heading_groups, anchor)):
                head_end = index + len(diagnostic.head)
            elif line in self.headings and (diagnostic := self._parse_head_below_heading(index, anchor)):
                head_end = index + len(diagnostic.head) + len(diagnostic.body)
                heading_groups, heading_lines = self.headings[line].groupdict(""), (line,)
            elif line in self.leads or (line.state == OPEN and not line.text.strip()):
                pending_lines.append(line)
                continue
            else:
                is_indented = line.text[:1].isspace()
                if self.options.total.search(line.text):
                    anchor = ()
                elif not (anchor and line.state == OPEN and self.options.between.search(line.text)):
                    anchor = ()
                    if current and (is_indented or not pending_lines):
                        current.is_pinned = True
                if not is_indented:
                    heading_groups = {}  # the line may be a heading in an unrecognised format
                current, pending_lines = None, []
                continue
            if pending_lines:
                self._assign_pending_lines(pending_lines, current, diagnostic)
                pending_lines = []
            if not anchor:
                anchor = diagnostic.anchor = (diagnostic.lead_lines or diagnostic.head)[0].sort_key
            if heading_groups:
                diagnostic.heading_lines = heading_lines
            diagnostics.append(diagnostic)
            current = diagnostic
        return diagnostics

    def _assign_pending_lines(self, lines: list[Line], previous: Diagnostic | None, following: Diagnostic) -> None:
        """Add the lead lines among `lines` to `following`, and the blank lines to `previous`."""
        following.lead_lines = tuple([line for line in lines if line in self.leads])
        if previous:
            previous.body += [line for line in lines if line not in self.leads]

    def _parse_head(
        self, first_index: int, start_index: int, heading_groups: dict[str, str], anchor: tuple[int, ...]
    ) -> Diagnostic | None:
        """Return the diagnostic whose head begins at `first_index` and whose `start` line is at `start_index`.

        Return None if the diagnostic has no path or no line number.
        """
        groups = self.starts[self.lines[start_index]].groupdict("")
        if heading_groups:
            groups = heading_groups | groups
        end_index = start_index + 1
        if "line" not in groups:
            if end_index == len(self.lines) or self.lines[end_index] not in self.locations:
                return None
            groups |= self.locations[self.lines[end_index]].groupdict("")
            end_index += 1
        if "path" not in groups:
            return None
        return Diagnostic(self.lines[first_index:end_index], groups, anchor)

    def _parse_head_below_heading(self, index: int, anchor: tuple[int, ...]) -> Diagnostic | None:
        """Return the diagnostic directly below the heading at `index`, or None.

        One source line may lie between the heading and a `start` line that also matches `caret`.
        """
        heading, *next_lines = self.lines[index : index + 3]
        source_lines = []
        if (
            len(next_lines) == 2
            and next_lines[0] not in self.starts
            and self.options.caret.search(next_lines[1].text)
            and next_lines[0].state == OPEN
        ):
            source_lines = next_lines[:1]
        if not next_lines or next_lines[len(source_lines)] not in self.starts:
            return None
        start_index = index + 1 + len(source_lines)
        diagnostic = self._parse_head(index, start_index, self.headings[heading].groupdict(""), anchor)
        if diagnostic:
            diagnostic.head = [line for line in diagnostic.head if line not in source_lines]
            diagnostic.body = source_lines
            self.bare_frames.update(source_lines)
            self.has_headings = True
        return diagnostic
