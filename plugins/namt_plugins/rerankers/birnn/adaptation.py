"""Fine-tuning for one epoch, and the storage of its result as the rows that changed."""

from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np
from torch import Tensor

from namt_core.ragged import Ragged
from namt_plugins.rerankers.birnn.network import Network
from namt_plugins.rerankers.birnn.pairs import Pairs
from namt_plugins.rerankers.birnn.passes import (
    BatchRunner,
    count_words,
    create_optimizers,
    split_into_runs,
)

MIN_BATCH_WORDS, MAX_BATCH_WORDS = 500, 4000
UPDATE_COUNT = 50
"""Within those limits, the batch size is chosen to give about this many optimizer steps."""
WORD_PARAMETERS = ("source.weight", "target.weight", "output.words.weight")
"""The parameters with one row per word, which make up over 95% of a network."""

Changes = dict[str, Tensor]
"""New values by parameter name. If `<name>.rows` is present, only those rows are given."""


class Sample(NamedTuple):
    """Adaptation data: sentence pairs, and the runs of pair indices to train on."""

    pairs: Pairs
    runs: Ragged

    @classmethod
    def from_documents(cls, documents: Sequence[Pairs]) -> "Sample":
        """Concatenate `documents` and split each into runs."""
        document_indices = np.repeat(
            range(len(documents)), [pairs.target.size for pairs in documents]
        )
        return cls(
            Pairs.concatenate(documents),
            split_into_runs(np.arange(len(document_indices)), document_indices),
        )


def _copy_network(network: Network) -> Network:
    # Moving also packs the copied LSTM weights into the single buffer that cuDNN expects.
    return deepcopy(network).move_to(network.device)


def adapt_network(
    network: Network, sample: Sample, learning_rate: float, freeze_words: bool
) -> Network:
    """Return a copy of `network` fine-tuned on `sample` for one epoch, without dropout."""
    adapted = _copy_network(network).train()
    adapted.dropout_rate = 0
    for name, tensor in adapted.named_parameters():
        tensor.requires_grad_(not (freeze_words and name in WORD_PARAMETERS))
    batch_words = np.clip(count_words(*sample) // UPDATE_COUNT, MIN_BATCH_WORDS, MAX_BATCH_WORDS)
    optimizers = create_optimizers(adapted, learning_rate)
    BatchRunner(adapted, int(batch_words)).train_runs(*sample, optimizers, np.random.default_rng(0))
    return adapted.eval().requires_grad_(False)


def extract_changes(adapted: Network, base_network: Network) -> Changes:
    """Return the parameters of `adapted` as float16 on the CPU, without unchanged word rows."""
    changes = {}
    for name, tensor in adapted.named_parameters():
        values = tensor.half()
        if name in WORD_PARAMETERS:
            rows = (values != base_network.get_parameter(name).half()).any(1).nonzero()[:, 0]
            changes[f"{name}.rows"], values = rows.cpu().contiguous(), values[rows]
        changes[name] = values.cpu()
    return changes


def apply_changes(base_network: Network, changes: Changes) -> Network:
    """Return a copy of `base_network` with the values of `changes`."""
    adapted = _copy_network(base_network)
    for name, tensor in adapted.named_parameters():
        if name in changes:
            rows = changes.get(f"{name}.rows")
            tensor[... if rows is None else rows.to(tensor.device)] = changes[name].to(tensor)
    return adapted
