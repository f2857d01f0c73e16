"""Parses the counts in a test runner's summary lines, whatever their wording and order.

    168 Tests 5 Failures 0 Ignored          Ok:    164
    163 test cases out of 168 passed        Fail:  4

A summary often counts several units, such as scenarios and steps, and a run may print one summary for each suite. So
the result is a set of candidates for each count. The number of status lines then confirms one of them.
"""

from cgsh.actions.test_runs.marks import DURATION
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

_PASSED, _FAILED, _SKIPPED, _TOTAL = "passed", "failed", "skipped", "total"
_REMAINDER = "remainder"  # the 3 tests that `57/60 passed` does not mention
_TEST_NOUN = r"test|spec|example|scenario|assert|case|expectation|fact"
# A label that matches several categories has the first, so `expected failures` are not failures.
_CATEGORY_PATTERNS = {
    _SKIPPED: r"\b(?:skip|ignor|pend|todo|disabl|omi[st]|xfail|expected ?fail|undefined|inactive|filter|cancel|exclud)",
    _FAILED: r"\b(?:fail|error|crash|broken|timeout|timed|abort|ko\b|xpass|unexpected|bad\b)",
    _PASSED: r"\b(?:pass|ok\b|succe|good\b)",
    _TOTAL: rf"\b(?:{_TEST_NOUN}|total|ran\b|run|check|execut)",
}
_FILLER = (
    r"(?:all|and|of|out|in|with|were|was|are|is|s|summary|results?|finished|completed?|found|time|steps?|suites?)$"
)
_LABEL = r"test|spec|example|scenario|assert|case|pass|fail|succe|total|check|error|skip|ignor|ok\b|good\b"
_LABELLED_COUNT = (
    rf"(?<![\w.#-])\d+%?\)? +(?:[a-z]+ +){{0,2}}?(?:{_LABEL})"
    rf"|(?<![\w/.])(?:{_LABEL})[a-z ]{{0,16}}[\s:=(\]]+\d++(?!\.\d| ?m?s\b)|^1\.\.\d"
)
_NOT_A_COUNT = rf"{DURATION}|\(?\d[\d.]* ?%(?:\)(?= ))?|\d+[.:]\d[\d.:]*|\b(?:test|case|check) +#?\d+\b"
_FRACTION = r"(\d+)(?: ?/ ?|(?: [a-z]+){0,2}? (?:out )?of )(\d+)"
_TOKEN = r"(?<![\w-])\d{1,9}(?!\w)|[^\W\d]\w*"
_CODE = r"[a-z]_[a-z]|\S [!=]= \S|\bassert\b|\w(?:error|exception)\b"
_AUXILIARY_VERBS = ("have", "has", "been")  # these would push the verdict out of a label
_MIN_VOCABULARY_RATIO = 0.6
_MAX_LINE_LENGTH = 250
_MAX_LABEL_WORDS = 3
_MAX_LABELS = 40

type Label = tuple[str, str]  # the category, and the words that name the count


class Summary:
    """The summary lines among `texts`, and the counts that they state."""

    def __init__(self, texts: list[str], candidate_indexes: list[int]) -> None:
        self.indexes: list[int] = []
        self.has_test_noun = False  # the counts are of tests, and not just of things that passed
        self.pass_counts: set[int] = set()
        self.failure_counts: set[int] = set()  # without 0
        self.run_counts: set[int] = set()  # of the tests that a runner may list, whatever their status
        self.last_outcome_index = -1  # of the last line that states how many tests passed or failed
        self.last_total = 0  # the largest count in that line
        self.clean_subtotal_indexes: set[int] = set()  # of the lines that count a part of the run in which all passed
        counts_by_label: dict[Label, list[int]] = {}
        clean_totals: dict[int, int] = {}
        has_verdict = compile_builtin_pattern(r"\b(?:ran|ok|passed|executed|run\.|finished|completed?)(?!\w)").search
        for index in candidate_indexes:
            if counts := _parse_counts(texts[index]):
                self.indexes.append(index)
                self.has_test_noun |= bool(compile_builtin_pattern(rf"\b(?:{_TEST_NOUN})").search(texts[index].lower()))
            for label, count in counts:
                if label in counts_by_label or len(counts_by_label) < _MAX_LABELS:
                    counts_by_label.setdefault(label, []).append(count)
            total = max((count for _, count in counts), default=0)
            if total and (any(label[0] != _TOTAL for label, _ in counts) or has_verdict(texts[index].lower())):
                self.last_outcome_index, self.last_total = index, total
            if len(counts) > 1 and not any(
                count for label, count in counts if label[0] in (_FAILED, _SKIPPED, _REMAINDER)
            ):
                clean_totals[index] = total
        self.clean_subtotal_indexes.update(
            index for index, total in clean_totals.items() if 2 * total <= self.last_total
        )
        # Several summaries either add up, or the last one is the total of the others.
        self._add_candidates({label: sum(counts) for label, counts in counts_by_label.items()})
        self._add_candidates({label: counts[-1] for label, counts in counts_by_label.items()})

    def _add_candidates(self, counts: dict[Label, int]) -> None:
        passed, failed, skipped, totals = (
            [count for label, count in counts.items() if label[0] == category and count]
            for category in (_PASSED, _FAILED, _SKIPPED, _TOTAL)
        )
        if not failed:
            remainders = [count - sum(skipped) for label, count in counts.items() if label[0] == _REMAINDER]
            failed = [count for count in remainders if count > 0]
        failure_counts, skip_counts = {*failed, sum(failed)}, {0, *skipped, sum(skipped)}
        run_counts = {total - skip_count for total in totals for skip_count in skip_counts}
        self.pass_counts.update(passed)
        self.pass_counts.update(count - failure_count for count in run_counts for failure_count in failure_counts)
        self.failure_counts |= failure_counts - {0}
        self.run_counts |= run_counts
        other_counts = {failure_count + skip_count for failure_count in failure_counts for skip_count in skip_counts}
        self.run_counts.update(count + other_count for count in passed for other_count in other_counts)


def find_summary(texts: list[str]) -> Summary:
    """Return the summary of the output whose lines are `texts`. It has no indexes if the output has no summary."""
    # A count is next to its label, which excludes most status lines before the slower parsing.
    search = compile_builtin_pattern(_LABELLED_COUNT).search
    indexes = [index for index, text in enumerate(texts) if len(text) <= _MAX_LINE_LENGTH and search(text.lower())]
    return Summary(texts, indexes)


def _parse_counts(text: str) -> list[tuple[Label, int]]:
    """Return the labelled counts of `text`, or an empty list if `text` is not a summary line."""
    if plan := compile_builtin_pattern(r"1\.\.(\d{1,9})").fullmatch(text):  # the plan of the Test Anything Protocol
        return [((_TOTAL, "plan"), int(plan[1]))]
    if compile_builtin_pattern(r" *(?:not )?ok \d+\b").match(text):  # and one of its tests
        return []
    text = compile_builtin_pattern(_NOT_A_COUNT).sub(" ", text.lower().replace("(s)", "s"))
    text = compile_builtin_pattern(r"^\S*[/.]\w+:\s").sub("", text)
    find_tokens = compile_builtin_pattern(_TOKEN).findall
    words = [token for token in find_tokens(text) if not token.isdecimal()]
    is_filler = compile_builtin_pattern(_FILLER).match
    vocabulary = [word for word in words if is_filler(word) or _get_category(word)]
    if len(vocabulary) < _MIN_VOCABULARY_RATIO * len(words) or compile_builtin_pattern(_CODE).search(text):
        return []
    counts: list[tuple[Label, int]] = []
    if fraction := compile_builtin_pattern(_FRACTION).search(text):
        counts.append(((_TOTAL, " ".join(words)), int(fraction[2][:9])))
        text = text[: fraction.end(1)] + text[fraction.end() :]
    for clause in compile_builtin_pattern(r"[,;|()]| and |(?<=[a-z]): (?=\d+ [a-z]+(?:[,.]|$| [a-z]+))").split(text):
        counts += _parse_clause(find_tokens(clause), words)
    if fraction and counts[1:] and counts[1][0][0] == _PASSED:
        counts.append(((_REMAINDER, ""), counts[0][1] - counts[1][1]))
    return counts


def _parse_clause(tokens: list[str], line_words: list[str]) -> list[tuple[Label, int]]:
    """Pair each number in `tokens` with the words before it if `tokens` ends in a number, or else with those after."""
    numbers = [int(token) for token in tokens if token.isdecimal()]
    phrases: list[list[str]] = [[]]
    for token in tokens:
        if token.isdecimal():
            phrases.append([])
        elif token not in _AUXILIARY_VERBS:
            phrases[-1].append(token)
    if not numbers:
        return []
    if phrases[0] and not phrases[-1]:
        labels = [phrase[-_MAX_LABEL_WORDS:] for phrase in phrases[:-1]]
    else:
        labels = [phrase[:_MAX_LABEL_WORDS] for phrase in phrases[1:]]
        if _get_category(" ".join(labels[0])) in (None, _TOTAL) and len(numbers) == 1:
            labels[0] = phrases[0][-1:] + labels[0]  # as in `[ PASSED ] 12 tests` and `Ran 12 tests`
    counts = []
    for label_words, number in zip(labels, numbers, strict=True):
        category = _get_category(" ".join(label_words))
        if label_words[-1:] == ["of"]:
            category = _TOTAL
        if category:
            # The line's first word tells `8 features passed, 0 failed` from `80 steps passed, 0 failed`.
            name = " ".join(word.removesuffix("s") for word in (*_get_unit(line_words), *label_words))
            counts.append(((category, name), number))
    return counts


def _get_unit(line_words: list[str]) -> list[str]:
    """Return the first of `line_words`, unless it is a verdict, which varies between the summaries of one run."""
    return [word for word in line_words if _get_category(word) not in (_PASSED, _FAILED)][:1]


def _get_category(label: str) -> str | None:
    for category, pattern in _CATEGORY_PATTERNS.items():
        if compile_builtin_pattern(pattern).search(label):
            return category
    return None
