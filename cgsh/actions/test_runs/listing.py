"""The lines of an output with their marks, and the role that each line has in a test run."""

import sys

from cgsh.actions.test_runs.marks import Mark, get_marks, get_words, is_separator
from cgsh.actions.test_runs.summary import Summary

TEXT = "text"  # unrecognised, so always shown
PASSED = "passed"
FAILED = "failed"
OTHER = "other"  # a test with another status, or with a remark
START = "start"  # announces a test whose status line follows
END = "end"  # closes a test or a suite
DETAIL = "detail"  # a routine line below a test, such as a step of a scenario
SEPARATOR = "separator"
HEADING = "heading"
SUMMARY = "summary"

TEST_ROLES = (PASSED, FAILED, OTHER)
MIN_TEST_COUNT = 10


class Listing:
    """Parallel lists with an element for each of `texts`. Other modules refer to a line by its index."""

    def __init__(self, texts: list[str], summary: Summary) -> None:
        self.texts, self.summary = texts, summary
        self.words = list(map(get_words, texts))
        self.marks = list(map(get_marks, texts, self.words, strict=True))
        self.roles = [TEXT] * len(texts)
        self.passed_starts: set[int] = set()  # the start lines of tests that passed
        self.indexes_by_mark: dict[Mark, list[int]] = {}
        for index in summary.indexes:
            self.roles[index], self.marks[index] = SUMMARY, []
        for index, marks in enumerate(self.marks):
            for mark in marks:
                self.indexes_by_mark.setdefault(mark, []).append(index)
            if not marks and is_separator(texts[index]):
                self.roles[index] = SEPARATOR

    def get_texts(self, indexes: list[int]) -> list[str]:
        return [self.texts[index] for index in indexes]

    def find_indexes(self, *roles: str) -> list[int]:
        return [index for index, role in enumerate(self.roles) if role in roles]

    def set_role(self, indexes: list[int], role: str) -> None:
        for index in indexes:
            self.roles[index] = role

    def get_paragraph_below(self, index: int, max_length: int = sys.maxsize) -> range:
        """Return the indexes after `index`, up to the next blank line, test, heading or summary line."""
        stop = index + 1
        while stop < len(self.texts) and stop - index <= max_length and self.texts[stop].strip():
            if self.roles[stop] in (*TEST_ROLES, START, HEADING, SUMMARY):
                break
            stop += 1
        return range(index + 1, stop)
