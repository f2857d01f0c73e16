"""Generates large outputs that resemble real ones. Each function returns text of the given size, the same each time."""

import random

WORDS = ["order", "invoice", "coupon", "basket", "refund", "ledger", "parcel", "route", "tariff", "voucher", "depot"]


def generate_name(rng):
    return "_".join(rng.sample(WORDS, 5))


def generate_ci_log(line_count):
    """Return a GitHub Actions log of about 100 bytes a line, whose last step fails."""
    rng = random.Random(0)
    texts = []
    while len(texts) < line_count:
        texts += [f"##[group]Run ./build {generate_name(rng)}", "shell: /usr/bin/bash -e {0}", "##[endgroup]"]
        for _ in range(line_count // 40):
            texts.append(f"Downloading https://example.com/{generate_name(rng)}.tar ({rng.randrange(900)} kB)")
            texts.append(f"[{len(texts)}] Building object out/{generate_name(rng)}/{rng.choice(WORDS)}.c.o")
            if rng.random() < 0.05:
                texts.append(f"src/{rng.choice(WORDS)}.c:{rng.randrange(900)}:3: warning: {generate_name(rng)} unused")
    texts += ["src/socket.c:88:9: error: 'backlog' undeclared", "##[error]Process completed with exit code 2."]
    return "".join(f"2026-01-08T10:00:00.{index:07}Z {text}\n" for index, text in enumerate(texts))


def generate_pytest_failures(failure_count):
    """Return a pytest run in which each failure has another name, source line and message."""
    rng = random.Random(0)
    reports, summary = [], []
    for index in range(failure_count):
        name, path = f"test_{generate_name(rng)}_{index}", f"tests/test_{WORDS[index % len(WORDS)]}.py"
        variable, message = generate_name(rng), " ".join(rng.sample(WORDS, 6))
        reports.append(
            f"{f' {name} ':_^80}\n\n    def {name}():\n        {variable} = load({index})\n>       check({variable})\n"
            f"E       ValueError: {message}\n\n{path}:{4 * index + 3}: ValueError\n"
        )
        summary.append(f"FAILED {path}::{name} - ValueError: {message}\n")
    return (
        f"{' test session starts ':=^80}\ncollected {failure_count} items\n\n{' FAILURES ':=^80}\n{''.join(reports)}"
        f"{' short test summary info ':=^80}\n{''.join(summary)}{f' {failure_count} failed in 9.00s ':=^80}\n"
    )


def generate_unknown_test_run(test_count, failure_interval):
    """Return the run of a test runner that has no filter. One test in `failure_interval` fails."""
    rng = random.Random(0)
    rows, reports = [], []
    for index in range(test_count):
        name = f"{generate_name(rng)}_{index}"
        if index % failure_interval:
            rows.append(f"[ PASS ] {name} ({rng.randrange(90)} ms)\n")
            continue
        rows.append(f"[ FAIL ] {name} ({rng.randrange(90)} ms)\n")
        reports.append(f"\n{len(reports) + 1}) {name}\n    expected {generate_name(rng)}\n    at spec.x:{index}\n")
    totals = f"{test_count} tests, {test_count - len(reports)} passed, {len(reports)} failed"
    return f"{''.join(rows)}\nFailures:\n{''.join(reports)}\n{totals}\n"


def generate_error_log(line_count):
    """Return a log of about 60 bytes a line, in which each line has an error word and few lines are alike."""
    rng = random.Random(0)
    return "".join(
        f"src/{rng.choice(WORDS)}.c:{rng.randrange(900)}:3: error: '{generate_name(rng)}' undeclared\n"
        f"retry {rng.randrange(10**5)} failed with exception {rng.getrandbits(32):x}\n"
        for _ in range(line_count // 2)
    )
