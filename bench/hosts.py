"""Print the time that each host's adapter adds to a command, as a Markdown table: `python -m bench.hosts`.

Each adapter is installed into a temporary home. It is then started as its host starts it, with the payload that the
host would send. No client or model runs. The plugins need `node`.

Each `run_HOST_adapter` function returns the seconds that the adapter took, and the text that the adapter returned.
"""

import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cgsh.environment import Environment
from cgsh.hosts import json_settings, registry
from cgsh.hosts.claude import simulated_client
from cgsh.hosts.codex import simulated_call

COMMAND = "pytest -v"
LINE_COUNTS = (10, 100, 10_000, 100_000)
RUN_COUNT = 7

# The sizes past which the hosts truncate an output, in bytes.
CODEX_OUTPUT_LIMIT = 40_000
CODEX_TRANSCRIPT_LIMIT = 65_536
COPILOT_OUTPUT_LIMIT = 20_480
PLUGIN_OUTPUT_LIMIT = 51_200
QWEN_OUTPUT_LIMIT = 30_000
QWEN_PREVIEW_SIZE = 5_000

# Times a plugin inside a running process, since its host loads it once.
PLUGIN_DRIVER = """
import fs from "node:fs"
const plugin = await import("data:text/javascript;base64," + fs.readFileSync(process.argv[1], "base64"))
const cwd = process.cwd(), [call, result] = JSON.parse(fs.readFileSync(0, "utf8"))
const { server, setup } = plugin.default
const hooks = (await server?.({ directory: cwd })) ?? {}
const hook = (event, handler) => (hooks[event] = handler)
if (setup) await setup({ location: { directory: cwd }, shell: { hook }, session: { hook }, tool: { hook } })
else plugin.default({ on: hook })
const start = performance.now()
const patch = await hooks[process.argv[2]](call, process.argv[2] === "tool_result" ? { cwd } : result)
const text = (patch ?? call.result)?.content[0].text ?? result.output ?? ""
console.log(JSON.stringify([(performance.now() - start) / 1000, text]))
"""


def generate_pytest_output(line_count):
    """Return `line_count` lines of a passing pytest run, with random names so that no earlier call has stored them."""
    run_id = os.urandom(4).hex()
    tests = (
        f"tests/test_{index // 40}.py::test_{run_id}_{index} PASSED [{100 * index // line_count:3}%]\n"
        for index in range(line_count - 2)
    )
    return f"collected {line_count - 2} items\n{''.join(tests)}======== {line_count - 2} passed in 1.00s ========\n"


def run_timed(argv, stdin=b"", stdout=subprocess.PIPE):
    """Run `argv`, and return its wall time in seconds and its stdout."""
    start = time.perf_counter()
    process = subprocess.run(argv, input=stdin, stdout=stdout, check=True)
    return time.perf_counter() - start, (process.stdout or b"").decode()


def encode_json(value):
    return json.dumps(value, separators=(",", ":")).encode()


def read_hook_command(path, event):
    return json_settings.get_hook_commands(json_settings.load_settings(path), event)[0]


def truncate_middle(text, max_size, marker):
    if len(text) <= max_size:
        return text
    return f"{text[: max_size // 2]}\n{marker}\n{text[-max_size // 2 :]}"


def run_claude_adapter(home, output):
    """Time a call's shell with the trap, and subtract the time of the same shell without the trap."""
    preamble = simulated_client.start_session(
        read_hook_command(home / ".claude/settings.json", "SessionStart"), dict(os.environ), home
    )
    (home / "output").write_text(output)
    pytest_stub = f"pytest() {{ cat {shlex.quote(str(home / 'output'))}; }}"

    def time_call(setup_script):
        (home / "call.output").write_text("")
        with open(home / "call.output", "ab") as file:
            return run_timed(
                ["bash", "-c", simulated_client.build_script(f"{setup_script}\n{pytest_stub}", COMMAND, home)],
                stdout=file,
            )[0]

    bare_seconds = time_call("")
    return time_call(preamble) - bare_seconds, (home / "call.output").read_text()


def save_if_too_large(max_size, path, output):
    """If `output` is longer than `max_size`, write it to `path` and return that path. Otherwise return None."""
    if len(output) <= max_size:
        return None
    path.write_text(output)
    return str(path)


def run_plugin(path, event_name, call, result):
    argv = ["node", "--input-type=module", "-e", PLUGIN_DRIVER, path, event_name]
    return json.loads(run_timed(argv, encode_json([call, result]))[1])


def run_opencode_adapter(home, output, host="opencode"):
    metadata = {"exit": 0, "outputPath": save_if_too_large(PLUGIN_OUTPUT_LIMIT, home / "output", output)}
    call, result = {"tool": "bash", "args": {"command": COMMAND}}, {"output": output[-PLUGIN_OUTPUT_LIMIT:]}
    plugin_path = home / f".config/{host}/plugins/cgsh.js"
    return run_plugin(plugin_path, "tool.execute.after", call, result | {"metadata": metadata})


def run_opencode2_adapter(home, output):
    text = output[-PLUGIN_OUTPUT_LIMIT:]
    if path := save_if_too_large(PLUGIN_OUTPUT_LIMIT, home / "output", output):
        text += f"\n\n[showing the last lines; full output saved to {path}]"
    result = {"content": [{"type": "text", "text": text}], "metadata": {"exit": 0, "truncated": bool(path)}}
    event = {"tool": "shell", "input": {"command": COMMAND}, "status": "completed", "result": result}
    return run_plugin(home / ".config/opencode/plugins/cgsh.js", "execute.after", event, {})


def run_kilo_adapter(home, output):
    return run_opencode_adapter(home, output, "kilo")


def run_pi_adapter(home, output):
    event = {"toolName": "bash", "input": {"command": COMMAND}, "structuredContent": {"exit_code": 0}}
    event["content"] = [{"type": "text", "text": output[-PLUGIN_OUTPUT_LIMIT:]}]
    event["details"] = {"fullOutputPath": save_if_too_large(PLUGIN_OUTPUT_LIMIT, home / "output", output)}
    return run_plugin(home / ".pi/agent/extensions/cgsh.js", "tool_result", event, {})


def run_copilot_adapter(home, output):
    """Time both hooks that Copilot CLI runs for each call."""
    path = save_if_too_large(COPILOT_OUTPUT_LIMIT, home / "1-copilot-tool-output-1.txt", output)
    if path:
        output = (
            f"Output too large to read at once (). Saved to: {path}\n\nPreview (first 500 chars):\n{output[:500]}\n"
        )
    hooks = json.loads((home / ".copilot/hooks/cgsh.json").read_text())["hooks"]
    permission_seconds, _ = run_timed(
        ["bash", "-c", hooks["permissionRequest"][0]["bash"]], encode_json({"toolInput": {"command": COMMAND}})
    )
    payload = {"cwd": os.getcwd(), "toolName": "bash", "toolArgs": {"command": COMMAND}}
    payload["toolResult"] = {"textResultForLlm": f"{output}<shellId: 0 completed with exit code 0>"}
    seconds, reply = run_timed(["bash", "-c", hooks["postToolUse"][0]["bash"]], encode_json(payload))
    return permission_seconds + seconds, reply


def run_codex_adapter(home, output):
    """Time a script's call with cgsh's start-up file, and subtract the time of the same shell without that file.

    The hook also runs, on the result.
    """
    pytest_stub = home / "bin/pytest"
    pytest_stub.parent.mkdir(exist_ok=True)
    pytest_stub.write_text(f"#!/bin/sh\nexec cat {shlex.quote(str(home / 'output'))}\n")
    pytest_stub.chmod(0o755)
    (home / "output").write_text(output)
    bare_variables = os.environ | {"PATH": f"{pytest_stub.parent}{os.pathsep}{os.environ['PATH']}"}
    script = simulated_call.build_print_script(COMMAND)
    variables = bare_variables | simulated_call.prepare_call(script, home / "codex", Environment(bare_variables))

    def time_call(call_variables):
        start = time.perf_counter()
        process = simulated_call.run_shell(["/bin/bash", "-c", COMMAND], call_variables, Path.cwd())
        return time.perf_counter() - start, process.stdout.decode()

    seconds, shown = time_call(variables)
    return seconds - time_call(bare_variables)[0] + run_codex_hook_adapter(home, shown)[0], shown


def run_codex_hook_adapter(home, output):
    recorded = truncate_middle(output, CODEX_TRANSCRIPT_LIMIT, "... command output truncated for persistence ...")
    execution = {"type": "CommandExecution", "id": "call", "aggregated_output": recorded, "exit_code": 0}
    (home / "transcript").write_bytes(encode_json({"payload": {"item": execution}}) + b"\n")
    shown = truncate_middle(output, CODEX_OUTPUT_LIMIT, "…")
    if len(output) > CODEX_OUTPUT_LIMIT:
        shown = f"Warning: truncated output (original token count: {(len(output) + 3) // 4})\n\n{shown}"
    payload = {"transcript_path": str(home / "transcript"), "cwd": os.getcwd(), "tool_use_id": "call"}
    payload |= {"tool_input": {"command": COMMAND}, "tool_response": shown}
    return run_timed(["bash", "-c", read_hook_command(home / ".codex/hooks.json", "PostToolUse")], encode_json(payload))


def run_gemini_adapter(home, output):
    response = {"llmContent": f"<untrusted_context>\nOutput: {output}</untrusted_context>", "returnDisplay": output}
    payload = {"session_id": "bench", "transcript_path": str(home / "chats/bench"), "cwd": os.getcwd()}
    payload |= {"tool_input": {"command": COMMAND}, "tool_response": response}
    seconds, reply = run_timed(
        ["bash", "-c", read_hook_command(home / ".gemini/settings.json", "AfterTool")], encode_json(payload)
    )
    if not reply:
        return seconds, ""
    saved_path = json.loads(reply)["hookSpecificOutput"]["tailToolCallRequest"]["args"]["file_path"]
    return seconds, Path(saved_path).read_text()


def run_qwen_adapter(home, output):
    content = (
        f"Directory: (root)\nOutput (stdout and stderr combined): {output}"
        "Execution Error: (none)\nExit Code: 0\nSignal: (none)\nProcess Group PGID: (none)"
    )
    if path := save_if_too_large(QWEN_OUTPUT_LIMIT, home / "output", content):
        notice = f"Tool output was too large and has been truncated.\nThe full output has been saved to: {path}\n"
        content = notice + truncate_middle(content, QWEN_PREVIEW_SIZE, "... [CONTENT TRUNCATED] ...")
    payload = {"cwd": os.getcwd(), "tool_input": {"command": COMMAND}}
    payload["tool_response"] = {"llmContent": content, "returnDisplay": output}
    command = read_hook_command(home / ".qwen/settings.json", "PostToolUse")
    return run_timed(["bash", "-c", command], encode_json(payload))


ADAPTERS = {
    "claude": run_claude_adapter,
    "codex": run_codex_adapter,
    "codex (hook only)": run_codex_hook_adapter,
    "copilot": run_copilot_adapter,
    "gemini": run_gemini_adapter,
    "kilo": run_kilo_adapter,
    "opencode": run_opencode_adapter,
    "opencode 2": run_opencode2_adapter,
    "pi": run_pi_adapter,
    "qwen": run_qwen_adapter,
}


def measure_adapter(host, home, line_count):
    """Return the median time of the adapter for `host` on `line_count` lines, as a table cell."""
    runs = [ADAPTERS[host](home, generate_pytest_output(line_count)) for _ in range(RUN_COUNT)]
    if any(("original: `" in shown) != (line_count >= 50) for _, shown in runs):
        sys.exit(f"invalid measurement of {host} on {line_count} lines: filtering must start at 50 lines")
    return f"{statistics.median(seconds for seconds, _ in runs) * 1000:.1f} ms"


def main():
    print("| Host |", " | ".join(f"{line_count:,} lines" for line_count in LINE_COUNTS), "|")
    print("|---|" + "--:|" * len(LINE_COUNTS))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for host in ADAPTERS:
        install_name, _, variant = host.partition(" ")
        title = f"{registry.load_host(install_name).TITLE} {variant}".strip()
        with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as project:
            os.environ.clear()
            os.environ.update(HOME=home, PATH=path, LANG="C.UTF-8")
            os.chdir(project)
            subprocess.run(["cgsh", "install", install_name], capture_output=True, check=True)
            print(
                f"| {title} |",
                " | ".join(measure_adapter(host, Path(home), line_count) for line_count in LINE_COUNTS),
                "|",
                flush=True,
            )


if __name__ == "__main__":
    main()
