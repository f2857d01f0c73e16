import json
from collections.abc import Iterator
from pathlib import Path

import click
from rich.console import Console, RenderableType
from rich.progress import DownloadColumn, Progress
from rich.text import Text

from cgsh import catalogue, config
from cgsh.authoring.explaining import escape_unprintable
from cgsh.cli._report import build_table, describe_assumptions, format_dollars, format_saving, print_report
from cgsh.config.prices import serialize_prices
from cgsh.environment import Environment
from cgsh.hosts.claude import locations as claude
from cgsh.hosts.codex import locations as codex
from cgsh.replay.outcomes import PresetOutcome, Replay
from cgsh.replay.transcript_files import find_transcripts, read_transcript
from cgsh.transcripts.codex import CombinedReader

_MAX_FILTER_ROWS = 10
_MAX_HIDDEN_STRING_ROWS = 20


@click.command()
@click.argument("paths", metavar="[TRANSCRIPT]...", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the statistics as JSON.")
def command(paths: tuple[Path, ...], as_json: bool) -> None:
    """Estimate the saving on past Claude Code and Codex sessions.

    Give transcript files or directories; by default, all of your transcripts are read. Nothing is run or recorded.
    """
    environment = Environment()
    transcripts = find_transcripts(paths or _get_default_directories(environment))
    configuration = config.load_config(environment)
    replay = Replay(catalogue.load_catalogue(environment), configuration.settings, configuration.prices)
    reader = CombinedReader()
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), DownloadColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Reading transcripts", total=sum(path.stat().st_size for path in transcripts))
        for path in transcripts:
            replay.add_session(read_transcript(path, reader, lambda byte_count: progress.advance(task, byte_count)))
    if as_json:
        click.echo(json.dumps(_serialize_replay(replay, reader, len(transcripts)), indent=2))
    else:
        print_report(_render_report(replay, reader, len(transcripts)))


def _get_default_directories(environment: Environment) -> tuple[Path, ...]:
    return (
        Path(claude.get_config_dir(environment), "projects"),
        Path(codex.get_config_dir(environment), "sessions"),
        Path(codex.get_config_dir(environment), "archived_sessions"),
    )


def _compute_output_share(replay: Replay, outcome: PresetOutcome) -> float:
    """Return the fraction of all shell output that `outcome` saves."""
    return outcome.saved_tokens / max(replay.shell_tokens, 1)


def _compute_bill_share(replay: Replay, outcome: PresetOutcome) -> float | None:
    """Return the fraction of the bill that `outcome` saves, or None if the transcripts record no usage."""
    if not replay.bill_dollars:
        return None
    return replay.prices.convert_to_dollars(outcome.saved_tokens) / replay.bill_dollars


def _serialize_replay(replay: Replay, reader: CombinedReader, transcript_count: int) -> dict[str, object]:
    """Return the `--json` report. Its keys are public."""
    presets = {preset: _serialize_outcome(replay, outcome) for preset, outcome in replay.outcomes.items()}
    return {
        "transcripts": transcript_count,
        "malformed_lines": reader.malformed_line_count,
        "oversized_lines": reader.oversized_line_count,
        "calls": replay.call_count,
        "long_calls": replay.long_call_count,
        "shell_tokens": replay.shell_tokens,
        "bill_dollars": replay.bill_dollars or None,
        "preset": replay.settings.preset,
        **presets[replay.settings.preset],
        "presets": presets,
        "assumptions": serialize_prices(replay.prices),
    }


def _serialize_outcome(replay: Replay, outcome: PresetOutcome) -> dict[str, object]:
    return {
        "filtered": outcome.filtered_count,
        "saved_tokens": outcome.saved_tokens,
        "recalls": outcome.recall_count,
        "net_tokens": outcome.net_tokens,
        "saved_by_filter": outcome.saved_tokens_by_filter,
        "hidden": [
            {"string": hidden.text, "filter": hidden.filter_name, "command": hidden.command}
            for hidden in outcome.hidden_strings
        ],
        "share_of_output": _compute_output_share(replay, outcome),
        "share_of_bill": _compute_bill_share(replay, outcome),
    }


def _render_report(replay: Replay, reader: CombinedReader, transcript_count: int) -> Iterator[RenderableType]:
    preset = replay.settings.preset
    outcome = replay.outcomes[preset]
    share_text = f" tokens, {_compute_output_share(replay, outcome):.0%} of shell output, with the preset {preset}"
    yield Text.assemble("Would have saved ", format_saving(outcome.saved_tokens), share_text, style="bold")
    yield (
        f"Transcripts: {transcript_count:,}. "
        f"Shell calls: {replay.call_count:,}, of which {replay.long_call_count:,} were long."
    )
    if replay.bill_dollars:
        yield f"Estimated bill: {format_dollars(replay.bill_dollars)}"
    else:
        yield "Estimated bill: unknown, since no usage is recorded"
    if reader.malformed_line_count or reader.oversized_line_count:
        yield f"Skipped lines: {reader.malformed_line_count:,} malformed, {reader.oversized_line_count:,} over 8 MB"
    yield ""
    headings = ["Preset", "Saved", "Of output", "Of bill", "Recalls", "Net tokens"]
    yield build_table("Presets", headings, (_build_preset_row(replay, name) for name in replay.outcomes))
    if largest_savings := outcome.saved_tokens_by_filter.most_common(_MAX_FILTER_ROWS):
        yield build_table("Filters", ["Filter", "Saved"], [(name, f"{tokens:,}") for name, tokens in largest_savings])
    if hidden_strings := outcome.hidden_strings[:_MAX_HIDDEN_STRING_ROWS]:
        rows = [[escape_unprintable(cell[:80]) for cell in hidden] for hidden in hidden_strings]
        title = "Used by the agent, but would have been hidden (--json lists more)"
        yield build_table(title, ["String", "Filter", "Command"], rows, text_column_count=3)
    else:
        yield "Nothing that the agent went on to use would have been hidden.\n"
    recall_assumption = "A recall is assumed where one of the next three calls uses a hidden string."
    yield Text(f"{recall_assumption} {describe_assumptions(replay.prices)}", "dim")


def _build_preset_row(replay: Replay, preset: str) -> list[RenderableType]:
    outcome = replay.outcomes[preset]
    bill_share = _compute_bill_share(replay, outcome)
    return [
        preset,
        f"{outcome.saved_tokens:,}",
        f"{_compute_output_share(replay, outcome):.1%}",
        "unknown" if bill_share is None else f"{bill_share:.1%}",
        f"{outcome.recall_count:,}",
        format_saving(outcome.net_tokens),
    ]
