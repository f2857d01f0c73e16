"""Runs the examples in the docs, and checks the links and the generated pages.

`file=PATH` or `append=PATH` after a code fence's language writes the block to PATH. In expected output, `...` matches
any text.
"""

import re
import runpy

import pytest
import tomli

from cgsh.actions.registry import RULE_KINDS, SHAPES, get_action_name
from cgsh.authoring.testing import check_file
from tests.support.engine import CATALOGUE
from tests.support.user import REPOSITORY

DOCS = REPOSITORY / "docs"
PAGES = [REPOSITORY / "README.md", *sorted(DOCS.glob("*.md"))]


def read_code_blocks(page):
    """Return the code blocks of `page`, each as (language, write mode, path, text)."""
    return re.findall(r"(?ms)^```(\w+) ?(?:(\w+)=(\S+))?\n(.*?)^```$", (DOCS / page).read_text())


def check_console_block(user, text):
    """Run each `$ COMMAND` in `text`, and assert that it prints the lines below it."""
    for command, expected in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", text):
        output = user.run("bash", "-c", f"{command}; :").stdout.decode().replace(str(user.home), "~")
        literals = re.split(r"(?m)^\.\.\.\n|\.\.\.", expected)
        assert re.fullmatch("(?s:.*)".join(map(re.escape, literals)), output), output


def write_block(user, write_mode, path, text):
    file = user.project / path
    if path.startswith("~/"):
        file = user.home / path.removeprefix("~/")
    if write_mode == "append":
        text = file.read_text() + text
    user.write(file, text)


@pytest.mark.parametrize(
    "page", ["filters.md", "add-a-test-runner.md", "add-a-compiler.md", "usage.md", "lists.md", "configuration.md"]
)
def test_page_examples_print_the_documented_output(user, page):
    for language, write_mode, path, text in read_code_blocks(page):
        if write_mode:
            write_block(user, write_mode, path, text)
        elif language == "console":
            check_console_block(user, text)
        elif language == "python":
            assert "folded" in user.run("python", "-c", text, check=True).stdout.decode()


def test_filters_in_the_language_reference_pass_their_tests(user):
    examples = [text for language, *_, text in read_code_blocks("filter-language.md") if language == "toml"]
    paths = [user.write(f"example{index}.toml", text) for index, text in enumerate(examples)]
    assert user.run("cgsh", "test", *paths).stdout.decode() == f"{len(examples)} passed, 0 failed\n"


@pytest.mark.parametrize("name", [*RULE_KINDS, "use", *SHAPES])
def test_each_rule_kind_and_shape_has_an_example_that_changes_its_input(name):
    path = DOCS / "examples" / f"{name}.toml"
    [outcome], example = check_file(str(path), CATALOGUE), tomli.loads(path.read_text())
    assert name in map(get_action_name, example["rule"])
    assert outcome.result != example["test"][0]["input"]
    if name in ("limit", "summary"):
        assert outcome.failure.startswith("swallows")
    else:
        assert outcome.failure == ""


def test_generated_pages_are_current():
    generated = runpy.run_path(DOCS / "generate.py")["generate_files"]()
    assert [name for name, text in generated.items() if (DOCS / name).read_text() != text] == [], "run docs/generate.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_link_targets_and_anchors_exist(page):
    for path, anchor in re.findall(r"\]\((?!https:)([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target_text = (page.parent / (path or page.name)).read_text()
        headings = [
            re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"(?m)^#+ (.*)", target_text)
        ]
        assert not anchor or anchor in headings, (path, anchor)
