"""The n-best list of a sentence, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from namt_core.batches import Firings
from namt_core.ragged import Ragged
from namt_core.text import Word


@dataclass(frozen=True, eq=False)
class Hypotheses:
    """Distinct translations of one sentence, by descending score."""

    word_list: Sequence[Word]
    """The words that occur in this list."""
    word_ids: Ragged
    """For each hypothesis, its output as indices into `word_list`."""
    links: Ragged
    """For each hypothesis, (source token index, target word index) rows."""
    scores: NDArray
    """float[hypothesis_count]: the model scores."""
    feature_names: tuple[str, ...]
    features: NDArray
    """float[hypothesis_count, len(feature_names)]: the dense feature values."""
    sparse: dict[str, Firings] = field(default_factory=dict)
    """Sparse values by feature function name. `Firings.rows` are hypothesis indices."""
    proposals: Ragged | None = None
    """For each hypothesis, (index in `Sentence.proposals`, start word, end word) rows."""

    def __len__(self) -> int:
        return len(self.scores)

    def words(self, index: int) -> list[Word]:
        """Return the output words of hypothesis `index`."""
        word_list = self.word_list
        return [word_list[word] for word in self.word_ids.row(index).tolist()]

    def get_text(self, index: int, writer: Any = None) -> str:
        """Return hypothesis `index` as the model's `writer` writes it, or else as tokens."""
        words = self.words(index)
        return "".join(writer.write(words)).strip() if writer else " ".join(w.text for w in words)

    def take(self, order: NDArray) -> "Hypotheses":
        """Return the hypotheses at the indices `order`, which must be distinct."""
        new_row = np.full(len(self), -1)
        new_row[order] = np.arange(len(order))
        sparse = {}
        for name, (rows, keys, values) in self.sparse.items():
            keep_mask = new_row[rows] >= 0
            sparse[name] = Firings(new_row[rows][keep_mask], keys[keep_mask], values[keep_mask])
        return replace(
            self,
            word_ids=self.word_ids.take(order),
            links=self.links.take(order),
            scores=self.scores[order],
            features=self.features[order],
            sparse=sparse,
            proposals=self.proposals and self.proposals.take(order),
        )
