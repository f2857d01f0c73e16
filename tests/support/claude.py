"""The real Claude Code client, connected to a scripted model on loopback."""

import json
import re
import time
from typing import NamedTuple

from tests.support.clients import install_npm_client
from tests.support.loopback import encode_events, serve_api
from tests.support.user import require_program

OFFLINE_VARIABLES = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
SUBAGENT_PROMPT = "You are the scripted subagent."
START_SUBAGENT = ("Agent", {"description": "help", "prompt": SUBAGENT_PROMPT, "run_in_background": False})


class ToolResult(NamedTuple):
    """What the model receives for one tool call."""

    text: str
    is_error: bool


class Turn:
    """The tool calls that the scripted model makes, and a record of what the client sends back.

    Each of `steps` is a command, a `(tool, arguments)` pair, or a function of the results so far that returns either.
    """

    def __init__(self, steps):
        self.steps = list(steps)
        self.results = []  # the ToolResult of each step
        self.latency_seconds = []  # the time from sending each step to receiving its result
        self.changed_results = []  # results that differ in a later request
        self.requests = []
        self.client_stdout = ""  # set once the client has exited
        self._sent_time = None

    def answer_request(self, request):
        """Record the results in `request`, and return the reply that has the next step."""
        self.requests.append(request)
        results = [_parse_tool_result(block) for block in _list_blocks(request) if block["type"] == "tool_result"]
        if len(results) > len(self.results):
            self.latency_seconds.append(time.perf_counter() - self._sent_time)
        self.changed_results += [new for old, new in zip(self.results, results, strict=False) if new != old]
        self.results += results[len(self.results) :]
        reply = _build_reply(request["model"], f"{id(self)}_{len(self.results)}", self.get_next_step())
        self._sent_time = time.perf_counter()
        return reply

    def get_next_step(self):
        """Return the next command or `(tool, arguments)` pair, or None after the last step."""
        if len(self.results) >= len(self.steps):
            return None
        step = self.steps[len(self.results)]
        if callable(step):
            return step(self.results)
        return step


def run_agent(
    user,
    steps,
    *,
    shell="bash",
    subagent=None,
    arguments=("--allowedTools", "Bash"),
    env=None,
    prompt="go",
    launcher=(),
):
    """Run one client session, with no cgsh on its PATH, and return the ToolResult of each of `steps`.

    `steps` may be a `Turn`, to be inspected afterwards. `subagent` is the `Turn` of a subagent that a step starts.
    `launcher` is the argv prefix of a program that starts the client. The client's API key is a placeholder.
    """
    main_turn = steps if isinstance(steps, Turn) else Turn(steps)
    errors = []

    def handle_request(path, request):
        if "count_tokens" in path:
            return {"input_tokens": 1}
        if not request.get("tools"):  # an auxiliary request, such as for the session's title
            return _build_reply(request["model"], "auxiliary", None)
        turn = subagent if SUBAGENT_PROMPT in get_request_text(request) else main_turn
        try:
            return turn.answer_request(request)
        except Exception as error:  # without a reply, the client would retry for minutes
            errors.append(error)
            return _build_reply(request["model"], "error", None)

    with serve_api(handle_request) as url:
        variables = {
            "PATH": "/usr/local/bin:/usr/bin:/bin",
            "SHELL": require_program(shell),
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "placeholder",
            **OFFLINE_VARIABLES,
            **(env or {}),
        }
        argv = [*launcher, find_client_program(), "-p", prompt, "--permission-mode", "default", *arguments]
        client = user.run(*argv, env=variables, timeout=280)
    if errors:
        raise errors[0]
    main_turn.client_stdout = client.stdout.decode()
    assert len(main_turn.results) == len(main_turn.steps), (client.stdout + client.stderr).decode()[-3000:]
    assert not main_turn.changed_results, "a result changed after it was sent, which breaks the prompt cache"
    return main_turn.results


def find_client_program():
    return next(install_npm_client("claude").glob("@anthropic-ai/claude-code-*/claude"))


def get_request_text(request):
    """Return all plain text in the messages of `request`."""
    return "\n".join(block.get("text", "") for block in _list_blocks(request))


def normalize_content(content):
    """Return a message's `content` as a list of blocks. The API also accepts a plain string."""
    if isinstance(content, str):
        return [_make_text_block(content)]
    return content


def make_step_with_action(action, command):
    """Return a step that calls `action` outside the client, then runs `command`."""

    def run_step(_results):
        action()
        return command

    return run_step


def make_hint_step(index):
    """Return a step that runs the hint at `index` in the last result's footer, as printed."""
    return lambda results: re.findall("`(.*?)`", results[-1].text.splitlines()[-1])[index]


def write_settings(user, settings):
    return user.write(user.home / ".claude" / "settings.json", json.dumps(settings))


def run_install(user, *options, **run_options):
    process = user.run("cgsh", "install", "claude", *options, **run_options)
    assert process.returncode == 0, process.stderr
    return process


def run_uninstall(user, *options, **run_options):
    return user.run("cgsh", "uninstall", "claude", *options, check=True, **run_options).stdout.decode()


def run_doctor(user, **variables):
    """Return the report of `cgsh doctor`. Assert that its status matches, and that each problem has a fix."""
    process = user.run("cgsh", "doctor", env=variables)
    report = process.stdout.decode()
    assert (process.returncode, process.stderr) == ("FAIL" in report, b"")
    assert len(re.findall("^  (?:FAIL|warn)", report, re.MULTILINE)) == report.count("  fix: ")
    return report


def _list_blocks(request):
    return [block for message in request["messages"] for block in normalize_content(message["content"])]


def _make_text_block(text):
    return {"type": "text", "text": text}


def _parse_tool_result(block):
    text = "".join(part.get("text", "") for part in normalize_content(block["content"]))
    return ToolResult(text, bool(block.get("is_error")))


def _build_reply(model, id_suffix, step):
    """Return the event stream that calls the tool of `step`, or that ends the turn if `step` is None."""
    if step is None:
        block, delta, stop_reason = _make_text_block(""), {"type": "text_delta", "text": "done"}, "end_turn"
    else:
        tool, arguments = ("Bash", {"command": step}) if isinstance(step, str) else step
        block, stop_reason = {"type": "tool_use", "id": f"toolu_{id_suffix}", "name": tool, "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{id_suffix}", "type": "message", "role": "assistant", "model": model, "content": []}
    return encode_events(
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
        {"type": "message_stop"},
    )
