import pytest

from bench.savings import client, facts
from bench.savings.scoring import Score, compute_totals, exclude_largest


def test_lost_fact_costs_the_original_and_one_step():
    scores = [Score(1_000, 1_000, 4), Score(7_000, 700, 3), Score(2_000, 300, 3, lost_facts=("a", "b"))]
    totals = compute_totals(scores)
    assert (totals.reduction, totals.median_reduction, totals.facts_kept, totals.lossy_case_count) == pytest.approx(
        (0.8, 0.85, 0.8, 1)
    )
    assert totals.net_reduction == pytest.approx(1 - (2_000 + 2_000 + 2_500) / 10_000)
    assert compute_totals(exclude_largest(scores)).reduction == pytest.approx(1 - 1_300 / 3_000)


@pytest.mark.parametrize(
    ("output", "is_shown"),
    [
        ("src/a.py:12:5: unused", True),
        ("a.py (2)\n  L3 unused\n  L12 unused", True),
        ("a.py:3\nb.py:12", False),
        ("a.py:120", False),
    ],
)
def test_location_fact_matches_any_layout_but_only_after_its_file_name(output, is_shown):
    assert bool(facts.find_facts(output, [facts.make_location_fact("src/a.py", 12)])) == is_shown


def test_client_previews_long_success_and_truncates_long_failure():
    output = "a" * 25_000 + "b" * 5_000 + "c"
    assert client.truncate_output("make", 0, output[:-1]) == output[:-1]
    assert client.truncate_output("make", 0, output) == "a" * 2_000
    assert client.truncate_output("make", 2, output) == "a" * 5_000 + "\n" + "b" * 5_000
