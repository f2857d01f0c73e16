"""Writes the pages and schemas that are generated from the code: `.venv/bin/python docs/generate.py`."""

from collections.abc import Collection, Iterator
from pathlib import Path

import tomli

from cgsh.actions.registry import RULE_KINDS, SHAPES, load_action
from cgsh.authoring.coverage import find_untested_folds
from cgsh.authoring.inline_result import run_inline_test
from cgsh.catalogue import schema, sources
from cgsh.catalogue.loading import read_definitions
from cgsh.catalogue.rule_keys import CONDITION_KEYS, SCOPE_KEYS
from cgsh.cli.schema import format_schema
from cgsh.documents.document import read_file
from cgsh.engine.filters import BUILT_IN, Catalogue, Filter
from cgsh.engine.index import build_index
from cgsh.engine.json_schema import Table

EXAMPLES_DIRECTORY = Path(__file__).with_name("examples")
NOTICE = "<!-- Written by docs/generate.py. -->\n"
TYPE_LABELS = {"string": "text", "boolean": "true or false", "integer": "number", "array": "list"}
FORMAT_LABELS = {"regex": "patterns", "template": "template"}

BEGINNER_MARK = "★"
# The keys that a first filter needs, by the TOML table that holds them. A rule's keys may belong to any rule kind.
BEGINNER_KEYS = {
    "[match]": ("commands", "signature", "leave_alone"),
    "[[rule]]": ("fold", "except", "as", "keep", "from", "while", "until", "use"),
    "[[test]]": ("name", "input", "exit_code", "expected", "keeps", "drops"),
}


def generate_files() -> dict[str, str]:
    """Return the text of each generated file, by its name in docs/."""
    return {
        "catalogue.md": "\n".join(_render_catalogue()),
        "filter-keys.md": "\n".join(_render_key_reference()),
        "shapes.md": "\n".join(_render_shape_reference()),
        **{f"{kind}.schema.json": format_schema(kind) + "\n" for kind in ("filter", "config")},
    }


def _format_row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _render_catalogue() -> Iterator[str]:
    files = sources.find_filter_files(sources.get_built_in_directory())
    filters = [
        Filter(name, BUILT_IN, definition)
        for file in files
        for name, definition in read_definitions(file, read_file(file), validate=False).items()
    ]
    catalogue = Catalogue({BUILT_IN: build_index({built_in.name: built_in.definition for built_in in filters})})
    yield f"{NOTICE}\n# Built-in filters\n"
    yield f"A filter says how to shrink one tool's output. cgsh has {len(filters)} built-in filters."
    yield "Their tests hold output captured from the real tool, unless the filter has one of these labels:\n"
    yield "- *documented*: the tool could not be run, so the tests follow its documented format."
    yield "- *partly synthetic*: most tests, or all that cover one `fold` pattern, have written or edited inputs."
    directory_name = ""
    for built_in in filters:
        path = Path(built_in.definition["path"])
        if path.parent.name != directory_name:
            directory_name = path.parent.name
            yield f"\n## {directory_name}\n\n| Filter | Commands | What it does |\n|---|---|---|"
        origin_label = _get_test_origin_label(built_in, catalogue)
        commands = ", ".join(f"`{command}`" for command in built_in.match.commands)
        yield _format_row(
            f"[{built_in.name}](../filters/{directory_name}/{path.name}){origin_label}",
            commands,
            built_in.definition["description"],
        )
    yield ""


def _get_test_origin_label(built_in: Filter, catalogue: Catalogue) -> str:
    """Return the label for `built_in` if its test inputs were not captured from the tool, or else an empty string."""
    if built_in.definition.get("fixtures") == "documented":
        return " *documented*"
    tests = built_in.definition["test"]
    captured_tests = [test for test in tests if not test.get("synthetic")]
    if captured_tests == tests:
        return ""
    lines = [line for test in captured_tests for line in run_inline_test(built_in, test, catalogue).lines]
    if 2 * len(captured_tests) < len(tests) or any(find_untested_folds(built_in, lines)):
        return " *partly synthetic*"
    return ""


def _render_key_reference() -> Iterator[str]:
    yield f"{NOTICE}\n# Keys of a filter file\n"
    yield "[The filter language](filter-language.md) explains how the keys work together."
    yield "[Shapes](shapes.md) have more keys. A value of type *patterns* is a regular expression, or a list of them."
    yield "A *template* is text in which `{name}` stands for a pattern's group.\n"
    yield from _render_beginner_keys()
    top_level_keys = {
        name: key for name, key in schema.build_filter_schema()["properties"].items() if name not in ("rule", "test")
    }
    for heading, table_name, keys in (
        ("Top level", "", top_level_keys),
        ("`[match]`", "[match]", schema.MATCH_KEYS),
        ("`[output]`", "[output]", schema.OUTPUT_KEYS),
        ("`[[test]]`", "[[test]]", schema.TEST_KEYS),
        ("Any `[[rule]]`: when it applies", "[[rule]]", CONDITION_KEYS),
        ("Any `[[rule]]`: its label, and which lines it sees", "[[rule]]", SCOPE_KEYS),
    ):
        yield f"## {heading}\n"
        yield from _render_key_table(keys, BEGINNER_KEYS.get(table_name, ()))
    yield "## Rule kinds\n"
    for kind in RULE_KINDS:
        yield from _render_action(kind, "###", BEGINNER_KEYS["[[rule]]"])
    yield "### `use`\n\nApplies another filter's rules at this point. It may have conditions, but no regions.\n"
    yield from _render_example("use")
    yield from _render_key_table(schema.USE_KEYS, BEGINNER_KEYS["[[rule]]"])


def _render_beginner_keys() -> Iterator[str]:
    """Yield the section that lists `BEGINNER_KEYS`. Raise KeyError if one of those keys does not exist."""
    rule_keys = SCOPE_KEYS | schema.USE_KEYS
    for kind in RULE_KINDS:
        rule_keys |= load_action(kind).Options.get_schema()
    keys_by_table = {"[match]": schema.MATCH_KEYS, "[[rule]]": rule_keys, "[[test]]": schema.TEST_KEYS}
    yield "## Keys for a first filter\n"
    yield f"These keys are enough for a first filter. The sections below mark them with {BEGINNER_MARK}."
    yield "The guides for [a test runner](add-a-test-runner.md) and [a compiler](add-a-compiler.md) each add one shape."
    yield "[The pytest filter](../filters/python/pytest.toml) is a commented model to copy from.\n"
    yield "| Table | Key | Value | Meaning |\n|---|---|---|---|"
    for table_name, names in BEGINNER_KEYS.items():
        for name in names:
            key = keys_by_table[table_name][name]
            yield _format_row(f"`{table_name}`", f"`{name}`", _format_value_type(key), key["description"])
    yield ""


def _render_shape_reference() -> Iterator[str]:
    yield f"{NOTICE}\n# Shapes\n"
    yield "A shape is an action for a structure that many tools print, such as a stack trace or a table."
    yield "A rule selects one with `shape = \"NAME\"`, and the shape's keys describe one tool's format."
    yield "The rule also takes [the keys of any rule](filter-keys.md)."
    yield "Each example is a tested filter in `docs/examples/`.\n"
    yield ", ".join(f"[{name}](#{name})" for name in SHAPES) + "\n"
    for shape in SHAPES:
        yield from _render_action(shape, "##")


def _render_action(name: str, heading_prefix: str, beginner_keys: Collection[str] = ()) -> Iterator[str]:
    """Yield the section on the action `name`: the first paragraph of its docstring, its example and its keys."""
    module = load_action(name)
    summary = " ".join(module.__doc__.partition("\n\n")[0].split())
    if module.LOSSLESS:
        summary += " It also applies under `lossless`."
    yield f"{heading_prefix} `{name}`\n\n{summary}\n"
    yield from _render_example(name)
    yield from _render_key_table(module.Options.get_schema(), beginner_keys)


def _render_example(name: str) -> Iterator[str]:
    path = EXAMPLES_DIRECTORY / f"{name}.toml"
    if path.exists():  # a test in tests/docs reports missing examples
        text = path.read_text(encoding="utf-8")
        [test] = tomli.loads(text)["test"]
        yield f"```toml\n{text[text.index('[[rule]]') : text.index('[[test]]')].strip()}\n```\n"
        for title, output in (("Before", test["input"]), (f"After. {test['name']}", test["expected"])):
            escaped_output = output.replace("\x1b", r"\e").replace("\r", r"\r")
            yield f"{title}:\n\n```text\n{escaped_output}```\n"


def _render_key_table(keys: Table, beginner_keys: Collection[str]) -> Iterator[str]:
    """Yield a Markdown table of `keys` that marks `beginner_keys`. Yield nothing if `keys` is empty."""
    if not keys:
        return
    yield "| Key | Value | Meaning |\n|---|---|---|"
    for name, key in keys.items():
        label = f"`{name}`"
        if name in beginner_keys:
            label += f" {BEGINNER_MARK}"
        yield _format_row(label, _format_value_type(key), key["description"])
    yield ""


def _format_value_type(key: Table) -> str:
    if "enum" in key:
        return ", ".join(f"`{value}`" for value in key["enum"])
    if key.get("format") in FORMAT_LABELS:
        return FORMAT_LABELS[key["format"]]
    return TYPE_LABELS.get(key["type"], "table")


if __name__ == "__main__":
    for name, text in generate_files().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
