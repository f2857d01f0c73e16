from hypothesis import given
from hypothesis import strategies as st

from tests.support.shaping import apply_rules

RULE = {"shape": "tree"}

names = st.sampled_from(["a.py", "src", "old notes.md", "latest -> b", "한글", "x-- y"])
trees = st.recursive(st.just({}), lambda inner: st.dictionaries(names, inner, max_size=4), max_leaves=25)
STYLES = [
    ("├── ", "└── ", "│   ", "    "),
    ("|-- ", "`-- ", "|   ", "    "),
    ("├─ ", "└─ ", "│  ", "   "),
    ("+--- ", "\\--- ", "|    ", "     "),
]


def draw_tree(tree, style, indent=""):
    for position, (name, children) in enumerate(tree.items(), 1):
        is_last = position == len(tree)
        yield indent + style[is_last] + name
        yield from draw_tree(children, style, indent + style[2 + is_last])


def walk_paths(tree, parents=()):
    for name, children in tree.items():
        yield (*parents, name)
        yield from walk_paths(children, (*parents, name))


def reconstruct_paths(rows, separator):
    parents = []
    for row in rows:
        del parents[(len(row) - len(row.lstrip())) // 2 - 1 :]
        yield from ((*parents, name) for name in row.strip().removesuffix(":").split(separator))
        parents.append(row.strip().removesuffix(":"))


@given(trees, st.sampled_from(STYLES))
def test_every_path_round_trips(branch, style):
    tree = {"top": branch, **{f"file{number}": {} for number in range(6)}}
    separator = ", " if any(" " in path[-1] for path in walk_paths(tree)) else " "
    assert list(reconstruct_paths(apply_rules(draw_tree(tree, style), RULE), separator)) == list(walk_paths(tree))


def test_non_tree_lines_keep_their_position():
    lines = [".", *draw_tree({"src": {"a": {}, "b": {}}, "c": {}, "d": {}, "e": {}}, STYLES[0]), "", "5 files"]
    assert apply_rules(lines, RULE) == [".", "  src:", "    a b", "  c d e", "", "5 files"]


def test_few_decorated_lines_are_not_a_tree():
    lines = ["Build", "├─ step one", "└─ step two"]
    assert apply_rules(lines, RULE) == lines
