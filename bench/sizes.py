"""Time cg-run against rtk on medium-sized outputs: `python -m bench.sizes --bin DIRECTORY`.

pytest and gcc run once, on generated projects. Stubs then print the recorded output, so that the tools' own run time
does not hide the difference. grep runs each time.
"""

import random
import shutil
import sys
import tempfile
from functools import partial

import click

from bench.commands import TimedRun, create_user, run_interleaved
from tests.support.filtering import get_state_dir

NOUNS = ["order", "invoice", "coupon", "basket", "refund", "ledger", "parcel", "route", "tariff", "voucher", "depot"]
VERBS = ["load", "merge", "split", "price", "cancel", "settle", "audit", "round", "pack", "weigh"]
WARNING_TEMPLATES = [
    "int {0};",
    "if (count < size) {0}_total++;",
    'printf("%d {0}", size);',
    "unsigned {0} = 1; {0} == 2;",
]


def generate_name(rng):
    return f"{rng.choice(VERBS)}_{rng.choice(NOUNS)}_{rng.randrange(10**5)}"


def prepare_pytest_run(user, line_count, rng):
    """Install a pytest stub that prints about `line_count` passes and one failure, and return its argv."""
    for file_index in range(line_count // 100):
        tests = "".join(f"def test_{generate_name(rng)}_{test_index}(): pass\n" for test_index in range(100))
        user.write(f"tests/test_{rng.choice(NOUNS)}_{file_index}.py", tests)
    user.write("tests/test_last.py", "def test_total():\n    assert sum([1, 2]) == 4\n")
    user.write("pytest.out", user.run(sys.executable, "-m", "pytest", "-v", "tests", timeout=600).stdout)
    user.write("bin/pytest", "#!/bin/sh\ncat pytest.out\nexit 1\n").chmod(0o755)
    user.env["PATH"] = f"{user.project}/bin:{user.env['PATH']}"
    return ["pytest", "-v"]


def prepare_search(user, line_count, rng):
    """Write source files with `line_count` matching lines, and return the argv of the search."""
    for file_index in range(line_count // 10):
        rows = (f"    {generate_name(rng)} = self.{generate_name(rng)}(request)\n    pass\n" for _ in range(10))
        user.write(f"src/{rng.choice(NOUNS)}/{generate_name(rng)}_{file_index}.py", "".join(rows))
    return ["grep", "-rn", "request", "src"]


def prepare_build(user, line_count, rng):
    """Write a Makefile that prints `line_count` lines of recorded gcc warnings, and return its argv."""
    log = []
    while len(log) < line_count:
        path = f"lib/{rng.choice(NOUNS)}/{generate_name(rng)}.c"
        bodies = (rng.choice(WARNING_TEMPLATES).format(generate_name(rng)) for _ in range(25))
        source = "".join(f"void {generate_name(rng)}(int count, long size) {{\n  {body}\n}}\n" for body in bodies)
        user.write(path, "#include <stdio.h>\n" + source.replace("_total++", "(0)"))
        command = ["gcc", "-Wall", "-Wextra", "-c", path, "-o", "unit.o"]
        log += [" ".join(command), *user.run(*command).stderr.decode().splitlines()]
    return write_makefile(user, log[:line_count])


def prepare_dense_build(user, line_count, rng):
    """Write a Makefile that prints a gcc warning in every three lines, each about another variable. Return its argv."""
    log = []
    while len(log) < line_count:
        path = f"lib/{rng.choice(NOUNS)}/{generate_name(rng)}.c"
        declarations = "".join(f"  int {generate_name(rng)};\n" for _ in range(100))
        user.write(path, f"void {generate_name(rng)}(void) {{\n{declarations}}}\n")
        log += user.run("gcc", "-Wall", "-c", path, "-o", "unit.o").stderr.decode().splitlines()
    return write_makefile(user, log[:line_count])


def write_makefile(user, lines):
    user.write("build.out", "\n".join(lines) + "\n")
    user.write("Makefile", "all:\n\t@cat build.out\n")
    return ["make"]


SUMMED_INPUTS = {
    "`pytest -v`": prepare_pytest_run,
    "`grep -rn`": prepare_search,
    "`make`, a warning in every three lines": prepare_dense_build,
}
OTHER_INPUTS = {"`make`, mixed warnings": prepare_build}


def run_with_empty_store(user, argv):
    shutil.rmtree(get_state_dir(user) / "store", ignore_errors=True)
    return TimedRun(user, argv)


@click.command(help=__doc__)
@click.option(
    "--bin",
    "bin_directory",
    required=True,
    type=click.Path(exists=True, resolve_path=True),
    help="The directory that contains cg-run.",
)
@click.option("--rtk", default=shutil.which("rtk"), required=True, type=click.Path(exists=True, resolve_path=True))
@click.option("--lines", "line_counts", multiple=True, default=(3_000, 30_000), show_default=True)
@click.option("--seed", default=0)
def main(bin_directory, rtk, line_counts, seed):
    print("| Lines | Command | Bare, ms | cg-run, ms | rtk, ms | cg-run / rtk |\n|--:|---|--:|--:|--:|--:|")
    for line_count in line_counts:
        rows = {}
        with tempfile.TemporaryDirectory() as root:
            for label, prepare in (SUMMED_INPUTS | OTHER_INPUTS).items():
                user = create_user(root, prepare.__name__, bin_directory)
                argv = prepare(user, line_count, random.Random(seed))
                runs = run_interleaved(
                    15, *(partial(run_with_empty_store, user, [*prefix, *argv]) for prefix in ([], ["cg-run"], [rtk]))
                )
                assert b"cgsh show" in runs[1].output[-300:] or len(runs[1].output) == 1024 * 1024
                rows[label] = [run.seconds * 1000 for run in runs]
        rows["The first three together"] = [sum(column) for column in zip(*map(rows.get, SUMMED_INPUTS), strict=True)]
        for label, (bare_ms, cgsh_ms, rtk_ms) in rows.items():
            print(
                f"| {line_count:,} | {label} | {bare_ms:.1f} | {cgsh_ms:.1f} | {rtk_ms:.1f} | {cgsh_ms / rtk_ms:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
