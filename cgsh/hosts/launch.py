"""Builds the command that starts a hook's Python: fast, and isolated from project files, PYTHONPATH and PATH."""

import os
import shlex
import site
import sys
from collections.abc import Mapping

import cgsh
from cgsh.environment import Environment

TIME_LIMIT_SECONDS = 10

SIGNATURE = "from cgsh.hosts."
_LIBRARY_DIRECTORY = f"/python3.{sys.version_info.minor}/site-packages"
_DIRECTORY_VARIABLES = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")


def build_python_argv(
    module: str, pinned_variables: Mapping[str, str] | None = None, *, has_timeout: bool = True
) -> list[str]:
    """Return the argv that calls `main()` of `module`. `pinned_variables` override the caller's environment.

    With `has_timeout`, the process is killed after TIME_LIMIT_SECONDS, so a hang loses the saving and not the output.
    Such a short process needs no cycle collector, so that is disabled. The argv names no minor version of Python, so
    it still works after the environment is rebuilt with another one.
    """
    setup_code = ""
    if has_timeout:
        setup_code += f"import _signal, gc; _signal.alarm({TIME_LIMIT_SECONDS}); gc.disable(); "
    import_path = ", ".join(map(_format_path, _get_import_path()))
    setup_code += f'import sys; sys.argv[0] = "cgsh"; sys.path += [{import_path}]; '
    if pinned_variables:
        setup_code += f"import os; os.environ.update({_format_literal(dict(pinned_variables))}); "
    return [_get_interpreter(), "-I", "-S", "-Xutf8", "-c", f"{setup_code}from {module} import main; main()"]


def build_hook_command(module: str, *arguments: str) -> str:
    """Return the shell command that runs `module`, for a host's settings. If cgsh is deleted, it silently succeeds."""
    return f"{shlex.join([*build_python_argv(module), *arguments])} 2>/dev/null || true"


def has_hook_signature(text: str) -> bool:
    """Return whether `text` contains a hook command from any version or installation of cgsh."""
    return SIGNATURE in text


def get_directory_variables(environment: Environment) -> dict[str, str]:
    """Return the variables that locate trust records, filters, settings and caches, to use as `pinned_variables`."""
    return {"HOME": environment.home} | {name: environment.variables.get(name, "") for name in _DIRECTORY_VARIABLES}


def get_script_path(name: str) -> str:
    """Return the path of the shell script `name` from cgsh/hosts, for a hook to run.

    A wheel also installs the script in share/cgsh. That copy is preferred, since its path has no Python version.
    """
    package_path = os.path.join(os.path.dirname(os.path.abspath(__file__)), name)
    library_root, separator, _ = package_path.rpartition(_LIBRARY_DIRECTORY)
    shared_path = os.path.join(os.path.dirname(library_root), "share", "cgsh", name)
    if separator and os.path.isfile(shared_path):
        return shared_path
    return package_path


def _get_interpreter() -> str:
    """Return the path of this interpreter. In a virtual environment, use its name that has no version."""
    unversioned_path = os.path.join(os.path.dirname(sys.executable), "python")
    is_virtual = os.path.exists(os.path.join(os.path.dirname(sys.executable), os.pardir, "pyvenv.cfg"))
    if is_virtual and os.path.exists(unversioned_path):
        return unversioned_path
    return sys.executable


def _format_path(path: str) -> str:
    """Return a Python expression for `path`, in which a site directory follows the running Python's version."""
    if not path.endswith(_LIBRARY_DIRECTORY):
        return _format_literal(path)
    prefix = path.removesuffix(_LIBRARY_DIRECTORY) + "/python3."
    return f'{_format_literal(prefix)} + str(sys.version_info[1]) + "/site-packages"'


def _get_import_path() -> list[str]:
    """Return the `sys.path` entries from which cgsh and its dependencies are imported."""
    package_parent = os.path.dirname(os.path.dirname(os.path.abspath(cgsh.__file__)))
    if sys.flags.no_site:  # started by `build_python_argv`, which put the site directories after `package_parent`
        return sys.path[sys.path.index(package_parent) :]
    site_directories = {*site.getsitepackages(), site.getusersitepackages()}
    return list(dict.fromkeys([package_parent, *(entry for entry in sys.path if entry in site_directories)]))


def _format_literal(value: object) -> str:
    """Return `value` as Python source. Use double quotes where possible, which stay readable in a quoted shell word."""
    source = ascii(value)
    if '"' in source or "\\" in source:
        return source
    return source.replace("'", '"')
