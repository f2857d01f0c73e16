"""A scripted model's side of a conversation with any client but Claude Code, independent of the wire format."""

import json
import os
import re

from tests.support.projects import add_tool
from tests.support.user import require_program


class Results(list):
    """The tool result that the model received for each step. `requests` has every request body, as JSON."""

    requests = ()


class Conversation:
    """Each of `steps` is a command, a `(tool, arguments)` pair, or a function from the results so far to either."""

    def __init__(self, steps):
        self.steps = list(steps)
        self.results = {}  # the tool results that the model received, by step index
        self.requests = []
        self.changed_results = []  # results that differed in a later request
        self.step_errors = []

    def get_next_step(self, results_by_call_id, request):
        """Record `request` and its tool results, and return the next `(call_id, step)`. A None step ends the turn."""
        for call_id, result in results_by_call_id.items():
            if self.results.setdefault(int(call_id.rpartition("call_")[2]), result) != result:
                self.changed_results.append(result)
        index = len(self.requests)
        self.requests.append(json.dumps(request))
        step = None
        if index < len(self.steps):
            step = self.steps[index]
        if callable(step):
            try:
                step = step(self.results)
            except Exception as error:  # without a reply, the client would retry for minutes
                self.step_errors.append(error)
                step = None
        return f"call_{index}", step

    def run_client(self, user, argv, env, allow_early_exit=False):
        """Run `argv` to completion with no cgsh on PATH. Return each step's result, with None for a missing one.

        With `allow_early_exit`, the client may exit without sending the last step's result.
        """
        search_path = f"{os.path.dirname(require_program('node'))}:/usr/bin:/bin"
        process = user.run(*argv, env={"PATH": search_path, **env}, timeout=240)
        assert not self.step_errors, self.results
        assert len(self.requests) + allow_early_exit > len(self.steps), process.stderr.decode()[-3000:]
        assert not self.changed_results, "a result changed after it was sent, which invalidates the prompt cache"
        results = Results(map(self.results.get, range(len(self.steps))))
        results.requests = self.requests
        return results


def add_noisy_build(user, name="build", line_count=300, last_line="build finished", exit_code=0):
    """Write a script that repeats one line `line_count` times, which cgsh folds. Return the command and its output."""
    output = "starting\n" + "waiting for the lock\n" * line_count + f"{last_line}\n"
    return add_tool(user, name, output, exit_code), output


def make_hint_step(step_index, hint_index=0, suffix=""):
    """Return a step that runs hint `hint_index` from the footer of step `step_index`, as printed, plus `suffix`."""
    return lambda results: re.findall("`(.+?)`", results[step_index].rpartition("original: ")[2])[hint_index] + suffix


def make_step_after(action, step):
    """Return a step that calls `action` and then runs `step`."""

    def get_step(_):
        action()
        return step

    return get_step
