"""Analyses a command string as a list of parts, in the order in which they print.

The analysis only selects filters: a parsing error can never change what runs.
"""

from os.path import basename, join

from cgsh.shell.file_reads import is_in_place_edit
from cgsh.shell.lexer import is_literal
from cgsh.shell.loops import is_polling_loop
from cgsh.shell.parser import Script, SimpleCommand, TooDeepError, parse_command
from cgsh.shell.part import QUIET, REQUESTED, Part, create_part, is_pass_through_stage
from cgsh.shell.program import DISABLE_ASSIGNMENT, SHELLS, TOO_DEEP, Program, unwrap_program
from cgsh.shell.text_tools import is_sort_only, is_trim_only

RAW_COMMENT = "cgsh:raw"

_SIDE_EFFECT_FREE = {"", "echo", "printf", "pwd", "true", ":"}
_FILE_WRITERS = {"tee", "cp", "mv", "ln", "truncate", "dd", "patch"}
_LOOP_KEYWORDS = ("for", "select", "while", "until")


class Skip:
    """A range of parts, `start` up to `stop`, that may not have run.

    With `after_failure`, the parts are skipped only if the preceding part failed.
    """

    def __init__(self, start: int, stop: int, after_failure: bool = False) -> None:
        self.start, self.stop, self.after_failure = start, stop, after_failure
        self.fails_command = False  # skipping the range implies a non-zero exit status


class Command:
    """The parts of the command string `text`, and the properties of the command as a whole."""

    def __init__(self, text: str) -> None:
        self.parts: list[Part] = []
        self.skips: list[Skip] = []
        self.is_raw = False  # the user disabled cgsh for this command
        self.is_repeatable = True  # a re-run has no side effects beyond those of its programs
        self.is_single_program = True  # the exit status is that of a single program
        self.may_stop_early = False  # the command has an `exit` or a `set -e`
        self._parts_by_file: dict[str, list[Part]] = {}  # the parts that read a file, by base name
        self._directory: str | None = ""  # relative to the initial directory; None once unknown
        self._is_ordered = True
        try:
            self._add_script(parse_command(text), 0)
        except TooDeepError:
            self.parts, self.skips = [Part(REQUESTED, [])], []
        if not self._is_ordered or any(part.kind == REQUESTED and part.max_lines == 0 for part in self.parts):
            self._merge_parts(0)  # a file read into a variable may be printed anywhere
        # The programs whose output the agent sees.
        self.programs = [program for part in self.parts for program in part.programs]

    @property
    def is_requested_text(self) -> bool:
        """Whether the command prints only file contents, help text or a stored original."""
        return {part.kind for part in self.parts} - {QUIET} == {REQUESTED}

    def _add_script(self, script: Script, depth: int) -> None:
        self.is_raw |= any(RAW_COMMENT in comment.split() for comment in script.comments)
        is_plain = script.is_ordered and not script.has_negation and not script.keyword
        self.is_repeatable &= is_plain and script.is_literal and not script.comments
        self.is_single_program &= is_plain and sum(map(len, script.pipelines)) == 1
        self._is_ordered &= script.is_ordered
        starts = []
        has_conditional_cd = False
        for pipeline, operator in zip(script.pipelines, script.operators, strict=True):
            if has_conditional_cd and operator != "&&":
                self._directory, has_conditional_cd = None, False
            directory = self._directory
            starts.append(len(self.parts))
            self._add_pipeline(pipeline, depth)
            if self._directory != directory:
                has_conditional_cd |= operator == "&&"
                if operator == "||" or len(pipeline) > 1 or script.keyword not in ("", "(", "{"):
                    self._directory = None
        if has_conditional_cd:
            self._directory = None
        self._record_skips(script, starts, is_outermost=not depth and not script.keyword)

    def _record_skips(self, script: Script, starts: list[int], is_outermost: bool) -> None:
        """Record the parts of `script` that may not run. `starts` has the index of each pipeline's first part."""
        stop = chain_end = len(self.parts)
        decides_status = is_outermost and not script.has_negation
        for start, operator in zip(reversed(starts), reversed(script.operators), strict=True):
            if operator == "||" or script.keyword in ("if", "case") or script.has_negation:
                self.skips.append(Skip(start, stop))
            elif operator == "&&":
                self.skips.append(Skip(start, chain_end, after_failure=True))
                self.skips[-1].fails_command = decides_status
            if operator != "&&":
                chain_end, decides_status = start, False
            stop = start

    def _add_pipeline(self, pipeline: list[SimpleCommand], depth: int) -> None:
        programs = [unwrap_program(simple_command.words) for simple_command in pipeline]
        for program, simple_command in zip(programs, pipeline, strict=True):
            self._record_effects(program, simple_command)
        source_index = len(pipeline) - 1  # the stage that produces the text that the agent sees
        while source_index and is_pass_through_stage(programs[source_index]):
            source_index -= 1
        program, simple_command, stages = programs[source_index], pipeline[source_index], programs[source_index + 1 :]
        self.is_repeatable &= not source_index and all(map(_is_repeatable, stages))
        first_index, body = len(self.parts), simple_command.body
        shell_string = program.get_shell_string()
        if body is None and shell_string is not None:
            body = parse_command(shell_string, depth + 1)
        if body:
            self._add_body(body, program, simple_command, depth)
            is_repeated = body.keyword in _LOOP_KEYWORDS or "xargs" in program.wrappers
            if (
                is_repeated
                or source_index
                or pipeline[-1].is_redirected_to_file
                or (stages and len(self.parts) - first_index != 1)
            ):
                self._merge_parts(first_index)
                self.parts[-1].is_loop |= is_repeated
                self.parts[-1].has_varying_input |= is_repeated and not is_polling_loop(body)
                if self.parts[-1].kind == QUIET and (source_index or simple_command.inputs):
                    self.parts[-1].kind = REQUESTED  # as in `while read line; do echo "$line"; done <file`
        else:
            self._add_part(create_part(program, simple_command), program)
        if len(self.parts) > first_index:
            self.parts[-1].apply_stages(stages)
            self.parts[-1].has_unpiped_stderr |= not all(
                earlier.redirects_stderr for earlier in pipeline[:source_index]
            )
            if pipeline[-1].is_redirected_to_file:
                self.parts[-1].redirect_to_file()

    def _add_body(self, body: Script, program: Program, simple_command: SimpleCommand, depth: int) -> None:
        """Add the parts of `body`, which is a compound command or the string given to a shell."""
        first_index, directory = len(self.parts), self._directory
        if program.may_run_elsewhere:
            self._directory = None
        self._add_script(body, depth + 1)
        for part in self.parts[first_index:]:
            part.may_fail_silently |= bool(simple_command.outputs)
        if body.keyword == "(" or program.name in SHELLS:
            self._directory = directory

    def _add_part(self, part: Part, program: Program) -> None:
        """Append `part`, resolve its paths against the current directory, and track any `cd` by `program`."""
        self.parts.append(part)
        if self._directory is None or program.may_run_elsewhere:
            part.files = []
        part.files = [join(self._directory or "", path) if path[:1] != "~" else path for path in part.files]
        for path in part.files:
            self._parts_by_file.setdefault(basename(path), []).append(part)
        if not part.programs:
            # A relative `cd` may persist in the agent's shell, where it would fail the second time.
            self.is_repeatable &= program.text.startswith("cd /") or program.name in _SIDE_EFFECT_FREE
        if program.name in ("cd", "pushd", "popd"):
            if self._directory is not None and len(program.args) == 1 and is_literal(program.args[0]):
                self._directory = join(self._directory, program.args[0])
            else:
                self._directory = None
        elif program.name in ("source", ".") and not program.text.endswith(("/activate", ".env", "/env")):
            self._directory = None  # the script may run `cd`

    def _record_effects(self, program: Program, simple_command: SimpleCommand) -> None:
        """Record how `program` affects the whole command: disabling cgsh, exiting early or writing files."""
        if program.name == TOO_DEEP:
            raise TooDeepError
        self.is_raw |= DISABLE_ASSIGNMENT in program.wrappers or (
            program.name == "export" and DISABLE_ASSIGNMENT in program.args
        )
        self.is_repeatable &= program.wrappers in ([], ["cg-run"])
        stops_on_error = program.name in ("set", "bash", "sh", "zsh") and any(map(_is_errexit, program.args))
        self.may_stop_early |= stops_on_error or program.name == "exit" or "exec" in program.wrappers
        writes_files = program.name in _FILE_WRITERS or is_in_place_edit(program)
        for path in simple_command.outputs + program.args * writes_files:
            for reading_part in self._parts_by_file.pop(basename(path), ()):
                reading_part.files = []  # the file's final content may differ from what was read

    def _merge_parts(self, first_index: int) -> None:
        """Merge the parts from `first_index` on into one, because their lines may come in any order."""
        parts = self.parts[first_index:]
        programs = [program for part in parts for program in part.programs]
        merged = Part(max((part.kind for part in parts), default=QUIET), programs)
        merged.program_names = [name for part in parts for name in part.program_names]
        merged.may_fail_silently = merged.has_unpiped_stderr = True
        merged.is_merged = True
        merged.is_loop = any(part.is_loop for part in parts)
        merged.has_varying_input = any(part.has_varying_input for part in parts)
        self.parts[first_index:] = [merged]
        self.skips = [skip for skip in self.skips if skip.start < first_index]


def _is_repeatable(stage: Program) -> bool:
    return is_sort_only(stage) or (is_trim_only(stage) and stage.name != "tee")


def _is_errexit(arg: str) -> bool:
    return arg == "errexit" or (arg.startswith("-") and arg[1:].isalpha() and "e" in arg)
