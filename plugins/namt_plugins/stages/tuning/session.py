"""Tune set decoding and the optimization loop shared by all tuning steps."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from namt_core.corpus import EvaluationSet
from namt_core.executor import Executor
from namt_core.hypotheses import Hypotheses
from namt_core.model import Model
from namt_core.progress import log
from namt_core.tuning.lists import Lists
from namt_core.weights import Weights
from namt_plugins.stages.tuning.nbest_accumulator import NbestAccumulator
from namt_plugins.stages.tuning.objective import Objective
from namt_plugins.stages.tuning.tune_documents import list_tuning_items, prepare_tune_documents
from namt_toolkit.atomic_files import replace_atomically
from namt_toolkit.stage_sharing.documents import DOCUMENTS_SLOT, load_documents

_SENTENCES_PER_TASK = 16


class Trial(NamedTuple):
    """Weights and the summed metric statistics of the output decoded with them."""

    weights: Weights
    totals: NDArray


@dataclass
class _Checkpoint:
    accumulator: NbestAccumulator
    best: Trial
    iteration: int = 0
    passes_without_gain: int = 0
    discount: float = 0.0
    """Subtracted from the score of `best`."""


class TuningSession:
    """The state of one tuning step. The tune set is tokenized and tagged once."""

    def __init__(
        self,
        name: str,
        model: Model,
        tune_set: EvaluationSet,
        executor: Executor,
        checkpoint_directory: Path,
    ) -> None:
        self.name, self.model, self.executor = name, model, executor
        self.settings = model.config.tuning
        self.documents = (
            load_documents(model.directories[DOCUMENTS_SLOT], model)
            if DOCUMENTS_SLOT in model.directories
            else prepare_tune_documents(tune_set, model)
        )
        self.items = list_tuning_items(tune_set, self.documents)
        self._checkpoint_path = checkpoint_directory / "progress.pickle"
        self._nbest_size = self.settings.size
        self.objective = Objective(self.settings, tune_set.references)
        self.accumulator = NbestAccumulator(len(self.items))

    def fill_missing_weights(self, weights: Weights) -> Weights:
        """Return `weights` with missing features set to their initial values."""
        return self.model.engine.create_searcher(weights).weights

    def search(
        self, weights: Weights, nbest_size: int, indices: Sequence[int], explain: bool = True
    ) -> Iterator[Hypotheses]:
        """Yield an n-best list for each item in `indices`, in order, without accumulating it."""
        searcher, documents, items = (
            self.model.engine.create_searcher(weights),
            self.documents,
            self.items,
        )

        def search_item(index: int) -> Hypotheses:
            item = items[index]
            return searcher.search(
                documents[item.document_index], item.sentence, nbest_size, explain
            )

        description = f"Tuning {self.name} weights"
        return self.executor.map_threads(search_item, indices, description, _SENTENCES_PER_TASK)

    def decode_items(
        self, weights: Weights, nbest_size: int = 0, item_indices: Sequence[int] | None = None
    ) -> Trial:
        """Decode the tune set and accumulate the n-best lists.

        Args:
            weights: Weights to decode with.
            nbest_size: List size, or 0 for the current iteration's default.
            item_indices: Items to decode, or None for all.
        """
        indices = range(len(self.items)) if item_indices is None else item_indices
        nbest_lists = self.search(weights, nbest_size or self._nbest_size, indices)
        best_statistics = [
            self.add_nbest(index, hypotheses)
            for index, hypotheses in zip(indices, nbest_lists, strict=True)
        ]
        return Trial(weights, np.sum(best_statistics, axis=0, dtype=float))

    def add_nbest(self, index: int, hypotheses: Hypotheses) -> NDArray:
        """Accumulate the list of item `index`. Return the statistics of its first hypothesis."""
        self.accumulator.feature_names = hypotheses.feature_names
        return self.accumulator.sentences[index].merge_nbest(
            hypotheses, partial(self._compute_statistics, index, hypotheses)
        )

    def _compute_statistics(self, index: int, hypotheses: Hypotheses, rows: list[int]) -> NDArray:
        texts = [hypotheses.get_text(row, self.model.writer) for row in rows]
        return self.objective.statistics(texts, self.items[index].reference)

    def propose_weights(
        self, lists: Lists, weights: dict[str, float], free_names: Sequence[str], rng: Generator
    ) -> dict[str, float]:
        """Run the tuner once on `lists`, whose columns are `free_names`, and return all weights."""
        assert self.settings.tuner is not None
        start = np.array([weights[name] for name in free_names], float)
        tuned = self.settings.tuner.create().tune(lists, start, rng, self.executor)
        return weights | dict(zip(free_names, tuned.tolist(), strict=True))

    def score(self, trial: Trial) -> float:
        """Return the objective value of `trial`. Higher is better."""
        return float(self.objective.score(trial.totals))

    def log_trial(self, label: str, trial: Trial) -> None:
        """Log the metric scores of `trial` under `label`."""
        log.info(
            "Tuning %s weights, %s: %s", self.name, label, self.objective.describe(trial.totals)
        )

    def optimize_weights(
        self,
        run_initial_trial: Callable[[], Trial],
        run_trial: Callable[[Weights, Generator], Trial | None],
        iterations: int,
        resumable: bool = True,
        in_sample_bias: float = 0.0,
    ) -> Weights:
        """Run trials until convergence and return the best weights.

        Args:
            run_initial_trial: Evaluates the initial weights. Not called when resuming.
            run_trial: Proposes and evaluates new weights from the best so far. Returns None to
                stop.
            iterations: Maximum number of calls to `run_trial`.
            resumable: Whether to load an existing checkpoint and save one before each iteration.
            in_sample_bias: The fraction of the initial trial's score to discount, if that score
                is in-sample and the later ones are held out.
        """
        if resumable and self._checkpoint_path.exists():
            state = pickle.loads(self._checkpoint_path.read_bytes())
            self.accumulator = state.accumulator
            self.log_trial(f"resumed after pass {state.iteration}", state.best)
        else:
            state = _Checkpoint(self.accumulator, run_initial_trial())
            state.discount = in_sample_bias * abs(self.score(state.best))
            self.log_trial("start", state.best)
        while state.iteration < iterations and state.passes_without_gain < self.settings.patience:
            if resumable:
                self._save_checkpoint(state)
            state.iteration += 1
            # The tuner never reads the last iteration's lists, so 1-best is enough.
            self._nbest_size = 1 if state.iteration == iterations else self.settings.size
            rng = np.random.default_rng([self.settings.seed, state.iteration])
            if (trial := run_trial(state.best.weights, rng)) is None:
                break
            self.log_trial(f"pass {state.iteration}", trial)
            gain = self.score(trial) - self.score(state.best) + state.discount
            has_improved = gain >= self.settings.min_gain
            state.passes_without_gain = 0 if has_improved else state.passes_without_gain + 1
            if gain > 0:
                state.best, state.discount = trial, 0.0
        self.log_trial("kept", state.best)
        return state.best.weights

    def _save_checkpoint(self, state: _Checkpoint) -> None:
        self._checkpoint_path.parent.mkdir(parents=True, exist_ok=True)
        with (
            replace_atomically(self._checkpoint_path) as temporary_path,
            temporary_path.open("wb") as file,
        ):
            pickle.dump(state, file)
