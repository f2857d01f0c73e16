from tests.support.shaping import apply_rules

RULE = {"shape": "listings", "listing": r"^\d+ \| ", "pointer": r"^ +\^$"}
LISTING = ["1 | before", "2 | marked", "    ^", "3 | after", "boom"]


def shape_without_markers(lines, **options):
    return [line for line in apply_rules(lines, RULE | options) if not line.startswith("[")]


def test_only_the_line_above_the_caret_is_kept():
    assert shape_without_markers(LISTING) == ["2 | marked", "boom"]


def test_spare_first_keeps_the_first_listing():
    assert shape_without_markers(LISTING * 2, spare="first") == [*LISTING, "2 | marked", "boom"]


def test_table_or_isolated_caret_is_not_a_listing():
    lines = ["1 | mug", "2 | tote", "'19.9'", "     ^"]
    assert shape_without_markers(lines) == lines
