"""Infers from their arguments what the common text tools do with their input lines."""

from cgsh.shell.lexer import is_literal
from cgsh.shell.program import Program

GREP_PROGRAMS = {"grep", "egrep", "fgrep", "rg", "ag"}

_COUNT_OPTIONS = ("-n", "-c", "--lines", "--bytes")
_FILE_FILTER_OPTIONS = ("--include=", "--exclude=", "--exclude-dir=", "--glob=")
_NO_LINE_OPTIONS = ("--files", "--count", "--quiet", "--name-only")
_REGEX_METACHARACTERS = "\\[]()*+?{}^$"


class LineSlices:
    """The line ranges that `head`, `tail` or `sed -n` selects."""

    def __init__(self, program: str, slices: list[slice], max_lines: int | None) -> None:
        self.program, self.slices = program, slices
        self.max_lines = max_lines  # None if a range extends to the end of the input

    def select_lines(self, lines: list[str]) -> list[str]:
        numbers = sorted(number for line_range in self.slices for number in range(len(lines))[line_range])
        return [lines[number] for number in numbers]


def get_operands(program: Program) -> list[str]:
    """Return the file arguments of the text tool `program`."""
    paths, args = [], iter(program.args)
    for arg in args:
        if arg in _COUNT_OPTIONS and program.name in ("head", "tail"):
            next(args, None)
        elif arg == "+" or not arg.startswith(("-", "+")):
            paths.append(arg)
    if program.name == "sed":
        return paths[1:]  # the first is the script
    return paths


def parse_line_slices(program: Program) -> LineSlices | None:
    """Return the line ranges that `program` selects, or None if it is not a recognised `head`, `tail` or `sed -n`."""
    if program.name == "sed" and program.args[:1] == ["-n"] and len(get_operands(program)) == len(program.args) - 2:
        return _parse_sed_slices(program.args[1])
    if program.name not in ("head", "tail"):
        return None
    count = "".join(program.args[: len(program.args) - len(get_operands(program))]) or "-10"
    option = next((name for name in ("--lines=", "--lines", "-n", "-") if count.startswith(name)), "")
    count = count.removeprefix(option)
    if _is_number(count):
        line_count = int(count)
        if program.name == "head" or not line_count:
            return LineSlices(program.name, [slice(line_count)], line_count)
        return LineSlices(program.name, [slice(-line_count, None)], line_count)
    if program.name == "tail" and count[:1] == "+" and _is_number(count[1:]):
        return LineSlices("tail", [slice(max(int(count) - 1, 0), None)], None)
    return None


def get_byte_limit(program: Program) -> int | None:
    """Return N if `program` is `head -c N` or `tail -c N`, and otherwise None."""
    if program.name not in ("head", "tail"):
        return None
    count = "".join(program.args[: len(program.args) - len(get_operands(program))]).removeprefix("-c")
    if _is_number(count) and program.args[0].startswith("-c"):
        return int(count)
    return None


def _parse_sed_slices(script: str) -> LineSlices | None:
    slices = []
    for command in filter(None, script.replace(" ", "").split(";")):
        first, comma, last = command.removesuffix("p").partition(",")
        if not comma:
            last = first
        if not (command.endswith("p") and _is_number(first) and int(first) and (_is_number(last) or last == "$")):
            return None
        slices.append(slice(int(first) - 1, None if last == "$" else max(int(first), int(last))))
    if not all(line_range.stop for line_range in slices):
        return LineSlices("sed", slices, None)
    return LineSlices("sed", slices, sum(line_range.stop - line_range.start for line_range in slices))


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 10


def is_line_numbering(program: Program) -> bool:
    """Return whether `program` prefixes every line with its number and a tab."""
    options = [arg for arg in program.args if arg.startswith("-")]
    return (program.name, options) in (("nl", ["-ba"]), ("cat", ["-n"]))


def is_trim_only(program: Program) -> bool:
    """Return whether the pipeline stage `program` only removes text, keeping the order of the rest.

    A `grep` that selects matching lines does not qualify; `grep -v` does.
    """
    if program.name in GREP_PROGRAMS:
        flags = _get_flags(program)
        return "v" in flags and not flags.strip("vEFPiwxea") and len(get_operands(program)) <= max(flags.count("e"), 1)
    if program.name == "cut":
        start, _, width = "".join(program.args).rpartition("-")
        return start in ("-c1", "-c", "-b1", "-b") and _is_number(width)
    if program.name == "sed":
        return bool(parse_line_slices(program)) and not get_operands(program)
    passes_all = program.name in ("cat", "head", "tail", "less", "more") and not is_line_numbering(program)
    return program.name == "tee" or (passes_all and not get_operands(program))


def is_sort_only(program: Program) -> bool:
    return program.name == "sort" and all(arg[:1] == "-" and not arg.strip("-fhnruV") for arg in program.args)


def get_pipe_grep_literals(program: Program) -> list[str]:
    """Return `get_grep_literals(program)` if `program` searches stdin, as in `| grep PATTERN`; otherwise []."""
    if len(get_operands(program)) != 1:
        return []
    return get_grep_literals(program)


def get_grep_literals(program: Program) -> list[str]:
    """Return lowercase strings, at least one of which is in each line that a plain `grep` prints; [] if unknown."""
    pattern = next((arg for arg in program.args if not arg.startswith("-")), "")
    plain_flags = "EFinwxaH" + "rRIhs" * program.name.endswith("grep")
    if program.name not in GREP_PROGRAMS or _get_flags(program).strip(plain_flags) or not is_literal(pattern):
        return []
    alternatives = pattern.replace("\\|", "|").lower().replace(".*", ".").split("|")
    if any(character in _REGEX_METACHARACTERS for alternative in alternatives for character in alternative.strip("^$")):
        return []
    literals = [max(alternative.strip("^$").split("."), key=len) for alternative in alternatives]
    if not all(literals):
        return []
    return literals


def is_count_only(program: Program) -> bool:
    """Return whether `program` is a `| grep` that prints only a count, or nothing."""
    return (
        program.name in GREP_PROGRAMS
        and _get_flags(program).strip("EFivwx") in ("c", "q")
        and len(get_operands(program)) == 1
    )


def is_line_search(program: Program) -> bool:
    """Return whether `program` is a search that prints matching lines, rather than file names, counts or nothing."""
    if program.name not in GREP_PROGRAMS and not program.text.startswith("git grep "):
        return False
    clusters = [arg[1:] for arg in program.args if arg.startswith("-") and arg[1:].isalpha()]
    return not set("".join(clusters)) & set("clq") and not any(arg.startswith(_NO_LINE_OPTIONS) for arg in program.args)


def _get_flags(program: Program) -> str:
    return "".join(arg[1:] for arg in program.args if arg.startswith("-") and not arg.startswith(_FILE_FILTER_OPTIONS))
