"""Compares the version of a host's program with the versions that cgsh's adapter was tested on."""

import re
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

from cgsh.environment import Environment
from cgsh.hosts.health_check import CheckResult, create_failure, create_pass, create_warning
from cgsh.programs import find_program

_TIMEOUT_SECONDS = 20

type Version = tuple[int, ...]


class SupportedVersions(NamedTuple):
    oldest_tested: str
    newest_tested: str
    minimum: str = "0.0.0"  # the adapter is known not to work below this version


SUPPORTED_VERSIONS = {
    "claude": SupportedVersions("2.1.358", "2.1.361"),
    "codex": SupportedVersions("0.177.4", "0.182.0"),
    "copilot": SupportedVersions("1.0.102", "1.0.102"),
    "gemini": SupportedVersions("0.72.0", "0.72.0"),
    "kilo": SupportedVersions("7.11.6", "7.11.6"),
    "opencode": SupportedVersions("1.19.6", "2.2.5"),
    "pi": SupportedVersions("1.12.0", "1.12.0", minimum="0.99.0"),
    "qwen": SupportedVersions("0.35.1", "0.35.1"),
}


def check_version(host: str, title: str, environment: Environment) -> Iterator[CheckResult]:
    """Check the version of the program `host`. Yield nothing if it is not on PATH, as with an editor extension."""
    program = find_program(host, environment.variables.get("PATH", ""))
    if not program:
        return
    version = read_version(program, environment)
    if not version:
        yield create_warning(f"`{program} --version` printed no version", f"check that {title} starts")
        return
    oldest_tested, newest_tested, minimum = SUPPORTED_VERSIONS[host]
    name = f"{title} {'.'.join(map(str, version))}"
    if version < _parse_version(minimum):
        yield create_failure(f"{name} is too old: cgsh needs {minimum} or newer", f"update {title}")
    elif version < _parse_version(oldest_tested):
        yield create_warning(f"{name} is older than {oldest_tested}, the oldest tested version", f"update {title}")
    elif version[0] > _parse_version(newest_tested)[0]:
        message = f"{name} is a major version after {newest_tested}, the newest tested one, and may ignore the hook"
        yield create_warning(message, "update cgsh, and check that `cgsh stats` counts new outputs")
    else:
        yield create_pass(f"{name} is supported")


def read_version(program: str, environment: Environment) -> Version:
    """Return the version that `program --version` prints, or () if the program fails or prints none."""
    try:
        process = subprocess.run(
            [program, "--version"],
            env=dict(environment.variables),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            check=True,
        )
    except OSError, subprocess.SubprocessError:
        return ()
    return _parse_version(process.stdout.decode(errors="replace"))


def _parse_version(text: str) -> Version:
    """Return the first MAJOR.MINOR.PATCH in `text`, or () if there is none."""
    version_match = re.search(r"(\d+)\.(\d+)\.(\d+)", text)
    if not version_match:
        return ()
    return tuple(map(int, version_match.groups()))
