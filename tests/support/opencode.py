"""Runs the real OpenCode 1, OpenCode 2 or Kilo through the OpenAI-compatible provider."""

import json

from tests.support.chat import serve_chat_api
from tests.support.clients import find_native_program
from tests.support.conversation import Conversation

_PROGRAM_PATTERNS = {"opencode": "opencode-*/bin/opencode", "kilo": "@kilocode/cli-*/bin/kilo"}
_PLUGIN_LIBRARIES = {"opencode": "@opencode-ai/plugin", "kilo": "@kilocode/plugin"}
_NETWORK_FEATURES = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "PRESENCE", "SESSION_INGEST")
_KILO_OFFLINE_VARIABLES = {"KILO_TELEMETRY_LEVEL": "off", "KILO_NO_DAEMON": "1", "KILO_DISABLE_CODEBASE_INDEXING": "1"}


def run_agent(user, steps, config=None, env=None, host="opencode", allow_early_exit=False):
    conversation = Conversation(steps)
    offline_variables = {f"{host.upper()}_DISABLE_{name}": "1" for name in _NETWORK_FEATURES} | _KILO_OFFLINE_VARIABLES
    argv = [find_native_program(host, _PROGRAM_PATTERNS[host]), "run", "--title", "test", "go"]
    with serve_chat_api(conversation) as url:
        _write_config(user, host, url, config or {})
        return conversation.run_client(user, argv, offline_variables | (env or {}), allow_early_exit)


def run_kilo_agent(user, steps, env=None):
    return run_agent(user, steps, {"permission": {"bash": "allow"}}, env, host="kilo")


def run_version_2_agent(user, steps, config=None, env=None, allow_early_exit=False):
    """Run OpenCode 2 with a private server, so that no background service outlives the test."""
    conversation = Conversation(steps)
    program = find_native_program("opencode2", "@opencode/cli-*/bin/opencode")
    variables = {f"OPENCODE_DISABLE_{name}": "1" for name in ("AUTOUPDATE", "MODELS_FETCH", "FREE_MODELS")}
    with serve_chat_api(conversation, shell_tool="shell") as url:
        _write_config(user, "opencode", url, config or {})
        argv = [program, "run", "--standalone", "--title", "test", "go"]
        return conversation.run_client(user, argv, variables | (env or {}), allow_early_exit)


def _write_config(user, host, url, config):
    config_directory = user.home / ".config" / host
    # The client downloads its plugin library at start-up, unless the lock file lists that library.
    (config_directory / "node_modules").mkdir(parents=True, exist_ok=True)
    lock_file = {"packages": {"": {"dependencies": {_PLUGIN_LIBRARIES[host]: "*"}}}}
    user.write(config_directory / "package-lock.json", json.dumps(lock_file))
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": url}, "models": {"model": {}}}
    model_config = {"model": "scripted/model", "provider": {"scripted": provider}, "enabled_providers": ["scripted"]}
    disabled_features = {"autoupdate": False, "share": "disabled", "snapshot": False}
    user.write(config_directory / f"{host}.json", json.dumps(model_config | disabled_features | config))
