"""Facts: what an agent needs from an output. Their patterns are lenient, so that no tool's layout is favoured."""

import posixpath
import re
from dataclasses import dataclass

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_FILE_NAME = r"\w\.(?:py|[jt]s|go|rs|[ch]|sh|java)\b"


@dataclass(frozen=True)
class Fact:
    label: str
    pattern: str


def make_text_fact(words: str) -> Fact:
    """Return a fact that matches `words` with any spacing, but not inside longer words."""
    return Fact(words, rf"(?<![A-Za-z0-9]){re.escape(_normalize_text(words))}(?![A-Za-z0-9])")


def make_number_fact(value: int) -> Fact:
    return Fact(str(value), rf"(?<!\d){value}(?!\d)")


def make_file_fact(path: str) -> Fact:
    """Return a fact that matches the base name of `path`. The generators never use a base name twice."""
    return make_text_fact(posixpath.basename(path))


def make_location_fact(path: str, line_number: int) -> Fact:
    """Return a fact that matches `line_number` after the base name of `path` and before any other file name."""
    name = posixpath.basename(path)
    return Fact(
        f"{path}:{line_number}", rf"{re.escape(name)}(?:(?!{_FILE_NAME}).)*?{make_number_fact(line_number).pattern}"
    )


def find_facts(output: str, facts: list[Fact]) -> list[Fact]:
    """Return the distinct `facts` that occur in `output`."""
    normalized_output = _normalize_text(output)
    return [fact for fact in dict.fromkeys(facts) if re.search(fact.pattern, normalized_output)]


def _normalize_text(output: str) -> str:
    """Return `output` without colour codes, and with one space for each run of whitespace."""
    return " ".join(_COLOUR.sub("", output).split())
