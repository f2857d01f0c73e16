"""Recognises programs that print a file's contents. The agent's edits depend on that text, so no filter applies."""

from cgsh.shell.program import Program, skip_options, unwrap_program
from cgsh.shell.text_tools import get_operands

_DECOMPRESSORS = {"zcat", "gzcat", "bzcat", "xzcat", "lzcat", "lz4cat", "zstdcat", "zless", "zmore", "xzless", "bzless"}
_PRINTERS = _DECOMPRESSORS | {
    "cat",
    "head",
    "tail",
    "nl",
    "tac",
    "less",
    "more",
    "bat",
    "batcat",
    "pr",
    "od",
    "xxd",
    "hexdump",
}
_TEXT_TRANSFORMERS = {
    *("sed", "awk", "gawk", "cut", "tr", "sort", "uniq", "column", "fold", "expand", "paste", "strings", "iconv"),
    "base64",
}
_COMPRESSORS = {
    "gzip",
    "pigz",
    "bzip2",
    "xz",
    "lzma",
    "lzip",
    "lz4",
    "zstd",
    "brotli",
    "gunzip",
    "bunzip2",
    "uncompress",
}
_REMOTE_EXECUTORS = {"ssh", "docker", "podman", "kubectl"}
_READ_SUBCOMMANDS = ("hg cat ", "svn cat ", "jj file show ", "gsutil cat ", "rclone cat ", "gcloud storage cat ")
_INTERPRETERS = {"python", "node", "bun", "ruby", "perl", "php"}
_PRINT_FUNCTIONS = ("print", "puts", "echo", "stdout.write(", "console.log(", "readfile(")
_READ_FUNCTIONS = ("open(", ".read_text(", "readFileSync(", "File.read", "file_get_contents(", "readfile(")


def is_text_tool(program: Program) -> bool:
    return program.name in _PRINTERS or program.name in _TEXT_TRANSFORMERS


def is_file_read(program: Program, inputs: list[str]) -> bool:
    """Return whether `program` prints a file, other than a log. `inputs` are the files redirected to its stdin."""
    if program.name in _PRINTERS:
        files = get_operands(program) + inputs
        return not files or not all(map(_is_log, files))
    if program.name == "sed":
        return not is_in_place_edit(program)
    if program.name in ("perl", "ruby") and _is_line_loop(program.args):
        return True
    if program.family in _INTERPRETERS:
        return any(map(_is_printing_code, program.args))
    if program.text.startswith(_READ_SUBCOMMANDS):
        return True
    if program.name == "dd":
        return not any(arg.startswith("of=") for arg in program.args)
    if program.name == "cp":
        return program.args[-1:] in (["/dev/stdout"], ["/dev/stderr"], ["/dev/fd/1"])
    if program.name in ("tee", "envsubst"):
        return bool(inputs)
    if program.name == "git":
        return _is_blob_read(program.args)
    if program.name == "find":
        starts = [index + 1 for index, arg in enumerate(program.args) if arg in ("-exec", "-execdir")]
        ends = [*starts[1:], len(program.args)]
        return any(_is_printing_command(program.args[start:end]) for start, end in zip(starts, ends, strict=False))
    if program.name in _REMOTE_EXECUTORS:
        return any(word in _PRINTERS or word == "sed" for arg in program.args for word in arg.split())
    return program.name in _TEXT_TRANSFORMERS or _is_extraction_to_stdout(program)


def is_decoder(program: Program) -> bool:
    """Return whether `program` decodes its input into a file's contents."""
    return program.name in _DECOMPRESSORS or program.name == "base64"


def is_in_place_edit(program: Program) -> bool:
    return program.name == "sed" and any(arg.startswith(("-i", "--in-place")) for arg in program.args)


def _is_extraction_to_stdout(program: Program) -> bool:
    short_flags = "".join(arg for arg in program.args if arg.startswith("-") and not arg.startswith("--"))
    if "--to-stdout" in program.args or "--stdout" in program.args:
        return program.name != "git"
    if program.name in _COMPRESSORS or program.name.removeprefix("un") in _COMPRESSORS:
        return "c" in short_flags or not get_operands(program)
    if program.name in ("tar", "bsdtar", "gtar"):
        return "O" in short_flags or "O" in "".join(program.args[:1])
    if program.name == "unzip":
        return "p" in short_flags or "c" in short_flags
    return program.name in ("7z", "7za", "7zz") and "-so" in program.args


def _is_line_loop(args: list[str]) -> bool:
    """Return whether perl or ruby with `args` loops over lines (`-ne`, `-pe`) without editing in place."""
    # Later options belong to the script.
    interpreter_args = args[: len(args) - len(skip_options(args, ["-e", "-E", "-I", "-r"]))]
    options = [arg[1:] for arg in interpreter_args if arg.startswith("-")]
    has_loop_option = any(set(option) & set("np") and not option.strip("0123456789aelnpwE") for option in options)
    return has_loop_option and not any(option.lstrip("0123456789alnpw").startswith("i") for option in options)


def _is_printing_code(code: str) -> bool:
    """Return whether the inline program `code` passes a file's text directly to a print function."""
    code = code.replace(" ", "")
    is_parsed = "json.load" in code or "JSON.parse" in code
    return not is_parsed and any(
        any(name in statement for name in _PRINT_FUNCTIONS) and any(name in statement for name in _READ_FUNCTIONS)
        for statement in code.replace(";", "\n").split("\n")
    )


def _is_printing_command(words: list[str]) -> bool:
    program = unwrap_program(words)
    return is_text_tool(program) or _is_extraction_to_stdout(program) or program.get_shell_string() is not None


def _is_blob_read(args: list[str]) -> bool:
    """Return whether git with `args` prints a blob, as in `git show REVISION:PATH`."""
    if args[:1] == ["show"]:
        return any(":" in arg and not arg.startswith(("-", ":/", ":!", ":(", ":^")) for arg in args)
    return args[:1] == ["cat-file"]


def _is_log(path: str) -> bool:
    stem, _, suffix = path.rpartition(".")
    return path.endswith(".log") or (suffix.isdigit() and stem.endswith(".log"))
