"""Expired entries are deleted from disk, and a full store stays fast."""

import io
import os
import time

import pytest

from cgsh.digest import create_hasher
from cgsh.hosts.note import get_agent_note
from cgsh.store.directory import StoreDirectory
from cgsh.store.entry import Header, is_id
from cgsh.store.originals import Store, StoreFullError
from cgsh.store.retention import BLOCK_BYTES, SECONDS_PER_DAY, Retention
from tests.support.filtering import (
    get_output_text,
    get_state_dir,
    list_originals,
    make_noise,
    run_cgsh_filter,
    set_file_age,
    write_config,
)
from tests.support.user import get_entry_id

ENTRY_COUNT = 3000


@pytest.fixture
def both_stores(user):
    """Return the ids of one original in the temporary store and one in the home store."""
    blocking_file = user.write(user.home / ".local", "")
    temporary = get_entry_id(run_cgsh_filter(user, make_noise("sandboxed")))
    blocking_file.unlink()
    ids = [temporary, get_entry_id(run_cgsh_filter(user, make_noise("at home")))]
    assert len({path.parent for path in list_originals(user)}) == 2
    return ids


def create_full_store(user, get_age_days):
    """Return a store that is exactly full. `get_age_days` maps an entry's index to its age."""
    for n in range(ENTRY_COUNT):
        set_file_age(user.write(get_state_dir(user) / "store" / f"{n:012x}", ""), get_age_days(n))
    return Store(user.environment, Retention(megabytes=ENTRY_COUNT * BLOCK_BYTES / 2**20))


def put_output(store, output):
    return store.put(Header(create_hasher(output).hexdigest(), "./job", 0, len(output)), io.BytesIO(output))


def forbid_scans(monkeypatch):
    monkeypatch.setattr(StoreDirectory, "scan", lambda _: pytest.fail("the whole store was scanned"))


@pytest.mark.parametrize("arguments", [["show", "0" * 12], ["stats"], ["doctor"], ["filter", "--command", "./crawl"]])
def test_any_command_that_opens_store_deletes_expired_entries_in_both_stores(user, both_stores, arguments):
    for path in list_originals(user):
        set_file_age(path, 31)
    user.run("cgsh", *arguments, input=make_noise("later"))
    assert not {path.name for path in list_originals(user)} & set(both_stores)
    assert all("expired" in get_output_text(user.run("cgsh", "show", name)) for name in both_stores)


def test_purge_asks_and_then_empties_both_stores(user, both_stores):
    leftover = user.write(get_state_dir(user) / "store/0123456789ab.1.tmp", "half an output")
    assert user.run("cgsh", "purge", input=b"n\n").returncode == 1
    assert len(list_originals(user)) == 2
    assert get_output_text(user.run("cgsh", "purge", "--yes")) == "Deleted 2 originals.\n"
    assert (list_originals(user), leftover.exists()) == ([], False)
    assert "purged" in get_output_text(user.run("cgsh", "show", both_stores[0]))
    assert user.recall(run_cgsh_filter(user, make_noise("at home"))) == make_noise("at home")


def test_store_full_of_protected_entries_rejects_without_scan(user, monkeypatch):
    store = create_full_store(user, lambda _: 1)
    store.delete_expired()
    forbid_scans(monkeypatch)
    with pytest.raises(StoreFullError):
        put_output(store, b"one more")


def test_full_store_evicts_oldest_without_scan_and_keeps_renewed_entry(user, monkeypatch):
    store = create_full_store(user, lambda n: 20 - n / 1000)
    store.delete_expired()
    forbid_scans(monkeypatch)
    os.utime(get_state_dir(user) / "store" / f"{1:012x}", (time.time() + 1,) * 2)
    assert all(put_output(store, b"output %d" % n) for n in range(3))
    remaining_ids = {path.name for path in list_originals(user)}
    assert [n for n in range(ENTRY_COUNT) if f"{n:012x}" not in remaining_ids] == [0, 2, 3]


def test_store_far_over_limit_accepts_entry_after_freeing_its_size(user):
    create_full_store(user, lambda _: 8).delete_expired()
    directory = Store(user.environment, Retention(megabytes=1)).get_directory(str(get_state_dir(user)))
    assert directory.reserve(3 * BLOCK_BYTES, deadline=0)
    assert len(list_originals(user)) == ENTRY_COUNT - 4


def test_large_store_deletes_expired_entries_without_scan(user, monkeypatch):
    store = create_full_store(user, lambda n: 29.999 if n < 10 else 5)
    store.delete_expired()
    forbid_scans(monkeypatch)
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 0.002 * SECONDS_PER_DAY)
    store.delete_expired()
    assert len(list_originals(user)) == ENTRY_COUNT - 10


def test_deletion_stops_at_deadline_and_resumes_later(user):
    store = create_full_store(user, lambda _: 40)
    store.delete_expired(deadline=0)
    assert len(list_originals(user)) == ENTRY_COUNT - 1
    store.delete_expired()
    assert not any(map(is_id, os.listdir(get_state_dir(user) / "store")))


def test_doctor_reports_full_store_only_while_nothing_can_be_evicted(user):
    write_config(user, f"[retention]\nmegabytes = {ENTRY_COUNT * BLOCK_BYTES / 2**20}")
    create_full_store(user, lambda _: 1)
    assert "the store is full" in get_output_text(user.run("cgsh", "doctor"))
    assert run_cgsh_filter(user, make_noise("a")) == make_noise("a")
    for path in list_originals(user)[:100]:
        set_file_age(path, 8)
    assert "originals can be stored" in get_output_text(user.run("cgsh", "doctor"))
    assert user.recall(run_cgsh_filter(user, make_noise("a"))) == make_noise("a")


@pytest.mark.parametrize(("days", "expects_note"), [(1, False), (8, True), (31, True)])
def test_agent_note_is_omitted_while_full_store_prevents_filtering(user, days, expects_note):
    write_config(user, f"tell_agent = true\n[retention]\nmegabytes = {ENTRY_COUNT * BLOCK_BYTES / 2**20}")
    create_full_store(user, lambda _: days)
    assert bool(get_agent_note(user.environment)) == expects_note
    assert (run_cgsh_filter(user, make_noise("a")) != make_noise("a")) == expects_note
