"""The note that tells an agent, at the start of a session, to run tests without a pipe.

Agents pipe most test runs through `tail` or `grep`, and then repeat some runs only to see other lines of the output.
"""

from cgsh import config
from cgsh.environment import Environment
from cgsh.store.originals import Store

# The note must not mention the 50-line threshold: a model that knows it splits its reads into more calls.
NOTE = (
    "cgsh condenses test output: every failure and the summary are kept, and the last line says how to get the rest. "
    "So run tests bare, without `| head`, `| tail` or `| grep`. Source that you print is never altered."
)


def get_agent_note(environment: Environment) -> str | None:
    """Return NOTE, or None if the user has disabled the note or test output would not be filtered."""
    configuration = config.load_config(environment)
    if environment.is_disabled or not configuration.tell_agent or configuration.settings.preset == "lossless":
        return None
    if not configuration.has_usable_values or not Store(environment, configuration.retention).has_capacity():
        return None
    return NOTE
