"""Parts that turn passage states into scores."""

import torch
from torch import Tensor, nn

from qa_lightning.nn.encoders import Cell, Recurrent
from qa_lightning.nn.layers import AttentionPooling, SequenceDropout
from qa_lightning.nn.masking import Tokens, masked_softmax
from qa_lightning.nn.scores import BoundaryScores, SpanScores, ahead, boundary_scores, span_scores


class Head(nn.Module):
    """Maps passage states (B, T, width) and question states (B, J, width) to `Scores`."""


class LinearHead(Head):
    """A linear layer and ReLU, then one linear score each for start and end.

    Args:
        hidden: Width of the layer.
        dropout: Share of inputs dropped in training.
    """

    def __init__(
        self, passage_width: int, question_width: int, *, hidden: int = 200, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            SequenceDropout(dropout), nn.Linear(passage_width, hidden), nn.ReLU(), nn.Linear(hidden, 2)
        )

    def forward(self, b: Tensor, q: Tensor, passage: Tokens, question: Tokens) -> BoundaryScores:
        start, end = self.layers(b).unbind(2)
        return boundary_scores(start, end, passage.mask)


class BiDAFHead(Head):
    """M = two LSTM layers over b, M2 = one more. Starts are linear in [b; M], ends in [b; M2].

    Args:
        hidden: Width of each LSTM direction.
        dropout: Share of each LSTM's inputs dropped in training.
    """

    def __init__(
        self, passage_width: int, question_width: int, *, hidden: int = 100, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.modelling = Recurrent(passage_width, hidden=hidden, layers=2, dropout=dropout)
        self.end_modelling = Recurrent(2 * hidden, hidden=hidden, dropout=dropout)
        self.from_b = nn.Linear(passage_width, 2)
        self.from_m = nn.Linear(2 * hidden, 1, bias=False)
        self.from_m2 = nn.Linear(2 * hidden, 1, bias=False)

    def forward(self, b: Tensor, q: Tensor, passage: Tokens, question: Tokens) -> BoundaryScores:
        m = self.modelling(b, passage.mask)
        m2 = self.end_modelling(m, passage.mask)
        start, end = (self.from_b(b) + torch.cat([self.from_m(m), self.from_m2(m2)], 2)).unbind(2)
        return boundary_scores(start, end, passage.mask)


class BilinearHead(Head):
    """DrQA's scores p_i W q for start and for end, where q is the attention-pooled question.

    Args:
        dropout: Share of inputs dropped in training.
    """

    def __init__(self, passage_width: int, question_width: int, *, dropout: float = 0.0) -> None:
        super().__init__()
        self.dropout = SequenceDropout(dropout)
        self.pool = AttentionPooling(question_width)
        self.w = nn.Linear(question_width, 2 * passage_width)

    def forward(self, p: Tensor, q: Tensor, passage: Tokens, question: Tokens) -> BoundaryScores:
        wq = self.w(self.pool(self.dropout(q), question.mask)).unflatten(1, (2, -1))
        start, end = (wq / p.shape[2] ** 0.5 @ self.dropout(p).mT).unbind(1)
        return boundary_scores(start, end, passage.mask)


class AnswerPointer(Head):
    """A pointer network of two steps, start then end (Wang and Jiang 2017).

    Step k scores each position by v . tanh(V H + W h_(k-1)), and h_k = cell(H softmax(scores), h_(k-1)).

    Args:
        cell: The kind of recurrent cell.
        hidden: Width of h.
        from_question: Start h from the attention-pooled question, as R-Net does, and not from zero.
        dropout: Share of inputs dropped in training.
    """

    def __init__(
        self,
        passage_width: int,
        question_width: int,
        *,
        cell: Cell = "gru",
        hidden: int = 100,
        from_question: bool = False,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.dropout = SequenceDropout(dropout)
        self.pool = AttentionPooling(question_width) if from_question else None
        state_width = question_width if from_question else hidden
        self.from_passage = nn.Linear(passage_width, hidden, bias=False)
        self.from_state = nn.Linear(state_width, hidden)
        self.score = nn.Linear(hidden, 1)
        self.cell = {"gru": nn.GRUCell, "lstm": nn.LSTMCell}[cell](passage_width, state_width)

    def forward(self, h_r: Tensor, q: Tensor, passage: Tokens, question: Tokens) -> BoundaryScores:
        h_r = self.dropout(h_r)
        keys = self.from_passage(h_r)

        def point(h: Tensor) -> Tensor:
            return self.score(torch.tanh(keys + self.from_state(h)[:, None])).squeeze(2)

        h = self.pool(q, question.mask) if self.pool else q.new_zeros(q.shape[0], self.cell.hidden_size)
        start = point(h)
        read = (masked_softmax(start, passage.mask)[:, None] @ h_r).squeeze(1)
        h = (
            self.cell(read, (h, torch.zeros_like(h)))[0]
            if isinstance(self.cell, nn.LSTMCell)
            else self.cell(read, h)
        )
        return boundary_scores(start, point(h), passage.mask)


class ChunkHead(Head):
    """Scores whole spans, after one more recurrent layer (Yu et al. 2016).

    A span is the forward state at its first token joined with the backward state at its last. Its score
    is the product of that with a projection of the attention-pooled question.

    Args:
        cell: The kind of recurrent cell.
        hidden: Width of each direction.
        max_tokens: Length of the longest span.
        dropout: Share of inputs dropped in training.
    """

    def __init__(
        self,
        passage_width: int,
        question_width: int,
        *,
        cell: Cell = "gru",
        hidden: int = 100,
        max_tokens: int = 15,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.max_tokens = max_tokens
        self.recurrent = Recurrent(passage_width, cell=cell, hidden=hidden, dropout=dropout)
        self.pool = AttentionPooling(question_width)
        self.w = nn.Linear(question_width, 2 * hidden)

    def forward(self, v: Tensor, q: Tensor, passage: Tokens, question: Tokens) -> SpanScores:
        wq = self.w(self.pool(q, question.mask))[:, None]
        products = self.recurrent(v, passage.mask) * (wq / wq.shape[2] ** 0.5)
        # The product with a joined vector is the sum of the products with its two halves.
        first, last = (half.sum(2).float() for half in products.chunk(2, 2))
        return span_scores(first[:, :, None] + ahead(last, self.max_tokens), passage.mask)
