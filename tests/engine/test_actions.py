"""Every rule kind and shape implements the `Action` protocol, and changes lines only through the plan."""

import ast
import inspect
import re

import pytest

from cgsh.actions.registry import RULE_KINDS, SHAPES, load_action
from cgsh.engine import keys
from cgsh.engine.line import Line
from tests.support.user import REPOSITORY


@pytest.mark.parametrize("name", [*RULE_KINDS, *SHAPES])
def test_action_implements_the_protocol(name):
    action = load_action(name)
    assert isinstance(action.LOSSLESS, bool)
    assert issubclass(action.Options, keys.Options)
    assert list(inspect.signature(action.apply).parameters) == ["plan", "rule", "options"]


def test_no_action_assigns_to_a_line_or_reads_its_attribution():
    paths = [path for path in (REPOSITORY / "cgsh/actions").rglob("*.py") if path.name != "registry.py"]
    violations = [
        f"{path.name}:{node.lineno}"
        for path in paths
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Attribute) and not re.fullmatch(r"self|rule|rows?(\[.*\])?", ast.unparse(node.value))
        if node.attr == "attribution" or (isinstance(node.ctx, ast.Store) and node.attr in Line.__slots__)
    ]
    assert violations == []
