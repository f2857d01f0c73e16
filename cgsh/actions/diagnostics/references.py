"""List each symbol of a linker's errors once, with the files that refer to it.

    a.o: in function `load':                       undefined reference to `get': a.c [from load, save]
    a.c: undefined reference to `get'      →       undefined reference to `put': a.c [from save]
    a.o: in function `save':
    a.c: undefined reference to `get'
    a.c: undefined reference to `put'

A symbol with few references keeps their functions and line numbers. Symbols with the same references share a row.
"""

from cgsh.engine import keys
from cgsh.engine.line import Line, find_runs
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = False

_MIN_REFERENCES = 8  # fewer are clearest as printed
_MAX_SYMBOLS_WIDTH = 250  # characters in one row
_MAX_DETAILED_REFERENCES = 4  # for one symbol


class Options(keys.Options):
    reference = keys.Patterns(
        "A line that reports one reference, with its `message`, `symbol` and `path`, and optionally its `line`, its"
        " `function`, and text to show `after` the locations.",
        "message",
        "symbol",
        "path",
    )
    under = keys.Patterns("A line that names the `function` of the references below it.", "function")


class _Symbol:
    """The references to one symbol."""

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.headings: list[Line] = []
        self.references: dict[tuple[str, str, str], None] = {}  # path, line number and function; the last two may be ""

    def format_locations(self) -> tuple[str, str]:
        """Return the paths and the functions of the references. Many references have no line numbers or functions."""
        if len(self.references) > _MAX_DETAILED_REFERENCES:
            return ", ".join(dict.fromkeys(path for path, _, _ in self.references)), ""
        locations = dict.fromkeys(f"{path}:{number}".removesuffix(":") for path, number, _ in self.references)
        functions = dict.fromkeys(function for _, _, function in self.references if function)
        return ", ".join(locations), ", ".join(functions)


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    references = rule.find_matches(plan, options.reference)
    if len(references) < _MIN_REFERENCES:
        return
    headings = rule.find_matches(plan, options.under)
    for run in find_runs(plan.get_unmerged_lines(), {*references, *headings}):
        if sum(line in references for line in run) < _MIN_REFERENCES:
            continue
        symbols: dict[tuple[str, str, str], _Symbol] = {}
        heading, heading_path = None, ""
        for line in run:
            if line in headings:
                heading, heading_path = line, ""
                continue
            groups = references[line].groupdict("")
            symbol = symbols.setdefault((groups["message"], groups["symbol"], groups.get("after", "")), _Symbol())
            symbol.lines.append(line)
            function = groups.get("function", "")
            heading_path = heading_path or groups["path"]
            if heading and groups["path"] == heading_path:
                function = headings[heading]["function"]
                symbol.headings.append(heading)
            symbol.references[groups["path"], groups.get("line", ""), function] = None
        plan.fold(dict.fromkeys(line for symbol in symbols.values() for line in symbol.headings), "function names")
        _show_symbols(plan, symbols, rule.get_label("grouped by symbol"))


def _show_symbols(plan: Plan, symbols: dict[tuple[str, str, str], _Symbol], change: str) -> None:
    """Replace the lines of `symbols`, keyed by message, name and trailing text, with a row for equal locations."""
    rows: list[tuple[tuple[str, str, str, str], dict[str, _Symbol]]] = []
    open_rows: dict[tuple[str, str, str, str], dict[str, _Symbol]] = {}
    for (message, name, after), symbol in symbols.items():
        key = (message, *symbol.format_locations(), after)
        if key not in open_rows or sum(map(len, open_rows[key])) + len(name) > _MAX_SYMBOLS_WIDTH:
            open_rows[key] = {}
            rows.append((key, open_rows[key]))
        open_rows[key][name] = symbol
    for (message, locations, functions, after), row_symbols in rows:
        lines = [line for symbol in row_symbols.values() for line in symbol.lines]
        plan.merge(lines, f"{message} {', '.join(row_symbols)}: {locations}{after}", change)
        if functions:
            headings = [line for symbol in row_symbols.values() for line in symbol.headings]
            plan.annotate(lines[0], f"from {functions}", [*lines, *headings])
