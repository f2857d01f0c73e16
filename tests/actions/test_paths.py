from hypothesis import given
from hypothesis import strategies as st

from tests.support.shaping import apply_rules

RULE = {"shape": "paths", "path": r"^(?P<path>[^:]*/[^:]+)$"}
GATHER_RULE = RULE | {"gather": True, "ordered_by": "--sort"}

components = st.lists(st.sampled_from(["src", "a.py", "b", "old notes", "한글", "caf\udce9"]), min_size=1, max_size=4)
paths = st.builds(
    "{}{}{}".format, st.sampled_from(["", "./", "/"]), components.map("/".join), st.sampled_from(["", "/"])
)


def reconstruct_lines(rows):
    for row in rows:
        directory, colon, names = row.partition("/: ")
        if colon:
            yield from (f"{directory}/{name}" for name in names.split(" "))
        else:
            yield row


def is_nested(path):
    return path.strip("./").count("/") > 0


@given(st.lists(paths.filter(is_nested), max_size=30))
def test_every_path_round_trips(lines):
    assert list(reconstruct_lines(apply_rules(lines, RULE))) == lines
    assert list(reconstruct_lines(apply_rules(lines, GATHER_RULE, command="tool --sort"))) == lines
    assert sorted(reconstruct_lines(apply_rules(lines, GATHER_RULE))) == sorted(lines)


def test_single_files_in_their_directories_are_grouped_by_ancestor():
    assert apply_rules(["src/a/x.py", "src/b/y.py", "src/z.py"], RULE) == ["src/: a/x.py b/y.py z.py"]


def test_paths_are_not_gathered_across_an_unrelated_line():
    lines = ["src/a", "docs/b", "cannot open: c", "src/d", "docs/e"]
    assert apply_rules(lines, GATHER_RULE) == lines


def test_each_row_of_a_large_directory_repeats_the_directory():
    lines = [f"src/module_{number}.py" for number in range(200)]
    rows = apply_rules(lines, RULE)
    assert len(rows) > 1
    assert list(reconstruct_lines(rows)) == lines


def test_header_and_before_fields_are_kept_with_each_name():
    rule = RULE | {"path": r"^(?P<state>\w) (?P<size>\d+) (?P<path>\S+)$", "header": "{state} ", "before": "{size} "}
    lines = ["A 1 src/a", "A 22 src/b", "M 3 src/c"]
    assert apply_rules(lines, rule | {"join": ", "}) == ["A src/: 1 a, 22 b", "M 3 src/c"]
