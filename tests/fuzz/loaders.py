"""Fuzz target: any filter file or config.toml either loads and works, or raises CgshError. See `harness`.

An input's first byte says what the rest is: the text of a file, or data from which to assemble a filter. Few random
mutations of a text pass the parser and the schema, but most assembled filters do.
"""

import marshal
import tempfile
from pathlib import Path

import atheris
import tomlkit

from tests.fuzz.harness import instrument_imports, run_fuzzer

with instrument_imports():
    import cgsh.catalogue.foreign  # noqa: F401
    from cgsh.actions.registry import RULE_KINDS, SHAPES, get_action_name, load_action
    from cgsh.catalogue.loading import read_definitions
    from cgsh.catalogue.rule_keys import CONDITION_KEYS, SCOPE_KEYS
    from cgsh.config.merged import Config
    from cgsh.config.schema import read_config
    from cgsh.engine.call import Call
    from cgsh.engine.filters import BUILT_IN, Catalogue
    from cgsh.engine.index import build_index
    from cgsh.engine.line import encode_text
    from cgsh.engine.settings import Settings
    from cgsh.errors import CgshError
    from cgsh.filtering.shrink import shrink_output
    from tests.support.engine import ENTRY_ID, FILTER_FILES, INDEX, SAMPLES

RTK_SEED = rb"""schema_version = 1
[filters.job]
match_command = '^job\b'
strip_ansi = true
replace = [{ pattern = '(?<n>\d+)\x{20}(\w)', replacement = "$n ${2} $$" }]
match_output = [{ pattern = "done", message = "ok", unless = "error" }]
strip_lines_matching = ['^\s*$']
truncate_lines_at = 40
head_lines = 5
max_lines = 9
on_empty = "quiet"
[[tests.job]]
name = "a"
input = "b"
expected = "c"
"""
CONTEXT_GURU_SEED = rb"""schema_version: 1
filters:
  one: &shared
    match: '^\$ job'
    priority: 5
    cap: errors
    cap_reduce: 4
    keep_lines_matching: &kept ["e\u0301", !!str 2001-12-14, '\d{2,3}']
  two: {<<: *shared, tail_lines: 0x10, strip_ansi: !!bool yes, family: !!str {=: a}}
  3: {match: job, strip_lines_matching: *kept, max_lines: !!int 1:30}
tests:
  one:
    - {name: a, input: "b\n", expected: c}
"""
CONFIG_SEED = b"""preset = "tight"
caps = { errors = 0, list = 7 }
leave_alone = { commands = ["git diff"], filters = ["pytest"] }
retention = { days = 1.5, megabytes = 1e3, protected_days = 0 }
accounting = { step_tokens = 100, write_price = 3.75, back_off_days = 0 }
"""
PATTERNS = [
    *("", "^$", r"^\s", r"^\S", r"\d", "e", "^(?!.*e)", r"(x)?(\w+)", r"(?r)\w+", r"\w\K\w"),
    r"^(?P<key>\S*)(?P<item>.*)",
    r"(?P<key>\d+)?(?P<item>[a-z]+)?(?P<cut>:.*)?",
    r"^(?P<path>[^: ]*)[: ](?P<line>\d*)(?P<number>)(?P<message>.*)",
    r"^(?P<path>\S*/\S*)?(?P<line>\d+)?(?P<column>:\d+)?(?P<text>.*)",
]
TEXTS = ["", " ", "{key}", "{item}", "{0}", "{1}", "{path}", "{{", "a\nb", "generic", "job"]
MIXED_OUTPUT = b"".join(encode_text(output) for _, _, output in SAMPLES[::97])[:6000]
TEMPORARY_DIRECTORY = tempfile.TemporaryDirectory()


def check_input(data):
    kind, content = sum(data[:1]) % 4, data[1:]
    if kind == 0:
        check_filters("job.toml", content, MIXED_OUTPUT)
    elif kind == 1:
        check_filters("job.yaml", content, MIXED_OUTPUT)
    elif kind == 2:
        check_config(content)
    else:
        provider = atheris.FuzzedDataProvider(content)
        output = encode_text(provider.PickValueInList(SAMPLES)[2])[:2000]
        rules = [assemble_rule(provider) for _ in range(provider.ConsumeIntInRange(1, 3))]
        check_filters("job.toml", tomlkit.dumps({"match": {"commands": ["job"]}, "rule": rules}).encode(), output)


def assemble_rule(provider):
    action = provider.PickValueInList([*RULE_KINDS, *SHAPES])
    rule = {"shape": action} if action in SHAPES else {action: None}
    action_keys = load_action(get_action_name(rule)).Options.get_schema()
    keys = [key for key in action_keys if key == action or provider.ConsumeBool()]
    keys += [provider.PickValueInList([*SCOPE_KEYS, *CONDITION_KEYS]) for _ in range(provider.ConsumeIntInRange(0, 2))]
    return rule | {key: assemble_value(provider, (SCOPE_KEYS | CONDITION_KEYS | action_keys)[key]) for key in keys}


def assemble_value(provider, schema):
    if schema.get("format") == "regex":
        return [provider.PickValueInList(PATTERNS) for _ in range(provider.ConsumeIntInRange(0, 3))]
    by_type = {"string": TEXTS, "boolean": [True, False], "integer": [0, 1, 5, 2**62]}
    return provider.PickValueInList(schema.get("enum") or by_type[schema["type"]])


def check_filters(name, content, output):
    try:
        index = build_index(read_definitions(name, content))
    except CgshError as error:
        encode_text(str(error))
        return
    check_filtering(Catalogue({"user": marshal.loads(marshal.dumps(index)), BUILT_IN: INDEX}), Settings(), output)


def check_config(content):
    path = Path(TEMPORARY_DIRECTORY.name, "config.toml")
    path.write_bytes(content)
    config = Config([marshal.loads(marshal.dumps(read_config(str(path), None)))], "", {})
    assert all(0 <= value < float("inf") for value in (vars(config.retention) | vars(config.prices)).values())
    if not config.problems:
        check_filtering(Catalogue({BUILT_IN: INDEX}), config.settings, MIXED_OUTPUT)


def check_filtering(catalogue, settings, output):
    """Filter `output`, repeated to at least 60 lines, and assert that a filter fails only by a timeout."""
    output *= 60 // (output.count(b"\n") + 1) + 1
    for cause in shrink_output(Call("job -v", 0), output, catalogue, settings, ENTRY_ID).filter_errors.values():
        assert cause.startswith("TimeoutError"), cause[:40]


def generate_seeds():
    yield from (b"\0" + RTK_SEED, b"\1" + CONTEXT_GURU_SEED, b"\2" + CONFIG_SEED)
    for path in FILTER_FILES:
        yield b"\0[match]\ncommands = ['job']\n[[rule]]" + extract_rules(Path(path).read_bytes())
    yield from (bytes([3, *range(start, start + 40)]) for start in range(200))


def extract_rules(content):
    """Return the rules of the filter file `content`, without the first `[[rule]]` header."""
    return content.partition(b"[[test]]")[0].partition(b"[[rule]]")[2]


if __name__ == "__main__":
    run_fuzzer(check_input, generate_seeds(), max_length=1500)
