"""Runs the pure engine with the built-in filters, and provides sample outputs."""

from hypothesis import strategies as st

from cgsh.catalogue import sources
from cgsh.catalogue.loading import index_files, read_definitions
from cgsh.documents.document import read_file
from cgsh.engine.call import Budget, Call
from cgsh.engine.filters import BUILT_IN, Catalogue
from cgsh.engine.index import build_index
from cgsh.engine.line import encode_text, split_lines
from cgsh.engine.plan import Plan
from cgsh.engine.render import render_plan
from cgsh.engine.selection import Selection
from cgsh.engine.settings import Settings
from cgsh.engine.verifier.checks import find_violation
from cgsh.filtering.segments import filter_parts
from cgsh.filtering.shrink import shrink_output
from cgsh.shell.command import Command

ENTRY_ID = "0123456789ab"
FILTER_FILES = sources.find_filter_files(sources.get_built_in_directory())
INDEX = index_files(FILTER_FILES, validate=False)
CATALOGUE = Catalogue({BUILT_IN: INDEX})


def load_samples():
    """Yield the command, exit code and output of every inline filter test."""
    for path in FILTER_FILES:
        for definition in read_definitions(path, read_file(path), validate=False).values():
            default = definition.get("match", {}).get("commands", ["./unknown-tool"])[0]
            for test in definition.get("test", ()):
                yield test.get("command", default), test.get("exit_code", 0), test["input"]


SAMPLES = list(load_samples())


def run_engine(command, output, exit_code=0, *, preset="balanced", budget=None, entry=ENTRY_ID, filters=None, **call):
    """Return the engine's result for `output`. `filters` maps the names of user filter files to their text."""
    catalogue = CATALOGUE
    if filters:
        parsed = [read_definitions(f"{name}.toml", text.encode()) for name, text in filters.items()]
        index = build_index({name: definition for file in parsed for name, definition in file.items()})
        catalogue = Catalogue({sources.USER: index, BUILT_IN: INDEX})
    call = Call(command, exit_code, budget=budget and Budget(budget), **{"rerun": f"cg-run --raw {command}", **call})
    return shrink_output(
        call, output.encode() if isinstance(output, str) else output, catalogue, Settings(preset), entry
    )


def get_agent_text(command, output, *args, **options):
    """Return the text that the agent gets for `output`."""
    return (run_engine(command, output, *args, **options).text or b"").decode() or output


def render_with_built_in_filters(command, lines):
    """Return the built-in filters' result for `lines`, ignoring the minimum line count and the minimum saving."""
    output = encode_text("".join(f"{line}\n" for line in lines))
    plan = Plan(split_lines(output))
    filter_parts(plan, Call(command, 0), Selection(Command(command), CATALOGUE, (), output), Settings())
    assert find_violation(plan, render_plan(plan)) is None
    return render_plan(plan).split("\n")[:-1]


@st.composite
def generate_long_runs(draw):
    """Generate a real output, repeated to a length that is filtered, then truncated, spliced and corrupted."""
    command, exit_code, text = draw(st.sampled_from(SAMPLES))
    lines = text.encode().splitlines(keepends=True)
    lines = [line if line.endswith((b"\n", b"\r")) else line + b"\n" for line in lines] * (70 // len(lines) + 1)
    lines = lines[draw(st.integers(0, 10)) :]
    foreign_lines = draw(st.sampled_from(SAMPLES))[2].encode().splitlines(keepends=True)
    unusual_lines = st.sampled_from(
        [*foreign_lines, b"\n", b"caf\xe9 \xb4\xed\xce\xf3\r\n", "테스트 실패\n".encode(), b"\x1b[31m\n"]
    )
    for index, line in draw(st.lists(st.tuples(st.integers(0, len(lines)), unusual_lines), max_size=3)):
        lines.insert(index, line)
    return command, draw(st.sampled_from([exit_code, 0, 1, None])), b"".join(lines)
