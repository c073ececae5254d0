"""A network that predicts a source position, then a word from the window around it.

The bag-of-words network leaves word choice and order to the decoder's features. This network
scores both.
"""

from typing import ClassVar, NamedTuple

import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import embedding, logsigmoid

from namt_core.vocabulary import END
from namt_plugins.rerankers.birnn import JointLstmSettings
from namt_plugins.rerankers.birnn.batch import Sources, Steps
from namt_plugins.rerankers.birnn.cells import tanh
from namt_plugins.rerankers.birnn.network import Network
from namt_plugins.rerankers.birnn.pairs import CHARACTER_BUCKETS

KEY_SIZE = 64
MAX_JUMP = 8
"""Longer jumps are clamped to this distance."""
COVERAGE_STATES = 4
"""Combinations of whether a position and its predecessor are covered."""
JUMP_KINDS = (2 * MAX_JUMP + 1) * COVERAGE_STATES
ROW_MULTIPLE = 128


class Contexts(NamedTuple):
    """Encoded source sentences."""

    sources: Sources
    vectors: Tensor
    """[token, unit]: each token's encoding within its window."""
    keys: Tensor
    """[sentence, position, unit]: attention keys for predicting the position."""
    link_odds: Tensor
    """[sentence, position]: the log-odds that the position is aligned."""

    def gather_vectors(self, source_positions: Tensor) -> Tensor:
        """Return the context vectors at `source_positions` [sentence, step]."""
        return embedding(self.sources.token_rows.gather(1, source_positions), self.vectors)


class JointNetwork(Network):
    """An LSTM that scores target words, reordering and source coverage."""

    features: ClassVar[dict[str, float]] = {"words": 0.2, "order": 0.1, "coverage": 0.1}

    def __init__(
        self, settings: JointLstmSettings, source_size: int, target_counts: NDArray
    ) -> None:
        super().__init__(settings, "lstm", source_size + 2 * CHARACTER_BUCKETS, target_counts)
        self.radius = settings.window
        tables = torch.tensor([0, source_size, source_size + CHARACTER_BUCKETS])
        self.register_buffer("embedding_offsets", tables, persistent=False)
        self.window = nn.Linear((2 * self.radius + 1) * self.size, self.size)
        self.keys = nn.Linear(self.size, KEY_SIZE + 1)
        self.queries = nn.Linear(self.size, KEY_SIZE + JUMP_KINDS)
        self.readout = nn.Linear(2 * self.size, self.size)

    def encode(self, sources: Sources) -> Contexts:
        """Encode each source token with its window."""
        # The first and last characters are informative for rare words.
        words = nn.functional.embedding_bag(
            sources.tokens + self.embedding_offsets,
            self.source.weight,
            mode="sum",
            sparse=self.source.sparse,
        )
        # bfloat16 kernels are compiled per shape, so pad to limit the number of shapes.
        windows = sources.get_windows(self.radius)
        windows = nn.functional.pad(windows, (0, 0, 0, -len(windows) % ROW_MULTIPLE))
        vectors = self.window(embedding(windows, words).flatten(1)).relu()
        vectors = vectors + embedding(windows[:, self.radius], words)
        keys = embedding(sources.token_rows, self.keys(vectors).float())
        return Contexts(sources, vectors, keys[..., 1:] / KEY_SIZE**0.5, keys[..., 0])

    def compute_inputs(self, encoded: Contexts, steps: Steps) -> Tensor:
        """Return the previous word's embedding plus its source context, [sentence, step, unit]."""
        return self.target(steps.previous.words) + encoded.gather_vectors(
            steps.previous.source_positions
        )

    def predict(self, encoded: Contexts, steps: Steps, hidden: Tensor) -> Tensor:
        """Return word, order and coverage log-probabilities, [sentence, step, 3]."""
        words, context = steps.words, encoded.gather_vectors(steps.source_positions)
        readout = self.readout(torch.cat([hidden, context.to(hidden.dtype)], 2))
        readout = tanh(readout.float()) + context
        queries, covered = self.queries(hidden).float(), steps.covered
        with torch.autocast("cpu", enabled=False):
            order = _score_order(encoded, steps, queries, covered)
            coverage = _score_coverage(encoded, covered) * (words == END)
        return torch.stack([self.output(self.apply_dropout(readout), words), order, coverage], 2)


def _score_order(encoded: Contexts, steps: Steps, queries: Tensor, covered: Tensor) -> Tensor:
    """Return the log-probability of each step's source position, from its context and jump."""
    positions = torch.arange(covered.shape[2], device=covered.device)
    jumps = (positions - steps.previous.source_positions[..., None]).clamp(
        -MAX_JUMP, MAX_JUMP
    ) + MAX_JUMP
    kinds = jumps * COVERAGE_STATES + covered + 2 * covered.roll(1, 2).logical_and(positions)
    scores = queries[..., :KEY_SIZE] @ encoded.keys.mT + queries[..., KEY_SIZE:].gather(2, kinds)
    scores = scores.masked_fill(~encoded.sources.mask[:, None], -torch.inf)
    return scores.log_softmax(2).gather(2, steps.source_positions[..., None])[..., 0]


def _score_coverage(encoded: Contexts, covered: Tensor) -> Tensor:
    """Return the log-probability that exactly the `covered` source words are aligned."""
    none_linked = (logsigmoid(-encoded.link_odds) * encoded.sources.mask).sum(1, keepdim=True)
    return none_linked + (covered.float() @ encoded.link_odds[..., None])[..., 0]
