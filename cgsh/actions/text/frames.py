"""Fold consecutive library frames in a stack trace.

The first few frames stay, as do the frame that raised the error and the application frames nearest to it:

    at parse (node_modules/yaml/parse.js:9)
    [lines 5-19 folded: library frames]
    at load (src/prices.js:12)
"""

from itertools import groupby

from cgsh.engine import keys
from cgsh.engine.line import Line, find_runs
from cgsh.engine.plan import Plan
from cgsh.engine.rule import Rule

LOSSLESS = False

_MIN_FOLDED_LINES = 2  # a marker costs about one line
_MIN_OUTER_FRAMES = 6  # application frames are folded only if at least this many would be

type Trace = list[list[Line]]  # the lines of each frame


class Options(keys.Options):
    frame = keys.Patterns("The first line of a stack frame.")
    detail = keys.Patterns("A frame's other lines, such as its source line.")
    library = keys.Patterns("Text that identifies a library frame. It may occur in any line of the frame.")
    unwinding = keys.Patterns(
        "Frames of the runtime's error handling, such as Go's `panic(`. The first frame after them is treated as the"
        " one that raised the error."
    )
    brief = keys.Flag("Keep only the frames from the one that raised the error to the nearest application frame.")
    raised = keys.Text(
        "Whether the frame that raised the error is printed first or last. The default is `first`.", "first", "last"
    )


def apply(plan: Plan, rule: Rule, options: Options) -> None:
    frame_starts = set(rule.find_matches(plan, options.frame))
    if not frame_starts:
        return
    for region in rule.find_regions(plan):
        if options.brief or len(frame_starts.intersection(region)) > rule.get_cap("errors"):
            for trace in _find_traces(region, frame_starts, options):
                _truncate_trace(plan, trace, rule, options)


def _find_traces(region: list[Line], frame_starts: set[Line], options: Options) -> list[Trace]:
    detail_pattern = options.detail
    traces: list[Trace] = []
    for run in find_runs(region):
        traces.append([])
        for line in run:
            if line in frame_starts:
                traces[-1].append([line])
            elif traces[-1] and detail_pattern.search(line.text):
                traces[-1][-1].append(line)
            elif traces[-1]:
                traces.append([])
    return [trace for trace in traces if trace]


def _truncate_trace(plan: Plan, trace: Trace, rule: Rule, options: Options) -> None:
    """Fold the library frames and the outer application frames of `trace`."""
    library_lines = options.library.scan([line for frame in trace for line in frame])
    indexes = list(range(len(trace)))  # from the innermost frame to the outermost
    if options.raised == "last":
        indexes.reverse()
    application_indexes = [index for index in indexes if not any(line in library_lines for line in trace[index])]
    if options.brief:
        last_kept_index = (application_indexes or indexes)[0]
        outer_indexes = indexes[indexes.index(last_kept_index) + 1 :]
        plan.fold((line for index in outer_indexes for line in trace[index]), "outer frames")
        return
    head_indexes = range(min(rule.get_cap("errors"), len(trace)))
    unwinding_pattern = options.unwinding
    raising_index = next((index for index in indexes if not unwinding_pattern.search(trace[index][0].text)), indexes[0])
    kept_indexes = {
        *head_indexes,
        raising_index,
        *application_indexes[: rule.get_cap("list")],
        *application_indexes[-1:],
    }
    application_set = set(application_indexes)
    if len(application_set - kept_indexes) < _MIN_OUTER_FRAMES:
        kept_indexes |= application_set
    for is_kept, group in groupby(range(len(trace)), kept_indexes.__contains__):
        run = list(group)
        lines = [line for index in run for line in trace[index]]
        if not is_kept and len(lines) >= _MIN_FOLDED_LINES:
            label = "library frames" if application_set.isdisjoint(run) else "outer frames"
            plan.fold(lines, label, in_place=True)
