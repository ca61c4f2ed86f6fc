"""The attention of the `fast` and `best` readers. It is told which words match, so it need not learn that."""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from qa_lightning.nn.attention import Attention
from qa_lightning.nn.encoders import ResidualRecurrent
from qa_lightning.nn.layers import SequenceDropout
from qa_lightning.nn.masking import Tokens, masked_softmax

_FORMS = ("word", "lower", "stem")


class Fusion(Attention):
    """Mixes the question into the passage without widening it, then reads the result.

        q <- read(q + W^q [q_j is in the passage exactly; in lower case; by stem])
        S_ij = w . [q_j; c_i * q_j] + bonus * [same stem],    a_i = sum_j softmax_j(S_ij) q_j
        f_i = [c_i is in the question, in those three ways; 1 / count; stem match / count]
        c <- read(norm(c + gelu(W [c; a; c * a]) + W^f f))

    Args:
        layers: Residual LSTM layers that read the passage.
        question_layers: Those that read the question.
        dropout: Share of inputs dropped in training.
    """

    def __init__(
        self,
        passage_width: int,
        question_width: int,
        *,
        layers: int = 2,
        question_layers: int = 1,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.require_equal(passage_width, question_width)
        width = self.output_width = passage_width
        self.dropout = SequenceDropout(dropout)
        self.question_features = nn.Linear(len(_FORMS), width)
        self.read_question = ResidualRecurrent(width, layers=question_layers, dropout=dropout)
        self.w_q = nn.Parameter(torch.zeros(width))
        self.w_cq = nn.Parameter(torch.full((width,), width**-0.5))
        self.bonus = nn.Parameter(torch.tensor(3.0))
        self.mix = nn.Linear(3 * width, width)
        self.passage_features = nn.Linear(len(_FORMS) + 2, width)
        self.norm = nn.LayerNorm(width)
        self.read_passage = ResidualRecurrent(width, layers=layers, dropout=dropout)

    def forward(self, c: Tensor, q: Tensor, passage: Tokens, question: Tokens) -> Tensor:
        same = [(passage.same(question, form) & passage.mask[:, :, None]).to(c.dtype) for form in _FORMS]
        in_passage, in_question = ([each.amax(other) for each in same] for other in (1, 2))
        rarity = 1 / passage.same(passage, "stem").sum(2).clamp(min=1).to(c.dtype)
        f = torch.stack([*in_question, rarity, in_question[-1] * rarity], 2)

        # Features are doubled, or they would be faint beside states of unit variance.
        q = self.read_question(q + self.question_features(2 * torch.stack(in_passage, 2)), question.mask)
        x, q = self.dropout(c), self.dropout(q)
        similarity = x @ (q * self.w_cq).mT + (q @ self.w_q)[:, None] + self.bonus * same[-1]
        a = masked_softmax(similarity, question.mask[:, None]) @ q
        c = self.norm(c + gelu(self.mix(torch.cat([x, a, x * a], 2))) + self.passage_features(2 * f))
        return self.read_passage(c, passage.mask)
