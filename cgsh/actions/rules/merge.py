"""Joins a record that spans several consecutive lines into one line."""

from cgsh.engine import keys
from cgsh.engine.line import find_runs
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = False


class Options(keys.Options):
    merge = keys.PatternSequence("One pattern for each line of the record, in order.")
    with_ = keys.Template("The new line, built from the patterns' named groups; by default the lines joined by spaces.")


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    first_pattern, *other_patterns = options.merge
    for region in rule.find_regions(plan):
        start_matches = first_pattern.scan(region)
        if not start_matches:
            continue
        for run in find_runs(region):
            for index, first_line in enumerate(run):
                if first_line not in start_matches or not first_line.is_shown:
                    continue
                record = run[index : index + len(other_patterns) + 1]
                other_matches = (
                    pattern.search(line.text) for pattern, line in zip(other_patterns, record[1:], strict=False)
                )
                matches = [start_matches[first_line], *filter(None, other_matches)]
                if len(matches) <= len(other_patterns):
                    continue
                if "with" in options.table:
                    groups = {name: value for match in matches for name, value in match.groupdict("").items()}
                    text = options.with_.format(**groups)
                else:
                    text = " ".join([first_line.text, *(line.text.strip() for line in record[1:])])
                plan.merge(record, text, rule.get_label("records joined"))
