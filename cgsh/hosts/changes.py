"""Changes to a host's files. They are planned first, then printed as a diff or applied."""

import difflib
import hashlib
import os
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cgsh.environment import Environment
from cgsh.errors import CgshError
from cgsh.files import make_private_directory, write_atomically


class Change(NamedTuple):
    """The desired content of one file."""

    path: Path
    content: bytes | None  # None removes the file
    is_internal: bool = False  # cgsh's own private record, such as a backup; not reported to the user


class InstallPlan(NamedTuple):
    """What an install or an uninstall would change and print."""

    changes: Sequence[Change]
    notes: Sequence[str] = ()  # printed after the changes
    warnings: Sequence[str] = ()  # printed to stderr


def read_if_exists(path: Path) -> bytes | None:
    """Return the content of `path`, or None if the file does not exist. Raise CgshError for any other error."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise CgshError(f"Cannot read {path}: {error.strerror}. Fix that, then run this again.") from error


def get_backup_path(path: Path, environment: Environment) -> Path:
    """Return the path of the private backup that holds the host's file `path` as it was before the install."""
    digest = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:16]
    return Path(environment.state_dir, "before-install", digest + path.suffix)


def get_pending_changes(changes: Sequence[Change]) -> list[Change]:
    """Return the `changes` whose content differs from the file on disk."""
    return [change for change in changes if read_if_exists(change.path) != change.content]


def format_diff(change: Change) -> str:
    """Return a unified diff from the file on disk to `change.content`."""
    old_lines, new_lines = (
        (content or b"").decode(errors="replace").splitlines()
        for content in (read_if_exists(change.path), change.content)
    )
    return "\n".join(difflib.unified_diff(old_lines, new_lines, str(change.path), str(change.path), lineterm=""))


def apply_change(change: Change) -> None:
    """Write or remove the file of `change` atomically. Follow a symlink, and keep an existing file's mode."""
    target = Path(os.path.realpath(change.path))
    try:
        if change.content is None:
            target.unlink()
        elif target.exists():
            write_atomically(str(target), [change.content], stat.S_IMODE(target.stat().st_mode))
        else:
            make_private_directory(str(target.parent))
            write_atomically(str(target), [change.content])
    except OSError as error:
        raise CgshError(f"Cannot write {target}: {error.strerror}. Fix that, then run this again.") from error
