"""Finds where an expected value first differs from the actual one, so that a cut of a long line keeps that position.

The counterpart of a value is on a nearby line, as with `left:` and `right:`, or on the same line, as in `a != b`.
"""

from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_MAX_COUNTERPART_DISTANCE = 3  # lines
_MIN_SHARED_LENGTH = 8  # characters; values with a shorter common prefix visibly differ at their start
_MIN_LONG_OPERAND_LENGTH = 100
_MAX_OPERATORS = 4  # the number of operators in one line that are tried

_LABEL = compile_builtin_pattern(r"(?:E {3})?\s*(?:[-+]|[A-Za-z][\w ]{0,24}:|[Ee]xpected\b|[Gg]ot\b|[Ww]ant\b)?\s*")
_OPERATOR = compile_builtin_pattern(
    r" (?:[!=]==?|to (?:be|(?:\w+ly )?equal)|but (?:was|got|found)|is (?:identical|equal) to|matches expected"
    r"|want(?:ed)?|got|expected|actual)[ :=]+"
)


def split_label(text: str) -> tuple[str, str]:
    """Return the label at the start of `text`, such as `  left: ` or `- `, and the value after the label."""
    match = _LABEL.match(text)
    end = match.end() if match else 0
    return text[:end], text[end:]


def find_difference_offsets(texts: Sequence[str], index: int) -> list[int]:
    """Return the offsets in `texts[index]` at which a value first differs from its counterpart, in ascending order.

    A line that holds both values has two offsets. The list is empty if no value has a counterpart.
    """
    text = texts[index]
    if operands := find_operands(text):
        left_start, right_start, shared_length = operands
        return [left_start + shared_length, right_start + shared_length]
    label, value = split_label(text)
    shared_length = 0
    for other_text in texts[max(index - _MAX_COUNTERPART_DISTANCE, 0) : index + _MAX_COUNTERPART_DISTANCE + 1]:
        other_value = split_label(other_text)[1]
        if other_value != value:
            shared_length = max(shared_length, _count_shared_characters(value, other_value))
    if shared_length >= _MIN_SHARED_LENGTH:
        return [len(label) + shared_length]
    if operator := _OPERATOR.search(text, _MIN_LONG_OPERAND_LENGTH):  # the operands differ from their start
        return [operator.end()]
    return []


def find_operands(text: str) -> tuple[int, int, int] | None:
    """Return the offsets of two similar values that `text` compares and the length of their common prefix, or None."""
    best_operands = None
    for _, operator in zip(range(_MAX_OPERATORS), _OPERATOR.finditer(text), strict=False):
        right_start = operator.end()
        prefix = text[right_start : right_start + _MIN_SHARED_LENGTH]
        left_start = text.find(prefix, 0, operator.start())
        if len(prefix) == _MIN_SHARED_LENGTH and left_start >= 0:
            shared_length = _count_shared_characters(text[left_start : operator.start()], text[right_start:])
            if not best_operands or shared_length > best_operands[2]:
                best_operands = (left_start, right_start, shared_length)
    return best_operands


def clip_around(text: str, offsets: Sequence[int], width: int, ellipsis: str = "…") -> str:
    """Return about `width` characters of `text`: its start, and the text around each of the ascending `offsets`.

    Without `offsets`, return the start and the end. `ellipsis` replaces each omitted range.
    """
    if len(text) <= width:
        return text
    if not offsets:
        tail_width = width // 5
        return f"{text[: width - tail_width - 1]}{ellipsis}{text[len(text) - tail_width :]}"
    end = max(width // 4, len(split_label(text[:width])[0]))
    radius = max((width - end) // (2 * len(offsets)), _MIN_SHARED_LENGTH)
    fragments = [text[:end]]
    for offset in offsets:
        start, stop = _widen_to_words(text, offset - radius, offset + radius)
        if start <= end + len(ellipsis):
            start = end
        else:
            fragments.append(ellipsis)
        fragments.append(text[start:stop])
        end = max(end, stop)
    if end < len(text):
        fragments.append(ellipsis)
    return "".join(fragments)


def _widen_to_words(text: str, start: int, stop: int) -> tuple[int, int]:
    """Move `start` and `stop` outwards by a few characters, so that the range of `text` splits no short number."""
    start, stop = max(start, 0), min(stop, len(text))
    for _ in range(_MIN_SHARED_LENGTH):
        if start and text[start - 1 : start + 1].isalnum():
            start -= 1
        if stop < len(text) and text[stop - 1 : stop + 1].isalnum():
            stop += 1
    return start, stop


def _count_shared_characters(first: str, second: str) -> int:
    """Return the length of the common prefix of `first` and `second`. Bisection is fast on lines of megabytes."""
    low, high = 0, min(len(first), len(second))
    while low < high:
        middle = (low + high + 1) // 2
        if first[low:middle] == second[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low
