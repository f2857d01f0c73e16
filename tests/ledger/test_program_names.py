"""The ledger never records an argument as the name of a program, however the command is parsed."""

import pytest

from cgsh.ledger.program_names import is_command_word, is_known_program
from tests.support.filtering import get_output_text, get_state_dir, run_cgsh_filter
from tests.support.projects import VARIED

COMMANDS_WITH_SECRET = [
    "uv run --index https://bob:SECRET@host pytest",
    "uv run --unheard-of SECRET pytest",
    "env a.password=SECRET seq 100",
    "env a.password=x/SECRET seq 100",
    "npx --registry https://host/SECRET tool",
    "TOKEN+=SECRET ./crawl",
    "TOKEN=a/SECRET ./crawl",
    "TOKEN='a; SECRET' ./crawl",
    "TOKEN=a\\ SECRET ./crawl",
    "sudo --prompt SECRET ./crawl",
    "./crawl <<E\nSECRET\nE",
    "./crawl # a; SECRET",
]


@pytest.mark.parametrize("command_line", COMMANDS_WITH_SECRET)
def test_no_word_with_the_secret_is_accepted_as_a_program(command_line, tmp_path):
    for name in {"SECRET", *(word.rpartition("/")[2] for word in command_line.split() if "SECRET" in word)}:
        assert not is_command_word(name, command_line)
        assert not is_known_program(name, "pytest", str(tmp_path))


@pytest.mark.parametrize(
    "command_line", ["./job -v", "CI=1 tools/job", "cd /a && job 2>&1 | tail", "'my tools/job' 'x'"]
)
def test_a_word_that_starts_a_command_is_a_program(command_line):
    assert is_command_word("job", command_line)


def test_behind_a_wrapper_a_program_is_known_by_its_file_or_its_filter(user):
    user.write("node_modules/.bin/job", "").chmod(0o755)
    for name, filter_name in [("job", ""), ("seq", ""), ("gotestsum", "gotestsum"), ("oxlint", "oxlint-check")]:
        assert is_known_program(name, filter_name, str(user.project))


def test_the_journal_database_and_report_do_not_contain_the_secret(user):
    for command_line in COMMANDS_WITH_SECRET[:6]:
        run_cgsh_filter(user, VARIED, command_line)
    assert "SECRET" not in get_output_text(user.run("cgsh", "stats", "--json"))
    ledger_files = [*get_state_dir(user).glob("journal/*"), get_state_dir(user) / "ledger.sqlite"]
    assert [path for path in ledger_files if b"SECRET" in path.read_bytes()] == []
