"""Sentence pairs as padded arrays. Each side begins with START and ends with END."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from namt_core.ragged import Ragged, compute_offsets, concatenate_ranges
from namt_core.vocabulary import END, START
from namt_plugins.rerankers.birnn.pairs import Pairs


def copy_to_device(array: NDArray, device: torch.device) -> Tensor:
    """Return `array` as a tensor on `device`, without waiting for the device's queued kernels."""
    return torch.as_tensor(array).to(device, non_blocking=True)


class Sources:
    """Concatenated source sentences, so that the encoder does no work on padding."""

    def __init__(self, source: Ragged, device: torch.device) -> None:
        lengths = source.lengths + 2
        offsets = compute_offsets(lengths)
        tokens = np.full((offsets[-1], 3), END)
        tokens[offsets[:-1]] = START
        tokens[concatenate_ranges(offsets[:-1] + 1, source.lengths)] = source.values
        positions = np.arange(lengths.max())
        first, last = offsets[:-1, None], offsets[1:, None] - 1

        self._offsets, self._lengths = offsets, lengths
        self.tokens = copy_to_device(tokens, device)
        self.mask = copy_to_device(positions < lengths[:, None], device)
        """[sentence, position]: false in the padding."""
        self.token_rows = copy_to_device(np.minimum(first + positions, last), device)
        """[sentence, position]: the row of `tokens`. Padding repeats END."""

    def get_windows(self, radius: int) -> Tensor:
        """Return [token, 2 * radius + 1] row indices of each window, padded with START and END."""
        first = np.repeat(self._offsets[:-1], self._lengths)[:, None]
        last = np.repeat(self._offsets[1:] - 1, self._lengths)[:, None]
        rows = np.arange(len(first))[:, None] + np.arange(-radius, radius + 1)
        return copy_to_device(rows.clip(first, last), self.tokens.device)


class Targets:
    """Padded target arrays, [row, position]. Rows have one source each, or share a single one."""

    def __init__(self, pairs: Pairs, device: torch.device) -> None:
        target, links = pairs.target, pairs.links
        self.device = device
        self.ends = target.lengths + 1
        """The position of each row's END."""
        source_ends = np.broadcast_to(pairs.source.lengths + 1, target.size)
        self.words = np.full((target.size, self.ends.max() + 1), END)
        self.words[:, 0] = START
        positions = np.arange(self.words.shape[1])
        self.words[(positions > 0) & (positions < self.ends[:, None])] = target.values

        rows = np.arange(target.size)
        self.links = (
            np.r_[rows, links.row_of_value, rows],
            np.r_[np.zeros_like(rows), links.values[:, 1] + 1, self.ends],
            np.r_[np.zeros_like(rows), links.values[:, 0] + 1, source_ends],
        )
        """Row, target position and source position. The two STARTs are linked, as are the ENDs."""
        self.source_width = int(source_ends.max()) + 1

    @cached_property
    def linked(self) -> NDArray:
        """The bool alignment matrix, [row, position, source position]."""
        linked = np.zeros((*self.words.shape, self.source_width), np.bool_)
        linked[self.links] = True
        return linked

    @cached_property
    def source_positions(self) -> NDArray:
        """[row, position]: the last aligned source position, or the next word's if unaligned."""
        row, position, source = self.links
        source_positions: NDArray = np.full(self.words.shape, -1)
        np.maximum.at(
            source_positions.reshape(-1), row * source_positions.shape[1] + position, source
        )
        positions = np.arange(source_positions.shape[1])
        ends = self.ends[:, None]
        aligned_positions = np.where((source_positions >= 0) & (positions < ends), positions, ends)
        return np.take_along_axis(
            source_positions, np.minimum.accumulate(aligned_positions[:, ::-1], 1)[:, ::-1], 1
        )

    @cached_property
    def first_links(self) -> NDArray:
        """[row, source position]: the position of the first aligned target word."""
        row, position, source = self.links
        first = np.full((len(self.words), self.source_width), self.words.shape[1])
        np.minimum.at(first.reshape(-1), row * self.source_width + source, position)
        return first

    def get_all_steps(self) -> "Steps":
        """Return the steps for every position after START."""
        rows, width = self.words.shape
        return Steps(self, np.arange(rows)[:, None], np.arange(1, width)[None])


@dataclass(frozen=True)
class Steps:
    """A selection of prediction steps. Tensors are indexed [source sentence, step]."""

    targets: Targets
    rows: NDArray
    positions: NDArray

    @property
    def previous(self) -> "Steps":
        """The steps one target position earlier."""
        return Steps(self.targets, self.rows, self.positions - 1)

    @property
    def words(self) -> Tensor:
        """The target word id of each step."""
        return self._to_tensor(self.targets.words[self.rows, self.positions])

    @property
    def linked(self) -> Tensor:
        """For each source position, whether the step's word is aligned to it."""
        return self._to_tensor(self.targets.linked[self.rows, self.positions])

    @property
    def source_positions(self) -> Tensor:
        """The source position that each step translates."""
        return self._to_tensor(self.targets.source_positions[self.rows, self.positions])

    @property
    def covered(self) -> Tensor:
        """For each source position, whether an earlier target word is aligned to it."""
        return self._to_tensor(self.targets.first_links[self.rows] < self.positions[..., None])

    @property
    def mask(self) -> Tensor:
        """False for steps in the padding."""
        return self._to_tensor(self.positions <= self.targets.ends[self.rows])

    def _to_tensor(self, array: NDArray) -> Tensor:
        return copy_to_device(array, self.targets.device)
