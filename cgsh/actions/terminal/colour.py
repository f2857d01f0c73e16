r"""Remove ANSI escape codes for colour, cursor movement, window titles and links. Show a NUL byte as `\x00`.

Escape codes that are part of the data are shown as text. When a test compares two strings, the codes may be the only
difference:

    Expected: "\x1b[31mred"
    Received: "\x1b[32mred"

If only its colour gives a row's status, a note names the colour:

    gateway
    billing [red]
"""

from cgsh.engine import keys
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = True

Options = keys.Options


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    if plan.prefilter.contains("\x1b"):
        _remove_escapes(plan, rule)
    if plan.prefilter.contains("\0"):  # a shell variable cannot contain NUL, and some hosts treat such output as binary
        lines = [line for line in rule.get_open_lines(plan) if "\0" in line.text]
        plan.rewrite_source(lines, [line.text.replace("\0", r"\x00") for line in lines], "NUL spelt out")


def _remove_escapes(plan: Plan, rule: Rule) -> None:
    """Remove the escape codes from the lines of `rule`, or show them as text where they are significant."""
    from cgsh.actions.terminal.comparisons import find_lines_with_significant_escapes
    from cgsh.actions.terminal.escapes import ESCAPE
    from cgsh.actions.terminal.statuses import describe_colour_statuses

    lines = rule.get_open_lines(plan)
    replace_escapes = compile_builtin_pattern(ESCAPE).sub
    plain_texts = {line: replace_escapes("", line.text) for line in lines if "\x1b" in line.text}
    data_lines = find_lines_with_significant_escapes(lines, plain_texts)
    plan.rewrite_source(
        data_lines, [line.text.replace("\x1b", r"\x1b") for line in data_lines], "escape codes spelt out"
    )
    for line in data_lines:
        del plain_texts[line]
    notes = {}
    if not rule.context.has_query:  # `ls`, `grep` and `git status` use red for other purposes
        notes = describe_colour_statuses(lines, plain_texts)
    plan.rewrite_source(list(plain_texts), plain_texts.values(), rule.get_label("colour removed"))
    for line, note in notes.items():
        plan.annotate(line, note)
    plan.keep(notes)
