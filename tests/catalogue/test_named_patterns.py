import json

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from cgsh.catalogue.loading import read_definitions
from cgsh.engine.patterns.literals import find_required_literal
from cgsh.errors import CgshError
from tests.support.engine import get_agent_text


def make_filter_text(rule, entries):
    patterns, rule = (
        "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items()) for table in (entries, rule)
    )
    return f"[patterns]\n{patterns}[match]\ncommands = ['job']\n[[rule]]\n{rule}"


def load_rule(rule, validate=True, **entries):
    return read_definitions("job.toml", make_filter_text(rule, entries).encode(), validate)["job"]["rule"][0]


def load_fold_patterns(fold, **entries):
    return load_rule({"fold": fold}, **entries)["fold"]


def test_reference_alone_expands_to_the_whole_list():
    assert load_fold_patterns("(?&a)", a=["^x", "^y"]) == ["^x", "^y"]
    assert load_fold_patterns(["^w", "(?&b)"], b=["(?&a)", "^z"], a=["^x", "^y"]) == ["^w", "^x", "^y", "^z"]


def test_reference_in_a_merge_expands_to_one_pattern():
    rule = load_rule({"merge": ["(?&a)", "^z"], "with": "(?&a)"}, a=["^x", "^y"])
    assert [bool(regex.search(rule["merge"][0], text)) for text in "xyz"] == [True, True, False]
    assert (len(rule["merge"]), rule["with"]) == (2, "(?&a)")


def test_inline_flags_apply_only_to_their_entry():
    [pattern] = load_fold_patterns("^(?&a)(?&b)c", a="(?i)a", b="(?x) b  # a comment")
    assert [bool(regex.search(pattern, text)) for text in ("Abc", "ABc", "AbC")] == [True, False, False]


def test_required_literal_is_extracted_through_a_reference():
    assert list(map(find_required_literal, load_fold_patterns(r"^(?&a)\d", a=r"\w+ compiled "))) == [" compiled "]


@pytest.mark.parametrize("source", [r"(?P<a>\((?&a)*\))", r"(?<a>x)(?&a)", r"(\(?&a)", "[(?&a)]"])
def test_text_that_is_not_an_entry_reference_is_unchanged(source):
    assert load_fold_patterns(source, a="y") == [source]


FRAGMENTS = st.sampled_from(["a", "b", "a|b", "a+", "b?", "[ab]", "(a|bb)", "^", "$", r"\|", "2", "a{2}"])
ENTRIES = st.lists(st.lists(FRAGMENTS, min_size=1, max_size=3).map("".join), min_size=1, max_size=2)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(FRAGMENTS, ENTRIES, st.sampled_from(["", "*", "?", "{2}", "b", "|b"]), st.lists(st.text("ab2|", max_size=5)))
def test_reference_inside_a_longer_pattern_acts_as_a_group(prefix, entry, suffix, texts):
    [pattern] = load_rule({"fold": f"{prefix}(?&e){suffix}"}, validate=False, e=entry)["fold"]
    expected_pattern = f"{prefix}(?:{'|'.join(entry)}){suffix}"
    assert [regex.findall(pattern, text) for text in texts] == [regex.findall(expected_pattern, text) for text in texts]


def test_references_work_in_signatures_and_with_templates():
    text = """
        patterns.banner = '^job v\\d'
        patterns.page = 'page (?P<n>\\d+)'
        match.signature = '(?&banner)'
        rule = [{rewrite = '^now rendering (?&page)$', with = 'p{n}'}]
    """
    output = "job v1\n" + "".join(f"now rendering page {n}\n" for n in range(60))
    assert "p58\np59\n" in get_agent_text("make", output, filters={"job": text})


@pytest.mark.parametrize(
    ("entries", "expected_error"),
    [
        ({"aa": "x"}, r"job.toml:6: rule\[1\].fold: \[patterns\] has no entry `a`; did you mean `aa`"),
        ({"a": "x(?&b)", "b": ["(?&a)"]}, "job.toml:2: patterns.a: .* circle: a -> b -> a"),
        ({"a": "x", "unused": "(?&gone)"}, "patterns.unused: .* no entry `gone`"),
        ({"a": "x)(y"}, r"patterns.a\[1\]: bad pattern"),
        ({"a": 3}, "patterns.a: wrong type"),
        ({"a": []}, "patterns.a: .*empty"),
        ({"a": r"(x)\1"}, "may mean another group"),
        ({"a": "x{60000}"}, "repeats something too often"),
        ({"a": "x", "n0": "x"} | {f"n{n + 1}": f"(?&n{n})(?&n{n})" for n in range(40)}, "pass 100000 characters"),
        ({"a": "x", "n0": ""} | {f"n{n + 1}": [f"(?&n{n})"] * 2 for n in range(40)}, "pass 100000 characters"),
        ({f"n{n}": f"(?&n{n + 1})" for n in range(2000)}, "more than 50 deep"),
    ],
)
def test_invalid_entry_error_names_the_cause(entries, expected_error):
    with pytest.raises(CgshError, match=expected_error):
        load_fold_patterns("^(?&a)", **entries)


@pytest.mark.parametrize("text", ["patterns = 3", "rule = 3", "match = 3", "rule = [{shape = 'no', x = '(?&a)'}]"])
def test_file_with_an_invalid_structure_gets_a_validation_error(text):
    with pytest.raises(CgshError, match=r"wrong type|not a choice"):
        read_definitions("job.toml", text.encode())
