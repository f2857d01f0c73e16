"""All data that cgsh 0.2.0 stored in a home directory still loads.

That release wrote the files in written_by_0.2.0, for a fictional project. `stats.json` is its own report on them. The
last event is in the journal and not yet in the ledger.
"""

import json
import shutil
from pathlib import Path

import pytest

from cgsh.digest import create_hasher
from cgsh.environment import Environment
from cgsh.ledger.entry_ids import resolve_entry_id
from cgsh.store.originals import Store
from cgsh.store.retention import Retention
from cgsh.trust import Trust
from tests.support.filtering import get_state_dir, list_originals, run_cgsh_filter

FIXTURE_DIRECTORY = Path(__file__).with_name("written_by_0.2.0")
PROJECT = "/home/dev/shop"


@pytest.fixture(autouse=True)
def _old_home(user):
    shutil.copytree(FIXTURE_DIRECTORY / "config", user.home / ".config/cgsh", copy_function=shutil.copyfile)
    shutil.copytree(FIXTURE_DIRECTORY / "state", get_state_dir(user), copy_function=shutil.copyfile)


def test_each_original_opens_whole_beside_a_compressed_one(user):
    run_cgsh_filter(user, b"INFO fetched a page\n" * 500_000)
    ids = [path.name for path in list_originals(user)]
    assert len(ids) == 4
    assert [create_hasher(user.run("cgsh", "show", name).stdout).hexdigest()[:12] for name in ids] == ids


def test_old_original_supports_items_prefixes_and_last(user):
    section = user.run("cgsh", "show", "4f48", "--item", "part_2.py").stdout
    assert section.startswith(b"diff --git a/part_2.py b/part_2.py\n")
    assert section.count(b"\n") == 27
    assert resolve_entry_id("last", Store(Environment(user.env, PROJECT), Retention())) == "ce06678bab75"


def test_statistics_are_unchanged(user):
    expected = json.loads((FIXTURE_DIRECTORY / "stats.json").read_text())
    statistics = json.loads(user.run("cgsh", "stats", "--json", check=True).stdout)
    assert sum(statistics.pop("days").values()) == sum(expected.pop("days").values())  # dates depend on the time zone
    assert {key: statistics[key] for key in expected} == expected


def test_old_filter_and_trust_record_apply(user):
    assert b"INFO" not in run_cgsh_filter(user)
    trust = Trust(Environment(user.env, PROJECT))
    assert trust.is_trusted(f"{PROJECT}/.cgsh/config.toml", b'preset = "balanced"\n')
