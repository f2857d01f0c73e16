"""What one run of a command reported, in a form that a later run can be compared with."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection


class RunSnapshot:
    """The findings of a complete run: its failing tests and diagnostics. A snapshot holds none of the output's text."""

    def __init__(
        self,
        finding_counts: dict[str, int],
        reporting_filters: Collection[str],
        active_filters: Collection[str],
        has_failures: bool,
        has_errors: bool,
        files_digest: str,
        summary_count: int,
        test_count: int,
    ) -> None:
        self.finding_counts = finding_counts  # by the digest of a test's name, or of a diagnostic's path and message
        self.reporting_filters = reporting_filters  # the filters that parsed the findings
        self.active_filters = active_filters  # the filters that recognised some line
        self.has_failures, self.has_errors = has_failures, has_errors  # failing tests; diagnostics that are errors
        self.files_digest = files_digest  # of the paths with diagnostics in an incremental build; otherwise ""
        self.summary_count = summary_count  # the number of test runs that printed their totals
        self.test_count = test_count  # according to those totals


class RunHistory:
    """The engine's input for comparing a rerun. `hash_text` gives the same digests as it did for `previous`."""

    def __init__(self, previous: RunSnapshot | None, hash_text: Callable[[str], str]) -> None:
        self.previous, self.hash_text = previous, hash_text
