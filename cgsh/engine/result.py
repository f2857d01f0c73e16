"""The engine's result for one output."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgsh.engine.plan import Plan
    from cgsh.engine.run_snapshot import RunSnapshot
    from cgsh.engine.selection import FilterMatch
    from cgsh.engine.verifier.violation import Violation
    from cgsh.shell.program import Program

FILTERED = "filtered"
FALLBACK = "filtered after a fallback"  # only in the ledger; the result's own verdict is FILTERED
FILTERED_VERDICTS = (FILTERED, FALLBACK)
UNVERIFIED = "failed verification"
CRASHED = "cgsh failed"

_SAMPLE_LINE_COUNT = 2000  # enough to determine which filter changed the most lines


class Result:
    def __init__(self, verdict: str = FILTERED) -> None:
        self.verdict = verdict  # FILTERED, or the reason why the original is printed
        self.text: bytes | None = None  # None if the original is printed
        self.entry_id: str | None = None  # the id of the stored original, as given in the footer of `text`
        self.programs: list[Program] = []
        self.filter_matches: list[FilterMatch] = []
        self.plan: Plan | None = None
        self.snapshot: RunSnapshot | None = None  # for the next run to be compared with
        self.filter_errors: dict[str, str] = {}  # the error message of each filter that failed and was skipped
        self.violations: list[Violation] = []  # one for each attempt that the verifier rejected

    @property
    def filter_name(self) -> str:
        """The name of the filter that changed the most lines; otherwise of the one that the command selected."""
        line_counts: dict[str, int] = {}
        if self.plan and self.text:
            stride = len(self.plan.lines) // _SAMPLE_LINE_COUNT + 1
            for line in self.plan.lines[::stride]:
                if line.attribution and (not line.is_shown or line.text is not line.source):
                    name = line.attribution.filter_name
                    line_counts[name] = line_counts.get(name, 0) + 1
        if line_counts:
            return max(line_counts, key=line_counts.__getitem__)
        return next((match.filter.name for match in self.filter_matches if match.filter.match.table), "")
