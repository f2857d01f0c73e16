"""The commands that are measured, each with the project that it runs in."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from bench.savings.facts import Fact
from bench.savings.projects import compiled_suite, files, flawed, javascript_suite, python_suite, repository
from bench.savings.projects.javascript_suite import JEST, MOCHA, NODE, VITEST
from bench.savings.projects.project import Project
from bench.savings.projects.suite import SuiteSpec

type Generator = Callable[[Project], list[Fact]]


@dataclass(frozen=True)
class Case:
    kind: str
    is_repeatable: bool  # a second run prints the same output
    name: str
    required_programs: list[str]
    command: str
    generate: Generator


def _make_cases(kind: str, is_repeatable: bool, *rows: tuple[str, str, str, Generator]) -> list[Case]:
    """Return a case for each row: (name, required programs separated by spaces, command, project generator)."""
    return [
        Case(kind, is_repeatable, name, programs.split(), command, generate)
        for name, programs, command, generate in rows
    ]


_PASSING, _FAILING = (
    SuiteSpec(module_count=8, test_count=117),
    SuiteSpec(module_count=8, test_count=96, mismatch_count=3, exception_count=1),
)
_SMALL_PASSING, _SMALL_FAILING = (
    SuiteSpec(module_count=4, test_count=53),
    SuiteSpec(module_count=3, test_count=42, mismatch_count=1, exception_count=1),
)
_MANY_FAILING = SuiteSpec(module_count=6, test_count=72, mismatch_count=9, exception_count=3)
_LARGE_FAILING = SuiteSpec(module_count=16, test_count=240, mismatch_count=4, exception_count=2)

_pytest, _unittest = python_suite.generate_pytest, python_suite.generate_unittest
_coverage = python_suite.generate_with_untested_module
_go, _cargo, _js = compiled_suite.generate_go, compiled_suite.generate_cargo, javascript_suite.generate_project
_calls = partial(flawed.generate_sources, flawed.CALLS)

# fmt: off
CASES = [
    *_make_cases(
        "Tests", False,
        ("pytest-green", "pytest", "python -m pytest -v", partial(_pytest, _PASSING)),
        ("pytest-green-quiet", "pytest", "pytest -q", partial(python_suite.generate_with_warnings, _PASSING)),
        ("pytest-red", "pytest", "python -m pytest", partial(_pytest, _FAILING)),
        ("pytest-red-verbose", "pytest", "pytest tests/ -v", partial(_pytest, _SMALL_FAILING)),
        ("pytest-red-many", "pytest", "pytest -q --tb=short", partial(_pytest, _MANY_FAILING)),
        ("pytest-red-large", "pytest", "python -m pytest -v", partial(_pytest, _LARGE_FAILING)),
        ("pytest-red-tail", "pytest", "python -m pytest -v 2>&1 | tail -100", partial(_pytest, _FAILING)),
        ("pytest-fixture", "pytest", "pytest", partial(python_suite.generate_with_broken_fixture, SuiteSpec(6, 30))),
        ("pytest-coverage", "pytest", "pytest --cov=shop", partial(_coverage, SuiteSpec(20, 140))),
        ("make-test", "make pytest", "make test", partial(python_suite.generate_with_warnings, _SMALL_FAILING)),
        ("unittest-red", "python", "python -m unittest -v", partial(_unittest, _SMALL_FAILING)),
        ("jest-green", "npm jest", "npm test", partial(_js, JEST, _PASSING)),
        ("jest-red", "npm jest", "npx jest", partial(_js, JEST, _FAILING)),
        ("jest-red-tail", "npm jest", "npm test 2>&1 | tail -120", partial(_js, JEST, _MANY_FAILING)),
        ("vitest-green", "npm vitest", "npx vitest run", partial(_js, VITEST, _PASSING)),
        ("vitest-red", "npm vitest", "npx vitest run", partial(_js, VITEST, _FAILING)),
        ("vitest-red-script", "npm vitest", "npm test", partial(_js, VITEST, _SMALL_FAILING)),
        ("mocha-red", "npm mocha", "npm run test", partial(_js, MOCHA, _FAILING)),
        ("node-red", "node", "node --test", partial(_js, NODE, _SMALL_FAILING)),
        ("go-green", "go", "go test -v ./...", partial(_go, _SMALL_PASSING)),
        ("go-red", "go", "go test ./...", partial(_go, _FAILING)),
        ("go-red-tail", "go", "go test -v ./... 2>&1 | tail -80", partial(_go, _SMALL_FAILING)),
        ("cargo-green", "cargo", "cargo test", partial(_cargo, _SMALL_PASSING)),
        ("cargo-red", "cargo", "cargo test", partial(_cargo, _FAILING)),
    ),
    *_make_cases(
        "Compilers and linters", False,
        ("ruff", "ruff", "ruff check --select F .", partial(flawed.generate_sources, flawed.RUFF, 10, 18)),
        ("mypy", "mypy", "mypy src", partial(flawed.generate_sources, flawed.MYPY, 10, 14)),
        ("tsc", "npm tsc", "npx tsc --noEmit", partial(flawed.generate_tsc, 16, 55)),
        ("eslint", "npm eslint", "npm run lint", partial(flawed.generate_eslint, 12, 34)),
        ("make-gcc", "make gcc", "make", partial(flawed.generate_make, 14, 10)),
        ("cmake", "cmake make cc", "cmake -B build && cmake --build build", partial(flawed.generate_cmake, 40, 2)),
        ("cargo-build", "cargo", "cargo build", partial(flawed.generate_cargo, 6, 8)),
        ("shellcheck", "shellcheck", "shellcheck src/*/*.sh", partial(flawed.generate_sources, flawed.SHELL, 5, 12)),
    ),
    *_make_cases(
        "Version control", True,
        ("git-status", "git", "git status", partial(repository.generate_status, 7)),
        ("git-diff", "git", "git diff", partial(repository.generate_edits, 7)),
        ("git-diff-large", "git", "git diff", partial(repository.generate_edits, 30)),
        ("git-diff-head", "git", "git diff HEAD | head -100", partial(repository.generate_edits, 6)),
        ("git-show", "git", "git show HEAD", partial(repository.generate_commit, 3)),
        ("git-log", "git", "git log -n 15", partial(repository.generate_history, 15)),
        ("git-log-stat", "git", "git log --stat -8", partial(repository.generate_history, 8)),
    ),
    *_make_cases(
        "Searches and listings", True,
        ("grep", "grep", "grep -rn legacy_fee src", partial(_calls, 24, 70)),
        ("grep-few", "grep", "grep -rn legacy_fee src --include='*.py'", partial(_calls, 12, 15)),
        ("rg-context", "rg", "rg -n -C2 --sort path legacy_fee", partial(_calls, 12, 20)),
        ("find", "find", "find . -name '*.py'", partial(files.generate_tree, 90)),
        ("ls", "ls", "ls -la src", partial(files.generate_directory, 24)),
    ),
    *_make_cases(
        "Logs and data", True,
        ("log", "tail", "tail -n 200 logs/server.log", partial(files.generate_server_log, 200)),
        ("json", "jq", "jq . orders.json", partial(files.generate_orders, 30)),
    ),
    *_make_cases(
        "Logs and data", False,
        ("unknown-script", "python", "python scripts/load_rows.py", partial(files.generate_importer, 120)),
    ),
    *_make_cases(
        "File reads", True,
        ("cat", "cat", "cat src/fees.py", partial(files.generate_source_file, 60)),
        ("sed", "sed", "sed -n '1,200p' src/fees.py", partial(files.generate_source_file, 60)),
    ),
]
# fmt: on
