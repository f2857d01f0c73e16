"""Formats the results as Markdown."""

from collections.abc import Callable, Sequence

from bench.savings.judging import Result
from bench.savings.scoring import Score, compute_totals, exclude_largest
from cgsh.engine.size import is_short

TOOLS = ("cgsh", "rtk", "tail")
_TOTALS_COLUMNS = ["Cases", "Tokens", "Tool", "Reduction", "Median case", "Facts kept", "Cases that lose a fact", "Net"]
_MAX_LOST_FACT_EXAMPLES = 2


def format_tables(results: list[Result]) -> str:
    return "\n\n".join(
        [_format_totals(results), _format_kinds(results), _format_cases(results), _format_losses(results)]
    )


def format_example(result: Result) -> str:
    sections = []
    score, outputs = result.full_scores["cgsh"], result.outputs
    for title, run, tokens in (
        ("Before", outputs.bare, score.tokens_before),
        ("After", outputs.cgsh, score.tokens_after),
    ):
        size = f"{len(run.output.splitlines())} lines, {tokens:,} tokens"
        sections.append(f"{title} ({size}):\n\n```console\n$ {outputs.case.command}\n{run.output.rstrip()}\n```")
    return "\n\n".join(sections)


def _format_totals(results: list[Result]) -> str:
    long_results = [result for result in results if not is_short(result.outputs.bare.output.encode())]
    short_results = [result for result in results if result not in long_results]
    rows = [
        *_format_rows("All cases", lambda tool: _get_full_scores(results, tool)),
        *_format_rows("Without the largest", lambda tool: exclude_largest(_get_full_scores(results, tool))),
        *_format_rows(
            "Within Claude Code's limits", lambda tool: [result.truncated_scores[tool] for result in results]
        ),
        *_format_rows("50 lines or more", lambda tool: _get_full_scores(long_results, tool)),
        *_format_rows("Under 50 lines", lambda tool: _get_full_scores(short_results, tool)),
    ]
    return _format_table(["Set", *_TOTALS_COLUMNS], rows)


def _format_kinds(results: list[Result]) -> str:
    def format_kind_rows(kind: str) -> list[list[str]]:
        return _format_rows(
            kind,
            lambda tool: _get_full_scores([result for result in results if result.outputs.case.kind == kind], tool),
        )

    kinds = dict.fromkeys(result.outputs.case.kind for result in results)
    return _format_table(["Kind", *_TOTALS_COLUMNS], [row for kind in kinds for row in format_kind_rows(kind)])


def _format_cases(results: list[Result]) -> str:
    rows = []
    for result in results:
        case, scores = result.outputs.case, [result.full_scores[tool] for tool in TOOLS]
        line_count = len(result.outputs.bare.output.splitlines())
        cells = [
            cell
            for score in scores
            for cell in (f"{score.reduction:.0%}", f"{score.fact_count - len(score.lost_facts)}/{score.fact_count}")
        ]
        rows.append([case.name, f"`{case.command}`", str(line_count), f"{scores[0].tokens_before:,}", *cells])
    columns = [f"{tool} {column}" for tool in TOOLS for column in ("reduction", "facts")]
    return _format_table(["Case", "Command", "Lines", "Tokens", *columns], rows)


def _format_losses(results: list[Result]) -> str:
    rows = []
    for result in results:
        for tool in TOOLS:
            lost_from_full, lost_from_truncated = (
                result.full_scores[tool].lost_facts,
                result.truncated_scores[tool].lost_facts,
            )
            lost_facts = lost_from_full or lost_from_truncated
            if lost_facts:
                examples = ", ".join(f"`{label}`" for label in lost_facts[:_MAX_LOST_FACT_EXAMPLES])
                rows.append(
                    [result.outputs.case.name, tool, str(len(lost_from_full)), str(len(lost_from_truncated)), examples]
                )
    return _format_table(["Case", "Tool", "Facts lost", "Within the limits", "For example"], rows)


def _get_full_scores(results: list[Result], tool: str) -> list[Score]:
    return [result.full_scores[tool] for result in results]


def _format_rows(title: str, get_scores: Callable[[str], list[Score]]) -> list[list[str]]:
    """Return a row of totals for each tool that has scores. `get_scores` takes the name of a tool."""
    rows = []
    for tool in TOOLS:
        if scores := get_scores(tool):
            totals = compute_totals(scores)
            size = [title, str(len(scores)), f"{sum(score.tokens_before for score in scores):,}"]
            percentages = [
                f"{fraction:.1%}" for fraction in (totals.reduction, totals.median_reduction, totals.facts_kept)
            ]
            rows.append([*size, tool, *percentages, str(totals.lossy_case_count), f"{totals.net_reduction:.1%}"])
    return rows


def _format_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    text_columns = {"Set", "Kind", "Tool", "Case", "Command", "For example"}
    alignment = ["---" if title in text_columns else "--:" for title in header]
    lines = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in (header, alignment, *rows))
    return "\n".join(f"| {line} |" for line in lines)
