import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgsh.authoring.proposals import propose_rules

TITLES = ["alder", "birch tree", "cedar", "dwarf mountain pine", "elm", "fir cone", "gum", "hazel", "ivy"]


def make_lines(template):
    """Return 60 lines from `template`. `n` increases, `unordered` does not, `name` is one word and `title` several."""
    titles = [TITLES[n % len(TITLES)] for n in range(60)]
    choices = [{"flag": "yes", "kind": "code"}, {"flag": "no", "kind": "docs"}]
    return [
        template.format(n=n, unordered=n * 37 % 101, name=title.split()[0], title=title, **choices[n % 2])
        for n, title in enumerate(titles)
    ]


def get_enabled_patterns(texts):
    return [proposal.pattern for proposal in propose_rules(texts) if not proposal.keep_reason]


def test_one_prefix_rule_matches_passes_but_not_test_output():
    texts = [
        *make_lines("[pass] {title} error [{unordered}][{unordered}]"),
        *make_lines('    <leaf age="{n}"/>'),
        *["<tree/>", "-" * 40] * 30,
    ]
    assert get_enabled_patterns([*texts, "[fail] gum [1][2]", "Pass 60, Fail 1"]) == [r"^\[pass\] "]


@pytest.mark.parametrize(
    ("template", "pattern"),
    [
        ("  ✓ {title}", r"^\s*✓ "),
        ("[  OK  ] {title}", r"^\[  OK  \] "),
        ("{title} ... ok", r"\.\.\. ok$"),
        ("checking {title}... done", r"^checking .*\.\.\. done$"),
        ("data/{name}.bin: OK", r"^\S+ OK$"),
        ("Rendering {title}", "^Rendering "),
        ("Generating {kind} for {name}.h", r"^Generating (?:code|docs) for \S+$"),
        ("Copying img/photo_{n}.png", r"^Copying \S+$"),
        ("[{n:3}/60] lint {name}.c", r"^\[ *\d+/\d+\] lint \S+$"),
        ("indexed {name} ({unordered} words) in {unordered}.5ms", r"^indexed \S+ \(\d+ words\) in [\d.]+ms$"),
        ("10:00:{n:02} heartbeat {n} of 60", r"^\d+:\d+:\d+ heartbeat \d+ of \d+$"),
        ("fetched page {n} status 200", r"^fetched page \d+ status 200$"),
    ],
)
def test_routine_lines_get_one_rule(template, pattern):
    assert get_enabled_patterns(make_lines(template)) == [pattern]


@pytest.mark.parametrize(
    "template",
    [
        '  "id": {n},',
        "  replicas: {n}",
        "status: ok",
        "user {name} balance {unordered}",
        "row {n} {name}",
        "Processing account {n} balance {unordered}",
        "INFO epoch {n} accuracy 0.{n:02}",
        "Fetched job {n} owner={name}",
        "checking for {name}... {flag}",
        "checking {name}: {name}",
        "Installed {name} 1.{unordered}.0",
        "Skipping {name}",
        "Missing translation {name}",
        "Would delete old/{name}.txt",
        "{name}   {unordered}   OK   active",
    ],
)
def test_data_lines_get_no_rule(template):
    assert get_enabled_patterns(make_lines(template)) == []


def test_step_lines_that_precede_indented_results_get_no_rule():
    assert get_enabled_patterns([*make_lines("Checking {name}.txt"), "  line 3 is too long"]) == []


@pytest.mark.parametrize(
    ("prefix", "non_pass_line"), [("ok", "ok 61 - gum # SKIP no network"), ("✓", "✓ 60 tests passed")]
)
def test_a_skip_or_a_summary_is_not_a_pass(prefix, non_pass_line):
    [proposal] = propose_rules([*make_lines(prefix + " {n} - {title}"), non_pass_line])
    assert (len(proposal.lines), bool(re.search(proposal.except_pattern, non_pass_line))) == (60, True)


@given(st.lists(st.text("ab.*+?[](){}|^$\\-/ 12é", min_size=1), min_size=1, max_size=5))
def test_a_proposal_matches_its_lines_and_no_error_line(words):
    lines = [f"copying {words[n % len(words)]} step {n} fine" for n in range(40)]
    error_line = "copying it step 9 FAILED"
    for proposal in propose_rules([*lines, error_line]):
        assert all(re.search(proposal.pattern, line) for line in proposal.lines)
        assert not re.search(proposal.pattern, error_line) or re.search(proposal.except_pattern or "^$", error_line)


@given(st.lists(st.text("ok.[] \t\x1c\u2028:=%9٣é", max_size=12), min_size=1, max_size=4))
def test_any_lines_give_patterns_that_compile(suffixes):
    texts = [f"Copying{suffix}" for suffix in suffixes] * 9 + suffixes * 9
    assert all(re.search(proposal.pattern, text) for proposal in propose_rules(texts) for text in proposal.lines)


@pytest.mark.parametrize(
    ("passed", "failed", "summary"),
    [
        ("GOOD {title} {n}", "BAD {title} {n}", "57 GOOD, 3 BAD"),
        ("{title} {n} -> fine ({unordered} ms)", "{title} {n} -> wrong (3 ms)", "fine: 57, wrong: 3"),
        ("{title} {n} [yes]", "{title} {n} [no]", "60 cases, 3 failures"),
        ("  + {title} {n}", "  ! {title} {n}", "57 of 60 passed"),
        ("{n}/60 {title}:HOLDS", "{n}/60 {title}:VIOLATED", "Passed: 57\nFailed: 3"),
    ],
)
def test_summary_count_tells_the_pass_word(passed, failed, summary):
    passes, failures = make_lines(passed)[3:], make_lines(failed)[:3]
    texts = [*passes[:20], *failures, *passes[20:], *summary.split("\n")]
    [proposal] = [proposal for proposal in propose_rules(texts) if not proposal.keep_reason]
    assert (proposal.label, proposal.lines) == ("passes", passes)
    assert list(filter(re.compile(proposal.pattern).search, texts)) == passes


def test_most_frequent_status_is_not_a_pass_if_the_summary_counts_it_as_failed():
    texts = [*make_lines("{title} {n} [no]")[:45], *make_lines("{title} {n} [yes]")[45:], "15 passed, 45 failed"]
    assert [proposal.lines for proposal in propose_rules(texts) if proposal.label == "passes"] == [texts[45:60]]
