"""The match recurrence of Match-LSTM and R-Net: attention that depends on the previous state."""

import torch
from torch import Tensor, nn

from qa_lightning.nn.attention import Attention
from qa_lightning.nn.cells import gru_step, lstm_step, stacked
from qa_lightning.nn.encoders import Cell
from qa_lightning.nn.layers import SequenceDropout
from qa_lightning.nn.masking import Tokens, by_row, by_step, hide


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
        self.norm = nn.LayerNorm(2 * hidden)
        if passage_width == question_width:
            self._start_by_likeness()

    @torch.no_grad()
    def _start_by_likeness(self) -> None:
        """From random weights, this attention takes epochs to find that like words matter.

        With W^p = -W^q the scores see the states' difference, and around b = 1 tanh is concave: the
        smaller the difference, the higher the sum. A gate starts with each half of [h^p; a] opening the
        other, which shows the cell where the two agree.
        """
        nn.init.orthogonal_(self.w_q.weight)
        self.w_p.weight.copy_(-self.w_q.weight)
        self.w_p.bias.fill_(1)
        self.w.weight.fill_(30 / self.w.in_features)
        if self.gate:
            self.gate.weight.copy_(6 * torch.eye(self.gate.in_features).roll(self.widths[0], 0))

    def forward(self, h_p: Tensor, h_q: Tensor, passage: Tokens, question: Tokens) -> Tensor:
        # A step's tensors are (direction, B, width), with T in front for the passage and J for the question.
        h_q = self.dropout(h_q)
        keys = self.w_q(h_q.transpose(0, 1))[:, None]
        dtype = keys.dtype
        h_p, h_q = self.dropout(h_p).to(dtype), h_q.to(dtype)
        h_p = torch.stack([by_step(h_p, passage.mask, backwards=way) for way in (False, True)], 1)
        padding = hide(keys.new_zeros(question.mask.shape), question.mask)[:, None]
        cells = list(self.cells)
        w_in, w_state = (stacked(cells, name, dtype).mT for name in ("weight_ih", "weight_hh"))
        b_in, b_state = (stacked(cells, name, dtype)[:, None] for name in ("bias_ih", "bias_hh"))
        # The first product with [h^p_i; a_i] is the gate's, or else the cell's. Its h^p half needs no loop.
        w_first_p, w_first_a = (self.gate.weight.T.to(dtype) if self.gate else w_in).split(self.widths, -2)
        # Softmax cannot tell w . tanh(x) from 2 w . sigmoid(2 x), and sigmoid is three times as fast.
        keys, queries, w_r, w = (
            2 * x.to(dtype) for x in (keys, self.w_p(h_p), self.w_r.weight.T, self.w.weight.T)
        )

        h = memory = torch.zeros_like(queries[0])
        states = []
        for h_p_i, query, known in zip(h_p, queries, h_p @ w_first_p, strict=True):
            scores = (keys + (query + h @ w_r)).sigmoid_() @ w
            alpha = (scores.squeeze(3).permute(2, 1, 0) + padding).softmax(2)
            a = (alpha @ h_q).transpose(0, 1).contiguous()
            x = known + a @ w_first_a
            if self.gate:
                x = (x.sigmoid() * torch.cat([h_p_i, a], 2)) @ w_in
            from_input, from_state = x + b_in, h @ w_state + b_state
            if isinstance(cells[0], nn.LSTMCell):
                h, memory = lstm_step(from_input, from_state, memory)
            else:
                h = gru_step(from_input, from_state, h)[0]
            states.append(h)
        outputs = torch.stack(states, 1)
        return self.norm(
            torch.cat([by_row(h, passage.mask, backwards=way == 1) for way, h in enumerate(outputs)], 2)
        )
