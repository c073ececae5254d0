"""A pre-norm encoder-decoder Transformer with one embedding table for input and output."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from namt_core.ragged import Ragged
from namt_plugins.rerankers.transformer import HEAD_SIZE, NetworkSettings
from namt_plugins.rerankers.transformer.subwords import END, PADDING, START, Subwords
from namt_toolkit.neural.devices import select_device

INPUT_SUBWORDS_FILE, OUTPUT_SUBWORDS_FILE = "input.model", "output.model"
WEIGHTS_FILE = "network.safetensors"


class Encoding(NamedTuple):
    """The encoder's output."""

    keys_values: list[Tensor]
    """For each decoder layer, [2, sentence, head, position, unit]."""
    mask: Tensor
    """bool[sentence, 1, 1, position]: false for padding."""


def _split_heads(projected: Tensor, part_count: int) -> Tensor:
    return projected.unflatten(-1, (part_count, -1, HEAD_SIZE)).permute(2, 0, 3, 1, 4)


def _attend(queries: Tensor, keys_values: Tensor, mask: Tensor | None, is_causal: bool) -> Tensor:
    keys, values = keys_values.expand(-1, len(queries), -1, -1, -1)
    output = functional.scaled_dot_product_attention(queries, keys, values, mask, 0, is_causal)
    return output.transpose(1, 2).flatten(2)


class Layer(nn.Module):
    """Self-attention, cross-attention in a decoder, and a feed-forward block."""

    def __init__(self, width: int, dropout: float, is_decoder: bool) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.self_input = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width, False))
        self.self_output = nn.Linear(width, width, False)
        if is_decoder:
            self.cross_queries = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width, False))
            self.cross_keys_values = nn.Linear(width, 2 * width, False)
            self.cross_output = nn.Linear(width, width, False)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 4 * width),
            nn.ReLU(inplace=True),
            nn.Linear(4 * width, width, False),
        )

    def forward(
        self,
        hidden: Tensor,
        mask: Tensor | None,
        source: tuple[Tensor, Tensor] | None = None,
        past: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Return the output, and the self-attention's keys and values after those of `past`.

        Without `mask` or `past`, self-attention is causal. `source` is (keys and values, mask).
        """
        queries, keys_values = _split_heads(self.self_input(hidden), 3).split([1, 2])
        if past is not None:
            keys_values = torch.cat([past, keys_values], 3)
        attended = _attend(queries.squeeze(0), keys_values, mask, mask is None and past is None)
        hidden = hidden + self.dropout(self.self_output(attended))
        if source:
            queries = _split_heads(self.cross_queries(hidden), 1).squeeze(0)
            hidden = hidden + self.dropout(self.cross_output(_attend(queries, *source, False)))
        return hidden + self.dropout(self.feed_forward(hidden)), keys_values


class Transformer(nn.Module):
    """The network with the subword models in `directory`. Output ids precede input ids."""

    def __init__(self, settings: NetworkSettings, directory: Path) -> None:
        super().__init__()
        self.output_subwords = Subwords(directory / OUTPUT_SUBWORDS_FILE)
        self.input_subwords = Subwords(directory / INPUT_SUBWORDS_FILE, self.output_subwords.size)
        width, dropout = settings.width, settings.dropout
        self.embedding = nn.Embedding(self.output_subwords.size + self.input_subwords.size, width)
        nn.init.normal_(self.embedding.weight, std=width**-0.5)
        self.encoder = nn.ModuleList(
            Layer(width, dropout, False) for _ in range(settings.encoder_layers)
        )
        self.decoder = nn.ModuleList(
            Layer(width, dropout, True) for _ in range(settings.decoder_layers)
        )
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.dropout = nn.Dropout(dropout)
        self.device = select_device()
        self._frequencies = (1000.0 ** -(torch.arange(0, width, 2) / width)).to(self.device)
        self.to(self.device)

    @classmethod
    def load(cls, settings: NetworkSettings, directory: Path) -> "Transformer":
        """Load a trained network for inference."""
        torch.set_num_threads(1)  # namt already parallelizes over sentences or documents.
        network = cls(settings, directory)
        network.load_state_dict(load_file(directory / WEIGHTS_FILE))
        return network.eval().requires_grad_(False)

    def pad_rows(self, rows: Ragged) -> Tensor:
        """Return [row, position]: each of `rows` between `START` and `END`, then `PADDING`."""
        lengths = rows.lengths
        matrix = np.full((rows.size, lengths.max() + 2), PADDING)
        matrix[:, 0], matrix[np.arange(rows.size), lengths + 1] = START, END
        matrix[:, 1:-1][np.arange(lengths.max()) < lengths[:, None]] = rows.values
        return torch.from_numpy(matrix).to(self.device, non_blocking=True)

    def _embed(self, tokens: Tensor, positions: Tensor | None) -> Tensor:
        if positions is None:
            positions = torch.arange(tokens.shape[1], device=self.device)
        angles = positions[..., None] * self._frequencies
        scaled = self.embedding(tokens) * self.embedding.embedding_dim**0.5
        return self.dropout(scaled + torch.cat([angles.sin(), angles.cos()], -1))

    def encode(self, tokens: Tensor) -> Encoding:
        """Encode the padded input `tokens`."""
        hidden, mask = self._embed(tokens, None), (tokens != PADDING)[:, None, None]
        for layer in self.encoder:
            hidden, _ = layer(hidden, mask)
        hidden = self.encoder_norm(hidden)
        return Encoding(
            [_split_heads(layer.cross_keys_values(hidden), 2) for layer in self.decoder], mask
        )

    def decode(
        self,
        encoding: Encoding,
        tokens: Tensor,
        positions: Tensor | None = None,
        mask: Tensor | None = None,
        past: list[Tensor] | None = None,
    ) -> tuple[Tensor, list[Tensor]]:
        """Return the logits [sentence, position, subword], and the next step's `past`."""
        hidden, present = self._embed(tokens, positions), []
        for index, layer in enumerate(self.decoder):
            source = encoding.keys_values[index], encoding.mask
            hidden, keys_values = layer(hidden, mask, source, past[index] if past else None)
            present.append(keys_values)
        output_embeddings = self.embedding.weight[: self.output_subwords.size]
        return functional.linear(self.decoder_norm(hidden), output_embeddings), present

    def compute_losses(self, inputs: Ragged, outputs: Ragged, smoothing: float = 0) -> Tensor:
        """Return the cross-entropy of each of `outputs`, with label smoothing by `smoothing`."""
        tokens = self.pad_rows(outputs)
        logits, _ = self.decode(self.encode(self.pad_rows(inputs)), tokens[:, :-1])
        losses = functional.cross_entropy(
            logits.flatten(0, 1),
            tokens[:, 1:].flatten(),
            ignore_index=PADDING,
            reduction="none",
            label_smoothing=smoothing,
        )
        return losses.view(len(tokens), -1).sum(1)
