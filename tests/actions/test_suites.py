from tests.support.shaping import apply_rules

RULES = ({"fold": "^ +ok "}, {"shape": "suites", "suite": r"^ +\S", "test": "^ +(?:ok|bad) "})


def apply_without_markers(lines):
    return [line for line in apply_rules(lines, *RULES) if not line.startswith("[")]


def test_only_suites_that_enclose_a_shown_test_are_kept():
    lines = ["  cart", "    empty", "      ok a", "    full", "      bad b", "  basket", "    ok c"]
    assert apply_without_markers(lines) == ["  cart", "    full", "      bad b"]


def test_output_between_tests_is_kept():
    assert apply_without_markers(["  cart", "    ok a", "    printed", "    ok b"]) == ["    printed"]


def test_indented_last_line_of_test_output_is_not_a_suite():
    lines = ["  cart", "    ok a", "Totals:", "  net 3", "    ok b"]
    assert apply_without_markers(lines) == ["Totals:", "  net 3"]
