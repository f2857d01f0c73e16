"""The events that the transcript of any agent is read into."""

from typing import NamedTuple


class Usage(NamedTuple):
    input_tokens: int
    cache_write_tokens: int
    cache_read_tokens: int
    output_tokens: int


class ToolCall(NamedTuple):
    text: str


class ShellResult(NamedTuple):
    command: str
    text: str
    exit_code: int | None


class OtherText(NamedTuple):
    """Text in the conversation that is neither a tool call nor a shell result."""

    text: str


type Event = Usage | ToolCall | ShellResult | OtherText
