"""Training with learning rate halving, early stopping and resumable checkpoints."""

import shutil
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file

from namt_core.errors import NamtError
from namt_core.progress import log
from namt_core.ragged import Ragged
from namt_plugins.rerankers.birnn import NetworkSettings
from namt_plugins.rerankers.birnn.network import Network
from namt_plugins.rerankers.birnn.pairs import Pairs
from namt_plugins.rerankers.birnn.passes import BatchRunner, count_words, create_optimizers
from namt_toolkit.neural.checkpoints import load_checkpoint, save_checkpoint, save_tensors
from namt_toolkit.neural.devices import has_bfloat16
from namt_toolkit.progress import track_progress

GROUP_RUNS = 2048
"""Number of runs processed in parallel. Checkpoints are saved between groups."""
CHECKPOINT_INTERVAL_SECONDS = 60
MIN_RELATIVE_GAIN = 0.01
"""A smaller relative perplexity reduction starts the halving or, once started, ends training."""


@dataclass
class Schedule:
    """Training progress. The fields are stored as JSON in the checkpoint."""

    epoch: int = 0
    group: int = 0
    halvings: int = 0
    best_perplexity: float = float("inf")
    finished: bool = False

    def advance_epoch(self, perplexity: float, settings: NetworkSettings) -> None:
        """Advance to the next epoch, and update halving and stopping from held-out `perplexity`."""
        stalled = perplexity > self.best_perplexity * (1 - MIN_RELATIVE_GAIN)
        self.epoch, self.group = self.epoch + 1, 0
        self.finished = self.epoch == settings.epochs or (stalled and self.halvings > 0)
        if stalled or self.halvings or self.epoch == settings.halve_after:
            self.halvings += 1
        self.best_perplexity = min(self.best_perplexity, perplexity)


class Trainer:
    """Trains a network, resuming from the checkpoint in `work_directory` if there is one."""

    def __init__(
        self, network: Network, settings: NetworkSettings, seed: int, work_directory: Path
    ) -> None:
        self.network, self.settings, self.seed = network, settings, seed
        self.checkpoint_path, self.best_path = (
            work_directory / "checkpoint.safetensors",
            work_directory / "best.safetensors",
        )
        bfloat16 = settings.bfloat16 and has_bfloat16(network.device)
        self.runner = BatchRunner(network, settings.batch_words, bfloat16)
        self.optimizers = create_optimizers(network, settings.learning_rate)
        self._checkpoint_time = time.monotonic()
        self.schedule = self._load_checkpoint() if self.checkpoint_path.exists() else Schedule()

    def train(self, pairs: Pairs, runs: Ragged, fractions: NDArray, path: Path) -> None:
        """Train, and write the weights with the best held-out perplexity to `path`.

        `fractions` has shape (runs.size,): the fraction of epochs in which each run is used.
        """
        rng = np.random.default_rng(self.seed)
        order = rng.permutation(runs.size)
        held_out_count = max(1, round(runs.size * self.settings.held_out))
        held_out, training_runs = (
            runs.take(order[:held_out_count]),
            order[held_out_count:] if runs.size > 1 else order,
        )
        phases = rng.random(len(training_runs))
        while not self.schedule.finished:
            # A run is used in each epoch in which its cumulative fraction passes an integer.
            cumulative = phases + fractions[training_runs] * self.schedule.epoch
            is_selected = np.floor(cumulative + fractions[training_runs]) > np.floor(cumulative)
            self._train_epoch(pairs, runs.take(training_runs[is_selected]))
            self._validate_epoch(pairs, held_out)
        shutil.copyfile(self.best_path, path)

    def _train_epoch(self, pairs: Pairs, runs: Ragged) -> None:
        schedule = self.schedule
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = optimizer.defaults["lr"] / 2**schedule.halvings
        order = np.random.default_rng([self.seed, schedule.epoch]).permutation(runs.size)
        groups = np.array_split(order, runs.size // GROUP_RUNS + 1)
        self.network.train()
        for group in track_progress(groups[schedule.group :], f"Epoch {schedule.epoch + 1}"):
            rng = np.random.default_rng([self.seed, schedule.epoch, schedule.group + 1])
            torch.manual_seed(rng.integers(2**63))
            self.runner.train_runs(pairs, runs.take(group), self.optimizers, rng)
            schedule.group += 1
            self._save_checkpoint()

    def _validate_epoch(self, pairs: Pairs, held_out: Ragged) -> None:
        self.network.eval()
        compute_loss = self.runner.compute_loss(pairs, held_out)
        perplexity = float(np.exp(compute_loss / count_words(pairs, held_out)))
        log.info(f"Epoch {self.schedule.epoch + 1}: held-out perplexity {perplexity:.1f}")
        if perplexity < self.schedule.best_perplexity:
            save_tensors(self.network.state_dict(), self.best_path)
        elif self.best_path.exists():
            self.network.load_state_dict(load_file(self.best_path))
        else:
            raise NamtError("The network's training diverged. Lower its learning_rate.")
        self.schedule.advance_epoch(perplexity, self.settings)
        # The schedule's best perplexity must stay consistent with `best_path`.
        self._save_checkpoint(force=True)

    def _save_checkpoint(self, force: bool = False) -> None:
        if not force and time.monotonic() - self._checkpoint_time < CHECKPOINT_INTERVAL_SECONDS:
            return
        self._checkpoint_time = time.monotonic()
        save_checkpoint(self.checkpoint_path, self.network, self.optimizers, asdict(self.schedule))

    def _load_checkpoint(self) -> Schedule:
        schedule = Schedule(**load_checkpoint(self.checkpoint_path, self.network, self.optimizers))
        log.info(f"Resuming in epoch {schedule.epoch + 1}")
        return schedule
