"""Plants one seeded fault in the result of each inline filter test, and measures how many the verifier detects.

`pytest -s` prints the rates. The mutations know nothing of the verifier's patterns, so some of them go undetected.
"""

import random
import re
from itertools import pairwise

import pytest

from cgsh.engine.call import Call
from cgsh.engine.line import FOLDED, encode_text, split_lines
from cgsh.engine.plan import Plan
from cgsh.engine.render import render_plan
from cgsh.engine.selection import Selection
from cgsh.engine.settings import Settings
from cgsh.engine.verifier.checks import find_violation
from cgsh.filtering.segments import filter_parts
from cgsh.shell.command import Command
from tests.support.engine import CATALOGUE, SAMPLES

HINTS = ["cgsh show 0123456789ab"]
OPPOSITE_VERDICTS = {"FAILED": "PASSED", "FAIL": "ok", "failed": "passed", "error": "warning", "ERROR": "INFO"}
OPPOSITE_VERDICTS |= {"passed": "failed", "ok": "FAIL", "SUCCESS": "FAILURE"}
VERDICT = re.compile(rf"\b(?:{'|'.join(OPPOSITE_VERDICTS)})\b")
FAILURE = re.compile(r"\b(?:FAIL(?:ED|URE)?|ERROR|[Ee]rror:|fatal:|panic:|not ok|[1-9]\d* failed)(?!\w)")


def build_plans(preset):
    plans = []
    for command, exit_code, text in SAMPLES:
        output = encode_text(text)
        plan = Plan(split_lines(output))
        filter_parts(
            plan, Call(command, exit_code), Selection(Command(command), CATALOGUE, (), output), Settings(preset)
        )
        plans.append(plan)
    return plans


@pytest.fixture(scope="module")
def plans():
    return build_plans("balanced")


def list_shown_lines(plan):
    return [line for line in plan.get_ordered_lines() if line.is_shown and line.text.strip()]


def replace_one(pattern, replace, text, generator):
    match = generator.choice(list(re.finditer(pattern, text)))
    return text[: match.start()] + replace(match[0]) + text[match.end() :]


# Each mutation returns the possible faults of a plan. A fault is a line and new values for its attributes.
def change_digit(plan, generator):
    def replace(digit):
        return str((int(digit) + generator.randrange(1, 10)) % 10)

    lines = [line for line in list_shown_lines(plan) if re.search("[0-9]", line.text)]
    return [(line, {"text": replace_one("[0-9]", replace, line.text, generator)}) for line in lines]


def change_digit_in_rewritten_line(plan, generator):
    return [(line, values) for line, values in change_digit(plan, generator) if line.text != line.source]


def zero_failure_count(plan, generator):
    texts = {line: re.sub(r"\b[1-9]\d*(?= (?:fail|error))", "0", line.text) for line in list_shown_lines(plan)}
    return [(line, {"text": text}) for line, text in texts.items() if text != line.text]


def swap_verdict(plan, generator):
    lines = [line for line in list_shown_lines(plan) if VERDICT.search(line.text)]
    return [(line, {"text": replace_one(VERDICT, OPPOSITE_VERDICTS.get, line.text, generator)}) for line in lines]


def change_count_in_note(plan, generator):
    lines = [line for line in list_shown_lines(plan) if re.match(r"[x+]?\d", line.note)]
    return [
        (line, {"note": re.sub(r"\d+", lambda count: str(int(count[0]) + 1), line.note, count=1)}) for line in lines
    ]


def put_under_other_heading(plan, generator):
    lines = [line for line in list_shown_lines(plan) if any(line.headers)]
    return [(line, {"headers": other.headers}) for line in lines for other in lines if other.headers != line.headers]


def drop_heading(plan, generator):
    headings = [
        heading
        for heading, body in plan.change_log.heading_bodies.items()
        if heading.is_shown and any(line.is_shown and line.text.strip() for line in body)
    ]
    return [(heading, {"state": FOLDED, "label": "progress"}) for heading in headings]


def repeat_neighbour(plan, generator):
    lines = list_shown_lines(plan)
    pairs = pairwise(lines)
    return [(second, {"text": first.text}) for first, second in pairs if first.text != second.text]


def hide_only_failure_line(plan, generator):
    lines = [line for line in list_shown_lines(plan) if FAILURE.search(line.source)]
    texts = [line.text for line in lines]
    return [(line, {"state": FOLDED, "label": "progress"}) for line in lines if texts.count(line.text) == 1]


def label_as_blank(plan, generator):
    lines = [line for line in plan.lines if line.state == FOLDED and re.search("[a-z]", line.text)]
    return [(line, {"label": "blank"}) for line in lines]


@pytest.mark.parametrize(
    ("mutate", "min_rate"),
    [
        (change_digit, 0.97),
        (change_digit_in_rewritten_line, 0.92),
        (zero_failure_count, 0.98),
        (swap_verdict, 0.98),
        (change_count_in_note, 0.95),
        (put_under_other_heading, 0.85),
        (drop_heading, 0.85),
        (repeat_neighbour, 0.97),
        (hide_only_failure_line, 0.75),
        (label_as_blank, 0.99),
    ],
)
def test_detection_rate(plans, mutate, min_rate):
    generator = random.Random(20)
    missed_faults, fault_count = [], 0
    for plan in plans:
        faults = mutate(plan, generator)
        for line, values in generator.sample(faults, min(len(faults), 2)):
            with pytest.MonkeyPatch.context() as patch:
                for name, value in values.items():
                    patch.setattr(line, name, value)
                is_detected = find_violation(plan, render_plan(plan, HINTS))
            fault_count += 1
            if not is_detected:
                missed_faults.append((line.text, values))
    print(f"\n{mutate.__name__}: {fault_count - len(missed_faults)} of {fault_count}")
    assert fault_count >= 10
    assert 1 - len(missed_faults) / fault_count >= min_rate, missed_faults[:10]


def test_every_wrong_count_in_a_marker_or_the_footer_is_detected(plans):
    checked_count = 0
    for plan in plans:
        text = render_plan(plan, HINTS)
        assert find_violation(plan, text) is None
        for match in re.finditer(r"(?m)^\[(?:lines \d+-)?(\d+)(?= .*folded: )", text):
            wrong_text = f"{text[: match.start(1)]}{int(match[1]) + 1}{text[match.end() :]}"
            assert find_violation(plan, wrong_text), wrong_text
            checked_count += 1
    assert checked_count > 300


@pytest.mark.parametrize("preset", ["lossless", "tight"])
def test_no_sample_is_rejected_under_another_preset(preset):
    violations = [find_violation(plan, render_plan(plan, HINTS)) for plan in build_plans(preset)]
    assert not list(filter(None, violations))
