from hypothesis import given
from hypothesis import strategies as st

from tests.support.shaping import apply_rules

RULE = {"shape": "frames", "frame": "^at ", "detail": "^  ", "library": "vendor/"}


def make_frames(directory, count):
    return [f"at {directory}/{n}" for n in range(count)]


def test_application_frame_below_many_library_frames_is_kept():
    result = apply_rules(["boom", *make_frames("vendor", 40), "at app/main"], RULE)
    assert result == ["boom", *make_frames("vendor", 3), "[lines 5-41 folded: library frames]", "at app/main"]


def test_last_raising_frame_is_kept_with_its_source_line():
    result = apply_rules([*make_frames("vendor", 10), "  raise it", "boom"], RULE | {"raised": "last"})
    assert result[-3:] == ["at vendor/9", "  raise it", "boom"]


def test_raising_frame_is_found_below_unwinding_frames():
    lines = [*make_frames("vendor/panic", 6), *make_frames("vendor/parser", 6), "at app/main"]
    result = apply_rules(lines, RULE | {"unwinding": "panic"})
    assert [line for line in result if "parser" in line] == ["at vendor/parser/0"]


def test_deep_recursion_keeps_five_frames_and_the_entry_point():
    assert apply_rules(make_frames("app", 50), RULE) == [
        *make_frames("app", 5),
        "[lines 6-49 folded: outer frames]",
        "at app/49",
    ]


def test_each_chained_trace_keeps_its_message_and_first_frames():
    result = apply_rules([*make_frames("vendor", 9), "Caused by: disk full", *make_frames("vendor/io", 9)], RULE)
    assert result[4:8] == ["Caused by: disk full", *make_frames("vendor/io", 3)]


@given(st.lists(st.sampled_from(["vendor", "app"]), max_size=40))
def test_first_five_application_frames_are_kept_and_tighter_presets_show_subsets(directories):
    lines = [f"at {directory}/{n}" for n, directory in enumerate(directories)]
    balanced = apply_rules(lines, RULE)
    assert set([line for line in lines if "app" in line][:5]) <= set(balanced)
    assert apply_rules(lines, RULE, preset="lossless") == lines
    assert set(apply_rules(lines, RULE, preset="tight")) & set(lines) <= set(balanced)
