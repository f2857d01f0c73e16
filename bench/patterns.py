"""Print the built-in patterns that backtrack most, as a Markdown table: `python -m bench.patterns`.

Built-in patterns run without a timeout, so each is tested on lines generated from its own syntax. A line has text that
the pattern matches, with one piece repeated up to the maximum line length, and a suffix that makes the match fail.
"""

import re
import signal
import statistics
import time
from re import _parser as syntax

from bench.filters import load_built_in_filters
from cgsh.actions.registry import get_action_name, load_action
from cgsh.catalogue.schema import CONDITION_KEYS, MATCH_KEYS, SCOPE_KEYS
from cgsh.engine.patterns.literals import find_required_literal
from cgsh.engine.patterns.pattern import MAX_RECOGNISED_LINE_LENGTH, to_list

REPORTED_PATTERN_COUNT = 10
TIMEOUT_SECONDS = 1
SHORT_LINE_LENGTH = 300  # all lines are tried at this length, and the slowest few at full length
CHARACTERS = "a1 A/.:-\t"
FAILING_SUFFIXES = ("", "\0", " \0 ", "\0 {}", " {}\0")


def list_built_in_patterns():
    """Yield the source of each built-in pattern with the name of its filter."""
    for built_in in load_built_in_filters():
        tables = [(built_in.match.table, MATCH_KEYS)]
        for rule in built_in.definition.get("rule", ()):
            if "use" in rule:
                tables.append((rule, CONDITION_KEYS))
            else:
                tables.append(
                    (rule, CONDITION_KEYS | SCOPE_KEYS | load_action(get_action_name(rule)).Options.get_schema())
                )
        for table, keys in tables:
            for key in (key for key in table if keys.get(key, {}).get("format") == "regex"):
                yield from ((source, built_in.name) for source in to_list(table[key]))


def generate_match(tree, preferred_character, branch_index):
    """Yield the characters of a text that the parsed pattern `tree` matches, with None before and after each repeat.

    Use `preferred_character` wherever the pattern allows it, and alternative `branch_index` of each branch.
    """
    for operation, value in tree:
        name = str(operation)
        if name == "LITERAL":
            yield chr(value)
        elif name in ("ANY", "IN", "NOT_LITERAL"):
            character_pattern = re._compiler.compile(syntax.SubPattern(tree.state, [(operation, value)]))
            candidates = [preferred_character, *CHARACTERS]
            if name == "IN":
                candidates += [chr(item) for kind, item in value if str(kind) == "LITERAL"]
            yield next(filter(character_pattern.match, candidates), "?")
        elif name == "SUBPATTERN":
            yield from generate_match(value[-1], preferred_character, branch_index)
        elif name == "BRANCH":
            yield from generate_match(value[1][branch_index % len(value[1])], preferred_character, branch_index)
        elif name.endswith("_REPEAT"):
            yield None
            yield from list(generate_match(value[2], preferred_character, branch_index)) * max(value[0], 1)
            yield None


def generate_stress_inputs(source):
    """Return inputs that may make the pattern `source` backtrack, each as (prefix, repeated text, suffix)."""
    tree, literal, stress_inputs = syntax.parse(source), find_required_literal(source), set()
    for branch_index, preferred_character in enumerate(dict.fromkeys(CHARACTERS + "".join(re.findall(r"\W", source)))):
        pieces = "".join(piece or "\n" for piece in generate_match(tree, preferred_character, branch_index)).split("\n")
        pieces = [piece for piece in pieces if piece]
        for start in range(len(pieces)):
            stops = set(range(start + 1, min(start + 4, len(pieces) + 1)))
            if start == 0:
                stops.add(len(pieces) - 1)
            for stop in stops:
                repeated_text = "".join(pieces[start:stop])
                if repeated_text:
                    stress_inputs |= {
                        ("".join(pieces[:start]), repeated_text, suffix.format(literal)) for suffix in FAILING_SUFFIXES
                    }
    return sorted(stress_inputs)


def time_search(search, literal, stress_input, length):
    """Return the CPU seconds of `search` on `stress_input`, expanded to `length` characters.

    Return 0 if the line lacks `literal`, because cgsh then skips the pattern. Return infinity on a timeout.
    """
    prefix, repeated_text, suffix = stress_input
    line = prefix + repeated_text * ((length - len(prefix + suffix)) // len(repeated_text)) + suffix
    if literal not in line:
        return 0
    start_time = time.thread_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, TIMEOUT_SECONDS)
    try:
        search(line)
    except TimeoutError:
        return float("inf")
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.thread_time() - start_time


def find_worst_case(source):
    """Return the CPU seconds of the slowest stress input for the pattern `source`, and that input."""
    search, literal, timings = re.compile(source).search, find_required_literal(source), []
    for stress_input in generate_stress_inputs(source):
        timings.append((time_search(search, literal, stress_input, SHORT_LINE_LENGTH), stress_input))
        if timings[-1][0] > TIMEOUT_SECONDS / 20:
            break
    slowest = [stress_input for _, stress_input in sorted(timings)[-2:]]
    return max(
        ((time_search(search, literal, candidate, MAX_RECOGNISED_LINE_LENGTH), candidate) for candidate in slowest),
        default=(0, ()),
    )


def raise_timeout(*_):
    raise TimeoutError


def main():
    signal.signal(signal.SIGVTALRM, raise_timeout)
    results = sorted(
        (*find_worst_case(source), name, source) for source, name in dict(list_built_in_patterns()).items()
    )
    print(
        f"| Filter | Pattern | Repeated part | One line of {MAX_RECOGNISED_LINE_LENGTH:,} characters |"
        "\n|---|---|---|--:|"
    )
    for seconds, (_, repeated_text, _), name, source in results[: -REPORTED_PATTERN_COUNT - 1 : -1]:
        cells = [name, f"`{source[:60]}`", f"`{repeated_text!r}`", f"{1000 * seconds:.1f} ms"]
        print("|", " | ".join(cell.replace("|", r"\|") for cell in cells), "|")
    print(f"| Median of {len(results):,} | | | {1000 * statistics.median(result[0] for result in results):.2f} ms |")


if __name__ == "__main__":
    main()
