"""The `aligner` kind."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from namt_core.corpus import Links
    from namt_core.ragged import Ragged
    from namt_core.training_data import TrainingData


@runtime_checkable
class Aligner(Protocol):
    """Computes the word alignment of the training text."""

    def align(self, source: Ragged, target: Ragged, data: TrainingData) -> Links:
        """Align the words of each sentence pair.

        Args:
            source: One row of int32 word ids per pair, from `data.text.source.vocabulary`.
            target: The same for the target side.
            data: The training data and resources.

        Returns:
            For each pair, sorted int16 (source position, target position) rows.
        """
