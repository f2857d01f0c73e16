"""Runs all of the verifier's checks on one result."""

from itertools import chain

from cgsh.engine import guard
from cgsh.engine.verifier.added_headings import check_added_headings
from cgsh.engine.verifier.differences import check_differences
from cgsh.engine.verifier.evidence import Evidence
from cgsh.engine.verifier.hidden_failures import check_hidden_failures
from cgsh.engine.verifier.hunk_headers import check_hunk_headers
from cgsh.engine.verifier.indexes import check_indexes
from cgsh.engine.verifier.markers import check_counts, check_labels
from cgsh.engine.verifier.notes import check_notes
from cgsh.engine.verifier.structure import check_structure
from cgsh.engine.verifier.violation import WORDING, Violation
from cgsh.engine.verifier.wording import check_rewritten_sources, check_wording

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgsh.engine.plan import Plan


def find_violation(plan: Plan, text: str) -> Violation | None:
    """Return the first violation in `text`, which is `plan` as rendered, or None if the original supports all of it."""
    if verdict := guard.check_plan(plan):
        return Violation(WORDING, None, verdict)
    evidence = Evidence(plan)
    violations = chain(
        check_wording(evidence),
        check_rewritten_sources(evidence),
        check_hunk_headers(evidence),
        check_indexes(evidence),
        check_notes(evidence),
        check_added_headings(evidence),
        check_structure(evidence),
        check_differences(evidence),
        check_hidden_failures(evidence),
        check_labels(evidence),
        check_counts(evidence, text),
    )
    return next(violations, None)
