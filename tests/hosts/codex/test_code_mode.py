"""The route through the shell's start-up file, in the real client."""

import json
import re

import pytest

from cgsh.hosts.note import NOTE
from tests.support.codex import WRITABLE_SANDBOX, format_call, get_script_output, make_script_step, run_agent
from tests.support.conversation import add_noisy_build, make_hint_step, make_step_after
from tests.support.projects import add_tool, make_varied_lines
from tests.support.user import BIN, get_entry_id, require_program

pytestmark = pytest.mark.real_client

NO_SANDBOX = ["--sandbox", "danger-full-access"]
each_sandbox = pytest.mark.parametrize("sandbox", [WRITABLE_SANDBOX, NO_SANDBOX], ids=["sandbox", "no-sandbox"])


def install(user, **options):
    user.run("cgsh", "install", "codex", check=True, **options)


def is_filtered(result):
    return "original: `" in result and result.count("waiting for the lock") < 5


def run_scripts(user, steps, options=WRITABLE_SANDBOX, **keywords):
    return [get_script_output(result) for result in run_agent(user, steps, options, **keywords)]


def make_poll_step(step_index, statements="text(r)", **arguments):
    """Return a step whose script polls the session that the step at `step_index` printed."""

    def build_step(results):
        arguments["session_id"] = int(re.search(r'"session_id":(\d+)', results[step_index])[1])
        return "exec", f"const r = await tools.write_stdin({json.dumps(arguments)});\n{statements}"

    return build_step


@each_sandbox
def test_print_only_scripts_are_filtered_once_without_trusted_hooks(user, sandbox):
    install(user)
    build, output = add_noisy_build(user)
    failing, _ = add_noisy_build(user, "broken", last_line="error: no space left", exit_code=3)
    (user.project / "sub directory").mkdir()
    both = f"await Promise.all([{format_call(build)}, {format_call(failing)}])"
    steps = [
        make_script_step(build),
        make_script_step(failing, "text(r)"),
        ("exec", f"for (const r of {both}) text(`exit ${{r.exit_code}}\\n${{r.output}}`)"),
        make_script_step(f"echo 'it'\"'\"'s'; .{build}", workdir=str(user.project / "sub directory")),
        make_script_step(build, login=False),
        make_script_step(build, shell=require_program("zsh")),
        make_script_step(build, shell=require_program("zsh"), login=False),
        make_script_step(f"{BIN}/cg-run {build}"),
        lambda results: make_script_step(make_hint_step(0)(results)),
        make_script_step(f"{build} | cat > piped; {build} > redirected; bash -c {build} | wc -l"),
    ]
    plain, encoded, parallel, *variants, recalled, redirected = run_scripts(user, steps, sandbox, trusted=False)

    assert all(is_filtered(result) and result.count("original: `") == 1 for result in (plain, encoded, *variants))
    assert json.loads(encoded)["exit_code"] == 3 and "error: no space left" in encoded
    assert parallel.count("original: `") == 2 and "exit 0\n" in parallel and "exit 3\n" in parallel
    assert recalled == output and redirected == "302\n"
    assert (user.project / "piped").read_text() == (user.project / "redirected").read_text() == output


def test_scripts_that_process_output_get_exact_bytes(user):
    install(user)
    build, output = add_noisy_build(user)
    records = add_tool(user, "records", json.dumps([{"state": "waiting", "id": 1}] * 100, indent=1))
    expected_by_step = [
        (make_script_step(build, 'text(r.output.split("\\n").length)'), "303"),
        (make_script_step(build, "text(r.output.length)"), str(len(output))),
        (make_script_step(build, "text(r.original_token_count)"), str((len(output) + 3) // 4)),
        (make_script_step(records, "text(JSON.parse(r.output).length)"), "100"),
        (make_script_step(build, "text(r.output.slice(-3000))"), output[-3000:]),
        (make_script_step(build, 'store("log", r.output); text(r.output)'), output),
        (("exec", 'text(load("log"))'), output),
        (make_script_step(build, f"text(r.output === {json.dumps(output)})"), "true"),
        (make_script_step(build, "text(r.output); text(/original/.test(r.output))"), f"{output}false"),
        (
            make_script_step(build, "text((await tools.exec_command({cmd: `echo '${r.output}' | wc -l`})).output)"),
            "303\n",
        ),
    ]
    steps, expected_outputs = zip(*expected_by_step, strict=True)
    assert run_scripts(user, steps) == list(expected_outputs)
    assert json.loads(user.run("cgsh", "stats", "--json").stdout)["saved_tokens"] == 0


def test_call_gets_exact_bytes_while_an_earlier_script_may_own_it(user):
    install(user)
    build, output = add_noisy_build(user)
    wait_for_file = format_call("until [ -e go ]; do sleep 0.05; done", yield_time_ms=30_000)
    counter = f"""// @exec: {{"yield_time_ms": 100}}
        await {wait_for_file}; text((await {format_call(build)}).output.length); await {format_call("touch counted")}"""
    trigger = format_call("touch go; until [ -e counted ]; do sleep 0.05; done")
    steps = [
        ("exec", counter),
        ("exec", f"await {trigger}; text((await {format_call(build)}).output)"),
        lambda results: ("wait", {"cell_id": re.search(r"cell ID (\w+)", results[0])[1]}),
        make_script_step(build),
    ]
    _, concurrent, counted, later = run_scripts(user, steps)
    assert concurrent == output and counted == str(len(output)) and is_filtered(later)


def test_yielding_call_shows_output_so_far_and_later_script_gets_exact_bytes(user):
    install(user)
    build, output = add_noisy_build(user, exit_code=5)
    command = f"{build}; printf listening; until [ -e go ]; do sleep 0.05; done; {build}"
    poll = make_poll_step(0, "text(`${r.exit_code} ${r.output.length}`)", yield_time_ms=30_000)
    steps = [
        make_script_step(command, "text(r)", yield_time_ms=2000),
        lambda results: (user.write("go", ""), poll(results))[1],
        make_script_step(f"echo starting; sleep 1; {build}"),
    ]
    first, last, slow = run_scripts(user, steps)
    assert json.loads(first)["output"] == f"{output}listening" and last == f"5 {len(output)}" and is_filtered(slow)


@pytest.mark.parametrize(("first_command", "first_output"), [("echo listening", "listening\n"), ("true", "")])
def test_last_poll_is_filtered_only_for_the_session_that_is_polled(user, first_command, first_output):
    install(user)
    build, output = add_noisy_build(user, exit_code=5)
    command = f"until [ -e go ]; do sleep 0.05; done; sleep 1; {build}"
    first_poll = make_poll_step(0, yield_time_ms=30_000)
    steps = [
        make_script_step(f"{first_command}; {command}; sleep 1; exit 5", "text(r)", yield_time_ms=1500),
        make_script_step(command, "text(r)", yield_time_ms=500),
        lambda results: (user.write("go", ""), first_poll(results))[1],
        make_poll_step(1, "text(r.output.length)"),
    ]
    first, _, last, other_length = run_scripts(user, steps)
    assert json.loads(first)["output"] == first_output and other_length == str(len(output))
    assert is_filtered(last) and json.loads(last)["exit_code"] == 5
    assert user.run("cgsh", "show", get_entry_id(last), "--lines", first_output.count("\n") + 1).stdout == b"starting\n"


def test_yielded_command_is_not_taken_for_the_call_of_a_later_script(user):
    install(user)
    build, output = add_noisy_build(user)
    command = f"if mkdir first; then until [ -e go ]; do sleep 0.05; done; {build}; else touch go; sleep 2; fi"
    steps = [
        make_script_step(command, "text(r); text(await tools.exec_command({cmd: 'true'}))", yield_time_ms=250),
        make_script_step(command, yield_time_ms=30_000),
        make_poll_step(0, "text(r.output.length)"),
    ]
    assert run_scripts(user, steps)[2] == str(len(output))


def test_approval_rules_apply_as_without_cgsh(user):
    install(user)
    build, _ = add_noisy_build(user)
    rules = [f'prefix_rule(pattern=["{build}"], decision="allow")', 'prefix_rule(pattern=["ls"], decision="prompt")']
    user.write(user.home / ".codex/rules/default.rules", "\n".join(rules))
    allowed, refused = run_agent(user, [make_script_step(build), make_script_step("ls")], ["--sandbox", "read-only"])
    assert is_filtered(allowed)  # outside the sandbox, the original can be stored
    assert refused.startswith("Script failed") and "approval" in refused


@each_sandbox
def test_commands_behave_as_without_cgsh(user, sandbox):
    user.write(user.home / ".codex/rules/default.rules", 'prefix_rule(pattern=["touch"], decision="forbidden")')
    (user.project / "sub").mkdir()
    build, _ = add_noisy_build(user)
    commands = [
        "echo out; exit 7",
        "no-such-command",
        "if then",
        "echo before; kill -9 $$",
        "trap 'echo cleanup' EXIT; exec 3>&1; echo body",
        "echo replaced; exec sh -c 'exit 4'",
        "cat; readlink /proc/self/fd/0; ls /proc/self/fd",
        "printf 'a\\0b'; sleep 0.3; printf c > /dev/stderr",
        "sleep 20 & echo started",
        "pgrep -fc 'only-in-this-command'",
        "grep SigIgn /proc/self/status; nice",
        "env | grep -v '^CODEX_.*_ID=\\|^_=' | sort; set | grep -c '^__[c]gsh'; echo $0 $# $-",
        "touch made",
    ]
    report = "text(`${r.exit_code}: ${r.output}`)"
    steps = [make_script_step(command, report) for command in commands]
    steps += [make_script_step(command, report, workdir="sub") for command in commands]
    steps += [
        make_script_step(f"test -t 0 && test -t 1 && {build}", report, tty=True),
        make_script_step("read -r line; echo got $line", "text(r.session_id ? r : 0)", tty=True, yield_time_ms=500),
        make_poll_step(len(steps) + 1, report, chars="hello\n", yield_time_ms=5000),
        make_script_step("trap 'echo caught; exit 9' INT; sleep 20", "text(r)", yield_time_ms=1000),
        make_poll_step(len(steps) + 3, report, chars="\x03", yield_time_ms=5000),
    ]

    def run_steps():
        results = run_scripts(user, steps, sandbox)
        return [re.sub(r'^\{"chunk_id.*|codex-arg0\w+', "", result) for result in results]

    expected_results = run_steps()
    install(user)
    assert run_steps() == expected_results
    assert expected_results[0] == "7: out\n" and "got hello" in expected_results[-3]
    assert not (user.project / "made").exists()


@pytest.mark.parametrize(
    ("origin", "shell_level"), [("environment", "1"), ("config", "1"), ("profile", "1"), ("environment", "0")]
)
def test_user_start_up_files_run_as_without_cgsh(user, origin, shell_level):
    (user.project / "sub").mkdir()
    names = ["mine.sh", ".bashrc", ".bash_profile", ".zshenv", ".zprofile", "zsh/.zshenv", "zsh/.zprofile"]
    for name in names:
        user.write(user.home / name, f'trace="$trace {name}"; typeset -a list=(1 "2 3"); own() {{ echo {name}; }}\n')
    variables = {"BASH_ENV": "$HOME/mine.sh", "ZDOTDIR": str(user.home / "zsh")}
    env = {"SHLVL": shell_level} | (variables if origin == "environment" else {})
    if origin == "config":
        lines = [f"{name} = '{value}'" for name, value in variables.items()]
        user.write(user.home / ".codex/config.toml", "\n".join(["[shell_environment_policy.set]", *lines]))
    if origin == "profile":
        user.write(user.home / ".bash_profile", "export BASH_ENV=~/mine.sh")
    command = 'exec 2>&1; echo "$trace|${list[*]}|$BASH_ENV|$ZDOTDIR|$SHLVL"; own; bash -c own; zsh -c own'
    variants = [{}, {"tty": True}]
    if origin != "profile":  # in a subdirectory Codex runs the profile, whose BASH_ENV then replaces cgsh's
        variants += [{"workdir": "sub"}, {"tty": True, "workdir": "sub"}, {"login": False}]
        variants += [{"shell": "zsh", "workdir": "sub"}, {"shell": "zsh", "login": False}]
    steps = [make_script_step(command, **variant) for variant in variants]
    expected_results = run_scripts(user, steps, env=env)
    install(user)
    *results, filtered = run_scripts(user, [*steps, make_script_step(add_noisy_build(user)[0])], env=env)
    assert results == expected_results and is_filtered(filtered)


def test_read_only_sandbox_filters_only_commands_that_can_be_repeated(user):
    install(user)
    build, output = add_noisy_build(user)
    user.write("build.log", output)
    steps = [make_script_step(build), make_script_step("cat build.log")]
    steps += [lambda results: make_script_step(make_hint_step(1)(results)), make_script_step("touch made")]
    unrecoverable, log, rerun, _ = run_scripts(user, steps, ["--sandbox", "read-only"])
    assert unrecoverable == rerun == output and log.endswith("original: `cat build.log # cgsh:raw`]\n")
    assert not (user.project / "made").exists()


def test_results_fit_the_limits_of_codex_and_not_that_of_a_hook(user):
    install(user)
    large = add_tool(user, "large", make_varied_lines(700) + "waiting for the lock\n" * 700)
    lines = make_varied_lines(6000).replace("ee", 'é"').splitlines(keepends=True)
    lines[3000] = "error: the one that matters\n"
    huge = add_tool(user, "huge", "".join(lines), status=1)
    steps = [
        make_script_step(huge),
        make_script_step(huge, "text(r)"),
        make_script_step(huge, max_output_tokens=1000),
        make_script_step(huge, max_output_tokens=30_000),
        ("exec", f'// @exec: {{"max_output_tokens": 2000}}\ntext((await {format_call(huge)}).output)'),
        ("exec", f"for (const r of await Promise.all([{format_call(huge)}, {format_call(huge)}])) text(r.output)"),
        huge,
        make_script_step(large),
        large,
    ]
    *truncated_results, from_script, direct = run_agent(user, steps, WRITABLE_SANDBOX)
    for result in truncated_results:
        assert "error: the one that matters" in result and "original: `" in result and "tokens truncated" not in result
    assert all(is_filtered(result) and make_varied_lines(700) in result for result in (from_script, direct))


def test_each_direct_call_is_recorded_once(user):
    install(user)
    steps = [add_noisy_build(user)[0], add_tool(user, "varied", make_varied_lines(100))]
    filtered, unchanged = run_agent(user, steps, [*WRITABLE_SANDBOX, "--model", "gpt-5.5"])
    assert is_filtered(filtered) and "Wall time" in filtered and unchanged.endswith(make_varied_lines(100))
    assert json.loads(user.run("cgsh", "stats", "--json").stdout)["outputs"] == 2


def test_note_is_given_and_uninstall_takes_effect_at_once(user):
    user.enable_note()
    install(user)
    build, output = add_noisy_build(user)
    uninstall_step = make_step_after(lambda: user.run("cgsh", "uninstall", "codex"), make_script_step(build))
    results = run_agent(user, [make_script_step(build), uninstall_step], WRITABLE_SANDBOX)
    assert is_filtered(results[0]) and get_script_output(results[1]) == output and NOTE in results.requests[0]
    assert "cgsh" not in (user.home / ".codex/config.toml").read_text()
    assert "hooks" not in (user.home / ".codex/config.toml").read_text()
