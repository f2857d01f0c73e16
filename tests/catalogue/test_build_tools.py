"""Filter selection and streaming for compilers, linters, build tools and installers, based on the command alone."""

import pytest

from cgsh.engine.selection import Selection
from cgsh.engine.settings import Settings
from cgsh.filtering.shrink import should_stream_output
from cgsh.shell.command import Command
from tests.support.engine import CATALOGUE


def select_filter_names(command):
    return [filter_match.filter.name for filter_match in Selection(Command(command), CATALOGUE, ()).filter_matches]


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("python3.12 -m pip install -e .", "pip"),
        ("uv pip install -r requirements.txt", "uv"),
        ("uv run ruff check .", "ruff-check"),
        ("uv run pytest -v", "pytest"),
        ("sudo apt-get -y install jq", "apt"),
        ("npm --prefix web ci", "npm-install"),
        ("pnpm --filter web add ms", "pnpm-install"),
        ("cargo +nightly clippy --all-targets", "cargo-build"),
        ("g++-13 -c cart.cpp", "gcc"),
        ("./gradlew :app:test", "gradle"),
        ("../configure --prefix=/usr", "configure"),
    ],
)
def test_command_selects_its_filter(command, name):
    assert select_filter_names(command) == [name]


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("uv --version", "uv"),
        ("uv pip list", "uv"),
        ("pip show requests", "pip"),
        ("apt list --installed", "apt"),
        ("conda list", "conda"),
        ("npm run install-tools", "npm-install"),
        ("cargo tree", "cargo-build"),
        ("ruff rule F401", "ruff-check"),
    ],
)
def test_other_subcommand_does_not_select_the_filter(command, name):
    assert name not in select_filter_names(command)


@pytest.mark.parametrize(
    "command",
    [
        "npx vite",
        "vite --port 3000",
        "vite preview",
        "vite build --watch",
        "next dev",
        "next start",
        "tsc -w",
        "webpack serve",
        "tsup --watch",
        "esbuild main.js --outdir=out --serve",
        "pyright --watch",
        "ruff check --watch",
        "./mvnw spring-boot:run",
        "./gradlew :api:bootRun",
        "gradle test --continuous",
        "latexmk -pvc paper.tex",
        "gcc --help",
        "gcc -E cart.c",
        "make -n",
        "eslint --format json src",
    ],
)
def test_output_of_servers_watchers_and_listings_is_streamed(command):
    assert should_stream_output(command, CATALOGUE, Settings())


@pytest.mark.parametrize(
    "command",
    ["vite build --mode dev", "next build", "tsc --noEmit", "webpack", "make -j4", "mvn test", "gradle build"],
)
def test_output_of_builds_is_buffered(command):
    assert not should_stream_output(command, CATALOGUE, Settings())
