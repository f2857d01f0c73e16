"""Derives a pattern for the passing tests of a runner from its summary, whatever word or symbol marks a pass."""

import re
from collections import Counter

from cgsh.actions.test_runs.listing import MIN_TEST_COUNT
from cgsh.actions.test_runs.marks import BULLET, HEAD, TAIL, Mark, get_marks, get_words, is_set_apart
from cgsh.actions.test_runs.run import recognise_run
from cgsh.authoring.columns import escape_literal
from cgsh.engine.severity import ERROR_WORD

_MEASUREMENTS = r"(?:[\W\d]|[mµnu]?s\b)*$"


def find_pass_pattern(texts: list[str]) -> str | None:
    """Return a pattern for the status lines of passed tests among `texts` that matches no other line, or None."""
    run = recognise_run(_translate_summary(texts), invocation="test", is_partial=False)
    if not run or not run.template.has_status or not run.listing.summary.pass_counts:
        return None
    pass_indexes = set(run.template.indexes)
    for pattern in _list_patterns(run.template.mark):
        matched_indexes = {index for index, text in enumerate(texts) if re.search(pattern, text)}
        if matched_indexes <= pass_indexes and 2 * len(matched_indexes) > len(pass_indexes):
            return pattern
    return None


def _translate_summary(texts: list[str]) -> list[str]:
    """Return `texts` with standard words in a summary that counts the runner's own statuses, as `58 GOOD, 2 BAD` does.

    The most frequent status is taken for the pass, unless it reads as an error.
    """
    marks = [
        mark for text in texts for mark in get_marks(text, get_words(text)) if mark[2] and is_set_apart(text, mark)
    ]
    line_counts = Counter(marks)
    for index in reversed(range(len(texts))):
        counts = {
            word.lower(): int(number)
            for pattern in (r"(?P<number>\d{1,9}) (?P<word>[^\W\d]+)", r"(?P<word>[^\W\d]+)[:=] *(?P<number>\d{1,9})")
            for word, number in (match.group("word", "number") for match in re.finditer(pattern, texts[index][:200]))
        }
        if not counts:
            continue
        own_marks = get_marks(texts[index], get_words(texts[index]))
        statuses = {
            mark[2].lower(): count - (mark in own_marks)
            for mark, count in line_counts.items()
            if counts.get(mark[2].lower()) == count - (mark in own_marks)
        }
        if statuses:
            pass_word = max(statuses, key=statuses.__getitem__)
            if not re.search(ERROR_WORD, pass_word) and statuses[pass_word] >= MIN_TEST_COUNT:
                failure_count = sum(statuses.values()) - statuses[pass_word]
                return [*texts[:index], f"{statuses[pass_word]} passed, {failure_count} failed", *texts[index + 1 :]]
    return texts


def _list_patterns(mark: Mark) -> list[str]:
    """Return the pattern for `mark`, and a stricter one that excludes a summary line with the same word."""
    pattern, word = _build_pattern(mark), escape_literal(mark[2])
    unless_counted = rf"^(?!.*(?:\b\d+ {word}|{word}[:=] *\d))"
    if pattern.startswith("^"):
        return [pattern, unless_counted + pattern[1:]]
    return [pattern, f"{unless_counted}.*{pattern}"]


def _build_pattern(mark: Mark) -> str:
    position, delimiter, word = mark
    if position == BULLET:
        return r"^[\s\d]*" + r"[\s\d]*".join(map(escape_literal, delimiter)) + r"\s*\w"
    status = escape_literal(word)
    if word.isalnum():
        status = rf"\b{status}\b"
    if position == HEAD:
        return rf"^[\W\d]*{status}"
    if position == TAIL:
        return rf"{escape_literal(delimiter)} *{status}{_MEASUREMENTS}".removeprefix(" *")
    return status
