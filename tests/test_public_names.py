"""Pins the public names that come from Python names, so that a rename in the source cannot change one unnoticed.

Each string lists names, separated by spaces. Add new names here; changing or removing one breaks users.
"""

import dataclasses
import inspect
import json

import click
import pytest

import cgsh
from cgsh.cli import main

FILTER_KEYS_BY_TABLE = {
    "": "description fixtures generic patterns match output rule test",
    "match": (
        "commands value_options pattern opening signature priority runner wraps sortable leave_alone endless "
        "read_only side_effects reads_stdin incomplete incremental"
    ),
    "output": "first_line last_line every_line if_args unless_args",
    "test": "name command exit_code preset input synthetic expected keeps drops",
    "rule": (
        "shape as from while until cap spare preset if_args unless_args if_output unless_output if_succeeded if_alone"
    ),
}
FILTER_KEYS_BY_ACTION = {
    "keep": "keep",
    "fold": "fold except repeated in_place",
    "rewrite": "rewrite with",
    "merge": "merge with",
    "group": "group header item join inline fewest gather ordered_by",
    "limit": "limit tail",
    "summary": "summary if_text unless_text",
    "blocks": "own ignore in_place",
    "colour": "",
    "copies": "frame address",
    "diagnostics": "start place heading error lead detail aside step gist frame fix caret between total unless_log",
    "diff": "context generated prose",
    "echoes": "echo of message",
    "failures": (
        "name under separator entry title_last stacked aside nested reprinted retried inner_run end place raised "
        "last_fails library listing definition pointer message value omit ignore detail routine parameters output"
    ),
    "frames": "frame detail library unwinding brief raised",
    "headed_matches": "heading match context",
    "headings": "except located nested",
    "inventory": "entry gather",
    "json": "",
    "listings": "listing pointer marked",
    "lockfile": "files package version checksum filler",
    "matches": "match context distinct",
    "mentions": "mention short",
    "passes": "passed except tally",
    "paths": "path header before after join gather ordered_by",
    "prefixes": "prefix header except named_by if_recognised",
    "progress": "step beside",
    "redraws": "",
    "references": "reference under",
    "refreshes": "",
    "repeats": "log across",
    "sections": "open close abandon except",
    "suites": "suite test",
    "table": "header join",
    "test-run": "",
    "tree": "",
    "use": "use",
    "variants": "section ignore",
}
OPTIONS_BY_SUBCOMMAND = {
    "completion": "",
    "doctor": "",
    "explain": "--command --exit-code --all",
    "filter": "--command --exit-code --budget --compare-runs",
    "install": "--project --via --dry-run",
    "list": "",
    "new": "--command --exit-code --project --force",
    "purge": "--yes -y",
    "replay": "--json",
    "reset": "--all",
    "schema": "",
    "shell-init": "",
    "show": "--item --lines --grep --context -C --line-number -n",
    "stats": "--json --days --project",
    "test": "--update",
    "trust": "--yes -y --revoke",
    "uninstall": "--project --dry-run",
}
CONFIG_KEYS_BY_TABLE = {
    "": "preset tell_agent compare_runs caps leave_alone retention accounting",
    "caps": "failures errors warnings list inventory",
    "leave_alone": "commands filters",
    "retention": "days megabytes protected_days",
    "accounting": "step_tokens write_price read_price input_price output_price back_off_days",
}
HOST_NAMES = "claude codex copilot gemini kilo opencode pi qwen"

TOTALS_KEYS = "acted recalls tokens_before saved_tokens recall_tokens net_tokens"
STATS_KEYS = (
    f"outputs {TOTALS_KEYS} net_dollars median_net_tokens median_net_share filters days fallbacks left_verbatim "
    "untaken costly_recalls backed_off assumptions"
)
PRESET_KEYS = "filtered saved_tokens recalls net_tokens saved_by_filter hidden share_of_output share_of_bill"
REPLAY_KEYS = (
    "transcripts malformed_lines oversized_lines calls long_calls shell_tokens bill_dollars preset "
    f"{PRESET_KEYS} presets assumptions"
)

REPETITIVE_OUTPUT = "".join(f"INFO queued job_{number}_x for the index\n" for number in range(200))
UNFILTERABLE_OUTPUT = "".join(f"{chr(0x4E00 + number) * 9}\n" for number in range(90))


def run_for_json(user, *arguments):
    return json.loads(user.run("cgsh", *arguments, check=True).stdout)


def join_keys(mapping):
    return " ".join(mapping)


def test_filter_keys_are_unchanged_in_each_table(user):
    top_level = run_for_json(user, "schema", "filter")["properties"]
    keys_by_table = {"": join_keys(top_level)}
    for name in ("match", "output"):
        keys_by_table[name] = join_keys(top_level[name]["properties"])
    for name in ("test", "rule"):
        keys_by_table[name] = join_keys(top_level[name]["items"]["properties"])
    assert keys_by_table == FILTER_KEYS_BY_TABLE


def test_filter_keys_and_their_order_are_unchanged_for_each_action(user):
    """The order matters, because a template reads the groups of the action's first key."""
    rule_schema = run_for_json(user, "schema", "filter")["properties"]["rule"]["items"]
    keys_by_action = {}
    for case in rule_schema["allOf"]:
        if "then" in case:
            [action_name] = case["if"]["required"]
            if action_name == "shape":
                action_name = case["if"]["properties"]["shape"]["const"]
            # A key that every rule may have has the schema `true` here.
            keys = [name for name, schema in case["then"]["properties"].items() if schema is not True]
            keys_by_action[action_name] = join_keys(keys)
    assert keys_by_action == FILTER_KEYS_BY_ACTION


def test_config_keys_are_unchanged(user):
    top_level = run_for_json(user, "schema", "config")["properties"]
    tables = {name: join_keys(schema["properties"]) for name, schema in top_level.items() if "properties" in schema}
    assert {"": join_keys(top_level), **tables} == CONFIG_KEYS_BY_TABLE


def test_each_retention_and_accounting_key_is_accepted_and_each_price_is_reported(user):
    lines = []
    for table in ("retention", "accounting"):
        lines.append(f"[{table}]")
        lines += [f"{key} = {value}" for value, key in enumerate(CONFIG_KEYS_BY_TABLE[table].split(), 11)]
    user.write(user.home / ".config/cgsh/config.toml", "\n".join(lines))
    expected = {key: value for value, key in enumerate(CONFIG_KEYS_BY_TABLE["accounting"].split(), 11)}
    assert run_for_json(user, "stats", "--json")["assumptions"] == expected


def test_stats_json_keys_are_unchanged(user):
    user.run("cgsh", "filter", "--command", "./report", input=UNFILTERABLE_OUTPUT.encode(), check=True)
    for _ in range(3):  # three recalls make the filter back off
        process = user.run("cgsh", "filter", "--command", "./crawl", input=REPETITIVE_OUTPUT.encode(), check=True)
        user.recall(process.stdout)
    report = run_for_json(user, "stats", "--json")
    assert join_keys(report) == STATS_KEYS
    assert join_keys(report["filters"]["generic"]) == f"matched {TOTALS_KEYS}"
    assert join_keys(report["untaken"][0]) == "program outputs tokens command"
    assert join_keys(report["backed_off"][0]) == "project filter until"
    assert join_keys(report["assumptions"]) == CONFIG_KEYS_BY_TABLE["accounting"]


def test_replay_json_keys_are_unchanged(user):
    blocks = [
        {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "./crawl"}},
        {"type": "tool_result", "tool_use_id": "1", "content": REPETITIVE_OUTPUT},
        {"type": "tool_use", "id": "2", "name": "Bash", "input": {"command": "./retry job_77_x"}},
    ]
    transcript = user.write("session.jsonl", json.dumps({"type": "assistant", "message": {"content": blocks}}))
    report = run_for_json(user, "replay", "--json", transcript)
    assert join_keys(report) == REPLAY_KEYS
    keys_by_preset = {preset: join_keys(totals) for preset, totals in report["presets"].items()}
    assert keys_by_preset == {"lossless": PRESET_KEYS, "balanced": PRESET_KEYS, "tight": PRESET_KEYS}
    assert join_keys(report["hidden"][0]) == "string filter command"
    assert join_keys(report["assumptions"]) == CONFIG_KEYS_BY_TABLE["accounting"]


def test_subcommands_and_their_options_are_unchanged():
    context = click.Context(main)
    options_by_subcommand = {}
    for name in main.list_commands(context):
        options = [each for each in main.get_command(context, name).params if isinstance(each, click.Option)]
        options_by_subcommand[name] = " ".join(spelling for option in options for spelling in option.opts)
    assert options_by_subcommand == OPTIONS_BY_SUBCOMMAND


@pytest.mark.parametrize("subcommand", ["install", "uninstall"])
def test_host_names_are_unchanged(subcommand):
    host_argument = main.get_command(click.Context(main), subcommand).params[0]
    assert " ".join(host_argument.type.choices) == HOST_NAMES


def test_python_api_names_are_unchanged():
    assert cgsh.__all__ == ["Filtered", "filter_output"]
    assert " ".join(field.name for field in dataclasses.fields(cgsh.Filtered)) == "text changed verdict filter id"
    assert (
        join_keys(inspect.signature(cgsh.filter_output).parameters)
        == "command output exit_code budget cwd compare_runs"
    )
