"""Parts that let the passage look at the question, or at itself."""

import torch
from torch import Tensor, nn

from qa_lightning.nn.encoders import Cell, Recurrent
from qa_lightning.nn.layers import SequenceDropout, dot_attention
from qa_lightning.nn.masking import Tokens, hide, masked_softmax
from qa_lightning.records import UserError


class Attention(nn.Module):
    """Maps passage states c (B, T, width) and question states q (B, J, width) to (B, T, output_width)."""

    output_width: int

    def require_equal(self, passage_width: int, question_width: int) -> None:
        if passage_width != question_width:
            raise UserError(
                f"{type(self).__name__} multiplies passage and question states, but their widths are "
                f"{passage_width} and {question_width}. Put it first, after encoders of equal width."
            )


class DotAttention(Attention):
    """[c_i; a_i], where a_i = sum_j softmax_j(c_i . q_j) q_j."""

    def __init__(self, passage_width: int, question_width: int) -> None:
        super().__init__()
        self.require_equal(passage_width, question_width)
        self.output_width = 2 * passage_width

    def forward(self, c: Tensor, q: Tensor, passage: Tokens, question: Tokens) -> Tensor:
        return torch.cat([c, dot_attention(c, q, q, question.mask[:, None])], 2)


class BiDAFAttention(Attention):
    """Attention in both directions over S_ij = w . [c_i; q_j; c_i * q_j] (Seo et al. 2017)."""

    def __init__(self, passage_width: int, question_width: int) -> None:
        super().__init__()
        self.require_equal(passage_width, question_width)
        self.output_width = 4 * passage_width
        # S starts as a scaled dot product, so that like words find each other from the first step.
        self.w_c = nn.Parameter(torch.zeros(passage_width))
        self.w_q = nn.Parameter(torch.zeros(passage_width))
        self.w_cq = nn.Parameter(torch.full((passage_width,), passage_width**-0.5))

    def forward(self, c: Tensor, q: Tensor, passage: Tokens, question: Tokens) -> Tensor:
        # One matrix product, in place of a (B, T, J, 3 * width) tensor.
        similarity = c @ (q * self.w_cq + self.w_c).mT + (q @ self.w_q)[:, None]
        a = masked_softmax(similarity, question.mask[:, None]) @ q
        best = hide(similarity, question.mask[:, None]).amax(2)
        summary = masked_softmax(best, passage.mask)[:, None] @ c
        return torch.cat([c, a, c * a, c * summary], 2)


class SelfMatching(Attention):
    """R-Net's self-matching: attend over the whole passage, gate [input; attended], and read the result.

    Args:
        cell: The kind of recurrent cell.
        hidden: Width of each direction. The input is first projected to twice this.
        dropout: Share of inputs dropped in training.
    """

    def __init__(
        self,
        passage_width: int,
        question_width: int,
        *,
        cell: Cell = "gru",
        hidden: int = 100,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        width = self.output_width = 2 * hidden
        self.dropout = SequenceDropout(dropout)
        self.projection = nn.Sequential(nn.Linear(passage_width, width), nn.GELU(), nn.LayerNorm(width))
        self.query = nn.Linear(width, hidden, bias=False)
        self.key = nn.Linear(width, hidden, bias=False)
        self.gate = nn.Linear(2 * width, 2 * width)
        self.recurrent = Recurrent(2 * width, cell=cell, hidden=hidden, dropout=dropout)

    def forward(self, c: Tensor, q: Tensor, passage: Tokens, question: Tokens) -> Tensor:
        v = self.projection(self.dropout(c))
        both = torch.cat([v, dot_attention(self.query(v), self.key(v), v, passage.mask[:, None])], 2)
        return self.recurrent(self.gate(both).sigmoid() * both, passage.mask)
