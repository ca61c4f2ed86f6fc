"""The logistic regression of Rajpurkar et al. (2016): one softmax over spans, on hashed features."""

import torch
from torch import Tensor, nn

from qa_lightning.nn import SpanScores
from qa_lightning.nn.masking import select_rows
from qa_lightning.nn.scores import span_scores
from qa_lightning.readers.reader import Batch, Reader, require_words, tokens_of
from qa_lightning.readers.span_features import (
    TAGS,
    Feature,
    Spans,
    mix,
    overlap_features,
    path_features,
    pattern_features,
    shift,
)
from qa_lightning.records import Inputs, lemma_id

_QUESTION_WORDS = [
    lemma_id(word) for word in ("what", "which", "who", "whom", "whose", "when", "where", "why", "how")
]


class LogLinearReader(Reader):
    """A span's score is the sum of the weights of its features. Spans stay within a sentence.

    Args:
        max_tokens: Length of the longest span.
        weights: Size of the table that features are hashed into.
    """

    def __init__(self, inputs: Inputs, *, max_tokens: int = 10, weights: int = 2**22) -> None:
        super().__init__()
        require_words(inputs, TAGS)
        self.max_tokens = max_tokens
        self.weights = nn.Parameter(torch.zeros(weights))

    def forward(self, batch: Batch) -> SpanScores:
        passage, question = tokens_of(batch, TAGS)
        spans = Spans(passage, self.max_tokens)
        asks = torch.isin(question.ids["lemma"], torch.tensor(_QUESTION_WORDS, device=self.weights.device))
        asks_at = asks.int().argmax(1, keepdim=True)
        wh = (question.ids["lemma"] * asks).gather(1, asks_at)[:, :, None]
        wh_phrase = mix(wh, shift(question.ids["lemma"], -1).gather(1, asks_at)[:, :, None])
        same = passage.same(question, "lemma") & passage.mask[:, :, None]
        # A word that is frequent in the passage says little about where the answer is.
        rarity = torch.log1p(1 / passage.same(passage, "lemma").sum(2).clamp(min=1))

        # Word and path features belong to single tokens, and count for a span at its edges or its root.
        lemma, asked = passage.ids["lemma"][:, :, None], question.ids["lemma"][:, None]
        before, after = (shift(passage.ids["lemma"], step)[:, :, None] for step in (1, -1))
        anchored, paths = path_features(passage, question, same, rarity, asks_at, wh)
        groups: list[list[Feature]] = [
            [*overlap_features(spans, same, rarity), *pattern_features(spans, wh, wh_phrase)],
            [(before, asked), (lemma, asked)],
            [(after, asked), (lemma, asked)],
            paths,
        ]
        whole, left, right, root = self._weigh(groups)
        left, right = ((side * question.mask[:, None]).sum(2) for side in (left, right))
        score = whole + spans.first(left) + spans.last(right) + spans.root((root * anchored).sum(1))
        sentence = passage.ids["sentence"]
        return span_scores(
            score.masked_fill(spans.first(sentence) != spans.last(sentence), -torch.inf), passage.mask
        )

    def _weigh(self, groups: list[list[Feature]]) -> list[Tensor]:
        """Each group's summed weights. One look-up serves all, as each makes a table-sized gradient."""
        keys = [
            [mix(torch.tensor(100 * group + kind), *feature) for kind, feature in enumerate(features)]
            for group, features in enumerate(groups)
        ]
        flat = [key.flatten() for group in keys for key in group]
        found = iter(
            select_rows(self.weights, torch.cat(flat) % len(self.weights)).split([len(key) for key in flat])
        )
        return [sum((next(found).view(key.shape) for key in group), torch.tensor(0.0)) for group in keys]
