"""Aggregates the ledger. Each token counts once, and each recall is charged to the output that caused it."""

import sqlite3
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass

from cgsh.config.prices import Prices
from cgsh.engine import guard
from cgsh.engine.result import FALLBACK, FILTERED, FILTERED_VERDICTS, UNVERIFIED

_MAX_UNFILTERED_PROGRAMS = 5
_SELECT_OUTPUTS = """
    SELECT date(time, 'unixepoch', 'localtime'), program, filter, verdict, tokens_before, tokens_after,
        coalesce(recalls, 0), coalesce(fetched, 0)
    FROM outputs LEFT JOIN (SELECT output, count(*) recalls, sum(tokens) fetched FROM recalls GROUP BY output)
        ON output = id
    WHERE time >= :start_time AND (:project IS NULL OR project = :project)
"""
_SELECT_COSTLIEST_RECALLS = """
    SELECT max(recalls.time), program, filter, entry, count(*), total(tokens) + count(*) * :step_tokens AS cost,
        tokens_before - tokens_after AS saving
    FROM recalls JOIN outputs ON output = id
    WHERE outputs.time >= :start_time AND (:project IS NULL OR project = :project)
    GROUP BY id HAVING cost > saving ORDER BY saving - cost LIMIT :limit
"""
_MAX_COSTLY_RECALLS = 5


@dataclass
class CostlyRecall:
    """The recalls of one output, which cost more than filtering that output saved."""

    time: float  # of the latest recall
    program: str
    filter_name: str
    entry_id: str
    recall_count: int
    recall_tokens: float
    saved_tokens: int


@dataclass
class Totals:
    """Sums over a set of long outputs."""

    output_count: int = 0
    filtered_count: int = 0
    recall_count: int = 0
    tokens_before: int = 0
    saved_tokens: int = 0
    recall_tokens: int = 0  # the tokens that recalls fetched, plus the cost of their steps

    @property
    def net_tokens(self) -> int:
        return self.saved_tokens - self.recall_tokens

    def add_output(
        self, is_filtered: bool, recall_count: int, tokens_before: int, saved_tokens: int, recall_tokens: int
    ) -> None:
        self.output_count += 1
        self.filtered_count += is_filtered
        self.recall_count += recall_count
        self.tokens_before += tokens_before
        self.saved_tokens += saved_tokens
        self.recall_tokens += recall_tokens


@dataclass
class Summary:
    totals: Totals
    median_net_tokens: float
    median_net_share: float
    totals_by_filter: dict[str, Totals]  # largest net saving first
    net_tokens_by_day: dict[str, int]
    fallback_count: int  # the number of outputs whose first result the verifier rejected
    verbatim_counts: dict[str, int]  # the number of unchanged outputs, by verdict
    unfiltered_programs: dict[str, Totals]  # the programs without a filter that printed the most tokens
    costly_recalls: list[CostlyRecall]  # largest loss first


def summarize_ledger(
    connection: sqlite3.Connection, prices: Prices, start_time: float, project: str | None, runner_names: set[str]
) -> Summary:
    """Return the summary of the outputs since `start_time`, in `project` or, if that is None, in all projects.

    `runner_names` are the filters of programs such as `make`, which leave the output to other tools' filters.
    """
    overall_totals = Totals()
    totals_by_filter: defaultdict[str, Totals] = defaultdict(Totals)
    totals_by_unfiltered_program: defaultdict[str, Totals] = defaultdict(Totals)
    net_savings, net_shares = [], []
    net_tokens_by_day: Counter[str] = Counter()
    verdict_counts: Counter[str] = Counter()
    rows = connection.execute(_SELECT_OUTPUTS, {"start_time": start_time, "project": project})
    for day, program, filter_name, verdict, tokens_before, tokens_after, recall_count, fetched_tokens in rows:
        saved_tokens = tokens_before - tokens_after
        recall_tokens = fetched_tokens + recall_count * prices.step_tokens
        affected_totals = [overall_totals]
        if filter_name:
            affected_totals.append(totals_by_filter[filter_name])
        has_own_filter = filter_name and filter_name not in runner_names  # a draft would only override that filter
        if verdict == guard.SMALL_SAVING and program and not has_own_filter:
            affected_totals.append(totals_by_unfiltered_program[program])
        for totals in affected_totals:
            totals.add_output(verdict in FILTERED_VERDICTS, recall_count, tokens_before, saved_tokens, recall_tokens)
        net_tokens = saved_tokens - recall_tokens
        net_savings.append(net_tokens)
        net_shares.append(net_tokens / max(tokens_before, 1))
        net_tokens_by_day[day] += net_tokens
        verdict_counts[verdict] += 1
    del verdict_counts[FILTERED]
    fallback_count = verdict_counts.pop(FALLBACK, 0) + verdict_counts[UNVERIFIED]
    unfiltered_programs = sorted(totals_by_unfiltered_program.items(), key=lambda item: -item[1].tokens_before)
    parameters = {"start_time": start_time, "project": project, "step_tokens": prices.step_tokens}
    recall_rows = connection.execute(_SELECT_COSTLIEST_RECALLS, parameters | {"limit": _MAX_COSTLY_RECALLS})
    return Summary(
        totals=overall_totals,
        median_net_tokens=statistics.median(net_savings or [0]),
        median_net_share=statistics.median(net_shares or [0]),
        totals_by_filter=dict(sorted(totals_by_filter.items(), key=lambda item: -item[1].net_tokens)),
        net_tokens_by_day=dict(sorted(net_tokens_by_day.items())),
        fallback_count=fallback_count,
        verbatim_counts=dict(verdict_counts.most_common()),
        unfiltered_programs=dict(unfiltered_programs[:_MAX_UNFILTERED_PROGRAMS]),
        costly_recalls=[CostlyRecall(*row) for row in recall_rows],
    )
