"""Runs a fuzz target under atheris. Neither pytest nor CI runs the targets; each bug found gets an ordinary test.

    .venv/bin/pip install atheris
    .venv/bin/python -m tests.fuzz.commands /tmp/fuzz/commands -max_total_time=300

The targets are `commands`, `loaders` and `filters`. The directory keeps the corpus between runs, and further options
go to libFuzzer. A failure does not end the run: the shortest input of each kind of failure is saved in
DIRECTORY/findings, beside its traceback. Pass such a file instead of the directory to run only that input.
"""

import hashlib
import importlib
import pkgutil
import re
import signal
import sys
import traceback
from contextlib import contextmanager
from pathlib import Path

import atheris

MAX_CPU_SECONDS = 5  # for one input; instrumented code is several times slower
MAX_MEGABYTES = 1500


class InputTimeout(BaseException):
    """One input exceeded `MAX_CPU_SECONDS`. This is no `Exception`, so the code under test cannot catch it."""


@contextmanager
def instrument_imports():
    """Record coverage for the cgsh modules imported in this context, and for the actions, which cgsh imports lazily."""
    with atheris.instrument_imports(include=["cgsh"]):
        for module in pkgutil.walk_packages(importlib.import_module("cgsh.actions").__path__, "cgsh.actions."):
            importlib.import_module(module.name)
        yield


def run_fuzzer(check_input, seeds, max_length, mutate_input=None):
    """Fuzz `check_input`, which takes bytes and raises on a failure, with inputs of up to `max_length` bytes.

    `seeds` are the initial corpus. `mutate_input`, if given, replaces libFuzzer's mutator.
    """
    directory = Path(sys.argv[1])
    if directory.is_file():
        check_input(directory.read_bytes())
        return
    corpus_directory, findings_directory = directory / "corpus", directory / "findings"
    for subdirectory in (corpus_directory, findings_directory):
        subdirectory.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        (corpus_directory / hashlib.sha1(seed).hexdigest()).write_bytes(seed)

    def run_input(data):
        signal.setitimer(signal.ITIMER_VIRTUAL, MAX_CPU_SECONDS)
        try:
            check_input(data)
        except (Exception, InputTimeout) as error:
            _save_failure(findings_directory, data, error)

    signal.signal(signal.SIGVTALRM, _raise_timeout)
    options = [f"-max_len={max_length}", f"-rss_limit_mb={MAX_MEGABYTES}", f"-artifact_prefix={findings_directory}/"]
    atheris.Setup(
        [sys.argv[0], str(corpus_directory), *options, "-print_final_stats=1", *sys.argv[2:]],
        run_input,
        custom_mutator=mutate_input,
    )
    atheris.Fuzz()


def _raise_timeout(*_):
    raise InputTimeout


def _save_failure(findings_directory, data, error):
    """Save `data` and the traceback of `error`, if `data` is the shortest input so far with this kind of failure.

    Failures are of one kind if they have the same type and location and, for an assertion, the same message.
    """
    frame = traceback.extract_tb(error.__traceback__)[-1]
    detail = ""
    if isinstance(error, AssertionError) and error.args:
        detail = error.args[0]
    kind = re.sub(r"[\W_]", "-", f"{type(error).__name__} {frame.name} {frame.lineno} {detail}")
    path = findings_directory / kind[:120]
    if not path.exists() or len(data) < path.stat().st_size:
        path.write_bytes(data)
        path.with_suffix(".txt").write_text("".join(traceback.format_exception(error)), errors="backslashreplace")
