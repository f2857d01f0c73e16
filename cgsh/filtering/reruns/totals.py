"""Reads the totals that test runners print, such as `3 failed, 5 passed` or `Tests run: 8, Failures: 3`."""

from cgsh.engine.patterns.compile_cache import compile_builtin_pattern

_KIND_BY_WORD = {
    **dict.fromkeys(("failed", "failing", "failure", "failures", "fail"), "failed"),
    **dict.fromkeys(("error", "errors"), "error"),
    **dict.fromkeys(("passed", "passing", "pass"), "passed"),
    **dict.fromkeys(("skipped", "pending", "ignored", "xfailed", "xpassed", "flaky"), "other"),
    **dict.fromkeys(("total", "ran", "tests", "tests run", "examples", "specs", "runs"), "total"),
}
_WORDS = "|".join(sorted(_KIND_BY_WORD, key=len, reverse=True))
_COUNT = (
    rf"(?<![\w.:/\[-])(\d{{1,9}}) (?:tests? |subtests? )?({_WORDS})\b"
    rf"|\b({_WORDS})[:= ] *(\d{{1,9}})(?![\w/]|\.\d| (?:failed|passed|skipped)\b)"
)
_FAILURE_PREFIXES = ("--- FAIL", "not ok ")  # of the runners that print no totals
_NOT_RUN_TOTALS = r"^\s*(?:test suites|test files|snapshots)\b|\(\d+ tests?\b"  # other units, or one file's tests
_MAX_LINE_LENGTH = 200


class TestTotals:
    """The totals in `texts`, the lines of an output that are outside its failure reports."""

    def __init__(self, texts: list[str]) -> None:
        rows = [row for text in texts if len(text) <= _MAX_LINE_LENGTH and (row := _parse_counts(text))]
        self._verdict_rows = [row for row in rows if "failed" in row or "passed" in row]
        self._has_unparsed_failure = any(text.lstrip().startswith(_FAILURE_PREFIXES) for text in texts)
        self.error_count = sum([row.get("error", 0) for row in self._verdict_rows])
        # A runner omits a count of 0, and may print the passes and the failures on separate lines.
        self.summary_count = max(sum(["passed" in row for row in rows]), min(len(rows), 1))
        self.test_count = max([row.get("total", 0) for row in rows], default=0)
        if not self.test_count:
            self.test_count = sum([count for row in rows for kind, count in row.items() if kind != "error"])

    def agrees_with(self, failure_count: int) -> bool:
        """Return whether the output has exactly `failure_count` failures, as far as its totals or its lines tell.

        The totals may be on one line or add up over several runs, and a runner may count errors as failures.
        """
        if not self._verdict_rows:
            return not self._has_unparsed_failure
        counts = [row.get("failed", 0) + row.get("error", 0) for row in self._verdict_rows]
        if failure_count in (sum(counts), max(counts)):
            return True
        return 0 < failure_count == sum(counts) - self.error_count


def _parse_counts(text: str) -> dict[str, int]:
    """Return the counts in `text` by kind. Errors alone are a compiler's total, and give no counts."""
    counts: dict[str, int] = {}
    if compile_builtin_pattern(_NOT_RUN_TOTALS).search(text.lower()):
        return counts
    if text.startswith("FAILED ("):  # unittest omits `failures=0`
        counts["failed"] = 0
    for count, word, label, labelled_count in compile_builtin_pattern(_COUNT).findall(text.lower()):
        kind = _KIND_BY_WORD[word or label]
        counts[kind] = counts.get(kind, 0) + int(count or labelled_count)
    if counts.keys() == {"error"}:
        return {}
    return counts
