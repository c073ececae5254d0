"""Runs one row of an experiment with one seed, through the stage cache."""

import json
import traceback
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from namt_core.config.fields import InputFile
from namt_core.config.schema import Config
from namt_core.errors import NamtError
from namt_core.executor import Executor
from namt_core.progress import log
from namt_core.training import plan_stages, train
from namt_core.training.stage_cache import Stage, StageCache
from namt_core.weights import WEIGHTS_FILE
from namt_plugins.commands.ablate.experiment import Experiment, Row, update_tuning
from namt_plugins.commands.ablate.provenance import hash_data_files
from namt_plugins.commands.ablate.results import StageTime
from namt_plugins.commands.ablate.stages import STATISTICS_FILE, RunPlan, plan_run, read_output
from namt_toolkit.corpora.evaluation_sets import read_evaluation_set


@dataclass
class Run:
    """The translations and provenance of one row with one seed, or its error."""

    row: str
    seed: int
    outputs: dict[str, list[str]] = field(default_factory=dict)
    """By test set."""
    statistics: dict[str, dict[str, NDArray]] = field(default_factory=dict)
    """By test set, then by metric title: shape (line_count, statistic_count)."""
    stages: list[StageTime] = field(default_factory=list)
    weights: dict[str, dict[str, float]] = field(default_factory=dict)
    data_hashes: dict[str, str] = field(default_factory=dict)
    start_weights: Path | None = None
    """With `warm_start`, the file that tuning started from."""
    error: str | None = None


class Runner:
    """Trains, translates and scores the rows of an experiment."""

    def __init__(self, experiment: Experiment, stage_cache: StageCache, executor: Executor) -> None:
        self.experiment, self.stage_cache, self.executor = experiment, stage_cache, executor
        self.tests = {
            name: read_evaluation_set(spec, experiment.base)
            for name, spec in experiment.tests.items()
        }

    def plan_warm_start(self, row: Row, seed: int) -> list[Stage]:
        """Return the stages of the weights that `row` starts from, the dense tuning last, or []."""
        config = _get_start_config(row, seed)
        return list(plan_stages(config).values()) if config else []

    def plan_run(self, row: Row, seed: int) -> RunPlan:
        """Return the plan of `row`. The stages of `plan_warm_start` must be cached."""
        config = row.get_seeded_config(seed)
        if start_stages := self.plan_warm_start(row, seed):
            path = self.stage_cache.get_directory(start_stages[-1]) / WEIGHTS_FILE
            config = update_tuning(config, start=InputFile(path))
        search_config = row.config if row.training_config else None
        return plan_run(self.experiment, config, self.tests, self.stage_cache, search_config)

    def run_row(self, row: Row, seed: int) -> Run:
        """Run `row` with `seed`. A failure is logged and returned in `Run.error`."""
        try:
            return self._run_stages(row, seed)
        except Exception as error:
            message = str(error) if isinstance(error, NamtError) else traceback.format_exc()
            log.error("The row '%s' failed: %s", row.name, message)
            return Run(row.name, seed, error=message)

    def _run_stages(self, row: Row, seed: int) -> Run:
        run, stage_cache = Run(row.name, seed), self.stage_cache
        run.data_hashes = hash_data_files(self.experiment, row)
        start_stages = self.plan_warm_start(row, seed)
        missing = {stage.key for stage in start_stages if not stage_cache.has_stage(stage)}
        if start_config := _get_start_config(row, seed):
            if start_stages[-1].key in missing:
                log.info("Starting weights of row '%s', seed %d", row.name, seed)
                train(start_config, stage_cache, self.executor)
            run.start_weights = stage_cache.run(start_stages[-1], self.executor) / WEIGHTS_FILE
        plan = self.plan_run(row, seed)
        if row_missing := plan.list_missing_stages(stage_cache):
            log.info("Row '%s', seed %d", row.name, seed)
            missing |= {stage.key for stage in row_missing}
        if not all(map(stage_cache.has_stage, plan.translations.values())):
            # Train first, so that the training time is not attributed to translation.
            train(plan.config, stage_cache, self.executor)
        stage_cache.run_all(plan.translations, self.executor)
        stage_cache.run_all(plan.scorings, self.executor)
        run.stages = [
            StageTime(
                stage.name, stage.key, stage_cache.get_duration(stage), stage.key not in missing
            )
            for stage in (*start_stages, *plan.stages)
            if stage_cache.has_stage(stage)
        ]
        for name in self.tests:
            directory = stage_cache.get_directory(plan.translations[name])
            run.outputs[name] = read_output(directory)
            run.weights = json.loads((directory / WEIGHTS_FILE).read_bytes())
            with np.load(
                stage_cache.get_directory(plan.scorings[name]) / STATISTICS_FILE
            ) as arrays:
                run.statistics[name] = dict(
                    zip(self.experiment.metrics, arrays.values(), strict=True)
                )
        return run


def _get_start_config(row: Row, seed: int) -> Config | None:
    return row.start_config and update_tuning(row.start_config, seed=seed)
