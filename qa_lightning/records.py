"""The plain values that pass between layers. Offsets are half-open and count code points."""

import zlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


# Parts of speech, entity types and dependency labels are numbered below this.
TAG_VALUES = 128


def lemma_id(lemma: str) -> int:
    """A 32-bit number for a lemma, the same in every data set."""
    return zlib.crc32(lemma.lower().encode()) - 2**31


class UserError(ValueError):
    """A mistake that the user can mend. The message names the cause and the way out."""


@dataclass(frozen=True, slots=True)
class Gold:
    """An accepted answer. `start` is None when the text is nowhere in the passage."""

    text: str
    start: int | None


@dataclass(frozen=True, slots=True)
class Example:
    """A question on a passage. `answers` is empty if it has no answer, and None if nobody labelled it."""

    id: str
    question: str
    context: str
    answers: tuple[Gold, ...] | None = None
    title: str = ""


@dataclass(frozen=True, slots=True)
class Answer:
    """A reader's answer: `context[start:end] == text`, with a score between 0 and 1."""

    text: str
    score: float
    start: int
    end: int

    def as_dict(self) -> dict[str, str | float]:
        return {"answer": self.text, "score": self.score, "start": self.start, "end": self.end}


@dataclass(frozen=True, slots=True)
class Inputs:
    """What a featurizer tells the reader that is built for it."""

    vector_width: int = 0
    alphabet_size: int = 0
    character_vectors: NDArray[np.float32] | None = None
    tags: tuple[str, ...] = ()
    encoder: dict[str, Any] | None = None  # With subwords: the transformer's config,
    pretrained: str | None = None  # and where its first weights are.
