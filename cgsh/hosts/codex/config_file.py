"""Reads and edits Codex's config.toml, keeping its comments, layout, line endings and byte order mark."""

import codecs
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from cgsh.environment import Environment
from cgsh.errors import CgshError
from cgsh.hosts.changes import Change, read_if_exists
from cgsh.hosts.codex.locations import get_config_dir
from cgsh.hosts.json_settings import get_nested

type Config = dict[str, Any]
type Edit = Callable[[Any], None]  # changes a tomlkit document

_NO_FILE = b"# There was no such file.\n"  # the content of a backup if config.toml did not exist


class ConfigFile:
    """The content of config.toml or of a backup of it. `content` is None if the file does not exist."""

    def __init__(self, path: Path, content: bytes | None) -> None:
        self.path, self.content = path, content

    def parse(self) -> Config:
        return self._parse_document().unwrap()

    def edit(self, edit_document: Edit) -> ConfigFile:
        """Return the file after `edit_document`."""
        content, document = self.content or b"", self._parse_document()
        edit_document(document)
        new_content = tomlkit.dumps(document).encode()
        if b"\r\n" in content:
            new_content = new_content.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
        if content.startswith(codecs.BOM_UTF8):
            new_content = codecs.BOM_UTF8 + new_content
        return ConfigFile(self.path, new_content)

    def revert(self, backup: ConfigFile, do_edit: Edit, undo_edit: Edit) -> ConfigFile:
        """Return the exact `backup` if this file has only `do_edit` more, and otherwise the file after `undo_edit`."""
        if self._split_lines() == backup.edit(do_edit)._split_lines():
            return ConfigFile(self.path, backup.content)
        return self.edit(undo_edit)

    def plan_backup(self, backup_path: Path) -> Change:
        return Change(backup_path, _NO_FILE if self.content is None else self.content, is_internal=True)

    def _split_lines(self) -> list[bytes]:
        return [line for line in (self.content or b"").splitlines() if line]

    def _parse_document(self) -> tomlkit.TOMLDocument:
        try:
            return tomlkit.parse((self.content or b"").decode("utf-8-sig"))
        except (TOMLKitError, UnicodeDecodeError) as error:
            message = f"{self.path} is not valid TOML ({error}), so it was not changed. Fix it and try again."
            raise CgshError(message) from error


def read_config(environment: Environment) -> ConfigFile:
    path = Path(get_config_dir(environment), "config.toml")
    return ConfigFile(path, read_if_exists(path))


def read_backup(backup_path: Path) -> ConfigFile | None:
    """Return what `ConfigFile.plan_backup` saved at `backup_path`, or None if there is no backup."""
    content = read_if_exists(backup_path)
    if content is None:
        return None
    return ConfigFile(backup_path, None if content == _NO_FILE else content)


def remove_empty_tables(document: Any, keys: tuple[str, ...], original_config: Config) -> None:
    """Delete the table at `keys` and then its parents, while they are empty and `original_config` lacks them."""
    while keys and get_nested(original_config, *keys) is None and not get_nested(document, *keys):
        get_nested(document, *keys[:-1]).pop(keys[-1], None)
        keys = keys[:-1]
