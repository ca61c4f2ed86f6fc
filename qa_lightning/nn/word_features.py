"""Features of a word in its text, joined to its embedding before the encoder."""

from typing import Literal

import torch
from torch import Tensor, nn

from qa_lightning.nn.layers import dot_attention
from qa_lightning.nn.masking import Tokens
from qa_lightning.records import TAG_VALUES


class WordFeature(nn.Module):
    """Maps the embedded words x of a text, and y of the other text, to (B, length, output_width).

    The text is the passage and the other the question. A shared encoder needs the reverse as well.
    `tags` names what the feature needs from the tagger.
    """

    output_width: int
    tags: tuple[str, ...] = ()


class Matches(WordFeature):
    """Whether the word occurs in the other text: exactly, in lower case, and by lemma."""

    output_width = 3
    tags = ("lemma",)

    def __init__(self, word_width: int) -> None:
        super().__init__()

    def forward(self, x: Tensor, y: Tensor, text: Tokens, other: Tokens) -> Tensor:
        found = [text.same(other, kind).any(2) for kind in ("word", "lower", "lemma")]
        # A lone 0 or 1 would drown among hundreds of unit-variance inputs.
        return 4 * torch.stack(found, 2).to(x.dtype)


class TermFrequency(WordFeature):
    """The word's count in its text, ignoring case, divided by the highest count there."""

    output_width = 1

    def __init__(self, word_width: int) -> None:
        super().__init__()

    def forward(self, x: Tensor, y: Tensor, text: Tokens, other: Tokens) -> Tensor:
        count = text.same(text, "lower").sum(2, keepdim=True)
        return (count / count.amax(1, keepdim=True).clamp(min=1)).to(x.dtype)


class Tag(WordFeature):
    """A learned vector for the word's part of speech or entity type.

    Args:
        kind: Which tag.
        width: Width of the vector.
    """

    def __init__(self, word_width: int, *, kind: Literal["pos", "entity"] = "pos", width: int = 16) -> None:
        super().__init__()
        self.output_width = width
        self.tags = (kind,)
        self.table = nn.Embedding(TAG_VALUES, width)

    def forward(self, x: Tensor, y: Tensor, text: Tokens, other: Tokens) -> Tensor:
        return self.table(text.ids[self.tags[0]]).to(x.dtype)


class AlignedEmbedding(WordFeature):
    """DrQA's soft match: sum_j softmax_j(f(x_i) . f(y_j)) y_j, where f is a linear layer and ReLU."""

    def __init__(self, word_width: int) -> None:
        super().__init__()
        self.output_width = word_width
        self.linear = nn.Linear(word_width, word_width)
        # Starting from a multiple of the identity, a word attends to itself from the first step.
        self.linear.weight.data.copy_(1.25 * torch.eye(word_width))

    def forward(self, x: Tensor, y: Tensor, text: Tokens, other: Tokens) -> Tensor:
        return dot_attention(self.linear(x).relu(), self.linear(y).relu(), y, other.mask[:, None])
