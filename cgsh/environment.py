"""The values that cgsh takes from the process environment, read once and passed down."""

import os
import stat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

RUN_RECORDS_DIRECTORY = "store/runs"  # under a state directory; hosts/if_long.sh has this path too


class Environment:
    def __init__(self, variables: Mapping[str, str] | None = None, cwd: str | None = None) -> None:
        self.variables = os.environ if variables is None else variables
        self.cwd = cwd or _get_cwd()
        self.home = self.variables.get("HOME") or os.path.expanduser("~")
        self.config_dir = self._get_xdg_directory("XDG_CONFIG_HOME", ".config")
        self.state_dir = self._get_xdg_directory("XDG_STATE_HOME", ".local/state")
        self.cache_dir = self._get_xdg_directory("XDG_CACHE_HOME", ".cache")
        self.is_disabled = self.variables.get("CGSH") == "off"

    def _get_xdg_directory(self, variable: str, default: str) -> str:
        """Return cgsh's directory under the XDG `variable`, or under `default` in the home directory."""
        base = self.variables.get(variable, "")
        if not os.path.isabs(base):  # the XDG specification says to ignore relative paths
            base = os.path.join(self.home, default)
        return os.path.join(base, "cgsh")

    def find_project_root(self) -> str:
        """Return the nearest directory, from `cwd` upwards, that is a repository or has filters; otherwise `cwd`."""
        directory = self.cwd
        while not _is_project(directory):
            directory, child = os.path.dirname(directory), directory
            if directory == child:
                return self.cwd
        return directory


def _is_project(directory: str) -> bool:
    """Return whether `directory` has a project marker and is not shared.

    Anyone can create a marker in a shared directory such as /tmp, and some sandboxes do so while they run.
    """
    has_marker = any(os.path.lexists(os.path.join(directory, marker)) for marker in (".cgsh", ".rtk", ".git"))
    return has_marker and not os.stat(directory).st_mode & stat.S_ISVTX


def _get_cwd() -> str:
    try:
        return os.getcwd()
    except OSError:  # the command may have removed the directory
        return "/"
