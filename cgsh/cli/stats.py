import datetime
import json
import math
import re
import shlex
import time
from collections.abc import Iterator
from contextlib import closing

import click
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from cgsh import catalogue, config
from cgsh.cli._report import build_table, describe_assumptions, format_dollars, format_saving, print_report
from cgsh.config.back_offs import BackOff
from cgsh.config.prices import Prices, serialize_prices
from cgsh.environment import Environment
from cgsh.files import format_tsv_field
from cgsh.ledger import database
from cgsh.ledger.back_off import describe_back_off, get_active_back_offs
from cgsh.ledger.ingest import open_ledger_for_report
from cgsh.ledger.summary import CostlyRecall, Summary, Totals, summarize_ledger
from cgsh.store.originals import Store
from cgsh.store.retention import SECONDS_PER_DAY

_CHART_DAYS = 14
_MAX_BAR_WIDTH = 40


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the statistics as JSON.")
@click.option("--days", type=click.IntRange(1, 36500), metavar="N", help="Count only the last N days.")
@click.option("--project", "only_this_project", is_flag=True, help="Count only this project.")
def command(as_json: bool, days: int | None, only_this_project: bool) -> None:
    """Report what filters saved, net of the recalls that they caused."""
    environment = Environment()
    configuration = config.load_config(environment)
    prices = configuration.prices
    Store(environment, configuration.retention).delete_expired()
    for problem in configuration.problems:
        click.echo(f"{problem} ({configuration.fallback_description})", err=True)
    start_time, project = 0.0, None
    if days:
        start_time = time.time() - days * SECONDS_PER_DAY
    if only_this_project:
        project = format_tsv_field(environment.find_project_root())
    runner_names = {each.name for each in catalogue.load_catalogue(environment) if each.match.runner}
    with closing(open_ledger_for_report(environment)) as connection:
        summary = summarize_ledger(connection, prices, start_time, project, runner_names)
        back_offs = [row for row in get_active_back_offs(connection) if project in (None, row[0])]
    for path in database.find_quarantined_files(environment):
        click.echo(f"A corrupt ledger was set aside, and its statistics are not counted: {path}", err=True)
    if as_json:
        click.echo(json.dumps(_serialize_summary(summary, prices, back_offs), indent=2))
    elif not summary.totals.output_count:
        click.echo("No long output has been recorded yet. `cgsh doctor` checks the hook; `cgsh replay` needs none.")
    else:
        print_report(_render_report(summary, prices, back_offs))


def _serialize_summary(summary: Summary, prices: Prices, back_offs: list[BackOff]) -> dict[str, object]:
    """Return the `--json` report. Its keys are public."""
    return {
        "outputs": summary.totals.output_count,
        **_serialize_totals(summary.totals),
        "net_dollars": round(prices.convert_to_dollars(summary.totals.net_tokens), 4),
        "median_net_tokens": summary.median_net_tokens,
        "median_net_share": summary.median_net_share,
        "filters": {
            name: {"matched": totals.output_count, **_serialize_totals(totals)}
            for name, totals in summary.totals_by_filter.items()
        },
        "days": summary.net_tokens_by_day,
        "fallbacks": summary.fallback_count,
        "left_verbatim": summary.verbatim_counts,
        "untaken": [
            {
                "program": program,
                "outputs": totals.output_count,
                "tokens": totals.tokens_before,
                "command": _format_draft_command(program),
            }
            for program, totals in summary.unfiltered_programs.items()
        ],
        "costly_recalls": [
            {
                "id": recall.entry_id,
                "time": recall.time,
                "program": recall.program,
                "filter": recall.filter_name,
                "recalls": recall.recall_count,
                "recall_tokens": round(recall.recall_tokens),
                "saved_tokens": recall.saved_tokens,
            }
            for recall in summary.costly_recalls
        ],
        "backed_off": [
            {"project": project, "filter": name, "until": end_time} for project, name, end_time in back_offs
        ],
        "assumptions": serialize_prices(prices),
    }


def _serialize_totals(totals: Totals) -> dict[str, int]:
    return {
        "acted": totals.filtered_count,
        "recalls": totals.recall_count,
        "tokens_before": totals.tokens_before,
        "saved_tokens": totals.saved_tokens,
        "recall_tokens": totals.recall_tokens,
        "net_tokens": totals.net_tokens,
    }


def _render_report(summary: Summary, prices: Prices, back_offs: list[BackOff]) -> Iterator[RenderableType]:
    totals = summary.totals
    net_share = totals.net_tokens / max(totals.tokens_before, 1)
    net_dollars = format_dollars(prices.convert_to_dollars(totals.net_tokens))
    details = f" tokens, {net_share:.0%} of long output, about {net_dollars}"
    yield Text.assemble("Net saving: ", format_saving(totals.net_tokens), details, style="bold")
    yield f"Median long output: {summary.median_net_tokens:,.0f} tokens, {summary.median_net_share:.0%}"
    yield (
        f"Filtered {totals.filtered_count:,} of {totals.output_count:,} long outputs, "
        f"which saved {totals.saved_tokens:,} tokens"
    )
    yield f"Recalls: {totals.recall_count:,}, which cost {totals.recall_tokens:,} tokens"
    if summary.fallback_count:
        yield f"Fallbacks: {summary.fallback_count:,} results failed verification; `cgsh explain ID` says why"
    if summary.verbatim_counts:
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in summary.verbatim_counts.items())
        yield f"Left as they were: {counts}"
    yield ""
    if totals.net_tokens < 0:
        yield from _explain_loss(summary)
    yield from _render_chart(summary.net_tokens_by_day)
    if summary.totals_by_filter:
        yield _build_filter_table(summary.totals_by_filter)
    for project, filter_name, end_time in back_offs:
        yield Text(f"In {project}, {describe_back_off(filter_name, end_time)}.\n", "yellow")
    if summary.unfiltered_programs:
        yield _build_unfiltered_table(summary.unfiltered_programs)
    yield Text(f"{describe_assumptions(prices)} Output that the host would have truncated is not counted.", "dim")


def _explain_loss(summary: Summary) -> Iterator[RenderableType]:
    """Yield the causes of a negative net saving."""
    if summary.totals.saved_tokens < 0:
        yield "Some results were longer than the truncated output that the host would have shown.\n"
    if summary.costly_recalls:
        title = "The net saving is negative. These recalls lost the most:"
        headings = ["Original", "Last recall", "Program (filter)", "Recalls", "Cost", "Saved"]
        yield build_table(title, headings, map(_format_recall_row, summary.costly_recalls), text_column_count=3)


def _format_recall_row(recall: CostlyRecall) -> list[str]:
    date = time.strftime("%m-%d %H:%M", time.localtime(recall.time))
    counts = [f"{count:,.0f}" for count in (recall.recall_count, recall.recall_tokens, recall.saved_tokens)]
    return [recall.entry_id, date, f"{recall.program} ({recall.filter_name})".strip(), *counts]


def _render_chart(net_tokens_by_day: dict[str, int]) -> Iterator[RenderableType]:
    """Yield a bar chart of the `_CHART_DAYS` days that end with the last day in `net_tokens_by_day`."""
    last_day = datetime.date.fromisoformat(max(net_tokens_by_day))
    days = (str(last_day - datetime.timedelta(days_ago)) for days_ago in reversed(range(_CHART_DAYS)))
    charted_tokens = {day: net_tokens_by_day.get(day, 0) for day in days if day >= min(net_tokens_by_day)}
    max_tokens = max(map(abs, charted_tokens.values())) or 1
    chart = Table.grid(padding=(0, 2))
    chart.add_column()
    chart.add_column(justify="right")
    for day, net_tokens in charted_tokens.items():
        bar_width = math.ceil(abs(net_tokens) * _MAX_BAR_WIDTH / max_tokens)
        if net_tokens < 0:
            bar = Text("░" * bar_width, "red", no_wrap=True)
        else:
            bar = Text("█" * bar_width, "green", no_wrap=True)
        chart.add_row(day, format_saving(net_tokens), bar)
    yield from (Text("Net tokens by day", "bold"), chart, "")


def _build_filter_table(totals_by_filter: dict[str, Totals]) -> Table:
    rows: list[list[RenderableType]] = []
    for name, totals in totals_by_filter.items():
        counts = [f"{count:,}" for count in (totals.output_count, totals.filtered_count, totals.recall_count)]
        rows.append([name, *counts, format_saving(totals.net_tokens)])
    return build_table("Filters", ["Filter", "Matched", "Acted", "Recalled", "Net tokens"], rows)


def _build_unfiltered_table(totals_by_program: dict[str, Totals]) -> Table:
    headings = ["Program", "Draft a filter (add your arguments)", "Outputs", "Tokens"]
    rows = [
        (program, _format_draft_command(program), f"{totals.output_count:,}", f"{totals.tokens_before:,}")
        for program, totals in totals_by_program.items()
    ]
    return build_table("Largest outputs that no filter took", headings, rows, text_column_count=2)


def _format_draft_command(program: str) -> str:
    """Return the `cgsh new` command that drafts a filter for `program`."""
    name = "-".join(re.findall(r"\w+", program)) or "my"
    return f"cgsh new {name}-noise -- {shlex.quote(program)}"
