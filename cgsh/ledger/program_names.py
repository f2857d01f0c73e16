"""Decides which words may be recorded as the name of a program.

The command parser can mistake an argument for the program, for example after an unknown option of `uv run`, and an
argument can be a secret. So a name is recorded only if one of these independent checks confirms it.
"""

import os

from cgsh.programs import find_program

_PROJECT_BIN_DIRECTORIES = ("", "bin", "scripts", ".venv/bin", "node_modules/.bin")
_COMPLEX_SYNTAX_CHARACTERS = "'\"\\`$#<({\n"


def is_known_program(name: str, filter_name: str, project: str) -> bool:
    """Return whether `filter_name` is named after `name`, or `name` is an executable on PATH or in `project`."""
    if not name or "/" in name or "\0" in name:
        return False
    if f"{filter_name}-".startswith(f"{name}-") or find_program(name):
        return True
    return any(find_program(name, os.path.join(project, directory)) for directory in _PROJECT_BIN_DIRECTORIES)


def is_command_word(name: str, command_line: str) -> bool:
    """Return whether `name` starts a command in the prefix of `command_line` that is too simple to be misparsed."""
    line = command_line.lstrip()
    if line.startswith(("'", '"')):
        command_words = [line[1:].partition(line[0])[0]]
    else:
        for character in _COMPLEX_SYNTAX_CHARACTERS:
            line = line.partition(character)[0]
        command_words = [_find_command_word(part) for part in line.replace("&&", ";").replace("|", ";").split(";")]
    return any(os.path.basename(word) == name and not set(word) & set("=:@") for word in command_words)


def _find_command_word(command: str) -> str:
    """Return the first word of `command` that is not a variable assignment, or "" if there is none."""
    words = (word for word in command.replace("\t", " ").split(" ") if word)
    return next((word for word in words if "=" not in word or not word.partition("=")[0].isidentifier()), "")
