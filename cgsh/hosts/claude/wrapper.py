"""Parses the script that the client passes to its shell, which has this form:

... && eval 'COMMAND' < /dev/null && pwd -P >| FILE

If COMMAND mentions `pgrep` or `pkill`, which could match the script, the client passes the script in a variable.
"""

import os

from cgsh.shell.parser import parse_command

_CWD_REDIRECT = " && pwd -P >| "
_ESCAPED_QUOTE = "'\"'\"'"
_SCRIPT_VARIABLE = "__CLAUDE_CC_COMMAND_TEXT"


def resolve_script(shell_argument: str, shell_pid: int) -> str:
    """Return the script that the shell `shell_pid` runs, given the argument of its `-c` option.

    The shell unsets the script's variable at once, so only /proc still has the value. Without /proc, return "".
    """
    if _SCRIPT_VARIABLE not in shell_argument or _CWD_REDIRECT in shell_argument:
        return shell_argument
    try:
        with open(f"/proc/{shell_pid}/environ", "rb") as file:
            variables = "\0" + os.fsdecode(file.read())
    except OSError:
        return ""
    return variables.partition(f"\0{_SCRIPT_VARIABLE}=")[2].partition("\0")[0]


def extract_command(script: str) -> str | None:
    """Return the agent's COMMAND, or None if `script` has another form."""
    head, separator, _ = script.rpartition(_CWD_REDIRECT)
    head = head.removesuffix(" < /dev/null")
    if head.endswith("'"):
        # From the right, every quote up to the opening one is part of an escaped quote. NUL replaces those meanwhile.
        prefix, _, command = "\0".join(head[:-1].rsplit(_ESCAPED_QUOTE)).rpartition("'")
    else:  # COMMAND is one unquoted word
        prefix, space, command = head.rpartition(" ")
        prefix += space
    if not separator or not prefix.endswith(" eval "):
        return None
    return command.replace("\0", "'")


def has_completed(script: str) -> bool:
    """Return whether `script` ran to its end. FILE is new for each call, and the script's last step creates it."""
    quoted_path = script.rpartition(_CWD_REDIRECT)[2]
    return os.path.exists(parse_command(quoted_path).pipelines[0][0].words[0])
