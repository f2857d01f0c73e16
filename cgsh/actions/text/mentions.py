"""Show a repeated value, such as an author with an email address, in full the first time and in short form afterwards.

by Dev <dev@example.com> today          by Dev <dev@example.com> today
by Dev <dev@example.com> yesterday      by Dev yesterday
"""

from cgsh.engine import keys
from cgsh.engine.patterns.pattern import fill_template
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = True


class Options(keys.Options):
    mention = keys.Patterns("The full form of the value, such as a name with its email address.")
    short = keys.Template(
        "The short form for later occurrences, such as `{name}`. If the full form has changed, it is shown again."
    )


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    lines = sorted(
        rule.get_open_lines(plan), key=lambda line: line.sort_key
    )  # an earlier rule may have reordered the lines
    matches = options.mention.scan(lines)
    last_full_forms: dict[str, str] = {}
    for line in lines:
        if match := matches.get(line):
            short_form = fill_template(options.short, match)
            if last_full_forms.get(short_form) == match[0]:
                text = line.text[: match.start()] + short_form + line.text[match.end() :]
                plan.merge([line], text, rule.get_label("details stated once"))
            last_full_forms[short_form] = match[0]
