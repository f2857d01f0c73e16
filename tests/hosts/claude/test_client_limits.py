"""A result fits the real client's limit, in the client's unit and wherever the limit is set."""

import json

import pytest

from tests.support.claude import run_agent, run_install, write_settings
from tests.support.projects import add_tool, make_varied_lines
from tests.support.trap import is_filtered

pytestmark = pytest.mark.real_client


def make_wide_lines(line_count, vowels):
    return make_varied_lines(line_count).translate(str.maketrans("aeiou", vowels)) + "error: the last line\n"


def is_delivered_whole(result):
    return is_filtered(result.text) and "error: the last line" in result.text and "truncated] ..." not in result.text


def test_claude_does_not_cut_non_ascii_results(user):
    run_install(user)
    success_output, failure_output = make_wide_lines(1400, "あえいおう"), make_wide_lines(500, "🚀🔥🎉📦🐛")
    assert len(success_output) < 30_000 and len(failure_output) < 10_000
    steps = [add_tool(user, "passes", success_output), add_tool(user, "fails", failure_output, status=1)]
    assert all(map(is_delivered_whole, run_agent(user, steps)))


@pytest.mark.parametrize("is_file", [False, True])
def test_claude_limit_is_read_from_the_settings_option(user, is_file):
    write_settings(user, {"bashOutputMaxChars": 50_000})
    run_install(user)
    settings = json.dumps({"bashOutputMaxChars": 6000})
    user.write("my settings.json", settings)
    option = ["--settings=my settings.json"] if is_file else ["--settings", settings]
    output = make_wide_lines(300, "あえいおう")
    steps = [add_tool(user, "passes", output), add_tool(user, "fails", output, status=1)]
    assert all(map(is_delivered_whole, run_agent(user, steps, arguments=[*option, "--allowedTools", "Bash"])))


def test_claude_filters_a_list_that_mentions_pgrep(user, shell):
    run_install(user)
    tool = add_tool(user, "fails", make_wide_lines(3000, "aeiou"), status=1)
    failed, file_read = run_agent(
        user, [f"{tool}; pgrep -x no-such-name", "pgrep -x none; head -200 fails.out"], shell=shell
    )
    assert is_delivered_whole(failed)
    assert file_read.text == make_varied_lines(200).rstrip()
