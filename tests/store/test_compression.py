import random
import re
import shutil
from unittest.mock import Mock

import pytest

from cgsh.digest import create_hasher
from cgsh.engine.call import Call
from cgsh.engine.size import HUGE_BYTES
from cgsh.spool import Spool
from cgsh.store import encoder
from tests.store.test_store import put_output, read_entry
from tests.support.filtering import get_output_text, get_state_dir, run_cgsh_filter, write_config
from tests.support.user import get_entry_id

LARGE_OUTPUT = b"".join(b"INFO fetched page %d of the index\n" % number for number in range(300_000))


def get_entry_path(user, entry_id):
    return get_state_dir(user) / "store" / entry_id


def hide_zstd(user):
    """Return the variables with which Python behaves as if it was built without `_zstd`."""
    return {"PYTHONPATH": str(user.write("no_zstd/sitecustomize.py", "import sys\nsys.modules['_zstd'] = None").parent)}


def test_large_original_is_compressed_and_counts_at_its_compressed_size(user):
    write_config(user, "[retention]\nmegabytes = 2")
    entry_id = get_entry_id(run_cgsh_filter(user, LARGE_OUTPUT))
    content = get_entry_path(user, entry_id).read_bytes()
    assert content.startswith(b"cgsh-entry 2 ")
    assert len(content) < len(LARGE_OUTPUT) / 10
    assert user.run("cgsh", "show", entry_id).stdout == LARGE_OUTPUT
    assert user.run("cgsh", "show", entry_id, "--lines", "300000").stdout == LARGE_OUTPUT.splitlines(True)[-1]


def test_original_up_to_the_huge_size_is_not_compressed(user):
    assert get_entry_path(user, put_output(user, LARGE_OUTPUT[:HUGE_BYTES])).read_bytes().startswith(b"cgsh-entry 1 ")


@pytest.mark.parametrize("fault", [None, "full disk", "thread limit"])
@pytest.mark.parametrize("size", [HUGE_BYTES + 1, 9 * 2**20 + 1])
def test_spooled_original_round_trips_without_its_partial_line(user, monkeypatch, fault, size):
    if fault == "full disk":
        monkeypatch.setattr(encoder, "tempfile", Mock(TemporaryFile=lambda **_: Mock(write=lambda _: -1)))
    if fault == "thread limit":
        monkeypatch.setattr(encoder, "Thread", Mock(side_effect=RuntimeError))
    output, results = LARGE_OUTPUT[: size - 100] + b"x" * 100, []
    spool = Spool(results.append, user.environment, "test")
    for offset in range(0, size, 50_000):
        spool.add(output[offset : offset + 50_000])
    expected = output.removesuffix(spool.pop_partial_line())
    spool.write_filtered(lambda: Call("./job", None))
    entry_id = create_hasher(expected).hexdigest()[:12]
    assert entry_id.encode() in results[0]
    assert read_entry(user, entry_id) == ("./job", expected)


def test_explain_rereads_a_compressed_original_with_many_lines(user):
    assert b"Lines:    6,000,000" in user.run("cgsh", "explain", put_output(user, b"a\nb\n" * 3_000_000)).stdout


def test_incompressible_original_round_trips(user):
    output = random.Random(1).randbytes(9_000_000)
    assert read_entry(user, put_output(user, output)) == ("./job", output)


def test_original_that_does_not_fit_is_printed_and_leaves_no_file(user):
    write_config(user, "[retention]\nmegabytes = 0.01")
    assert run_cgsh_filter(user, LARGE_OUTPUT) == LARGE_OUTPUT
    assert not list(user.home.rglob("*.tmp"))


@pytest.mark.parametrize("damage", ["truncated", "changed"])
def test_damaged_entry_is_reported(user, damage):
    path = get_entry_path(user, put_output(user, LARGE_OUTPUT))
    content = path.read_bytes()
    path.write_bytes({"truncated": content[:-1], "changed": content[:-900] + bytes(100) + content[-800:]}[damage])
    completed = user.run("cgsh", "show", path.name)
    assert completed.returncode == 1
    assert b"is damaged" in completed.stderr


def test_storing_again_repairs_a_truncated_entry(user):
    path = get_entry_path(user, put_output(user, LARGE_OUTPUT))
    path.write_bytes(path.read_bytes()[:-50])
    assert read_entry(user, put_output(user, LARGE_OUTPUT))[1] == LARGE_OUTPUT


def test_python_without_zstd_loses_nothing(user):
    variables = hide_zstd(user)
    path = get_entry_path(user, get_entry_id(run_cgsh_filter(user, LARGE_OUTPUT)))
    message = get_output_text(user.run("cgsh", "show", path.name, env=variables))
    (decompress_command,) = re.findall(r"without compression.zstd; print it with `(.*)`", message)
    if zstd := shutil.which("zstd"):
        assert user.run("sh", "-c", decompress_command.replace("| zstd", f"| {zstd}")).stdout == LARGE_OUTPUT
    assert user.run("cgsh", "show", path.name).stdout == LARGE_OUTPUT
    assert get_entry_id(run_cgsh_filter(user, LARGE_OUTPUT, env=variables)) == path.name
    assert path.read_bytes().startswith(b"cgsh-entry 1 ")
    assert user.run("cgsh", "show", path.name, env=variables).stdout == LARGE_OUTPUT
