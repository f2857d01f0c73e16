"""Rewrites the scripts that start `cg-run` and `cgsh`.

Installers write a script that works from any path, but it takes longer to start than all of cg-run, and obeys the
PYTHON* variables that are meant for the command. So on its first run, the script is replaced with a direct launcher.
"""

import os
import sys

_SCRIPT_BODIES = {
    "cg-run": "import os\nfrom cgsh.run import main\nos._exit(main(sys.argv[1:]))\n",
    "cgsh": "from cgsh.cli import main\nmain()\n",
}
_MAX_SHEBANG_BYTES = 255


def main() -> None:
    """Run `cg-run`. This is the entry point of the installer's script."""
    sys.path.sort(key=_get_pythonpath_directories().__contains__)  # a project's select.py must not shadow Python's
    from cgsh import run

    install_direct_launcher(os.path.realpath(sys.argv[0]))
    os._exit(run.main(sys.argv[1:]))


def install_direct_launcher(script: str) -> None:
    """Replace `script` with the first candidate launcher that runs on this machine, if any."""
    try:
        if _is_replaceable(script):
            any(_try_replace_script(script, text) for text in _build_launchers(script))
    except OSError:
        pass


def _get_pythonpath_directories() -> list[str]:
    pythonpath = os.environ.get("PYTHONPATH")
    if not pythonpath:
        return []
    return [os.path.abspath(path) for path in pythonpath.split(os.pathsep)]


def _is_replaceable(script: str) -> bool:
    """Return whether `script` is a writable installer's script that a launcher with absolute paths can replace.

    The interpreter and cgsh must be reachable by path alone: through no variable and no relocatable environment.
    """
    package_root = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    if "PYTHONHOME" in os.environ or package_root in _get_pythonpath_directories():
        return False
    if os.path.basename(script) not in _SCRIPT_BODIES or not os.access(os.path.dirname(script), os.W_OK):
        return False
    with open(script, "rb") as file:
        return os.fsencode(sys.executable) in file.read()


def _build_launchers(script: str) -> list[str]:
    """Return the candidate launchers for `script`, in order of preference.

    With -I, Python ignores its environment variables. With -S it starts sooner, but must be told where the packages
    are. A shebang can hold neither a space nor a very long path, so the body is also a valid shell script.
    """
    import shlex

    python = shlex.quote(sys.executable)
    if "\\" in python or not python.isprintable():  # Python would misparse the shell code
        return []
    directories = [path for path in sys.path if path not in (os.path.dirname(script), *_get_pythonpath_directories())]
    body = (
        f"''':'\nexec {python} -IS \"$0\" \"$@\"\n'''\n"
        f"import sys\nsys.path = list(dict.fromkeys(sys.path + {directories!a}))\n"
        f"{_SCRIPT_BODIES[os.path.basename(script)]}"
    )
    shebangs = [f"#!{sys.executable} -IS", f"#!/usr/bin/env -S {python} -IS", "#!/bin/sh"]
    if python != sys.executable:  # the path needs quoting, which a plain shebang cannot do
        del shebangs[0]
    return [f"{shebang}\n{body}" for shebang in shebangs if len(os.fsencode(shebang)) < _MAX_SHEBANG_BYTES]


def _try_replace_script(script: str, text: str) -> bool:
    """Replace `script` with `text` if `text` runs `--help` successfully. Return whether it was replaced."""
    import subprocess

    from cgsh.files import TEMPORARY_SUFFIX, write_atomically

    candidate_path = f"{script}.{os.getpid()}{TEMPORARY_SUFFIX}"
    write_atomically(candidate_path, [os.fsencode(text)], os.stat(script).st_mode & 0o777)
    try:
        subprocess.run([candidate_path, "--help"], stdin=subprocess.DEVNULL, capture_output=True, check=True)
        os.replace(candidate_path, script)
    except OSError, subprocess.CalledProcessError:
        os.unlink(candidate_path)
        return False
    return True
