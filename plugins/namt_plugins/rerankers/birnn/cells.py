"""Recurrent cells. Calling a cell processes whole sequences.

`step` computes a single step from `project_inputs(input) + project_hidden(previous output)`.
Only the last output is carried to the next sentence, so an LSTM's cell state starts at zero.
"""

import torch
from torch import Tensor, nn

State = tuple[Tensor, ...]
"""A cell's state. The first element is its output."""


def tanh(values: Tensor) -> Tensor:
    """Compute tanh through sigmoid, which torch evaluates several times faster on a CPU."""
    return torch.sigmoid(2 * values).mul(2).sub_(1)


class SigmoidCell(nn.Module):
    """An Elman cell with a sigmoid activation rescaled to (-1, 1)."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.recurrent = nn.Linear(size, size)

    def init_state(self, initial_hidden: Tensor) -> State:
        """Return the state at the start of a sentence."""
        return (initial_hidden,)

    def project_inputs(self, inputs: Tensor) -> Tensor:
        """Return the input term of the preactivation, including the bias."""
        return inputs + self.recurrent.bias

    def project_hidden(self, output: Tensor) -> Tensor:
        """Return the recurrent term of the preactivation."""
        return output @ self.recurrent.weight.T

    def step(self, preactivation: Tensor) -> State:
        """Return the next state."""
        # The next layers' weights absorb the shift, and train faster on zero-centered units.
        return (preactivation.sigmoid().mul(2).sub_(1),)

    def forward(self, inputs: Tensor, initial_hidden: Tensor) -> Tensor:
        """Map `inputs` [row, step, unit] and `initial_hidden` [row, unit] to all outputs."""
        if not inputs.is_cpu:
            return self.run_fused(inputs, initial_hidden)
        outputs = [initial_hidden]
        for projected in self.project_inputs(inputs).unbind(1):
            outputs += self.step(projected + self.project_hidden(outputs[-1]))
        return torch.stack(outputs[1:], 1)

    def run_fused(self, inputs: Tensor, initial_hidden: Tensor) -> Tensor:
        """Compute `forward` in one cuDNN call, through 2 sigmoid(x) - 1 = tanh(x / 2)."""
        weight, bias = self.recurrent.weight, self.recurrent.bias
        parts = [torch.eye(len(bias), device=bias.device), weight, bias, torch.zeros_like(bias)]
        # cuDNN expects its parameters to be views of one buffer, in this order.
        buffer = torch.cat([part.flatten() for part in parts]) / 2
        views = buffer.split([part.numel() for part in parts])
        return torch.rnn_tanh(
            inputs,
            initial_hidden[None],
            [view.view_as(part) for view, part in zip(views, parts, strict=True)],
            has_biases=True,
            num_layers=1,
            dropout=0.0,
            train=self.training,
            bidirectional=False,
            batch_first=True,
        )[0]


class LstmCell(nn.Module):
    """A single-layer LSTM."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(size, size, batch_first=True)

    def init_state(self, initial_hidden: Tensor) -> State:
        """Return the output and a zero cell state for the start of a sentence."""
        return initial_hidden, torch.zeros_like(initial_hidden)

    def project_inputs(self, inputs: Tensor) -> Tensor:
        """Return the input term of the gate preactivations, including both biases."""
        lstm = self.lstm
        return nn.functional.linear(inputs, lstm.weight_ih_l0, lstm.bias_ih_l0 + lstm.bias_hh_l0)

    def project_hidden(self, output: Tensor) -> Tensor:
        """Return the recurrent term of the gate preactivations."""
        return output @ self.lstm.weight_hh_l0.T

    def step(self, preactivation: Tensor, cell_state: Tensor) -> State:
        """Return the next output and cell state."""
        input_gate, forget_gate, candidate, output_gate = preactivation.chunk(4, 1)
        cell_state = torch.addcmul(
            forget_gate.sigmoid() * cell_state, input_gate.sigmoid(), tanh(candidate)
        )
        return output_gate.sigmoid() * tanh(cell_state), cell_state

    def forward(self, inputs: Tensor, initial_hidden: Tensor) -> Tensor:
        """Map `inputs` [row, step, unit] and `initial_hidden` [row, unit] to all outputs."""
        return self.lstm(inputs, self.init_state(initial_hidden[None].to(inputs.dtype)))[0]


CELLS: dict[str, type[SigmoidCell | LstmCell]] = {"sigmoid": SigmoidCell, "lstm": LstmCell}
