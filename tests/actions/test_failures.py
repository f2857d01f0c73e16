import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgsh.engine.settings import PRESETS
from tests.support.engine import run_engine
from tests.support.shaping import apply_rules, build_plan

RULE = {
    "shape": "failures",
    "from": "^FAIL ",
    "until": "^Total",
    "name": "^in suite ",
    "place": "^  at ",
    "library": "vendor/",
    "listing": r"^  \d+\| ",
    "pointer": r"^ +\^$",
    "detail": "^Trace:$",
    "output": "^Output:$",
    "ignore": "0x[0-9a-f]+",
}
LONG_MESSAGE = "the table of exchange rates has no entry for the currency"


def make_report(name, message, *output):
    trace = ["Trace:", f"  at {name}.t:2", "  1| before", "  2| marked", "     ^", "  3| after"]
    library_frames = ["  at vendor/run:1", "  at vendor/run:2"]
    lines = [f"FAIL {name}", message, *trace, *library_frames]
    if output:
        lines += ["Output:", *output]
    return lines


def apply_without_markers(lines, *rules, **options):
    return [line for line in apply_rules(lines, RULE | options, *rules) if not line.startswith("[")]


def test_first_report_is_whole_and_later_reports_keep_message_location_and_marked_line():
    first = make_report("a", "one")
    assert apply_without_markers(first + make_report("b", "two")) == [
        *first,
        "FAIL b",
        "two",
        "  at b.t:2",
        "  2| marked",
    ]


def test_captured_output_is_kept_even_if_it_resembles_a_trace():
    output = ["  at vendor/x:1", "  1| printed", "Trace:"]
    assert apply_without_markers(make_report("a", "one") + make_report("b", "two", *output))[-4:] == [
        "Output:",
        *output,
    ]


def test_shared_cause_is_shown_once_and_a_later_different_cause_is_shown():
    reports = [line for n in range(9) for line in make_report(f"t{n}", f"{LONG_MESSAGE} at 0x{n}f")]
    result = apply_without_markers(reports + make_report("last", "another cause"))
    assert sum(LONG_MESSAGE in line for line in result) == 1
    assert result[0] == "FAIL t0 [cause 1]"
    assert {"FAIL t8 [see cause 1]", "  at t8.t:2", "FAIL last", "another cause"} <= set(result)


def test_differing_output_is_kept_below_a_shared_cause():
    result = apply_without_markers(make_report("a", LONG_MESSAGE, "first") + make_report("b", LONG_MESSAGE, "second"))
    assert result[-2:] == ["Output:", "second"]


def test_name_lines_are_ignored_when_comparing_causes():
    result = apply_without_markers(["FAIL a", "in suite x", LONG_MESSAGE, "FAIL b", "in suite y", LONG_MESSAGE])
    assert result[3:] == ["FAIL b [see cause 1]", "in suite y"]


def test_source_like_line_adjacent_to_no_location_is_part_of_the_message():
    later_report = ["FAIL b", "expected", "  1| a row of the table", "but got none"]
    assert apply_without_markers(make_report("a", "one") + later_report)[-4:] == later_report


def test_library_frame_is_kept_only_next_to_the_message():
    later_report = ["FAIL b", "two", "  at vendor/raise:1", "  at vendor/call:1", "  at b.t:1"]
    assert apply_without_markers(make_report("a", "one") + later_report)[-3:] == [
        "two",
        "  at vendor/raise:1",
        "  at b.t:1",
    ]


def test_deep_trace_of_a_later_failure_keeps_both_ends():
    frames = [f"  at app:{n}" for n in range(30)]
    result = apply_rules(["FAIL a", "one", "FAIL b", "two", *frames], RULE)
    assert [line for line in result[4:] if line[0] != "["] == [
        *frames[:4],
        f"{frames[4]} [20 lines folded: outer frames]",
        *frames[-5:],
    ]


def test_reprinted_report_is_shown_at_its_last_position():
    report = make_report("a", "one")
    assert apply_without_markers([*report, "Total 1", *report], reprinted=True) == ["Total 1", *report]


def test_report_handled_by_an_earlier_rule_does_not_count_as_the_first():
    lines = make_report("pending", "one") + make_report("b", "two")
    assert apply_rules(lines, {"keep": "^FAIL pending"}, RULE) == lines


def test_later_rules_cannot_fold_captured_output():
    lines = make_report("a", "one", "noise")
    assert apply_without_markers([*lines, "Total 1", "noise"], {"fold": "^noise"}) == [*lines, "Total 1"]


SAMPLE_LINES = [
    "FAIL a",
    "FAIL b",
    "Total",
    LONG_MESSAGE,
    "short",
    "",
    "  at app:1",
    "  at vendor/x:1",
    "  1| code",
    " ^",
    "Output:",
]


@given(st.lists(st.sampled_from(SAMPLE_LINES), max_size=40))
def test_every_name_and_every_distinct_message_is_shown(lines):
    for preset in PRESETS:
        plan = build_plan("".join(f"{line}\n" for line in lines), RULE, preset=preset)
        assert all(line.is_shown for line in plan.lines if line.text.startswith("FAIL") or preset == "lossless")
        assert {LONG_MESSAGE, "short"} & set(lines) <= {line.text for line in plan.lines if line.is_shown}


NAMED_RULE = RULE | {"from": r"^FAIL (?P<name>\w+)$", "place": r"^ +at (?P<path>\S+):(?P<line>\d+)$"}


def apply_named_rule(lines, **options):
    """Apply `NAMED_RULE` with `options` to `lines`, and return the rows that contain no fold marker."""
    return [line for line in apply_rules(lines, NAMED_RULE | options) if "folded: " not in line]


def test_cause_shows_the_test_line_raise_location_and_intermediate_files():
    later_report = ["FAIL b", "no rate", "  at rates:8", "  at cart:5", "  at b.t:2", "  at vendor/run:1"]
    assert apply_named_rule(make_report("a", "one") + later_report)[-3:] == [
        "FAILED in b.t:",
        " b:2 no rate at rates:8",
        "   via cart:5",
    ]


def test_diff_is_omitted_only_if_the_message_contains_its_values():
    later_report = ["FAIL b", "got 3, want 4", "- 4", "+ 3", "FAIL c", "carts differ", "- mug", "+ pen"]
    result = apply_named_rule(make_report("a", "one") + later_report, value="^[-+] (?P<value>.*)")
    assert result[-4:] == [" b: got 3, want 4", " c: carts differ", "   - mug", "   + pen"]


def test_one_line_values_are_truncated_around_their_difference():
    padding = "x" * 200
    lines = [
        line
        for n in range(12)
        for line in (f"FAIL t{n}", "differs", f"- {padding} 1{n} {padding}", f"+ {padding} 2{n}")
    ]
    last = apply_named_rule(lines, value="^[-+] ")[-1]
    assert last.startswith(" t11: differs - x") and "x 111 x" in last and "x 211" in last and len(last) < 300


def test_tests_with_the_same_name_are_paired_with_entries_by_file():
    lines = ["FAIL a", "one", "  at y.t:1", "FAIL a", "two", "  at x.t:2", "Total", "see d/x.t a", "see d/y.t a"]
    result = apply_named_rule(lines, entry=r"^see (?P<file>\S+) (?P<name>\w+)")
    assert result[:2] + result[-3:] == ["FAILED in d/y.t:", " a:1", "FAILED in d/x.t:", " a:2 two", "Total"]


def test_line_between_reports_stays_between_them():
    lines = ["FAIL a", "one", "Total so far", "FAIL b", "two"]
    assert apply_named_rule(lines) == ["FAILED:", " a: one", "Total so far", "FAILED:", " b: two"]


def test_text_after_the_last_trace_is_not_part_of_the_report():
    lines = [line for n in range(12) for line in (f"  FAIL t{n}", "    one", "    at a.t:1")]
    assert (
        apply_named_rule([*lines, "lint found 3 problems"], **{"from": r"^  FAIL (?P<name>\w+)"})[-1]
        == "lint found 3 problems"
    )


def test_one_line_failure_shows_the_output_that_a_similar_failure_lacks():
    lines = [line for n in range(12) for line in make_report(f"t{n}", f"got {n}", "opened", "paid", f"level {n // 11}")]
    result = apply_named_rule(lines)
    assert result[-3:] == ["FAILED in t11.t:", " t11:2 got 11", "   level 1"]


def test_one_line_failure_with_much_output_shows_its_errors_and_says_that_more_differs():
    lines = [line for n in range(11) for line in make_report(f"t{n}", f"got {n}", "error: disk")]
    lines += make_report("t11", "got 11", "error: disk", *(f"step {n}" for n in range(9)))
    assert apply_named_rule(lines)[-4:] == [
        " t11:2 got 11 [more lines differ]",
        "   error: disk",
        "   step 7",
        "   step 8",
    ]


LOCATED_MESSAGES = {"place": r"^  (?P<path>\S+):(?P<line>\d+): (?P<message>.*)", "raised": "last"}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("started", "got {}", [" t11:2 got 11 [otherwise like cause 1]"]),
        ("got {}", "stopped", [" t11", "   a.t:1: got 11", "   a.t:2: stopped"]),
    ],
)
def test_one_line_failure_shows_the_message_that_differs(first, second, expected):
    lines = [line.format(n) for n in range(12) for line in ("FAIL t{}", f"  a.t:1: {first}", f"  a.t:2: {second}")]
    assert apply_named_rule(lines, **LOCATED_MESSAGES)[-len(expected) :] == expected


def test_equal_failures_with_several_messages_show_all_of_them():
    lines = [line for n in range(12) for line in (f"FAIL t{n}", "  a.t:1: no till", "  a.t:2: stopped")]
    assert apply_named_rule(lines, **LOCATED_MESSAGES)[-2:] == ["   no till", "   stopped"]


@pytest.mark.parametrize("seed", range(30))
def test_every_distinct_message_line_is_shown_in_a_large_run(seed):
    generator = random.Random(seed)
    texts = [f"{key}: {value}" for key in ("user", "cart", "till") for value in ("closed", "absent", "locked")]
    messages = [generator.choices(texts, k=generator.randint(1, 6)) for _ in range(30)]
    lines = [line for n, message in enumerate(messages) for line in (f"FAIL t{n}", *message)]
    result = "\n".join(apply_named_rule(lines, value="^got "))
    assert all(text in result for message in messages for text in message)
    for row in result.splitlines():
        row_messages = {tuple(messages[int(n)]) for n in re.findall(r"\bt(\d+)", row)}
        assert len(row_messages) <= 1, row


def test_failures_whose_summaries_are_cut_to_equal_text_show_their_difference():
    padding = "word " * 60
    lines = [line for n in range(12) for line in (f"FAIL t{n}", f"{padding}id={n + 500} {padding}")]
    assert "id=511" in apply_named_rule(lines)[-1]


def test_error_reprinted_as_its_own_cause_is_shown_once():
    later_report = ["FAIL b", "timed out", "  at vendor/run:1", "Cause:", "  timed out", "  at b.t:7"]
    result = apply_named_rule(make_report("a", "one") + later_report)
    assert [row for row in result if "timed out" in row or "Cause" in row] == [" b:7 timed out"]


def test_unnamed_reports_are_not_paired_with_entries_that_have_other_messages():
    lines = ["FAIL", "no rate", "  at a.t:1", "FAIL", "no till", "  at b.t:1", "Total"]
    lines += ["listed a: no rate", "listed b: no till", "listed c: slow"]
    result = apply_rules(lines, RULE | {"from": "^FAIL$", "entry": r"^listed (?P<name>\w+): (?P<message>.*)"})
    assert {" a: no rate", " b: no till", " c: slow"} <= set(result)


def test_names_share_a_row_unless_one_contains_an_unbracketed_comma():
    names = ["sum[1, 2]", "sum[3, 4]", "adds, then pays", "clears"]
    lines = [line for name in names for line in (f"FAIL {name}", "no till")]
    assert apply_named_rule(lines, **{"from": "^FAIL (?P<name>.+)"}) == [
        "FAILED:",
        " sum[1, 2], [3, 4]: no till",
        " adds, then pays: no till",
        " clears: no till",
    ]


def test_one_line_summary_of_a_long_diff_shows_a_value_from_each_side():
    diff = [f"{sign} {word} {n}" for sign, word in (("-", "row"), ("+", "cell")) for n in range(5)]
    lines = [line for n in range(12) for line in (f"FAIL t{n}", f"{LONG_MESSAGE} {n}", *diff)]
    assert apply_named_rule(lines, value="^[-+] (?P<value>.*)")[-1] == f" t11: {LONG_MESSAGE} 11 - row 0 + cell 0 …"


def test_hunk_in_a_message_does_not_force_a_detailed_level():
    lines = [line for n in range(12) for line in (f"FAIL t{n}", f"differs {n}", "@@ -1 +1 @@", "-mug", "+pen")]
    assert apply_named_rule(lines, value="^[-+](?P<value>.*)")[-1] == " t11: differs 11 -mug +pen"


def test_brief_failure_shows_its_own_cause_below_a_label():
    report = "{0}) MapTest::test{0}\nOSError: save failed\n\n/a/MapTest.php:{0}\n\nCaused by\nKeyError: tile{0}\n\n"
    output = "".join(f"{report.format(n)}/a/Map.php:3\n\n" for n in range(1, 21)) + "ERRORS!\nTests: 20, Errors: 20.\n"
    text = run_engine("phpunit", output, 1, budget=1300).text.decode()
    assert re.search(r"^ test(\d+):\1 KeyError: tile\1 \| OSError: save failed", text, re.MULTILINE)


def test_diff_in_a_report_is_not_indexed_as_a_file():
    report = "Failure:\nMapTest#test_{0} [map_test.rb:{0}]:\n--- expected\n+++ actual\n@@ -1 +1 @@\n-{1}{0}\n+{1}\n\n"
    output = (
        "".join(report.format(n, "tile " * 50) for n in range(20))
        + "20 runs, 20 assertions, 20 failures, 0 errors, 0 skips\n"
    )
    text = run_engine("rake test", output, 1, budget=900).text.decode()
    assert "[index:" not in text and "--item actual" not in text and " test_0" in text
