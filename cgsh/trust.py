"""Records which project files the user has trusted, by content. A cloned repository could otherwise hide lines.

Each project has a record: a line `cgsh-trust VERSION`, then the digest of each trusted file's path and content.
Records are never kept in the temporary directory, which sandboxed commands can write.
"""

import os

from cgsh.digest import create_hasher
from cgsh.environment import Environment
from cgsh.files import make_private_directory, write_atomically

_HEADER_LINE = "cgsh-trust 1"


class Trust:
    """The trust record of the current project."""

    def __init__(self, environment: Environment) -> None:
        self.project_root = environment.find_project_root()
        self.project_key = create_hasher(os.fsencode(self.project_root)).hexdigest()[:32]
        self.record_path = os.path.join(environment.state_dir, "trust", self.project_key)

    def is_trusted(self, path: str, content: bytes) -> bool:
        """Return whether the user has trusted the file at `path` with exactly this `content`."""
        return _compute_digest(path, content) in self._read_digests()

    def was_granted(self) -> bool:
        """Return whether any version of any file has been trusted, and not revoked since."""
        return bool(self._read_digests())

    def grant(self, contents: dict[str, bytes]) -> None:
        """Trust exactly `contents`, a map of path to content. An empty map revokes all trust."""
        lines = [_HEADER_LINE, *(_compute_digest(path, content) for path, content in contents.items())]
        make_private_directory(os.path.dirname(self.record_path))
        write_atomically(self.record_path, [f"{line}\n".encode() for line in lines])

    def _read_digests(self) -> list[str]:
        try:
            with open(self.record_path, "rb") as file:
                lines = file.read().decode(errors="replace").splitlines()
        except OSError:
            return []
        if lines[:1] != [_HEADER_LINE]:
            return []
        return lines[1:]


def _compute_digest(path: str, content: bytes) -> str:
    return create_hasher(os.fsencode(path) + b"\0" + content).hexdigest()
