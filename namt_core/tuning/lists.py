"""The `Tuner` protocol and the n-best lists that it optimizes on."""

from dataclasses import dataclass, replace
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from namt_core.contracts import Metric
from namt_core.executor import Executor
from namt_core.ragged import compute_offsets, concatenate_ranges


@dataclass(frozen=True, eq=False)
class Lists:
    """The merged n-best lists of a tune set, with one row per hypothesis."""

    offsets: NDArray
    """int[sentence_count + 1]: sentence s has rows [offsets[s], offsets[s + 1]), at least one."""
    features: Any
    """[row_count, weight_count]: a NumPy array, or a SciPy CSR matrix for sparse features."""
    fixed: NDArray
    """float[row_count]: the score from the weights that are not being tuned."""
    statistics: NDArray
    """[row_count, statistic_count]: the sufficient statistics of `metric`."""
    metric: Metric
    """The objective, oriented so that higher is better."""
    lengths: NDArray | None = None
    """[row_count]: output lengths, set if length is tuned separately and `gains` must ignore it."""

    def __len__(self) -> int:
        """The number of sentences."""
        return len(self.offsets) - 1

    def compute_scores(self, weights: NDArray) -> NDArray:
        """Return float[row_count]: the model score of each hypothesis under `weights`."""
        if isinstance(self.features, np.ndarray):
            # BLAS may round differently with another number of threads.
            return self.fixed + np.einsum("ij,j->i", self.features, weights)
        return self.fixed + self.features @ weights

    def select_best_rows(self, scores: NDArray) -> NDArray:
        """Return each sentence's highest-scoring row index. Ties go to the first row."""
        starts = self.offsets[:-1]
        best_rows = np.flatnonzero(
            scores == self.expand_per_row(np.maximum.reduceat(scores, starts))
        )
        return best_rows[np.searchsorted(best_rows, starts)]

    def totals(self, weights: NDArray) -> NDArray:
        """Return the summed statistics of the 1-best hypotheses under `weights`."""
        return self.statistics[self.select_best_rows(self.compute_scores(weights))].sum(
            axis=0, dtype=float
        )

    def quality(self, weights: NDArray) -> float:
        """Return the corpus-level metric score of the 1-best hypotheses under `weights`."""
        return float(self.metric.score(self.totals(weights)))

    def gains(self, weights: NDArray) -> NDArray:
        """Return float[row_count]: each hypothesis's effect on the corpus score, standardized.

        The other sentences keep their 1-best hypotheses under `weights`. Unlike a sentence-level
        score, this applies a brevity penalty only if the whole output is too short.
        """
        best_statistics = self.statistics[
            self.select_best_rows(self.compute_scores(weights))
        ].astype(float)
        background = self.expand_per_row(best_statistics.sum(axis=0) - best_statistics)
        gains = self.center_rows(self.metric.score(background + self.statistics))
        if self.lengths is not None and (lengths := self.center_rows(self.lengths)).any():
            gains -= lengths * (gains * lengths).sum() / (lengths * lengths).sum()
        return gains / max(gains.std(), 1e-12)

    def center_rows(self, values: NDArray) -> NDArray:
        """Subtract from each row of `values` the mean of its sentence's rows."""
        sums = np.add.reduceat(values, self.offsets[:-1], dtype=float)
        return values - self.expand_per_row((sums.T / np.diff(self.offsets)).T)

    def expand_per_row(self, values: NDArray) -> NDArray:
        """Repeat `values[s]` for each row of sentence s."""
        return np.repeat(values, np.diff(self.offsets), axis=0)

    def take(self, sentences: NDArray) -> "Lists":
        """Return the lists of the sentence indices `sentences`."""
        sizes = np.diff(self.offsets)[sentences]
        rows = concatenate_ranges(self.offsets[sentences], sizes)
        return replace(
            self,
            offsets=compute_offsets(sizes),
            features=self.features[rows],
            fixed=self.fixed[rows],
            statistics=self.statistics[rows],
            lengths=None if self.lengths is None else self.lengths[rows],
        )


@runtime_checkable
class Tuner(Protocol):
    """Optimizes feature weights on fixed n-best lists."""

    handles_sparse: bool
    """Whether it accepts a sparse feature matrix with thousands of columns."""

    def tune(self, lists: Lists, start: NDArray, rng: Generator, executor: Executor) -> NDArray:
        """Optimize `lists.metric`.

        Args:
            lists: The n-best lists accumulated so far.
            start: float[weight_count]: the current weights. It must not be modified.
            rng: The only source of randomness to use.
            executor: For parallel work. The result must not depend on its worker count.

        Returns:
            float[weight_count]: the new weights, close enough to `start` that `lists` still
            approximates the output of search.
        """
