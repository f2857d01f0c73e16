"""Splits similar lines into columns of words, and infers a pattern and a kind for each column."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from cgsh.authoring.routine import UNIT, is_step_word, is_success_word, is_unit_word

DOMINANT_SHARE = 0.8  # a value that at least this fraction of the lines have is treated as constant

_MAX_ALTERNATIVES = 4
_WORD = r"\[ +[\w/%.]+ *\]|\S+"  # `[ 9%]` and `[  OK  ]` are one word each
_NUMBER = r" *\d+(?:\.\d+)*"
_NAME_WITH_NUMBER = rf"(?:^|\d)[^\w=]*(?!{UNIT}\b|[TZ](?:\d|\b))[^\W\d][^\d=]*(?:\d|$)"


class ColumnKind(Enum):
    FIXED = auto()  # the same word, or one of a few routine words
    COUNTER = auto()  # a number or a time that only increases
    COST = auto()  # a duration, a size, or a count of processed items
    NAME = auto()  # the subject of the step
    STATUS = auto()  # one of a few words, such as yes or no
    VALUE = auto()  # a result, which the agent may need


@dataclass
class Column:
    pattern: str
    kind: ColumnKind
    word: str = ""  # the most common word, in a FIXED column


def split_words(text: str) -> list[str]:
    return re.findall(_WORD, text)


def escape_literal(text: str) -> str:
    """Return a pattern that matches `text`. Unlike `re.escape`, escape only metacharacters: people edit the pattern."""
    return re.sub(r"[][(){}.*+?^$|\\]", r"\\\g<0>", text)


def infer_columns(lines: list[str]) -> list[Column]:
    """Return a column for each word position in `lines`, which must all have the same word count."""
    rows = list(map(split_words, lines))
    previous_words, next_words = ["", *rows[0]], [*rows[0][1:], ""]
    columns = [
        _infer_column(words, previous_words[index], next_words[index])
        for index, words in enumerate(zip(*rows, strict=True))
    ]
    name_indexes = [index for index, column in enumerate(columns) if column.kind is ColumnKind.NAME]
    for index in name_indexes:
        is_assigned = "=" in rows[0][index] or previous_words[index] == "="
        follows_label = index != name_indexes[0] and previous_words[index].endswith(":")
        if is_assigned or follows_label:
            columns[index].kind = ColumnKind.VALUE
    if name_indexes and is_step_word(columns[0].word):
        # A status comes after its subject. The words before the subject only name the type of step.
        for column in columns[: name_indexes[0]]:
            if column.kind is ColumnKind.STATUS:
                column.kind = ColumnKind.FIXED
    return columns


def _infer_column(words: tuple[str, ...], previous_word: str, next_word: str) -> Column:
    """Return the column for `words`. `previous_word` and `next_word` are the adjacent words in the first line."""
    word_counts = Counter(words)
    common_word, count = word_counts.most_common(1)[0]
    is_constant = count >= DOMINANT_SHARE * len(words)
    if re.search(r"\d", common_word) and not re.search(_NAME_WITH_NUMBER, common_word):
        numeric_column = _infer_numeric_column(words, is_constant, previous_word, next_word)
        if numeric_column:
            return numeric_column
    if is_constant:
        return Column(escape_literal(common_word), ColumnKind.FIXED, common_word)
    if len(word_counts) > _MAX_ALTERNATIVES or re.search(r"\w[./]\w", common_word):
        return Column(r"\S+", ColumnKind.NAME)
    routine_words = sorted(
        word for word in word_counts if is_success_word(word) or is_step_word(word) or is_unit_word(word)
    )
    if routine_words:
        pattern = _join_alternatives(list(map(escape_literal, routine_words)))
        return Column(pattern, ColumnKind.FIXED, max(routine_words, key=word_counts.__getitem__))
    return Column(_join_alternatives(sorted(map(escape_literal, word_counts))), ColumnKind.STATUS)


def _infer_numeric_column(
    words: tuple[str, ...], is_constant: bool, previous_word: str, next_word: str
) -> Column | None:
    """Return the column for `words`, or None if they differ in more than numbers or are a constant status like 200."""
    patterns = set(map(_generalize_numbers, words))
    is_cost = is_unit_word(next_word) or bool(re.search(rf"\d{UNIT}\W*$", words[0]))
    is_constant_status = is_constant and not (is_cost or previous_word == "of" or re.search(r"\d[:/-]\d", words[0]))
    if len(patterns) > _MAX_ALTERNATIVES or is_constant_status:
        return None
    pattern = _join_alternatives(sorted(patterns))
    if is_cost or is_constant:
        return Column(pattern, ColumnKind.COST)
    if _is_counter(words):
        return Column(pattern, ColumnKind.COUNTER)
    if re.fullmatch(r"\(?\d+", words[0]) and re.fullmatch(r"[a-z]+s\W*", next_word):  # such as `12 files`
        return Column(pattern, ColumnKind.COST)
    return Column(pattern, ColumnKind.VALUE)


def _is_counter(words: tuple[str, ...]) -> bool:
    """Return whether the numbers in `words` increase, with at most one decrease in 20 lines."""
    if re.fullmatch(r"[^\d:]*\d+\.[\d.]+\W*", words[0]) and "%" not in words[0]:
        return False  # a score or a version may also increase
    numbers = [[int(digits[:20]) for digits in re.findall(r"\d+", word)] for word in words]
    return sum(earlier > later for earlier, later in pairwise(numbers)) <= len(words) // 20


def _generalize_numbers(word: str) -> str:
    """Return a pattern that matches `word` with any other numbers in it."""
    pieces = re.split(f"({_NUMBER})", word)
    pattern = ""
    for literal, number in zip(pieces[:-1:2], pieces[1::2], strict=True):
        pattern += escape_literal(literal)
        if literal.endswith("["):
            pattern += " *"
        pattern += r"[\d.]+" if "." in number else r"\d+"
    return pattern + escape_literal(pieces[-1])


def _join_alternatives(patterns: list[str]) -> str:
    if len(patterns) == 1:
        return patterns[0]
    return f"(?:{'|'.join(patterns)})"
