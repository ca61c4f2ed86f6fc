"""Which windows share a batch. Windows of like length do, since padding costs as much as text."""

import numpy as np

from qa_lightning.features.cache import Array
from qa_lightning.features.windows import Windows, ranks_within

# Lengths are blurred by this share, so that batches differ between epochs.
_LENGTH_NOISE = 0.03


def training_batches(
    windows: Windows, lengths: Array, batch_size: int, together: int, random: np.random.Generator
) -> list[Array]:
    """All windows in shuffled batches.

    Up to `together` questions on a passage stay side by side, so that it is encoded once for them.
    """
    order = random.permutation(len(lengths))
    order = order[windows.passage[order, 0].argsort(kind="stable")]
    _, questions = np.unique(windows.passage[order, 0], return_counts=True)
    group = np.cumsum(ranks_within(questions) % together == 0) - 1
    blur = random.uniform(1 - _LENGTH_NOISE, 1 + _LENGTH_NOISE, len(order))[group]
    order = order[(lengths[order] * blur).argsort(kind="stable")]
    batches = _cut(order, batch_size)
    return [batches[index] for index in random.permutation(len(batches))]


def reading_batches(windows: Windows, lengths: Array, batch_size: int) -> list[Array]:
    """All windows, longest first, with the questions on a passage side by side."""
    return _cut(np.lexsort([windows.passage[:, 0], -lengths]), batch_size)


def _cut(order: Array, batch_size: int) -> list[Array]:
    return [order[start : start + batch_size] for start in range(0, len(order), batch_size)]
