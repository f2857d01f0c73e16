"""Malformed files must raise CgshError, and must not hang a loader or exhaust its memory."""

import pytest

from cgsh.catalogue.loading import read_definitions
from cgsh.config.schema import read_config
from cgsh.errors import CgshError
from tests.support.engine import run_engine
from tests.support.projects import NOISE

RULE_PREFIX = "[match]\ncommands = ['job']\n[[rule]]\n"


def make_exponential_yaml(template):
    """Return YAML with 60 anchors, each of which expands `template` with two aliases of the previous anchor."""
    return "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {template.replace('N', str(n))}\n" for n in range(60))


def parametrize_cases(table):
    return pytest.mark.parametrize(("text", "expected_error"), table.values(), ids=table)


@parametrize_cases(
    {
        "aliases": (make_exponential_yaml("[*aN, *aN]") + "filters: {a: {match: *a60}}", "aliases written out"),
        "merges": (make_exponential_yaml("{<<: [*aN, *aN]}"), "aliases written out"),
        "long alias": (f"filters: [&a {'x' * 50_000}{', *a' * 5000}]", "aliases written out"),
        "cycle": ("filters: &a {a: *a}", "aliases written out"),
        "bool": ("a: !!bool maybe", "not a valid bool .at line 1"),
        "time": ("a: !!timestamp soon", "not a valid timestamp"),
        "int": ("a: !!int ''", "not a valid int"),
        "float": (f"a: 1{':1' * 500}.5", "not a valid float"),
        "escape": (r'a: "\UFFFFFFFF"', "syntax error"),
        "huge number": (f"filters: {{a: {{match: 0x{'f' * 9000}}}}}", "filters.a.match: not a number that fits"),
        "surrogate": (r'filters: {a: {match: a, on_empty: "\ud800"}}', "on_empty: not Unicode text"),
        "surrogate key": (r'filters: {"\ud800": {match: a}}', "a key is not Unicode text"),
        "date key": ("filters: {2001-12-14: {}}", "filters.2001-12-14: the key `match` is missing"),
    }
)
def test_invalid_yaml_is_rejected_with_the_cause(text, expected_error):
    with pytest.raises(CgshError, match=expected_error):
        read_definitions("job.yaml", text.encode())


@parametrize_cases(
    {
        "nested plus": (f"{RULE_PREFIX}fold = '{'(?:' * 40}a{')+' * 40}'", "repeats something"),
        "counts in a row": (f"{RULE_PREFIX}fold = '{'(?:ab){9999}' * 3000}'", "repeats something"),
        "counts in a list": (f"{RULE_PREFIX}fold = {[f'{n}{{30000}}' for n in range(10)]}", "repeats something"),
        "spaced counts": (f"{RULE_PREFIX}fold = '(?x)(a{{9 9 9 9}}) {{ 9999}}'", "repeats something"),
        "long pattern": (f"{RULE_PREFIX}fold = '{'a' * 2_000_000}'", "past 100000 characters"),
        "many keys": ("".join(f"k{n} = 1\n" for n in range(30_000)), "more than 20000 values"),
        "long key": (f"{'k' * 2_000_000} = 1", r"^job.toml:1: k{60}: unknown key"),
        "brackets": (f"x = '''\n{'[' * 200_000}\n'''", "x: unknown key"),
        "no path": (f"{RULE_PREFIX}shape = 'matches'\nmatch = ':'", "job.toml:5: .*`match` has no group `path`"),
        "no key": (f"{RULE_PREFIX}shape = 'echoes'\necho = '(?P<key>a)'\nof = 'b'", "`of` has no group `key`"),
        "no such name": (f"{RULE_PREFIX}shape = 'paths'\npath = '(?P<path>a)'\nafter = '{{size}}'", "no group `size`"),
        "no such number": (f"{RULE_PREFIX}shape = 'mentions'\nmention = 'a'\nshort = '{{1}}'", "no group `1`"),
    }
)
def test_invalid_toml_is_rejected_with_the_cause(text, expected_error):
    with pytest.raises(CgshError, match=expected_error):
        read_definitions("job.toml", text.encode())


@pytest.mark.parametrize(
    "text",
    [
        f"{RULE_PREFIX}shape = 'paths'\npath = '(?P<path>/)?'",
        f"{RULE_PREFIX}shape = 'matches'\nmatch = '(?P<path>/)?'",
        f"{RULE_PREFIX}shape = 'echoes'\necho = '(?P<key>page) 7 '\nof = '(?P<key>page) 9 '\nmessage = '(?P<key>/)?'",
        "[filters.job]\nmatch_command = 'job'\ntruncate_lines_at = 99999999999",
        f"[filters.job]\nmatch_command = 'job'\nreplace = [{{pattern = 'page', replacement = '${'1' * 5000}'}}]",
    ],
    ids=["paths", "matches", "echoes", "width", "group number"],
)
def test_unusual_filter_that_loads_also_runs(text):
    result = run_engine("./job", NOISE, filters={"job": text})
    assert "job" in [filter_match.filter.name for filter_match in result.filter_matches]
    assert result.filter_errors == {}


def test_small_yaml_aliases_are_accepted():
    text = b"filters: {a: &a {match: job, max_lines: 3}, b: {<<: *a, priority: 1}}"
    filters = read_definitions("job.yaml", text)
    assert filters["a"]["rule"] == filters["b"]["rule"] != []


def test_nan_setting_is_rejected(tmp_path):
    (tmp_path / "config.toml").write_text("[retention]\nmegabytes = nan\n")
    [problem] = read_config(str(tmp_path / "config.toml"), None)["problems"]
    assert "config.toml:2: retention.megabytes: not a number" in problem
