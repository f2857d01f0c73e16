import json

import pytest

from tests.support.filtering import add_filter, get_output_text, run_cgsh_filter
from tests.support.projects import NOISE

TEN_LINES = "".join(f"{n}\n" for n in range(10))
STAGES = [
    ({"strip_ansi": True}, "\x1b[31mred\x1b[0m\n", "red"),
    ({"replace": [{"pattern": r"(\d)-(?P<b>\d)", "replacement": "$b${1}{$$}"}]}, "1-2 3-4", "21{$} 43{$}"),
    ({"replace": [{"pattern": "a", "replacement": "b"}, {"pattern": r"b\z", "replacement": "c"}]}, "aa", "bc"),
    ({"replace": [{"pattern": r"\x{e9}\p{Lu}[[:digit:]](?<n>.)", "replacement": "$n$none"}]}, "éÉ1!", "!"),
    ({"match_output": [{"pattern": "a\nb", "message": "fine"}, {"pattern": "a", "message": "no"}]}, "a\nb\n", "fine"),
    ({"match_output": [{"pattern": "a", "message": "fine", "unless": "b"}]}, "a\nb\n", "a\nb"),
    ({"strip_lines_matching": [r"^\s*$", "^x"]}, "a\r\n\r\nxy\r\nb\rx\n", "a\nb\rx"),
    ({"keep_lines_matching": ["1", "3"]}, TEN_LINES, "1\n3"),
    ({"truncate_lines_at": 6}, "ééééé6\nééééé67\n", "ééééé6\nééé..."),
    ({"head_lines": 2}, TEN_LINES, "0\n1\n... (8 lines omitted)"),
    ({"tail_lines": 1}, TEN_LINES, "... (9 lines omitted)\n9"),
    ({"head_lines": 1, "tail_lines": 1}, TEN_LINES, "0\n... (8 lines omitted)\n9"),
    ({"max_lines": 2, "strip_lines_matching": ["1"]}, TEN_LINES, "0\n2\n... (7 lines truncated)"),
    ({"strip_lines_matching": [r"\d"], "on_empty": "all quiet"}, TEN_LINES, "all quiet"),
    ({"on_empty": "all quiet"}, "", "all quiet"),
    ({}, "@@ -1 +1 @@\n-a\n+b\n", "@@ -1 +1 @@\n-a\n+b"),
]
RTK_FILE = """\
schema_version = 1
[filters.crawler]
match_command = '^crawl\\b'
strip_lines_matching = ['^INFO']
on_empty = "crawl: ok"
"""
CONTEXT_GURU_FILE = """\
schema_version: 1
filters:
  low:
    match: '^\\$ crawl'
    cap: warnings
    cap_reduce: 4
  high:
    match: '^INFO fetched page 3 '
    priority: 5
    family: logs
    cap: errors
"""


def format_toml_value(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {format_toml_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(format_toml_value, value)) + "]"
    return json.dumps(value)


@pytest.mark.parametrize(("name", "match_key"), [("filters.toml", "match_command"), ("filters.yaml", "match")])
def test_each_imported_stage_matches_the_output_of_its_original_tool(user, name, match_key):
    data = {
        "filters": {f"f{n}": {match_key: "^job", **stages} for n, (stages, _, _) in enumerate(STAGES)},
        "tests": {
            f"f{n}": [{"name": "t", "input": text, "expected": expected}]
            for n, (_, text, expected) in enumerate(STAGES)
        },
    }
    if name.endswith("toml"):
        content = "".join(f"{key} = {format_toml_value(value)}\n" for key, value in data.items())
    else:
        content = json.dumps(data)  # JSON is valid YAML
    process = user.run("cgsh", "test", user.write(name, content))
    assert get_output_text(process).endswith(f"{len(STAGES)} passed, 0 failed\n"), get_output_text(process)
    assert "warning" in get_output_text(process)  # some stages hide the unrecognised line that `cgsh test` inserts


def test_project_rtk_file_applies_after_trust_and_reports_ok_only_for_exit_code_0(user):
    user.write(".rtk/filters.toml", RTK_FILE)
    assert b"by your filter" not in run_cgsh_filter(user, NOISE, "./crawl", "--exit-code", "0")
    user.run("cgsh", "trust", "--yes", check=True)
    success_output = run_cgsh_filter(user, NOISE, "./crawl", "--exit-code", "0")
    assert b"crawl: ok\n" in success_output
    assert user.recall(success_output) == NOISE
    assert b"crawl: ok" not in run_cgsh_filter(user, NOISE, "./crawl", "--exit-code", "1")
    assert b"crawl: ok" not in run_cgsh_filter(user, NOISE, "./crawl | tail -200", "--exit-code", "0")
    assert run_cgsh_filter(user, NOISE[:900], "./crawl", "--exit-code", "0") == NOISE[:900]


def test_context_guru_priority_match_and_cap_keys_apply(user):
    add_filter(user, "guru.yml", CONTEXT_GURU_FILE)
    assert b"[lines 21-200 folded" in run_cgsh_filter(user, NOISE, "./crawl")
    assert b"[lines 7-210 folded" in run_cgsh_filter(user, b"start\n" * 10 + NOISE, "./crawl")


@pytest.mark.parametrize(
    ("name", "text", "expected_error"),
    [
        (
            "a.toml",
            RTK_FILE + "max_line = 3",
            "a.toml:6: filters.crawler.max_line: unknown key; did you mean `max_lines`?",
        ),
        ("a.toml", RTK_FILE + "keep_lines_matching = ['x']", "not both"),
        ("a.yaml", CONTEXT_GURU_FILE.replace("errors", "eror"), "a.yaml:11: filters.high.cap: 'eror' is not a choice"),
        ("a.yaml", CONTEXT_GURU_FILE + "\tx: [", "syntax error"),
        ("a.yaml", "", "wrong type"),
        ("a.yaml", "filters: {a: {1: 2, match: x}}", "unknown key"),
    ],
)
def test_invalid_file_error_names_the_location_and_cause(user, name, text, expected_error):
    assert expected_error in get_output_text(user.run("cgsh", "test", user.write(name, text)))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("filters.toml", "[filters.a]\nmatch_command = '^(python3 -m crawl|uv)'\nmax_lines = 1"),
        ("filters.yaml", "filters: {a: {match: '^\\$ (python3 -m crawl|uv)', max_lines: 1}}"),
    ],
)
def test_match_pattern_may_include_the_wrapper_of_a_program(user, name, text):
    add_filter(user, name, text)
    commands = ["python3 -m crawl", "cd web && timeout 9 /opt/bin/python3 -m crawl --all", "crawl", "uv run pytest"]
    assert [b"by your filter" in run_cgsh_filter(user, NOISE, command) for command in commands] == [
        True,
        True,
        False,
        False,
    ]
