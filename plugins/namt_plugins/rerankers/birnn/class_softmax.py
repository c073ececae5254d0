"""The output layer: p(word) = p(class) p(word | class), with classes by frequency binning."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy


class ClassSoftmax(nn.Module):
    """Class-factored softmax. Rows of `words` are sorted by frequency, so a class is a slice."""

    def __init__(self, size: int, counts: NDArray, classes: int) -> None:
        super().__init__()
        order = np.argsort(-counts, kind="stable")
        ranked = counts[order].astype(np.float64) + 1
        mass_before = (ranked.cumsum() - ranked) / ranked.sum()
        _, starts, class_of_rank, sizes = np.unique(
            (mass_before * classes).astype(int), True, True, True
        )
        rank = np.argsort(order)
        self.sizes = sizes.tolist()
        self.register_buffer("class_of", torch.as_tensor(class_of_rank[rank]), persistent=False)
        within = rank - starts[class_of_rank[rank]]
        self.register_buffer("index_in_class", torch.as_tensor(within), persistent=False)
        self.register_buffer("row_of", torch.as_tensor(rank), persistent=False)
        self.register_buffer("class_of_row", torch.as_tensor(class_of_rank), persistent=False)

        self.classes = nn.Linear(size, len(sizes))
        self.words = nn.Linear(size, len(counts))
        # Initialize to the unigram distribution.
        class_counts = np.bincount(class_of_rank, ranked)
        self.classes.bias.data[:] = torch.as_tensor(np.log(class_counts / class_counts.max()))
        self.words.bias.data[:] = torch.as_tensor(np.log(ranked / ranked[starts][class_of_rank]))

    def forward(self, hidden: Tensor, words: Tensor) -> Tensor:
        """Return the log-probability of each id in `words` [...] from `hidden` [..., unit]."""
        compute = self.compute_by_class if hidden.is_cpu else self.compute_masked
        # Each class has its own matrix shape, and bfloat16 kernels are compiled per shape.
        with torch.autocast("cpu", enabled=False):
            return compute(hidden.flatten(0, -2).float(), words.flatten()).view_as(words)

    def compute_masked(self, hidden: Tensor, words: Tensor) -> Tensor:
        """Compute the logits of all words and mask the other classes: few kernels, for a GPU."""
        classes = self.class_of[words]
        logits = self.words(hidden).masked_fill(self.class_of_row != classes[:, None], -torch.inf)
        losses = cross_entropy(self.classes(hidden), classes, reduction="none")
        return -losses - cross_entropy(logits, self.row_of[words], reduction="none")

    def compute_by_class(self, hidden: Tensor, words: Tensor) -> Tensor:
        """Compute only the logits of each word's class: little arithmetic, for a CPU."""
        classes = self.class_of[words]
        order = classes.argsort(stable=True)
        counts = classes.bincount(minlength=len(self.sizes)).tolist()
        within = [
            cross_entropy(nn.functional.linear(rows, weight, bias), indices, reduction="none")
            if len(rows) and len(bias) > 1
            else hidden.new_zeros(len(rows))
            for rows, indices, weight, bias in zip(
                hidden.index_select(0, order).split(counts),
                self.index_in_class[words][order].split(counts),
                self.words.weight.split(self.sizes),
                self.words.bias.split(self.sizes),
                strict=True,
            )
        ]
        losses = cross_entropy(self.classes(hidden), classes, reduction="none")
        return -losses.index_add(0, order, torch.cat(within))
