"""Time Bash calls in the real Claude Code client: bare, with cgsh's hook and with rtk's hook.

Each of these three variants has its own client, with a temporary home and a scripted model on loopback. The variants
alternate call by call, so that load on the machine slows them equally. A call is timed from the model's reply to the
client's next request.
"""

import random
import shutil
import statistics
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from tests.support.claude import Turn, run_agent, run_install
from tests.support.projects import create_changed_repository
from tests.support.trap import copy_cgsh_package, is_filtered
from tests.support.user import User

SHORT_COMMANDS = ["git status", "ls shop", "grep -n extra shop/part_3.py", "wc -l shop/part_3.py", "echo done"]
LONG_COMMANDS = ["git diff", "git log", "grep -rn 'limit_[0-4]_' shop", "find docs -name '*.md'"]
LONG_FRACTION = 0.11  # of agents' calls
WARM_UP_COMMANDS = ["git status", "git diff"]
REPEATS_PER_SESSION = 4  # few, since a client slows as its transcript grows
VARIANTS = ["bare", "cgsh", "rtk"]


class TurnScheduler:
    """Lets one client run at a time, in the sequence of variants in `order`, once all clients have started."""

    def __init__(self, order):
        self.order, self.waiting, self.condition = list(order), set(), threading.Condition()

    def wait_for_turn(self, variant):
        with self.condition:
            self.waiting.add(variant)
            self.condition.notify_all()
            if not self.condition.wait_for(lambda: self._is_next(variant), timeout=120):
                raise TimeoutError(f"variant {variant} waited 120 seconds for another client")
            if self.order:
                self.waiting.remove(self.order.pop(0))

    def _is_next(self, variant):
        return len(self.waiting) == len(VARIANTS) and self.order[:1] in ([], [variant])


class TimedTurn(Turn):
    """A scripted turn that waits for `scheduler` before each step."""

    def __init__(self, steps, variant, scheduler):
        super().__init__(steps)
        self.variant, self.scheduler = variant, scheduler

    def get_next_step(self):
        self.scheduler.wait_for_turn(self.variant)
        return super().get_next_step()


def create_user(root, variant, rtk):
    """Create a user under `root` with a git repository, and install the hook of `variant`."""
    root.mkdir()
    user = User(root)
    create_changed_repository(user)
    for number in range(40):
        user.run("git", "commit", "--allow-empty", "-qm", f"Raise limit {number}\n\nOrders outgrew it.", check=True)
    for number in range(200):
        user.write(f"docs/chapter_{number // 20}/page_{number}.md", "")
    if variant == "cgsh":
        run_install(user, env=copy_cgsh_package(user)[1])
    elif variant == "rtk":
        (user.home / ".claude").mkdir()
        (user.home / "rtk").symlink_to(rtk)
        user.run(rtk, "init", "--global", "--hook-only", "--auto-patch", env=get_environment(user), check=True)
    return user


def get_environment(user):
    return {"PATH": f"{user.home}:/usr/local/bin:/usr/bin:/bin", "RTK_TELEMETRY_DISABLED": "1"}


def run_session(users, shell, rng):
    """Run one session for each variant, and yield each call's command with its milliseconds by variant."""
    commands = (SHORT_COMMANDS + LONG_COMMANDS) * REPEATS_PER_SESSION
    steps = WARM_UP_COMMANDS + rng.sample(commands, len(commands))
    scheduler = TurnScheduler(variant for _ in steps for variant in rng.sample(VARIANTS, len(VARIANTS)))
    turns = {variant: TimedTurn(steps, variant, scheduler) for variant in VARIANTS}

    def run_client(variant):
        user = users[variant]
        run_agent(user, turns[variant], shell=shell, env=get_environment(user))

    with ThreadPoolExecutor(len(VARIANTS)) as pool:
        list(pool.map(run_client, VARIANTS))
    for index, command in list(enumerate(steps))[len(WARM_UP_COMMANDS) :]:
        check_results(command, {variant: turns[variant].results[index] for variant in VARIANTS})
        yield command, {variant: turns[variant].latency_seconds[index] * 1000 for variant in VARIANTS}


def check_results(command, results):
    """Assert that both hooks filtered `command` if its output is long. A hook that does nothing would look fast."""
    line_count = len(results["bare"].text.splitlines())
    assert not any(result.is_error for result in results.values()), results
    if command in SHORT_COMMANDS:
        assert line_count < 50, (command, line_count)
    else:
        assert 150 <= line_count <= 500, (command, line_count)
        assert is_filtered(results["cgsh"].text), f"cgsh did not filter `{command}`"
        assert results["rtk"] != results["bare"], f"rtk did not filter `{command}`"


def compute_times(samples, weights):
    """Return the bare time and the time that each hook adds, as weighted means of each command's median."""

    def compute_weighted_mean(get_time):
        return sum(weight * statistics.median(map(get_time, samples[command])) for command, weight in weights.items())

    return (
        compute_weighted_mean(lambda times: times["bare"]),
        compute_weighted_mean(lambda times: times["cgsh"] - times["bare"]),
        compute_weighted_mean(lambda times: times["rtk"] - times["bare"]),
    )


def format_row(label, samples, weights, rng):
    """Return a table row, with a bootstrapped 95% confidence interval for the ratio of cgsh to rtk."""
    bare, cgsh, rtk = compute_times(samples, weights)
    resamples = ({key: rng.choices(runs, k=len(runs)) for key, runs in samples.items()} for _ in range(400))
    ratios = [cgsh_ms / rtk_ms for _, cgsh_ms, rtk_ms in (compute_times(resample, weights) for resample in resamples)]
    low, *_, high = statistics.quantiles(ratios, n=40)
    return f"| {label} | {bare:.1f} | {cgsh:+.1f} | {rtk:+.1f} | {cgsh / rtk:.2f} ({low:.2f} to {high:.2f}) |"


def distribute_weight(commands, total_weight):
    """Return weights by command that divide `total_weight` equally among `commands`."""
    return dict.fromkeys(commands, total_weight / len(commands))


@click.command(help=__doc__)
@click.option("--rtk", default="rtk", show_default=True, help="A path, or a name on PATH.")
@click.option("--shell", type=click.Choice(["bash", "zsh"]), default="bash", show_default=True)
@click.option(
    "--sessions", type=click.IntRange(1), default=12, show_default=True, help="The number of sessions for each variant."
)
@click.option("--each", "has_command_rows", is_flag=True, help="Add a row for each command.")
def main(rtk, shell, sessions, has_command_rows):
    rtk = shutil.which(rtk)
    if not rtk:
        raise click.UsageError("rtk was not found; put it on PATH or pass --rtk")
    rng, samples = random.Random(0), {command: [] for command in SHORT_COMMANDS + LONG_COMMANDS}
    with tempfile.TemporaryDirectory() as temporary_directory:
        users = {
            variant: create_user(Path(temporary_directory, variant), variant, Path(rtk).resolve())
            for variant in VARIANTS
        }
        for _ in range(sessions):
            for command, times in run_session(users, shell, rng):
                samples[command].append(times)
    average_weights = distribute_weight(SHORT_COMMANDS, 1 - LONG_FRACTION)
    average_weights |= distribute_weight(LONG_COMMANDS, LONG_FRACTION)
    rows = {
        f"Average ({LONG_FRACTION:.0%} long)": average_weights,
        "Under 50 lines": distribute_weight(SHORT_COMMANDS, 1),
        "150 to 500 lines": distribute_weight(LONG_COMMANDS, 1),
        **{f"`{command}`": {command: 1} for command in samples if has_command_rows},
    }
    print("| Call | Bare, ms | cgsh, ms | rtk, ms | cgsh / rtk (95% interval) |\n|---|--:|--:|--:|--:|")
    for label, weights in rows.items():
        print(format_row(label, samples, weights, rng))
    print(f"\n{sessions * REPEATS_PER_SESSION} runs of each of {len(samples)} commands in each variant, under {shell}.")


if __name__ == "__main__":
    main()
