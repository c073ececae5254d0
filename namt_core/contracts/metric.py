"""The `metric` kind."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from namt_core.corpus import Reference


@runtime_checkable
class Metric(Protocol):
    """A corpus-level metric with additive sufficient statistics.

    `namt_core.metrics` defines optional protocols for signatures, details and corpus-level setup.
    """

    higher_is_better: bool
    """False for an error rate such as TER."""

    def statistics(self, hypotheses: Sequence[str], reference: Reference) -> NDArray:
        """Return [len(hypotheses), statistic_count] statistics that can be summed over lines.

        `hypotheses` are alternative detokenized translations of the line that `reference` belongs
        to. Each row must depend only on its own hypothesis.
        """

    def score(self, totals: NDArray) -> NDArray:
        """Map summed statistics of shape [..., statistic_count] to scores of shape [...].

        Scores must be finite, even if all statistics are 0.
        """
