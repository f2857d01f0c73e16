"""Diagnostics of several runs of one tool are never merged: the agent compares the runs."""

import pytest

from tests.support.engine import render_with_built_in_filters

NAMES = [f"module_{letter}" for letter in "abcdefghijklmnop"]


def find_index(lines, text):
    return next(index for index, line in enumerate(lines) if text in line)


@pytest.mark.parametrize("command", ["mypy src; ./fix.sh; mypy src", "./check-twice.sh"])
def test_new_error_follows_the_total_of_the_first_run(command):
    errors = [f'src/{name}.py:3: error: Name "os" is not defined  [name-defined]' for name in NAMES]
    new_error = 'src/main.py:1: error: Module "oss" is missing  [import-not-found]'
    lines = [*errors, "Found 16 errors in 16 files (checked 17 source files)", *errors[2:], new_error]
    result = render_with_built_in_filters(command, [*lines, "Found 15 errors in 15 files (checked 17 source files)"])
    total_index = find_index(result, "Found 16")
    assert total_index < find_index(result, '"oss"')
    second_run = "\n".join(result[total_index:])
    assert "module_c" in second_run and "module_a" not in second_run


def test_runs_without_a_total_are_listed_one_after_the_other():
    errors = [f"src/{name}.py:3:1: F401 'os' imported but unused, and never referred to" for name in NAMES]
    result = "\n".join(render_with_built_in_filters("flake8; ./fix.sh; flake8", [*errors, *errors[2:]]))
    assert (result.count("module_a"), result.count("module_c"), "x2" in result) == (1, 2, False)
    assert result.index("module_p") < result.rindex("module_c")


def test_error_that_remains_in_a_second_build_is_not_folded_as_a_repeat():
    build = ["/shop/Cart.cs(3,1): error CS0103: The name 'rate' does not exist [/shop/Shop.csproj]", "Build FAILED."]
    result = render_with_built_in_filters("dotnet build; ./fix.sh; dotnet build", build * 2)
    assert sum("CS0103" in line for line in result) == 2


@pytest.mark.parametrize("command", ["tsc; ./fix.sh; tsc", "for name in api web; do tsc -p $name; done"])
def test_second_run_under_the_same_heading_is_marked(command):
    errors = [f"src/{name}.ts(3,1): error TS2322: Type 'string' is not assignable to type 'number'." for name in NAMES]
    result = render_with_built_in_filters(command, [*errors, *errors[2:]])
    row = result[find_index(result, "[the list restarts with this row]")]
    assert "module_c" in row and "module_a" not in row and "x2" not in "".join(result)
