import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

_LOAD_ZSH_COMPLETION = "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i; }"


class _PortableBashComplete(BashComplete):
    """Supports macOS's bash 3.2, whereas click's script needs 4.4. With no candidates, bash completes file names."""

    source_template = """\
%(complete_func)s() {
    local line
    COMPREPLY=()
    while IFS= read -r line; do
        case $line in plain,*) COMPREPLY+=("${line#plain,}") ;; esac
    done <<<"$(env COMP_WORDS="${COMP_WORDS[*]}" COMP_CWORD="$COMP_CWORD" %(complete_var)s=bash_complete "$1")"
}
complete -o default -F %(complete_func)s %(prog_name)s
"""

    def source(self) -> str:
        return self.source_template % self.source_vars()


# For each shell, the class that generates the script, and the line that completes `cg-run`'s arguments as a command.
_COMPLETERS = {
    "bash": (
        _PortableBashComplete,
        "if declare -F _command >/dev/null; then complete -F _command cg-run; else complete -cf cg-run; fi",
    ),
    "zsh": (ZshComplete, "compdef _precommand cg-run"),
    "fish": (FishComplete, "complete -c cg-run -x -a '(__fish_complete_subcommand)'"),
}


@click.command()
@click.argument("shell", type=click.Choice(list(_COMPLETERS)))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print a script that completes cgsh and cg-run.

    \b
    Add this to ~/.bashrc, or the same with zsh to ~/.zshrc:
        eval "$(cgsh completion bash)"
    """
    completer_class, cg_run_completion = _COMPLETERS[shell]
    script = completer_class(context.find_root().command, {}, "cgsh", "_CGSH_COMPLETE").source()
    if shell == "zsh":
        compdef_line, _, body = script.partition("\n")  # `#compdef` must remain the first line
        script = f"{compdef_line}\n{_LOAD_ZSH_COMPLETION}\n{body}"
    click.echo(script)
    click.echo(cg_run_completion)
