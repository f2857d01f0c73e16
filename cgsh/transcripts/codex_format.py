"""The format and the limits of Codex's tool results, which both the Codex adapter and the transcript reader need."""

MAX_REPLACEMENT_BYTES = 10_000  # Codex removes the middle of a longer text from a hook
SCRIPT_CALL_ID_PREFIX = "exec-"  # in code mode the output goes to a script, and Codex ignores a hook's text
TRUNCATION_NOTICE = "Warning: truncated output"
ROLLOUT_TRUNCATION_NOTICE = "... command output truncated for persistence ..."


def format_result_header(exit_code: int) -> str:
    return f"Process exited with code {exit_code}\nOutput:\n"
