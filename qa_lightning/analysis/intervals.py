"""95% intervals. Questions on one passage succeed and fail together, so the passage is the unit of chance."""

from collections import defaultdict
from collections.abc import Sequence
from math import sqrt

_Z = 1.959964
_RESAMPLES = 2000


def mean_interval(scores: Sequence[float], passages: Sequence[str]) -> list[float]:
    """Wilson's interval, which stays honest for tiny groups, at the sample size that clustering leaves."""
    count = len(scores)
    mean = sum(scores) / count / 100
    residuals: dict[str, float] = defaultdict(float)
    for score, passage in zip(scores, passages, strict=True):
        residuals[passage] += score / 100 - mean
    clusters = len(residuals)
    variance = sum(value**2 for value in residuals.values()) / count**2 * clusters / max(clusters - 1, 1)
    size = min(count, mean * (1 - mean) / variance) if variance > 1e-15 else clusters
    centre = size * mean + _Z**2 / 2
    reach = _Z * sqrt(size * mean * (1 - mean) + _Z**2 / 4)
    return [round(100 * abs(edge) / (size + _Z**2), 6) for edge in (centre - reach, centre + reach)]


def difference_interval(differences: Sequence[float], passages: Sequence[str]) -> list[float]:
    """A paired bootstrap of the mean of per-question differences, resampling passages with a fixed seed."""
    import numpy as np  # Here, to keep it out of `qa score`.

    numbers = {passage: number for number, passage in enumerate(dict.fromkeys(passages))}
    owners = [numbers[passage] for passage in passages]
    sums, counts = np.bincount(owners, differences), np.bincount(owners)
    generator = np.random.default_rng(0)
    draws = (generator.integers(len(numbers), size=len(numbers)) for _ in range(_RESAMPLES))
    return np.percentile([sums[draw].sum() / counts[draw].sum() for draw in draws], [2.5, 97.5]).tolist()
