"""Decides whether a file's current content is still what a command printed, if the call's start time is unknown.

A later part may have truncated the file. The remainder would then be found in the output and end the file read early.
"""

from os.path import basename

from cgsh.engine.digit_mask import mask_digits
from cgsh.engine.selection import Selection
from cgsh.shell.part import QUIET, REQUESTED, Part
from cgsh.shell.program import SHELLS, Program, skip_options

_INTERPRETERS = SHELLS | {"python", "pypy", "node", "bun", "deno", "tsx", "ruby", "perl", "php", "lua", "Rscript"}
_SILENT_WRITERS = {"sed", "cp", "mv", "ln"}  # a glob or a variable may name the file
_WORK_TREE_SUBCOMMANDS = {
    *("checkout", "switch", "restore", "reset", "stash", "revert", "apply", "am", "merge", "rebase", "pull"),
    "cherry-pick",
}
# A program rewrites its data files, but not its source code or its build definition.
_SOURCE_SUFFIXES = (
    *(
        ".sh",
        ".bash",
        ".zsh",
        ".bats",
        ".py",
        ".js",
        ".mjs",
        ".cjs",
        ".jsx",
        ".ts",
        ".tsx",
        ".go",
        ".rs",
        ".rb",
        ".php",
    ),
    *(".c", ".h", ".cc", ".cpp", ".hpp", ".java", ".kt", ".kts", ".cs", ".swift", ".ex", ".exs", ".lua", ".pl", ".t"),
    *(".toml", ".ini", ".cfg", ".mk", ".gradle", ".csproj", "akefile", "ustfile", "Dockerfile", "CMakeLists.txt"),
    *("package.json", "composer.json", "deno.json", "tsconfig.json", "pom.xml", "go.mod", "Taskfile.yml"),
)


def may_be_stale(part: Part, selection: Selection) -> bool:
    """Return whether a part after `part` may have changed one of the files that `part` read."""
    parts = selection.command.parts
    for later_part in parts[parts.index(part) + 1 :]:
        if later_part.kind == QUIET and not _SILENT_WRITERS.isdisjoint(later_part.program_names):
            return True
        if later_part.kind == REQUESTED or later_part.is_search:
            continue
        for program, match in zip(later_part.programs, selection.get_matches(later_part), strict=True):
            if match and match.filter.match.read_only and not match.has_arguments(match.filter.match.side_effects):
                continue
            is_known_tool = match is not None and not match.filter.match.runner
            if any(_may_write(program, basename(path), is_known_tool) for path in part.files):
                return True
    return False


def is_continued(text: str, output: str) -> bool:
    """Return whether the line after `text` in `output` equals the last line of `text`, apart from its digits."""
    start = output.find(text)
    if start < 0 or not text.endswith("\n"):
        return False
    last_line = text[text.rfind("\n", 0, -1) + 1 :]
    end = start + len(text)
    return bool(last_line.strip()) and mask_digits(output[end : end + len(last_line)]) == mask_digits(last_line)


def _may_write(program: Program, file_name: str, is_known_tool: bool) -> bool:
    """Return whether `program` may write the file `file_name`. `is_known_tool` is false for a script or a runner."""
    if file_name == _get_script_name(program):
        return False
    if file_name in program.text or (program.name == "git" and _WORK_TREE_SUBCOMMANDS.intersection(program.args[:1])):
        return True
    return not is_known_tool and not file_name.endswith(_SOURCE_SUFFIXES)


def _get_script_name(program: Program) -> str:
    """Return the base name of the file that `program` executes."""
    operands = skip_options(program.args, [])
    if program.family in _INTERPRETERS and operands:
        return basename(operands[0])
    return program.name
