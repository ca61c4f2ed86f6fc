"""What word tables and subword tokenizers have in common. All that differs between them is behind this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np

from qa_lightning.features.cache import Array, Arrays
from qa_lightning.features.featurizer import Featurizer
from qa_lightning.records import Inputs

# From the token ranges (B, 2) of some windows and of their questions to a reader's named inputs.
type Batcher = Callable[[Array, Array], Arrays]


class Vocabulary(ABC):
    """Turns text into a reader's inputs. Its `arrays` are all that a model folder needs to keep of it."""

    # Whether the reader sees question and passage as one sequence, and so cannot share a passage.
    joins_texts: ClassVar[bool]

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays

    @abstractmethod
    def split(self, texts: Sequence[str], featurizer: Featurizer) -> tuple[Array, Arrays]:
        """Each text's number of tokens, and the arrays over all tokens that `tokens.py` describes."""

    @abstractmethod
    def batcher(self, tokens: Arrays, featurizer: Featurizer) -> Batcher:
        """What makes batches of this data set."""

    @abstractmethod
    def inputs(self, featurizer: Featurizer) -> Inputs:
        """What a reader must know of those batches to be built."""


def padded(values: Array, ranges: Array) -> Array:
    """The values in each range as a row, with zeros after them."""
    first, stop = ranges[:, :1], ranges[:, 1:]
    multiple = 4 if len(ranges) > 1 else 16  # For one row, a new kernel costs more than the padding.
    positions = first + np.arange(round_up((stop - first).max(), multiple))
    return values[np.minimum(positions, stop - 1)] * (positions < stop)


def round_up(size: int, multiple: int) -> int:
    """oneDNN compiles a kernel for each new shape, so sizes keep to few values."""
    return size + -size % multiple
