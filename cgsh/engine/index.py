"""Builds the look-up index for filters, as plain data that can be cached. A call loads only the filters it selects."""

import marshal
from collections.abc import Iterator

from cgsh.engine.json_schema import Table
from cgsh.engine.patterns.literals import RequiredLiterals, get_longest_literal, parse_required_literals
from cgsh.engine.patterns.pattern import to_list
from cgsh.shell.program import unwrap_program

_MAX_REQUIREMENTS = 3  # each costs a pass over the output
_MAX_SIGNATURE_REQUIREMENTS = 2


def build_index(definitions: dict[str, Table]) -> Table:
    """Return the index for `definitions`, which maps filter names to parsed filter files. Its keys are:

    bulk: the marshalled definitions, concatenated, without their tests.
    filters: for each filter name, the byte range of its definition in `bulk`.
    programs: for each program name, the filters that list the program in `commands`.
    signatures: for each word, the (required literals, filter name) of the signatures that require the word.
    patterned: a (required literal, filter name) for each `pattern` and `opening`.
    """
    index: Table = {"filters": {}, "programs": {}, "signatures": {}, "patterned": [], "bulk": bytearray()}
    for name, definition in definitions.items():
        match = definition.get("match", {})
        sources = _walk_strings([match, definition.get("output"), definition.get("rule")])
        requirements = {source: parse_required_literals(source) for source in sources}
        literals = {
            source: (get_longest_literal(required), required[:_MAX_REQUIREMENTS])
            for source, required in requirements.items()
            if required
        }
        runtime_definition = {key: value for key, value in definition.items() if key != "test"}
        start = len(index["bulk"])
        index["bulk"] += marshal.dumps({**runtime_definition, "literals": literals})
        index["filters"][name] = (start, len(index["bulk"]))
        for program in dict.fromkeys(unwrap_program(command.split()).name for command in match.get("commands", ())):
            index["programs"].setdefault(program, []).append(name)
        for signature in to_list(match.get("signature", ())):
            word = _find_required_word(requirements[signature])
            index["signatures"].setdefault(word, []).append(
                (requirements[signature][:_MAX_SIGNATURE_REQUIREMENTS], name)
            )
        for source in _walk_strings([match.get("pattern"), match.get("opening")]):
            index["patterned"].append((get_longest_literal(requirements[source]), name))
    return index


def _find_required_word(required_literals: RequiredLiterals) -> str:
    """Return the longest word that is delimited by spaces in every matching line, or "" if there is none."""
    literals = (alternatives[0] for alternatives in required_literals if len(alternatives) == 1)
    words = (word for literal in literals for word in literal.replace("\n", " ").split(" ")[1:-1])
    return max((word for word in words if word.split() == [word]), key=len, default="")


def _walk_strings(value: object) -> Iterator[str]:
    """Yield every string nested in `value`. Any of the strings may be a regular expression."""
    match value:
        case str():
            yield value
        case dict():
            yield from _walk_strings(list(value.values()))
        case list():
            for element in value:
                yield from _walk_strings(element)
