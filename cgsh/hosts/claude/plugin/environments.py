"""Installs cgsh in the plugin's data directory: one virtual environment for each version of the plugin's source."""

import fcntl
import hashlib
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from cgsh.hosts.claude import PLUGIN

_MAX_ENVIRONMENTS = 3  # sessions that are still running use the older ones
_IGNORE_NON_SOURCE = shutil.ignore_patterns("__pycache__", "*.marshal", ".*")
_SESSION_START_CODE = "from cgsh.hosts.claude.session_start import main; main()"


class PluginEnvironment:
    """The virtual environment in `directory`, which has one version of cgsh."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.python = directory / "bin" / "python"
        self.ready_file = directory / "ready"
        self.hook_argv = [str(self.python), "-I", "-Xutf8", "-c", _SESSION_START_CODE, PLUGIN]
        self.hook_command = shlex.join(self.hook_argv)

    def is_ready(self) -> bool:
        """Return whether the installation finished, and the Python that the environment links to still exists."""
        return self.ready_file.exists() and self.python.exists()


class PluginEnvironments:
    """All virtual environments in the plugin's `data_directory`."""

    def __init__(self, data_directory: str) -> None:
        self._data_directory = Path(data_directory)
        self.failure_log = self._data_directory / "failure.log"  # exists only if the latest installation failed

    def list_ready(self) -> list[PluginEnvironment]:
        """Return the usable environments, newest first."""
        ready_venvs = filter(PluginEnvironment.is_ready, self._list_all())
        return sorted(ready_venvs, key=lambda venv: -venv.ready_file.stat().st_mtime)

    def get_for_source(self, source: Path) -> PluginEnvironment:
        """Return the environment for the files in `source`. It may not be installed yet.

        The key is a digest of the content: the client runs a plugin from a clone in place, so an update keeps its path.
        """
        digest = hashlib.sha256()
        for file in sorted(_list_source_files(source)):
            digest.update(b"%s\0%s\0" % (os.fsencode(file.relative_to(source)), file.read_bytes()))
        return PluginEnvironment(self._data_directory / f"copy-{digest.hexdigest()[:12]}")

    def install_source(self, source: Path) -> PluginEnvironment:
        """Install `source` unless it is installed, and return its environment.

        Wait for any other session that is installing. Write an error to `failure_log` instead of raising it.
        """
        self._data_directory.mkdir(parents=True, exist_ok=True)
        with open(self._data_directory / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            venv = self.get_for_source(source)
            try:
                if not venv.is_ready():
                    _build_environment(venv, source)
            except subprocess.CalledProcessError as error:
                self.failure_log.write_bytes(error.output)
            except OSError as error:
                self.failure_log.write_text(f"{error}\n")
            else:
                self.failure_log.unlink(missing_ok=True)
                venv.ready_file.touch()
            self._remove_stale()
        return venv

    def _list_all(self) -> list[PluginEnvironment]:
        return list(map(PluginEnvironment, self._data_directory.glob("copy-*")))

    def _remove_stale(self) -> None:
        """Delete every environment except the `_MAX_ENVIRONMENTS` newest usable ones."""
        retained_directories = {venv.directory for venv in self.list_ready()[:_MAX_ENVIRONMENTS]}
        for venv in self._list_all():
            if venv.directory not in retained_directories:
                shutil.rmtree(venv.directory, ignore_errors=True)


def _list_source_files(directory: Path) -> list[Path]:
    """Return the source files under `directory`, following symbolic links."""
    names = os.listdir(directory)
    files = []
    for name in set(names) - _IGNORE_NON_SOURCE(str(directory), names):
        path = directory / name
        if path.is_dir():
            files += _list_source_files(path)
        else:
            files.append(path)
    return files


def _build_environment(venv: PluginEnvironment, source: Path) -> None:
    """Install `source` into `venv` with the bootstrap script that install.sh also uses."""
    with tempfile.TemporaryDirectory() as build_directory:
        # Copying replaces the symbolic links in `source` with their targets.
        package = shutil.copytree(source, Path(build_directory, "cgsh"), ignore=_IGNORE_NON_SOURCE)
        argv = ["/bin/sh", source / "bootstrap.sh", "install", package, venv.directory]
        subprocess.run(list(map(str, argv)), cwd=source, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=True)
