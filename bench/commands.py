"""Time cg-run against its baselines, and the other commands on growing inputs: `python -m bench.commands`.

Pass a real installation as `--bin`, because cgsh in a checkout checks every built-in filter file on each call.
"""

import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import click

from bench.hosts import generate_pytest_output
from bench.workloads import generate_pytest_failures
from tests.support.filtering import get_state_dir
from tests.support.user import User, get_entry_id

LINE_COUNTS = (100, 10_000, 100_000)
LOG_BYTES = 200_000_000
ERROR_LINE = "src/net/socket.c:88:9: error: 'backlog' undeclared"
REPEAT_COUNTS = (3, 3, 1)  # for each of `LINE_COUNTS`
API_DRIVER = """
import sys, time
from cgsh import filter_output
output = sys.stdin.read()
filter_output("pytest -v", output[:5000], 0)  # imports the engine
start = time.perf_counter()
assert filter_output("pytest -v", output, 0).changed
print(time.perf_counter() - start)
"""


class TimedRun:
    """Runs `argv` once, and records the first MiB of its output, its wall time and its peak memory."""

    def __init__(self, user, argv, stdin=os.devnull):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "env": user.env, "cwd": user.project}
        with open(stdin, "rb") as source:
            start = time.perf_counter()
            with subprocess.Popen(argv, stdin=source, **options) as process:
                self.output = process.stdout.read(1024 * 1024)
                while process.stdout.read(1024 * 1024):
                    pass
                self.peak_megabytes = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
            self.seconds = time.perf_counter() - start


def run_interleaved(repeat_count, *runners):
    """Call each of `runners` `repeat_count` times after one warm-up, and return each runner's run of median time.

    The runners alternate, so that load on the machine slows them equally.
    """
    rounds = [[runner() for runner in runners] for _ in range(repeat_count + 1)][1:]
    return [sorted(runs, key=lambda run: run.seconds)[repeat_count // 2] for runs in zip(*rounds, strict=True)]


def print_ratio_row(label, run, baseline_label, baseline_run):
    times = f"{run.seconds * 1000:,.1f} | {baseline_label} | {baseline_run.seconds * 1000:,.1f}"
    print(f"| {label} | {times} | {run.seconds / baseline_run.seconds:.2f} |", flush=True)


def measure_short_output(user):
    runs = run_interleaved(
        201, lambda: TimedRun(user, ["cg-run", "echo", "hi"]), lambda: TimedRun(user, ["python", "-c", "pass"])
    )
    print_ratio_row("`cg-run echo hi`", runs[0], "`python -c pass`", runs[1])


def measure_huge_log(user, rtk):
    """Print the time and memory that cg-run and rtk add to a `make` that prints `LOG_BYTES` with one error."""
    rng = random.Random(0)
    with open(user.project / "build.log", "w") as log:
        for first_line in ("", f"{ERROR_LINE}\n"):
            log.write(first_line)
            end_offset = log.tell() + LOG_BYTES // 2
            while log.tell() < end_offset:
                units = (f"src/mod{rng.randrange(900)}/unit_{rng.randrange(10**6)}" for _ in range(1000))
                log.writelines(
                    f"Compiling {unit}.c\ncc -O2 -Wall -Werror -c {unit}.c -o out/{unit}.o\n" for unit in units
                )
    user.write("Makefile", "all:\n\t@cat build.log; exit 1\n")

    def run_with_empty_state():
        shutil.rmtree(get_state_dir(user), ignore_errors=True)
        return TimedRun(user, ["cg-run", "make"])

    cgsh_run, rtk_run, bare_run = run_interleaved(
        5, run_with_empty_state, lambda: TimedRun(user, [rtk, "make"]), lambda: TimedRun(user, ["make"])
    )
    assert ERROR_LINE.encode() in cgsh_run.output
    cgsh_run.seconds, rtk_run.seconds = cgsh_run.seconds - bare_run.seconds, rtk_run.seconds - bare_run.seconds
    label = f"Added by `cg-run make`, 200 MB of log ({cgsh_run.peak_megabytes:.0f} MB of memory)"
    print_ratio_row(label, cgsh_run, f"`rtk make` ({rtk_run.peak_megabytes:,.0f} MB)", rtk_run)


def measure_many_filters(user, user_with_filters):
    """Print the cost of many user filters. Each call checks a user's filter files for edits."""
    filter_count = 9 * (len(user.run("cgsh", "list").stdout.splitlines()) - 1)
    for index in range(filter_count):
        text = f"[match]\ncommands = ['tool{index}']\nsignature = '^tool{index} has started$'\n"
        text += f"[[rule]]\nfold = '^step {index}'"
        user_with_filters.write(user_with_filters.home / f".config/cgsh/filters/tool{index}.toml", text)
    for account in (user, user_with_filters):
        account.write("check", f"#!/bin/sh\ncat <<'E'\n{generate_pytest_output(300)}E\n").chmod(0o755)
    baseline_run, run_with_filters = run_interleaved(
        51, *(lambda account=account: TimedRun(account, ["cg-run", "./check"]) for account in (user, user_with_filters))
    )
    print_ratio_row(
        f"300 lines, with {filter_count:,} more filters of the user's",
        run_with_filters,
        "the built-in ones alone",
        baseline_run,
    )


def generate_transcript(output):
    """Yield the JSON lines of a Claude Code session whose calls each print 100 lines of `output`."""
    lines = output.splitlines(keepends=True)
    for index in range(0, len(lines), 100):
        tool_use = {"type": "tool_use", "id": f"t{index}", "name": "Bash", "input": {"command": "pytest -v"}}
        tool_result = {
            "type": "tool_result",
            "tool_use_id": f"t{index}",
            "content": "".join(lines[index : index + 100]),
        }
        for role, block in (("assistant", tool_use), ("user", tool_result)):
            yield json.dumps({"type": role, "message": {"content": [block]}}) + "\n"


def run_show_item(user, line_count):
    """Store a run of about `line_count` lines of failures, and return the run of `cgsh show` for its last failure."""
    output = generate_pytest_failures(line_count // 9)
    name = output.splitlines()[-2].split()[1]
    result = user.run("cgsh", "filter", "--command", "pytest", "--budget", 9800, input=output.encode()).stdout
    run = TimedRun(user, ["cgsh", "show", get_entry_id(result), "--item", name])
    assert run.output.count(b"E       ValueError") == 1, run.output[-300:]
    return run


def run_filter_output(user, path):
    """Return a run whose time is that of one `filter_output` call on the file `path`, in a running process."""
    run = TimedRun(user, ["python", "-c", API_DRIVER], path)
    run.seconds = float(run.output)
    return run


def run_subcommands(user, line_count):
    """Run each cgsh subcommand on an input of `line_count` lines, and return the runs by subcommand."""
    shutil.rmtree(get_state_dir(user), ignore_errors=True)
    output = user.write("output", generate_pytest_output(line_count))
    runs = {"filter": TimedRun(user, ["cgsh", "filter", "--command", "pytest -v"], output)}
    identifier = get_entry_id(runs["filter"].output)
    (journal,) = (get_state_dir(user) / "journal").iterdir()
    journal.write_text(journal.read_text() * line_count)
    runs["stats"] = TimedRun(user, ["cgsh", "stats"])
    runs["stats (again)"] = TimedRun(user, ["cgsh", "stats"])
    runs["list"] = TimedRun(user, ["cgsh", "list"])
    runs["doctor"] = TimedRun(user, ["cgsh", "doctor"])
    runs["show"] = TimedRun(user, ["cgsh", "show", identifier])
    runs["show --grep"] = TimedRun(user, ["cgsh", "show", identifier, "--grep", "passed"])
    runs["show --item"] = run_show_item(user, line_count)
    runs["explain"] = TimedRun(user, ["cgsh", "explain", identifier])
    runs["new"] = TimedRun(user, ["cgsh", "new", "--project", "--force", "draft", identifier])
    test = f"[[rule]]\nfold = ' PASSED '\n[[test]]\nname = 't'\nkeeps = ['passed']\ninput = '''{output.read_text()}'''"
    path = user.write("timed.toml", f"[match]\ncommands = ['timed']\n{test.replace('tests/test_', '')}")
    runs["test"] = TimedRun(user, ["cgsh", "test", path])
    assert runs["test"].output.endswith(b"1 passed, 0 failed\n"), runs["test"].output[-300:]
    runs["replay"] = TimedRun(
        user, ["cgsh", "replay", user.write("t.jsonl", "".join(generate_transcript(output.read_text())))]
    )
    runs = {f"cgsh {name}": run for name, run in runs.items()}
    return runs | {"filter_output": run_filter_output(user, user.write("output", generate_pytest_output(line_count)))}


def create_user(root, name, bin_directory):
    """Create a user under `root`/`name` whose PATH starts with `bin_directory`."""
    Path(root, name).mkdir()
    user = User(Path(root, name))
    user.env |= {"PATH": f"{bin_directory}:/usr/local/bin:/usr/bin:/bin", "RTK_TELEMETRY_DISABLED": "1"}
    return user


@click.command(help=__doc__)
@click.option(
    "--bin",
    "bin_directory",
    required=True,
    type=click.Path(exists=True, resolve_path=True),
    help="The directory that contains cg-run.",
)
@click.option("--rtk", default=shutil.which("rtk"), required=True, type=click.Path(exists=True, resolve_path=True))
def main(bin_directory, rtk):
    with tempfile.TemporaryDirectory() as root:
        user = create_user(root, "default", bin_directory)
        print("| Run | ms | Baseline | ms | Ratio |\n|---|--:|---|--:|--:|")
        measure_short_output(user)
        measure_many_filters(user, create_user(root, "many-filters", bin_directory))
        measure_huge_log(user, rtk)
        user.run("cgsh", "install", "claude", check=True)  # so that `doctor` has a host to check
        columns = [
            [run_subcommands(user, line_count) for _ in range(repeat_count)]
            for line_count, repeat_count in zip(LINE_COUNTS, REPEAT_COUNTS, strict=True)
        ]
    print(
        "\n| Command, ms |",
        " | ".join(f"{line_count:,} lines" for line_count in LINE_COUNTS),
        "|\n|---|" + "--:|" * len(LINE_COUNTS),
    )
    for name in columns[0][0]:
        medians = (statistics.median(runs[name].seconds for runs in column) for column in columns)
        print(f"| `{name}` |", " | ".join(f"{seconds * 1000:,.0f}" for seconds in medians), "|")


if __name__ == "__main__":
    main()
