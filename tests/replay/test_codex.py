import json
import re

import pytest

from cgsh.ledger.tokens import estimate_tokens
from tests.support.codex import make_script_step, run_agent
from tests.support.conversation import add_noisy_build
from tests.support.filtering import get_state_dir
from tests.support.projects import make_varied_lines

NOISE = "starting\n" + "waiting for the lock\n" * 300


def run_replay(user, *paths):
    return json.loads(user.run("cgsh", "replay", "--json", *paths, check=True).stdout)


def make_call_records(name, arguments, output):
    """Return the two records of a call to the tool `name`: the request and the output."""
    if name == "exec":
        request = {"type": "custom_tool_call", "name": name, "input": arguments}
    else:
        request = {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
    items = [request, {"type": f"{request['type']}_output", "output": output}]
    return [{"type": "response_item", "payload": {**item, "call_id": "call"}} for item in items]


def write_transcript(user, *records, name="a.jsonl"):
    return user.write(name, "".join(f"{json.dumps(record)}\n" for record in records))


@pytest.mark.real_client
def test_transcripts_that_codex_wrote_are_found_and_paired(user):
    build, _ = add_noisy_build(user, exit_code=3)
    script = f"const run = await tools.exec_command({json.dumps({'cmd': build})});"
    run_agent(
        user, [("exec", f"{script} text({expression})") for expression in ("run.output", "run", "run.output.length")]
    )
    statistics = run_replay(user)
    assert (statistics["calls"], statistics["filtered"], statistics["malformed_lines"]) == (2, 2, 0)

    def poll_session(results):
        user.write("go", "")
        return "write_stdin", {"session_id": int(re.search(r"ID (\d+)", results[1])[1]), "yield_time_ms": 30_000}

    blocking_call = {"cmd": f"{build}; while [ ! -e go ]; do sleep 0.1; done; {build}", "yield_time_ms": 2000}
    run_agent(user, [build, ("exec_command", blocking_call), poll_session], ["--model", "gpt-5.5"])
    statistics = run_replay(user)
    assert (statistics["transcripts"], statistics["calls"], statistics["filtered"], statistics["malformed_lines"]) == (
        2,
        5,
        4,
        0,
    )
    assert not get_state_dir(user).exists()


@pytest.mark.parametrize(
    ("name", "arguments", "output"),
    [
        ("shell", {"command": ["bash", "-lc", "./build"]}, json.dumps({"output": NOISE, "metadata": {"exit_code": 0}})),
        ("shell_command", {"command": "./build"}, f"Exit code: 0\nWall time: 1 seconds\nOutput:\n{NOISE}"),
        ("exec", 'const r = await tools.exec_command({cmd: "./build"});\ntext(r.output);', f"Done\nOutput:\n{NOISE}"),
    ],
    ids=["shell", "shell_command", "script"],
)
def test_the_record_formats_of_earlier_versions_are_read(user, name, arguments, output):
    statistics = run_replay(user, write_transcript(user, *make_call_records(name, arguments, output)))
    assert statistics["filtered"] == 1 and statistics["share_of_output"] > 0.9


@pytest.mark.parametrize("is_polled", [False, True])
def test_only_a_result_that_needs_the_hook_has_its_limit(user, is_polled):
    output = f"Process exited with code 0\nOutput:\n{make_varied_lines(700)}{NOISE}"
    records = make_call_records("exec_command", {"cmd": "./build"}, output)
    if is_polled:
        records = make_call_records("exec_command", {"cmd": "./build"}, "Process running with session ID 7\nOutput:\n")
        records += make_call_records("write_stdin", {"session_id": 7}, output)
    statistics = run_replay(user, write_transcript(user, *records))
    assert (statistics["long_calls"], statistics["filtered"]) == (1, 0 if is_polled else 1)


@pytest.mark.real_client
def test_cut_output_and_output_after_a_wait_count_and_processed_output_saves_nothing(user):
    build, _ = add_noisy_build(user)
    huge, _ = add_noisy_build(user, "huge", line_count=30_000)
    _, slow_script = make_script_step(f"sleep 1; {build}")
    steps = [
        ("exec", f'// @exec: {{"yield_time_ms": 100}}\n{slow_script}'),
        lambda results: ("wait", {"cell_id": re.search(r"cell ID (\w+)", results[0])[1]}),
        make_script_step(huge),
        make_script_step(huge, "text(r)"),
        make_script_step(build, "text(r.output); text(r.output.length)"),
    ]
    shown_tokens = estimate_tokens("".join(run_agent(user, steps)).encode())
    statistics = run_replay(user)
    assert (statistics["calls"], statistics["filtered"], statistics["malformed_lines"]) == (4, 3, 0)
    assert statistics["shell_tokens"] == pytest.approx(shown_tokens, rel=0.15)


def test_outputs_of_an_earlier_script_with_several_calls_are_paired(user):
    script = 'for (const cmd of ["./build", "./check"]) text(await tools.exec_command({cmd}))'
    replies = [json.dumps({"exit_code": 0, "output": NOISE}), json.dumps({"session_id": 7, "output": NOISE})]
    blocks = [{"text": text} for text in ("Script completed\nOutput:\n", *replies)]
    statistics = run_replay(user, write_transcript(user, *make_call_records("exec", script, blocks)))
    assert (statistics["long_calls"], statistics["filtered"]) == (2, 1)


def test_compressed_rollouts_are_found_and_a_damaged_one_is_counted(user):
    zstd = pytest.importorskip("compression.zstd")
    records = make_call_records("exec_command", {"cmd": "./build"}, f"Process exited with code 0\nOutput:\n{NOISE}")
    content = zstd.compress(write_transcript(user, *records).read_bytes())
    for name, data in {"whole": content, "cut": content[:-20], "other": b"not compressed"}.items():
        user.write(user.home / f".codex/sessions/2026/{name}.jsonl.zst", data)
    statistics = run_replay(user)
    assert (statistics["transcripts"], statistics["filtered"], statistics["malformed_lines"]) == (3, 1, 2)


def test_repeated_usage_and_a_forked_history_count_once_and_bad_records_are_counted(user):
    usage = {"input_tokens": 3_000_000, "cached_input_tokens": 2_000_000, "output_tokens": 100_000}
    usage_record = {"type": "event_msg", "payload": {"type": "token_count", "info": {"last_token_usage": usage}}}
    history = [
        *make_call_records("exec_command", {"cmd": "./build"}, f"Process exited with code 0\nOutput:\n{NOISE}"),
        usage_record,
        usage_record,
    ]
    malformed_records = [
        {"payload": 1},
        {"type": "response_item", "payload": {"type": "function_call"}},
        *make_call_records("shell", {}, ""),
    ]
    statistics = run_replay(
        user, write_transcript(user, *history), write_transcript(user, *history, *malformed_records, name="fork.jsonl")
    )
    assert (statistics["calls"], statistics["malformed_lines"]) == (1, 3)
    assert statistics["bill_dollars"] == pytest.approx(2.5 + 2 * 0.2 + 0.1 * 10)
