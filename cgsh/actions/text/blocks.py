"""Show a repeated block of lines once: for example, one error with all the tests that it failed, or one warning with
its count. Each region of the rule is a block.

FAIL total              FAIL total
  no database     →       no database
FAIL share              FAIL share [same as above]
  no database
"""

from cgsh.engine import keys
from cgsh.engine.line import OPEN, Line
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = True

type Block = tuple[list[Line], list[Line]]  # the name lines, which match `own`, and the body lines


class Options(keys.Options):
    own = keys.Patterns(
        "Lines to exclude when blocks are compared, such as a test's name. They are still shown, next to the first"
        " equal block."
    )
    ignore = keys.Patterns(
        "Text to exclude when blocks are compared, such as a memory address. Only the first block's text is shown."
    )
    in_place = keys.Flag("Keep the first line of each repeated block, with a note that refers to the complete block.")


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    name_pattern, ignore_pattern = options.own, options.ignore
    if rule.preset == "lossless":
        ignore_pattern = rule.filter.create_pattern(())
    blocks_by_text: dict[tuple[str, ...], list[Block]] = {}
    for region in rule.find_regions(plan):
        shown_lines = [line for line in region if line.is_shown]
        name_lines = name_pattern.scan(shown_lines)
        body = [line for line in shown_lines if line not in name_lines]
        key = tuple(ignore_pattern.substitute(lambda _: "", line.text) for line in body if line.text.strip())
        if key and all(line.state == OPEN for line in body):
            blocks_by_text.setdefault(key, []).append(([line for line in shown_lines if line in name_lines], body))
    for blocks in blocks_by_text.values():
        if len(blocks) > 1 and options.in_place:
            _replace_with_references(plan, [body for _, body in blocks], rule.get_label("repeats"))
        elif len(blocks) > 1:
            _merge_blocks(plan, blocks, rule.get_label("repeats"))


def _replace_with_references(plan: Plan, bodies: list[list[Line]], label: str) -> None:
    """Reduce all but the first of `bodies` to one line, with a note that refers to the first."""
    first_body, *duplicates = bodies
    plan.annotate(first_body[0], f"output line {first_body[0].number}")
    for first_line, *other_lines in duplicates:
        plan.add_reference([first_line, *other_lines], first_body)
        plan.fold(other_lines, label)
        plan.annotate(first_line, f"same as at line {first_body[0].number}")


def _merge_blocks(plan: Plan, blocks: list[Block], label: str) -> None:
    """Fold all bodies but the first. Move the other blocks' name lines below it, or add a count if there are none."""
    (first_names, first_body), *duplicates = blocks
    for names, body in duplicates:
        plan.add_reference(names + body, first_body)
        plan.fold(body, label)
    moved_lines = [line for names, _ in duplicates for line in names]
    if not moved_lines:
        plan.annotate(first_body[0], f"x{len(blocks)}", [body[0] for _, body in duplicates])
        return
    first_lines = [line for line in first_names + first_body if line.text.strip()]
    plan.reorder([max(first_lines, key=lambda line: line.sort_key), *moved_lines])
    for names, _ in duplicates:
        if names:
            plan.annotate(names[0], "same as above")
