"""Runs the real Qwen Code with a scripted model."""

import json

from tests.support.chat import serve_chat_api
from tests.support.clients import install_npm_client
from tests.support.conversation import Conversation
from tests.support.user import require_program

_OFFLINE_SETTINGS = {
    "general": {"enableAutoUpdate": False},
    "privacy": {"usageStatisticsEnabled": False},
    "memory": {"enableManagedAutoMemory": False},
}


def run_agent(user, steps, options=("--yolo",), env=None):
    conversation = Conversation(steps)
    program = install_npm_client("qwen") / ".bin" / "qwen"
    defaults_path = user.write(user.tmp / "qwen-defaults.json", json.dumps(_OFFLINE_SETTINGS))
    with serve_chat_api(conversation, shell_tool="run_shell_command") as url:
        variables = {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "placeholder", "OPENAI_MODEL": "model"}
        variables["QWEN_CODE_SYSTEM_DEFAULTS_PATH"] = str(defaults_path)
        argv = [require_program("node"), program, "--auth-type", "openai", *options, "--prompt", "go"]
        return conversation.run_client(user, argv, variables | (env or {}))
