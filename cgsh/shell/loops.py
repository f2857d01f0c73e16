"""Distinguishes a loop that polls one subject from a loop over several inputs."""

from cgsh.shell.parser import Script
from cgsh.shell.program import Program, unwrap_program

_COUNTER_USERS = {"for", "echo", "printf", "sleep", "test", "[", "[["}  # these may use a polling loop's counter


def is_polling_loop(body: Script) -> bool:
    """Return whether the loop `body` sleeps, and passes no loop variable to a program."""
    programs = _list_programs(body)
    variables = [program.args[0] for program in programs if program.name == "for" and program.args]
    variables += [arg for program in programs if program.name == "read" for arg in program.args]
    for program in programs:
        text = " ".join([*program.wrappers, program.text]).replace("${", "$")
        if program.name not in _COUNTER_USERS and not set(variables).isdisjoint(_list_variables(text)):
            return False
    return any(program.name == "sleep" for program in programs)


def _list_programs(script: Script) -> list[Program]:
    programs = []
    for pipeline in script.pipelines:
        for stage in pipeline:
            programs.append(unwrap_program(stage.words))
            if stage.body:
                programs += _list_programs(stage.body)
    return programs


def _list_variables(text: str) -> list[str]:
    """Return the name after each `$` in `text`."""
    names = []
    for fragment in text.split("$")[1:]:
        ends = (index for index, character in enumerate(fragment) if not character.isalnum() and character != "_")
        names.append(fragment[: next(ends, len(fragment))])
    return names
