"""All data that cgsh 0.1.0 stored in a home directory still loads.

That release wrote the files in written_by_0.1.0, for a fictional project. `stats.json` is its own report on them. Two
events are in the journal and not yet in the ledger, and both have arguments that 0.1.0 recorded as program names.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cgsh.environment import Environment
from cgsh.trust import Trust
from tests.support.filtering import get_output_text, get_state_dir, list_originals, run_cgsh_filter, set_file_age
from tests.support.projects import NOISE

FIXTURE_DIRECTORY = Path(__file__).with_name("written_by_0.1.0")
PROJECT = "/home/dev/shop"
ENTRY_ID, ORIGINAL = "7bc99a4ec101", b"".join(b"INFO fetched page %d\n" % n for n in range(60))


@pytest.fixture(autouse=True)
def _old_home(user):
    shutil.copytree(FIXTURE_DIRECTORY / "config", user.home / ".config/cgsh", copy_function=shutil.copyfile)
    shutil.copytree(FIXTURE_DIRECTORY / "state", get_state_dir(user), copy_function=shutil.copyfile)


def read_statistics(user):
    return json.loads(user.run("cgsh", "stats", "--json", check=True).stdout)


def find_secret_locations(user):
    """Return the parent directory's name for each state file outside the store that contains a secret."""
    ledger_files = (path for path in get_state_dir(user).rglob("*") if path.is_file() and path.parent.name != "store")
    return sorted(path.parent.name for path in ledger_files if b"SECRET" in path.read_bytes())


def assert_statistics_unchanged(statistics):
    expected = json.loads((FIXTURE_DIRECTORY / "stats.json").read_text())
    assert statistics["untaken"] == [row for row in expected["untaken"] if "SECRET" not in row["program"]]
    assert list(statistics["days"].values()) == list(expected["days"].values())  # the date depends on the time zone
    for key in expected.keys() - {"untaken", "days"}:
        assert statistics[key] == expected[key], key


def test_statistics_are_unchanged_and_each_event_counts_once(user):
    for _ in range(2):
        assert_statistics_unchanged(read_statistics(user))


@pytest.mark.parametrize("arguments", [["stats"], ["filter", "--command", "./crawl"], ["purge", "--yes"]])
def test_first_use_removes_arguments_from_the_ledger_and_journal(user, arguments):
    assert find_secret_locations(user) == ["cgsh", "journal"]
    user.run("cgsh", *arguments, input=NOISE, check=True)
    assert find_secret_locations(user) == []


def test_free_pages_and_partial_journal_lines_are_scrubbed(user):
    with closing(sqlite3.connect(get_state_dir(user) / "ledger.sqlite")) as ledger:
        ledger.executescript("PRAGMA secure_delete = OFF; CREATE TABLE t AS SELECT * FROM outputs; DROP TABLE t")
    with next(get_state_dir(user).glob("journal/*")).open("a") as journal:
        journal.write(f"1\toutput\t1799066640.0\t{PROJECT}\tpython\tSECRET")
    assert_statistics_unchanged(read_statistics(user))
    assert find_secret_locations(user) == []


@pytest.mark.parametrize("name", ["ledger.sqlite", "ledger.sqlite.damaged-1"])
@pytest.mark.parametrize(("damage", "is_readable"), [("header", False), ("end", True)])
def test_damaged_ledger_keeps_readable_statistics_and_no_arguments(user, name, damage, is_readable):
    ledger = get_state_dir(user) / "ledger.sqlite"
    content = ledger.read_bytes()
    ledger.unlink()
    damaged_content = {"header": b"?" * 16 + content[16:], "end": content[:-4096]}[damage]
    ledger.with_name(name).write_bytes(damaged_content)
    assert "set aside" in get_output_text(user.run("cgsh", "stats", check=True))
    assert find_secret_locations(user) == []
    [salvaged_path] = get_state_dir(user).glob("ledger.sqlite.damaged-*")
    with closing(sqlite3.connect(salvaged_path)) as salvaged_ledger:
        assert bool(salvaged_ledger.execute("SELECT sum(tokens_before) FROM outputs").fetchone()[0]) == is_readable


def test_locked_ledger_reports_no_arguments_and_is_scrubbed_later(user):
    with closing(sqlite3.connect(get_state_dir(user) / "ledger.sqlite")) as lock_holder:
        lock_holder.execute("BEGIN IMMEDIATE")
        assert_statistics_unchanged(read_statistics(user))
    assert_statistics_unchanged(read_statistics(user))
    assert find_secret_locations(user) == []


def test_originals_expire_according_to_the_old_settings(user):
    set_file_age(get_state_dir(user) / "store" / ENTRY_ID, 300)
    assert user.run("cgsh", "show", ENTRY_ID).stdout == ORIGINAL
    assert user.run("cgsh", "show", ENTRY_ID, "--lines", "3").stdout == b"INFO fetched page 2\n"
    set_file_age(get_state_dir(user) / "store" / ENTRY_ID, 400)
    assert "expired" in get_output_text(user.run("cgsh", "show", ENTRY_ID))
    assert len(list_originals(user)) == 1


def test_old_filters_and_settings_apply(user):
    assert b"INFO" not in run_cgsh_filter(user)
    assert run_cgsh_filter(user, NOISE, "vault read db") == NOISE
    assert "tight" in get_output_text(user.run("cgsh", "explain", "./crawl"))


def test_old_trust_record_covers_only_the_same_content(user):
    trust, path = Trust(Environment(user.env, PROJECT)), f"{PROJECT}/.cgsh/config.toml"
    assert trust.is_trusted(path, b'preset = "lossless"\n')
    assert not trust.is_trusted(path, b'preset = "tight"\n')
