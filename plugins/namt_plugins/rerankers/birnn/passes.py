"""Batched passes over text, with the hidden state carried from sentence to sentence."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from namt_core.ragged import Ragged
from namt_plugins.rerankers.birnn.batch import copy_to_device
from namt_plugins.rerankers.birnn.network import Network
from namt_plugins.rerankers.birnn.pairs import Pairs

RUN_LENGTH = 16
"""Maximum sentences per run. Documents are split into runs that are processed in parallel."""
MAX_GRADIENT_NORM = 1.0
EMBEDDING_RATE_FACTOR = 60
"""Ratio of Adagrad's learning rate for embeddings to Adam's for the other parameters."""


def split_into_runs(indices: NDArray, documents: NDArray) -> Ragged:
    """Split `indices` into runs of consecutive pairs within one document.

    Args:
        indices: Ascending pair indices.
        documents: Document index of every pair of the corpus.
    """
    is_start = np.ones(len(indices), np.bool_)
    is_start[1:] = (np.diff(indices) != 1) | (np.diff(documents[indices]) != 0)
    positions = np.arange(len(indices))
    position_in_document = positions - np.maximum.accumulate(positions * is_start)
    return Ragged(
        indices, np.r_[np.flatnonzero(position_in_document % RUN_LENGTH == 0), len(indices)]
    )


def split_batches_by_length(lengths: NDArray, batch_words: int) -> list[NDArray]:
    """Return index arrays of sentences with similar lengths, longest first."""
    order, batches = np.argsort(-lengths, kind="stable"), []
    while len(order):
        batch, order = np.split(order, [max(1, batch_words // lengths[order[0]])])
        batches.append(batch)
    return batches


def create_optimizers(network: Network, learning_rate: float) -> list[torch.optim.Optimizer]:
    """Return Adam for the layers and Adagrad for the embeddings."""
    embeddings = [network.source.weight, network.target.weight]
    layers = [p for p in network.parameters() if not any(p is table for table in embeddings)]
    return [
        torch.optim.Adam(layers, learning_rate, betas=(0.9, 0.99), fused=True),
        # Adagrad updates only the rows of the words in a batch.
        torch.optim.Adagrad(embeddings, learning_rate * EMBEDDING_RATE_FACTOR, eps=1e-5),
    ]


class BatchRunner(NamedTuple):
    """Runs a network over runs of sentences, for training or evaluation."""

    network: Network
    batch_words: int
    bfloat16: bool = False
    """Applies to a CPU only. On a GPU, kernel launches dominate the time of these networks."""

    def iter_features(
        self, pairs: Pairs, runs: Ragged, rng: np.random.Generator
    ) -> Iterator[Tensor]:
        """Yield batches of features [pair, feature], by sentence position within the runs."""
        network = self.network
        states = torch.zeros(runs.size, network.size, device=network.device)
        offsets = pairs.target.offsets
        for position in range(runs.lengths.max(initial=0)):
            active_runs = np.flatnonzero(runs.lengths > position)
            indices = runs.values[runs.offsets[active_runs] + position]
            batches = split_batches_by_length(
                offsets[indices + 1] - offsets[indices] + 1, self.batch_words
            )
            for batch in (batches[i] for i in rng.permutation(len(batches))):
                rows = copy_to_device(active_runs[batch], network.device)
                with torch.autocast("cpu", torch.bfloat16, self.bfloat16):
                    features, states[rows] = network(pairs.take(indices[batch]), states[rows])
                yield features

    def train_runs(
        self,
        pairs: Pairs,
        runs: Ragged,
        optimizers: Sequence[torch.optim.Optimizer],
        rng: np.random.Generator,
    ) -> None:
        """Train for one pass over `runs`, with one optimizer step per batch."""
        for features in self.iter_features(pairs, runs, rng):
            # Divide by the nominal size, so that a word has the same weight in a small batch.
            (-features.sum() / self.batch_words).backward()
            torch.nn.utils.clip_grad_norm_(self.network.cell.parameters(), MAX_GRADIENT_NORM)
            for optimizer in optimizers:
                # torch warns unless the sparse invariant check is set explicitly.
                with torch.sparse.check_sparse_tensor_invariants(enable=False):
                    optimizer.step()
                optimizer.zero_grad()

    @torch.no_grad()
    def compute_loss(self, pairs: Pairs, runs: Ragged) -> float:
        """Return the negative log-likelihood of the target words."""
        batches = self.iter_features(pairs, runs, np.random.default_rng(0))
        return -float(sum(features[:, 0].double().sum() for features in batches))


def count_words(pairs: Pairs, runs: Ragged) -> int:
    """Return the number of predictions in `runs`, including each END."""
    return int((pairs.target.lengths[runs.values] + 1).sum())
