"""Finds the `fold` patterns that match in no inline test, and so have no example of what they hide."""

from collections.abc import Iterator

from cgsh.engine.filters import Filter
from cgsh.engine.line import Line
from cgsh.engine.patterns.pattern import to_list


def find_untested_folds(tested_filter: Filter, lines: list[Line]) -> Iterator[str]:
    """Yield each `fold` pattern of `tested_filter` that matches none of `lines`, either original or rewritten."""
    texts = {text for line in lines for text in (line.source, line.text)}
    for rule_number, rule in enumerate(tested_filter.definition.get("rule", ()), 1):
        for source in to_list(rule.get("fold", ())):
            if not any(map(tested_filter.create_pattern(source).search, texts)):
                yield f"rule {rule_number}: {source}"
