"""Scores each row, compares it with its parent, and decides the claims."""

from functools import cache
from statistics import stdev
from typing import Any

import numpy as np
from numpy.typing import NDArray

from namt_core.corpus import EvaluationSet
from namt_core.metrics import create_metric
from namt_plugins.commands.ablate import browser, provenance
from namt_plugins.commands.ablate.claims import decide_verdict
from namt_plugins.commands.ablate.experiment import Experiment
from namt_plugins.commands.ablate.results import (
    POOLED,
    ClaimResult,
    Gain,
    Results,
    RowResult,
    Score,
)
from namt_plugins.commands.ablate.runner import Run
from namt_plugins.commands.ablate.schema import ClaimSettings
from namt_plugins.commands.ablate.uncertainty import compare_systems, estimate_score, sum_by_unit
from namt_toolkit.corpora.document_ids import iter_document_ranges
from namt_toolkit.evaluation.metric_reporting import get_signature

_RowSeeds = tuple[str, tuple[int, ...]]
"""A row's title and some of its finished seeds."""


class RowComparator:
    """Collects the runs of an experiment in any order, and builds results from those it has."""

    def __init__(self, experiment: Experiment, tests: dict[str, EvaluationSet]) -> None:
        self.experiment, self.tests = experiment, tests
        uses = experiment.metrics.items()
        # `Metric.score` depends on the statistics alone, so one instance serves every set.
        references = next(iter(tests.values())).references
        self.metrics = {title: create_metric(use, references) for title, use in uses}
        self._signatures = {
            name: {title: get_signature(use, test.references) for title, use in uses}
            for name, test in tests.items()
        }
        if len(tests) > 1:
            self._signatures[POOLED] = dict.fromkeys(self.metrics, " + ".join(tests))
        self._runs: dict[str, dict[int, Run]] = {name: {} for name in experiment.rows}
        self._errors: dict[str, str] = {}
        self._get_estimate, self._get_gain = cache(self._estimate_row), cache(self._compare_rows)

    def add_run(self, run: Run) -> None:
        """Record `run`. If it failed, its whole row counts as failed."""
        if run.error:
            self._errors.setdefault(run.row, run.error)
        else:
            self._runs[run.row][run.seed] = run

    def build_results(self) -> Results:
        """Return the results of the rows that have a finished or a failed run."""
        names = [name for name, runs in self._runs.items() if runs or name in self._errors]
        return Results(
            self.experiment.name,
            provenance.get_versions(),
            {title: metric.higher_is_better for title, metric in self.metrics.items()},
            self._signatures,
            list(map(self._build_row_result, names)),
            [self._decide_claim(*item) for item in self.experiment.claims.items()],
        )

    def build_views(self) -> list[dict[str, Any]]:
        """Return the sentence browser's data for each test set, from each row's first seed."""
        title, metric = next(iter(self.metrics.items()))
        first_runs = {
            name: runs[seeds[0]]
            for name, runs in self._runs.items()
            if (seeds := self._list_seeds(name))
        }
        views = []
        for test_set, test in self.tests.items():
            views.append(browser.build_test_set_view(test_set, test))
            for name, run in first_runs.items():
                parent, gains = self.experiment.rows[name].parent, []
                if parent in first_runs:
                    before, after = (
                        r.statistics[test_set][title] for r in (first_runs[parent], run)
                    )
                    gains = browser.compute_line_gains(metric, before, after)
                output = browser.build_output_view(test, run.outputs[test_set])
                views[-1]["rows"].append({"name": name, "parent": parent, "gains": gains, **output})
        return views

    def _list_seeds(self, row: str | None) -> tuple[int, ...]:
        """Return the finished seeds of `row`, or none if it failed or is not selected."""
        if row not in self._runs or row in self._errors:
            return ()
        return tuple(seed for seed in self.experiment.rows[row].seeds if seed in self._runs[row])

    def _build_row_result(self, name: str) -> RowResult:
        row, runs = self.experiment.rows[name], self._runs[name].values()
        result = provenance.create_row_result(self.experiment, row)
        result.error, seeds = self._errors.get(name), self._list_seeds(name)
        result.seeds = list(seeds)
        if not seeds:
            return result
        first_run = self._runs[name][seeds[0]]
        result.data_hashes, result.weights = first_run.data_hashes, first_run.weights
        # A stage that several seeds share counts once, as its first run saw it.
        for stage in (stage for run in runs for stage in run.stages):
            if all(stage.key != earlier.key for earlier in result.stages):
                result.stages.append(stage)
        pair = self._pair_seeds(row.parent, name)
        for test_set in self._signatures:
            result.scores[test_set] = {
                title: Score(
                    *self._get_estimate((name, seeds), test_set, title),
                    pair and self._get_gain(*pair, test_set, title),
                )
                for title in self.metrics
            }
        return result

    def _decide_claim(self, statement: str, claim: ClaimSettings) -> ClaimResult:
        assert claim.against and claim.metric
        fields = statement, claim.row, claim.against, claim.metric, claim.reported
        if not (pair := self._pair_seeds(claim.against, claim.row)):
            return ClaimResult(*fields)
        gain = self._get_gain(*pair, list(self._signatures)[-1], claim.metric)
        is_higher_better = self.metrics[claim.metric].higher_is_better
        bounds = (gain.low, gain.high) if is_higher_better else (-gain.high, -gain.low)
        seed_count = min(len(seeds) for _, seeds in pair)
        return ClaimResult(*fields, decide_verdict(claim, *bounds), gain, seed_count)

    def _pair_seeds(self, baseline: str | None, system: str) -> tuple[_RowSeeds, _RowSeeds] | None:
        """Return the runs to compare. Rows with the same seeds use those that both finished."""
        before, after, rows = (
            self._list_seeds(baseline),
            self._list_seeds(system),
            self.experiment.rows,
        )
        if baseline is None or not before or not after:
            return None
        if rows[baseline].seeds == rows[system].seeds:
            before = after = tuple(seed for seed in after if seed in before)
        return ((baseline, before), (system, after)) if after else None

    def _estimate_row(
        self, row: _RowSeeds, test_set: str, title: str
    ) -> tuple[float, float, float, list[float], float | None]:
        statistics, metric = self._stack_units(row, test_set, title), self.metrics[title]
        by_seed = metric.score(statistics.sum(axis=1)).tolist()
        spread = stdev(by_seed) if len(by_seed) > 1 else None
        return *estimate_score(metric, statistics), by_seed, spread

    def _compare_rows(
        self, baseline: _RowSeeds, system: _RowSeeds, test_set: str, title: str
    ) -> Gain:
        before, after = (self._stack_units(row, test_set, title) for row in (baseline, system))
        return Gain(*compare_systems(self.metrics[title], before, after))

    def _stack_units(self, row: _RowSeeds, test_set: str, title: str) -> NDArray:
        """Return float[seed, unit, statistic]."""
        if test_set == POOLED:
            return np.concatenate([self._stack_units(row, s, title) for s in self.tests], axis=1)
        (name, seeds), test = row, self.tests[test_set]
        lines = np.stack([self._runs[name][seed].statistics[test_set][title] for seed in seeds])
        documents = iter_document_ranges(test.documents, len(test.source))
        return sum_by_unit(lines, [line_range.start for line_range in documents])
