"""A result fits the host's limit in the host's own unit."""

import io
import random

import pytest

from cgsh.engine.call import UTF8_BYTES, UTF16_UNITS, Budget, Call
from cgsh.engine.settings import Settings
from cgsh.engine.size import HUGE_LINES
from cgsh.filtering.shrink import shrink_output
from cgsh.pipeline import read_output
from tests.support.engine import CATALOGUE, ENTRY_ID

ALPHABETS = {"ascii": "abcdefgh", "cyrillic": "абвгдежз", "cjk": "構築失敗検査結果", "emoji": "🚀🔥🎉📦🐛🧪"}
MEASURES = {UTF8_BYTES: lambda text: len(text.encode()), UTF16_UNITS: lambda text: len(text.encode("utf-16-le")) // 2}


def generate_lines(alphabet, line_count, prefix="", seed=0):
    generator = random.Random(seed)
    return "".join(prefix + "".join(generator.choices(ALPHABETS[alphabet], k=40)) + "\n" for _ in range(line_count))


def shrink_text(output, budget, command="./build", **options):
    data = output.encode()
    sample, _ = read_output(io.BytesIO(data), len(data))
    result = shrink_output(Call(command, 1, budget=budget, **options), sample, CATALOGUE, Settings(), ENTRY_ID)
    return result.text and result.text.decode()


@pytest.mark.parametrize("unit", MEASURES)
@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_result_fills_the_limit_in_the_hosts_unit(unit, alphabet):
    output = generate_lines(alphabet, 900)
    size = MEASURES[unit](shrink_text(output, Budget(10_000, unit=unit)))
    size_in_characters = len(shrink_text(output, Budget(10_000)))
    assert 0.75 * size_in_characters < size <= 10_000


@pytest.mark.parametrize(("unit", "alphabet"), [(UTF8_BYTES, "cjk"), (UTF16_UNITS, "emoji")])
def test_output_that_fits_only_in_characters_is_truncated(unit, alphabet):
    output = generate_lines(alphabet, 200)
    assert shrink_text(output, Budget(10_000)) is None
    assert MEASURES[unit](shrink_text(output, Budget(10_000, unit=unit))) <= 10_000


@pytest.mark.parametrize("seed", range(12))
def test_result_fits_when_the_kept_lines_are_wider_than_the_average(seed):
    generator = random.Random(seed)
    unit, limit = generator.choice(list(MEASURES)), generator.randrange(2000, 20_000)
    errors = generate_lines(generator.choice(["cjk", "emoji"]), generator.randrange(20, 300), "error: ", seed)
    output = generate_lines("ascii", 1500, seed=seed) + errors
    text = shrink_text(output, Budget(limit, unit=unit))
    assert MEASURES[unit](text) <= limit
    assert errors.splitlines()[-1] in text


def test_file_read_stays_exact_beside_wide_lines():
    content = generate_lines("ascii", 400)
    output = generate_lines("cjk", 900) + content
    text = shrink_text(output, Budget(20_000, unit=UTF8_BYTES), "./build; cat a.txt", files={"a.txt": content.encode()})
    assert content in text
    assert len(text.encode()) <= 20_000


def test_sampled_output_fits():
    output = generate_lines("cjk", 500) + "x\n" * HUGE_LINES + generate_lines("cjk", 500, seed=1)
    assert len(shrink_text(output, Budget(10_000, unit=UTF8_BYTES)).encode()) <= 10_000
