"""Print the CPU time and memory of worst-case outputs, as a Markdown table: `python -m bench.extremes [MEGABYTES]`.

Each output has MEGABYTES, by default 8, the largest size that does not count as huge. An output of more than
`HUGE_LINES` lines is also measured with only that many. All are truncated to 9,800 characters, as a failure is in
Claude Code. A second table has large outputs that resemble real ones, each also at a tenth of its size.
"""

import io
import os
import resource
import sys
from functools import partial
from itertools import count, islice

from bench import workloads
from bench.filters import measure_cpu_seconds
from cgsh.engine.call import Budget, Call
from cgsh.engine.line import encode_text
from cgsh.engine.size import HUGE_BYTES, HUGE_LINES, count_lines
from cgsh.pipeline import read_output

MAX_CPU_SECONDS = 30
LONG_LINE = 130_000  # in characters; 8 MB of such lines are just enough lines to be filtered


def make_word(number):
    """Return `number` with a letter for each digit, so that cgsh does not treat it as a number."""
    return str(number).translate(str.maketrans("0123456789", "ghijklmnop"))


# By title: a command, and a function that returns chunk `n` of the command's output.
CASES = {
    "Empty lines": ("./job", lambda n: "\n" * 1000),
    "Lone carriage returns": ("./job", lambda n: "\r" * 1000),
    "Numbers": ("./job", lambda n: f"{n}\n"),
    "Short distinct lines": ("./job", lambda n: f"{make_word(n)} {make_word(n * 7)} and so on\n"),
    "Hex letters": ("./job", lambda n: f"{make_word(n)} {'a' * 1990}\n"),
    "Long errors in a log": ("./job", lambda n: f"error {'a' * LONG_LINE}\n" + f"INFO step {n}\n" * 2),
    "Long lines of digits": ("./job", lambda n: f"{'1' * LONG_LINE}\r"),
    "Long lines of spaces": ("./job", lambda n: f"{' ' * LONG_LINE}x -- y\r"),
    "Wide log lines": ("./job", lambda n: f"INFO {f'{n} ' * 250}\n"),
    "Log fields of colons": ("./job", lambda n: f"INFO got {'a:' * 900}x{n}x{n}\n"),
    "Unfinished escape codes": ("./job", lambda n: "\x1b]" + "\x1b[1;" * (LONG_LINE // 4) + "\n"),
    "Coloured words": ("./job", lambda n: f"\x1b[1m{make_word(n)}\x1b[0m{make_word(n + 1)} and so on\n"),
    "One diagnostic": ("./job", lambda n: f"src/a.c:{n}:1: error: no such thing\n"),
    "Diagnostics in many files": ("./job", lambda n: f"{make_word(n)}/a.c:1:1: error: no {make_word(n)}\n"),
    "One endless trace": ("./job", lambda n: f"    at {make_word(n)} (/app/node_modules/a.js:{n}:1)\n"),
    "Deep JSON": ("./job", lambda n: f'{" " * (n % 2000)}"a": {{\n'),
    "JSON with ever new keys": ("./job", lambda n: f'{{"id": {n}, "{make_word(n)}": 1}}\n'),
    "Long JSON lines": ("./job", lambda n: '{"a": [' + "1," * (LONG_LINE // 2) + f"{n}]}}\n"),
    "A wide table": ("./job", lambda n: ("-" * LONG_LINE if n == 1 else f"{make_word(n):4}" * (LONG_LINE // 4)) + "\n"),
    "Deep paths": ("find .", lambda n: f"./{make_word(n)}/{'d/' * 900}a.py\n"),
    "Matches with dashes": ("grep -rn -C1 x .", lambda n: f"{'a-' * 900}{n}.py:1:x\n"),
    "Many hunks": ("git diff", lambda n: f"@@ -{n},5 +{n},5 @@\n a\n b\n-c\n+{make_word(n)}\n d\n e\n"),
    "One endless hunk": ("git diff", lambda n: " a\n b\n c\n-d\n+e\n" if n else "@@ -1,9999999 +1,9999999 @@\n"),
    "A list of eight parts": ("echo; git status; grep -rn x .; git diff;" * 2, lambda n: f"a.py:{n}:x\n"),
    "Failures of every kind": ("pytest", lambda n: f"FAILED t.py::test_{make_word(n)} - {make_word(n)}Error: no\n"),
    "Suites within suites": ("mocha", lambda n: f"{'  ' * (n + 1)}suite\n" if n < 900 else f"{'  ' * 901}✗ t\n"),
}

# By title: a command, a function that returns its output for a size, and the larger of the two sizes.
GROWTH_CASES = {
    "Lines of a CI log (10 MB)": ("gh run view --log", workloads.generate_ci_log, 100_000),
    "Lines of a CI log (7 MB)": ("gh run view --log", workloads.generate_ci_log, 70_000),
    "Failures that all differ": ("pytest", workloads.generate_pytest_failures, 5_000),
    "Tests of an unknown runner, 0.1% failing": (
        "./check",
        partial(workloads.generate_unknown_test_run, failure_interval=1000),
        100_000,
    ),
    "Tests of an unknown runner, half failing": (
        "./check",
        partial(workloads.generate_unknown_test_run, failure_interval=2),
        10_000,
    ),
    "Lines of distinct errors (20 MB)": ("./job", workloads.generate_error_log, 340_000),
}


def generate_output(get_chunk, max_bytes):
    """Return as many of `get_chunk(0)`, `get_chunk(1)`, ... as fit in `max_bytes`."""
    output = io.BytesIO()
    for index in count():
        chunk = encode_text(get_chunk(index))
        if output.tell() + len(chunk) > max_bytes:
            break
        output.write(chunk)
    return output.getvalue()


def limit_line_count(output):
    """Return the first `HUGE_LINES` lines of `output`. LF, CRLF and a lone CR each end a line."""
    lines = islice(io.TextIOWrapper(io.BytesIO(output), "latin-1", newline=""), HUGE_LINES)
    return output[: sum(map(len, lines))]


def filter_and_exit(command, output):
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_SECONDS, MAX_CPU_SECONDS))
    measure_cpu_seconds(Call(command, 1, budget=Budget(9800)), read_output(io.BytesIO(output), len(output))[0])
    os._exit(0)


def measure_in_child(command, output):
    """Filter `output` in a child process, and return the child's CPU time as text and its peak megabytes."""
    child_pid = os.fork()
    if child_pid == 0:
        filter_and_exit(command, output)
    _, status, usage = os.wait4(child_pid, 0)
    peak_megabytes = usage.ru_maxrss // 1024
    if status:
        return "failed or stopped", peak_megabytes
    return f"{usage.ru_utime + usage.ru_stime:.2f} s", peak_megabytes


def print_growth_table():
    print("| Output | Count | Time | Peak memory | At a tenth: time | Peak memory |\n|---|--:|--:|--:|--:|--:|")
    for title, (command, generate_text, size) in GROWTH_CASES.items():
        results = [measure_in_child(command, encode_text(generate_text(each))) for each in (size, size // 10)]
        cells = " | ".join(f"{seconds} | {megabytes} MB" for seconds, megabytes in results)
        print(f"| {title} | {size:,} | {cells} |", flush=True)


def main(max_bytes):
    print("| Output | Command | Lines | Time | Peak memory |\n|---|---|--:|--:|--:|")
    for title, (command, get_chunk) in CASES.items():
        full_output = generate_output(get_chunk, max_bytes)
        for output in dict.fromkeys([full_output, limit_line_count(full_output)]):
            seconds, megabytes = measure_in_child(command, output)
            print(f"| {title} | `{command}` | {count_lines(output):,} | {seconds} | {megabytes} MB |", flush=True)
    print()
    print_growth_table()


if __name__ == "__main__":
    if sys.argv[1:]:
        main(int(float(sys.argv[1]) * 2**20))
    else:
        main(HUGE_BYTES)
