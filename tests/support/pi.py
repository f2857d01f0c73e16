"""Runs the real Pi with a scripted model."""

import json
import shutil

from tests.support.chat import serve_chat_api
from tests.support.clients import install_npm_client
from tests.support.conversation import Conversation
from tests.support.user import require_program


def run_agent(user, steps, options=(), env=None):
    conversation = Conversation(steps)
    modules = install_npm_client("pi")
    program = modules / "@earendil-works/pi-coding-agent/dist/bundle/cli.js"
    with serve_chat_api(conversation) as url:
        provider = {"baseUrl": url, "api": "openai-completions", "apiKey": "placeholder", "models": [{"id": "model"}]}
        user.write(user.home / ".pi/agent/models.json", json.dumps({"providers": {"scripted": provider}}))
        argv = [require_program("node"), program, "--model", "scripted/model", *options, "--print", "go"]
        return conversation.run_client(user, argv, {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"} | (env or {}))


def run_agent_with_search_tools(user, steps, env=None):
    """Run Pi with its optional `grep` and `find` tools, which need ripgrep and fd."""
    require_program("rg")
    user.run("git", "init", "--template=", check=True)  # outside a repository, Pi needs fd 8.7 or newer
    fd_path = user.home / ".pi/agent/bin/fd"
    fd_path.parent.mkdir(parents=True, exist_ok=True)
    fd_path.symlink_to(shutil.which("fd") or require_program("fdfind"))
    return run_agent(user, steps, ["--tools", "bash,grep,find"], env)
