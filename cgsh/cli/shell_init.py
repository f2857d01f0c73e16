import re
import shlex
import sys

import click

from cgsh import catalogue
from cgsh.environment import Environment
from cgsh.programs import find_installed_script
from cgsh.run import WRAPPER_DESCRIPTOR, WRAPPER_FLAG
from cgsh.run.agent_streams import IDENTITY_VARIABLE

_PRINT_IDENTITIES = 'import os; print(*(f"{s.st_dev}:{s.st_ino}" for s in map(os.fstat, (3, 2))))'

# The exit status cannot distinguish a cg-run that failed to start from a command that failed. So a cg-run that starts
# reads an inherited file descriptor to EOF, and the function checks for that. A status of 128 or more means a signal,
# such as SIGINT from Ctrl-C.
_RUNNER_TEMPLATE = """\
function cgsh_run {{
  if [ -x {cg_run} ] && [ -s {cg_run} ] && [ -x {python} ] && ! {{ builtin true <&{fd}; }} 2>/dev/null; then
    typeset cgsh_status cgsh_line
    {{
      if {cg_run} {flag} "$@"; then cgsh_status=0; else cgsh_status=$?; fi
      if [ "$cgsh_status" -ge 128 ]; then return "$cgsh_status"; fi
      if ! builtin read -r cgsh_line <&{fd} && [ -z "$cgsh_line" ]; then return "$cgsh_status"; fi
    }} {fd}< {cg_run}
  fi
  command "$@"
}}"""

# A function, unlike an alias, works in scripts and does not replace the user's own alias. A wrapper may be exported
# without `cgsh_run`, so it checks that `cgsh_run` is defined.
_WRAPPER_TEMPLATE = """\
if command -v {name} >/dev/null && ! typeset -f {name} >/dev/null; then
  function {name} {{ if typeset -f cgsh_run >/dev/null; then cgsh_run {name} "$@"; else command {name} "$@"; fi; }}
fi"""


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh"]))
def command(shell: str) -> None:
    """Print wrappers that run each command that has a filter through cg-run.

    \b
    Add this to ~/.bashrc, or the same with zsh to ~/.zshrc:
        eval "$(cgsh shell-init bash)"
    """
    cg_run, python = shlex.quote(find_installed_script("cg-run")), shlex.quote(sys.executable)
    click.echo(_RUNNER_TEMPLATE.format(cg_run=cg_run, python=python, flag=WRAPPER_FLAG, fd=WRAPPER_DESCRIPTOR))
    identity_command = shlex.join([sys.executable, "-IS", "-c", _PRINT_IDENTITIES])
    click.echo(f'{{ export {IDENTITY_VARIABLE}="$$ $({identity_command})"; }} 3>&1')
    filters = catalogue.load_catalogue(Environment())
    for name in sorted({line.split()[0] for each in filters for line in each.match.commands}):
        if re.fullmatch(r"\w[\w.+-]*", name, re.ASCII):  # any other name could inject shell code
            click.echo(_WRAPPER_TEMPLATE.format(name=name))
