"""Selects the filters for a command. For a runner, also selects those whose signature is in the output."""

from cgsh.engine.filters import Catalogue, Filter
from cgsh.engine.line import decode_text
from cgsh.engine.patterns.pattern import Pattern
from cgsh.engine.plan import Plan
from cgsh.shell.command import Command
from cgsh.shell.part import PICKED, QUIET, REQUESTED, SORTED, TOOL, Part
from cgsh.shell.program import Program, unwrap_program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

_OPENING_BYTES = 4096
_OPENING_LINES = 6


class FilterMatch:
    """A selected filter, the reason for selecting it, and the program arguments that its rules test."""

    def __init__(self, matched_filter: Filter, reason: str, args: str) -> None:
        self.filter, self.reason, self.args = matched_filter, reason, args

    def has_arguments(self, pattern: Pattern) -> bool:
        """Return whether `pattern`, one of the filter's own, matches `args`."""
        return _matches_pattern(self.filter, pattern, self.args)


class FilterError(Exception):
    """The filter `name` raised `cause`. Filtering can be retried without that filter."""

    def __init__(self, name: str, cause: Exception) -> None:
        super().__init__(f"{type(cause).__name__}: {cause}")
        self.name = name


class Selection:
    """The filter in `catalogue` that matches each program of `command`, ignoring those in `skipped_names`."""

    def __init__(
        self, command: Command, catalogue: Catalogue, skipped_names: Collection[str], output: bytes = b""
    ) -> None:
        self.command, self.catalogue, self.skipped_names = command, catalogue, skipped_names
        first_lines = decode_text(output[:_OPENING_BYTES]).splitlines()
        self._opening_lines = [line for line in first_lines if line.strip()][:_OPENING_LINES]
        self.program_matches = [self._select_filter(program) for program in command.programs]
        self.filter_matches = [filter_match for filter_match in self.program_matches if filter_match]
        self._match_by_program = dict(zip(command.programs, self.program_matches, strict=True))

    def get_matches(self, part: Part) -> list[FilterMatch | None]:
        """Return the filter match for each program of `part`, or None for a program that has no filter."""
        return [self._match_by_program[program] for program in part.programs]

    def get_kind(self, part: Part) -> int:
        """Return the kind of output that `part` prints, adjusted by its filters' `leave_alone` and `sortable` keys."""
        matches = self.get_matches(part)
        if any(match and match.has_arguments(match.filter.match.leave_alone) for match in matches):
            return REQUESTED
        if part.kind != SORTED:
            return part.kind
        if all(match and match.filter.match.sortable for match in matches):
            return TOOL
        return PICKED

    @property
    def kinds(self) -> set[int]:
        return set(map(self.get_kind, self.command.parts)) - {QUIET}

    @property
    def is_passthrough(self) -> bool:
        """Whether all of the command's output was requested explicitly, and so is not filtered."""
        return self.kinds == {REQUESTED}

    @property
    def is_endless(self) -> bool:
        return any(match.has_arguments(match.filter.match.endless) for match in self.filter_matches)

    def is_read_only(self, has_stdin: bool) -> bool:
        """Return whether a re-run of the command has no side effects and does not depend on the original stdin."""
        matches = self.filter_matches
        return (
            self.command.is_repeatable
            and 0 < len(matches) == len(self.program_matches)
            and all(match.filter.match.read_only for match in matches)
            and not (has_stdin and any(match.filter.match.reads_stdin for match in matches))
            and not any(match.has_arguments(match.filter.match.side_effects) for match in matches)
        )

    def find_by_name(self, name: str, reason: str, args: str = "") -> list[FilterMatch]:
        """Return one match for the filter `name`, or an empty list if that filter is skipped or unknown."""
        if name in self.skipped_names:
            return []
        named_filter = self.catalogue.get(name)
        if not named_filter:
            return []
        return [FilterMatch(named_filter, reason, args)]

    def find_by_signature(self, plan: Plan, args: str = "") -> list[FilterMatch]:
        """Return the filters whose signature matches an open line of `plan`: user-defined first, then by priority."""
        lines = plan.get_open_lines()
        matches = []
        for candidate in self.catalogue.find_by_signature(plan.prefilter):
            if candidate.name in self.skipped_names:
                continue
            try:
                line = candidate.match.signature.find_first(lines)
            except Exception as cause:
                raise FilterError(candidate.name, cause) from cause
            if line:
                matches += self.find_by_name(candidate.name, f"line {line.number} has its signature", args)
        return sorted(
            matches, key=lambda match: (not match.filter.is_user_defined, -(match.filter.match.priority or 0))
        )

    def _select_filter(self, program: Program) -> FilterMatch | None:
        """Return the best match for `program`, ranked by origin, then priority, then command words matched."""
        origins = list(self.catalogue.indexes)
        ranked_matches = []
        openings = "\n".join(map(self._format_opening, (program, *program.wrapper_programs)))
        for candidate in self.catalogue.find_by_program((program.name, program.family), openings):
            if candidate.name in self.skipped_names:
                continue
            if match := self._match_program(candidate, program):
                word_count, reason = match
                rank = (-origins.index(candidate.origin), candidate.match.priority or 0, word_count)
                ranked_matches.append((rank, FilterMatch(candidate, reason, " ".join(program.args))))
        if not ranked_matches:
            return None
        return max(ranked_matches, key=lambda entry: entry[0])[1]

    def _format_opening(self, program: Program) -> str:
        """Return the text in which the `opening` key is searched."""
        return "\n".join([f"$ {program.text}", *self._opening_lines])

    def _match_program(self, candidate: Filter, program: Program) -> tuple[int, str] | None:
        """Return how many command words of `program` the filter `candidate` matches, and why; None for no match."""
        options = candidate.match.value_options
        commands = [command for command in candidate.match.commands if matches_command(program, command, options)]
        if commands:
            longest = max(commands, key=len)
            return len(longest.split()), f"the command runs `{longest}`"
        required_text = ""
        for layer in (program, *program.wrapper_programs):
            if _matches_pattern(candidate, candidate.match.pattern, layer.text, required_text):
                return 0, "the command matches its pattern"
            if _matches_pattern(candidate, candidate.match.opening, self._format_opening(layer), required_text):
                return 0, "the command and the first lines match its pattern"
            # A match on a wrapper must include the program: `^python -m acme` selects acme, but `^uv` does not
            # select every program that `uv run` starts.
            required_text = program.name
        return None


def matches_command(program: Program, command: str, value_options: list[str]) -> bool:
    """Return whether `program` runs `command`, which may be spelt as typed: `./deploy.sh`, `python -m acme`."""
    expected = unwrap_program(command.split())
    return expected.name in (program.name, program.family) and program.has_subcommand(expected.args, value_options)


def _matches_pattern(candidate: Filter, pattern: Pattern, text: str, required_text: str = "") -> bool:
    """Return whether `pattern` has a match in `text` that contains `required_text`. Errors name `candidate`."""
    try:
        match = pattern.search(text)
        return match is not None and required_text in match[0]
    except Exception as cause:
        raise FilterError(candidate.name, cause) from cause
