"""Examples to tokens that keep their character offsets.

A tokenised data set is a handful of flat arrays. Its texts, each distinct passage and question once, lie
end to end:

    words        the distinct tokens, as packed JSON; the first is the padding
    word         (tokens,) index into `words`; each tag asked for is one more such array.
                 Subwords have their tokenizer's ids here, and no `words`
    offsets      (tokens, 2) character start and end within the token's own text
    passage      (examples, 2) range of the example's passage among the tokens
    question     (examples, 2) the same for its question
    answer       (examples, 2) first and last token of its answer, or NO_ANSWER or UNUSABLE
    widened      (examples,) whether those tokens cover more than the answer's text
"""

from collections.abc import Callable, Sequence

import numpy as np

from qa_lightning.features.cache import Array, Arrays
from qa_lightning.features.featurizer import Featurizer
from qa_lightning.features.limits import check_limits
from qa_lightning.records import Example

NO_ANSWER = -1
UNUSABLE = -2

type Splitter = Callable[[Sequence[str], Featurizer], tuple[Array, Arrays]]


def tokenize(examples: Sequence[Example], featurizer: Featurizer, split: Splitter) -> Arrays:
    check_limits(examples)
    texts = list(dict.fromkeys(text for example in examples for text in (example.context, example.question)))
    counts, tokens = split(texts, featurizer)
    stops = counts.cumsum()
    ranges = dict(zip(texts, np.column_stack([stops - counts, stops]).tolist(), strict=True))
    labels = np.array([_label(each, tokens["offsets"], *ranges[each.context]) for each in examples], int)
    return tokens | {
        "passage": np.array([ranges[example.context] for example in examples], int).reshape(-1, 2),
        "question": np.array([ranges[example.question] for example in examples], int).reshape(-1, 2),
        "answer": labels.reshape(-1, 3)[:, :2],
        "widened": labels.reshape(-1, 3)[:, 2] > 0,
    }


def _label(example: Example, offsets: Array, first: int, stop: int) -> tuple[int, int, bool]:
    """The smallest run of tokens that covers the first located answer, and whether it covers more."""
    if example.answers == ():
        return NO_ANSWER, NO_ANSWER, False
    starts, ends = offsets[first:stop].T
    for gold in example.answers or ():
        if gold.start is not None:
            gold_end = gold.start + len(gold.text)
            covering = np.flatnonzero(np.maximum(starts, gold.start) < np.minimum(ends, gold_end))
            if len(covering):
                start, end = covering[[0, -1]]
                return first + start, first + end, starts[start] < gold.start or ends[end] > gold_end
    return UNUSABLE, UNUSABLE, False
