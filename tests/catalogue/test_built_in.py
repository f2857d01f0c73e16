import re
from pathlib import Path

import pytest

from cgsh.authoring.testing import check_file
from cgsh.catalogue.rule_keys import get_rule_keys
from cgsh.engine.filters import Match
from cgsh.engine.patterns.pattern import to_list
from tests.support.engine import CATALOGUE, FILTER_FILES, INDEX


def test_filter_names_are_unique_and_every_file_loads():
    assert INDEX["problems"] == []
    assert len(INDEX["filters"]) == len(FILTER_FILES)


@pytest.mark.parametrize("path", FILTER_FILES, ids=lambda path: Path(path).stem)
def test_inline_tests_select_their_filter_and_pass(path):
    outcomes = list(check_file(path, CATALOGUE))
    assert len(outcomes) >= 2
    assert [
        (outcome.title, outcome.failure or outcome.warning)
        for outcome in outcomes
        if outcome.failure or outcome.warning
    ] == []


def test_no_built_in_filter_uses_limit_or_summary():
    rules = [
        (built_in_filter.name, rule)
        for built_in_filter in CATALOGUE
        for rule in built_in_filter.definition.get("rule", ())
    ]
    assert [name for name, rule in rules if "limit" in rule or "summary" in rule] == []


def test_every_pattern_compiles_with_the_standard_library():
    """Nothing else checks this: validation uses the more permissive `regex`, and patterns are compiled lazily."""
    for built_in_filter in CATALOGUE:
        rules = [(rule, get_rule_keys(rule)) for rule in built_in_filter.definition.get("rule", ())]
        for table, keys in [(built_in_filter.match.table, Match.get_schema()), *rules]:
            for name in (name for name in table if keys.get(name, {}).get("format") == "regex"):
                assert all(map(re.compile, to_list(table[name])))
