"""The `name_pairer` kind."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from namt_core.training_data import TrainingData


@runtime_checkable
class NamePairer(Protocol):
    """Aligns source names with their translations in the training text."""

    def pair(self, data: TrainingData) -> NDArray:
        """Return the name pairs of `data.text` as an array of `namt_core.corpus.NAME_PAIR`.

        Records are sorted by `pair` and `source_start`, and must not overlap on either side.
        """
