"""Long passages become overlapping windows, so that no token is lost."""

from typing import NamedTuple

import numpy as np

from qa_lightning.features.cache import Array, Arrays
from qa_lightning.features.tokens import NO_ANSWER

_NEARBY_PASSAGES = 10


class Windows(NamedTuple):
    """One row for each pair of a question and a stretch of its passage."""

    example: Array  # (windows,)
    passage: Array  # (windows, 2) range among the data set's tokens
    answer: Array  # (windows, 2) first and last token of the answer within the window, or NO_ANSWER

    @property
    def lengths(self) -> Array:
        return self.passage[:, 1] - self.passage[:, 0]

    def select(self, rows: Array) -> Windows:
        return Windows(*(column[rows] for column in self))


def cut_windows(tokens: Arrays, size: int, overlap: int) -> Windows:
    """An example with an empty passage or question gets no window."""
    first, stop = tokens["passage"].T
    stride = size - overlap
    counts = np.maximum(-((first - stop + overlap) // stride), 1)
    counts *= (stop > first) & (tokens["question"][:, 1] > tokens["question"][:, 0])
    example = np.repeat(np.arange(len(counts)), counts)
    start = first[example] + stride * ranks_within(counts)
    end = np.minimum(start + size, stop[example])
    answer = tokens["answer"][example]
    inside = (answer[:, 0] >= start) & (answer[:, 1] < end)
    return Windows(
        example, np.column_stack([start, end]), np.where(inside[:, None], answer - start[:, None], NO_ANSWER)
    )


def trainable(tokens: Arrays, windows: Windows) -> Array:
    """For each example, whether some window holds its whole answer, or it truly has none."""
    usable = np.zeros(len(tokens["answer"]), bool)
    unanswerable = tokens["answer"][windows.example, 0] == NO_ANSWER
    usable[windows.example[(windows.answer[:, 0] >= 0) | unanswerable]] = True
    return usable


def with_other_passages(
    tokens: Arrays, windows: Windows, share: float, random: np.random.Generator
) -> Windows:
    """Add windows without an answer: questions paired with a nearby passage, often one on their topic."""
    passages, own = np.unique(tokens["passage"][windows.example, 0], return_inverse=True)
    if len(passages) < 2 or not share:
        return windows
    asked = np.resize(random.permutation(len(own)), round(share * len(own)))
    step = random.integers(1, min(_NEARBY_PASSAGES, len(passages) - 1) + 1, len(asked))
    other = (own[asked] + step * random.choice([-1, 1], len(asked))) % len(passages)
    counts = np.bincount(own)
    shown = own.argsort(kind="stable")[(counts.cumsum() - counts)[other] + random.integers(counts[other])]
    added = windows.example[asked], windows.passage[shown], np.full((len(asked), 2), NO_ANSWER)
    return Windows(*map(np.concatenate, zip(windows, added, strict=True)))


def excerpts(windows: Windows, size: int, random: np.random.Generator) -> Windows:
    """Each window cut down to a random stretch of `size` tokens that holds its answer, or more if it must."""
    first, last = windows.answer.T
    answered = first != NO_ANSWER
    sizes = np.maximum(last - first + 1, size).clip(max=windows.lengths)
    room = windows.lengths - sizes
    latest = np.where(answered, np.minimum(first, room), room)
    shift = random.integers(np.maximum(last + 1 - sizes, 0), latest, endpoint=True)
    start = windows.passage[:, 0] + shift
    answer = windows.answer - (shift * answered)[:, None]
    return Windows(windows.example, np.column_stack([start, start + sizes]), answer)


def ranks_within(counts: Array) -> Array:
    """[2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
