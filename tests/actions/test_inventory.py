import pytest

from tests.support.filtering import run_cgsh_filter, write_config
from tests.support.shaping import apply_rules

RULE = {"shape": "inventory", "entry": r"^(?P<before>skip )(?P<name>.+?) \dms(?P<after> #.*)?$", "as": "skipped tests"}


def test_names_are_joined_only_if_the_surrounding_text_is_equal():
    lines = ["skip a 1ms # slow", "skip b 2ms # offline", "skip c 3ms # slow"]
    assert apply_rules(lines, RULE) == ["skip a, c # slow", "skip b # offline"]


@pytest.mark.parametrize(("gather", "expected"), [(False, ["skip a", "Till", "skip b"]), (True, ["skip a, b", "Till"])])
def test_names_are_joined_across_another_line_only_with_gather(gather, expected):
    assert apply_rules(["skip a 1ms", "Till", "skip b 1ms"], RULE | {"gather": gather}) == expected


def test_name_with_a_comma_is_not_joined():
    assert apply_rules(["skip a, then b 1ms", "skip c 1ms"], RULE) == ["skip a, then b", "skip c"]


def test_names_beyond_the_cap_are_counted_but_a_new_reason_is_shown():
    lines = [*(f"skip t{n} 1ms # slow" for n in range(30)), "skip last 1ms # offline"]
    first, *_, last = apply_rules(lines, RULE, preset="tight")
    assert first == f"skip {', '.join(f't{n}' for n in range(10))} # slow"
    assert last == "skip last # offline [20 more skipped tests not listed]"


def test_inventory_cap_setting_limits_the_listed_names(user):
    write_config(user, "[caps]\ninventory = 2")
    output = "".join(f"test cart::refund_{n} ... ignored\n" for n in range(60))
    result = run_cgsh_filter(user, output.encode(), "cargo test").decode()
    assert "test cart::refund_0, refund_1 ... ignored [58 more skipped tests not listed]" in result
