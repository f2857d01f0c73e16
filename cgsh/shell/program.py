"""Finds the program that a command really runs, behind wrappers such as `env` or `uv run`."""

from cgsh.shell.parser import MAX_NESTING_DEPTH

DISABLE_ASSIGNMENT = "CGSH=off"
TOO_DEEP = "/"  # the name for a program behind too many wrappers; no real name contains a slash
SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish"}

_UV_OPTIONS = (
    "--with --with-requirements --with-editable --from -p --python --project --directory --package --extra --group"
    " --no-group --only-group --env-file --index --default-index -i --index-url --extra-index-url -f --find-links"
    " --index-strategy --resolution --prerelease --exclude-newer --cache-dir --config-file --color"
)
_NPX_OPTIONS = "-p --package -w --workspace --prefix --registry --cache --userconfig --loglevel"

# Each wrapper command, with those of its options that take a value.
_WRAPPERS = {
    "env": "-u --unset -C --chdir",
    "time": "-f -o",
    "timeout": "-k -s --kill-after --signal",
    "sudo": "-u -g -C -D -p --user --group",
    "nice": "-n",
    "nohup": "",
    "stdbuf": "-i -o -e",
    "command": "",
    "builtin": "",
    "exec": "-a",
    "xargs": "-I -n -P -L -d -s -a -E",
    "xvfb-run": "-s -n",
    "uv run": _UV_OPTIONS,
    "uvx": _UV_OPTIONS,
    "poetry run": "-C --directory",
    "pipenv run": "",
    "pdm run": "",
    "pipx run": "--spec",
    "conda run": "-n --name -p --prefix",
    "coverage run": "--source --rcfile --include --omit",
    "npx": _NPX_OPTIONS,
    "npm exec": _NPX_OPTIONS,
    "bunx": _NPX_OPTIONS,
    "bun x": _NPX_OPTIONS,
    "pnpm exec": "-F --filter -C --dir",
    "pnpm dlx": "--package",
    "yarn exec": "",
    "yarn dlx": _NPX_OPTIONS,
    "bundle exec": "",
    "corepack": "",
    "fnm exec": "--using",
    "rbenv exec": "",
    "pyenv exec": "",
    "asdf exec": "",
}
_WRAPPER_NAMES = {wrapper.partition(" ")[0] for wrapper in _WRAPPERS}
_TRANSPARENT_WRAPPERS = {"time", "timeout", "nice", "nohup", "stdbuf", "command", "builtin", "exec", "cg-run"}
_GIT_OPTIONS = "-C -c --git-dir --work-tree --namespace --config-env"
GIT_ERROR_PREFIXES = ("warning: ", "fatal: ", "error: ", "hint: ")  # git's own messages do not start with its name


class Program:
    def __init__(self, name: str, args: list[str], wrappers: list[str]) -> None:
        self.name = name  # without its directory
        self.args = args
        self.wrappers = wrappers  # every word before the program that changes how it runs
        self.wrapper_programs: list[Program] = []  # each wrapper, with all that follows it as its arguments

    @property
    def family(self) -> str:
        """The name without a version: `pip3.11` is `pip`, `gcc-12` is `gcc`."""
        return self.name.rstrip("0123456789.-") or self.name

    @property
    def text(self) -> str:
        return " ".join([self.name, *self.args])

    @property
    def may_run_elsewhere(self) -> bool:
        """Whether a wrapper may change the program's working directory, as `env -C` and `pnpm -F NAME exec` do."""
        for wrapper in self.wrapper_programs:
            has_options = any(arg.startswith("-") for arg in wrapper.args[: len(wrapper.args) - len(self.args)])
            if wrapper.name not in _TRANSPARENT_WRAPPERS and (has_options or wrapper.name not in ("env", "sudo")):
                return True
        return False

    def has_subcommand(self, subcommand: list[str], value_options: list[str]) -> bool:
        """Return whether the first positional arguments are `subcommand`. Each of `value_options` takes a value."""
        args = self.args
        for word in subcommand:
            if not word.startswith("-"):
                args = skip_options(args, value_options)
            if not args or word not in (args[0], args[0].rpartition("/")[2]):
                return False
            args = args[1:]
        return True

    def get_shell_string(self) -> str | None:
        """Return the command string passed to `bash -c` or `eval`, or None for any other program."""
        if self.name == "eval":
            return " ".join(self.args)
        if self.name in SHELLS:
            for option, next_arg in zip(self.args, self.args[1:], strict=False):
                if option.startswith("-") and not option.startswith("--") and "c" in option:
                    return next_arg
        return None


def unwrap_program(words: list[str]) -> Program:
    """Return the program that `words` runs, skipping variable assignments and wrappers."""
    wrappers: list[str] = []
    outer: list[Program] = []
    for _ in range(MAX_NESTING_DEPTH):
        start = next((index for index, word in enumerate(words) if not _is_assignment(word)), len(words))
        wrappers += words[:start]
        words = words[start:]
        if not words:
            return Program("", [], wrappers)
        program = Program(words[0].rpartition("/")[2], words[1:], wrappers)
        inner_words = _get_wrapped_words(program)
        if not inner_words:
            program.wrapper_programs = outer
            if program.name == "git":
                program.args = skip_options(program.args, _GIT_OPTIONS.split()) or program.args
            return program
        wrappers.append(program.name)
        outer.append(program)
        words = inner_words
    return Program(TOO_DEEP, [], wrappers)


def skip_options(args: list[str], value_options: list[str]) -> list[str]:
    """Return `args` without its leading options. Each of `value_options` takes a value."""
    index = 0
    while index < len(args) and len(args[index]) > 1 and args[index][0] in "-+":
        index += 2 if args[index] in value_options else 1
    return args[index:]


def _get_wrapped_words(program: Program) -> list[str]:
    """Return the words of the command that `program` wraps, or [] if `program` is not a wrapper."""
    args = program.args
    if program.family in ("python", "pypy"):
        remaining_args = skip_options(args, ["-W", "-X"])
        if "-m" in args[: len(args) - len(remaining_args)]:
            return remaining_args
        return []
    if program.name == "cg-run":
        remaining_args = skip_options(args, [])
        flags = args[: len(args) - len(remaining_args)]
        if "-c" in flags:
            remaining_args = ["sh", "-c", *remaining_args]
        if "--raw" in flags:
            remaining_args = [DISABLE_ASSIGNMENT, *remaining_args]
        return remaining_args
    if program.name == "mise" and args[:1] in (["exec"], ["x"]) and "--" in args:
        return args[args.index("--") + 1 :]
    if program.name not in _WRAPPER_NAMES:
        return []
    for wrapper, options in _WRAPPERS.items():
        name, _, subcommand = wrapper.partition(" ")
        if name != program.name or not program.has_subcommand(subcommand.split(), options.split()):
            continue
        remaining_args = skip_options(args, options.split())
        if subcommand or name == "timeout":  # past the subcommand, or the duration
            remaining_args = skip_options(remaining_args[1:], options.split())
        if remaining_args and name in ("npx", "bunx", "uvx"):
            remaining_args[0] = remaining_args[0][:1] + remaining_args[0][1:].partition("@")[0]
        return remaining_args
    return []


def _is_assignment(word: str) -> bool:
    """Return whether `word` assigns a variable, including `A+=1`, `A[0]=1`, and the `a.b=1` that `env` accepts."""
    name, equals, _ = word.partition("=")
    return bool(equals) and "/" not in name and not name.startswith("-")
