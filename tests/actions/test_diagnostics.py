import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cgsh.engine.settings import PRESETS
from tests.support.engine import run_engine
from tests.support.shaping import apply_rules

RULE = {
    "shape": "diagnostics",
    "start": r"^(?P<path>[^\s:][^:]*):(?P<line>\d+):(?P<column>\d+): (?P<message>.+)",
    "frame": [r"^ *(?P<line>\d+) \|", r"^ +\| *[\^+]* ?(?P<text>.*)"],
    "fix": [r"^\d+ \| (?P<text>.+)", r"^ +\| \++$"],
    "lead": "^included from ",
    "aside": "^  see ",
    "detail": r"^  +\S",
    "step": r"^ +(\w+) does not fit (\w+)$",
    "between": r"^\d+ problems",
}
LONG_SUFFIX = ", which the rules of this shop have never allowed, and which no later step of the build could make good"
NO_RATE, NO_TAX, UNUSED = f"error: no rate{LONG_SUFFIX}", f"error: no tax{LONG_SUFFIX}", f"warning: unused{LONG_SUFFIX}"
UNRECOGNISED_LINE = "the licence server is down"


def apply_rule(lines, preset="balanced", command="tool", **options):
    return apply_rules(lines, RULE | options, preset=preset, command=command)


def parse_line_numbers(text):
    """Yield each line number in `text`, such as `3:1, 5 x2`, once per occurrence."""
    for location in text.split(", "):
        line, count = re.fullmatch(r"(\d+)(?::\d+)?(?: x(\d+))?", location).groups("1")
        yield from [line] * int(count)


def parse_locations(text):
    """Yield (path, line) for each location in `text`, such as `shop/{a.py:3; b.py:2}; setup.py:1`."""
    for directory, braced, unbraced in re.findall(r"(\S+/)\{(.+?)\}|([^;{} ][^;{}]*)(?:;|$)", text):
        for path, _, rest in (location.partition(":") for location in (braced or unbraced).split("; ")):
            yield from ((directory + path, line) for line in parse_line_numbers(rest))


def parse_rows(rows):
    """Return the layout, the (path, line, message) tuples and the details of each location row in `rows`.

    A heading applies only to the indented rows below it.
    """
    parsed_rows, heading, shared_details, details = [], None, [], None
    for annotated_row in rows:
        row = annotated_row.removesuffix(" [as above, except the last line]")
        inherited_details = None
        if row != annotated_row:
            inherited_details = details[:-1]
        if row.startswith("    "):
            details.append(row.strip())
        elif match := re.fullmatch(r"(\S+):(\d+):\d+: (.+)", row):
            heading, details = None, []
            parsed_rows.append(("as printed", [match.groups()], details))
        elif not row.startswith(" "):
            heading = row
            shared_details = details = []
        elif match := re.fullmatch(r"  ([\d:, x]+): (.+)", row):
            details = inherited_details or []
            parsed_rows.append(
                ("by file", [(heading, line, match[2]) for line in parse_line_numbers(match[1])], details)
            )
        else:
            details = inherited_details or [*shared_details]
            parsed_rows.append(
                ("by message", [(*location, heading) for location in parse_locations(row.strip())], details)
            )
    return parsed_rows


PATHS = st.sampled_from(["a.py", "b.py", "shop/a.py", "shop/b.py", "shop/tax/a.py", "web/c.py"])
MESSAGES = st.sampled_from([NO_RATE, NO_TAX, UNUSED]) | st.integers(0, 99).map("error: no name {}".format)
DETAILS = st.sampled_from(
    [(), (), ("hint one",), ("hint one", "hint two"), ("hint two",), tuple("abcd"), tuple("abce")]
)
DIAGNOSTICS = st.lists(st.tuples(PATHS, st.integers(1, 20).map(str), st.integers(1, 2), MESSAGES, DETAILS), max_size=90)


def format_diagnostics(diagnostics):
    return [
        text
        for path, line, column, message, details in diagnostics
        for text in (f"{path}:{line}:{column}: {message}", *(f"    {detail}" for detail in details))
    ]


@settings(derandomize=True, deadline=None, max_examples=120)
@given(DIAGNOSTICS, DIAGNOSTICS, st.sampled_from(list(PRESETS)))
def test_every_diagnostic_round_trips_in_one_layout_and_never_crosses_an_unrecognised_line(before, after, preset):
    rows = apply_rule([*format_diagnostics(before), UNRECOGNISED_LINE, *format_diagnostics(after)], preset)
    index = rows.index(UNRECOGNISED_LINE)
    assert len({layout for layout, _, _ in parse_rows(rows)}) <= 1
    for diagnostics, side_rows in ((before, rows[:index]), (after, rows[index + 1 :])):
        actual = Counter(
            (*occurrence, tuple(details))
            for _, occurrences, details in parse_rows(side_rows)
            for occurrence in occurrences
        )
        assert actual == Counter((path, line, message, details) for path, line, _, message, details in diagnostics)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(DIAGNOSTICS)
def test_errors_come_before_warnings(diagnostics):
    messages = [
        occurrence[2]
        for _, occurrences, _ in parse_rows(apply_rule([*format_diagnostics(diagnostics), "9 problems"]))
        for occurrence in occurrences
    ]
    assert messages == sorted(messages, key=lambda message: message == UNUSED)


def make_diagnostics(message, *locations):
    return [f"{location}:1: {message}" for location in locations]


LOCATIONS = ("shop/a.py:3", "setup.py:1", "shop/a.py:9", "shop/b.py:2", "shop/c.py:2")


def test_message_shared_by_files_is_followed_by_its_locations():
    assert apply_rule(make_diagnostics(NO_RATE, *LOCATIONS) + make_diagnostics(NO_TAX, "a.py:1")) == [
        NO_RATE,
        "  shop/{a.py:3, 9; b.py:2; c.py:2}; setup.py:1",
        NO_TAX,
        "  a.py:1",
    ]


def test_different_messages_are_grouped_by_file():
    path = "shop/" * 20 + "a.py"
    lines = [f"{path}:{number}:1: error: no {name}" for number, name in enumerate(["rate", *"abcd", "rate"], 1)]
    assert apply_rule(lines)[:3] == [path, "  1, 6: error: no rate", "  2: error: no a"]


def test_few_diagnostics_keep_their_layout_with_errors_first():
    warning, error = "a.py:3:1: warning: unused", "a.py:9:1: error: no tax"
    assert apply_rule([warning, "  hint", error, "2 problems"]) == [error, warning, "  hint", "2 problems"]


def test_error_key_defines_which_messages_are_errors():
    assert apply_rule(["a.py:1:1: C01 style", "a.py:2:1: E02 fault"], error="^E")[0] == "a.py:2:1: E02 fault"


@pytest.mark.parametrize("directory", ["my; shop", "{{shop}}"])
def test_path_containing_a_separator_is_written_in_full(directory):
    locations = [f"{directory}/{name}.py:3" for name in "abcdef"]
    assert apply_rule(make_diagnostics(NO_RATE, *locations))[1] == "  " + "; ".join(locations)


def test_column_is_kept_if_it_distinguishes_locations_or_preset_is_lossless():
    lines = [f"a.py:{location}: {NO_RATE}" for location in ("3:1", "3:7", "4:2", "5:1", "5:1", "5:1")]
    assert apply_rule(lines) == ["a.py", f"  3:1, 3:7, 4, 5 x3: {NO_RATE}"]
    assert apply_rule(lines, "lossless") == ["a.py", f"  3:1, 3:7, 4:2, 5:1 x3: {NO_RATE}"]


def test_unrecognised_line_stays_below_the_preceding_diagnostic():
    lines = [
        *make_diagnostics(NO_RATE, *LOCATIONS),
        *make_diagnostics(NO_TAX, "a.py:1"),
        *make_diagnostics(NO_RATE, "z.py:7"),
        UNRECOGNISED_LINE,
    ]
    assert apply_rule(lines)[-3:] == [NO_RATE, "  z.py:7", UNRECOGNISED_LINE]


def test_lead_line_moves_with_its_diagnostic():
    lines = ["a.py:3:1: warning: unused", "included from main.py", "b.py:9:1: error: no tax"]
    assert apply_rule(lines) == [*lines[1:], lines[0]]


def test_shared_details_and_asides_are_shown_once():
    lines = [
        text
        for location in LOCATIONS
        for text in (*make_diagnostics(NO_RATE, location), "  try", f"  {location[-1]}", "  see the manual")
    ]
    assert apply_rule(lines) == [
        NO_RATE,
        "    try",
        *("  shop/a.py:3", "    3", "    see the manual"),
        *("  setup.py:1", "    1"),
        *("  shop/a.py:9", "    9"),
        *("  shop/{b.py:2; c.py:2}", "    2"),
    ]


def test_long_details_that_differ_only_in_the_last_line_refer_to_the_previous_row():
    lines = [
        text
        for location in LOCATIONS
        for text in (*make_diagnostics(NO_RATE, location), "  a", "  b", "  c", f"  fix {location[-1]}")
    ]
    rows = apply_rule([*lines, *make_diagnostics(NO_RATE, "z.py:1")])
    assert rows[5:8] == ["    fix 3", "  setup.py:1 [as above, except the last line]", "    fix 1"]


def make_framed_diagnostic(number, message):
    return [f"f{number}.py:{number}:1: {message}", f"{number} | code{number}()", f"  | ^^^ label{number}"]


def test_frames_are_shown_for_distinct_messages_and_labels_for_all():
    lines = [line for number in range(1, 11) for line in make_framed_diagnostic(number, "error: no rate")]
    text = "\n".join(apply_rule([*lines, *make_framed_diagnostic(11, "error: no tax")]))
    assert re.findall(r"code\d+", text) == ["code1", "code11"]
    assert len(re.findall(r"label\d+", text)) == 11


def test_diagnostic_with_a_frame_gets_its_own_location_row():
    lines = [
        text for location in LOCATIONS for text in (*make_diagnostics(NO_RATE, location), "3 | code()", "  | ^^^^")
    ]
    assert apply_rule(lines)[:5] == [
        *(NO_RATE, "  shop/a.py:3", "    3 | code()", "      | ^^^^"),
        "  setup.py:1; shop/{a.py:9; b.py:2; c.py:2}",
    ]


def test_fix_is_shown_when_its_frame_is_folded():
    lines = [
        *make_framed_diagnostic(1, "error: no rate"),
        *make_framed_diagnostic(2, "error: no rate"),
        "2 | fixed()",
        "  | ++++",
    ]
    assert apply_rule(lines)[3:6] == ["f2.py:2:1: error: no rate", "  label2", "  fix: fixed()"]


def test_warnings_do_not_count_against_the_frame_cap_of_errors():
    lines = [line for number in range(1, 6) for line in make_framed_diagnostic(number, f"warning: w{number}")]
    assert re.findall(r"code\d+", "\n".join(apply_rule([*lines, *make_framed_diagnostic(6, "error: no tax")]))) == [
        "code6",
        "code1",
    ]


def test_step_is_folded_only_beyond_the_cap_and_if_it_adds_no_name():
    def make_chain(name):
        steps = [f"  {name} does not fit Row", "    Id does not fit Key", f"      {name} does not fit Row"]
        return [f"{name}.py:1:1: error: {name} is no Row", *steps]

    assert apply_rule(make_chain("Cart") + make_chain("Tax"), "tight") == [
        *make_chain("Cart"),
        make_chain("Tax")[0],
        "[line 6 folded: restatements]",
        *make_chain("Tax")[2:],
    ]


def test_absolute_paths_share_the_parent_directory_of_the_arguments():
    lines = make_diagnostics(NO_RATE, *(f"/home/dev/app/lib/{name}.py:1" for name in "abcd"))
    assert apply_rule(lines, command="tool lib") == [
        "/home/dev/app/",
        NO_RATE,
        "  lib/{a.py:1; b.py:1; c.py:1; d.py:1}",
    ]


def test_no_root_is_extracted_if_a_note_has_a_relative_path():
    lines = [
        *make_diagnostics(NO_RATE, *(f"/usr/include/{name}.h:1" for name in "abcde")),
        "  main.c:4: required from here",
    ]
    assert apply_rule(lines)[:2] == [NO_RATE, "  /usr/include/{a.h:1; b.h:1; c.h:1; d.h:1}"]


def test_log_lines_keep_their_order():
    lines = [f"main.go:{10 + number % 2}:1: step {number % 3}{LONG_SUFFIX}" for number in range(12)]
    assert apply_rule(lines, unless_log=True) == lines


@pytest.mark.parametrize("template", ["{name}.example.com:{n}: open", "src/{name}.go:{n}: state now {n}"])
def test_host_lists_and_event_logs_are_not_parsed_as_diagnostics(template):
    names = ["cart", "tax"] * 40
    if "example" in template:
        names.sort()
    text = "".join(template.format(name=name, n=n * n) + "\n" for n, name in enumerate(names))
    assert run_engine("./job", text).text is None
