"""Print how the built-in filters' CPU time grows with their input, as a Markdown table: `python -m bench.filters`.

Each filter gets its own test inputs, repeated with different names and numbers. The filter runs in this process, so
start-up and the store do not count. Pass filter names as arguments to measure only those filters.
"""

import gc
import random
import re
import statistics
import string
import sys
import time
from itertools import cycle, islice

from cgsh.authoring.inline_result import get_test_command, run_inline_test
from cgsh.catalogue import sources
from cgsh.catalogue.loading import index_files, read_definitions
from cgsh.documents.document import read_file
from cgsh.engine.call import Call
from cgsh.engine.filters import BUILT_IN, Catalogue, Filter
from cgsh.engine.line import encode_text
from cgsh.engine.settings import Settings
from cgsh.filtering.shrink import shrink_output

LINE_COUNTS = (100, 1_000, 10_000)
REPORTED_FILTER_COUNT = 10

FILES = sources.find_filter_files(sources.get_built_in_directory())
CATALOGUE = Catalogue({BUILT_IN: index_files(FILES, validate=False)})
# What differs between runs of a tool: numbers, files' names, names with an underscore, and quoted names.
# The numbers in an escape code or a hunk's header are part of the format.
VARIABLE_TEXT = re.compile(r"\x1b\[[\d;]*|@@ .* @@|(?P<number>\d+)|(?P<name>[a-z](?=\.[a-z]{1,4}\b|_[a-z]|['`]\W))")


def load_built_in_filters():
    for path in FILES:
        for name, definition in read_definitions(path, read_file(path), validate=False).items():
            yield Filter(name, BUILT_IN, definition)


def randomize_text(text, rng):
    """Return `text` with different numbers and names.

    Equal numbers stay equal, and so do equal names, so that references between lines still hold.
    """
    digit_table = str.maketrans("123456789", "".join(rng.sample("123456789", 9)))
    name_suffix = "".join(rng.choices(string.ascii_lowercase, k=3))

    def replace_match(match):
        if match["number"]:
            return match[0].translate(digit_table)
        if match["name"]:
            return match[0] + name_suffix
        return match[0]

    return VARIABLE_TEXT.sub(replace_match, text)


def generate_output(texts, line_count):
    """Return `line_count` lines made from randomized repetitions of `texts`."""
    rng = random.Random(line_count)
    rounds = (encode_text(randomize_text(text, rng).removesuffix("\n") + "\n") for text in cycle(texts))
    return b"".join(islice((line for output in rounds for line in output.splitlines(keepends=True)), line_count))


def build_workload(measured_filter):
    """Return the call and the input texts with which to measure `measured_filter`.

    The texts come from the tests in which the filter changes something, or from all tests if there is no such test.
    The call is that of the longest input.
    """
    tests = measured_filter.definition["test"]
    effective_tests = [
        test for test in tests if run_inline_test(measured_filter, test, CATALOGUE).text != test["input"]
    ] or tests
    longest_test = max(effective_tests, key=lambda test: len(test["input"]))
    return Call(get_test_command(measured_filter, longest_test), longest_test.get("exit_code", 0)), [
        test["input"] for test in effective_tests
    ]


def measure_cpu_seconds(call, output):
    """Return the CPU seconds that filtering `output` takes. Exit if a filter fails or none runs."""
    gc.disable()  # as `cgsh.pipeline` does
    start = time.process_time()
    result = shrink_output(call, output, CATALOGUE, Settings(), "0123456789ab")
    elapsed_seconds = time.process_time() - start
    gc.enable()
    if result.filter_errors or not result.plan:
        sys.exit(f"`{call.command}` was not filtered: {result.filter_errors or result.verdict}")
    return elapsed_seconds


def measure_filter(measured_filter):
    """Return the CPU seconds for each of `LINE_COUNTS`, followed by the ratio of the last two."""
    call, texts = build_workload(measured_filter)
    measure_cpu_seconds(call, generate_output(texts, 500))  # imports the shapes and compiles the patterns
    seconds = [measure_cpu_seconds(call, generate_output(texts, line_count)) for line_count in LINE_COUNTS]
    return [*seconds, seconds[-1] / seconds[-2]]


def format_row(title, measurements):
    *seconds, growth = measurements
    return f"| {title} | {' | '.join(f'{1000 * duration:,.1f} ms' for duration in seconds)} | {growth:.1f}x |"


def main(names):
    results = {
        built_in.name: measure_filter(built_in)
        for built_in in load_built_in_filters()
        if built_in.name in names or not names
    }
    print(
        f"| Filter | {' | '.join(f'{line_count:,} lines' for line_count in LINE_COUNTS)} | Growth over the last 10x |"
    )
    print("|---" + "|--:" * (len(LINE_COUNTS) + 1) + "|")
    slowest = sorted(results, key=lambda name: -results[name][-2])[:REPORTED_FILTER_COUNT]
    fastest_growing = max(results, key=lambda name: results[name][-1])
    for name in dict.fromkeys([*slowest, fastest_growing]):
        print(format_row(name, results[name]))
    print(format_row(f"Median of {len(results)}", list(map(statistics.median, zip(*results.values(), strict=True)))))


if __name__ == "__main__":
    main(sys.argv[1:])
