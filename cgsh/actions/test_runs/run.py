"""Recognises a test run in the lines of an output. The shape and `cgsh new` both start from this."""

from cgsh.actions.test_runs.failures import Failure, find_failures
from cgsh.actions.test_runs.listing import Listing
from cgsh.actions.test_runs.marks import remove_task_prefixes
from cgsh.actions.test_runs.roles import assign_roles
from cgsh.actions.test_runs.summary import find_summary
from cgsh.actions.test_runs.template import Template, find_template


class Run:
    """A test run. Every line of `listing` has its role, and `template` is the template of the tests."""

    def __init__(self, listing: Listing, template: Template) -> None:
        self.listing, self.template = listing, template
        self.failures: list[Failure] = find_failures(listing)
        self.failure_indexes = {index for failure in self.failures for index in failure.indexes}


def recognise_run(texts: list[str], invocation: str, is_partial: bool) -> Run | None:
    """Return the test run whose lines are `texts`, or None if they are something else.

    `invocation` is the command. `is_partial` means that some status lines may be missing, as they are behind `| tail`.
    """
    texts = remove_task_prefixes(texts)
    listing = Listing(texts, find_summary(texts))
    template = find_template(listing, invocation, is_partial)
    if template and assign_roles(listing, template):
        return Run(listing, template)
    return None
