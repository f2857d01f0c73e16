"""The form of a re-run hint under a hook."""

from cgsh.shell.command import RAW_COMMENT


def get_raw_rerun_command(command: str) -> str:
    """Return `command` with the trailing comment that disables filtering.

    Unlike a prefix, a trailing comment does not change which of the host's permission rules match.
    """
    return f"{command.strip()} # {RAW_COMMENT}"
