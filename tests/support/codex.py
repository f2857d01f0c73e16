"""Runs the real Codex with a scripted model, through the Responses API. `("exec", source)` is a code-mode script."""

import json
import subprocess

import tomlkit

from tests.support.clients import find_native_program
from tests.support.conversation import Conversation
from tests.support.loopback import encode_events, serve_api

WRITABLE_SANDBOX = ["--sandbox", "workspace-write"]
_NETWORK_FEATURES = (
    "apps",
    "plugins",
    "remote_plugin",
    "api_key_model_discovery",
    "daemon_auto_start",
    "daemon_updates",
)
_OFFLINE_CONFIG = {
    "check_for_update_on_startup": False,
    "web_search": "disabled",
    "analytics": {"enabled": False},
    "feedback": {"enabled": False},
    "otel": {"metrics_exporter": "none"},
}


def run_agent(user, steps, options=(), trusted=True, env=None):
    """Run `steps` and return their results. Extend config.toml, and trust all hooks if `trusted`.

    Use Codex's default model and its default sandbox, in which nothing is writable.
    """
    conversation = Conversation(steps)

    def handle_request(_, request):
        outputs = (item for item in request["input"] if item.get("type", "").endswith("_call_output"))
        call_id, step = conversation.get_next_step(
            {item["call_id"]: _join_output_text(item["output"]) for item in outputs}, request
        )
        return encode_events(
            {"type": "response.output_item.done", "item": _build_output_item(call_id, step)},
            {"type": "response.completed", "response": {"id": f"response_{call_id}"}},
        )

    with serve_api(handle_request) as url:
        provider = {"name": "scripted", "base_url": url, "wire_api": "responses"}
        path = user.home / ".codex" / "config.toml"
        config = {}
        if path.exists():
            config = tomlkit.loads(path.read_text()).unwrap()
        config |= _OFFLINE_CONFIG | {"model_provider": "scripted", "model_providers": {"scripted": provider}}
        config["features"] = dict.fromkeys(_NETWORK_FEATURES, False) | config.get("features", {})
        user.write(path, tomlkit.dumps(config))
        if trusted:
            user.write(path, tomlkit.dumps(config | {"hooks": {"state": _get_trusted_hook_states(user)}}))
        return conversation.run_client(
            user, [find_codex_program(), "exec", "--skip-git-repo-check", *options, "go"], env or {}
        )


def format_call(command, **arguments):
    """Return the JavaScript expression that starts `command`."""
    return f"tools.exec_command({json.dumps({'cmd': command, **arguments})})"


def make_script_step(command, statements="text(r.output)", **arguments):
    """Return a step whose script runs `command`, and then `statements` with the result in `r`."""
    return "exec", f"const r = await {format_call(command, **arguments)};\n{statements}"


def get_script_output(result):
    """Return what the script of `result` printed."""
    return result.partition("Output:\n")[2]


def find_codex_program():
    return find_native_program("codex", "@openai/codex-*/vendor/*/bin/codex")


def _get_trusted_hook_states(user):
    """Return the `hooks.state` table that Codex writes when the user approves every hook under /hooks."""
    requests = [("initialize", {"clientInfo": {"name": "test", "version": "1"}}), ("hooks/list", {})]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [find_codex_program(), "app-server"], env=user.env, cwd=user.project, text=True, **pipes
    ) as server:
        for method, params in requests:
            print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
            response = next(message for message in map(json.loads, server.stdout) if message.get("id") == method)
    return {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in response["result"]["data"][0]["hooks"]}


def _build_output_item(call_id, step):
    if step is None:
        return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
    if isinstance(step, str):
        step = "exec_command", {"cmd": step}
    name, arguments = step
    if name == "exec":
        return {"type": "custom_tool_call", "call_id": call_id, "name": name, "input": arguments}
    return {"type": "function_call", "call_id": call_id, "name": name, "arguments": json.dumps(arguments)}


def _join_output_text(output):
    if isinstance(output, str):
        return output
    return "".join(part["text"] for part in output)
