"""The exception for user-facing errors."""


class CgshError(Exception):
    """An error whose message states the problem, then the fix. The CLI prints the message without a traceback."""
