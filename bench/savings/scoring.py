"""Computes the token reduction, the facts kept and the net reduction from each case's counts."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

STEP_TOKENS = 2_500  # the modelled cost of one more step, which re-reads the whole transcript


@dataclass(frozen=True)
class Score:
    """The token and fact counts of one tool on one case."""

    tokens_before: int
    tokens_after: int
    fact_count: int
    lost_facts: tuple[str, ...] = ()

    @property
    def reduction(self) -> float:
        return 1 - self.tokens_after / self.tokens_before

    @property
    def token_cost(self) -> int:
        """The tokens that the agent pays. An agent that lacks a fact takes another step and reads the original."""
        if self.lost_facts:
            return self.tokens_after + self.tokens_before + STEP_TOKENS
        return self.tokens_after


@dataclass(frozen=True)
class Totals:
    reduction: float
    median_reduction: float
    facts_kept: float
    lossy_case_count: int
    net_reduction: float


def compute_totals(scores: Sequence[Score]) -> Totals:
    tokens_before = sum(score.tokens_before for score in scores)
    fact_count = sum(score.fact_count for score in scores)
    return Totals(
        reduction=1 - sum(score.tokens_after for score in scores) / tokens_before,
        median_reduction=statistics.median(score.reduction for score in scores),
        facts_kept=1 - sum(len(score.lost_facts) for score in scores) / max(fact_count, 1),
        lossy_case_count=sum(bool(score.lost_facts) for score in scores),
        net_reduction=1 - sum(score.token_cost for score in scores) / tokens_before,
    )


def exclude_largest(scores: Sequence[Score]) -> list[Score]:
    return sorted(scores, key=lambda score: score.tokens_before)[:-1]
