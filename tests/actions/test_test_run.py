import random

import pytest

from cgsh.actions.test_runs.messages import select_message
from tests.support.engine import get_agent_text, run_engine

VERBS = ["adds", "removes", "rounds", "merges", "rejects", "splits", "loads", "reports"]
NOUNS = ["cart", "tax", "coupon", "refund", "stock", "basket", "invoice", "voucher", "parcel", "quota"]
MESSAGE = "expected {expected}, got {actual}"

# The text of a passed test, that of a failed one, and the summary.
FORMATS = {
    "leading word": ("PASS {id}", f"FAIL {{id}}\n  {MESSAGE}", "{passed} passed, {failed} failed"),
    "trailing word": ("{name} ... ok", f"{{name}} ... FAIL\n{MESSAGE}", "Ran {total} tests, {failed} failures"),
    "location": ("a.c:{line}:{id}:PASS", f"a.c:{{line}}:{{id}}:FAIL: {MESSAGE}", "{total} Tests {failed} Failures"),
    "symbol": ("  ✔ {name} ({line}ms)", f"  ✘ {{name}}\n      {MESSAGE}", "Tests: {passed} passed, {total} total"),
    "unknown word": ("{name} => GOOD", f"{{name}} => BAD\n  {MESSAGE}", "{passed}/{total} tests passed"),
    "unknown letter": ("Y  {name}", f"N  {{name}}\n     {MESSAGE}", "Total: {total}  Failed: {failed}"),
    "plus sign": (
        "  [+] {name} {line}ms (1ms|2ms)",
        f"  [-] {{name}} 3ms\n    {MESSAGE}",
        "Tests Passed: {passed}, Failed: {failed}",
    ),
    "log level": (
        "[info] - {name}",
        f"[info] - {{name}} *** FAILED ***\n[info]   {MESSAGE}",
        "[info] Total number of tests run: {total}\n[info] Tests: succeeded {passed}, failed {failed}, canceled 0",
    ),
    "timings": (
        "/{id}    [ OK    ] [ 0.000{line} / 0.000{line} CPU ]",
        f"/{{id}}    [ ERROR ]\nError: a.c:{{line}}: {MESSAGE}",
        "{passed} of {total} (98%) tests successful, 0 (0%) test skipped.",
    ),
    "ticks": (
        "PASS {id}:  ({line} ticks, 0.000 sec)",
        f"FAIL {{id}}: {MESSAGE} (a.c:{{line}}) (3 ticks, 0.000 sec)",
        "Total: {total} tests (900 ticks, 0.001 sec), {total} assertions\nPass: {passed}, fail: {failed}, skip: 0.",
    ),
    "start line": (
        "◇ Test {id}() started.\n✔ Test {id}() passed after 0.001 seconds.",
        f"◇ Test {{id}}() started.\n{MESSAGE}\n✘ Test {{id}}() failed after 0.002 seconds.",
        "Executed {total} tests, with {failed} failures",
    ),
    "no status": ("test_{id}", f"test_{{id}}\nASSERT: {MESSAGE}", "\nRan {total} tests.\n\nfailures={failed}"),
    "indented name": (
        "    {name}",
        f"    {{name}} (FAILED - 1)\n        {MESSAGE}",
        "\n{total} examples, {failed} failures",
    ),
    "duration first": (
        "0.0{line} s: test {name}",
        f"0.001 s: test {{name}}\n{MESSAGE}",
        "test cases: {total} | {passed} passed | {failed} failed",
    ),
    "steps": (
        "  Scenario: {name}\n    Given a price of {line}\n    Then it is paid\n",
        f"  Scenario: {{name}}\n    Given a price of {{line}}\n    Then it is paid\n      {MESSAGE}\n",
        "{total} scenarios ({failed} failed, {passed} passed)",
    ),
    "assertions": (
        "  {name}\n\n    ✔ should be equal\n",
        f"  {{name}}\n\n    ✖ should be equal\n      {MESSAGE}\n",
        "total: {total}\npassing: {passed}\nfailing: {failed}",
    ),
    "leading message": ("[OK] {name}", f"  {MESSAGE}\n[FAILED] {{name}}", "{total} tests run, {failed} failed"),
    "failed in the message": (
        "{id}...  [ OK ]",
        f"{{id}}...  [ FAILED ]\n  a.c:{{line}}: Check a == b... failed\n    {MESSAGE}",
        "{failed} of {total} unit tests have failed.",
    ),
    "good and bad": ("{id} ... good", f"{{id}} ... BAD\n  {MESSAGE}", "{passed} good, {failed} bad"),
    "task prefix": (
        "api  | ok - {name}",
        f"api  | not ok - {{name}}\napi  |   {MESSAGE}",
        "api  | {total} tests, {failed} failures",
    ),
}


class GeneratedRun:
    def __init__(self, format_name, failure_count, seed=0, total=80):
        passed_format, failed_format, summary_format = FORMATS[format_name]
        generator = random.Random(seed)
        suffixes = ["", " twice", " again", " early", " late"]
        names = [f"{verb} {noun}{suffix}" for suffix in suffixes for verb in VERBS for noun in NOUNS][:total]
        generator.shuffle(names)
        failed_names = set(generator.sample(names, failure_count))
        self.records, self.passed_records, self.failed_records = [], [], []
        for name in names:
            values = {key: generator.randrange(100, 999) for key in ("line", "expected", "actual")}
            record_format = failed_format if name in failed_names else passed_format
            self.records.append(record_format.format(name=name, id=name.replace(" ", "_"), **values))
            (self.failed_records if name in failed_names else self.passed_records).append(self.records[-1])
        self.summary = summary_format.format(total=total, passed=total - failure_count, failed=failure_count)

    def get_output(self):
        return "\n".join([*self.records, self.summary, ""])


def filter_text(output, command="./run-tests.sh", exit_code=1, **options):
    return get_agent_text(command, output, exit_code, **options)


def get_lines(texts):
    return [line for text in texts for line in text.splitlines() if line.strip()]


@pytest.mark.parametrize("format_name", FORMATS)
def test_green_run_is_reduced_to_its_summary(format_name):
    run = GeneratedRun(format_name, failure_count=0)
    lines = get_lines([filter_text(run.get_output(), exit_code=0)])
    assert [line for line in lines if " folded" not in line and "original: " not in line] == get_lines([run.summary])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("format_name", FORMATS)
def test_red_run_keeps_each_failure_and_the_summary(format_name, seed):
    run = GeneratedRun(format_name, failure_count=1 + 3 * seed, seed=seed)
    text = filter_text(run.get_output())
    for record in [*run.failed_records, run.summary]:
        assert record.strip("\n") in text
    assert len(get_lines([text])) <= len(get_lines([*run.failed_records, run.summary])) + 6


@pytest.mark.parametrize("format_name", FORMATS)
def test_failures_are_named_items(format_name):
    run = GeneratedRun(format_name, failure_count=5)
    result = run_engine("./run-tests.sh", run.get_output().encode(), 1)
    names = [item.name for item_list in result.plan.item_lists for item in item_list.items]
    assert len(names) == len(run.failed_records)
    for name, record in zip(names, run.failed_records, strict=True):
        assert name in record
        assert any(verb in name for verb in VERBS)


@pytest.mark.parametrize("format_name", FORMATS)
def test_budget_lowers_detail_before_it_drops_a_failure(format_name):
    run = GeneratedRun(format_name, failure_count=40, total=400)
    result = run_engine("./run-tests.sh", run.get_output().encode(), 1, budget=3300)
    text = result.text.decode()
    assert len(text) <= 3300
    items = [item for item_list in result.plan.item_lists for item in item_list.items]
    assert len(items) == 40
    assert all(item.name in text for item in items)
    assert get_lines([run.summary])[-1] in text


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("format_name", FORMATS)
def test_printed_lines_are_never_hidden(format_name, seed):
    run = GeneratedRun(format_name, failure_count=seed, seed=seed)
    generator = random.Random(seed)
    prints = ["got here", "total=31", "warning: slow query", "    rows: [3, 4]", "[db] reconnecting", "ok"]
    for line in prints:
        run.records.insert(generator.randrange(len(run.records)), line)
    lines = filter_text(run.get_output()).splitlines()
    assert [line for line in [*prints, *get_lines(run.failed_records)] if line not in lines] == []


@pytest.mark.parametrize("budget", [1000, 1500, 2000, 3000])
def test_summary_stays_although_markers_between_failures_use_much_of_the_budget(budget):
    run = GeneratedRun("start line", failure_count=budget // 130, total=400)
    for index in range(390, -1, -10):
        run.records.insert(index, f"{NOUNS[index // 40]} {VERBS[index // 10 % 4]}")
    text = filter_text(run.get_output(), budget=budget)
    assert run.summary in text and len(text) <= budget


@pytest.mark.parametrize("values", [["Expected: 40", "Produced: 41"], ["a was 40", "b was 41"]])
def test_likely_message_is_the_values_rather_than_the_located_expression(values):
    assert select_message(["FAIL adds", "cart.c:75: Check a == b failed", *values], [1, 2, 3]) == [2, 3]


def test_leading_message_belongs_to_the_failure_below_it():
    run = GeneratedRun("leading message", failure_count=40)
    result = run_engine("./run-tests.sh", run.get_output().encode(), 1)
    items = [item for item_list in result.plan.item_lists for item in item_list.items]
    assert ["\n".join(line.source for line in item.lines) for item in items] == run.failed_records


@pytest.mark.parametrize("heading", ["{}", "Describing {}", "[Suite] {}", "Running tests/{}_test.sh"])
def test_no_pass_stays_above_the_heading_of_the_next_suite(heading):
    run = GeneratedRun("symbol", failure_count=3)
    for index, noun in zip(range(72, -1, -8), NOUNS, strict=True):
        run.records.insert(index, heading.format(noun))
    assert "✔" not in filter_text(run.get_output())


def test_each_suite_keeps_its_summary_if_there_is_no_total():
    runs = [GeneratedRun("location", failure_count=seed, seed=seed, total=20) for seed in range(4)]
    text = filter_text("".join(run.get_output() for run in runs))
    assert ":PASS" not in text
    assert all(record in text for run in runs for record in [*run.failed_records, run.summary])


def test_crashed_run_keeps_its_last_pass():
    run = GeneratedRun("location", failure_count=0)
    text = filter_text("\n".join([*run.records, "Segmentation fault", ""]), exit_code=139)
    assert f"{run.records[-1]}\nSegmentation fault\n" in text
    assert text.count(":PASS") == 1


def test_run_behind_tail_is_recognised():
    run = GeneratedRun("symbol", failure_count=0, total=400)
    assert "✔" not in filter_text("\n".join([*run.records[-60:], run.summary, ""]), "./ci.sh | tail -61")


def test_run_after_a_known_tool_is_recognised():
    warning = "a.c:3:9: warning: unused variable 'n' [-Wunused-variable]\n    3 |     int n;\n      |         ^\n"
    text = filter_text(warning + GeneratedRun("location", failure_count=2).get_output())
    assert "unused variable" in text
    assert ":PASS" not in text


def test_unknown_status_needs_the_exact_count():
    run = GeneratedRun("unknown word", failure_count=3)
    output = run.get_output().replace("77/80", "70/73")
    assert filter_text(output) == output


def test_list_without_statuses_stays_if_its_failures_are_not_visible():
    output = GeneratedRun("no status", failure_count=0).get_output().replace("failures=0", "failures=3")
    assert filter_text(output).count("test_") == 80


def test_pass_with_a_remark_stays():
    run = GeneratedRun("leading word", failure_count=0)
    run.records[30] += " (retried once)"
    assert run.records[30] in filter_text(run.get_output())


@pytest.mark.parametrize(
    ("command", "row", "summary"),
    [
        ("./healthcheck.sh", "[PASS] {word}-{noun} responded in {number}ms", "80 passed, 0 failed"),
        ("./check.sh", "{word}.{noun}.example.com ... OK", "80 passed, 0 failed"),
        ("./check.sh", "✔ {word} {noun} ({number}ms)", "80 services, 80 ok"),
        ("./smoke-test.sh", "PASS GET /{word}/{noun} {number} bytes", "80 tests passed"),
        ("./test-roles.sh", "{word:<10}{noun:<10}read    PASS", "Total: 80, passed: 80"),
        ("./acl.py", "| {word} | {noun} | allow | OK |", "80 checks passed"),
        ("./seed", "✔ created {word} {noun}", "done"),
        ("./bench", "test_{word}_{noun}: {number} ns/op PASS", "80 tests passed"),
        ("./run-tests.sh", "created user {word} {noun}", "Ran 80 tests\nOK"),
        ("./run-tests.sh", "DEBUG: {word} {noun}", "80 tests, 0 failures"),
    ],
)
def test_data_that_looks_like_a_run_keeps_every_value(command, row, summary):
    generator = random.Random(0)
    rows = [row.format(word=word, noun=noun, number=generator.randrange(100, 999)) for word in VERBS for noun in NOUNS]
    text = " ".join(filter_text("\n".join([*rows, summary, ""]), command, exit_code=0).split())
    assert [row for row in rows if " ".join(row.split()) not in text] == []
