"""Examples to tokens that keep their character offsets.

A tokenised data set is a handful of flat arrays. Its texts, each distinct passage and question once, lie
end to end:

    words        the distinct tokens, as packed JSON; the first is the padding
    word         (tokens,) index into `words`; each tag asked for is one more such array
    offsets      (tokens, 2) character start and end within the token's own text
    passage      (examples, 2) range of the example's passage among the tokens
    question     (examples, 2) the same for its question
    answer       (examples, 2) first and last token of its answer, or NO_ANSWER or UNUSABLE
    widened      (examples,) whether those tokens cover more than the answer's text
"""

from collections.abc import Sequence

import numpy as np

from qa_lightning.console import track
from qa_lightning.features.cache import Array, Arrays, pack
from qa_lightning.features.limits import check_limits
from qa_lightning.features.pipelines import blank_pipeline
from qa_lightning.features.tagging import TagName, tagged
from qa_lightning.records import Example

NO_ANSWER = -1
UNUSABLE = -2


def tokenize(examples: Sequence[Example], language: str, pipeline: str, tags: Sequence[TagName]) -> Arrays:
    check_limits(examples)
    texts = list(dict.fromkeys(text for example in examples for text in (example.context, example.question)))
    tokenizer = blank_pipeline(language).tokenizer
    annotate = tagged(texts, language, pipeline, tags) if tags else ((tokenizer(text), []) for text in texts)
    tables = []
    for doc, columns in track(annotate, "Tagging" if tags else "Tokenising", len(texts)):
        table = doc.to_array(["IS_SPACE", "ORTH", "IDX", "LENGTH"]).astype(np.int64)
        tables.append((np.column_stack([table, *columns]) if tags else table)[table[:, 0] == 0])
    _, hashes, starts, lengths, *tag_values = np.concatenate([np.zeros((0, 4 + len(tags)), int), *tables]).T

    bounds = np.cumsum([0, *map(len, tables)])
    ranges = dict(zip(texts, np.column_stack([bounds[:-1], bounds[1:]]).tolist(), strict=True))
    _, firsts, word = np.unique(hashes, return_index=True, return_inverse=True)
    owners = np.searchsorted(bounds, firsts, "right") - 1
    offsets = np.column_stack([starts, starts + lengths]).astype(np.int32)
    words = [
        texts[owner][start:end] for owner, (start, end) in zip(owners, offsets[firsts].tolist(), strict=True)
    ]
    labels = np.array([_label(example, offsets, *ranges[example.context]) for example in examples], int)
    return {
        "words": pack(["", *words]),
        "word": (word + 1).astype(np.int32),
        **{tag: values.astype(np.int32) for tag, values in zip(tags, tag_values, strict=True)},
        "offsets": offsets,
        "passage": np.array([ranges[example.context] for example in examples], int).reshape(-1, 2),
        "question": np.array([ranges[example.question] for example in examples], int).reshape(-1, 2),
        "answer": labels.reshape(-1, 3)[:, :2],
        "widened": labels.reshape(-1, 3)[:, 2] > 0,
    }


def _label(example: Example, offsets: Array, first: int, stop: int) -> tuple[int, int, bool]:
    """The smallest run of tokens that covers the first located answer, and whether it covers more."""
    if example.answers == ():
        return NO_ANSWER, NO_ANSWER, False
    for gold in example.answers or ():
        if gold.start is not None:
            gold_end = gold.start + len(gold.text)
            start = first + int(offsets[first:stop, 1].searchsorted(gold.start, "right"))
            end = first + int(offsets[first:stop, 0].searchsorted(gold_end)) - 1
            if start <= end:
                return start, end, offsets[start, 0] < gold.start or offsets[end, 1] > gold_end
    return UNUSABLE, UNUSABLE, False
