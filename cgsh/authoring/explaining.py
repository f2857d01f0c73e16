"""Describes what the engine did with an output, and why. Each `describe_` generator yields lines of a report."""

from collections.abc import Iterator

from cgsh.catalogue.active import ActiveCatalogue
from cgsh.config.merged import Config
from cgsh.engine import guard
from cgsh.engine.result import FILTERED, Result
from cgsh.engine.selection import FilterMatch
from cgsh.engine.size import VERBATIM_LINES
from cgsh.shell.command import Command
from cgsh.shell.part import PICKED

_MAX_TEXT_LENGTH = 200
_VERBATIM_REASONS = {
    guard.SHORT: f"it has under {VERBATIM_LINES} lines",
    guard.ASKED_FOR: "the command asks for exact text, such as a file, a help page or a list",
    guard.SMALL_SAVING: f"it saves under {guard.MIN_FRACTION_SAVED:.0%} or {guard.MIN_CHARACTERS_SAVED} characters",
}


def describe_command(command_line: str, command: Command) -> Iterator[str]:
    program_names = ", ".join(dict.fromkeys(program.name for program in command.programs))
    yield f"Command:  {_shorten_text(command_line)}"
    yield f"Programs: {_shorten_text(program_names) or 'none that prints much'}"
    if any(part.kind == PICKED for part in command.parts):
        yield "Lines that a later stage of a pipeline picked all stay."
    if not command.is_single_program:
        yield "It is a pipeline or a list, so its exit status counts as unknown."


def describe_filter_matches(filter_matches: list[FilterMatch]) -> Iterator[str]:
    if not filter_matches:
        yield "Filters:  none by command; the output's signature decides, or else `generic`"
        return
    yield "Filters:"
    for filter_match in {match.filter.name: match for match in filter_matches}.values():
        matched_filter = filter_match.filter
        source = matched_filter.origin
        if matched_filter.is_user_defined:
            source = matched_filter.definition["path"]
        yield f"  {matched_filter.name} ({source}): {filter_match.reason}"


def describe_ignored_files(filters: ActiveCatalogue, configuration: Config) -> Iterator[str]:
    for problem in filters.problems + configuration.find_problems(filters):
        yield from (f"Ignored:  {escape_unprintable(line)}" for line in problem.split("\n"))
    for path in filters.untrusted_paths + configuration.untrusted_paths:
        yield f"Ignored:  {escape_unprintable(path)} is untrusted; read it, then run `cgsh trust`"


def describe_verdict(result: Result, original_size: int) -> Iterator[str]:
    for filter_name, failure in result.filter_errors.items():
        yield f"Skipped:  the filter {filter_name} failed ({failure})"
    for violation in result.violations:
        yield f"Rejected: {escape_unprintable(repr(violation))}"
        yield f"Fallback: {violation.fallback}"
    if result.verdict == FILTERED and result.text:
        yield f"Guard:    the verdict is filtered: {original_size:,} bytes become {len(result.text):,}"
    else:
        yield f"Guard:    the verdict is verbatim: {get_verbatim_reason(result.verdict)}"


def get_verbatim_reason(verdict: str) -> str:
    """Return a phrase that explains why an output with `verdict` is printed unchanged."""
    return _VERBATIM_REASONS.get(verdict, verdict)


def escape_unprintable(text: str) -> str:
    """Return `text` with each unprintable character replaced by its Python escape sequence."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def _shorten_text(text: str) -> str:
    if len(text) <= _MAX_TEXT_LENGTH:
        return text
    return f"{text[:_MAX_TEXT_LENGTH]}..."
