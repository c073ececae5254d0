"""The base class of both networks."""

from typing import Any, ClassVar, Self

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from namt_plugins.rerankers.birnn import NetworkSettings
from namt_plugins.rerankers.birnn.batch import Sources, Steps, Targets, copy_to_device
from namt_plugins.rerankers.birnn.cells import CELLS
from namt_plugins.rerankers.birnn.class_softmax import ClassSoftmax
from namt_plugins.rerankers.birnn.pairs import Pairs


class Network(nn.Module):
    """A recurrent network. Subclasses implement `encode`, `compute_inputs` and `predict`.

    The attribute names of submodules are the safetensors keys of saved models.
    """

    features: ClassVar[dict[str, float]]
    """Names and initial weights of the log-probabilities that `predict` returns."""

    def __init__(
        self, settings: NetworkSettings, cell: str, source_size: int, target_counts: NDArray
    ) -> None:
        super().__init__()
        self.size = settings.hidden
        self.source = nn.Embedding(source_size, self.size, sparse=True)
        self.target = nn.Embedding(len(target_counts), self.size, sparse=True)
        nn.init.uniform_(self.source.weight, -0.1, 0.1)
        nn.init.uniform_(self.target.weight, -0.1, 0.1)
        self.cell = CELLS[cell](self.size)
        self.output = ClassSoftmax(self.size, target_counts, settings.classes)
        self.dropout_rate = settings.dropout

    @property
    def device(self) -> torch.device:
        """The device that holds the parameters."""
        return self.source.weight.device

    def move_to(self, device: torch.device) -> Self:
        """Move the parameters to `device`, and select the gradient layout that is faster there."""
        # Coalescing a sparse gradient blocks until a GPU is idle.
        self.source.sparse = self.target.sparse = device.type == "cpu"
        return self.to(device)

    def apply_dropout(self, units: Tensor) -> Tensor:
        """Apply dropout with one mask per sentence, because sampling one per step is slow."""
        if not self.training:
            return units
        return units * nn.functional.dropout(torch.ones_like(units[:, :1]), self.dropout_rate)

    def encode(self, sources: Sources) -> Any:
        """Return the source encoding that `compute_inputs` and `predict` receive."""
        raise NotImplementedError

    def compute_inputs(self, encoded: Any, steps: Steps) -> Tensor:
        """Return cell inputs [sentence, step, unit], from the current and previous words only."""
        raise NotImplementedError

    def predict(self, encoded: Any, steps: Steps, hidden: Tensor) -> Tensor:
        """Return log-probabilities [sentence, step, feature] from the cell outputs `hidden`."""
        raise NotImplementedError

    def forward(self, pairs: Pairs, initial_hidden: Tensor) -> tuple[Tensor, Tensor]:
        """Return features [pair, feature] and the final hidden state [pair, unit]."""
        encoded = self.encode(Sources(pairs.source, self.device))
        targets = Targets(pairs, self.device)
        steps = targets.get_all_steps()
        hidden = self.cell(self.apply_dropout(self.compute_inputs(encoded, steps)), initial_hidden)
        features = self.predict(encoded, steps, hidden) * steps.mask[..., None]
        rows = torch.arange(len(hidden), device=self.device)
        last = hidden[rows, copy_to_device(targets.ends - 1, self.device)]
        return features.sum(1), last.detach().float()
