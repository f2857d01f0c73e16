import json
import os
import re
import subprocess

import jsonschema
import pytest
import tomli

from cgsh.authoring.testing import check_file
from cgsh.catalogue import sources
from cgsh.catalogue.loading import index_files
from cgsh.engine.filters import BUILT_IN, Catalogue
from tests.support.filtering import add_filter, get_output_text, run_cgsh_filter, write_config
from tests.support.projects import NOISE
from tests.support.shells import BASHES
from tests.support.user import get_entry_id, require_program

CRAWL_FILTER = """\
# Keep this comment.
[match]
commands = ["crawl"]

[[rule]]
fold = '^INFO fetched page \\d+'  # and this one
as = "pages"

[[test]]
name = "pages fold"
input = '''
INFO fetched page 1
done
'''
expected = '''
[line 1 folded: pages]
done
'''
"""


def test_a_failure_shows_a_diff_and_update_rewrites_only_expected(user):
    path = user.write("crawl.toml", CRAWL_FILTER.replace("[line 1 folded: pages]\n", "stale\n"))
    process = user.run("cgsh", "test", path)
    assert process.returncode == 1
    assert re.search(r"-stale\n +\+\[line 1 folded: pages\](?s:.*)\n0 passed, 1 failed\n$", get_output_text(process))
    assert user.run("cgsh", "test", "--update", path).returncode == 0
    assert path.read_text() == CRAWL_FILTER


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [("", "is the file empty?"), (CRAWL_FILTER.replace("pages]\n", "pages] \n"), "-'[line 1 folded: pages] '")],
)
def test_an_empty_file_or_a_whitespace_difference_is_reported(user, text, expected_message):
    process = user.run("cgsh", "test", user.write("crawl.toml", text))
    assert (process.returncode, expected_message in get_output_text(process)) == (1, True)


def test_a_filter_that_hides_an_unknown_error_line_fails(user):
    process = user.run(
        "cgsh", "test", user.write("crawl.toml", CRAWL_FILTER.replace(r"^INFO fetched page \d+", "^(?!done)"))
    )
    assert process.returncode == 1
    assert "swallows an unfamiliar error line" in get_output_text(process)


def test_a_fold_pattern_that_no_test_matches_is_reported(user):
    extra_rule = (
        "[patterns]\nmore = ['^retrying', '^done$']\n[[rule]]\npreset = 'tight'\nfold = ['(?&more)', '^cached']\n"
    )
    process = user.run("cgsh", "test", user.write("crawl.toml", CRAWL_FILTER + extra_rule))
    assert process.returncode == 0
    assert get_output_text(process).endswith(
        "delete it:\n    rule 2: ^retrying\n    rule 2: ^cached\n\n1 passed, 0 failed\n"
    )


def test_a_fold_pattern_is_covered_by_a_rewritten_line(user):
    text = CRAWL_FILTER.replace("[[rule]]", "[[rule]]\nrewrite = '^INFO '\n[[rule]]").replace(
        "'^INFO fetched", "'^fetched"
    )
    assert get_output_text(user.run("cgsh", "test", user.write("crawl.toml", text))) == "1 passed, 0 failed\n"


def test_in_a_built_in_filter_an_untested_fold_is_a_failure(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "PACKAGE_DIR", str(tmp_path))
    path = tmp_path / "filters/crawl.toml"
    path.parent.mkdir()
    path.write_text(CRAWL_FILTER + "[[rule]]\nfold = '^cached'")
    outcomes = check_file(str(path), Catalogue({BUILT_IN: index_files([str(path)])}))
    assert [outcome.failure.rpartition("\n")[2] for outcome in outcomes] == ["", "rule 2: ^cached"]


def test_a_test_whose_command_selects_another_filter_fails(user):
    path = user.write("crawl.toml", CRAWL_FILTER.replace("[[test]]", "[[test]]\ncommand = 'pytest'"))
    assert "selects pytest, not crawl" in get_output_text(user.run("cgsh", "test", path))


@pytest.mark.parametrize(
    ("old", "new", "expected_pattern"),
    [
        ("[[rule]]", "[[rule]", r"bad\.toml: syntax error: .*line 5"),
        ("as = ", "as =\u00a0", r"bad\.toml: syntax error: .*line 7.*near 'as =\\xa0"),
        ("as =", "ass =", r"bad\.toml:7: rule\[1\]\.ass: unknown key; did you mean `as`\?"),
        ("fold =", "flod =", r"bad\.toml:6: .*did you mean `fold`\?"),
        ('["crawl"]', '"crawl"', r"bad\.toml:3: match\.commands: wrong type: expected a list"),
        (r"\d+'", "('", r"bad\.toml:6: rule\[1\]\.fold: bad pattern"),
        (r"\d+'", "(a{999}){999}'", r"bad\.toml:6: .*repeats something"),
        ("fold =", "with = '{page}'\nrewrite =", r"bad\.toml:6: .*no group `page`"),
        ("# Keep", "#" * 5_300_000, r"bad\.toml: larger than the limit of 5 MB"),
    ],
    ids=lambda value: value[:12],
)
def test_an_invalid_file_is_reported_and_skipped_and_other_files_load(user, old, new, expected_pattern):
    add_filter(user, "bad.toml", CRAWL_FILTER.replace(old, new))
    add_filter(user, "good.toml", CRAWL_FILTER)
    for arguments in (["test", user.home / ".config/cgsh/filters"], ["doctor"], ["list"]):
        assert re.search(expected_pattern, get_output_text(user.run("cgsh", *arguments))), arguments
    assert b"by your filter good" in run_cgsh_filter(user)


def test_by_default_all_active_filters_and_the_settings_are_tested(user):
    add_filter(user, "crawl.toml", CRAWL_FILTER)
    write_config(user, "preset = 'tihgt'")
    report = get_output_text(user.run("cgsh", "test"))
    assert "config.toml:1: preset: 'tihgt' is not a choice here; did you mean `tight`?" in report
    assert int(re.search(r"(\d+) passed, 1 failed\n$", report)[1]) > 240


@pytest.mark.parametrize("convert_text", [lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n")])
def test_a_byte_order_mark_or_crlf_changes_nothing(user, convert_text):
    path = add_filter(user, "crawl.toml", convert_text(CRAWL_FILTER))
    write_config(user, convert_text("[leave_alone]\ncommands = ['crawl quiet']\n"))
    assert get_output_text(user.run("cgsh", "test", path)) == "1 passed, 0 failed\n"
    assert run_cgsh_filter(user).startswith(b"[lines 1-200 folded: pages]\n")
    assert run_cgsh_filter(user, NOISE, "./crawl quiet") == NOISE


def test_a_project_filter_applies_only_while_its_content_is_trusted(user):
    add_filter(user, "crawl.toml", CRAWL_FILTER.replace('"pages"', '"the user\'s"'))
    path = user.write(".cgsh/filters/crawl.toml", CRAWL_FILTER + "# \x1b[8m".replace("\x1b", "\u202e"))
    assert b"the user's" in run_cgsh_filter(user)
    assert all(str(path) in get_output_text(user.run("cgsh", name)) for name in ("list", "doctor"))
    declined = user.run("cgsh", "trust", input=b"n\n")
    assert (declined.returncode, b'as = "pages"' in declined.stdout, b"\\u202e" in declined.stdout) == (1, True, True)
    assert b"the user's" in run_cgsh_filter(user)
    user.run("cgsh", "trust", "--yes", check=True)
    assert b"folded: pages" in run_cgsh_filter(user)
    assert "overrides the user one" in get_output_text(user.run("cgsh", "list"))
    path.write_text(CRAWL_FILTER)
    assert b"the user's" in run_cgsh_filter(user)
    user.run("cgsh", "trust", input=b"y\n", check=True)
    assert b"folded: pages" in run_cgsh_filter(user)
    user.run("cgsh", "trust", "--revoke", check=True)
    assert b"the user's" in run_cgsh_filter(user)


def test_project_settings_apply_only_when_trusted(user):
    user.write(".cgsh/config.toml", "[leave_alone]\nfilters = ['generic']")
    assert run_cgsh_filter(user) != NOISE
    user.run("cgsh", "trust", "--yes", check=True)
    assert run_cgsh_filter(user) == NOISE


def test_cgsh_preset_overrides_the_config_file_and_caps_are_configurable(user):
    add_filter(user, "crawl.toml", CRAWL_FILTER.replace('as = "pages"', 'cap = "list"'))
    write_config(user, "preset = 'lossless'\n[caps]\nlist = 7")
    assert run_cgsh_filter(user) == NOISE
    assert b"[lines 8-200 folded" in run_cgsh_filter(user, env={"CGSH_PRESET": "balanced"})


def test_explain_reports_the_filter_match_each_lines_rule_and_the_verdict(user):
    add_filter(user, "crawl.toml", CRAWL_FILTER)
    report = get_output_text(
        user.run("cgsh", "explain", get_entry_id(run_cgsh_filter(user, NOISE + b"done\n", "cd x && ./crawl")))
    )
    assert "crawl.toml): the command runs `crawl`" in report
    assert re.search(r"200 folded +crawl rule 1 \(fold\) \| INFO fetched page 199.*\n +201 stays", report)
    assert "the verdict is filtered" in report
    assert "the verdict is verbatim: the command asks" in get_output_text(user.run("cgsh", "explain", "cat", "a.py"))


def test_explain_times_out_on_an_idle_stdin(user):
    read_fd, _write_fd = os.pipe()
    process = subprocess.run(
        ["cgsh", "explain", "git", "diff"], stdin=read_fd, capture_output=True, env=user.env, timeout=60
    )
    assert "git-diff (built-in)" in get_output_text(process)


def test_a_misspelled_filter_name_in_the_settings_is_reported(user):
    write_config(user, "[leave_alone]\nfilters = ['git-dif']")
    assert all("did you mean `git-diff`?" in get_output_text(user.run("cgsh", name)) for name in ("doctor", "list"))


def test_the_schema_for_editors_accepts_a_filter_and_rejects_a_typo(user):
    validator = jsonschema.Draft7Validator(json.loads(user.run("cgsh", "schema").stdout))
    validator.check_schema(validator.schema)
    assert validator.is_valid(tomli.loads(CRAWL_FILTER))
    assert not validator.is_valid(tomli.loads(CRAWL_FILTER.replace("as =", "ass =")))


def test_completion_works_in_bash_and_loads_in_zsh(user):
    complete_command = 'COMP_WORDS=(cgsh install cl); COMP_CWORD=2; _cgsh_completion cgsh; echo "${COMPREPLY[@]}"'
    for bash in map(require_program, BASHES):
        path_override = {"PATH": f"{os.path.dirname(bash)}:{user.env['PATH']}"}
        process = user.run(
            bash,
            "-c",
            f'eval "$(cgsh completion bash)"; complete -p cgsh >/dev/null && {complete_command}',
            env=path_override,
        )
        assert (process.stdout, process.stderr) == (b"claude\n", b"")
    script = 'eval "$(cgsh completion zsh)"; echo $_comps[cgsh] $_comps[cg-run]'
    assert user.run(require_program("zsh"), "-c", script).stdout == b"_cgsh_completion _precommand\n"
