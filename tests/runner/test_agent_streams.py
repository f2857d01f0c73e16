import os
import socket
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cgsh.run import processes
from tests.support.projects import NOISE, NOISY, create_changed_repository
from tests.support.shells import SHELLS
from tests.support.user import require_program

ALIAS = "alias git='cg-run git'"
REDIRECTED_COMMANDS = [
    "git diff > p",
    "git diff >> p 2>&1",
    "git diff | cat > p",
    "git diff 2>&1 | cat > p",
    'printf "%s\\n" "$(git diff)" > p',
    'printf "%s\\n" "$(git diff 2>&1)" > p',
    "{ git diff; } > p",
    "{ git diff; } >> p 2>&1",
    "(git diff; :) 2>&1 | cat > p",
    "(git diff) > p",
    "f() { git diff; }; f > p",
    "exec > p; git diff; :",
    "exec >> p 2>&1; git diff; :",
    "sh -c 'cg-run git diff' > p",
    "exec cg-run git diff > p",
    "exec bash -c 'cg-run git diff; :' >> p 2>&1",
    "exec bash -c 'eval \"$(cgsh shell-init bash)\"; git diff' > p",
    "flock lock cg-run git diff > p",
    "find . -maxdepth 0 -exec cg-run git diff ';' > p",
    "timeout 60 cg-run git diff > p",
    "printf 'all:\\n\\t@cg-run git diff' > Makefile; make > p",
    "printf 'all:\\n\\t@cg-run git diff; :' > Makefile; make | cat > p",
    "env A=1 cg-run git diff | cat > p",
    "env -i PATH=$PATH cg-run git diff > p",
    "exec cat <(sleep 0.2; exec cg-run git diff) > p",
    "printf 'all:\\n\\t@cg-run git diff' > Makefile; make -j2 --output-sync > p",
]


TRANSPARENT_PARENT_COMMANDS = [
    "npm run -s d",
    "git -c 'alias.d=!cg-run git diff' d",
    "python -c 'import os; os.system(\"cg-run git diff\")'",
    'python -c \'import subprocess; subprocess.run(["cg-run", "git", "diff"])\'',
    "awk 'BEGIN { system(\"cg-run git diff\") }'",
    "perl -e 'system(\"cg-run git diff\")'",
    "make -s",
    "timeout 60 cg-run git diff",
]
CAPTURING_COMMANDS = [
    "python -c 'import os, subprocess; os.write(1, subprocess.check_output(\"cg-run git diff\", shell=True))'",
    "node -e 'process.stdout.write(child_process.execSync(\"cg-run git diff\"))'",
    'node -e \'process.stdout.write(child_process.execFileSync("cg-run", ["git", "diff"]))\'',
    "node -e 'process.stdout.write(child_process.execSync(\"npm run -s d\"))'",
]


@pytest.fixture
def diff(user):
    """Return the `git diff` output of a project whose npm script and Makefile run that command through cg-run."""
    original = create_changed_repository(user)
    user.write("package.json", '{"scripts": {"d": "cg-run git diff"}}')
    user.write(".npmrc", "update-notifier=false")
    user.write("Makefile", "all:\n\tcg-run git diff\n")
    user.env["PATH"] += ":" + ":".join(
        os.path.dirname(require_program(name)) for name in ("npm", "node", "perl", "awk", "make")
    )
    return original


@pytest.fixture(params=SHELLS)
def shell(request):
    return require_program(request.param)


@pytest.fixture(params=["alias", "shell-init"])
def run_wrapped(request, user, shell):
    name = os.path.basename(shell)
    setup = ALIAS if request.param == "alias" else f'eval "$(cgsh shell-init {name})"'
    startup_file = user.write(user.home / ".zshenv", ("shopt -s expand_aliases\n" if name == "bash" else "") + setup)
    return lambda line, **options: user.run(shell, "-c", line, env={"BASH_ENV": str(startup_file)}, **options)


@pytest.mark.parametrize("line", ["git diff", "git diff; :", "{ git diff; }", "(git diff; :)", "git diff 2>&1; :"])
def test_output_to_agent_is_filtered(user, run_wrapped, line):
    original = create_changed_repository(user)
    result = run_wrapped(line).stdout
    assert len(result) < len(original)
    assert user.recall(result) == original


def test_files_pipes_and_substitutions_get_the_original(user, run_wrapped):
    original = create_changed_repository(user)
    for line in REDIRECTED_COMMANDS:
        (user.project / "p").unlink(missing_ok=True)
        run_wrapped(line)
        assert (user.project / "p").read_bytes() == original, line
    for line in (
        "git diff | cat",
        "git diff 2>&1 | cat",
        "(git diff; :) 2>&1 | cat",
        "{ git diff; } > >(cat); sleep 1",
    ):
        assert run_wrapped(line).stdout == original, line


@pytest.mark.parametrize("line", TRANSPARENT_PARENT_COMMANDS)
def test_parent_that_passes_stdout_on_is_transparent(user, shell, diff, line):
    for redirection in ("> p", ">> p 2>&1", "| cat > p"):
        user.write("p", "")
        user.run(shell, "-c", f"{line} {redirection}", check=True)
        assert (user.project / "p").read_bytes() == diff, redirection
    assert user.recall(user.run(shell, "-c", line).stdout) == diff


@pytest.mark.parametrize("line", CAPTURING_COMMANDS)
def test_capturing_parent_gets_filtered_output_even_if_redirected(user, diff, line):
    user.run("bash", "-c", f"{line} > p", check=True)
    assert user.recall((user.project / "p").read_bytes()) == diff


@settings(max_examples=25)
@given(
    st.lists(
        st.sampled_from(["{{ {}; }}", "({}; :)", "({}) 2>&1", "true && {}", "for n in 1; do {}; done"]), max_size=3
    ),
    st.sampled_from(["{} > p", "{} >> p 2>&1", "{} | cat > p", 'printf "%s\\n" "$( {} )" > p']),
)
def test_redirected_command_gives_original_at_any_nesting(user, shell, nestings, redirection):
    user.write("noisy", f"#!/bin/sh\ncat <<E\n{NOISE.decode()}E\n").chmod(0o755)
    line = "cg-run ./noisy"
    for nesting in [*nestings, redirection]:
        line = nesting.format(f" {line}")
    user.write("p", "")
    user.run(shell, "-c", line, check=True)
    assert (user.project / "p").read_bytes() == NOISE


def test_host_log_file_gets_filtered_output(user, shell):
    original = create_changed_repository(user)
    with open(user.tmp / "log", "ab") as log:
        argv = [shell, "-c", "eval 'cg-run git diff; { cg-run git diff; } > p 2>&1' < /dev/null && pwd >| cwd"]
        stdin, _other_end = socket.socketpair()
        process = subprocess.Popen(argv, stdin=stdin, stdout=log, stderr=log, env=user.env, cwd=user.project)
    process.wait()
    assert user.recall((user.tmp / "log").read_bytes()) == original
    assert (user.project / "p").read_bytes() == original


def test_stderr_sent_to_a_file_is_not_filtered(user, shell):
    user.write("noisy", f"#!/bin/sh\ncat <<E >&2\n{NOISE.decode()}E\n").chmod(0o755)
    user.run(shell, "-c", "cg-run ./noisy 2> p; :")
    assert (user.project / "p").read_bytes() == NOISE


def test_force_filters_into_a_file(user):
    original = create_changed_repository(user)
    user.run("sh", "-c", "cg-run --force git diff > p")
    assert user.recall((user.project / "p").read_bytes()) == original


@pytest.mark.parametrize(("flags", "env"), [(["--raw"], {}), ([], {"CGSH": "off"}), (["--force"], {"CGSH_HOOK": "1"})])
def test_raw_flag_off_variable_and_active_hook_disable_filtering(user, flags, env):
    assert user.run("cg-run", *flags, *NOISY, env=env).stdout == NOISE


def test_ps_fallback_returns_name_and_parent():
    with subprocess.Popen(["sh", "-c", "read line"], stdin=subprocess.PIPE) as process:
        assert processes._query_ps(process.pid) == ("sh", os.getpid())


def test_invisible_launcher_requires_stream_identity_from_shell_init(user):
    original = create_changed_repository(user)
    script = "import sys, cgsh.run as r; r.agent_streams.processes.list_descriptors = lambda _: []"
    script += "; sys.exit(r.main(sys.argv[1:]))"
    line, init = f"python -c '{script}' git diff", 'eval "$(cgsh shell-init bash)"; command '
    assert user.run("bash", "-c", line).stdout == original
    assert user.recall(user.run("bash", "-c", init + line).stdout) == original
    assert user.run("bash", "-c", f"{init}{line} | cat").stdout == original


def test_dash_filters_captured_output_but_not_redirected_output(user):
    original, dash = create_changed_repository(user), require_program("dash")
    assert user.recall(user.run(dash, "-c", "cg-run git diff 2>&1").stdout) == original
    user.run(dash, "-c", "exec cg-run git diff > p")
    assert (user.project / "p").read_bytes() == original


def test_file_opened_by_harness_gets_filtered_output(user):
    original = create_changed_repository(user)
    with open(user.tmp / "log", "wb") as log:
        user.run("cg-run", "git", "diff", stdout=log, env={"PWD": str(user.project)})
    assert user.recall((user.tmp / "log").read_bytes()) == original
