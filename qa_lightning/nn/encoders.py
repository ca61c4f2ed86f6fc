"""Parts that read a sequence."""

from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from qa_lightning.nn.cells import GRUScan, stacked
from qa_lightning.nn.layers import SequenceDropout
from qa_lightning.nn.masking import by_row, by_step
from qa_lightning.records import UserError

type Cell = Literal["gru", "lstm"]


class Encoder(nn.Module):
    """Maps states (B, T, width) and a mask (B, T) to (B, T, output_width)."""

    output_width: int


class RecurrentLayer(nn.Module):
    """One recurrent layer on padded rows, equal to torch's own on packed ones.

    Packing leaves the CPU's fused kernels, so each direction is a one-way RNN, and the backward one reads
    rows that are reversed within their own length. Padding then comes last and reaches no real position.
    """

    def __init__(self, input_width: int, hidden: int, cell: Cell, bidirectional: bool = True) -> None:
        super().__init__()
        rnn = {"gru": nn.GRU, "lstm": nn.LSTM}[cell]
        self.directions = nn.ModuleList(rnn(input_width, hidden) for _ in range(1 + bidirectional))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        rnns: list[Any] = list(self.directions)
        inputs = [by_step(states, mask, backwards=way == 1) for way in range(len(rnns))]
        if isinstance(rnns[0], nn.GRU) and states.is_cpu and not torch.onnx.is_in_onnx_export():
            from_input = [
                linear(x, rnn.weight_ih_l0, rnn.bias_ih_l0) for x, rnn in zip(inputs, rnns, strict=True)
            ]
            u, bias = (stacked(rnns, name, from_input[0].dtype) for name in ("weight_hh_l0", "bias_hh_l0"))
            outputs = GRUScan.apply(torch.stack(from_input, 1), u, bias).unbind(1)
        else:
            outputs = [rnn(x)[0] for x, rnn in zip(inputs, rnns, strict=True)]
        return torch.cat([by_row(h, mask, backwards=way == 1) for way, h in enumerate(outputs)], 2)


class Recurrent(Encoder):
    """A stack of recurrent layers, each with dropout before it and a layer norm after it.

    Args:
        cell: The kind of cell.
        hidden: Width of each direction.
        layers: Number of layers.
        bidirectional: Read in both directions.
        concatenate: Return the outputs of all layers, not only the last.
        dropout: Share of each layer's inputs that is dropped in training.
    """

    def __init__(
        self,
        input_width: int,
        *,
        cell: Cell = "lstm",
        hidden: int = 100,
        layers: int = 1,
        bidirectional: bool = True,
        concatenate: bool = False,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        width = 2 * hidden if bidirectional else hidden
        self.output_width = layers * width if concatenate else width
        self.concatenate = concatenate
        self.dropout = SequenceDropout(dropout)
        self.layers = nn.ModuleList(
            RecurrentLayer(width if depth else input_width, hidden, cell, bidirectional)
            for depth in range(layers)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(layers))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        outputs = []
        for layer, norm in zip(self.layers, self.norms, strict=True):
            states = norm(layer(self.dropout(states), mask))
            outputs.append(states)
        return torch.cat(outputs, 2) if self.concatenate else states


class ResidualRecurrent(Encoder):
    """Layers of x <- norm(x + 3 * BiRNN(x)), which keep the width. Unscaled, the RNN starts out too faint.

    Args:
        cell: The kind of cell.
        layers: Number of layers.
        dropout: Share of each layer's inputs that is dropped in training.
    """

    def __init__(
        self, input_width: int, *, cell: Cell = "lstm", layers: int = 1, dropout: float = 0.0
    ) -> None:
        super().__init__()
        if input_width % 2:
            raise UserError(f"Two directions cannot share a width of {input_width}. Make it even.")
        self.output_width = input_width
        self.dropout = SequenceDropout(dropout)
        self.layers = nn.ModuleList(
            RecurrentLayer(input_width, input_width // 2, cell) for _ in range(layers)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(input_width) for _ in range(layers))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        for layer, norm in zip(self.layers, self.norms, strict=True):
            states = norm(states.add(layer(self.dropout(states), mask), alpha=3))
        return states
