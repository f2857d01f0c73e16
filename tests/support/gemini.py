"""Runs the real Gemini CLI with a scripted model. An error result starts with `ERROR_PREFIX`."""

import json

from tests.support.clients import install_npm_client
from tests.support.conversation import Conversation
from tests.support.loopback import encode_events, serve_api
from tests.support.user import require_program

ERROR_PREFIX = "(as an error) "
_OFFLINE_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}


def run_agent(user, steps, options=("--yolo",), env=None, enable_trust_check=False):
    conversation = Conversation(steps)

    def handle_request(_, request):
        parts = (part for content in request["contents"] for part in content["parts"])
        responses = (part["functionResponse"] for part in parts if "functionResponse" in part)
        call_id, step = conversation.get_next_step(
            {response["id"]: _get_result_text(response["response"]) for response in responses}, request
        )
        part = {"text": "done"}
        if step:
            if isinstance(step, str):
                step = "run_shell_command", {"command": step}
            name, arguments = step
            part = {"functionCall": {"id": call_id, "name": name, "args": arguments}, "thoughtSignature": "none"}
        return encode_events({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]})

    merge_settings(user, _OFFLINE_SETTINGS)
    merge_settings(user, {"security": {"folderTrust": {"enabled": enable_trust_check}}})
    program = install_npm_client("gemini") / "@google" / "gemini-cli" / "bundle" / "gemini.js"
    with serve_api(handle_request) as url:
        variables = {"GEMINI_API_KEY": "placeholder", "GOOGLE_GEMINI_BASE_URL": url, "GEMINI_CLI_NO_RELAUNCH": "1"}
        argv = [require_program("node"), program, "--model", "gemini-2.5-pro", *options, "--prompt", "go"]
        return conversation.run_client(user, argv, variables | (env or {}))


def merge_settings(user, settings):
    """Merge each top-level section of `settings` into the user's settings.json."""
    path = user.home / ".gemini" / "settings.json"
    current_settings = {}
    if path.exists():
        current_settings = json.loads(path.read_text())
    merged_sections = {name: current_settings.get(name, {}) | settings[name] for name in settings}
    user.write(path, json.dumps(current_settings | merged_sections))


def _get_result_text(response):
    if "error" in response:
        return ERROR_PREFIX + response["error"]
    return response["output"]
