"""Runs the real Copilot CLI with a scripted model, offline."""

from tests.support.chat import serve_chat_api
from tests.support.clients import find_native_program
from tests.support.conversation import Conversation


def run_agent(user, steps, options=("--allow-all",), env=None):
    conversation = Conversation(steps)
    program = find_native_program("copilot", "@github/copilot-*/copilot")
    with serve_chat_api(conversation, {"description": "step"}) as url:
        variables = {"COPILOT_OFFLINE": "true", "COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_MODEL": "model"}
        variables["COPILOT_CACHE_HOME"] = str(program.with_name("unpacked"))  # else 235 MB per test home
        argv = [program, "--no-auto-update", *options, "--prompt", "go"]
        return conversation.run_client(user, argv, variables | (env or {}))
