"""What the filters of listing, version control and infrastructure tools declare about their commands."""

import pytest

from cgsh.engine.selection import Selection
from cgsh.shell.command import Command
from tests.support.engine import CATALOGUE


def select_filters(command):
    return Selection(Command(command), CATALOGUE, ())


@pytest.mark.parametrize(
    ("finite_command", "endless_command"),
    [
        ("tail -n 50 app.log", "tail -n 50 -f app.log"),
        ("tail -100 app.log", "tail -100F app.log"),
        ("journalctl -u web --file x.journal", "journalctl -fu web"),
        ("docker logs --tail 5 web", "docker logs --follow web"),
        ("docker compose -f dev.yaml logs", "docker compose -f dev.yaml logs -tf"),
        ("docker compose up --build -d web", "docker compose up --build web"),
        ("kubectl -n app logs web", "kubectl -n app logs -f web"),
        ("kubectl get pods -o wide", "kubectl get pods -w"),
        ("gh run view 1", "gh run watch 1"),
        ("gh pr checks 7", "gh pr checks 7 --watch"),
    ],
)
def test_command_with_a_follow_option_is_endless(finite_command, endless_command):
    assert not select_filters(finite_command).is_endless
    assert select_filters(endless_command).is_endless


@pytest.mark.parametrize(
    ("read_only_command", "mutating_command"),
    [
        ("find . -name x", "find . -name x -delete"),
        ("find . -type f", "find . -exec touch {} +"),
        ("fd -e py", "fd -e py -X rm"),
        ("tree -a", "tree -o listing"),
        ("tar -tvf a.tar", "tar -xvf a.tar"),
        ("tar tzf a.tgz", "tar czf a.tgz src"),
        ("tar --list --file a.tar", "tar --delete --file a.tar x"),
        ("git diff", "git diff --output=patch"),
        ("git reflog", "git reflog expire --all"),
        ("git stash show -p", "git stash pop"),
        ("git ls-files", "git fetch"),
        ("gh pr view 7", "gh pr merge 7"),
        ("gh run view 1", "gh run rerun 1"),
        ("gh api user", "gh api -X DELETE gists/1"),
        ("gh api gists", "gh api gists -f description=x"),
        ("journalctl -n 9", "journalctl --vacuum-size=1M"),
        ("kubectl get pods", "kubectl delete pods --all"),
    ],
)
def test_only_a_command_without_side_effects_is_read_only(read_only_command, mutating_command):
    assert select_filters(read_only_command).is_read_only(has_stdin=False)
    assert not select_filters(mutating_command).is_read_only(has_stdin=False)


@pytest.mark.parametrize(
    "command",
    [
        "tar -xOf a.tar src/a.py",
        "unzip -p a.zip src/a.py",
        "helm template app chart",
        "gh api repos/example/app/contents/a.json -H 'Accept: application/vnd.github.raw'",
        "git blame --porcelain a.py",
        "git diff --word-diff",
    ],
)
def test_command_that_prints_file_content_is_not_filtered(command):
    assert select_filters(command).is_passthrough


@pytest.mark.parametrize(("command", "is_rerunnable"), [("grep -n x", False), ("jq .", False), ("git diff", True)])
def test_command_that_may_read_stdin_is_not_rerunnable_when_it_has_stdin(command, is_rerunnable):
    assert select_filters(command).is_read_only(has_stdin=False)
    assert select_filters(command).is_read_only(has_stdin=True) == is_rerunnable
