"""Stores weights and training checkpoints as safetensors."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.optim import Optimizer

from namt_toolkit.atomic_files import replace_atomically


def save_tensors(tensors: dict[str, Tensor], path: Path) -> None:
    """Save `tensors` as float16 in safetensors format."""
    save_file({name: tensor.detach().half().cpu() for name, tensor in tensors.items()}, path)


def save_checkpoint(
    path: Path, network: nn.Module, optimizers: Sequence[Optimizer], progress: dict[str, Any]
) -> None:
    """Atomically write the full-precision training state and the JSON value `progress`."""
    tensors = dict(network.state_dict())
    for optimizer_index, optimizer in enumerate(optimizers):
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"{optimizer_index}/{index}/{name}": value for name, value in state.items()}
    # On a GPU, an LSTM's weights share one buffer, which safetensors rejects.
    tensors = {name: tensor.cpu() for name, tensor in tensors.items()}
    with replace_atomically(path) as temporary_path:
        save_file(tensors, temporary_path, {"progress": json.dumps(progress)})


def load_checkpoint(
    path: Path, network: nn.Module, optimizers: Sequence[Optimizer]
) -> dict[str, Any]:
    """Restore `network` and `optimizers` from `save_checkpoint`'s file, and return `progress`."""
    tensors = load_file(path)
    network.load_state_dict({key: tensors.pop(key) for key in network.state_dict()})
    states = [{**optimizer.state_dict(), "state": {}} for optimizer in optimizers]
    for key, value in tensors.items():
        optimizer_index, index, name = key.split("/")
        states[int(optimizer_index)]["state"].setdefault(int(index), {})[name] = value
    for optimizer, state in zip(optimizers, states, strict=True):
        optimizer.load_state_dict(state)
    with safe_open(path, "pt") as file:
        return dict(json.loads(file.metadata()["progress"]))
