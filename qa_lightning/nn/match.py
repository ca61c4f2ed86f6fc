"""The match recurrence of Match-LSTM and R-Net: attention that depends on the previous state."""

import torch
from torch import Tensor, nn

from qa_lightning.nn.attention import Attention
from qa_lightning.nn.encoders import Cell
from qa_lightning.nn.layers import SequenceDropout
from qa_lightning.nn.masking import Tokens, hide, reverse


class MatchRecurrence(Attention):
    """Reads the passage in both directions, attending over the question at each position i.

        alpha_i = softmax(w . tanh(W^q H^q + W^p h^p_i + W^r h^r_(i-1) + b))
        h^r_i = cell([h^p_i; H^q alpha_i], h^r_(i-1))

    The directions share the attention's weights and have a cell each (Wang and Jiang 2017).

    Args:
        cell: The kind of recurrent cell.
        hidden: Width of each direction.
        gated: Multiply the cell's input z by sigmoid(W^g z), as R-Net does.
        dropout: Share of inputs dropped in training.
    """

    def __init__(
        self,
        passage_width: int,
        question_width: int,
        *,
        cell: Cell = "gru",
        hidden: int = 100,
        gated: bool = False,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.output_width = 2 * hidden
        self.widths = [passage_width, question_width]
        both = passage_width + question_width
        self.dropout = SequenceDropout(dropout)
        self.w_q = nn.Linear(question_width, hidden, bias=False)
        self.w_p = nn.Linear(passage_width, hidden)
        self.w_r = nn.Linear(hidden, hidden, bias=False)
        self.w = nn.Linear(hidden, 1, bias=False)
        self.gate = nn.Linear(both, both, bias=False) if gated else None
        # The cells only hold weights, which are stacked so that one product serves both directions.
        self.cells = nn.ModuleList(
            {"gru": nn.GRUCell, "lstm": nn.LSTMCell}[cell](both, hidden) for _ in range(2)
        )
        self.step = {"gru": _gru_step, "lstm": _lstm_step}[cell]
        self.norm = nn.LayerNorm(2 * hidden)

    def forward(self, h_p: Tensor, h_q: Tensor, passage: Tokens, question: Tokens) -> Tensor:
        h_p, h_q = self.dropout(h_p), self.dropout(h_q)
        keys = self.w_q(h_q)
        padding = hide(torch.zeros_like(keys[:, :, 0]), question.mask)
        # From here on tensors are (direction, B, width), and sequences have T in front of that.
        h_p = torch.stack([h_p, reverse(h_p, passage.mask)]).permute(2, 0, 1, 3).contiguous()
        w_in, w_state = (self._stacked(name, keys).mT for name in ("weight_ih", "weight_hh"))
        b_in, b_state = (self._stacked(name, keys)[:, None] for name in ("bias_ih", "bias_hh"))
        # The first product with z = [h^p_i; a_i] is the gate's or else the cell's. Its h^p half can go first.
        first = self.gate.weight.T.to(keys.dtype) if self.gate else w_in
        first_p, first_a = first.split(self.widths, -2)

        h = memory = torch.zeros_like(keys[:, 0]).expand(2, -1, -1)
        states = []
        for h_p_i, query, known in zip(h_p, self.w_p(h_p), h_p @ first_p, strict=True):
            g = torch.tanh(keys + (query + self.w_r(h))[:, :, None])
            alpha = (self.w(g).squeeze(3) + padding).softmax(2)
            a = (alpha.transpose(0, 1) @ h_q).transpose(0, 1)
            x = known + a @ first_a
            if self.gate:
                x = (x.sigmoid() * torch.cat([h_p_i, a], 2)) @ w_in
            h, memory = self.step(x + b_in, torch.baddbmm(b_state, h, w_state), memory)
            states.append(h)
        left, right = torch.stack(states, 2)
        return self.norm(torch.cat([left, reverse(right, passage.mask)], 2))

    def _stacked(self, name: str, like: Tensor) -> Tensor:
        return torch.stack([getattr(cell, name) for cell in self.cells]).to(like.dtype)


def _gru_step(from_input: Tensor, from_state: Tensor, h: Tensor) -> tuple[Tensor, Tensor]:
    (x_r, x_z, x_n), (h_r, h_z, h_n) = from_input.chunk(3, 2), from_state.chunk(3, 2)
    new = torch.tanh(x_n + torch.sigmoid(x_r + h_r) * h_n)
    h = new + torch.sigmoid(x_z + h_z) * (h - new)
    return h, h


def _lstm_step(from_input: Tensor, from_state: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
    write, keep, new, show = (from_input + from_state).chunk(4, 2)
    memory = keep.sigmoid() * memory + write.sigmoid() * new.tanh()
    return show.sigmoid() * memory.tanh(), memory
