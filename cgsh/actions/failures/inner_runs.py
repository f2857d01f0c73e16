"""Finds a test run that is printed inside a test's captured output. Its failures are not those of the outer run."""

from cgsh.actions.failures.options import Options
from cgsh.engine.line import Line
from cgsh.engine.rule import Rule


def find_inner_lines(lines: list[Line], options: Options) -> set[Line]:
    """Return the `lines` from each `inner_run` line below an `output` line to the matching `end` line."""
    output_starts = options.output.scan(lines)
    if not output_starts:
        return set()
    run_starts, run_ends = options.inner_run.scan(lines), options.end.scan(lines)
    last_line = next(line for line in reversed(lines) if line.text.strip())
    inner_lines: set[Line] = set()
    capture_flags = [False]  # for each open run, whether it has printed captured output
    start_indexes: list[int] = []
    for index, line in enumerate(lines):
        if line in output_starts:
            capture_flags[-1] = True
        elif line in run_starts and capture_flags[-1]:
            capture_flags.append(False)
            start_indexes.append(index)
        elif line in run_ends and start_indexes:
            capture_flags.pop()
            start_index = start_indexes.pop()
            if (
                not start_indexes and line is not last_line
            ):  # otherwise the inner run crashed, and this is the outer end
                inner_lines.update(lines[start_index : index + 1])
        elif line in run_ends:
            capture_flags[0] = False
    if start_indexes and last_line not in run_ends:  # the output was cut inside an inner run
        inner_lines.update(lines[start_indexes[0] :])
    return inner_lines


def find_outer_regions(lines: list[Line], inner_lines: set[Line], rule: Rule) -> list[list[Line]]:
    """Return the regions of `rule` in `lines`. None of `inner_lines` starts or ends one."""
    outer_lines = [line for line in lines if line not in inner_lines]
    titles, terminators = rule.scope.from_.scan(outer_lines), rule.scope.until.scan(outer_lines)
    regions: list[list[Line]] = []
    is_in_region = False
    for line in lines:
        if line in titles:
            regions.append([])
        is_in_region = line in titles or (is_in_region and line not in terminators)
        if is_in_region:
            regions[-1].append(line)
    return regions
