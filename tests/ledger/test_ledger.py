import json
import sqlite3
from contextlib import closing

import pytest

from cgsh.ledger.tokens import estimate_tokens
from tests.support.filtering import (
    add_filter,
    get_output_text,
    get_state_dir,
    make_noise,
    run_cgsh_filter,
    write_config,
)
from tests.support.projects import NOISE, VARIED, create_changed_repository
from tests.support.user import get_entry_id

PAGES_FILTER = "[match]\ncommands = ['crawl']\n[[rule]]\nfold = '^INFO'"


def get_stats(user, *options):
    return json.loads(user.run("cgsh", "stats", "--json", *options, check=True).stdout)


def test_an_empty_ledger_reports_no_saving(user):
    assert get_stats(user)["net_tokens"] == 0
    assert "No long output" in get_output_text(user.run("cgsh", "stats"))


def test_each_token_counts_once_and_short_outputs_not_at_all(user):
    shown = run_cgsh_filter(user)
    run_cgsh_filter(user, b"short\n")
    run_cgsh_filter(user, NOISE, "cat a.txt")
    statistics = get_stats(user)
    assert statistics == get_stats(user)
    assert statistics["net_tokens"] == estimate_tokens(NOISE) - estimate_tokens(shown)
    assert statistics["median_net_tokens"] == statistics["net_tokens"] / 2
    assert (statistics["outputs"], statistics["acted"], statistics["left_verbatim"]) == (2, 1, {"asked for": 1})


def test_output_that_the_host_would_truncate_is_not_counted(user):
    run_cgsh_filter(user, NOISE * 700, "./crawl", "--budget", "1000")
    assert get_stats(user)["tokens_before"] == estimate_tokens(NOISE[:1000])


def test_a_show_is_charged_what_it_fetched_and_a_step(user):
    write_config(user, "[accounting]\nstep_tokens = 1000\nwrite_price = 1000")
    recalled_lines = user.run("cgsh", "show", get_entry_id(run_cgsh_filter(user)), "--lines", "1-10").stdout
    statistics = get_stats(user)
    assert statistics["filters"]["generic"]["recall_tokens"] == estimate_tokens(recalled_lines) + 1000
    assert statistics["net_dollars"] == pytest.approx(statistics["net_tokens"] / 1000)


def test_only_a_raw_rerun_of_the_same_command_is_charged(user):
    original = create_changed_repository(user)
    user.run("cg-run", "git", "diff")
    user.run("cg-run", "--raw", "git", "log")
    assert get_stats(user)["recalls"] == 0
    user.run("cg-run", "--raw", "git", "diff")
    assert get_stats(user)["recall_tokens"] == estimate_tokens(original) + 2500
    user.run("cg-run", "git", "diff")
    run_cgsh_filter(user, original, "git diff # cgsh:raw")
    assert (get_stats(user)["recalls"], get_stats(user)["net_tokens"] < 0) == (2, True)


def test_after_three_costly_recalls_a_filter_backs_off_in_that_project_until_reset(user):
    add_filter(user, "pages.toml", PAGES_FILTER)
    for n in range(3):
        assert user.recall(run_cgsh_filter(user, make_noise(n))) == make_noise(n)
    assert run_cgsh_filter(user) == NOISE
    assert run_cgsh_filter(user, cwd=user.tmp) != NOISE
    for arguments in (["stats"], ["explain", "./crawl"]):
        assert "backed off to lossless until" in " ".join(get_output_text(user.run("cgsh", *arguments)).split())
    assert "pages is back" in get_output_text(user.run("cgsh", "reset"))
    user.recall(run_cgsh_filter(user))
    assert run_cgsh_filter(user) != NOISE


def test_a_filter_backs_off_in_the_home_directory(user):
    for n in range(3):
        user.recall(run_cgsh_filter(user, make_noise(n), cwd=user.home))
    assert [row["project"] for row in get_stats(user)["backed_off"]] == [str(user.home)]


def test_a_filter_that_saves_more_than_its_recalls_cost_does_not_back_off(user):
    add_filter(user, "pages.toml", PAGES_FILTER)
    shown = run_cgsh_filter(user, NOISE * 7)
    for _ in range(3):
        user.run("cgsh", "show", get_entry_id(shown), "--lines", "1")
    assert (get_stats(user)["recalls"], get_stats(user)["backed_off"]) == (3, [])


def test_the_report_has_a_chart_the_filters_and_a_draft_command_for_unfiltered_output(user):
    run_cgsh_filter(user)
    run_cgsh_filter(user, VARIED, "'./[red]my tool' -v")
    report = get_output_text(user.run("cgsh", "stats", env={"COLUMNS": "120"}))
    assert all(text in report for text in ("Median", "█", "generic", "$2.5 per million", "-- '[red]my tool'"))
    assert get_stats(user, "--project")["outputs"] == 2


def test_a_locked_database_delays_nothing_and_loses_nothing(user):
    get_stats(user)
    with closing(sqlite3.connect(get_state_dir(user) / "ledger.sqlite")) as connection:
        connection.execute("BEGIN IMMEDIATE")
        assert user.recall(run_cgsh_filter(user)) == NOISE
        assert get_stats(user)["recalls"] == 1
    assert get_stats(user)["recalls"] == 1


def test_a_corrupt_database_is_quarantined_and_a_truncated_journal_line_is_skipped(user):
    user.write(get_state_dir(user) / "ledger.sqlite", "not a database" * 99)
    user.write(get_state_dir(user) / "journal/2000-01-01", "1\toutput\t946684800.0\t/p\tfilter\tls\t\tshort\t1\n\xff\n")
    assert user.recall(run_cgsh_filter(user)) == NOISE
    process = user.run("cgsh", "stats", "--json")
    assert (json.loads(process.stdout)["outputs"], b"set aside" in process.stderr) == (1, True)
    assert [path.read_text() for path in get_state_dir(user).glob("*.damaged-*")] == ["not a database" * 99]


def test_outputs_are_recorded_with_a_read_only_home(user):
    user.write(user.home / ".local", "")
    run_cgsh_filter(user)
    assert get_stats(user)["acted"] == 1


def test_a_newer_ledger_is_left_untouched(user):
    get_stats(user)
    with closing(sqlite3.connect(get_state_dir(user) / "ledger.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert user.recall(run_cgsh_filter(user)) == NOISE
    assert "newer cgsh" in get_output_text(user.run("cgsh", "stats"))


def test_with_a_read_only_home_no_back_off_is_reported_that_calls_do_not_obey(user):
    user.write(user.home / ".local", "")
    for n in range(3):
        user.recall(run_cgsh_filter(user, make_noise(n)))
    assert run_cgsh_filter(user) != NOISE
    assert (get_stats(user)["recalls"], get_stats(user)["backed_off"]) == (3, [])


def test_no_draft_is_suggested_for_a_tool_that_has_its_filter(user):
    for command in ("git diff", "make report"):
        run_cgsh_filter(user, VARIED, command)
    assert [row["program"] for row in get_stats(user)["untaken"]] == ["make"]
