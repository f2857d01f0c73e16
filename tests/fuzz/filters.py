"""Fuzz target: the built-in filters, and so all shapes, keep the engine's guarantees on any output. See `harness`.

An input has three fields. Two bytes select the filter test whose command and exit status to use. One byte gives the
position of an unrecognised error line. The rest is the output.
"""

import random
from itertools import pairwise

import atheris

from tests.fuzz.harness import instrument_imports, run_fuzzer

with instrument_imports():
    from cgsh.engine.line import FOLDED, encode_text
    from cgsh.engine.result import UNVERIFIED
    from cgsh.engine.settings import PRESETS
    from cgsh.engine.size import VERBATIM_LINES, count_lines
    from tests.support.engine import SAMPLES, run_engine

UNRECOGNISED_LINE = b"zebra-cache: FATAL shard 9 lost its quorum (ZX-77)"


def check_input(data):
    command, exit_code, _ = SAMPLES[int.from_bytes(data[:2], "big") % len(SAMPLES)]
    output = data[3:].removesuffix(b"\n") + b"\n"
    lines = (output * -(-VERBATIM_LINES // count_lines(output))).split(b"\n")
    index = sum(data[2:3]) * len(lines) // 256
    if b"^" in lines[index]:  # above a caret, any text may be a compiler's source line
        index = 0
    lines.insert(index, UNRECOGNISED_LINE)
    shown_lines_by_preset = []
    for preset in PRESETS:
        result = run_engine(command, b"\n".join(lines), exit_code, preset=preset)
        filter_names = " ".join(
            filter_match.filter.name for filter_match in result.filter_matches if filter_match.filter.match.table
        )
        assert not result.filter_errors, f"failed: {result.filter_errors}"
        assert result.verdict != UNVERIFIED, f"{result.violations}: {filter_names}"
        assert result.text is None or UNRECOGNISED_LINE in result.text, (
            f"the unrecognised line was hidden: {filter_names}"
        )
        if result.plan:
            shown_lines_by_preset.append(
                {line.source.strip() for line in result.plan.lines if line.state != FOLDED} - {""}
            )
    assert all(tight <= loose for loose, tight in pairwise(shown_lines_by_preset)), (
        f"a tighter preset shows a line that a looser one hides: {filter_names}"
    )


def mutate_input(data, max_length, seed):
    """Return a mutation of `data`. Shapes parse lines, so most mutations delete, insert or edit one or more lines."""
    rng = random.Random(seed)
    lines = data[3:].splitlines(keepends=True) or [b"\n"]
    index, line_count = rng.randrange(len(lines)), rng.choice([1, 1, 2, 5, 20])
    source_lines = rng.choice([lines, encode_text(rng.choice(SAMPLES)[2]).splitlines(keepends=True)])
    copied_lines = source_lines[rng.randint(0, len(source_lines)) :][:line_count]
    mutation_kind = rng.randrange(6)
    if mutation_kind == 0:
        return atheris.Mutate(data, max_length)
    if mutation_kind == 1:
        del lines[index : index + line_count]
    elif mutation_kind == 2:
        lines[index:index] = copied_lines * rng.choice([1, 1, 4, 10])
    elif mutation_kind == 3:
        lines[index] = rng.choice(
            [b"  " + lines[index], lines[index].removeprefix(b"  "), lines[index].rstrip() + b"\r"]
        )
    else:
        lines[index] = atheris.Mutate(lines[index], len(lines[index]) + 20)
    return b"".join([data[:2], rng.randbytes(1), *lines])[:max_length]


if __name__ == "__main__":
    seeds = (index.to_bytes(2, "big") + b"\x80" + encode_text(output) for index, (_, _, output) in enumerate(SAMPLES))
    run_fuzzer(check_input, seeds, max_length=8000, mutate_input=mutate_input)
