"""The attention of the `fast` and `best` readers. It is told which words match, so it need not learn that."""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from qa_lightning.nn.attention import Attention
from qa_lightning.nn.encoders import ResidualRecurrent
from qa_lightning.nn.layers import SequenceDropout
from qa_lightning.nn.masking import Tokens, hide, masked_softmax
from qa_lightning.records import UserError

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


class JointAttention(Attention):
    """Each passage word looks at the whole passage and the question, with several heads.

        y = [c; q],    S^h_ij = W^h c_i . K^h y_j / sqrt(head width) + bonus^h * [same stem]
        c <- read(norm(c + W^o [sum_j softmax_j(S^h_ij) V^h y_j for each head h]))

    Args:
        heads: Number of heads.
        layers: Residual LSTM layers that read the result.
        dropout: Share of inputs dropped in training.
    """

    def __init__(
        self,
        passage_width: int,
        question_width: int,
        *,
        heads: int = 4,
        layers: int = 1,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.require_equal(passage_width, question_width)
        width = self.output_width = passage_width
        if width % heads:
            raise UserError(f"{heads} heads cannot share a width of {width}.")
        self.heads = heads
        self.dropout = SequenceDropout(dropout)
        self.query, self.key, self.value, self.output = (nn.Linear(width, width) for _ in range(4))
        self.bonus = nn.Parameter(torch.linspace(0, 4, heads))
        self.norm = nn.LayerNorm(width)
        self.read = ResidualRecurrent(width, layers=layers, dropout=dropout)

    def forward(self, c: Tensor, q: Tensor, passage: Tokens, question: Tokens) -> Tensor:
        def by_head(states: Tensor) -> Tensor:
            return states.view(*states.shape[:2], self.heads, -1).transpose(1, 2)

        x = self.dropout(c)
        y = torch.cat([x, self.dropout(q)], 1)
        same = torch.cat([passage.same(text, "stem") for text in (passage, question)], 2)[:, None]
        real = torch.cat([passage.mask, question.mask], 1)[:, None, None]
        queries, keys, values = by_head(self.query(x)), by_head(self.key(y)), by_head(self.value(y))
        scores = queries @ (keys / keys.shape[3] ** 0.5).mT
        scores = scores.addcmul(self.bonus.to(scores.dtype)[:, None, None], same.to(scores.dtype))
        a = hide(scores, real).softmax(3) @ values
        return self.read(self.norm(c + self.output(a.transpose(1, 2).flatten(2))), passage.mask)
