"""The state of each line of the original: shown, rewritten, folded or merged.

Actions modify lines only through a plan's methods, which record what the markers, the footer and the verifier need.
In these methods, `label` describes folded lines in a marker, and `change` describes a modification in the footer.
"""

import sys
from itertools import groupby

from cgsh.engine.change_log import ChangeLog
from cgsh.engine.hunks import Hunk, find_hunks
from cgsh.engine.line import EXACT, FOLDED, KEPT, MERGED, OPEN, Line, RuleAttribution, create_heading
from cgsh.engine.patterns.prefilter import LiteralPrefilter, PrefilteredLines, attach_prefilter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from cgsh.engine.items import ItemList
    from cgsh.engine.truncation.diff_counter import DiffFile
    from cgsh.engine.truncation.index import IndexEntry

    type SearchFile = tuple[str, list[Line], list[Line]]  # a path, its result lines, and those that are not context
    type Reference = tuple[list[Line], str, list[Line]]  # a duplicate, its first line's text, and what it refers to

_MIN_LINES_TO_PRUNE = 1000
_RUN_MARGIN_LINES = 4  # pruning leaves this many lines at each end of a run


class Plan:
    def __init__(self, lines: list[Line]) -> None:
        self._unmerged_lines: list[Line] | None = None  # computed on demand
        self._set_lines(lines)
        self.hunks: list[Hunk] = []
        self.exact_lines: list[Line] = []  # the guard checks that these are unchanged
        self.item_lists: list[ItemList] = []
        self.search_files: list[SearchFile] = []
        self.references: list[Reference] = []
        self.index_rows: dict[Line, list[IndexEntry]] = {}  # the notices that index a truncated diff or search
        self.sampled_diff_files: list[DiffFile] = []  # of the whole output, if `lines` are a sample of a diff
        self.sampled_matches: list[IndexEntry] = []  # likewise for a search
        self.has_failed = False  # the command's exit code is not 0
        self.tasks: list[list[Line]] = []  # the lines of a runner's children, until each has a section of its own
        self.attribution: RuleAttribution | None = None  # the rule that is being applied
        self.change_log = ChangeLog()
        self.in_place_labels: set[str] = set()  # labels whose gaps each get a marker, however many there are
        self.limited_lines: set[Line] = set()  # lines that were folded only because of their position
        self.summary: Line | None = None  # the message that replaces the whole output
        self._completed_steps: set[str] = set()
        self._move_count = 0
        self._fold_count = 0  # the number of lines folded since the last pruning

    def create_section(self, lines: list[Line]) -> Plan:
        """Return a plan for the adjacent `lines` that shares this plan's records. `join_sections` is the inverse."""
        section = Plan([])
        vars(section).update(vars(self))
        section.hunks, section.tasks, section.summary, section._completed_steps = [], [], None, set()
        section._set_lines(lines)
        return section

    def join_sections(self, sections: list[Plan]) -> None:
        """Collect the state of `sections`. This plan still holds all their lines, including the pruned ones."""
        self._set_lines(self.lines)
        self.hunks = [hunk for section in sections for hunk in section.hunks]
        self._move_count = sum(section._move_count for section in sections)

    def merge_section(self, section: Plan) -> None:
        """Collect the state of one `section` whose lines are interleaved with other lines."""
        self.hunks += section.hunks
        self._move_count = max(self._move_count, section._move_count)
        self._unmerged_lines = None

    def prune_folded_runs(self) -> None:
        """Remove the middle of each long run of folded lines from this section, so that later rules skip it."""
        if 4 * self._fold_count >= len(self.lines):
            self._prune_runs((FOLDED,))

    def prune_closed_runs(self) -> None:
        """Prune runs of folded, kept and merged lines. Call this only if the remaining rules need none of those."""
        self._prune_runs((FOLDED, KEPT, MERGED))

    def get_open_lines(self) -> PrefilteredLines:
        return attach_prefilter(self.prefilter, [line for line in self.lines if line.state == OPEN])

    def get_unmerged_lines(self) -> list[Line]:
        if self._unmerged_lines is None:
            lines = [line for line in self.lines if line.state != MERGED]
            self._unmerged_lines = attach_prefilter(self.prefilter, lines)
        return self._unmerged_lines

    @property
    def has_moved_lines(self) -> bool:
        return self._move_count > 0

    def get_ordered_lines(self) -> list[Line]:
        """Return all lines in display order."""
        if not self._move_count:
            return self.lines
        return sorted(self.lines, key=lambda line: line.sort_key)

    def is_first_time(self, step: str) -> bool:
        """Return True only on the first call with the name `step`, for a step that must not rerun on its own result."""
        is_new = step not in self._completed_steps
        self._completed_steps.add(step)
        return is_new

    def keep(self, lines: Iterable[Line]) -> None:
        """Show `lines`, and close them to later rules."""
        for line in lines:
            line.state, line.attribution = KEPT, self.attribution

    def mark_exact(self) -> None:
        """Show all lines byte for byte, under any budget."""
        self.exact_lines += self.lines
        for line in self.lines:
            line.state = EXACT

    def add_task(self, lines: list[Line]) -> None:
        """Record that one child of a runner printed `lines`, so that they are filtered separately."""
        self.tasks.append(lines)
        self.change_log.tasks.append(lines)

    def add_reference(self, duplicate: list[Line], target: list[Line]) -> None:
        """Record that the lines `duplicate` are about to be replaced with a reference to the lines `target`.

        If truncation hides any of `target`, it restores `duplicate`, so that no reference points at hidden lines.
        """
        self.references.append((duplicate, duplicate[0].text, target))

    def add_notice(self, text: str, anchor: Line, is_below: bool) -> Line:
        """Insert `text` in brackets as a new line, below or above the line `anchor`, and return the new line."""
        notice = Line(anchor.number, f"[{text}]", "\n")
        notice.source, notice.state = "", KEPT
        notice.sort_key = (anchor.number, sys.maxsize if is_below else -1)
        self.lines.insert(self.lines.index(anchor) + is_below, notice)
        self.change_log.notices.add(notice)
        return notice

    def add_remark(self, text: str) -> None:
        """Add `text` to the footer."""
        self.change_log.add_remark(text)

    def protect_hunks(self) -> None:
        """Close the lines of unified diffs to every rule but the diff shape."""
        self.attribution = None
        if not self.prefilter.contains("@@"):
            return
        for hunk in find_hunks(self.lines):
            self.keep(hunk.lines)
            self.hunks.append(hunk)

    def release_hunks(self, hunks: list[Hunk]) -> None:
        """Exempt the summarised `hunks` from the check that their changed lines are all shown or all hidden."""
        released = set(hunks)
        self.hunks[:] = [hunk for hunk in self.hunks if hunk not in released]

    def fold(self, lines: Iterable[Line], label: str, *, in_place: bool = False) -> None:
        """Hide `lines`. With `in_place`, each gap gets its own marker; otherwise gaps may be counted together."""
        if in_place:
            self.in_place_labels.add(label)
        attribution, lines = self.attribution, list(lines)
        for line in lines:
            line.state, line.label, line.attribution = FOLDED, label, attribution
        if lines:
            self._fold_count += len(lines)
            self.change_log.record_filter(attribution)

    def add_foldable_headings(self, bodies: dict[Line, list[Line]], label: str) -> None:
        """Fold each heading in `bodies` once none of the lines under it is shown: now, or after the last rule."""
        self.change_log.heading_bodies |= bodies
        self.change_log.pending_headings |= dict.fromkeys(bodies, (label, self.attribution))
        self.fold_empty_headings(list(bodies))

    def fold_empty_headings(self, headings: list[Line]) -> None:
        """Fold those of the pending `headings` under which only blank lines are shown, an inner heading first."""
        for heading in reversed(headings):
            body = self.change_log.heading_bodies[heading]
            if heading.is_shown and not heading.note and not any(line.is_shown and line.text.strip() for line in body):
                label, self.attribution = self.change_log.pending_headings.pop(heading)
                self.fold([heading], label)

    def limit(self, lines: list[Line], label: str) -> None:
        """Hide `lines` because of their position, regardless of their content."""
        self.fold(lines, label, in_place=True)
        self.limited_lines.update(lines)

    def summarise(self, lines: list[Line], message: str, label: str) -> None:
        """Show `message` instead of `lines`."""
        self.fold((line for line in lines if line.state == OPEN), label)
        self.keep(lines[-1:])
        self.merge(lines[-1:], message, label)
        self.summary = lines[-1]

    def merge(self, lines: list[Line], text: str, change: str) -> None:
        """Show `text` instead of the first of `lines`, which then also represents the others."""
        first = lines[0]
        if len(lines) == 1 and text == first.text:
            return
        first.text = text
        if len(lines) > 1:
            first.last_number = max(line.last_number for line in lines)
            self.mark_merged(lines[1:])
            self.change_log.record_merge(first, lines[1:])
        self.record_rewrite([first], change)

    def rewrite(self, lines: list[Line], texts: Iterable[str], change: str) -> None:
        """Show each of `lines` as the corresponding one of `texts`. For many lines this is faster than `merge`."""
        for line, text in zip(lines, texts, strict=True):
            line.text = text
        self.record_rewrite(lines, change)

    def rewrite_source(self, lines: list[Line], texts: Iterable[str], change: str) -> None:
        """Rewrite `lines` as `texts`, which are what a terminal displayed and so count as the original from now on."""
        self.rewrite(lines, texts, change)
        raw_sources = self.change_log.raw_sources
        for line in lines:
            raw_sources.setdefault(line, line.source)
            line.source = line.text

    def mark_merged(self, lines: Iterable[Line]) -> None:
        """Hide `lines` without leaving a gap, because other lines show all of their content."""
        attribution = self.attribution
        self._unmerged_lines = None
        for line in lines:
            line.state, line.attribution = MERGED, attribution

    def annotate(self, line: Line, note: str, sources: Iterable[Line] = ()) -> None:
        """Show `note` in brackets after `line`.

        `sources` are the lines that the note's numbers come from. For a count, give one line for each thing counted.
        """
        line.note, line.attribution = note, self.attribution or line.attribution
        if source_lines := list(sources):
            self.change_log.noted_lines[line] = source_lines

    def add_heading(self, lines: list[Line], header: str, change: str) -> None:
        """Show `header` above `lines`. `cgsh.engine.headings` closes the heading where another line follows."""
        new_headers = (create_heading(header, change),)
        for line in lines:
            line.headers += new_headers
        self.record_rewrite(lines, change)

    def reorder(self, lines: list[Line]) -> None:
        """Show `lines` together and in the given order, at the position of the earliest one."""
        anchor = min(line.sort_key for line in lines)
        for line in lines:
            self._move_count += 1
            line.sort_key = (*anchor, self._move_count)

    def record_rewrite(self, lines: list[Line], change: str) -> None:
        """Record that the current rule changed the text or the headers of `lines`."""
        if not lines:
            return
        self.prefilter.invalidate()
        attribution = self.attribution
        for line in lines:
            line.attribution = attribution
        self.change_log.record_rewrite(lines, change, attribution)

    def record_layout(self, has_moved_lines: bool) -> None:
        """Record that `cgsh.engine.item_layout` changed the states of lines, and perhaps their order."""
        self._move_count += has_moved_lines
        self._unmerged_lines = None

    def _prune_runs(self, states: tuple[str, ...]) -> None:
        if len(self.lines) < _MIN_LINES_TO_PRUNE:
            return
        remaining_lines: list[Line] = []
        for is_prunable, group in groupby(self.lines, lambda line: line.state in states):
            run = list(group)
            if is_prunable:
                del run[_RUN_MARGIN_LINES:-_RUN_MARGIN_LINES]
            remaining_lines += run
        self._set_lines(remaining_lines)
        self._fold_count = 0

    def _set_lines(self, lines: list[Line]) -> None:
        self.prefilter = LiteralPrefilter(lines)
        self.lines = attach_prefilter(self.prefilter, lines)
        self._unmerged_lines = None
