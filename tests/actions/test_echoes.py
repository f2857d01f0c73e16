from hypothesis import given
from hypothesis import strategies as st

from tests.support.shaping import apply_rules

RULE = {"shape": "echoes", "echo": r"^x (?P<key>\w+)", "of": r"^FAIL (?P<key>\w+)", "message": "^ > (?P<key>.+)"}


def apply_without_markers(lines, **options):
    return [line for line in apply_rules(lines, RULE | options) if not line.startswith("[")]


def test_only_an_entry_with_a_report_is_folded():
    assert apply_without_markers(["x a", "x b", "FAIL a"]) == ["x b", "FAIL a"]


def test_entries_with_the_same_name_are_kept_until_each_has_a_report():
    lines = ["x a", "x a", "FAIL a"]
    assert apply_without_markers(lines) == lines
    assert apply_without_markers([*lines, "FAIL a"]) == ["FAIL a", "FAIL a"]


def test_message_is_folded_with_its_entry_if_a_report_contains_it():
    assert apply_without_markers(["x a", " > no rate", "FAIL a", "KeyError: no rate"]) == [
        "FAIL a",
        "KeyError: no rate",
    ]


def test_entry_is_kept_if_its_report_is_truncated_before_the_message():
    lines = ["x a", " > no rate", "FAIL a"]
    assert apply_without_markers(lines) == lines


def test_cut_group_is_removed_from_the_entry():
    assert apply_without_markers(["FAIL a", "x a - no ra..."], echo=r"^x (?P<key>\w+)(?P<cut> - .*)") == [
        "FAIL a",
        "x a",
    ]


@given(st.lists(st.sampled_from(["x a", "x b", "FAIL a", "FAIL b", " > one", " > two", "one", "other"]), max_size=20))
def test_no_name_or_message_is_lost(lines):
    def get_last_words(texts):
        return {text.split()[-1] for text in texts}

    assert get_last_words(apply_without_markers(lines)) == get_last_words(lines)


def test_list_after_a_report_does_not_count_as_part_of_the_report():
    lines = ["FAIL a", "no rate", "x a", " > no rate", "disk full"]
    assert apply_without_markers(lines) == ["FAIL a", "no rate", "disk full"]
