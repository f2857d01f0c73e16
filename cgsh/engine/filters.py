"""Filter definitions and their catalogue. A definition is deserialised only when a command selects it."""

import marshal

from cgsh.engine import keys
from cgsh.engine.json_schema import Table
from cgsh.engine.patterns.pattern import Pattern, RegexTimeout
from cgsh.engine.patterns.prefilter import LiteralPrefilter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

BUILT_IN = "built-in"


class Match(keys.Options):
    commands = keys.Texts("Each entry is a program, or a program and its subcommand: `pytest`, `git diff`.")
    value_options = keys.Texts("Options before the subcommand that take a value, such as `--namespace`.")
    pattern = keys.Patterns("Selects the filter by the program's name and arguments, if `commands` is not enough.")
    opening = keys.Patterns(
        "Selects the filter by the start of the output. Searched in one text: `$ COMMAND`, then the first six lines"
        " that are not blank."
    )
    signature = keys.Patterns("A line that only this tool prints. Selects the filter when a runner starts the tool.")
    priority = keys.Number("Among matching filters, the one with the higher priority comes first.", signed=True)
    runner = keys.Flag("The program runs other tools, so signatures select further filters.")
    wraps = keys.Text(
        "For a runner that always runs one tool, the name of that tool's filter. It then applies to every task, with or"
        " without its signature."
    )
    sortable = keys.Flag("The lines are independent, so the filter also applies after a plain `| sort`.")
    leave_alone = keys.Patterns("If this pattern matches the arguments, as `--json` might, the output is not filtered.")
    endless = keys.Patterns("Arguments with which the program does not exit; `cg-run` streams its output unfiltered.")
    read_only = keys.Flag("The command changes nothing, so the footer may offer to run it again unfiltered.")
    side_effects = keys.Patterns("Arguments with which a `read_only` command does have side effects.")
    reads_stdin = keys.Flag("The program may read stdin, so no re-run is offered if stdin was a pipe or a file.")
    incomplete = keys.Patterns(
        "A shown line, or the first line of a failure or diagnostic, that means that the tool skipped part of its work."
        " Such a run is not compared with another. Common phrases, such as `stopping after`, need no entry."
    )
    incremental = keys.Flag(
        "The tool skips unchanged files, or stops at the first file with an error. Two runs are compared only if the"
        " same files have diagnostics."
    )


class Output(keys.Options):
    first_line = keys.Patterns("The line that starts a run of the tool. Takes effect together with `last_line`.")
    last_line = keys.Patterns("The line that ends a run. No other command prints between `first_line` and this line.")
    every_line = keys.Patterns("Matches each line that the tool prints, except its error messages.")
    if_args = keys.Patterns("The keys of this table apply only if this pattern matches the command's arguments.")
    unless_args = keys.Patterns("The keys of this table do not apply if this pattern matches the command's arguments.")


class Filter:
    def __init__(self, name: str, origin: str, definition: Table) -> None:
        self.name, self.origin, self.definition = name, origin, definition
        self.match = Match(definition.get("match", {}), self.create_pattern)
        self.output = Output(definition.get("output", {}), self.create_pattern)
        self.is_user_defined = origin != BUILT_IN
        self._timeout: RegexTimeout | None = None
        if self.is_user_defined:
            self._timeout = RegexTimeout()

    def create_pattern(self, sources: str | Sequence[str]) -> Pattern:
        """Return a pattern for the regular expressions `sources`. A user's filter has one timeout for all patterns."""
        return Pattern(sources, self._timeout, self.definition.get("literals", {}))


class Catalogue:
    """Looks up filters in `indexes`, which maps each origin to an index built by `cgsh.engine.index`.

    An earlier origin takes precedence, both for a filter name and for a command.
    """

    def __init__(self, indexes: dict[str, Table]) -> None:
        self.indexes = indexes

    def get(self, name: str) -> Filter | None:
        for origin, index in self.indexes.items():
            if name in index["filters"]:
                start, stop = index["filters"][name]
                return Filter(name, origin, marshal.loads(index["bulk"][start:stop]))
        return None

    def __iter__(self) -> Iterator[Filter]:
        return self._load_filters([name for index in self.indexes.values() for name in index["filters"]])

    def find_by_program(self, program_names: Sequence[str], text: str) -> Iterator[Filter]:
        """Return the filters that list one of `program_names`, or whose `pattern` or `opening` may match `text`."""
        names = []
        for index in self.indexes.values():
            names += [name for program in program_names for name in index["programs"].get(program, ())]
            names += [name for literal, name in index["patterned"] if literal in text]
        return self._load_filters(names)

    def find_by_signature(self, prefilter: LiteralPrefilter) -> Iterator[Filter]:
        """Return the filters whose signature may match one of the lines of `prefilter`."""
        names = []
        for index in self.indexes.values():
            signatures = index["signatures"]
            entries = (entry for word in prefilter.filter_words(signatures) for entry in signatures[word])
            names += sorted(name for required_literals, name in entries if prefilter.satisfies(required_literals))
        return self._load_filters(names)

    def _load_filters(self, names: list[str]) -> Iterator[Filter]:
        return filter(None, map(self.get, dict.fromkeys(names)))
