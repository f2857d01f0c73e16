"""Finds the failed steps of a log from the markers of GitHub Actions, Azure Pipelines, GitLab, Travis and Jenkins."""

from cgsh.engine.line import Line
from cgsh.engine.patterns.compile_cache import compile_builtin_pattern
from cgsh.engine.truncation.decorations import strip_decorations

# The line that starts a step or a job contains one of these.
STEP_START_LITERALS = ("##[group]Run ", "Post job cleanup.", "Current runner version", "##[section]", "section_start:")
ERROR_ANNOTATION = "##[error]"
EXIT_LINE_LITERALS = ('The command "', " exited with ")

_STEP_START = (
    r"##\[group\]Run |Post job cleanup\.$|Current runner version: |##\[section\](?:Starting|Finishing): "
    r"|section_start:\d+:(?:(?P<script>(?:step|build)_script)|after_script|(?:upload|archive|cleanup)_\w+)\b"
)
_EXIT_ANNOTATION = r"##\[error\].{0,200}(?:exit code|exited with code) '?-?\d"
_CANCEL_ANNOTATION = r"##\[error\]The operation was canceled"
_EXIT_STATUS = r'" (?:failed and )?exited with (?P<code>\d+)(?:\.| during .*)$'  # the command may span lines
_JOB_FAILURE = "ERROR: Job failed"
_JENKINS_LITERALS = ("' marked build as failure", "Finished: FAILURE")
_JENKINS_FAILURE = r"Build step '.*' marked build as failure$|Finished: FAILURE$"  # a pipeline prints only the latter
_MAX_LINES_AFTER_ANNOTATION = 10
_COMMAND_PREFIX_LENGTH = 30


class Step:
    """A step of a CI job, from the output line `first_number` to the line `last_number`."""

    def __init__(self, first_number: int) -> None:
        self.first_number = self.last_number = first_number
        self.failure_number = 0  # the last line at which the CI system reports an error, or 0
        self.has_exited = False  # the CI system reports a non-zero exit code
        self.is_cancelled = False


def find_steps(lines: list[Line]) -> list[Step]:
    """Return the steps in `lines`, which are in their original order. Return none if `lines` have no step markers."""
    match_start = compile_builtin_pattern(_STEP_START).match
    search_exit_status = compile_builtin_pattern(_EXIT_STATUS).search
    is_jenkins_failure = compile_builtin_pattern(_JENKINS_FAILURE).match
    steps = [Step(lines[0].number)]
    script_step, is_in_exit_line = None, False
    commands: dict[str, int] = {}
    for line in _find_marker_lines(lines):
        text, step = strip_decorations(line.source), steps[-1]
        if start := match_start(text):
            step.last_number = line.number - 1
            steps.append(Step(line.number))
            if start["script"]:
                script_step = steps[-1]
        elif text.startswith(ERROR_ANNOTATION):
            step.failure_number = line.number
            step.has_exited |= bool(compile_builtin_pattern(_EXIT_ANNOTATION).match(text))
            step.is_cancelled = bool(compile_builtin_pattern(_CANCEL_ANNOTATION).match(text))
        elif text.startswith("$ "):
            commands[text[2:][:_COMMAND_PREFIX_LENGTH]] = line.number
        elif text.startswith(EXIT_LINE_LITERALS[0]):
            command = compile_builtin_pattern(_EXIT_STATUS).sub("", text)
            command = command.removeprefix(EXIT_LINE_LITERALS[0])[:_COMMAND_PREFIX_LENGTH]
            step.first_number, is_in_exit_line = commands.get(command, step.first_number), True
        elif text.startswith(_JOB_FAILURE) and script_step and script_step is not step:
            script_step.failure_number, script_step.has_exited = script_step.last_number, True
        elif is_jenkins_failure(text) and not any(other.has_exited for other in steps[-2:]):
            step.last_number = step.failure_number = line.number
            step.has_exited = True
            steps.append(Step(line.number + 1))
        if is_in_exit_line and (exit_status := search_exit_status(text)):
            step.last_number, is_in_exit_line = line.number, False
            if exit_status["code"] != "0":
                step.failure_number, step.has_exited = line.number, True
            steps.append(Step(line.number + 1))
            commands.clear()
    steps[-1].last_number = lines[-1].last_number
    if len(steps) == 1 and not steps[0].failure_number:
        return []
    return steps


def select_failed_steps(steps: list[Step]) -> list[Step]:
    """Return those of `steps` that failed.

    A step can print an error annotation and still succeed, and one failed job cancels the others. Such steps count only
    if no other step failed.
    """
    annotated_steps = [step for step in steps if step.failure_number]
    failed_steps = [
        step
        for step in annotated_steps
        if not step.is_cancelled
        and (step.has_exited or step.last_number - step.failure_number <= _MAX_LINES_AFTER_ANNOTATION)
    ]
    return failed_steps or annotated_steps


def _find_marker_lines(lines: list[Line]) -> list[Line]:
    """Return a superset of the `lines` that are step markers."""
    joined_text = "\n".join([line.source for line in lines])
    literals = [
        literal
        for literal in (*STEP_START_LITERALS, ERROR_ANNOTATION, *EXIT_LINE_LITERALS, _JOB_FAILURE, *_JENKINS_LITERALS)
        if literal in joined_text
    ]
    if EXIT_LINE_LITERALS[0] in literals:
        literals.append("$ ")
    marker_lines = {line for literal in literals for line in lines if literal in line.source}
    return sorted(marker_lines, key=lambda line: line.number)
