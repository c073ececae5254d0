"""Scores n-best lists with a Transformer decoder, in batches of context trees."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from namt_toolkit.neural.context_tree import ContextTree, Row, build_trees
from namt_toolkit.neural.settings import ContextSharing

_BATCH_SIZES = {"cpu": 512, "cuda": 16_384}
"""The tokens of a scoring batch by device type. On a CPU, larger batches only add padding."""


class TreeBatch(NamedTuple):
    """Padded context trees."""

    list_indices: NDArray
    """The n-best list of each tree."""
    tokens: Tensor
    positions: Tensor
    """[tree, node]: the depth of each node."""
    mask: Tensor
    """bool[tree, 1, node, node]: whether a node attends to another."""
    contexts: Tensor
    """For each prediction, the index of its context in the flattened nodes."""
    targets: Tensor
    """For each prediction, its token."""


def split_into_batches(lengths: NDArray, batch_size: int) -> Iterator[NDArray]:
    """Yield the indices of `lengths` by ascending length, in batches of `batch_size` padded tokens.

    A longer item is a batch of its own.
    """
    order, start = np.argsort(lengths, kind="stable"), 0
    for end, length in enumerate(lengths[order].tolist()):
        if end > start and (end - start + 1) * length > batch_size:
            yield order[start:end]
            start = end
    if start < len(order):
        yield order[start:]


def get_batch_size(device: torch.device) -> int:
    """Return the number of tokens to score at a time on `device`."""
    return _BATCH_SIZES[device.type]


def select_log_probabilities(logits: Tensor, contexts: Tensor, targets: Tensor) -> Tensor:
    """Return the log-softmax of `logits` [node, token] at (`contexts`, `targets`)."""
    return logits[contexts, targets].float() - logits.float().logsumexp(-1)[contexts]


@torch.inference_mode()
def score_lists(
    lists: Sequence[Sequence[Row]],
    sharing: ContextSharing,
    predict: Callable[[TreeBatch], Tensor],
    device: torch.device,
) -> list[NDArray]:
    """Return the log-probability of each row of each list.

    `predict` returns the log-probability of each of a batch's `targets`.
    """
    trees = [(i, tree) for i, rows in enumerate(lists) for tree in build_trees(rows, sharing)]
    scores = [np.full(len(rows), np.nan) for rows in lists]
    sizes = np.array([len(tree) for _, tree in trees])
    for indices in split_into_batches(sizes, get_batch_size(device)):
        selected = [trees[index] for index in indices]
        predictions = [np.array(tree.predictions) for _, tree in selected]
        values = predict(_build_batch(selected, predictions, device)).cpu().numpy()
        boundaries = np.cumsum([len(table) for table in predictions])[:-1]
        for (list_index, _), table, tree_values in zip(
            selected, predictions, np.split(values, boundaries), strict=True
        ):
            rows, inverse = np.unique(table[:, 0], return_inverse=True)
            scores[list_index][rows] = np.bincount(inverse, tree_values)
    return [np.where(np.isnan(values), np.nanmin(values), values) for values in scores]


def _build_batch(
    trees: Sequence[tuple[int, ContextTree]], predictions: Sequence[NDArray], device: torch.device
) -> TreeBatch:
    width = max(len(tree) for _, tree in trees)
    masks = np.stack([tree.build_mask(width) for _, tree in trees])
    arrays = (
        np.array([tree.tokens + [0] * (width - len(tree)) for _, tree in trees]),
        masks.sum(-1) - 1,
        masks[:, None],
        np.concatenate([table[:, 1] + index * width for index, table in enumerate(predictions)]),
        np.concatenate([table[:, 2] for table in predictions]),
    )
    list_indices = np.array([index for index, _ in trees])
    return TreeBatch(list_indices, *(torch.as_tensor(array, device=device) for array in arrays))
