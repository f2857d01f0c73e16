import io
import select
import sys
from collections.abc import Iterator
from typing import BinaryIO

import click

from cgsh import catalogue, config
from cgsh.authoring import explaining, line_report
from cgsh.cli._outputs import join_command_line
from cgsh.engine import guard
from cgsh.engine.call import Call
from cgsh.engine.size import HUGE_BYTES
from cgsh.environment import Environment
from cgsh.filtering.shrink import shrink_output
from cgsh.ledger.back_off import describe_back_off
from cgsh.ledger.entry_ids import LAST, resolve_entry_id
from cgsh.named_files import read_named_files
from cgsh.pipeline import read_output
from cgsh.store.entry import ID_DIGITS, is_id, is_id_prefix
from cgsh.store.originals import Store

_STDIN_TIMEOUT_SECONDS = 3
_MIN_PREFIX_DIGITS = 4  # a shorter word, such as `cc` or `dd`, is a command


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("arguments", metavar="ID | COMMAND...", nargs=-1)
@click.option("--command", "command_line", metavar="STR", help="The command line, as for `cgsh filter`.")
@click.option("--exit-code", type=int, help="The exit status of the command whose output is on stdin.")
@click.option("--all", "show_all", is_flag=True, help="List every line, with the rule that handled it.")
def command(arguments: tuple[str, ...], command_line: str | None, exit_code: int | None, show_all: bool) -> None:
    """Show which filters apply, and what each rule does.

    Give a stored id as for `cgsh show`, or a command. The command is not run: pipe its output to stdin to see how each
    line is filtered. Without --command, the wait for that output times out after 3 seconds.
    """
    if bool(arguments) == bool(command_line):
        raise click.UsageError("give one stored id or one command, such as `cgsh explain git diff`")
    environment = Environment()
    store = Store(environment, config.load_config(environment).retention)
    if arguments and arguments[1:] in ((), ("--all",)) and _is_entry_reference(arguments[0], store):
        header, original = store.open(resolve_entry_id(arguments[0], store))
        call, size = Call(header.command, header.exit_code, first_line=header.first_line), header.size
        show_all |= len(arguments) > 1
    else:
        call = Call(command_line or join_command_line(arguments), exit_code)
        original = _read_piped_output(None if command_line else _STDIN_TIMEOUT_SECONDS)
        size = original.tell()
        original.seek(0)
    with original:
        lines = _explain_output(call, original, size, environment, show_all)
        click.echo("\n".join(map(explaining.escape_unprintable, lines)).encode(errors="replace"))


def _is_entry_reference(word: str, store: Store) -> bool:
    if word == LAST or is_id(word):
        return True
    return is_id_prefix(word) and len(word) >= _MIN_PREFIX_DIGITS and bool(store.find_ids(word))


def _read_piped_output(timeout_seconds: float | None) -> BinaryIO:
    """Return a copy of stdin, positioned at its end.

    The copy is empty if no data arrives in `timeout_seconds`, since some harnesses never close stdin.
    """
    if not sys.stdin or sys.stdin.isatty():
        return io.BytesIO()
    if not select.select([sys.stdin], [], [], timeout_seconds)[0]:
        click.echo("No output came on stdin. To wait for it, give the command with --command.", err=True)
        return io.BytesIO()
    copy: BinaryIO = io.BytesIO()
    start = sys.stdin.buffer.read(HUGE_BYTES)
    if len(start) < HUGE_BYTES:
        copy.write(start)
        return copy
    import shutil
    import tempfile

    copy = tempfile.TemporaryFile()  # noqa: SIM115
    copy.write(start)
    shutil.copyfileobj(sys.stdin.buffer, copy)
    return copy


def _explain_output(
    call: Call, original: BinaryIO, size: int, environment: Environment, show_all: bool
) -> Iterator[str]:
    """Yield the lines of the report on the next `size` bytes of `original`: a summary, then the output's lines."""
    configuration, filters = config.load_config(environment), catalogue.load_catalogue(environment)
    output, digest = read_output(original, size, call.first_line)
    call.files = read_named_files(call, environment)
    result = shrink_output(call, output, filters, configuration.settings, digest[:ID_DIGITS])
    yield from explaining.describe_command(call.command, call.get_parsed_command())
    yield f"Preset:   {configuration.settings.preset}"
    yield from explaining.describe_filter_matches(result.filter_matches)
    for filter_name, end_time in configuration.backed_off.items():
        yield f"Note:     {describe_back_off(filter_name, end_time)}"
    yield from explaining.describe_ignored_files(filters, configuration)
    if size or result.verdict != guard.SHORT:
        yield from explaining.describe_verdict(result, size)
    if result.plan:
        yield from line_report.summarize_rules(result.plan)
        yield ""
        yield from line_report.describe_lines(result.plan, show_all)
