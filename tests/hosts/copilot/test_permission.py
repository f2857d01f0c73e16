import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgsh.hosts.plain_show import is_plain_show
from tests.support.shells import BASHES
from tests.support.user import BIN, require_program


@pytest.mark.parametrize("shell", BASHES)
@pytest.mark.parametrize(
    ("command", "is_allowed"),
    [
        ("cgsh show 0123456789ab", True),
        (f"{BIN}/cgsh show 0123456789ab --lines 5-9 --grep 'a|b$' --grep \"two words\"", True),
        ("cgsh show 0123456789ab\ntouch made", False),
        ('cgsh show 0123456789ab --grep "$(touch made)"', False),
        ("./cgsh show 0123456789ab", False),
        ("PATH=. cgsh show 0123456789ab", False),
        ("ls", False),
    ],
)
def test_installed_hook_allows_only_plain_show(user, shell, command, is_allowed):
    user.run("cgsh", "install", "copilot", check=True)
    hook = json.loads((user.home / ".copilot/hooks/cgsh.json").read_text())["hooks"]["permissionRequest"][0]["bash"]
    process = user.run(
        require_program(shell), "-c", hook, input=json.dumps({"toolInput": {"command": command}}).encode()
    )
    assert (process.returncode, process.stdout) == (0, b'{"behavior": "allow"}' if is_allowed else b"")


@given(st.lists(st.sampled_from([*" '\"\\\n;&|>#`", "$(", ")", "touch made", "' '", "a"]), max_size=7).map("".join))
def test_allowed_command_runs_no_other_command(user, suffix):
    if is_plain_show(command := f"cgsh show 1 {suffix}"):
        process = user.run("bash", "-c", f"cgsh() {{ echo ran; }}; {command}")
        assert (process.stdout, process.stderr, list(user.project.iterdir())) == (b"ran\n", b"", [])
