import pytest
import tomli
from hypothesis import given
from hypothesis import strategies as st

from cgsh.authoring.updating import format_toml_string
from tests.support.filtering import add_filter, get_output_text, run_cgsh_filter, write_config
from tests.support.projects import NOISE
from tests.support.user import get_entry_id

DEPLOY_SCRIPT = """#!/bin/sh
for n in $(seq 60); do printf '\\033[32mupload\\033[0m assets/%s.png (%s kB) ... ok\\n' $n $((n * 7)); done
echo "upload assets/$1.psd (9 kB) ... skipped"
echo "it's '''done''' \\\\" >&2
exit 3
"""


def test_a_draft_passes_its_test_and_filters_another_run(user):
    user.write("deploy.sh", DEPLOY_SCRIPT).chmod(0o755)
    assert user.run("cgsh", "new", "deploy", "--", "./deploy.sh", "staging").returncode == 0
    path = user.home / ".config/cgsh/filters/deploy.toml"
    assert get_output_text(user.run("cgsh", "test", path)) == "1 passed, 0 failed\n"
    assert tomli.loads(path.read_text())["test"][0]["exit_code"] == 3
    shown = user.run("cg-run", "./deploy.sh", "live").stdout.decode()
    assert shown.startswith("[lines 1-60 folded: upload lines]\nupload assets/live.psd (9 kB) ... skipped\n")
    assert "by your filter deploy" in shown


@pytest.mark.parametrize("source", ["id", "stdin"])
def test_a_draft_can_come_from_a_stored_output_or_stdin(user, source):
    command_line = "python3 tools/crawl.py --all"
    arguments = (
        [get_entry_id(run_cgsh_filter(user, NOISE, command_line))] if source == "id" else ["--command", command_line]
    )
    assert user.run("cgsh", "new", "crawl", *arguments, input=NOISE).returncode == 0
    assert b"by your filter crawl" in run_cgsh_filter(user, NOISE, "python crawl.py")
    assert b"by your filter" not in run_cgsh_filter(user, NOISE, "python other.py")


def test_a_draft_for_one_make_target_does_not_match_other_targets(user):
    user.run("cgsh", "new", "crawl", "--command", "make crawl", input=NOISE * 50, check=True)
    assert b"by your filter" in run_cgsh_filter(user, NOISE, "make crawl")
    assert b"by your filter" not in run_cgsh_filter(user, NOISE, "make test")


@pytest.mark.parametrize(
    ("arguments", "output", "expected_error"),
    [
        (["../up"], NOISE, "letters, digits"),
        (["x"], b"", "no output"),
        (["x"], b"a\0b", "binary"),
        (["x", "--", "no-such-program"], b"", "cannot run no-such-program"),
        (["x", "--command", "cat a.py"], NOISE, "never filters"),
    ],
)
def test_invalid_input_is_rejected_and_no_file_is_written(user, arguments, output, expected_error):
    process = user.run("cgsh", "new", *arguments, input=output)
    assert process.returncode
    assert expected_error in get_output_text(process)
    assert not list(user.home.rglob("*.toml"))


def test_an_existing_filter_is_not_overwritten(user):
    path = user.write(".cgsh/filters/crawl.toml", "# mine")
    assert "--force" in get_output_text(user.run("cgsh", "new", "--project", "crawl", input=NOISE))
    assert path.read_text() == "# mine"


@given(st.text(st.sampled_from("a'\"\\\n\r\t\x1b\x7f é#")))
def test_any_text_round_trips_through_a_toml_string(text):
    assert tomli.loads(f"key = {format_toml_string(text)}")["key"] == text


@pytest.mark.parametrize(("arguments", "exit_code"), [("filter --command ls", 0), ("explain ls", 0), ("new x", 1)])
def test_closed_stdin_is_treated_as_empty(user, arguments, exit_code):
    process = user.run("sh", "-c", f"cgsh {arguments} <&-")
    assert (process.returncode, b"Traceback" in process.stderr) == (exit_code, False)


def test_a_file_tool_can_have_a_filter_when_it_is_verbose(user):
    output = "".join(f"removed 'old/{n}.txt'\n" for n in range(90)).encode()
    user.run("cgsh", "new", "removals", "--command", "rm -rv old", input=output, check=True)
    assert b"by your filter removals" in run_cgsh_filter(user, output, "rm --verbose old/*")


@pytest.mark.parametrize("command", ["./bin/crawl", "python -m crawl", "uv run crawl fetch"])
def test_commands_key_accepts_paths_and_wrappers(user, command):
    add_filter(user, "crawl.toml", f"[match]\ncommands = ['{command}']\n[[rule]]\nfold = '^INFO'")
    assert b"by your filter crawl" in run_cgsh_filter(user, NOISE, f"{command} --all")
    assert b"by your filter" not in run_cgsh_filter(user, NOISE, "uv run python -m other")
    write_config(user, f"[leave_alone]\ncommands = ['{command}']")
    assert run_cgsh_filter(user, NOISE, f"{command} --all") == NOISE


def test_the_report_states_that_no_rule_was_proposed(user):
    distinct_lines = "".join(f"{chr(0x4E00 + n) * 9}\n" for n in range(90)).encode()
    assert "No rule could be proposed" in get_output_text(user.run("cgsh", "new", "odd", input=distinct_lines))


def make_step_lines(count):
    return "".join(f"Shredding {'abcdefgh'[n % 8]}{n * 37 % 101}.bin\n" for n in range(count)).encode()


def run_new(user, output, *options):
    """Draft the filter `shred` from `output`, and return the report."""
    return get_output_text(
        user.run("cgsh", "new", "shred", "--command", "./shred-all", *options, input=output, check=True)
    )


def test_the_reported_size_equals_that_of_a_real_run(user):
    report = run_new(user, make_step_lines(80) + b"80 files\n")
    actual = run_cgsh_filter(user, make_step_lines(80) + b"80 files\n", "./shred-all")
    assert (
        f"A real run will show {len(actual.splitlines())} lines ({len(actual)} bytes), in place of 81 lines" in report
    )
    assert "folds 80 lines: ^Shredding \\S+$\n" in report


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        (make_step_lines(49), "it has under 50 lines"),
        (make_step_lines(8) + "".join(f"{chr(0x4E00 + n) * 30}\n" for n in range(60)).encode(), "it saves under 10%"),
    ],
    ids=["short", "small saving"],
)
def test_the_report_says_why_a_real_run_stays_unchanged(user, output, reason):
    assert f"A real run will show this output unchanged: {reason}" in run_new(user, output)
    assert run_cgsh_filter(user, output, "./shred-all") == output


def test_the_report_says_when_no_filter_is_needed(user):
    assert all("No filter is needed: `generic` already" in run_new(user, NOISE, "--force") for _ in range(2))


def test_the_report_says_when_the_command_will_not_select_the_draft(user):
    write_config(user, "[leave_alone]\nfilters = ['shred']")
    assert "will not select this filter; see whether" in run_new(user, make_step_lines(80))
    write_config(user, "")
    competitor = add_filter(user, "competitor.toml", "[match]\ncommands = ['shred-all']\npriority = 1")
    assert f"will not select this filter, since {competitor} comes first" in run_new(
        user, make_step_lines(80), "--force"
    )


def test_the_report_on_a_project_draft_assumes_that_it_is_trusted(user):
    report = run_new(user, make_step_lines(80), "--project")
    assert "A real run will show 2 lines" in report
    assert "until you run: cgsh trust" in report


def test_no_rule_is_proposed_for_a_dry_run(user):
    assert "No rule could be proposed" in run_new(user, make_step_lines(80), "--command", "./shred-all --dry-run")


def test_a_draft_inherits_the_built_in_filters_behaviour(user):
    output = make_step_lines(40) + b"Selecting previously unselected package acme.\n" * 40
    user.run("cgsh", "new", "mine", "--command", "apt-get install acme", input=output, check=True)
    assert b"Selecting" not in run_cgsh_filter(user, output, "apt-get install acme")
    assert run_cgsh_filter(user, output, "apt-get install --print-uris acme") == output
