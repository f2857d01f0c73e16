"""Hides the matching lines and shows a marker in their place."""

from cgsh.engine import keys
from cgsh.engine.line import Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = False

_APPENDED_MESSAGE = r"[\w.%)\]] ?\[?(?:[wW]arning|WARN(?:ING)?|[eE]rror|ERROR|fatal)\]?: |%[A-Za-z]{2,} "
_PROBLEM_LABEL = r"(?i)\b(?:error|warning)\b"


class Options(keys.Options):
    fold = keys.Patterns("Lines to hide.")
    except_ = keys.Patterns("Lines to show even though `fold` matches them.")
    repeated = keys.Flag(
        "Hide only duplicates, and show the first occurrence. If the pattern has a group `key`, lines are compared by"
        " that group."
    )
    in_place = keys.Flag(
        "Show a marker wherever lines are hidden. By default, scattered lines may be counted together at the end."
    )


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    matches = rule.find_matches(plan, options.fold)
    if not matches:
        return
    exceptions = options.except_.scan(list(matches))
    lines = [line for line in plan.lines if line in matches and line not in exceptions]
    if rule.get_label("") == "progress" and not rule.attribution.is_user_rule:
        lines = _exclude_appended_messages(lines)
    if not rule.context.is_single_program and not rule.is_scoped:
        lines = [line for line in lines if _is_attributable(line)]
    if options.repeated:
        if rule.context.has_several_runs:  # a problem that a later run repeats is still there
            lines = [line for line in lines if not compile_builtin_pattern(_PROBLEM_LABEL).search(line.text)]
        first_by_key: dict[str, Line] = {}
        line_keys = (matches[line].groupdict().get("key") or line.text for line in lines)
        lines = [
            line for line, key in zip(lines, line_keys, strict=True) if first_by_key.setdefault(key, line) is not line
        ]
    if not rule.is_scoped:
        lines = rule.drop_excluded(lines)
    plan.fold(lines, rule.get_label("noise"), in_place=options.in_place)


def _exclude_appended_messages(lines: list[Line]) -> list[Line]:
    """Return the progress `lines`, without those to which another writer appended a message."""
    find_message = compile_builtin_pattern(_APPENDED_MESSAGE).search
    if not find_message("\n".join([line.text for line in lines])):
        return lines
    return [line for line in lines if not find_message(line.text)]


def _is_attributable(line: Line) -> bool:
    """Return False if `line` is blank or only dashes, because any program may have printed such a line."""
    return bool(line.text.strip(" \t-"))
