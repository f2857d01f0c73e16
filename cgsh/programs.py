"""Finds programs on a PATH, and the paths of `cgsh` and `cg-run`."""

import os
import sys

_SAFE_PUNCTUATION = dict.fromkeys(b"_@%+=:,./-", "a")


def find_program(name: str, search_path: str | None = None) -> str | None:
    """Return the executable that a shell would run for `name`. `search_path` defaults to this process's PATH."""
    if search_path is None:
        search_path = os.environ.get("PATH", os.defpath)
    paths = (os.path.join(directory, name) for directory in search_path.split(os.pathsep))
    return next((path for path in paths if os.access(path, os.X_OK) and os.path.isfile(path)), None)


def find_installed_script(name: str) -> str:
    """Return the path of `cgsh` or `cg-run`: next to the running script, or else next to the interpreter."""
    sibling_path = os.path.join(os.path.dirname(os.path.realpath(sys.argv[0])), name)
    if os.sep in sys.argv[0] and os.path.isfile(sibling_path):  # "-c" would resolve to the current directory
        return sibling_path
    return os.path.join(os.path.dirname(sys.executable), name)


def get_hint_command(name: str) -> str:
    """Return the command that starts `name` (`cgsh` or `cg-run`) in a hint, for an agent with this process's PATH."""
    if find_program(name):
        return name
    return join_shell_words([find_installed_script(name)])


def join_shell_words(words: list[str]) -> str:
    """Return `shlex.join(words)`, without importing `shlex` (and so `re`) if no word needs quoting."""
    if all(word.isascii() and word.translate(_SAFE_PUNCTUATION).isalnum() for word in words):
        return " ".join(words)
    import shlex

    return shlex.join(words)
