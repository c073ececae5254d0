"""Merges the prefixes of an n-best list into trees, so that each is predicted from only once."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from namt_toolkit.neural.settings import ContextSharing

MAX_TREE_SIZE = 1024
"""The node count at which a new tree starts, because attention is quadratic in it."""
MAX_ROW_LENGTH = 1024
"""Only this many tokens of a hypothesis are scored. One copied word may be a whole line."""

Row = Sequence[int]
"""A hypothesis as token ids, from its start token to its end token."""


class ContextTree:
    """Each node is an input token, whose context is the path from the root to it.

    Attributes:
        tokens: The token of each node.
        parents: The parent of each node, which precedes it, or -1 for the root.
        predictions: (row index, context node, predicted token) for each token to be scored.
    """

    def __init__(self, context_size: int | None) -> None:
        self.tokens: list[int] = []
        self.parents: list[int] = []
        self.predictions: list[tuple[int, int, int]] = []
        self._context_size = context_size
        self._node_by_key: dict[Hashable, int] = {}

    def __len__(self) -> int:
        return len(self.tokens)

    def add_row(self, index: int, row: Row, max_new_nodes: float) -> None:
        """Add `row`, unless it needs more than `max_new_nodes`."""
        keys = list(self._iter_keys(tuple(row)))
        if sum(key not in self._node_by_key for key in keys) > max_new_nodes:
            return
        parent = -1
        for key, token, next_token in zip(keys, row, row[1:], strict=False):
            node = self._node_by_key.setdefault(key, len(self.tokens))
            if node == len(self.tokens):
                self.tokens.append(token)
                self.parents.append(parent)
            self.predictions.append((index, node, next_token))
            parent = node

    def _iter_keys(self, row: tuple[int, ...]) -> Iterator[Hashable]:
        # The occurrence number separates the repetitions of an n-gram within a row.
        counts: Counter[tuple[int, ...]] = Counter()
        for end in range(1, len(row)):
            context = row[max(0, end - (self._context_size or end)) : end]
            counts[context] += 1
            yield context, counts[context]

    def build_mask(self, width: int) -> NDArray:
        """Return bool[width, width]: whether the column is the row's node or its ancestor."""
        mask = np.eye(width, dtype=bool)
        for node, parent in enumerate(self.parents[1:], 1):
            mask[node] |= mask[parent]
        return mask


def build_trees(rows: Sequence[Row], sharing: ContextSharing) -> list[ContextTree]:
    """Return the trees of `rows`, which are by descending search score and share a start token.

    A merged prefix has the context of the first row that contains it.
    """
    budget = sharing.max_cost * len(rows[0]) if sharing.max_cost else np.inf
    order = list(range(len(rows)))
    if not sharing.context_size and not sharing.max_cost:
        order.sort(key=lambda index: tuple(rows[index]))  # Puts equal prefixes in one tree.
    trees = [ContextTree(sharing.context_size)]
    for index in order:
        if len(trees[-1]) >= MAX_TREE_SIZE:
            budget -= len(trees[-1])
            trees.append(ContextTree(sharing.context_size))
        trees[-1].add_row(index, rows[index], budget - len(trees[-1]))
    return list(filter(len, trees))
