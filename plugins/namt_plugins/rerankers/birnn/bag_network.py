"""The paper's network, with the previous word and a bag of source words as input.

The bag excludes the source words aligned to the current and the previous target word.
"""

from typing import ClassVar, NamedTuple

from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding

from namt_plugins.rerankers.birnn import BirnnSettings
from namt_plugins.rerankers.birnn.batch import Sources, Steps
from namt_plugins.rerankers.birnn.network import Network

BAG_SCALE = 0.25
"""Scales the sum of about 20 embeddings, which would initially dominate the previous word."""


class Bags(NamedTuple):
    """Encoded source sentences."""

    vectors: Tensor
    """Embeddings [sentence, position, unit]. Zero for repeats, so that each word counts once."""
    same_word: Tensor
    """[sentence, position, position]: 1 where two positions hold the same word."""


class BagNetwork(Network):
    """A recurrent language model conditioned on the bag of source words."""

    features: ClassVar[dict[str, float]] = {"words": 0.1}

    def __init__(self, settings: BirnnSettings, source_size: int, target_counts: NDArray) -> None:
        super().__init__(settings, settings.cell, source_size, target_counts)

    def encode(self, sources: Sources) -> Bags:
        """Embed each distinct source word."""
        words = sources.tokens[:, 0]
        padded = words[sources.token_rows]
        same_word = padded[:, :, None] == padded[:, None, :]
        is_first = ~same_word.tril(-1).any(2)
        vectors = embedding(sources.token_rows, self.source(words))
        return Bags(vectors * (is_first[..., None] * BAG_SCALE), same_word.float())

    def compute_inputs(self, encoded: Bags, steps: Steps) -> Tensor:
        """Return the previous word's embedding plus the bag, [sentence, step, unit]."""
        translated = (steps.linked | steps.previous.linked).float()
        active = translated @ encoded.same_word == 0
        return self.target(steps.previous.words) + active.float() @ encoded.vectors

    def predict(self, encoded: Bags, steps: Steps, hidden: Tensor) -> Tensor:
        """Return word log-probabilities, [sentence, step, 1]."""
        return self.output(self.apply_dropout(hidden), steps.words)[..., None]
