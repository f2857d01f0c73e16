"""Generates a git repository with a history and uncommitted edits."""

import shlex

from bench.savings import facts
from bench.savings.facts import Fact
from bench.savings.projects.project import NOUNS, VERBS, Project

_FILE_COUNT = 40
_FUNCTION = '''def {name}(order, rates):
    """Returns the amount in cents."""
    lines = [line for line in order.lines if line.quantity]
    subtotal = sum(line.price * line.quantity for line in lines)
    {statement}
    if order.currency != "EUR":
        total = rates.convert(total, order.currency)
    return round(total)


'''
_REASONS = ["The old rate ran out in March.", "Finance asked for this.", "It was a cent off on large orders."]

type Statements = dict[str, dict[str, str]]  # by path and function: the one line that edits change


def generate_edits(file_count: int, project: Project) -> list[Fact]:
    """Edit `file_count` files. The facts are the edited files, and each changed line before and after."""
    return _edit_files(project, _create_repository(project), file_count)[1]


def generate_commit(file_count: int, project: Project) -> list[Fact]:
    changes = generate_edits(file_count, project)
    return [*changes, _commit_changes(project, "Raise the fees for the new year")]


def generate_status(file_count: int, project: Project) -> list[Fact]:
    edited_paths, _ = _edit_files(project, _create_repository(project), file_count)
    project.write("docs/fees.md", "# Fees\n")
    project.write("notes.txt", "Ask about rounding.\n")
    project.run_setup_command(f"git add docs {edited_paths[0]}")
    return [facts.make_file_fact(path) for path in [*edited_paths, "docs/fees.md", "notes.txt"]]


def generate_history(commit_count: int, project: Project) -> list[Fact]:
    """Make `commit_count` commits. Each commit's subject is a fact."""
    statements, subjects = _create_repository(project), []
    for name in project.generate_names(commit_count, VERBS, NOUNS):
        _edit_files(project, statements, project.rng.randint(1, 3))
        subjects.append(_commit_changes(project, f"Correct the fee in {name}"))
    return subjects


def _create_repository(project: Project) -> Statements:
    statements = {
        path: {name: _generate_statement(project) for name in project.generate_names(6, VERBS, NOUNS)}
        for path in project.generate_paths(_FILE_COUNT, ".py")
    }
    for path, functions in statements.items():
        _write_source(project, path, functions)
    project.run_setup_command(
        "git init -q -b main && git config user.name dev && git config user.email dev@example.com"
    )
    _commit_changes(project, "Start the shop")
    return statements


def _edit_files(project: Project, statements: Statements, file_count: int) -> tuple[list[str], list[Fact]]:
    """Edit `file_count` files and update `statements`. Return the edited paths and the facts about the edits."""
    paths, changes = project.rng.sample(list(statements), file_count), []
    for path in paths:
        functions = statements[path]
        for name in project.rng.sample(list(functions), project.rng.randint(1, 3)):
            old, new = (
                functions[name],
                "\n    ".join(_generate_statement(project) for _ in range(project.rng.randint(1, 6))),
            )
            functions[name] = new
            changes += [facts.make_text_fact(line) for line in f"{old}\n{new}".splitlines()]
        _write_source(project, path, functions)
    return paths, [*map(facts.make_file_fact, paths), *changes]


def _generate_statement(project: Project) -> str:
    rng = project.rng
    return f"total = subtotal + rates.{rng.choice(NOUNS)}_fee(order, {rng.randint(100, 9999)})"


def _write_source(project: Project, path: str, functions: dict[str, str]) -> None:
    project.write(path, "".join(_FUNCTION.format(name=name, statement=line) for name, line in functions.items()))


def _commit_changes(project: Project, subject: str) -> Fact:
    """Commit all changes with a fixed date, and return `subject` as a fact."""
    message = shlex.quote(f"{subject}\n\n{project.rng.choice(_REASONS)}")
    date = "2025-03-03T10:00:00Z"
    project.run_setup_command(f"git add -A && GIT_COMMITTER_DATE={date} git commit -q --date {date} -m {message}")
    return facts.make_text_fact(subject)
