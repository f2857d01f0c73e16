"""The filters for test runners and script runners match their own commands and no others."""

import pytest

from cgsh.engine.selection import Selection
from cgsh.engine.settings import Settings
from cgsh.filtering.shrink import should_stream_output
from cgsh.shell.command import Command
from tests.support.engine import CATALOGUE


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("uv run pytest -v", "pytest"),
        ("python3 -m unittest discover", "unittest"),
        ("python3 src/manage.py test shop", "django-test"),
        ("./tests/runtests.py forms", "django-test"),
        ("pnpm exec vitest run", "vitest"),
        ("npm --prefix web run test:unit", "npm-run"),
        ("pnpm --filter web test", "pnpm-run"),
        ("yarn lint", "yarn-run"),
        ("bun test", "bun-test"),
        ("bun run test", "bun-run"),
        ("node --test test/", "node-test"),
        ("go -C api test ./...", "go-test"),
        ("cargo +nightly test", "cargo-test"),
        ("cargo nextest run", "nextest"),
        ("bundle exec rspec", "rspec"),
        ("vendor/bin/phpunit", "phpunit"),
        ("./scripts/check.sh", "shell-script"),
    ],
)
def test_command_selects_its_runner(command, name):
    assert [filter_match.filter.name for filter_match in Selection(Command(command), CATALOGUE, ()).filter_matches] == [
        name
    ]
    assert not should_stream_output(command, CATALOGUE, Settings())


@pytest.mark.parametrize("command", ["node test.js", "python manage.py shell", "playwright codegen", "go doc testing"])
def test_other_use_of_the_program_selects_no_runner(command):
    names = {filter_match.filter.name for filter_match in Selection(Command(command), CATALOGUE, ()).filter_matches}
    assert names.isdisjoint({"node-test", "django-test", "playwright", "go-test"})


@pytest.mark.parametrize(
    "command",
    [
        "pytest --collect-only",
        "jest --listTests",
        "jest --help",
        "vitest list",
        "playwright test --list",
        "go test -list . ./...",
        "go test -json ./...",
        "cargo test -- --list",
        "cargo nextest list",
        "ctest -N",
        "rspec --dry-run",
        "phpunit --list-tests",
        "dotnet test --list-tests",
        "tox list",
        "just --list",
        "npm run",
        "npm run dev",
        "npm start",
        "npm test -- --watch",
        "pnpm --filter web dev",
        "yarn test:watch",
        "bun run dev",
        "turbo run dev",
        "nx serve web",
        "mise run dev",
        "bash scripts/dev.sh",
        "vitest watch",
        "jest --watchAll",
    ],
)
def test_output_of_requested_lists_and_endless_commands_is_streamed(command):
    assert should_stream_output(command, CATALOGUE, Settings())
