"""Helpers that several actions share: whether a new layout saves enough, and the length of a common prefix."""

from cgsh.engine.line import Line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_MIN_SAVING_RATIO = 0.15
_LINE_BREAK_COST = 4  # the number of characters that cost as many tokens as a line break and its indentation


def is_worth_reformatting(lines: list[Line], new_texts: list[str]) -> bool:
    """Return whether replacing `lines` with `new_texts` saves at least 15% of the characters."""
    original_size = sum(len(line.text) + 1 for line in lines)
    return sum(len(text) + 1 for text in new_texts) <= original_size * (1 - _MIN_SAVING_RATIO)


def is_worth_joining(lines: list[Line]) -> bool:
    """Return whether joining `lines` into one line saves at least 15% of the tokens.

    A line break and the indentation after it cost about the same number of tokens at any depth.
    """
    break_cost = len(lines) * _LINE_BREAK_COST
    return break_cost >= (break_cost + sum(len(line.text.strip()) for line in lines)) * _MIN_SAVING_RATIO


def get_common_prefix_length(*sequences: Sequence[object]) -> int:
    """Return the number of leading elements that all `sequences` share, or 0 if there are no sequences."""
    for index, elements in enumerate(zip(*sequences, strict=False)):
        if len(set(elements)) > 1:
            return index
    return min(map(len, sequences), default=0)
