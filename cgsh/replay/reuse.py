"""Finds strings that an agent used in a later call, and whose only source is a line that a filter would hide."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

_WATCHED_CALL_COUNT = 3
_MAX_HISTORY_CHARACTERS = 2_000_000  # more than a model's context window
_MAX_STRINGS_PER_CALL = 300
_WORD = re.compile(r"\w[\w./-]{4,200}\w")
_DISTINCTIVE = re.compile(r"[\d_./]|[a-z][A-Z]")  # an agent can guess a plain word, but not a word with one of these


@dataclass
class FilteredOutput:
    """The text that the agent would have received under one preset."""

    preset: str
    filter_name: str
    command: str
    text: str
    original_tokens: int


@dataclass
class _WatchedOutput:
    original: str
    filtered_outputs: list[FilteredOutput]
    remaining_calls: int = _WATCHED_CALL_COUNT


class ReuseDetector:
    """Tracks the text of one session, and compares each tool call with the outputs that came shortly before it."""

    def __init__(self) -> None:
        self._history: deque[str] = deque()
        self._history_size = 0
        self._watched_outputs: deque[_WatchedOutput] = deque(maxlen=50)

    def add_text(self, text: str, filtered_outputs: list[FilteredOutput]) -> None:
        """Record that the agent read `text`. `filtered_outputs` are what each preset would have shown instead."""
        self._history.append(text)
        self._history_size += len(text)
        while self._history_size > _MAX_HISTORY_CHARACTERS:
            self._history_size -= len(self._history.popleft())
        if filtered_outputs:
            self._watched_outputs.append(_WatchedOutput(text, filtered_outputs))

    def find_hidden_strings(self, call_text: str) -> Iterator[tuple[FilteredOutput, list[str]]]:
        """Yield each recent filtered output that hides strings used in `call_text`, with those strings.

        An output is yielded at most once, because after a recall the agent has the whole original.
        """
        strings = []
        if self._watched_outputs:
            words = dict.fromkeys(_WORD.findall(call_text))
            strings = [word for word in words if _DISTINCTIVE.search(word)][:_MAX_STRINGS_PER_CALL]
        for watched in list(self._watched_outputs):
            quoted_strings = [text for text in strings if text in watched.original]
            for output in list(watched.filtered_outputs):
                hidden_strings = [
                    text
                    for text in quoted_strings
                    if not _is_visible(text, output) and not self._has_other_source(text, watched)
                ]
                if hidden_strings:
                    watched.filtered_outputs.remove(output)
                    yield output, hidden_strings
            watched.remaining_calls -= 1
        while self._watched_outputs and not self._watched_outputs[0].remaining_calls:
            self._watched_outputs.popleft()
        self.add_text(call_text, [])

    def _has_other_source(self, text: str, watched: _WatchedOutput) -> bool:
        return any(text in source for source in self._history if source is not watched.original)


def _is_visible(text: str, output: FilteredOutput) -> bool:
    """Return whether `output` has each path component of `text`. A filter may list a file under its directory."""
    return all(component in output.text for component in text.split("/"))
