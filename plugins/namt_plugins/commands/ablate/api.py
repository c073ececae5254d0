"""Runs experiments seed by seed, so that a stopped run has every row."""

import os
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

from namt_core.cancellation import open_thread_group
from namt_core.errors import NamtError, format_suggestion
from namt_core.executor import Executor, create_executor
from namt_core.training.stage_cache import Stage, StageCache
from namt_plugins.commands.ablate.experiment import Experiment, Row, load_experiment
from namt_plugins.commands.ablate.recorder import Recorder
from namt_plugins.commands.ablate.results import Results
from namt_plugins.commands.ablate.runner import Run, Runner

StrPath = str | os.PathLike[str]


class _Job(NamedTuple):
    runner: Runner
    row: Row
    seed: int


def run_experiments(
    paths: Sequence[StrPath],
    out: StrPath,
    *,
    overrides: Sequence[str] = (),
    only: Sequence[str] = (),
    skip: Sequence[str] = (),
    scores: StrPath | None = None,
    executor: Executor | None = None,
) -> list[Results]:
    """Train, score and compare the rows of experiments. A failed row has its `error` set.

    Args:
        paths: The experiments' YAML files.
        out: The directory for tables and the report. With several experiments, each gets a
            subdirectory named after its file.
        overrides: `key=value` changes to every row, as for `--set`.
        only: If not empty, the titles of the rows to run, with their parents.
        skip: The titles of rows to leave out of any experiment that has them.
        scores: A directory in which each experiment's scores file is updated after every run.
        executor: By default, local processes.
    """
    if scores and only:
        raise NamtError("--only would remove the other rows from --scores. Use --skip.")
    executor = executor or create_executor()
    experiments = load_experiments(paths, overrides, only, skip)
    runners = [Runner(experiment, StageCache(), executor) for experiment in experiments]
    recorders = {
        runner: Recorder(
            runner,
            Path(out, runner.experiment.name) if len(paths) > 1 else Path(out),
            Path(scores) if scores else None,
            skip,
        )
        for runner in runners
    }
    try:
        with closing(_run_jobs(runners, executor)) as runs:
            for runner, run in runs:
                recorders[runner].add_run(run)
        for recorder in recorders.values():
            recorder.save_scores()
    finally:
        # An interrupted experiment still reports the runs that it finished.
        results = [recorder.write_report() for recorder in recorders.values()]
    return results


def load_experiments(
    paths: Sequence[StrPath], overrides: Sequence[str], only: Sequence[str], skip: Sequence[str]
) -> list[Experiment]:
    """Load and validate every experiment. Arguments are as for `run_experiments`."""
    if only and len(paths) > 1:
        raise NamtError("--only takes one experiment. Run each separately.")
    for name, file_count in Counter(Path(path).stem for path in paths).items():
        if file_count > 1:
            raise NamtError(f"{file_count} experiments are called '{name}'. Rename their files.")
    experiments = [load_experiment(Path(path), overrides) for path in paths]
    titles = [title for experiment in experiments for title in experiment.rows]
    for title in skip:
        if title not in titles:
            raise NamtError(f"There is no row '{title}'. {format_suggestion(title, titles)}")
    selected = [(e.select_rows(only) if only else e).remove_rows(skip) for e in experiments]
    if not any(experiment.rows for experiment in selected):
        raise NamtError("--skip leaves no row to run. Skip fewer rows.")
    return [experiment for experiment in selected if experiment.rows]


def format_dry_run(experiments: Sequence[Experiment]) -> Iterator[str]:
    """Yield lines that list the stages of each run as missing, shared or cached."""
    stage_cache, executor = StageCache(), create_executor()
    runners = [Runner(experiment, stage_cache, executor) for experiment in experiments]
    scheduled_keys: set[str] = set()
    for runner, row, seed in (job for jobs in _iter_rounds(runners) for job in jobs):
        stages: list[Stage] = runner.plan_warm_start(row, seed)
        is_plannable = not stages or stage_cache.has_stage(stages[-1])
        missing = [stage for stage in stages if not stage_cache.has_stage(stage)]
        if is_plannable:
            plan = runner.plan_run(row, seed)
            stages, missing = plan.stages, plan.list_missing_stages(stage_cache)
        groups = {
            "will run": [stage for stage in missing if stage.key not in scheduled_keys],
            "shared with a run above": [stage for stage in missing if stage.key in scheduled_keys],
            "cached": [stage for stage in stages if stage_cache.has_stage(stage)],
        }
        scheduled_keys |= {stage.key for stage in missing}
        prefix = f"{runner.experiment.name}: " if len(runners) > 1 else ""
        yield f"{prefix}{row.name} (seed {seed})"
        for label, group in groups.items():
            if group:
                yield f"  {label}: {', '.join(stage.name for stage in group)}"
        if not is_plannable:
            yield "  then the row's own stages, which depend on those starting weights"
    yield f"Stages to run: {len(scheduled_keys)}"


def _iter_rounds(runners: Sequence[Runner]) -> Iterator[list[_Job]]:
    """Yield the jobs of every row's first seed, then of every row's second seed, and so on."""
    rows = [(runner, row) for runner in runners for row in runner.experiment.rows.values()]
    rounds = (
        [_Job(runner, row, row.seeds[index]) for runner, row in rows if index < len(row.seeds)]
        for index in count()
    )
    return takewhile(bool, rounds)


def _run_jobs(
    runners: Sequence[Runner], executor: Executor
) -> Generator[tuple[Runner, Run], None, None]:
    """Yield each finished run. The later seeds of a failed row are skipped.

    On a cluster the first job runs alone, because the others share its stages. The other jobs of
    a round run concurrently.
    """
    failed: set[tuple[Runner, str]] = set()

    def run_job(job: _Job) -> tuple[Runner, Run]:
        run = job.runner.run_row(job.row, job.seed)
        if run.error:
            failed.add((job.runner, run.row))
        return job.runner, run

    for index, round_jobs in enumerate(_iter_rounds(runners)):
        jobs = [job for job in round_jobs if (job.runner, job.row.name) not in failed]
        if index == 0:
            yield run_job(jobs.pop(0))
        if not executor.is_cluster or not jobs:
            yield from map(run_job, jobs)
            continue
        with open_thread_group(len(jobs)) as start:
            for future in [start(run_job, job) for job in jobs]:
                yield future.result()
