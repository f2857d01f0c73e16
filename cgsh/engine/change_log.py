"""Records how a result differs from the original, and which filters caused that, for the footer and the verifier."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgsh.engine.line import Line, RuleAttribution


class ChangeLog:
    """One change log serves a plan and all of its sections."""

    def __init__(self) -> None:
        self.remarks: dict[str, None] = {}  # an ordered set of the footer's descriptions of changes
        self.applied_filters: dict[str, bool] = {}  # the filters that changed a line, and whether each is user-defined
        self.user_rewritten_lines: set[Line] = set()  # lines that a user-defined rule has rewritten
        self.omitted_names: list[str] = []  # the files of a diff or a search that truncation left incomplete
        self.notices: set[Line] = set()  # lines that cgsh inserted
        self.merged_lines: dict[Line, list[Line]] = {}  # the other lines that each line's text stands for
        self.noted_lines: dict[Line, list[Line]] = {}  # the lines that each line's note counts or describes
        self.raw_sources: dict[Line, str] = {}  # the first source of each line whose source was rewritten
        self.heading_bodies: dict[Line, list[Line]] = {}  # the lines under each heading that a filter declares
        self.pending_headings: dict[Line, tuple[str, RuleAttribution | None]] = {}  # the label and rule to fold with
        self.part_starts: list[int] = []  # the number of the first line of each segment
        self.tasks: list[list[Line]] = []  # the lines of each child of a runner

    def record_merge(self, line: Line, others: list[Line]) -> None:
        """Record that `line` now also stands for `others`, and for the lines that those stood for."""
        merged_lines = self.merged_lines.setdefault(line, [])
        merged_lines += others
        for other in filter(self.merged_lines.__contains__, others):
            merged_lines += self.merged_lines.pop(other)

    def add_remark(self, text: str) -> None:
        self.remarks[text] = None

    def remove_remark(self, text: str) -> None:
        self.remarks.pop(text, None)

    def record_filter(self, attribution: RuleAttribution | None) -> None:
        """Record that the rule of `attribution` changed a line. None stands for the engine itself."""
        if attribution:
            self.applied_filters[attribution.filter_name] = attribution.is_user_filter

    def record_rewrite(self, lines: list[Line], change: str, attribution: RuleAttribution | None) -> None:
        """Record that the rule of `attribution` rewrote `lines`. `change` describes that in the footer."""
        self.add_remark(change)
        self.record_filter(attribution)
        if attribution and attribution.is_user_rule:
            self.user_rewritten_lines.update(lines)
