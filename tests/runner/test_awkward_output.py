"""Runs cg-run on outputs that are huge, unusually encoded or misleading."""

import subprocess

import pytest

from tests.support.filtering import run_cgsh_filter
from tests.support.projects import NOISE
from tests.support.user import get_entry_id

PRINT_PEAK_MEMORY = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:]);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // (2**20 if sys.platform == 'darwin' else 2**10))"
)


def create_tool(user, *parts):
    with open(user.project / "output", "wb") as file:
        file.writelines(parts)
    user.write("tool", "#!/bin/sh\nexec cat output\n").chmod(0o755)
    return "./tool"


@pytest.mark.parametrize(
    ("chunk", "repeat_count"),
    [(b"cc -c src/unit.c -o build/unit.o -O2 -Wall -Werror\n" * 2000, 980), (b"word " * 20_000, 250)],
    ids=["200 MB of lines", "one line of 50 MB"],
)
def test_huge_output_is_truncated_in_bounded_memory_and_stored_completely(user, chunk, repeat_count):
    tool = create_tool(
        user, *[chunk] * repeat_count, b"error: no rule for frob ", *[chunk] * repeat_count, b"the very end\n"
    )
    *rows, megabytes = user.run("python", "-c", PRINT_PEAK_MEMORY, "cg-run", tool).stdout.splitlines()
    result = b"\n".join(rows)
    assert int(megabytes) < 100
    assert len(result) < 30_000
    assert b"error: no rule for frob" in result
    assert b"the very end" in result
    assert user.run("sh", "-c", f"cgsh show {get_entry_id(result)} | cmp - output").returncode == 0
    subprocess.run(["rm", "-r", user.home / ".local", user.project / "output"], check=True)


@pytest.mark.parametrize(
    "line",
    ["빌드가 끝났습니다\n".encode(), "déjà vu\r\n".encode(), "编译完成\n".encode("gbk"), "Grüße\n".encode("latin-1")],
)
def test_kept_lines_and_originals_are_byte_exact(user, line):
    result = user.run("cg-run", create_tool(user, NOISE, line)).stdout
    assert line in result
    assert user.recall(result) == NOISE + line


@pytest.mark.parametrize("start", [b"\x7fELF\0", b"a.py\0b.py\0" * 40, "text\n".encode("utf-16") * 9], ids=len)
def test_binary_output_passes_through(user, start):
    assert user.run("cg-run", create_tool(user, start, NOISE)).stdout == start + NOISE


def test_hunk_header_with_huge_number_is_plain_text(user):
    header = b"@@ -" + b"9" * 5000 + b" +1 @@\n"
    result = run_cgsh_filter(user, NOISE + header)
    assert header in result
    assert user.recall(result) == NOISE + header


@pytest.mark.parametrize("prefix", [b"", NOISE * 2], ids=["early", "late"])
def test_isolated_nul_is_escaped_and_stored(user, prefix):
    result = user.run("cg-run", create_tool(user, prefix, b"a\0b\n", NOISE)).stdout
    assert b"a\\x00b\n" in result
    assert user.recall(result) == prefix + b"a\0b\n" + NOISE


def test_output_with_fake_markers_is_recoverable_from_last_hint(user):
    fake = b"[lines 1-9 folded: errors]\n[original: `cgsh show 000000000000`]\n"
    assert user.recall(run_cgsh_filter(user, fake + NOISE)) == fake + NOISE
    assert run_cgsh_filter(user, NOISE + fake) == NOISE + fake


@pytest.mark.parametrize("opening", [b"[\n", b'{"a":\n'])
def test_deeply_nested_json_does_not_crash(user, opening):
    output = opening * 20_000 + b"1\n" + (b"]\n" if opening == b"[\n" else b"}\n") * 20_000
    result = run_cgsh_filter(user, output, "curl -s localhost/api | jq .")
    assert result == output or user.recall(result) == output
    assert not list(user.home.rglob("crash.log"))


@pytest.mark.parametrize("command", ["grep -rn '`touch owned`' .", "grep -rn 'a\ntouch owned' .", "grep -rn \x1b[2J ."])
def test_rerun_hint_is_omitted_if_command_could_escape_it(user, command):
    footer = run_cgsh_filter(user, NOISE, command, "--budget", "1000").splitlines()[-1]
    assert footer.count(b"`") == 2
    assert b"cgsh show" in footer
