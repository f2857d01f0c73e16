"""A scripted model behind the Chat Completions API, which OpenCode, Kilo, Copilot CLI, Pi and Qwen Code use."""

import json

from tests.support.loopback import encode_events, serve_api


def serve_chat_api(conversation, shell_arguments=None, shell_tool="bash"):
    """Return a context manager that yields the URL. A command step calls `shell_tool` with `shell_arguments`."""
    issued_ids = {}

    def get_issued_id(call_id):
        """Return the id that the model issued. Copilot CLI uses its own ids, so a new one means the latest call."""
        if "call_" in call_id:
            return call_id
        return issued_ids.setdefault(call_id, f"call_{len(conversation.requests) - 1}")

    def handle_request(_, request):
        tool_messages = (message for message in request["messages"] if message["role"] == "tool")
        results = {get_issued_id(message["tool_call_id"]): _get_text(message) for message in tool_messages}
        call_id, step = conversation.get_next_step(results, request)
        choice = {"delta": {"role": "assistant", "content": "done"}, "finish_reason": "stop"}
        if step:
            if isinstance(step, str):
                step = shell_tool, {"command": step, **(shell_arguments or {})}
            tool_name, arguments = step
            function = {"name": tool_name, "arguments": json.dumps(arguments)}
            call = {"index": 0, "id": call_id, "type": "function", "function": function}
            choice = {"delta": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "tool_calls"}
        return encode_events({"id": call_id, "model": "model", "choices": [{"index": 0, **choice}]}, "[DONE]")

    return serve_api(handle_request)


def _get_text(message):
    """Return the text of `message`, whose content is a string or a list of parts."""
    if isinstance(message["content"], str):
        return message["content"]
    return "".join(part["text"] for part in message["content"])
