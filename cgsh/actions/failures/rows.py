"""Formats the parts of the rows that name or count failures."""

from itertools import accumulate, groupby

from cgsh.actions.common import get_common_prefix_length
from cgsh.actions.failures.failure import Failure
from cgsh.actions.failures.reports import DEFAULT_VERDICT
from cgsh.engine.items import Row

_MAX_NAMES_WIDTH = 300
_MAX_FILES_PER_ROW = 8


def create_row(
    failures: list[Failure], text: str, headings: tuple[str, ...], note: str, sort_key: tuple[int, ...]
) -> Row:
    """Return a row that names or counts `failures`, stored in the title line of the first."""
    titles = [failure.report.title for failure in failures]
    return Row(titles[0], text, headings, note, sort_key, titles)


def join_names(names: dict[Failure, str]) -> list[tuple[list[Failure], str]]:
    """Return the failures and the text of each row that lists `names`.

    Parametrised tests share their stem: `test_total[eur], [usd]` names two tests.
    """
    rows: list[dict[Failure, str]] = []
    remaining_width, previous_stem = 0, ""
    for failure, name in names.items():
        short_name = name
        is_ambiguous = name.startswith("[") or (name.endswith(failure.short_name) and _has_unbracketed_comma(name))
        if previous_stem and name.startswith(f"{previous_stem}["):
            short_name = name[len(previous_stem) :]
        if is_ambiguous or len(short_name) > remaining_width:
            rows.append({})
            remaining_width, short_name = _MAX_NAMES_WIDTH, name
        rows[-1][failure] = short_name
        remaining_width -= len(short_name) + len(", ")
        if is_ambiguous:
            remaining_width = -1  # no other name may join this row
        previous_stem = ""
        if "[" in name:
            previous_stem = name.partition("[")[0]
    return [(list(row), ", ".join(row.values())) for row in rows]


def _has_unbracketed_comma(name: str) -> bool:
    """Return whether `name` has a comma outside all brackets.

    In a list of names without line numbers, such a comma would read as the end of the name.
    """
    prefixes = accumulate(name.split(", ")[:-1])
    return any(sum(map(prefix.count, "[({")) <= sum(map(prefix.count, "])}")) for prefix in prefixes)


def format_counts_by_file(failures: list[Failure], sort_key: tuple[int, ...]) -> list[Row]:
    """Return rows such as `FAILED in a.py [12], b.py [3]`, for `failures` under whose headings no test is named."""
    by_file: dict[tuple[str, str], list[Failure]] = {}
    for failure in failures:
        by_file.setdefault((failure.report.verdict or DEFAULT_VERDICT, failure.file), []).append(failure)
    rows = []
    for verdict, group in groupby(sorted(by_file, key=lambda key: key[0]), lambda key: key[0]):
        keys = list(group)
        for start in range(0, len(keys), _MAX_FILES_PER_ROW):
            row_keys = keys[start : start + _MAX_FILES_PER_ROW]
            counts = ", ".join(f"{key[1]} [{len(by_file[key])}]" for key in row_keys)
            counted_failures = [failure for key in row_keys for failure in by_file[key]]
            rows.append(create_row(counted_failures, f"{verdict} in {counts}", (), "", sort_key))
    return rows


def format_head(first_failure: Failure, names: str, message: str) -> str:
    """Return the text of a row with `names` and `message`. `first_failure` is the first test that the row names."""
    if not first_failure.is_verbatim:
        names = f" {names}"
    if message and not first_failure.line:
        names += ":"
    return f"{names} {message}".rstrip()


def format_raise_location(failure: Failure) -> str:
    """Return `at PATH:LINE` for the raise location of `failure`, or "" if there is none.

    An absolute path omits the directories that it shares with the file in the heading.
    """
    location = failure.raise_location
    if not location:
        return ""
    if location.startswith("/"):
        shared_end = location.rfind("/", 0, get_common_prefix_length(location, failure.file))
        if shared_end > 0:
            return f"at …{location[shared_end:]}"
    return f"at {location}"
