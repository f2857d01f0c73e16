"""The check of a host's version in `cgsh doctor`."""

import pytest

from cgsh.hosts.registry import list_host_names
from cgsh.hosts.versions import SUPPORTED_VERSIONS
from tests.support.projects import add_tool


@pytest.mark.parametrize(
    ("host", "version_output", "exit_code", "expected_line"),
    [
        ("opencode", "opencode v2.2.5\n", 0, "ok    OpenCode 2.2.5 is supported"),
        ("opencode", "1.100.0\n", 0, "ok    OpenCode 1.100.0 is supported"),
        ("opencode", "1.2.0\n", 0, "warn  OpenCode 1.2.0 is older than"),
        ("opencode", "opencode v3.0.0\n", 0, "warn  OpenCode 3.0.0 is a major version after"),
        ("copilot", "GitHub Copilot CLI 1.0.102.\nRun 'copilot update'\n", 0, "ok    Copilot CLI 1.0.102 is supported"),
        ("pi", "0.98.1\n", 0, "FAIL  Pi 0.98.1 is too old: cgsh needs 0.99.0"),
        ("pi", "needs Node.js 22.19.0\n", 1, "--version` printed no version"),
    ],
)
def test_doctor_checks_host_version(user, host, version_output, exit_code, expected_line):
    user.run("cgsh", "install", host, check=True)
    add_tool(user, host, version_output, exit_code)
    process = user.run("cgsh", "doctor", env={"PATH": f"{user.project}:{user.env['PATH']}"})
    assert expected_line in process.stdout.decode()
    assert process.returncode == ("FAIL" in expected_line)


def test_every_host_has_supported_versions():
    assert set(list_host_names()) <= set(SUPPORTED_VERSIONS)
