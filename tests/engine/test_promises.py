"""Promises 2 to 10, for the engine. tests/runner covers promises 1 and 7, which concern running commands."""

import re
from itertools import pairwise

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cgsh.engine import guard
from cgsh.engine.line import FOLDED, decode_text
from cgsh.engine.settings import PRESETS
from tests.support.engine import ENTRY_ID, SAMPLES, generate_long_runs, get_agent_text, run_engine
from tests.support.projects import NOISE
from tests.support.user import REPOSITORY

COMMANDS = st.sampled_from(sorted({command for command, _, _ in SAMPLES}))
ANY_PRESET = st.sampled_from(list(PRESETS))
BUDGETS = st.none() | st.integers(300, 5000)
LINE = st.binary(max_size=60).map(lambda line: line.replace(b"\n", b"").replace(b"\r", b""))
FOLD_ALL_FILTERS = {"greedy": "[match]\npattern = ''\npriority = 99\n[[rule]]\nfold = ''"}
MARKER = re.compile(r"^\[(?:(\d+) of )?lines? (\d+)(?:-(\d+))? folded: .+\]$", re.MULTILINE)
many_examples = settings(max_examples=300)


@given(COMMANDS, st.lists(st.tuples(LINE, st.sampled_from([b"\n", b"\r\n", b"\r"])), max_size=49), ANY_PRESET, BUDGETS)
@example("pytest", [(b"x" * 1000, b"\r\n")] * 49, "tight", 300)
def test_under_50_lines_is_verbatim(command, lines, preset, budget):
    output = b"".join(line + end for line, end in lines)
    assert run_engine(command, output, preset=preset, budget=budget, filters=FOLD_ALL_FILTERS).text is None


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_fiftieth_line_counts_without_a_terminator(end):
    assert run_engine("./job", end.join(["some routine line"] * 50), filters=FOLD_ALL_FILTERS).text


@many_examples
@given(generate_long_runs(), BUDGETS)
def test_nothing_is_folded_without_a_recovery_hint(long_run, budget):
    command, exit_code, output = long_run
    text = run_engine(command, output, exit_code, entry=None, budget=budget).text
    assert text is None or text.endswith(f"original: `cg-run --raw {command}`]\n".encode())
    assert run_engine(command, output, exit_code, entry=None, budget=budget, rerun=None).text is None


@pytest.mark.parametrize(
    ("command", "is_offered"),
    [
        ("git diff", True),
        ("git -C lib log -p | head -200", True),
        ("cd /srv/shop && git diff", True),
        ("cd shop && git diff", False),
        ("git diff --output=p", False),
        ("git diff | tee p", False),
        ("git stash && git diff", False),
        ("git diff $(./pick)", False),
        ("sudo git diff", False),
        ("find . -name '*.o' -delete -print", False),
        ("pytest", False),
        ("./deploy.sh", False),
    ],
)
def test_only_a_read_only_command_is_offered_for_a_rerun(command, is_offered):
    footer = get_agent_text(command, NOISE.decode(), budget=1000).splitlines()[-1]
    assert f"cgsh show {ENTRY_ID}" in footer
    assert ("--raw" in footer) == is_offered


@many_examples
@given(generate_long_runs(), ANY_PRESET, BUDGETS)
def test_every_folded_line_is_in_a_marker_range_or_the_footer_count(long_run, preset, budget):
    command, exit_code, output = long_run
    result = run_engine(command, output, exit_code, preset=preset, budget=budget)
    if result.text:
        text = decode_text(result.text)
        ranges = [range(int(first), int(last or first) + 1) for _, first, last in MARKER.findall(text)]
        folded = [line.number for line in result.plan.lines if line.state == FOLDED]
        unmarked = [number for number in folded if not any(number in span for span in ranges)]
        footer_count = re.match(r"\[(\d+) (?:more )?lines? folded: ", text.splitlines()[-1])
        assert len(unmarked) <= (int(footer_count[1]) if footer_count else 0)
        assert f"original: `cgsh show {ENTRY_ID}`" in text.splitlines()[-1]
        assert result.plan.change_log.remarks or folded


@many_examples
@given(generate_long_runs(), ANY_PRESET, st.data())
def test_unrecognised_line_is_kept(long_run, preset, data):
    command, exit_code, output = long_run
    lines = output.split(b"\n")
    unrecognised_line = b"zebra-cache: FATAL shard 9 lost its quorum (ZX-77)"
    lines.insert(data.draw(st.integers(0, len(lines))), unrecognised_line)
    text = run_engine(command, b"\n".join(lines), exit_code, preset=preset).text
    assert text is None or unrecognised_line in text


@many_examples
@given(generate_long_runs(), ANY_PRESET)
def test_built_in_filters_neither_fail_nor_invent_words(long_run, preset):
    command, exit_code, output = long_run
    result = run_engine(command, output, exit_code, preset=preset)
    assert result.filter_errors == {}
    assert not [violation for violation in result.violations if violation.description == guard.DAMAGED_HUNK]


@given(st.sampled_from(["./job", "./job | tail -90", "./job; true", "./job || true"]), st.none() | st.integers(0, 255))
def test_user_summary_requires_the_tools_own_exit_code_0(command, exit_code):
    filters = {"job": "[match]\ncommands = ['job']\n[[rule]]\nsummary = 'all is well'"}
    text = get_agent_text(command, NOISE.decode(), exit_code, filters=filters)
    assert ("all is well" in text) == (command == "./job" and exit_code == 0)
    assert "all is well" not in text or "by your filter job" in text


READ_COMMANDS = [
    "cat a.py",
    "sed -n 1,200p a.py",
    "head -n 300 a.py",
    "tail -80 notes.txt",
    "nl -ba a.py | sed -n 10,90p",
    "git show HEAD~1:src/a.py",
    "cat app.log a.py",
    "cat blog",
    "pytest --collect-only",
    "uv --help",
]
COMMAND_TEMPLATES = [
    "{}",
    "cd x && {}",
    "pytest -q; {}",
    "{} && git diff",
    "A=1 timeout 5 {} 2>&1",
    "bash -lc '{}'",
    "({})",
]


@given(st.sampled_from(READ_COMMANDS), st.sampled_from(COMMAND_TEMPLATES), generate_long_runs(), BUDGETS)
def test_requested_output_is_verbatim(read, template, long_run, budget):
    filters = None if "--collect" in read else FOLD_ALL_FILTERS
    output = long_run[2]
    if "pytest" in template or "git diff" in template:
        # The other tool must have printed any lines beyond the read's limit, which is at least 80 lines.
        output = b"".join(output.splitlines(keepends=True)[:80])
    assert run_engine(template.format(read), output, preset="tight", budget=budget, filters=filters).text is None


@given(generate_long_runs())
def test_no_line_selected_by_grep_is_folded(long_run):
    result = run_engine(f"{long_run[0].partition('#')[0]} | grep -i e", long_run[2], preset="tight")
    assert result.text is None or all(line.state != FOLDED for line in result.plan.lines)


def test_log_files_may_be_folded():
    assert all(run_engine(command, NOISE).text for command in ("cat app.log", "tail -n 200 logs/app.log.1"))


@many_examples
@given(generate_long_runs(), ANY_PRESET, BUDGETS)
def test_result_saves_at_least_10_percent_and_200_characters(long_run, preset, budget):
    command, exit_code, output = long_run
    if text := run_engine(command, output, exit_code, preset=preset, budget=budget).text:
        original_length, result_length = len(decode_text(output)), len(decode_text(text))
        assert result_length <= 0.9 * original_length
        assert result_length <= original_length - 200


@given(generate_long_runs(), BUDGETS)
def test_filtering_is_deterministic_and_idempotent(long_run, budget):
    command, exit_code, output = long_run
    first, second = (run_engine(command, output, exit_code, budget=budget).text for _ in range(2))
    assert first == second
    assert first is None or run_engine(command, first, exit_code, budget=300).text is None


def test_result_is_independent_of_the_hash_seed(user):
    script = (
        "from tests.support.engine import *; import hashlib\n"
        "texts = (run_engine(c, o * (60 // o.count('\\n') + 1), e).text or b''"
        " for c, e, o in SAMPLES if '\\n' in o)\n"
        "print(hashlib.sha256(b''.join(texts)).hexdigest())"
    )
    runs = [user.run("python", "-c", script, env={"PYTHONHASHSEED": seed}, cwd=REPOSITORY, check=True) for seed in "12"]
    assert runs[0].stdout == runs[1].stdout


@given(COMMANDS | st.text(), st.lists(LINE, min_size=50, max_size=80), BUDGETS)
def test_any_command_and_any_bytes_give_a_verdict(command, lines, budget):
    result = run_engine(command, b"\n".join(lines), budget=budget)
    assert result.filter_errors == {}
    assert (result.text is not None) == (result.verdict == "filtered")


def test_regex_timeout_skips_only_its_own_filter():
    filters = {"slow": "[match]\ncommands = ['job']\n[[rule]]\nfold = '^(a|aa)+(?<!x)\\1$'"}
    result = run_engine("./job", NOISE + b"a" * 90 + b"!\n", filters=filters)
    assert "TimeoutError" in result.filter_errors["slow"]
    assert result.text == run_engine("./job", NOISE + b"a" * 90 + b"!\n").text


@many_examples
@given(generate_long_runs())
def test_tighter_presets_fold_a_superset_of_lines(long_run):
    """A line that one preset folds is also folded by each tighter preset, unless the first shows an identical line."""
    command, exit_code, output = long_run
    plans = [run_engine(command, output, exit_code, preset=preset).plan for preset in PRESETS]
    unfolded_texts = [
        {line.number: line.source.strip() for line in plan.lines if line.state != FOLDED} for plan in plans if plan
    ]
    for loose, tight in pairwise(unfolded_texts):
        loose_texts = {
            "",
            *loose.values(),
        }  # line numbers are compared too: a tighter preset may remove a source prefix
        assert [text for number, text in tight.items() if number not in loose and text not in loose_texts] == []


def test_long_command_is_offered_for_a_rerun_only_if_the_original_is_not_stored():
    command = "grep -rn --include=*.py request_timeout src"
    output = "".join(f"src/shop/checkout/cart.py:{number}:request_timeout = {number}\n" for number in range(1, 80))
    assert run_engine(command, output).text.endswith(f"original: `cgsh show {ENTRY_ID}`]\n".encode())
    assert run_engine(command, output, entry=None).text.endswith(f"original: `cg-run --raw {command}`]\n".encode())
