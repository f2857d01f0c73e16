import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.shaping import apply_rules, build_plan

RULE = {"shape": "json"}

texts = st.sampled_from(
    ["", "-", "a b", "null", "12", "x=y", '"', "\\", "[", "{a}", "한글", "\n", "1e5", "1.2.3", "ok"]
)
scalars = st.one_of(st.none(), st.booleans(), st.integers(), st.floats(allow_nan=False, allow_infinity=False), texts)
keys = st.sampled_from(["identifier", "state", "a.b", "a", "b", "two words", "x=y", ""])
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3))
records = st.fixed_dictionaries({"identifier": scalars}, optional={"state": scalars, "a.b": values, "a": values})

STRING = r'"(?:[^"\\]|\\.)*"'
NUMBER = r"-?\d+(\.\d+)?(e[-+]?\d+)?"
NAME = rf'{STRING}|[^\s".=]+'
PATH = rf"(?:{NAME})(?:\.(?:{NAME}))*"


def format_json_lines(value):
    return json.dumps(value, indent=2, ensure_ascii=False).split("\n")


def parse_cells(row):
    """Return the key (or None) and the text of each cell in `row`."""
    words = re.findall(rf"(?:{STRING}|\S)+", row)
    return [re.fullmatch(rf"(?:(?![\[{{])({PATH})=)?(.*)", word).groups() for word in words]


def parse_table(header, rows):
    columns = [text for key, text in parse_cells(header[1:-1]) if key is None]
    shared = [(key, text) for key, text in parse_cells(header[1:-1]) if key]
    for row in rows:
        cells, record = parse_cells(row), {}
        for path, text in [*zip(columns, (text for _, text in cells), strict=False), *cells[len(columns) :], *shared]:
            if text != "-":
                *parents, last = [json.loads(name) if name[0] == '"' else name for name in re.findall(NAME, path)]
                container = record
                for name in parents:
                    container = container.setdefault(name, {})
                if re.match(rf'["\[{{]|(null|true|false|{NUMBER})$', text):
                    container[last] = json.loads(text)
                else:
                    container[last] = text
        yield record


@given(st.lists(records, min_size=3, max_size=8))
def test_every_record_round_trips(objects):
    lines = [json.dumps(record, ensure_ascii=False) for record in objects]
    result = apply_rules(lines, RULE)
    if result != lines and "[" not in re.sub(r"=.*", "", result[0]):  # a column of arrays has its own test
        assert json.dumps(list(parse_table(result[0], result[1:])), sort_keys=True) == json.dumps(
            objects, sort_keys=True
        )
        assert len("\n".join(result)) <= 0.85 * len("\n".join(lines))


@given(values, st.integers(0, 9), st.integers(0, 9))
def test_only_whitespace_changes_without_a_table_even_in_a_fragment(value, start, truncated_count):
    lines = format_json_lines({"key": value, "other": [1, 2]})
    lines = lines[start : len(lines) - truncated_count]
    result = apply_rules(lines, RULE)
    if "JSON objects as rows under {their keys}" not in build_plan("\n".join(lines), RULE).change_log.remarks:
        tokenize = re.compile(rf"{STRING}|\S").findall
        assert tokenize("\n".join(result)) == tokenize("\n".join(lines))


@given(st.lists(scalars, min_size=1, max_size=5), st.integers(8, 200), st.booleans())
def test_packed_scalars_parse_as_the_same_json(sample_values, size, has_keys):
    members = [sample_values[index % len(sample_values)] for index in range(size)]
    value = {f"k{index}": member for index, member in enumerate(members)} if has_keys else members
    assert json.loads("\n".join(apply_rules(format_json_lines(value), RULE))) == value


def test_arrays_of_objects_state_their_keys_once():
    carts = [[("mug", 2), ("a,b", 1)], [], [("12", 3), ("two words", None)], [("pen", 1), ("cap", 4)]]
    objects = [
        {"id": index, "lines": [{"sku": sku, "count": count} for sku, count in cart]}
        for index, cart in enumerate(carts)
    ]
    assert apply_rules([json.dumps(each) for each in objects], RULE) == [
        "{id lines[sku,count]}",
        '0 [mug,2;"a,b",1]',
        "1 []",
        '2 ["12",3;"two words",null]',
        "3 [pen,1;cap,4]",
    ]
    objects[3]["lines"][1]["note"] = "gift"
    assert apply_rules([json.dumps(each) for each in objects], RULE)[0] == "{id lines}"


def test_short_values_are_joined_and_long_values_are_not():
    assert len(apply_rules(format_json_lines(list(range(1000, 1300))), RULE)) == 12
    lines = format_json_lines({f"k{index}": "a sentence that is long enough to deserve a line" for index in range(20)})
    assert apply_rules(lines, RULE) == lines


def test_anomalous_record_late_in_an_array_is_shown():
    jobs = [{"identifier": number, "state": "done", "zone": "a"} for number in range(300)]
    jobs[291] |= {"state": "stuck", "reason": "no runner"}
    result = apply_rules(format_json_lines(jobs), RULE)
    assert result[:3] == ["[", "{identifier state zone=a}", "0 done"]
    assert result[293] == '291 stuck reason="no runner"'
    assert len(result) == 303


def test_numbers_and_escapes_keep_their_source_text():
    literals = ["1.10", "1E400", "-0", "12345678901234567890123", r'"\u00e9"']
    assert apply_rules([f'{{"quantity": {text}}}' for text in literals], RULE) == ["{quantity}", *literals]


def test_complete_records_in_a_fragment_form_a_table():
    lines = format_json_lines([{"identifier": number, "state": f"s{number}"} for number in range(5)])[3:-3]
    table = ["{identifier state}", "1 s1", "2 s2", "3 s3", "[end of {identifier state}]"]
    assert apply_rules(lines, RULE) == [*lines[:2], *table, *lines[-2:]]


@pytest.mark.parametrize(
    "lines",
    [
        [f'{{"twice": {number}, "twice": 0}}' for number in range(9)],
        [f'{{"quantity": count_{number}}}' for number in range(9)],
        [f'{{"k": "{number} {"long text " * 20}"}}' for number in range(9)],
        ["{", '  "quantity": 1, // a comment', '  "other": 2', "}"],
    ],
    ids=["repeated key", "code", "small saving", "comment"],
)
def test_invalid_json_and_small_savings_leave_the_output_unchanged(lines):
    assert apply_rules(lines, RULE) == lines


def test_deep_nesting_does_not_crash_or_lose_text():
    flat = ['{"k":' * 5000 + str(number) + "}" * 5000 for number in range(3)]
    assert apply_rules(flat, RULE) == flat
    opening = ["{", *(" " * depth + '"k": {' for depth in range(1, 1500))]
    lines = [*opening, *(" " * depth + "}" for depth in range(1499, -1, -1))]
    assert "".join(apply_rules(lines, RULE)).replace(" ", "") == "".join(lines).replace(" ", "")
