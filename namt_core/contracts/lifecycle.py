"""The training protocol, which a component of any kind can implement."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from namt_core.training_data import TrainingData


@runtime_checkable
class Trainable(Protocol):
    """A component that writes model files during training."""

    def train(self, data: TrainingData, output_directory: Path) -> None:
        """Train the component and write the files that `load` needs.

        Args:
            data: The outputs of the stages that the component lists in `trains_on`. Seed any
                randomness with `data.seed`.
            output_directory: An existing directory. Write arrays and text, never pickles. It is
                moved after training, so do not store its path. Its subdirectory `training` is only
                for later stages and is excluded from the model.
        """
