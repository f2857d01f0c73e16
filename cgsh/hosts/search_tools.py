"""Filters the result of a host's built-in grep or glob tool, as the output of an equivalent command."""

import io

from cgsh.environment import Environment
from cgsh.hosts.after_call import build_call, encode_lossy, filter_original

# The command whose filter recognises each format. It has no real pattern, which a filter could mistake for an option.
_COMMAND_BY_FORMAT = {
    "paths": "rg --files",
    "headed paths": "copilot-glob pattern",
    "counts": "rg --count pattern",
    "matches": "rg pattern",
    "matches with context": "rg -C 1 pattern",
    "numbered matches": "rg -n pattern",
    "numbered matches with context": "rg -n -C 1 pattern",
    "headed matches": "opencode-grep pattern",
}


def filter_search_result(
    output: str, search_format: str, environment: Environment, host: str, search_path: str = ""
) -> str | None:
    """Return `output`, which has `search_format`, regrouped. Return None if it stays unchanged.

    The result is lossless under every preset and has no budget, since the agent may have no shell to run a hint in.
    """
    call = build_call(_COMMAND_BY_FORMAT[search_format], 0, None, search_path=search_path)
    call.rerun, call.compares_runs = None, False  # the agent never ran this command
    lossless_environment = Environment({**environment.variables, "CGSH_PRESET": "lossless"}, environment.cwd)
    return filter_original(call, io.BytesIO(encode_lossy(output)), lossless_environment, host)
