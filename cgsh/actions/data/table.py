"""Remove the padding that aligns a table's columns. Every cell stays, and an empty cell keeps its position.

NAME          STATE      AGE        NAME STATE AGE
web-7f9c      Running    3d         web-7f9c Running 3d
"""

from itertools import groupby

from cgsh.actions.common import is_worth_reformatting
from cgsh.engine import keys
from cgsh.engine.line import Line, find_runs
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = True

_MIN_ROWS = 5
_CELL = r"\S+(?: \S+)*"
_BARS = "|│┃"
_BORDER_SEQUENCES = ("---", "──", "===", "━━")
_BORDER_CHARACTERS = frozenset("-=─━═ \t:+|│┼┬┴├┤┌┐└┘╭╮╰╯┡╇┩┏┳┓╞╪╡")


class Options(keys.Options):
    header = keys.Patterns("A table's header line. A line above a row of dashes is also treated as a header.")
    join = keys.Text("The separator between cells. The default is a space, or a tab if a space would be ambiguous.")


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    for region in rule.find_regions(plan):
        header_lines = set(options.header.scan(region))
        if not header_lines and not _has_border_sequence("\n".join([line.text for line in region])):
            continue
        for run in find_runs(region):
            for _, paragraph in groupby(run, lambda line: not line.text.strip()):
                for lines in _find_tables(list(paragraph), header_lines):
                    texts = _remove_padding([line.text for line in lines], options.join)
                    if is_worth_reformatting(lines, texts):
                        for line, text in zip(lines, texts, strict=True):
                            plan.merge([line], text, rule.get_label("padding removed"))


def _find_tables(lines: list[Line], header_lines: set[Line]) -> list[list[Line]]:
    """Return the tables in `lines`. A table ends at a short line that has no padding or vertical bar."""
    tables: list[list[Line]] = [[]]
    for index, line in enumerate(lines):
        if tables[-1] and _is_table_row(tables[-1][0].text, line.text):
            tables[-1].append(line)
        elif line in header_lines or (
            index + 1 < len(lines) and _is_underlined_header(line.text, lines[index + 1].text)
        ):
            tables.append([line])
        elif tables[-1]:
            tables.append([])
    return [table for table in tables if len(table) > _MIN_ROWS]


def _is_underlined_header(text: str, next_text: str) -> bool:
    """Return whether `text` has columns and `next_text` is a border. An underlined title has no columns."""
    return _is_border(next_text) and not _is_border(text) and ("  " in text.strip() or _has_bars(text))


def _is_table_row(header: str, text: str) -> bool:
    """Return whether `text` can continue the table that starts with `header`."""
    is_wide = " " in text and len(text) >= len(header.rstrip()) // 2
    return "  " in text.strip() or is_wide or _has_bars(text) or _is_border(text)


def _is_border(text: str) -> bool:
    """Return whether `text` is a horizontal border, such as `----+----`."""
    return _BORDER_CHARACTERS.issuperset(text) and _has_border_sequence(text)


def _has_border_sequence(text: str) -> bool:
    return any(sequence in text for sequence in _BORDER_SEQUENCES)


def _has_bars(text: str) -> bool:
    return any(bar in text for bar in _BARS)


def _remove_padding(texts: list[str], separator: str | None) -> list[str]:
    """Return the table rows in `texts` without padding, and with shortened borders."""
    if all(_has_bars(text) or _is_border(text) for text in texts[:3]):
        rows = _compact_delimited_rows(texts)
    else:
        rows = _compact_aligned_rows(texts, separator)
    replace_runs = compile_builtin_pattern(r"([-=─━═])\1{3,}").sub
    for index, row in enumerate(rows):
        if _is_border(row):
            rows[index] = replace_runs(lambda run: run[1] * 3, row)
    return rows


def _compact_delimited_rows(texts: list[str]) -> list[str]:
    """Strip the cells between vertical bars. A row whose cell count differs from the header's is not changed."""
    split_at_bars = compile_builtin_pattern(f"[{_BARS}]").split
    column_count = len(split_at_bars(texts[0]))
    rows = []
    for text in texts:
        cells = split_at_bars(text)
        if len(cells) == column_count:
            rows.append(" | ".join(cell.strip() for cell in cells).strip())
        else:
            rows.append(text)
    return rows


def _compact_aligned_rows(texts: list[str], separator: str | None) -> list[str]:
    """Join the cells of space-aligned rows with `separator`. If that is None, choose a space or a tab."""
    column_end_by_start = dict(match.span() for match in compile_builtin_pattern(_CELL).finditer(texts[0]))
    word_boundaries = {offset for word in compile_builtin_pattern(r"\S+").finditer(texts[0]) for offset in word.span()}
    rows = [_split_cells(text, column_end_by_start, word_boundaries) for text in texts]
    if separator is None:
        are_single_words = all(cell.strip() and " " not in cell.strip() for cells in rows for cell in cells[:-1])
        separator = " " if are_single_words else "\t"
    return [separator.join(cells) for cells in rows]


def _split_cells(text: str, column_end_by_start: dict[int, int], word_boundaries: set[int]) -> list[str]:
    """Split `text` into cells. The last column may contain any text.

    A line that is not aligned with any of the header's `word_boundaries` is one cell.
    """
    last_column = next(reversed(column_end_by_start))
    gaps = [gap for gap in compile_builtin_pattern(r"(?<=\S) {2,}(?=\S)").finditer(text) if gap.start() < last_column]
    if not any(offset in word_boundaries for gap in gaps for offset in gap.span()):
        return [text]
    cells, start = [], 0
    for gap in gaps:
        cells.append(text[start : gap.start()])
        start = gap.end()
        # Each column that lies entirely inside the gap is an empty cell.
        cells += ["" for offset in range(gap.start() + 1, start) if column_end_by_start.get(offset, start) < start]
    return [*cells, text[start:].rstrip()]
