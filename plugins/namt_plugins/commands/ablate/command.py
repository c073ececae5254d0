"""`namt ablate`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from namt_core.errors import NamtError
from namt_core.executor import open_executor
from namt_core.plugin import format_install_hint
from namt_core.progress import log
from namt_plugins.commands.ablate import report, tables
from namt_plugins.commands.ablate.api import format_dry_run, load_experiments, run_experiments
from namt_plugins.commands.ablate.results import Results
from namt_toolkit.cli_options import ExecutorOption, SchedulerOption, SetOption, ThreadsOption


def ablate(
    experiment: Annotated[
        list[Path], typer.Argument(help="The experiment's YAML file, or several.")
    ],
    out: Annotated[
        Path | None, typer.Option(help="The directory for tables and the report.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List what would run and what is cached.")
    ] = False,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="ROW", help="Run only this row and its parent. May be repeated."),
    ] = None,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="ROW", help="Leave out this row. May be repeated.")
    ] = None,
    scores: Annotated[
        Path | None,
        typer.Option(help="A directory for small scores files, updated after every run."),
    ] = None,
    overrides: SetOption = None,
    encoding: Annotated[str | None, typer.Option(help="Sets data.encoding.")] = None,
    threads: ThreadsOption = None,
    executor: ExecutorOption = "local",
    scheduler: SchedulerOption = None,
) -> None:
    """Train, score and compare the rows of an experiment."""
    changes = [*(overrides or ()), *([f"data.encoding={encoding!r}"] if encoding else [])]
    only, skip = only or [], skip or []
    if dry_run:
        print(*format_dry_run(load_experiments(experiment, changes, only, skip)), sep="\n")
        return
    if out is None:
        raise NamtError("Set an output directory with --out, or add --dry-run.")
    with open_executor(executor, scheduler, threads) as workers:
        all_results = run_experiments(
            experiment,
            out,
            overrides=changes,
            only=only,
            skip=skip,
            scores=scores,
            executor=workers,
        )
    for results in all_results:
        _print_results(results)
        directory = out / results.experiment if len(experiment) > 1 else out
        log.info("The report is %s", directory / "report.html")
    if not report.can_plot():
        log.warning(
            "The report has no plots, because matplotlib is not installed. %s",
            format_install_hint("namt[plot]"),
        )
    if failed := [f"'{row.name}'" for results in all_results for row in results.rows if row.error]:
        raise NamtError(f"These rows failed: {', '.join(failed)}. Fix them and run again.")


def _print_results(results: Results) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 1000  # Do not wrap rows in a file or a pipe.
    for test_set in results.signatures:
        for table in tables.iter_terminal_tables(results, test_set, console.width):
            console.print(table)
    console.print(tables.LEGEND)
    for statement, _, gain, *_, verdict in tables.build_claim_cells(results)[1:]:
        console.print(f"{statement}: {verdict}. {gain}")
