"""The results of the hosts' built-in grep and glob tools: the model receives every path and match."""

import random
import re

import pytest

from tests.support import copilot, opencode, pi
from tests.support.engine import get_agent_text

FILE_LINES = ["import os", "", "def area():  # é", "    return 1", "", "", "", "def edge(): pass"]
# With longer paths, Copilot CLI would regroup the results itself.
PATHS = [f"src/p{package}/m{module}.py" for package in range(3) for module in range(20)]
GREP, GLOB = {"pattern": "def "}, {"pattern": "**/*.py"}
COPILOT_GREP = GREP | {"output_mode": "content", "-n": True}

# For each client: the host, its runner, and the calls that list paths, find all matches and find context too.
CLIENTS = {
    "opencode": ("opencode", opencode.run_agent, [("glob", GLOB), ("grep", GREP)]),
    "opencode2": ("opencode", opencode.run_version_2_agent, [("glob", GLOB), ("grep", GREP)]),
    "kilo": ("kilo", opencode.run_kilo_agent, [("glob", GLOB), ("grep", GREP), ("grep", GREP | {"context": 1})]),
    "pi": ("pi", pi.run_agent_with_search_tools, [("find", GLOB), ("grep", GREP), ("grep", GREP | {"context": 1})]),
    "copilot": ("copilot", copilot.run_agent, [("glob", GLOB), ("grep", COPILOT_GREP)]),
}


def parse_result_rows(text):
    """Return `(path, line_number, separator, text)` for each match and context line, in any host's or cgsh's layout."""
    rows, heading, root = [], "", ""
    for line in text.split("\n"):
        if match := re.fullmatch(r"  (\[context\] )?(?:\[match\] )?Line (\d+): (.*)", line):
            rows.append((heading, int(match[2]), "-" if match[1] else ":", match[3]))
        elif match := re.fullmatch(r"(\d+(?:, \d+)*)([:-])(.*)", line):
            rows += [(heading, int(number), match[2], match[3]) for number in match[1].split(", ")]
        elif match := re.fullmatch(r" ((?:\S+\.py:\d+, )*\S+?\.py:\d+):(.*)", line):
            locations = (location.split(":") for location in match[1].split(", "))
            rows += [(heading + name, int(number), ":", match[2]) for name, number in locations]
        elif match := re.fullmatch(r"(\S+?\.py)([:-])(\d+)\2(.*)", line):
            rows.append((match[1], int(match[3]), match[2], match[4]))
        elif re.fullmatch(r"\S+(\.py:?|/)", line):
            heading = root + line.removesuffix(":")
        elif match := re.fullmatch(r"(.+): \[the paths below are relative to (.+)\]", line):
            heading, root = match.groups()
    return rows


def parse_paths(text):
    """Return the paths in a list that may be grouped by directory."""
    paths = []
    for line in text.splitlines():
        directory, _, names = line.rpartition(": ")
        if line.endswith(".py"):
            paths += [directory + name for name in names.split()]
    return paths


@pytest.mark.real_client
@pytest.mark.parametrize("client", CLIENTS)
def test_search_results_are_regrouped_losslessly(user, client):
    host, run_agent, steps = CLIENTS[client]
    user.run("cgsh", "install", host, check=True)
    for path in PATHS:
        user.write(path, "\n".join(FILE_LINES) + "\n")
    short_step = (steps[1][0], {**steps[1][1], "pattern": "no such text"})
    *results, short_result = run_agent(user, [*steps, short_step], env={"CGSH_PRESET": "aggressive"})
    originals = [user.recall(result).decode() for result in results]

    assert "original: `" not in short_result
    assert all(len(result) < len(original) for result, original in zip(results, originals, strict=True))
    assert parse_paths(results[0]) == parse_paths(originals[0]) and len(parse_paths(results[0])) == len(PATHS)
    for result, original in zip(results[1:], originals[1:], strict=True):
        assert parse_result_rows(result) == parse_result_rows(original) and len(parse_result_rows(result)) >= 100
        for notice in re.findall(r"(?m)^.*(?:Found \d+|truncated|limit reached).*$", original):
            assert notice in result


@pytest.mark.real_client
def test_copilot_keeps_its_own_grouping(user):
    user.run("cgsh", "install", "copilot", check=True)
    paths = [f"{top}/package{index // 20}/module{index}.py" for top in ("src", "tests") for index in range(60)]
    for path in paths:
        user.write(path, "\n".join(FILE_LINES) + "\n")
    listed, matched = copilot.run_agent(user, [("glob", GLOB), ("grep", COPILOT_GREP)])
    original = user.recall(listed).decode()

    assert original.startswith("[glob: 120 path(s)") and listed.startswith(original.partition("  ")[0])
    assert [path.strip() for path in parse_paths(listed)] == parse_paths(original)
    assert matched.startswith("[grep content: 240 matches") and "original: `" not in matched


@pytest.mark.parametrize("seed", range(25))
def test_headed_matches_keep_every_match_in_order(seed):
    generator = random.Random(seed)
    texts = ["x = 1", "", "  Line 7: nested", "/src/fake.py:", "12:13", "\tdéf f():", "y" * 2500, "a.py:3: b"]
    blocks = []
    for index in range(60):
        numbers = sorted(generator.sample(range(1, 500), generator.choice([1, 1, 1, 2, 6])))
        rows = [f"  Line {number}: {generator.choices(texts, [9, 9, 9, 9, 9, 9, 0.1, 9])[0]}\n" for number in numbers]
        blocks.append("\n".join([f"/project2/package{index // 7}/module{index}.py:", *rows]))
    output = "Found some matches\n" + "\n\n".join(blocks)
    text = get_agent_text("opencode-grep pattern", output, preset="lossless")
    assert text != output
    assert parse_result_rows(text) == parse_result_rows(output)
