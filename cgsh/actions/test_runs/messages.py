"""Guesses which few lines of a failure state what went wrong, for when a budget has no room for the others."""

from cgsh.actions.test_runs.evidence import is_trouble
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

_COMPARISON = r"(?i)\b(?:expected|actual|received|got|want|but was|result was|left|right)\b|\S [!=]==? \S|^\w+ was \S+$"
_LITERAL = r"[\d\"'<]|\b(?i:true|false|null|nil|none)\b"
_LOCATION = r"^\S+\.\w+[:(]\d[\d:, ]*\)?:?"
_LABELLED_VALUE = r"[A-Za-z][a-z ]{1,20}: +\S"
_LABEL = r"(?i)\b(?:(?:expected|actual|received|got|was|been|passed in)\b[\w ()]*:(?: \|-)?|but was)$"
_FRAME = r'\s*(?:at \S|File "|from \S+:\d|\S+:\d+: ?in |[\w.$/<>]+\([\w .:$]+\)$)'
_SOURCE_LINE = r" +\d+(?:[:|]| \|)? (?![!=]=)"
_MAX_LINE_COUNT = 4
_MAX_LABEL_LENGTH = 30


def find_frames(texts: list[str], indexes: list[int]) -> set[int]:
    """Return those of `indexes` at which `texts` has a stack frame, or the source line of a Python frame."""
    is_frame = compile_builtin_pattern(_FRAME).match
    return {index for index in indexes if is_frame(texts[index]) or texts[index - 1].startswith('  File "')}


def select_message(texts: list[str], indexes: list[int]) -> list[int]:
    """Return a few of `indexes`, in order: the compared values if `texts` has some there, or else an error."""
    is_comparison, has_literal, is_label = (
        compile_builtin_pattern(pattern).search for pattern in (_COMPARISON, _LITERAL, _LABEL)
    )
    remove_location = compile_builtin_pattern(_LOCATION).sub  # a line number is not a compared value
    is_labelled_value = compile_builtin_pattern(_LABELLED_VALUE).match
    is_source_line = compile_builtin_pattern(_SOURCE_LINE).match
    indexes = [index for index in indexes if not is_source_line(texts[index])] or indexes
    selected_indexes: list[int] = []
    seen_texts: set[str] = set()
    for previous_index, index in zip([-2, *indexes], indexes, strict=False):
        text, previous_text = texts[index].strip(), texts[index - 1].strip()
        if previous_index == index - 1 and is_label(previous_text[-100:]):
            if len(previous_text) <= _MAX_LABEL_LENGTH and index - 1 not in selected_indexes[-1:]:
                selected_indexes.append(index - 1)
            selected_indexes.append(index)
        elif is_comparison(text) and has_literal(remove_location("", text)) and text not in seen_texts:
            selected_indexes.append(index)
        elif selected_indexes == [index - 1] and is_labelled_value(previous_text) and is_labelled_value(text):
            selected_indexes.append(index)  # the other value, whatever its label
        if len(selected_indexes) >= _MAX_LINE_COUNT:
            break
        seen_texts.add(text)
    if selected_indexes:
        return selected_indexes
    return [index for index in indexes if is_trouble(texts[index])][-1:] or indexes[:2]
