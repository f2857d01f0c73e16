"""Every command that the plugin approves is one call of `cgsh show` with literal words, in every shell."""

import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cgsh.hosts.plain_show import is_plain_show
from tests.support.user import require_program

FRAGMENTS = [
    *"'\"\\ $`;&|<>\n\r\t()*?[]{}~#=!",
    "a",
    "--grep",
    "$HOME",
    "$(a)",
    "''",
    '""',
    "'a b'",
    '"a\\"b"',
    '"$"',
    "é",
]
SUFFIXES = st.lists(st.sampled_from(FRAGMENTS), max_size=4).map("".join)


@pytest.mark.parametrize(
    "options",
    [
        "",
        " --lines 3-301",
        " --lines=7-",
        " --grep 'a|b$'",
        ' --grep "é\\.py$"',
        " 2>&1",
        " --item @ui/a.js -n",
        " --item 'a::b[c d]'",
    ],
)
def test_a_hint_with_its_options_is_approved(options):
    assert is_plain_show(f"cgsh show 0123456789ab{options}")


@pytest.mark.parametrize("command", ["cgsh trust", "A=1 cgsh show 0", "cgsh showx 0", "cgsh show 0\n", "cgsh show =ls"])
def test_other_commands_are_not_approved(command):
    assert not is_plain_show(command)


@settings(max_examples=25)
@given(st.lists(st.tuples(SUFFIXES, st.sampled_from(["", "'", '"'])), min_size=60, max_size=60))
def test_approved_command_only_passes_literal_arguments(user, shell, suffixes):
    commands = list(filter(is_plain_show, (f"cgsh show 0 {quote}{text}{quote}" for text, quote in suffixes)))
    script = "\n".join(["cgsh() { printf '<%s>' \"$@\"; }", *commands])
    process = user.run(require_program(shell), "-c", script)
    words = (word for command in commands for word in shlex.split(command)[1:])
    # Unlike a shell, shlex keeps a backslash before `$` or a backquote in double quotes.
    assert process.stdout.decode().replace("\\", "") == "".join(f"<{word}>" for word in words).replace("\\", "")
    assert (process.returncode, process.stderr) == (0, b"")
