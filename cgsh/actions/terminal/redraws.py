"""Fold progress updates that a terminal would have overwritten, because they end with a carriage return.

An update stays if a message was appended to it, as when a program prints a warning while its bar is on the screen.
"""

from itertools import pairwise

from cgsh.engine import keys
from cgsh.engine.digit_mask import mask_digits
from cgsh.engine.line import Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = True

_PROGRESS = r"\d ?%|\d/\d|\d ?[kKMG]i?B|^\s*(?:[⠀-⣿]|[|/\\-](?: |$))"
_WORD = r"(?<![\w./-])(?!(?i:eta|bytes|[kmg]ib)\b)[^\W\d_]{3}\S*"  # a path is one word, and a unit is none
_AMOUNT = r"[\d.,]+ ?(?:%|[kKMG]?i?B|it|s\b)|\d+(?:[/:]\d+)+|[^\w\s]"
_WARNING = r"(?i)warn(?:ing)?\W*:"
_MIN_UPDATES = 3  # fewer do not show what is usual for a bar
_MAX_LABEL_WORDS = 4
_TABLE_ROW = r"[^\d\s],\S|\w\t\w"  # some programs end table rows with a lone carriage return

Options = keys.Options


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    if "\r" not in [line.end for line in plan.lines]:
        return
    from cgsh.engine.severity import find_error_positions

    overwritten = [(line, next_line) for line, next_line in pairwise(rule.get_open_lines(plan)) if line.end == "\r"]
    message_lines = _find_lines_with_messages(overwritten)
    plan.keep(message_lines)
    overwritten = [pair for pair in overwritten if pair[0] not in message_lines]
    error_indexes = find_error_positions([line.text for line, _ in overwritten])
    is_progress, is_table_row = compile_builtin_pattern(_PROGRESS).search, compile_builtin_pattern(_TABLE_ROW).search
    replace_numbers = compile_builtin_pattern(r"[\d.\s]+").sub
    redrawn_lines = []
    for index, (line, next_line) in enumerate(overwritten):
        if line.text.strip():
            is_last_update = next_line.end != "\r" and not next_line.text.strip()
            if index in error_indexes or is_last_update or is_table_row(line.text):
                continue
            if not is_progress(line.text) and replace_numbers("", line.text) != replace_numbers("", next_line.text):
                continue
        redrawn_lines.append(line)
    plan.fold(redrawn_lines, rule.get_label("redraws"))


def _find_lines_with_messages(overwritten: list[tuple[Line, Line]]) -> set[Line]:
    """Return the updates that have more words than is usual for their bar, one for each distinct message.

    `overwritten` pairs each overwritten line with the next line. The updates of one bar start with the same word.
    """
    remove_amounts = compile_builtin_pattern(_AMOUNT).sub
    updates_by_bar: dict[str, list[tuple[Line, int, bool]]] = {}
    lines = list(dict.fromkeys(line for pair in overwritten for line in pair))
    masks = mask_digits("\n".join([line.text for line in lines])).split("\n")
    parsed_updates = {mask: _parse_update(mask) for mask in set(masks)}
    for line, mask in zip(lines, masks, strict=False):
        if update := parsed_updates[mask]:
            updates_by_bar.setdefault(update[0], []).append((line, *update[1:]))
    lines_by_message: dict[tuple[str, ...], Line] = {}
    for updates in updates_by_bar.values():
        usual_count = sorted(word_count for _, word_count, _ in updates)[(len(updates) - 1) // 2]
        if len(updates) < _MIN_UPDATES:
            usual_count = min(usual_count, _MAX_LABEL_WORDS)
        for line, word_count, has_warning in updates:
            # The last update often ends in a word such as `done`.
            min_count = usual_count + (1 if line.end == "\r" else 2)
            if word_count >= min_count or has_warning:
                lines_by_message.setdefault(tuple(remove_amounts("", line.text).split()), line)
    return set(lines_by_message.values())


def _parse_update(text: str) -> tuple[str, int, bool] | None:
    """Return the first word of the update `text`, its word count, and whether it has a warning; None for other text."""
    if not compile_builtin_pattern(_PROGRESS).search(text):
        return None
    first_word = compile_builtin_pattern(r"\W*([^\W\d]*)").findall(text)[0]
    word_count = len(compile_builtin_pattern(_WORD).findall(text))
    return first_word, word_count, compile_builtin_pattern(_WARNING).search(text) is not None
