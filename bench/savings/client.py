"""Models what Claude Code, with its default settings, passes on to the model."""

from cgsh.engine.call import Budget
from cgsh.hosts.claude import limits


def get_budget(command: str, exit_code: int) -> Budget:
    return limits.get_budget(command, exit_code, limits.DEFAULT_LIMIT)


def truncate_output(command: str, exit_code: int, output: str) -> str:
    """Return what the client shows of `output`.

    A long success becomes a preview. A long failure keeps both ends of the prefix that the client reads.
    """
    budget = get_budget(command, exit_code)
    if budget.measure(output) <= budget.limit:
        return output
    if budget.host_truncation_size < budget.limit:
        return output[: budget.host_truncation_size]
    prefix, half_limit = output[: limits.DEFAULT_LIMIT], budget.limit // 2
    return f"{prefix[:half_limit]}\n{prefix[-half_limit:]}"
