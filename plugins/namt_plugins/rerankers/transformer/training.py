"""Trains a Transformer, with resumable checkpoints."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch.nn import Linear

from namt_core.corpus import Text
from namt_core.errors import NamtError
from namt_core.progress import log
from namt_core.ragged import Ragged
from namt_core.training_data import TrainingData
from namt_plugins.rerankers.transformer import NetworkSettings
from namt_plugins.rerankers.transformer.muon import Muon
from namt_plugins.rerankers.transformer.network import (
    INPUT_SUBWORDS_FILE,
    OUTPUT_SUBWORDS_FILE,
    WEIGHTS_FILE,
    Transformer,
)
from namt_plugins.rerankers.transformer.subwords import train_subwords
from namt_toolkit.neural.checkpoints import load_checkpoint, save_checkpoint, save_tensors
from namt_toolkit.neural.devices import has_bfloat16
from namt_toolkit.neural.tree_scoring import split_into_batches
from namt_toolkit.progress import track_progress

CHECKPOINT_SECONDS = 60
_WARMUP_FRACTION = 0.08
_LABEL_SMOOTHING = 0.1
_WEIGHT_DECAY = 0.05
_MAX_HELD_OUT = 1000


class Examples(NamedTuple):
    """Sentence pairs as subword ids."""

    inputs: Ragged
    outputs: Ragged

    @property
    def lengths(self) -> NDArray:
        """The padded length of the longer side of each pair."""
        return np.maximum(self.inputs.lengths, self.outputs.lengths) + 2

    def iter_batches(self, batch_size: int, rng: Generator) -> Iterator[NDArray]:
        """Yield the indices of each batch of pairs of similar length, in random order."""
        batches = list(split_into_batches(self.lengths, batch_size))
        return (batches[index] for index in rng.permutation(len(batches)))

    def take(self, indices: NDArray) -> "Examples":
        """Return the pairs at `indices`."""
        return Examples(self.inputs.take(indices), self.outputs.take(indices))


ExampleEncoder = Callable[[NDArray, Generator], Examples]
"""Encodes the training pairs at some indices."""


def create_network(
    settings: NetworkSettings, input_text: Text, output_text: Text, directory: Path, seed: int
) -> Transformer:
    """Write both subword models to `directory`, and return an untrained network for them."""
    train_subwords(input_text, settings.subwords, directory / INPUT_SUBWORDS_FILE)
    train_subwords(output_text, settings.subwords, directory / OUTPUT_SUBWORDS_FILE)
    torch.manual_seed(seed)
    return Transformer(settings, directory)


class Trainer:
    """Trains `network`. A resumed run ends with the same weights on the same hardware."""

    def __init__(self, network: Transformer, settings: NetworkSettings, data: TrainingData) -> None:
        self._network, self._settings, self._data = network, settings, data
        matrices = {layer.weight: None for layer in network.modules() if isinstance(layer, Linear)}
        others = [parameter for parameter in network.parameters() if parameter not in matrices]
        self._optimizers = [
            Muon(matrices, _WEIGHT_DECAY),
            torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True),
        ]
        self._uses_bfloat16 = settings.bfloat16 and has_bfloat16(network.device)
        self._checkpoint = data.checkpoints and data.checkpoints / "checkpoint.safetensors"

    def train(self, encode_examples: ExampleEncoder, output_directory: Path) -> None:
        """Train for all epochs, and write the weights to `output_directory`."""
        text, seed, settings = self._data.text, self._data.seed, self._settings
        rates = text.expand_per_pair([settings.corpora.get(part.name, 1.0) for part in text.parts])
        if not rates.any():
            raise NamtError("The Transformer has no sentences to train on. Check its corpora.")
        torch.set_num_threads(self._data.executor.workers)
        rng = np.random.default_rng(seed)
        sentences = rng.permutation(np.flatnonzero(text.is_sentence & (rates > 0)))
        held_out = sentences[: min(_MAX_HELD_OUT, len(sentences) // 100)]
        rates[held_out], phases = 0, rng.random(len(rates))
        first_epoch, first_batch = self._resume()
        for epoch in range(first_epoch, settings.epochs):
            # A pair is read each time that its cumulative rate passes an integer.
            counts = np.floor(phases + rates * (epoch + 1)) - np.floor(phases + rates * epoch)
            rng = np.random.default_rng([seed, epoch])
            pairs = rng.permutation(np.repeat(np.arange(len(rates)), counts.astype(int)))
            self._train_epoch(encode_examples(pairs, rng), epoch, first_batch, rng)
            first_batch = 0
            if len(held_out):
                perplexity = self._compute_perplexity(encode_examples(held_out, rng), rng)
                log.info("Epoch %d: held-out subword perplexity %.1f", epoch + 1, perplexity)
        if not all(parameter.isfinite().all() for parameter in self._network.parameters()):
            raise NamtError("The Transformer's training diverged. Lower its learning_rate.")
        save_tensors(self._network.state_dict(), output_directory / WEIGHTS_FILE)

    def _resume(self) -> tuple[int, int]:
        self._checkpoint_time = time.monotonic()
        if not self._checkpoint or not self._checkpoint.exists():
            return 0, 0
        progress = load_checkpoint(self._checkpoint, self._network, self._optimizers)
        log.info("Resuming in epoch %d", progress["epoch"] + 1)
        return progress["epoch"], progress["batch"]

    def _train_epoch(
        self, examples: Examples, epoch: int, first_batch: int, rng: Generator
    ) -> None:
        settings = self._settings
        batches = list(examples.iter_batches(settings.batch_size, rng))
        seeds = rng.integers(2**63, size=len(batches))
        self._network.train()
        for index in track_progress(range(first_batch, len(batches)), f"Epoch {epoch + 1}"):
            fraction = (epoch + (index + 0.5) / len(batches)) / settings.epochs
            factor = min(fraction / _WARMUP_FRACTION, (1 - fraction) / (1 - _WARMUP_FRACTION))
            for optimizer in self._optimizers:
                for group in optimizer.param_groups:
                    group["lr"] = settings.learning_rate * factor
            torch.manual_seed(seeds[index])
            self._update_weights(examples.take(batches[index]))
            if self._checkpoint and time.monotonic() - self._checkpoint_time >= CHECKPOINT_SECONDS:
                progress = {"epoch": epoch, "batch": index + 1}
                save_checkpoint(self._checkpoint, self._network, self._optimizers, progress)
                self._checkpoint_time = time.monotonic()

    def _update_weights(self, batch: Examples) -> None:
        network = self._network
        autocast = torch.autocast(network.device.type, torch.bfloat16, self._uses_bfloat16)
        with autocast:
            loss = network.compute_losses(*batch, _LABEL_SMOOTHING).sum()
        network.zero_grad()
        (loss / self._settings.batch_size).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        with autocast:
            for optimizer in self._optimizers:
                optimizer.step()

    @torch.no_grad()
    def _compute_perplexity(self, examples: Examples, rng: Generator) -> float:
        self._network.eval()
        loss = sum(
            self._network.compute_losses(*examples.take(indices)).sum().item()
            for indices in examples.iter_batches(self._settings.batch_size, rng)
        )
        return float(np.exp(loss / (examples.outputs.lengths + 1).sum()))
