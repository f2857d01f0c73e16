"""Chooses the lines from which the shown blocks of a log grow: where the run failed, its errors, and the log's ends.

Each seed has a delay, as a fraction of the budget. Its block starts once earlier blocks have grown by that much.
"""

from bisect import bisect_left, bisect_right

from cgsh.engine.truncation.evidence import ERROR as ERROR_GRADE
from cgsh.engine.truncation.evidence import MENTION, VERDICT, Evidence
from cgsh.engine.truncation.steps import Step

type Span = tuple[int, int]  # the first and last index of the units of a step

_DELAY_BY_GRADE = (0.0, 0.12, 0.5)
_DELAY_PER_ERROR = 0.05  # for each more important error
_DELAY_BY_REPETITION = (0.0, 0.3, 1.2)  # by the number of more important errors of the same kind
_DELAY_PER_FAILED_STEP = 0.03
DELAY_OUTSIDE_FAILED_STEPS = 8.0
_MAX_CLUSTER_GAP = 3  # lines; errors that are no further apart get one seed
_MAX_ERROR_SEEDS = 500
_MAX_MINOR_SEEDS_PER_STEP = 4
_MAX_SEEDS_OUTSIDE_FAILED_STEPS = 4

# The roles of a seed.
END = "end"  # where a step failed, or the end of a log without steps; its block takes what the others leave
START = "start"  # the start of an output that reports no failure
ERROR = "error"
LABEL = "label"  # a line that orients the reader, such as a failed step's command; it needs little context


class Seed:
    """The unit at `index`, from which a block grows. `span` is the failed step that it is in."""

    def __init__(self, index: int, role: str, delay: float = 0, span: Span | None = None) -> None:
        self.index, self.role, self.delay, self.span = index, role, delay, span


def find_seeds(
    numbers: list[int], evidence: dict[int, Evidence], failed_steps: list[Step], has_failed: bool
) -> list[Seed]:
    """Return the seeds for units with the output line `numbers`, which have `evidence` by index."""
    last_index = len(numbers) - 1
    seeds, spans = [], []
    indexes_by_number = sorted(range(len(numbers)), key=numbers.__getitem__)  # filters may have moved lines
    for rank, step in enumerate(failed_steps):
        start, failure_stop, stop = (
            bisect_right(indexes_by_number, number, key=numbers.__getitem__)
            for number in (step.first_number - 1, step.failure_number, step.last_number)
        )
        if start < failure_stop:
            span = (min(indexes_by_number[start:stop]), max(indexes_by_number[start:stop]))
            spans.append(span)
            delay = rank * _DELAY_PER_FAILED_STEP
            seeds.append(Seed(indexes_by_number[failure_stop - 1], END, delay, span))
            seeds.append(Seed(indexes_by_number[start], LABEL, delay, span))
    if spans:
        seeds.append(Seed(indexes_by_number[-1], LABEL))
    else:
        spans.append((0, last_index))
        seeds += [Seed(last_index, END), Seed(0, LABEL if has_failed else START)]
    clusters = _cluster_errors(evidence)
    indexes = list(clusters)
    indexes_by_span: dict[Span | None, list[int]] = {
        span: indexes[bisect_left(indexes, span[0]) : bisect_right(indexes, span[1])] for span in spans
    }
    other_indexes = sorted(set(indexes).difference(*indexes_by_span.values()))
    error_seeds = _rank_errors(clusters, indexes_by_span, 0)
    if failed_steps:  # the log has a known end, so scattered errors that are no verdicts would only fragment it
        minor_seeds = [seed for seed in error_seeds if clusters[seed.index].grade != VERDICT]
        dropped_seeds = set(minor_seeds[_MAX_MINOR_SEEDS_PER_STEP * len(spans) :])
        error_seeds = [seed for seed in error_seeds if seed not in dropped_seeds]
    other_seeds = _rank_errors(clusters, {None: other_indexes}, DELAY_OUTSIDE_FAILED_STEPS)
    return seeds + error_seeds + other_seeds[:_MAX_SEEDS_OUTSIDE_FAILED_STEPS]


def _cluster_errors(evidence: dict[int, Evidence]) -> dict[int, Evidence]:
    """Return the evidence that starts a run of nearby errors, or is of a better grade or a new kind in its run."""
    clusters = {}
    previous_index, best_grade = -_MAX_CLUSTER_GAP - 1, MENTION
    for index, error in evidence.items():
        if index - previous_index > _MAX_CLUSTER_GAP or error.grade < best_grade:
            clusters[index], best_grade, kinds = error, error.grade, {error.kind}
        elif error.kind not in kinds and error.grade <= max(best_grade, ERROR_GRADE):
            clusters[index] = error
            kinds.add(error.kind)
        previous_index = index
    return clusters


def _rank_errors(
    clusters: dict[int, Evidence], indexes_by_span: dict[Span | None, list[int]], delay: float
) -> list[Seed]:
    """Return seeds, from `delay` on, for the `clusters` in each span.

    Within a grade, a step's first error comes first, because it tends to cause the others. The others follow from the
    end of the step backwards. The first error of each kind precedes the second of any kind.
    """
    ranks = []
    span_by_index: dict[int, Span | None] = {}
    for span, indexes in indexes_by_span.items():
        span_by_index.update(dict.fromkeys(indexes, span))
        for grade in range(VERDICT, MENTION + 1):
            graded_indexes = [index for index in indexes if clusters[index].grade == grade]
            ranks += [(grade, rank, index) for rank, index in enumerate(graded_indexes[:1] + graded_indexes[:0:-1])]
    seen_counts: dict[str, int] = {}
    delay_by_index = {}
    for grade, _, index in sorted(ranks):
        kind = clusters[index].kind
        seen_count = seen_counts[kind] = seen_counts.get(kind, -1) + 1
        delay_by_index[index] = delay + _DELAY_BY_GRADE[grade] + _DELAY_BY_REPETITION[min(seen_count, 2)]
    ranked_indexes = sorted(delay_by_index, key=delay_by_index.__getitem__)[:_MAX_ERROR_SEEDS]
    return [
        Seed(index, ERROR, delay_by_index[index] + position * _DELAY_PER_ERROR, span_by_index[index])
        for position, index in enumerate(ranked_indexes)
    ]
