"""Show one of several similar blocks in full, and of the others only their names and the lines that differ.

    host web1:            host web1, web2:
      port: 80              port: 80
      tls: on               tls: on
    host web2:       →    host web3: [same as web1, except]
      port: 80              port: 81
      tls: on
    host web3:
      port: 81
      tls: on

Each region of the rule is a block, and `from` captures its `name`. Blocks are compared only if the rest of their first
lines is equal. A line that differs only by the block's name is shown once, with a note.
"""

from cgsh.engine import keys
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = False


class Options(keys.Options):
    section = keys.Patterns("A heading, such as that of a task. Blocks under different headings are never compared.")
    ignore = keys.Patterns(
        "Text to exclude when blocks are compared, such as a start time. Only the first block's text is shown."
    )


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    regions = rule.find_regions(plan)
    if len(regions) > 1:
        from cgsh.actions.text.named_blocks import merge_similar_blocks  # most outputs have no such blocks

        merge_similar_blocks(plan, regions, rule, options.section, options.ignore)
