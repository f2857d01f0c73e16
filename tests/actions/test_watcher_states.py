"""A watcher keeps its temporary states, and a loop over several inputs is not a watcher."""

import pytest

from tests.support.engine import get_agent_text


def format_frames(states, heading="Every 2.0s: acme status"):
    rows = "".join(f"{name:10}2/2   Ready\n" for name in ("web", "mail", "cron", "auth"))
    return "".join(f"{heading}\n{rows}queue     {state}\n" for state in states)


@pytest.mark.parametrize(
    ("before", "during", "after"),
    [
        ("4/4   Ready", "1/4   Ready", "4/4   Ready"),
        ("4/4   Ready", "0/4   Ready", "6/6   Ready"),
        ("lag 0", "lag 950", "lag 2"),
        ("4/4   Ready", "4/4   Unknown", "4/4   Ready"),
        ("4/4   Ready", "4/4   Offline", "4/4   Live"),
    ],
)
def test_temporary_state_is_kept(before, during, after):
    result = get_agent_text("./status --watch", format_frames([before] * 4 + [during] * 3 + [after] * 5))
    assert f"queue     {during} [in an earlier frame]" in result
    assert result.count("web") == 1


def test_gauge_keeps_only_its_extremes():
    result = get_agent_text("./status --watch", format_frames(f"lag {n * 7 % 20}" for n in range(1, 40)))
    assert result.count("in an earlier frame") == 2
    assert "lag 19 [" in result
    assert "lag 0 [" in result


@pytest.mark.parametrize(
    ("command", "is_watcher"),
    [
        ("for i in $(seq 12); do echo $i; kubectl get pods; sleep 5; done", True),
        ("until test -e done; do kubectl get pods; sleep 5; done", True),
        ("for n in $(./zones); do kubectl get pods -n $n; done", False),
        ('for n in $(./zones); do KUBECONFIG="${n}.yaml" kubectl get pods; sleep 1; done', False),
        ("for d in */; do (cd $d && ./status); sleep 1; done", False),
        ("./zones | xargs -I{} sh -c 'kubectl get pods -n {}'", False),
        ("./zones | xargs -n1 kubectl get pods -n", False),
        ("kubectl get pods -n a; kubectl get pods -n b; kubectl get pods -n c", False),
    ],
)
def test_only_a_polling_loop_has_frames(command, is_watcher):
    states = [f"0/1   Pending   {n}s" for n in range(6)] + [f"1/1   Running   {n}s" for n in range(6, 12)]
    assert (
        "earlier frames" in get_agent_text(command, format_frames(states, "NAME      READY   STATUS"))
    ) == is_watcher


def test_tables_whose_ages_differ_by_days_are_not_frames():
    output = format_frames([f"1/1   Running   {n}d" for n in range(12)], "NAME      READY   STATUS")
    assert "earlier frames" not in get_agent_text("./all-zones", output)


def test_drop_in_readiness_is_kept_beside_a_gauge():
    states = [f"{n * 7 % 20}   {'1/4' if n == 9 else '4/4'}" for n in range(1, 40)]
    assert "1/4 [in an earlier frame]" in get_agent_text("./status --watch", format_frames(states))
