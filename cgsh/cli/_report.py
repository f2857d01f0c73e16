"""The formatting that `stats` and `replay` share."""

from collections.abc import Iterable

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from cgsh.config.prices import Prices


def print_report(renderables: Iterable[RenderableType]) -> None:
    """Print `renderables`. Markup is off, because their text comes from commands and transcripts."""
    console = Console(markup=False, highlight=False, emoji=False)
    for renderable in renderables:
        console.print(renderable)


def build_table(
    title: str, headings: list[str], rows: Iterable[Iterable[RenderableType]], text_column_count: int = 1
) -> Table:
    """Return a table whose first `text_column_count` columns are left-aligned text, and the others numbers."""
    table = Table(title=title, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in headings[:text_column_count]:
        table.add_column(heading, justify="left", overflow="fold")
    for heading in headings[text_column_count:]:
        table.add_column(heading, justify="right", overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def format_saving(token_count: float) -> Text:
    """Return `token_count` in green, or in red if it is negative."""
    return Text(f"{token_count:,.0f}", "red" if token_count < 0 else "green")


def format_dollars(amount: float) -> str:
    sign = "-" if amount < 0 else ""
    return f"{sign}${abs(amount):,.2f}"


def describe_assumptions(prices: Prices) -> str:
    return (
        f"Tokens are estimates. Each counts once, at ${prices.write_price:g} per million, never again for a re-read. "
        f"A recall costs what it fetched plus a step of {prices.step_tokens:,} tokens. "
        "Change these under [accounting] in config.toml."
    )
