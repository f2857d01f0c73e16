"""Suites for pytest and unittest."""

import textwrap

from bench.savings import facts
from bench.savings.facts import Fact
from bench.savings.projects.project import Project, to_camel_case
from bench.savings.projects.suite import Suite, SuiteSpec, TestSpec, generate_suite, get_required_facts

_FUNCTION = """
def {0.name}(amount):
    if amount > {0.limit}:
        raise ValueError("{0.error_message}")
    return {{"currency": "EUR", "total": amount * {0.rate} + {0.fee}}}
"""
_TEST = """
def test_{0.name}({fixture}):
    amount = {0.amount}
    result = {module}.{0.name}(amount)
    {assertion}
"""
_DEPRECATED = """
import warnings

import pytest


@pytest.fixture(autouse=True)
def settings():
    warnings.warn("load_settings() is deprecated, use Settings.read()", DeprecationWarning)
"""
_BROKEN_FIXTURE = """
import json

import pytest


@pytest.fixture
def rates():
    return json.loads('{"EUR": 1.0, "USD": }')
"""


def generate_pytest(suite_spec: SuiteSpec, project: Project) -> list[Fact]:
    suite = generate_suite(project, suite_spec)
    _write_pytest_project(project, suite)
    return get_required_facts(suite)


def generate_with_warnings(suite_spec: SuiteSpec, project: Project) -> list[Fact]:
    project.write("tests/conftest.py", _DEPRECATED)
    return generate_pytest(suite_spec, project)


def generate_with_broken_fixture(suite_spec: SuiteSpec, project: Project) -> list[Fact]:
    """Generate a suite in which a fixture raises in every test of one module."""
    suite = generate_suite(project, suite_spec)
    broken_module = project.rng.choice(list(suite))
    _write_pytest_project(project, suite, broken_module)
    project.write("tests/conftest.py", _BROKEN_FIXTURE)
    names = [facts.make_text_fact(test_spec.name) for test_spec in suite[broken_module]]
    return [*names, facts.make_text_fact("Expecting value"), facts.make_location_fact("conftest.py", 9)]


def generate_with_untested_module(suite_spec: SuiteSpec, project: Project) -> list[Fact]:
    project.write("shop/legacy_import.py", "def load(rows):\n    return [row.strip() for row in rows]\n")
    return [*generate_pytest(suite_spec, project), facts.make_text_fact("legacy_import.py")]


def generate_unittest(suite_spec: SuiteSpec, project: Project) -> list[Fact]:
    suite = generate_suite(project, suite_spec)
    _write_package(project, suite)
    for module, test_specs in suite.items():
        tests = "".join(
            _TEST.format(
                spec, fixture="self", module=module, assertion=f'self.assertEqual(result["total"], {spec.expected})'
            )
            for spec in test_specs
        )
        class_name = to_camel_case(f"Test_{module}")
        header = f"import unittest\n\nfrom shop import {module}\n\n\nclass {class_name}(unittest.TestCase):"
        project.write(f"tests/test_{module}.py", header + textwrap.indent(tests, "    "))
    return get_required_facts(suite)


def _write_package(project: Project, suite: Suite) -> None:
    project.write("shop/__init__.py", "")
    project.write("tests/__init__.py", "")
    for module, test_specs in suite.items():
        project.write(f"shop/{module}.py", "\n".join(map(_FUNCTION.format, test_specs)))


def _write_pytest_project(project: Project, suite: Suite, broken_module: str = "") -> None:
    _write_package(project, suite)
    project.write("pyproject.toml", '[tool.pytest.ini_options]\ntestpaths = ["tests"]\n')
    project.write("Makefile", "test:\n\tpython -m pytest -v\n")
    for module, test_specs in suite.items():
        fixture = "rates" if module == broken_module else ""
        tests = (
            _TEST.format(spec, fixture=fixture, module=module, assertion=_format_assertion(spec)) for spec in test_specs
        )
        project.write(f"tests/test_{module}.py", f"from shop import {module}\n\n" + "\n".join(tests))


def _format_assertion(test_spec: TestSpec) -> str:
    if test_spec.amount % 2:
        return f'assert result == {{"currency": "EUR", "total": {test_spec.expected}}}'
    return f'assert result["total"] == {test_spec.expected}'
