"""A language-independent description of a test suite with planted faults."""

from collections.abc import Callable
from dataclasses import dataclass

from bench.savings import facts
from bench.savings.facts import Fact
from bench.savings.projects.project import NOUNS, VERBS, Project

_CONDITIONS = ["with_tax", "when_empty", "for_guests", "after_expiry", "in_euros", "at_the_limit", "twice"]
_ERROR_MESSAGES = ["is already closed", "has no currency", "exceeds the daily limit", "belongs to another account"]


@dataclass(frozen=True)
class SuiteSpec:
    module_count: int
    test_count: int
    mismatch_count: int = 0  # tests whose function returns another value
    exception_count: int = 0  # tests whose function raises


@dataclass(frozen=True)
class TestSpec:
    """One function and its test. The function raises above `limit`, and otherwise returns `amount * rate + fee`."""

    name: str
    amount: int
    rate: int
    fee: int
    limit: int
    expected: int
    error_message: str

    @property
    def actual(self) -> int:
        return self.amount * self.rate + self.fee


type Suite = dict[str, list[TestSpec]]  # by module


def generate_suite(project: Project, suite_spec: SuiteSpec) -> Suite:
    rng, modules = project.rng, project.generate_module_names(suite_spec.module_count)
    faulty_indexes = rng.sample(range(suite_spec.test_count), suite_spec.mismatch_count + suite_spec.exception_count)
    suite: Suite = {module: [] for module in modules}
    for index, name in enumerate(project.generate_names(suite_spec.test_count, VERBS, NOUNS, _CONDITIONS)):
        amount, rate, fee = rng.randint(1_000, 9_000), rng.randint(11, 19), rng.randint(1, 99)
        expected_offset, limit = 0, 10_000
        if index in faulty_indexes[: suite_spec.mismatch_count]:
            expected_offset = rng.randint(1, 500)
        elif index in faulty_indexes:
            limit = 500
        error_message = f"{rng.choice(NOUNS)} {rng.randint(100, 999)} {rng.choice(_ERROR_MESSAGES)}"
        test_spec = TestSpec(name, amount, rate, fee, limit, amount * rate + fee + expected_offset, error_message)
        suite[modules[index % len(modules)]].append(test_spec)
    return suite


def get_failure_facts(suite: Suite, format_test_name: Callable[[str], str]) -> list[Fact]:
    """Return facts for each failing test: its name, with its error message or its actual and expected values."""
    failure_facts = []
    for test_spec in (test_spec for test_specs in suite.values() for test_spec in test_specs):
        if test_spec.amount > test_spec.limit:
            failure_facts += [
                facts.make_text_fact(format_test_name(test_spec.name)),
                facts.make_text_fact(test_spec.error_message),
            ]
        elif test_spec.actual != test_spec.expected:
            failure_facts += [
                facts.make_text_fact(format_test_name(test_spec.name)),
                facts.make_number_fact(test_spec.actual),
                facts.make_number_fact(test_spec.expected),
            ]
    return failure_facts


def get_required_facts(suite: Suite, format_test_name: Callable[[str], str] = str) -> list[Fact]:
    """Return the facts about the failures, or only the number of tests if all pass."""
    return get_failure_facts(suite, format_test_name) or [facts.make_number_fact(sum(map(len, suite.values())))]
