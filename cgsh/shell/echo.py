"""Computes what `echo` and `printf` print, in the cases where all shells agree."""

from cgsh.shell.lexer import is_literal
from cgsh.shell.program import Program


def get_echoed_text(program: Program) -> str | None:
    """Return the output of the `echo` or `printf` call `program`, or None if its arguments do not determine it."""
    if not all(map(is_literal, program.args)) or any(arg.startswith("~") for arg in program.args):
        return None
    if program.name == "echo":
        return _evaluate_echo(program.args)
    return _evaluate_printf(program.args)


def _evaluate_echo(args: list[str]) -> str | None:
    if args[:1] == ["-e"]:
        return _unescape(" ".join(args[1:]) + "\n")
    text = " ".join(args) + "\n"
    has_options = bool(args) and args[0][:1] == "-" and not args[0][1:].strip("neE")
    if has_options or "\\" in text:
        return None
    return text


def _evaluate_printf(args: list[str]) -> str | None:
    """Return the output of `printf` with `args`, or None if the format has a directive other than `%s`."""
    if args[:1] == ["--"]:
        args = args[1:]
    if not args:
        return None
    format_string, *values = args
    unescaped = _unescape(format_string)
    if not unescaped or format_string.startswith("-"):
        return None
    literals = unescaped.split("%s")
    if any("%" in literal for literal in literals):
        return None
    slot_count = len(literals) - 1
    if not slot_count or not values:
        return "".join(literals)
    # printf reuses the format until all values are consumed.
    groups = [values[start : start + slot_count] for start in range(0, len(values), slot_count)]
    return "".join(
        literal + "".join(group[index : index + 1]) for group in groups for index, literal in enumerate(literals)
    )


def _unescape(text: str) -> str | None:
    """Return `text` with newline and tab escapes expanded, or None if it has any other backslash."""
    text = text.replace("\\n", "\n").replace("\\t", "\t")
    if "\\" in text:
        return None
    return text
