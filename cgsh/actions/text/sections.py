"""Fold each section from an opening line to a closing line, except for error lines. An unclosed section stays."""

from cgsh.engine import keys
from cgsh.engine.line import Line
from cgsh.engine.patterns.pattern import MAX_RECOGNISED_LINE_LENGTH
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = False


class Options(keys.Options):
    open = keys.Patterns("A section's first line. In a very long line, only the start is searched.")
    close = keys.Patterns(
        "A section's last line, which may also be its first. In a very long line, only the end is searched."
    )
    abandon = keys.Patterns(
        "A line that cannot occur inside a section. If it does, the section is treated as unclosed and is not folded."
    )
    except_ = keys.Patterns(
        "Lines to keep inside a section. The default is the lines that mention an error. Set this if the section has"
        " prose that would be mistaken for errors."
    )


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    is_opening, is_closing = options.open.search, options.close.search
    should_abandon = options.abandon.search
    section: list[Line] = []
    enclosed_lines: list[Line] = []
    for line in rule.get_open_lines(plan):
        if is_opening(line.text[:MAX_RECOGNISED_LINE_LENGTH]):
            section = [line]
        elif section and should_abandon(line.text):
            section = []
        elif section:
            section.append(line)
        if section and is_closing(line.text[-MAX_RECOGNISED_LINE_LENGTH:]):
            enclosed_lines += section
            section = []
    if options.except_:
        kept_lines = options.except_.scan(enclosed_lines)
        plan.fold((line for line in enclosed_lines if line not in kept_lines), rule.get_label("noise"))
    elif enclosed_lines:
        from cgsh.engine.severity import find_error_positions

        error_indexes = find_error_positions([line.text for line in enclosed_lines])
        folded_lines = (line for index, line in enumerate(enclosed_lines) if index not in error_indexes)
        plan.fold(folded_lines, rule.get_label("noise"))
