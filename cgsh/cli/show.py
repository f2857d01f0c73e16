import re
import sys
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import click

from cgsh import config
from cgsh.config.merged import Config
from cgsh.environment import Environment
from cgsh.errors import CgshError
from cgsh.files import read_chunks
from cgsh.ledger.entry_ids import resolve_entry_id
from cgsh.ledger.recording import record_show
from cgsh.ledger.tokens import estimate_tokens
from cgsh.recall.blocks import Block, LineRange, read_blocks
from cgsh.recall.line_selection import number_lines, search_lines, select_ranges
from cgsh.store.entry import Header
from cgsh.store.originals import Store

_SAMPLE_BYTES = 64 * 1024  # the token count is extrapolated from a prefix of this size
_MAX_CONTEXT_LINES = 100_000


def _parse_line_range(_context: click.Context, _parameter: click.Parameter, text: str | None) -> LineRange | None:
    if text is None:
        return None
    if match := re.fullmatch(r"(?P<first>[0-9]{1,15})(?:-(?P<last>[0-9]{0,15}))?", text):
        first, last = int(match["first"]), sys.maxsize
        if not text.endswith("-"):
            last = int(match["last"] or first)
        if 1 <= first <= last:
            return first, last
    raise click.BadParameter("give a range such as 10-40, 10- or 10; lines count from 1")


@click.command()
@click.argument("entry_id", metavar="ID")
@click.option(
    "--item",
    "item_names",
    metavar="NAME",
    multiple=True,
    help="Print only this failing test, or this file of a diff, a search or diagnostics. Can be repeated.",
)
@click.option(
    "--lines",
    "line_range",
    metavar="A-B",
    callback=_parse_line_range,
    help="Print only these lines, numbered as in the markers.",
)
@click.option("--grep", "pattern", metavar="PATTERN", help="Print only the lines that match this regular expression.")
@click.option(
    "--context",
    "-C",
    "context_count",
    metavar="N",
    type=click.IntRange(0, _MAX_CONTEXT_LINES),
    default=0,
    help="With --grep, also print N lines before and after each match.",
)
@click.option("--line-number", "-n", "is_numbered", is_flag=True, help="Print each line's number before it.")
def command(
    entry_id: str,
    item_names: tuple[str, ...],
    line_range: LineRange | None,
    pattern: str | None,
    context_count: int,
    is_numbered: bool,
) -> None:
    """Print a stored original, or a part of it.

    ID is an id from a result's footer, a unique prefix of one, or `last` for this project's latest original.
    """
    if context_count and pattern is None:
        raise click.UsageError("-C needs --grep")
    environment = Environment()
    configuration = config.load_config(environment)
    store = Store(environment, configuration.retention)
    header, original = store.open(resolve_entry_id(entry_id, store))
    if line_range and line_range[1] < header.first_line:
        raise CgshError(f"{header.id} starts at line {header.first_line}; earlier lines came in an earlier batch")
    with original:
        blocks: Iterable[Block] = read_blocks(original, header.first_line, split_long_lines=pattern is None)
        if item_names:
            blocks = _select_items(blocks, item_names, header, original, environment, configuration)
        if line_range:
            blocks = select_ranges(blocks, [line_range])
        if pattern is not None:
            chunks = search_lines(blocks, pattern, context_count, is_numbered)
        elif is_numbered:
            chunks = number_lines(blocks)
        elif item_names or line_range:
            chunks = (block.data for block in blocks)
        else:
            chunks = read_chunks(original, header.size)
        if not _print_and_record(chunks, header.id, environment):
            raise CgshError(_describe_empty_selection(header.id, pattern, bool(item_names)))


def _select_items(
    blocks: Iterable[Block],
    names: tuple[str, ...],
    header: Header,
    original: BinaryIO,
    environment: Environment,
    configuration: Config,
) -> Iterator[Block]:
    """Yield the parts of `blocks`, which have not been read from `original` yet, that hold the items `names`."""
    from cgsh import catalogue
    from cgsh.engine.call import Call
    from cgsh.engine.settings import Settings
    from cgsh.named_files import read_named_files
    from cgsh.recall.item_search import ItemSearch

    start_offset = original.tell()

    def read_from_start() -> Iterator[Block]:
        original.seek(start_offset)
        return read_blocks(original, header.first_line)

    call = Call(header.command, header.exit_code, first_line=header.first_line)
    call.files = read_named_files(call, environment)
    # The default preset, since `lossless` skips some of the rules that parse items.
    settings = Settings(disabled_filters=configuration.settings.disabled_filters)
    search = ItemSearch(call, read_from_start, catalogue.load_catalogue(environment), settings)
    ranges = search.find_ranges(names)
    original.seek(start_offset)
    yield from select_ranges(blocks, ranges)
    sys.stdout.flush()
    for _, last in ranges:
        if last in search.excerpt_ends:
            click.echo(f"[the report may continue: `cgsh show {header.id} --lines {last + 1}-`]", err=True)


def _print_and_record(chunks: Iterable[bytes], entry_id: str, environment: Environment) -> int:
    """Print `chunks`, charge them to the original `entry_id` in the ledger, and return their size in bytes."""
    sample, written_bytes = bytearray(), 0
    try:
        for chunk in chunks:
            if len(sample) < _SAMPLE_BYTES:
                sample += chunk
            written_bytes += sys.stdout.buffer.write(chunk)
        sys.stdout.flush()
    finally:  # the recall cost a step even if it failed, or if `| head` closed the pipe
        record_show(entry_id, estimate_tokens(bytes(sample)) * written_bytes // max(len(sample), 1), environment)
    return written_bytes


def _describe_empty_selection(entry_id: str, pattern: str | None, has_items: bool) -> str:
    if pattern and "\\|" in pattern:
        return f"no line of {entry_id} matches; as in grep -E, write a|b for either, not a\\|b"
    if pattern:
        return f"no line of {entry_id} matches"
    if has_items:
        return "no line of --item is within --lines"
    return f"{entry_id} ends before that line"
