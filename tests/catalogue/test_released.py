"""Filters that follow the manual of the first release keep working. Do not edit them to make a test pass."""

from pathlib import Path

import pytest

from cgsh.authoring.testing import check_file
from cgsh.catalogue.loading import read_definitions
from tests.support.engine import CATALOGUE, run_engine

TEST_DIRECTORY = Path(__file__).parent
RELEASED_KEYS_PATH = TEST_DIRECTORY / "released_keys.toml"


@pytest.mark.parametrize("path", sorted(TEST_DIRECTORY.glob("released/*.toml")), ids=lambda path: path.stem)
def test_examples_from_the_first_release_pass_their_tests(path):
    assert [outcome.failure for outcome in check_file(str(path), CATALOGUE)] == [""]


@pytest.mark.parametrize("rule", RELEASED_KEYS_PATH.read_text().split("[[rule]]\n")[1:], ids=lambda rule: rule[:22])
def test_each_rule_from_the_first_release_runs(rule):
    output = "".join(f"a {n}\n  ab\nb\n" for n in range(20))
    result = run_engine("job", output, filters={"job": f"[match]\ncommands = ['job']\n[[rule]]\n{rule}"})
    assert ("job" in [filter_match.filter.name for filter_match in result.filter_matches], result.filter_errors) == (
        True,
        {},
    )


def test_file_with_all_keys_from_the_first_release_is_valid():
    assert list(read_definitions(str(RELEASED_KEYS_PATH), RELEASED_KEYS_PATH.read_bytes())) == ["released_keys"]
