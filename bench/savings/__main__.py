"""The command line: `python -m bench.savings`, after `pip install -e '.[bench]'`."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

from bench.savings import report
from bench.savings.cases import CASES, Case
from bench.savings.judging import Result, score_outputs
from bench.savings.running import Outputs, run_case
from bench.savings.workspace import Workspace


@click.command()
@click.option("--seed", default=1, show_default=True, help="The random seed for names, values and fault locations.")
@click.option("--only", default="", metavar="REGEX", help="Run the cases whose names match.")
@click.option("--save", type=click.Path(file_okay=False, path_type=Path), help="Write each case's outputs here.")
@click.option("--example", metavar="CASE", help="Print this case before and after cgsh, instead of the tables.")
def main(seed: int, only: str, save: Path | None, example: str | None) -> None:
    """Run real tools on generated projects, bare, through cgsh and through rtk, and print Markdown tables."""
    cases = _select_cases(only, example)
    if not cases:
        raise click.UsageError(f"no case matches; the cases are: {', '.join(case.name for case in CASES)}")
    results: list[Result] = []
    with tempfile.TemporaryDirectory() as home:
        workspace = Workspace(Path(home).resolve())
        for case in _select_runnable_cases(cases, workspace):
            click.echo(case.name, err=True)
            outputs = run_case(case, workspace, seed)
            if save:
                _save_outputs(outputs, save)
            result = score_outputs(outputs)
            if result.full_scores["cgsh"].fact_count:
                results.append(result)
            else:
                click.echo(f"Skipped {case.name}: the tool printed none of the planted facts; see --save.\n")
    if not results:
        raise click.ClickException("no case could run")
    if example:
        click.echo(report.format_example(results[0]))
    else:
        click.echo(report.format_tables(results))


def _select_cases(name_pattern: str, example: str | None) -> list[Case]:
    """Return the case named `example` if that is given, and otherwise the cases that match `name_pattern`."""
    if example:
        return [case for case in CASES if case.name == example]
    try:
        return [case for case in CASES if re.search(name_pattern, case.name)]
    except re.PatternError as error:
        raise click.BadParameter(str(error), param_hint="--only") from error


def _select_runnable_cases(cases: list[Case], workspace: Workspace) -> Iterator[Case]:
    """Install the npm tools if needed, and yield the `cases` whose required programs exist. Report the others."""
    for program in ("cgsh", "cg-run", "rtk"):
        if not workspace.has_program(program):
            raise click.ClickException(f"{program} is missing; run: pip install -e '.[bench]'")
    if workspace.has_program("npm") and any("npm" in case.required_programs for case in cases):
        workspace.install_npm_tools()
    for case in cases:
        missing_programs = [program for program in case.required_programs if not workspace.has_program(program)]
        if missing_programs:
            click.echo(f"Skipped {case.name}: {' and '.join(missing_programs)} not found.\n")
        else:
            yield case


def _save_outputs(outputs: Outputs, directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    for name, run in {"bare": outputs.bare, "cgsh": outputs.cgsh, "rtk": outputs.rtk}.items():
        (directory / f"{outputs.case.name}.{name}.txt").write_bytes(run.output.encode())


if __name__ == "__main__":
    main()
