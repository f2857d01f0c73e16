import json

import pytest

from cgsh.ledger.tokens import estimate_tokens
from tests.support.claude import run_agent
from tests.support.filtering import get_output_text, get_state_dir, run_cgsh_filter
from tests.support.projects import NOISE

JOB_LINES = "".join(f"INFO queued job_{n}_x for the index\n" for n in range(200))


def make_transcript(*calls, tag=""):
    """Return a Claude Code transcript. Each of `calls` is a command and its output."""
    lines = []
    for n, (command, output) in enumerate(calls):
        tool_use = {"type": "tool_use", "id": f"t{tag}{n}", "name": "Bash", "input": {"command": command}}
        for block, output_tokens in (({"type": "text", "text": "next"}, 1), (tool_use, 100_000)):
            usage = {"cache_read_input_tokens": 5_000_000, "output_tokens": output_tokens}
            lines.append({"type": "assistant", "message": {"id": f"m{tag}{n}", "content": [block], "usage": usage}})
        result = {"type": "tool_result", "tool_use_id": tool_use["id"], "content": [{"type": "text", "text": output}]}
        lines.append({"type": "user", "message": {"content": [result]}})
    return "".join(f"{json.dumps(line)}\n" for line in lines)


def run_replay(user, *paths):
    return json.loads(user.run("cgsh", "replay", "--json", *paths, check=True).stdout)


@pytest.mark.real_client
def test_transcripts_that_claude_code_wrote_are_found_and_paired(user):
    user.write("crawl", f"#!/bin/sh\necho ran >> runs\ncat <<E\n{JOB_LINES}E\nexit $1\n").chmod(0o755)
    run_agent(user, ["./crawl 0", "./crawl 3", "echo job_77_x"])
    statistics = run_replay(user)
    assert (statistics["calls"], statistics["filtered"], statistics["malformed_lines"]) == (3, 2, 0)
    assert statistics["share_of_output"] > 0.8
    assert statistics["bill_dollars"] > 0
    assert (user.project / "runs").read_text() == "ran\n" * 2
    assert not get_state_dir(user).exists()


def test_the_saving_equals_a_real_runs_and_a_repeated_history_counts_once(user):
    for name in ("first", "resumed"):
        user.write(f"old/{name}.jsonl", make_transcript(("./crawl", NOISE.decode())))
    statistics = run_replay(user, "old")
    assert statistics["saved_tokens"] == pytest.approx(
        estimate_tokens(NOISE) - estimate_tokens(run_cgsh_filter(user)), abs=15
    )
    assert statistics["bill_dollars"] == pytest.approx(5 * 0.2 + 0.1 * 10)
    assert statistics["share_of_bill"] == pytest.approx(statistics["saved_tokens"] * 2.5e-6 / 2)
    assert statistics["presets"]["lossless"]["saved_tokens"] == 0


def test_a_hidden_string_that_the_agent_used_is_listed_and_charged(user):
    calls = [("echo", "job_50_x"), ("./crawl", JOB_LINES), ("./retry job_50_x job_199_x job_77_x [b]", "")]
    statistics = run_replay(user, user.write("a.jsonl", make_transcript(*calls)))
    assert statistics["hidden"] == [{"string": "job_77_x", "filter": "generic", "command": "./crawl"}]
    assert statistics["net_tokens"] == statistics["saved_tokens"] - estimate_tokens(JOB_LINES.encode()) - 2500
    assert all(
        text in get_output_text(user.run("cgsh", "replay", "a.jsonl")) for text in ("job_77_x", "lossless", "tight")
    )


def test_malformed_lines_are_skipped_and_counted(user):
    malformed_lines = [
        b"{",
        b"[1]",
        b"\xff\xfe\xfd",
        b'{"type": "user"}',
        b'{"type": "user", "message": {"content": [7]}}',
        b"[" * 10**5,
    ]
    valid_lines = make_transcript(("./crawl", NOISE.decode() + "\ud800")).encode()
    statistics = run_replay(
        user, user.write("a.jsonl", b"\n".join([*malformed_lines, b"x" * 20_000_000, b"", valid_lines]))
    )
    assert (statistics["malformed_lines"], statistics["oversized_lines"], statistics["filtered"]) == (
        len(malformed_lines),
        1,
        1,
    )


def test_no_transcripts_is_a_clear_error(user):
    process = user.run("cgsh", "replay")
    assert (process.returncode, "no transcripts in" in get_output_text(process)) == (1, True)
