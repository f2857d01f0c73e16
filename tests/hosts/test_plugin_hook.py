"""What the plugins' Python side does with an output that the host truncated and saved."""

import json
import re

import pytest

from tests.support.projects import make_varied_lines

OUTPUT = "starting\n" + "waiting for the lock\n" * 3000 + "done é\n"
SHOWN_OUTPUT = OUTPUT[-20_000:]
LEADING_NOTICE = "...output truncated...\n\nFull output saved to: /saved\n\n"
TRAILING_NOTICE = "\n\n[showing lines 2049-3002 of 3002; full output saved to /saved]"


def run_hook(user, saved_output, shown_result, command="./build"):
    user.run("cgsh", "install", "opencode", check=True)
    plugin = (user.home / ".config/opencode/plugins/cgsh.js").read_text()
    argv = json.loads(re.search("const settings = (.*)", plugin)[1])["hook"]
    request = {"command": command, "directory": str(user.project), "exit": 1, "output": shown_result}
    request["outputPath"] = str(user.write(user.tmp / "saved", saved_output))
    return user.run(*argv, input=json.dumps(request).encode(), check=True).stdout.decode()


@pytest.mark.parametrize("shown_result", [LEADING_NOTICE + SHOWN_OUTPUT, SHOWN_OUTPUT + TRAILING_NOTICE])
def test_host_notice_is_kept(user, shown_result):
    text = run_hook(user, OUTPUT, shown_result)
    assert text.startswith("starting\n") and text.endswith("]\nExit code: 1\n")
    assert " ".join(shown_result.replace(SHOWN_OUTPUT, "").split()) in text


@pytest.mark.parametrize(
    ("saved_output", "shown_output"),
    [(OUTPUT[:-5000] + "waiting", SHOWN_OUTPUT), (OUTPUT, SHOWN_OUTPUT.replace("done", "****"))],
    ids=["incomplete file", "edited by another plugin"],
)
def test_result_is_unchanged_if_the_saved_file_disagrees_with_it(user, saved_output, shown_output):
    assert run_hook(user, saved_output, LEADING_NOTICE + shown_output) == ""


def test_result_has_no_more_bytes_than_the_hosts_own(user):
    output = make_varied_lines(4000).translate(str.maketrans("aeiou", "あえいおう"))
    shown_result = LEADING_NOTICE + output[-10_000:]
    assert 0 < len(run_hook(user, output, shown_result).encode()) <= len(shown_result.encode())


def test_file_read_larger_than_the_hosts_result_is_left_to_the_host(user):
    content = make_varied_lines(4000)
    user.write("notes.txt", content)
    assert run_hook(user, content + OUTPUT, LEADING_NOTICE + SHOWN_OUTPUT, "cat notes.txt; ./build") == ""
