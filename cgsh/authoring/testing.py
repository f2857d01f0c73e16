"""Checks a filter file: its inline tests pass, they cover each `fold` pattern, and an unknown error line is kept."""

import difflib
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from cgsh.authoring.coverage import find_untested_folds
from cgsh.authoring.inline_result import NoResultError, is_foreign, run_inline_test
from cgsh.authoring.updating import update_expectations
from cgsh.catalogue import sources
from cgsh.catalogue.loading import read_definitions
from cgsh.documents.document import read_file
from cgsh.engine.filters import BUILT_IN, Catalogue, Filter
from cgsh.engine.index import build_index
from cgsh.engine.json_schema import Table
from cgsh.engine.line import Line

_INJECTED_ERROR_LINE = "quasar-sync: FATAL error: ledger shard 7 refused the handshake (code QX-4471)"

_MAX_INJECTIONS = 40
_INJECTION_LINE_BUDGET = 20_000  # total lines filtered for one test, so that a long input gets fewer injections


@dataclass
class CheckOutcome:
    title: str
    failure: str = ""
    warning: str = ""
    updatable_test_index: int | None = None  # set if `result` can replace the test's `expected`
    result: str = ""
    lines: list[Line] = field(default_factory=list)
    is_test: bool = True  # whether an outcome without a failure counts as a passed test


def check_file(path: str, active_filters: Catalogue) -> Iterator[CheckOutcome]:
    """Yield the outcomes for each filter in the file at `path`. Raise CgshError if the file cannot be loaded."""
    definitions = read_definitions(path, read_file(path))
    is_built_in = path.startswith(sources.get_built_in_directory() + "/")
    for name, definition in definitions.items():
        if is_built_in:
            # A built-in filter competes only with the other built-in filters, whatever the user has added.
            origin = BUILT_IN
            indexes = {BUILT_IN: active_filters.indexes[BUILT_IN]}
        else:
            origin = "tested"
            indexes = {origin: build_index({name: definition}), **active_filters.indexes}
        yield from _check_filter(Filter(name, origin, definition), Catalogue(indexes))


def check_and_update_file(path: str, active_filters: Catalogue) -> tuple[list[CheckOutcome], int]:
    """Rewrite each `expected` that differs from its result. Return the new outcomes and the number of rewrites."""
    outcomes = list(check_file(path, active_filters))
    results_by_index = {
        outcome.updatable_test_index: outcome.result for outcome in outcomes if outcome.updatable_test_index is not None
    }
    if results_by_index:
        update_expectations(path, results_by_index)
        outcomes = list(check_file(path, active_filters))
    return outcomes, len(results_by_index)


def _check_filter(tested_filter: Filter, catalogue: Catalogue) -> Iterator[CheckOutcome]:
    name, rules = tested_filter.name, tested_filter.definition.get("rule", ())
    for rule in rules:
        if "use" in rule and not catalogue.get(rule["use"]):
            yield CheckOutcome(name, f"`use` names the filter `{rule['use']}`, which `cgsh list` does not have")
    if not tested_filter.match.table and not rules:
        yield CheckOutcome(name, "has neither [match] nor [[rule]]; is the file empty?")
        return
    tests = tested_filter.definition.get("test", ())
    if not tests:
        outcome = CheckOutcome(name)
        _check_injected_error(outcome, tested_filter, {"input": "first line\nlast line\n"}, catalogue)
        outcome.warning = outcome.warning or "has no inline test"
        yield outcome
        return
    outcomes = [_check_test(tested_filter, test, index, catalogue) for index, test in enumerate(tests)]
    yield from outcomes
    if not is_foreign(tested_filter):
        yield from _check_coverage(tested_filter, outcomes)


def _check_coverage(tested_filter: Filter, outcomes: list[CheckOutcome]) -> Iterator[CheckOutcome]:
    """Yield an outcome if a `fold` pattern matches in no test: a failure for a built-in filter, or else a warning."""
    if any(outcome.failure and not outcome.lines for outcome in outcomes):
        return  # a test that could not run gives no coverage data
    untested_patterns = list(
        find_untested_folds(tested_filter, [line for outcome in outcomes for line in outcome.lines])
    )
    if not untested_patterns:
        return
    advice = "these `fold` patterns match in no inline test; add a real sample of each, or delete it:"
    message = "\n".join([advice, *untested_patterns])
    if tested_filter.is_user_defined:
        yield CheckOutcome(tested_filter.name, warning=message, is_test=False)
    else:
        yield CheckOutcome(tested_filter.name, failure=message, is_test=False)


def _check_test(tested_filter: Filter, test: Table, test_index: int, catalogue: Catalogue) -> CheckOutcome:
    outcome = CheckOutcome(f"{tested_filter.name}: {test['name']}")
    try:
        result = run_inline_test(tested_filter, test, catalogue)
    except NoResultError as error:
        outcome.failure = str(error)
        return outcome
    outcome.result, outcome.lines = result.text, result.lines
    messages = [f"lost: {text}" for text in test.get("keeps", ()) if text not in result.text]
    messages += [f"still shown: {text}" for text in test.get("drops", ()) if text in result.text]
    if messages:
        messages += ["the result was:", result.text.rstrip("\n")]
    if "expected" in test and (diff := _format_diff(test["expected"], result.text)):
        messages.append(diff)
        if not is_foreign(tested_filter):
            outcome.updatable_test_index = test_index
    outcome.failure = "\n".join(messages)
    if not messages:
        _check_injected_error(outcome, tested_filter, test, catalogue)
    return outcome


def _format_diff(expected: str, actual: str) -> str:
    """Return a unified diff, or "" if the texts are equal. Lines are escaped if the difference would be invisible."""
    expected_lines = expected.rstrip("\n").split("\n")
    actual_lines = actual.rstrip("\n").split("\n")
    if list(map(_normalize_appearance, expected_lines)) == list(map(_normalize_appearance, actual_lines)):
        expected_lines, actual_lines = list(map(ascii, expected_lines)), list(map(ascii, actual_lines))
    return "\n".join(difflib.unified_diff(expected_lines, actual_lines, "expected", "result", lineterm=""))


def _normalize_appearance(line: str) -> list[str]:
    """Return a key that is equal for lines that differ only in whitespace or in Unicode compatibility forms."""
    return unicodedata.normalize("NFKC", line).split()


def _check_injected_error(outcome: CheckOutcome, tested_filter: Filter, test: Table, catalogue: Catalogue) -> None:
    """Rerun `test` with an unknown error line at each of several indexes, and record in `outcome` if it is hidden."""
    lines = test["input"].removesuffix("\n").split("\n")
    interval_count = max(min(_MAX_INJECTIONS, _INJECTION_LINE_BUDGET // len(lines)), 2)
    for index in sorted({round(step * len(lines) / interval_count) for step in range(interval_count + 1)}):
        injected_input = "\n".join([*lines[:index], _INJECTED_ERROR_LINE, *lines[index:], ""])
        try:
            result = run_inline_test(tested_filter, {**test, "input": injected_input}, catalogue)
        except NoResultError:
            continue  # with the injected line the filter does not apply, so it cannot hide the line
        if _INJECTED_ERROR_LINE[:40] not in result.text:
            message = f"swallows an unfamiliar error line, planted as line {index + 1}:\n{_INJECTED_ERROR_LINE}"
            if is_foreign(tested_filter):
                outcome.warning = message
            else:
                outcome.failure = message
            return
