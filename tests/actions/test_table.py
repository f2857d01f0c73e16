from hypothesis import given
from hypothesis import strategies as st

from tests.support.shaping import apply_rules

RULE = {"shape": "table", "header": "^NAME "}
HEADER = ("NAME", "LAST SEEN", "STATE", "MESSAGE")

words = st.sampled_from(["a", "7", "two words", "a-rather-long-name-of-a-thing", "7 (2m ago)"])
rows = st.lists(st.tuples(words, words | st.just(""), words | st.just(""), words), min_size=5, max_size=12)


def format_padded_table(table, separator="   "):
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return [separator.join(map(str.ljust, row, widths, strict=False)).rstrip() for row in table]


@given(rows)
def test_every_space_aligned_cell_round_trips(body):
    lines = format_padded_table([HEADER, *body])
    result = apply_rules(lines, RULE)
    if result != lines:
        assert [tuple(row.split("\t")) for row in result] == [HEADER, *body]


@given(rows)
def test_every_bar_delimited_cell_round_trips(body):
    lines = format_padded_table([HEADER, *body], " | ")
    lines.insert(1, "-" * len(lines[0]))
    header, _, *result = apply_rules(lines, RULE)
    assert [tuple(cell.strip() for cell in row.split("|")) for row in [header, *result]] == [HEADER, *body]


@given(st.lists(st.text("ab  |\t", max_size=30), max_size=15))
def test_arbitrary_lines_after_a_header_keep_their_words(body):
    lines = ["NAME      STATE       AGE", *body]
    assert [row.replace("|", " | ").split() for row in apply_rules(lines, RULE)] == [
        line.replace("|", " | ").split() for line in lines
    ]


def test_single_word_cells_are_joined_by_a_space_and_the_last_column_is_unchanged():
    lines = format_padded_table(
        [("NAME", "STATE", "COMMAND"), *[(f"job-{n}", "up", "echo  'a   b'") for n in range(5)]], " " * 9
    )
    assert apply_rules(lines, RULE)[:2] == ["NAME STATE COMMAND", "job-0 up echo  'a   b'"]


def test_small_saving_leaves_the_table_unchanged():
    lines = format_padded_table([("NAME", "TEXT"), *[(f"job{n}", "a sentence of some length " * 3) for n in range(9)]])
    assert apply_rules(lines, RULE) == lines


def test_code_under_an_underlined_title_is_unchanged():
    lines = ["Usage", "-" * 70, *(f"    x{n}      = {n}      # aligned" for n in range(9))]
    assert apply_rules(lines, RULE) == lines
