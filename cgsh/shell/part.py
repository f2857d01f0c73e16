"""One part of a command list: a pipeline, and what its arguments alone imply about its output."""

from cgsh.shell.echo import get_echoed_text
from cgsh.shell.file_reads import is_decoder, is_file_read, is_in_place_edit, is_text_tool
from cgsh.shell.lexer import is_literal, may_split
from cgsh.shell.parser import Script, SimpleCommand, parse_command
from cgsh.shell.program import Program, unwrap_program
from cgsh.shell.text_tools import (
    GREP_PROGRAMS,
    LineSlices,
    get_grep_literals,
    get_operands,
    get_pipe_grep_literals,
    is_count_only,
    is_line_numbering,
    is_line_search,
    is_sort_only,
    is_trim_only,
    parse_line_slices,
)

# What a part prints, from the least to the most protected.
QUIET = 0  # nothing, or the command's own words
TOOL = 1  # a program's output, for its filter
SORTED = 2  # that output in another order
PICKED = 3  # lines that `| grep`, `| awk` or similar selected or transformed
REQUESTED = 4  # a file, a help text or a stored original

_FILE_TOOLS = {"mkdir", "rm", "cp", "mv", "chmod", "ln"}
_TESTS = {"false", "test", "[", "[[", "read", "wait", "which"}  # may fail without printing anything
_ONE_LINE_PER_ARGUMENT = {"pwd", "date", "which", "pushd", "popd"}
_SILENT = {"", "true", ":", "cd", "export", "unset", "set", "sleep", "exit", "for", "case", "select", "local", "touch"}
_PRINTING = {"echo", "printf", "print"}
_ECHOING = _PRINTING | {"source", "."}
_ARRAY_READERS = {"mapfile", "readarray"}
_ASSIGNING = _ARRAY_READERS | {"", "read", "export", "local", "declare", "typeset", "readonly", "set", "for", "exec"}
_QUIET = _SILENT | _ASSIGNING | _ECHOING | _TESTS | _ONE_LINE_PER_ARGUMENT | _FILE_TOOLS | {"break", "continue"}


class Part:
    def __init__(self, kind: int, programs: list[Program]) -> None:
        self.kind = kind
        self.programs = programs  # the programs whose output the agent sees; several for a loop
        self.program_names: list[str] = []  # of all stages, any of which may print an error
        self.stages: list[Program] = []  # the later stages, which pass the program's lines on
        self.is_merged = False  # represents a loop, or commands that ran concurrently
        self.is_loop = False
        self.has_varying_input = False  # a loop over several inputs, as opposed to one that polls
        self.max_lines: int | None = None  # the maximum number of lines, excluding error messages
        self.has_unpiped_stderr = False  # stderr bypasses the stages, so `max_lines` does not bound it
        self.may_fail_silently = False  # may fail without an error message
        self.text: str | None = None  # the complete output, if the command determines it
        self.files: list[str] = []  # the paths read, if `predict_output` can compute the output from them

    @property
    def line_slices(self) -> list[LineSlices]:
        """The stages that select lines by position."""
        steps = self.stages if self.is_merged else self.programs + self.stages
        return [slices for program in steps if (slices := parse_line_slices(program))]

    @property
    def drops_lines(self) -> bool:
        return self.max_lines is not None or any(stage.name not in ("tee", "cat", "cut") for stage in self.stages)

    @property
    def is_numbered(self) -> bool:
        steps = self.programs + self.stages
        last_index = max((index for index, program in enumerate(steps) if is_line_numbering(program)), default=None)
        return not self.is_merged and last_index is not None and all(map(_is_line_preserving, steps[last_index + 1 :]))

    @property
    def pipe_grep_literals(self) -> list[str]:
        """Lowercase strings, at least one of which is in each output line; empty if unknown."""
        steps = [stage for stage in self.stages if not _is_line_preserving(stage)]
        if not steps:
            return []
        return get_pipe_grep_literals(steps[-1])

    @property
    def is_search(self) -> bool:
        """Whether the part prints matching lines of files, which may resemble any tool's output."""
        return self.max_lines != 0 and any(map(is_line_search, self.programs))

    @property
    def grep_literals(self) -> list[str]:
        """Like `pipe_grep_literals`, for a part whose own program is a plain `grep`."""
        is_plain = len(self.programs) == 1 and not self.is_merged and all(map(_is_line_preserving, self.stages))
        if is_plain and (literals := get_grep_literals(self.programs[0])):
            return [*literals, "binary file "]
        return []

    def predict_output(self, lines: list[str]) -> list[str]:
        """Return the lines that the part prints if its `files` contain `lines`."""
        for program in self.programs + self.stages:
            if slices := parse_line_slices(program):
                lines = slices.select_lines(lines)
            elif is_line_numbering(program):
                lines = [f"{number:6}\t{line}" for number, line in enumerate(lines, 1)]
        return lines

    def apply_stages(self, stages: list[Program]) -> None:
        """Update the part for the effect of `stages`, the later stages of its pipeline."""
        self.stages = self.stages + stages
        self.program_names += [stage.name for stage in stages]
        for stage in stages:
            self.text = None
            self.may_fail_silently |= stage.name in GREP_PROGRAMS
            if slices := parse_line_slices(stage):
                limits = [limit for limit in (self.max_lines, slices.max_lines) if limit is not None]
                self.max_lines = min(limits, default=None)
            elif is_count_only(stage):
                self.max_lines = 1
            elif not (
                is_trim_only(stage) or is_sort_only(stage) or is_line_numbering(stage) or get_pipe_grep_literals(stage)
            ):
                self.max_lines = None
            if not _is_predictable(stage) or get_operands(stage):
                self.files = []
            if stage.name == "cat" and get_operands(stage):
                self.kind = REQUESTED
            elif not is_trim_only(stage):
                self.kind = max(self.kind, SORTED if is_sort_only(stage) else PICKED)
        if self.programs and is_text_tool(self.programs[0]) and _is_middle_range(self.line_slices):
            self.kind = REQUESTED  # a range of a log; any other file already has this kind

    def redirect_to_file(self) -> None:
        """Update the part for a stdout redirected to a file: the agent sees only its errors."""
        self.programs = [program for program in self.programs if not is_text_tool(program)]
        self.kind = TOOL if self.programs else QUIET
        self.max_lines, self.text, self.files, self.stages = 0, None, [], []


def has_several_inputs(parts: list[Part]) -> bool:
    """Return whether `parts` run one program on several inputs, in a loop or one after the other."""
    programs = [program for part in parts if not part.is_loop for program in part.programs]
    is_unrolled_loop = len({program.text for program in programs}) > len({program.name for program in programs}) + 1
    has_xargs = any("xargs" in program.wrappers for program in programs)
    return is_unrolled_loop or has_xargs or any(part.has_varying_input for part in parts)


def is_pass_through_stage(program: Program) -> bool:
    """Return whether `program`, as a later stage of a pipeline, prints an earlier stage's text."""
    is_stage = program.name == "tee" or program.name in GREP_PROGRAMS or is_text_tool(program)
    return is_stage and "xargs" not in program.wrappers and not is_decoder(program)


def create_part(program: Program, simple_command: SimpleCommand) -> Part:
    """Create the part for `program`, which is the unwrapped form of `simple_command`."""
    is_read = is_file_read(program, simple_command.inputs)
    is_quiet = program.name in _QUIET and not is_read and not _is_verbose_file_tool(program)
    if is_quiet or is_in_place_edit(program):
        part = _create_quiet_part(program, simple_command)
    elif is_read or _is_help(program) or program.name == "cgsh":
        part = Part(REQUESTED, [program])
    else:
        part = Part(TOOL, [program])
    if part.programs and is_text_tool(program) and "xargs" not in program.wrappers:
        _analyse_file_read(part, program, get_operands(program) or simple_command.inputs)
    part.program_names = [program.name]
    part.has_unpiped_stderr = bool(part.programs) and not simple_command.redirects_stderr and not is_text_tool(program)
    part.may_fail_silently |= simple_command.redirects_stderr and bool(simple_command.outputs)
    return part


def _create_quiet_part(program: Program, simple_command: SimpleCommand) -> Part:
    part = Part(QUIET, [])
    if program.name not in _ECHOING:
        part.max_lines = len(program.args) + 1 if program.name in _ONE_LINE_PER_ARGUMENT else 0
        part.may_fail_silently = program.name in _TESTS
    elif program.name in ("echo", "printf") and (text := get_echoed_text(program)) is not None:
        part.text = text
    elif program.name == "echo" and all(is_literal(arg) or "$" not in arg.replace("$?", "") for arg in program.args):
        part.max_lines = program.text.count("\n") + program.text.count("\\n") + 1
    if program.name in _PRINTING | _ASSIGNING and _has_file_input(simple_command, program):
        part.kind = REQUESTED
        if program.name in _PRINTING:
            part.max_lines = None
    return part


def _has_file_input(simple_command: SimpleCommand, program: Program) -> bool:
    """Return whether `simple_command`, which runs `program`, gets a file's text on stdin or from a substitution."""
    if simple_command.inputs or program.name in _ARRAY_READERS:
        return True
    return any(map(_prints_file, simple_command.substitutions))


def _prints_file(script: Script, depth: int = 0) -> bool:
    """Return whether the output of `script`, which is nested in `depth` shell strings, may hold a file's text."""
    for pipeline in script.pipelines:
        for index, stage in enumerate(pipeline):
            program = unwrap_program(stage.words)
            inner_scripts = [*stage.substitutions, *filter(None, [stage.body])]
            if shell_string := program.get_shell_string():
                inner_scripts.append(parse_command(shell_string, depth + 1))
            if stage.inputs or any(_prints_file(inner, depth + 1) for inner in inner_scripts):
                return True
            is_source = not index or not is_pass_through_stage(program)
            if is_source and (is_text_tool(program) or is_file_read(program, stage.inputs)):
                return True
    return False


def _analyse_file_read(part: Part, program: Program, files: list[str]) -> None:
    """Set `part.max_lines` and `part.files` for the text tool `program`, which reads `files`."""
    has_file_headers = program.name in ("head", "tail") and len(files) > 1  # each file's lines come under its name
    slices = parse_line_slices(program)
    if slices and slices.max_lines is not None and (program.name == "sed" or not any(map(may_split, files))):
        part.max_lines = (slices.max_lines + 2) * len(files) if has_file_headers else slices.max_lines
    if _is_predictable(program) and not has_file_headers and all(map(is_literal, files)):
        part.files = files


def _is_predictable(program: Program) -> bool:
    """Return whether `Part.predict_output` can compute the output of `program` from its input."""
    is_plain_cat = program.name == "cat" and len(get_operands(program)) == len(program.args)
    return is_plain_cat or is_line_numbering(program) or bool(parse_line_slices(program))


def _is_line_preserving(program: Program) -> bool:
    """Return whether each line that `program` prints is an unmodified input line."""
    return is_sort_only(program) or (
        is_trim_only(program) and program.name != "cut" and "-c" not in "".join(program.args)
    )


def _is_middle_range(line_slices: list[LineSlices]) -> bool:
    """Return whether `line_slices` select lines from the middle, rather than from the start or the end."""
    programs = {slices.program if slices.max_lines is not None else "sed" for slices in line_slices}
    return len(programs) > 1 or "sed" in programs


def _is_verbose_file_tool(program: Program) -> bool:
    flags = (arg for arg in program.args if arg.startswith("-") and not arg.startswith("--"))
    return program.name in _FILE_TOOLS and ("--verbose" in program.args or any("v" in flag for flag in flags))


def _is_help(program: Program) -> bool:
    return program.name == "man" or "--help" in program.args or program.args[:1] == ["help"] or program.args == ["-h"]
