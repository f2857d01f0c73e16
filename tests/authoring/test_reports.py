"""`cgsh list NAME`, the size and safety of `cgsh explain`, and the causes of a loss in `cgsh stats`."""

import json

from tests.support.filtering import add_filter, get_output_text, make_noise, run_cgsh_filter
from tests.support.projects import create_changed_repository
from tests.support.user import get_entry_id


def test_list_describes_a_filter_by_its_name_or_command(user):
    path = add_filter(
        user, "crawl.toml", 'description = "Folds \\u001b[2J pages."\n[[rule]]\nfold = "^INFO"\nas = "pages"'
    )
    report = get_output_text(user.run("cgsh", "list", "crawl", check=True))
    assert all(text in report for text in (str(path), "Folds \\x1b[2J pages.", "1 fold: pages"))
    assert user.run("cgsh", "list", "git diff").stdout == user.run("cgsh", "list", "git-diff").stdout
    completed = user.run("cgsh", "list", "pytset")
    assert completed.returncode == 1
    assert b"did you mean `pytest`?" in completed.stderr


def test_explain_leads_with_a_summary_and_lists_every_line_only_on_request(user):
    diff = create_changed_repository(user, 40)
    entry_id = get_entry_id(run_cgsh_filter(user, diff, "git diff"))
    report = user.run("cgsh", "explain", "last", check=True).stdout
    summary = report.partition(b"\n\n")[0].decode()
    assert len(summary.splitlines()) <= 24
    assert all(text in summary for text in ("the verdict is filtered", f"Lines:    {len(diff.splitlines()):,} ("))
    assert len(report) < 8000
    assert user.run("cgsh", "explain", entry_id[:6], "--all").stdout.count(b" | ") == len(diff.splitlines())


def test_explain_prints_no_control_character(user):
    command, output = "./crawl '\x1b]0;title\x07'", make_noise("\x1b]52;c;eA==\x07\x1b[2J\x9b")
    report = user.run("cgsh", "explain", "--command", command, input=output, check=True).stdout.decode()
    assert report.replace("\n", "").isprintable()
    assert "\\x1b]0;title" in report


def test_negative_total_names_the_recalls_that_caused_it(user):
    run_cgsh_filter(user, make_noise("never recalled"))
    result = run_cgsh_filter(user, make_noise("recalled"))
    assert "negative" not in get_output_text(user.run("cgsh", "stats"))
    for _ in range(2):
        user.recall(result)
    report = get_output_text(user.run("cgsh", "stats"))
    assert all(text in report for text in ("The net saving is negative", get_entry_id(result), "crawl (generic)"))
    statistics = json.loads(user.run("cgsh", "stats", "--json").stdout)
    (recall,) = statistics["costly_recalls"]
    assert (recall["recalls"], recall["recall_tokens"]) == (2, statistics["recall_tokens"])
