"""The engine's performance optimisations change no result."""

import re

import pytest

from cgsh.engine import plan
from cgsh.engine.patterns import compile_cache, prefilter
from tests.support.engine import CATALOGUE, SAMPLES, get_agent_text

SOURCES = sorted(
    {
        source
        for built_in_filter in CATALOGUE
        for source in built_in_filter.match.table.get("signature", ())
        if source[1:]
    }
)


def test_restored_pattern_equals_a_freshly_compiled_one(monkeypatch):
    monkeypatch.setattr(compile_cache, "_compiled_patterns", {})
    sources = [*SOURCES[::5], r"(?i)(?P<word>é+)|(x)\2"]
    for source in sources:
        compile_cache.compile_builtin_pattern(source)
    monkeypatch.setattr(compile_cache, "_compiled_patterns", {})
    monkeypatch.setattr(compile_cache, "_compile_and_serialise", None)
    assert [compile_cache.compile_builtin_pattern(source) for source in sources] == list(map(re.compile, sources))
    assert compile_cache.compile_builtin_pattern(sources[-1]).search("caFÉ").groupdict() == {"word": "É"}


@pytest.mark.parametrize("corrupt_entry", [b"", b"\0", b"[\x00\x00\x00\x00"])
def test_corrupt_cache_entry_is_recompiled(monkeypatch, corrupt_entry):
    monkeypatch.setattr(compile_cache, "_compiled_patterns", {})
    monkeypatch.setitem(compile_cache.serialised_patterns, "a+b", corrupt_entry)
    assert compile_cache.compile_builtin_pattern("a+b") == re.compile("a+b")


def test_long_output_optimisations_do_not_change_results(monkeypatch):
    runs = [
        (command, text * (60 // text.count("\n") + 1), exit_code)
        for command, exit_code, text in SAMPLES
        if "\n" in text
    ]
    expected_results = [get_agent_text(*run) for run in runs]
    monkeypatch.setattr(plan, "_MIN_LINES_TO_PRUNE", 0)
    monkeypatch.setattr(prefilter, "MIN_STRINGZILLA_SIZE", 0)
    assert [
        run[0] for run, expected in zip(runs, expected_results, strict=True) if get_agent_text(*run) != expected
    ] == []
