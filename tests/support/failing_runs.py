"""Generates failing test runs of any size in several runners' formats, and parses cgsh's result for them."""

import re
from typing import NamedTuple


class Case(NamedTuple):
    file: str
    suite: str
    name: str
    line: int
    message: str


def format_pytest_run(cases):
    def format_report(case):
        title = f"____ {case.suite}.{case.name} ____\n\n    def {case.name}(self):\n        cart = fill()\n"
        return f"{title}>       cart.pay()\nE       {case.message}\n\n{case.file}.py:{case.line}: Error\n"

    entries = "".join(f"FAILED {c.file}.py::{c.suite}::{c.name} - {c.message[:9]}...\n" for c in cases)
    summary = f"===== short test summary info =====\n{entries}===== {len(cases)} failed in 0.10s =====\n"
    return "===== FAILURES =====\n" + "".join(map(format_report, cases)) + summary


def format_vitest_run(cases):
    def format_report(number, case):
        source = f"     {case.line}|     cart.pay()\n       |          ^\n     {case.line + 1}|   }})\n"
        title = f" FAIL  {case.file}.js > {case.suite} > {case.name}\n"
        return f"{title}{case.message}\n ❯ {case.file}.js:{case.line}:10\n{source}\n⎯⎯⎯⎯[{number}/{len(cases)}]⎯\n\n"

    reports = "".join(format_report(number, case) for number, case in enumerate(cases, 1))
    return (
        f"⎯⎯⎯ Failed Tests {len(cases)} ⎯⎯⎯\n\n{reports} Test Files  1 failed (1)\n      Tests  {len(cases)} failed\n"
    )


def format_cargo_run(cases):
    def format_report(case):
        test = f"{case.suite}::{case.name}"
        return (
            f"---- {test} stdout ----\n\nthread '{test}' panicked at {case.file}.rs:{case.line}:5:\n{case.message}\n\n"
        )

    verdicts = "".join(f"test {case.suite}::{case.name} ... FAILED\n" for case in cases)
    names = "".join(f"    {case.suite}::{case.name}\n" for case in cases)
    result = f"test result: FAILED. 0 passed; {len(cases)} failed; 0 ignored\n"
    return f"{verdicts}\nfailures:\n\n{''.join(map(format_report, cases))}\nfailures:\n{names}\n{result}"


def format_go_run(cases):
    reports = (
        f"=== RUN   {c.suite}/{c.name}\n    {c.file}.go:{c.line}: {c.message}\n--- FAIL: {c.suite}/{c.name} (0.00s)\n"
        for c in cases
    )
    return "".join(reports) + "FAIL\nFAIL\texample.com/shop\t0.010s\n"


# Each runner's command, its output generator, and its separator between suite and test names.
RUNNERS = [
    ("pytest", format_pytest_run, "::"),
    ("vitest run", format_vitest_run, " > "),
    ("cargo test", format_cargo_run, "::"),
    ("go test -v ./...", format_go_run, "/"),
]


def parse_failures(text, separator):
    """Return a `Case` for each test named in the result `text`. Its `message` is all the text shown with the test."""
    cases = []
    name = rf"(?:\w+{re.escape(separator)})?\w+"
    item_pattern = rf"^ ((?:{name}(?::\d+)?, )*{name}(?::\d+)?)(.*\n(?:   .*\n)*)"
    for file, suite, rows in re.findall(r"^FAIL(?:ED)? in (\w+)\.\w+:(?: (\w+).*)?\n((?: .*\n)+)", text, re.MULTILINE):
        for names, message in re.findall(item_pattern, rows, re.MULTILINE):
            for entry in names.split(", "):
                test, line = entry, ""
                if entry[-1].isdigit():
                    test, _, line = entry.rpartition(":")
                test_suite, _, test_name = test.rpartition(separator)
                cases.append(Case(file, test_suite or suite, test_name, int(line or 0), message))
    return cases
