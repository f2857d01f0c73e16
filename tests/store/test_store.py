import hashlib
import io
import os
import random
import resource
import subprocess
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgsh.digest import create_hasher
from cgsh.errors import CgshError
from cgsh.state_directories import iterate_writable_state_dirs
from cgsh.store.entry import Header, is_id
from cgsh.store.originals import Store
from cgsh.store.retention import Retention
from tests.support.filtering import (
    get_output_text,
    get_state_dir,
    make_noise,
    run_cgsh_filter,
    set_file_age,
    write_config,
)
from tests.support.projects import NOISE, create_changed_repository
from tests.support.user import get_entry_id


def put_output(user, output, command="./job", retention=None):
    header = Header(create_hasher(output).hexdigest(), command, 1, len(output))
    assert Store(user.environment, retention or Retention()).put(header, io.BytesIO(output))
    return header.id


def read_entry(user, stored_id):
    header, file = Store(user.environment, Retention()).open(stored_id)
    with file:
        return header.command, file.read()


def set_entry_age(user, stored_id, days):
    set_file_age(get_state_dir(user) / "store" / stored_id, days)


def make_home_unwritable(user):
    """Put a file where ~/.local should be, which blocks writes even for root."""
    user.write(user.home / ".local", "")


@given(st.binary(), st.text())
def test_any_bytes_round_trip(user, output, command):
    assert read_entry(user, put_output(user, output, command)) == (command, output)


def test_format_1_opens(user):
    digest = hashlib.blake2b(b"a\r\n\xff", digest_size=32).hexdigest()
    user.write(get_state_dir(user) / "store" / digest[:12], f"cgsh-entry 1 {digest} - 2 4\nls".encode() + b"a\r\n\xff")
    assert read_entry(user, digest[:12]) == ("ls", b"a\r\n\xff")


@pytest.mark.parametrize(
    ("old", "new", "cause"), [(b"entry 1", b"entry 3", "newer cgsh"), (b"whole", b"cut", "damaged")]
)
def test_unreadable_entry_reports_cause(user, old, new, cause):
    path = get_state_dir(user) / "store" / put_output(user, b"whole")
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(CgshError, match=cause):
        read_entry(user, path.name)


def test_secret_is_stored_only_in_one_private_file(user):
    run_cgsh_filter(user, make_noise("s3cr3t-out"), "TOKEN=s3cr3t-env ./crawl --key s3cr3t-arg", umask=0)
    user.run("cgsh", "stats", check=True)
    paths = list((user.home / ".local").rglob("*"))
    assert [path for path in paths if path.stat().st_mode & 0o077] == []
    (secret_file,) = [path for path in user.home.rglob("*") if path.is_file() and b"s3cr3t" in path.read_bytes()]
    assert is_id(secret_file.name)


def test_entry_survives_205_later_entries_and_is_then_reported_expired(user):
    first = put_output(user, b"first")
    for n in range(205):
        put_output(user, make_noise(n))
    set_entry_age(user, first, 29)
    assert read_entry(user, first)[1] == b"first"
    set_entry_age(user, first, 31)
    assert "expired" in get_output_text(user.run("cgsh", "show", first))
    assert not (get_state_dir(user) / "store" / first).exists()
    assert "expired" in get_output_text(user.run("cgsh", "show", first))
    assert "unknown id" in get_output_text(user.run("cgsh", "show", "0" * 12))


def test_full_store_evicts_only_old_entries_and_otherwise_stops_filtering(user):
    write_config(user, "[retention]\nmegabytes = 0.02")
    original = create_changed_repository(user)
    old, young = (get_entry_id(run_cgsh_filter(user, make_noise(tag))) for tag in "ab")
    assert run_cgsh_filter(user, make_noise("c")) == make_noise("c")
    assert run_cgsh_filter(user, original, "git diff") == original
    set_entry_age(user, old, 8)
    set_entry_age(user, young, 6)
    assert user.recall(run_cgsh_filter(user, make_noise("c"))) == make_noise("c")
    assert "expired" in get_output_text(user.run("cgsh", "show", old))
    assert read_entry(user, young)[1] == make_noise("b")


def test_32_concurrent_runs_during_eviction_leave_no_dangling_hint(user):
    write_config(user, "[retention]\nmegabytes = 0.3")
    for n in range(36):
        set_entry_age(user, put_output(user, make_noise(n)), 10)
    outputs = [make_noise(20 + n % 24) for n in range(32)]  # some duplicates, and some that renew an old entry
    files = [user.write(f"out{n}", output).open("rb") for n, output in enumerate(outputs)]
    argv = ["cgsh", "filter", "--command", "./crawl"]
    runs = [subprocess.Popen(argv, stdin=file, stdout=-1, stderr=-2, env=user.env, cwd=user.project) for file in files]
    results = [run.communicate()[0] for run in runs]
    assert [text if text in outputs else read_entry(user, get_entry_id(text))[1] for text in results] == outputs
    assert sum(text not in outputs for text in results) >= 16


def test_kill_during_write_leaves_no_partial_entry(user):
    script = (
        "import io, os; from cgsh.digest import *\nfrom cgsh.environment import *; from cgsh.store.originals import *\n"
        "while output := os.urandom(8) * 100_000:\n"
        "    header = Header(create_hasher(output).hexdigest(), 'x', 0, len(output))\n"
        "    Store(Environment(), Retention()).put(header, io.BytesIO(output)); print(flush=True)"
    )
    rng = random.Random(1)
    for _ in range(12):
        with subprocess.Popen(["python", "-c", script], env=user.env, stdout=subprocess.PIPE) as writer:
            writer.stdout.readline()
            time.sleep(rng.random() * 0.01)
            writer.kill()
    names = list(filter(is_id, os.listdir(get_state_dir(user) / "store")))
    assert len(names) >= 12
    assert [create_hasher(read_entry(user, name)[1]).hexdigest()[:12] for name in names] == names


def test_read_only_home_falls_back_to_private_temporary_directory(user):
    make_home_unwritable(user)
    assert user.recall(run_cgsh_filter(user)) == NOISE
    (directory,) = user.tmp.iterdir()
    assert directory.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("unsafe_kind", ["link", "open to all"])
def test_unsafe_fallback_directory_is_not_used(user, unsafe_kind):
    make_home_unwritable(user)
    directory = next(iterate_writable_state_dirs(user.environment))
    if unsafe_kind == "link":
        os.rmdir(directory)
        os.symlink(user.project, directory)
    else:
        os.chmod(directory, 0o777)
    assert next(iterate_writable_state_dirs(user.environment)) != directory


def test_with_a_full_disk_only_a_read_only_command_is_filtered(user):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    options = {"preexec_fn": fill_disk, "env": {"PYTHONDONTWRITEBYTECODE": "1"}}
    assert run_cgsh_filter(user, NOISE, **options) == NOISE
    assert run_cgsh_filter(user, NOISE * 1500, **options) == NOISE * 1500
    footer = run_cgsh_filter(user, create_changed_repository(user), "git diff", **options).splitlines()[-1]
    assert footer.endswith(b"original: `cg-run --raw git diff`]")
    assert not list(user.home.rglob("*.tmp"))


def test_show_selects_lines_by_range_and_pattern(user):
    stored_id = put_output(user, b"one\r\ntw\xf6\rthree\nfour")
    option_lists = [["--lines", "2-3"], ["--lines", "3-"], ["--grep", "^t"], ["--lines", "1-2", "--grep", "e$"]]
    parts = [user.run("cgsh", "show", stored_id, *options).stdout for options in option_lists]
    assert parts == [b"tw\xf6\rthree\n", b"three\nfour", b"tw\xf6\rthree\n", b"one\r\n"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--lines", "9-1"], "a range such as"), (["--lines", "7"], "ends before"), (["--grep", "("], "bad pattern")],
)
def test_invalid_show_option_reports_cause(user, options, cause):
    completed = user.run("cgsh", "show", put_output(user, b"one\n"), *options)
    assert completed.returncode
    assert cause in get_output_text(completed)


def test_show_reads_only_entries(user):
    stored_id = put_output(user, b"one\n")
    (get_state_dir(user) / "store" / ("a" * 12)).symlink_to(user.write("private", "not for show"))
    for name in ("", "usage", f"../store/{stored_id}", str(user.project / "private"), "a" * 12):
        completed = user.run("cgsh", "show", name)
        assert (completed.returncode, completed.stdout) == (1, b"")


def test_basic_regex_alternation_prints_suggestion(user):
    completed = user.run("cgsh", "show", get_entry_id(run_cgsh_filter(user)), "--grep", r"page 1\|page 2")
    assert b"write a|b" in completed.stderr
