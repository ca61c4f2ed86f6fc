"""Windows to tensors. A batch holds each distinct word once and each distinct window of text once."""

import re

import numpy as np
import torch
from torch import Tensor

from qa_lightning.features.cache import Array, Arrays, unpack
from qa_lightning.features.featurizer import Featurizer
from qa_lightning.features.vocabulary import Vocabulary
from qa_lightning.features.windows import cut_windows
from qa_lightning.records import Inputs

# A stem is a word's first six letters after this is cut off: crude, but it needs no tagger.
_SUFFIX = re.compile(r"(?<=[^\W\d]{3})(?:ings?|ie[sd]|e[sd]?|(?<!s)s|ly|y)$")


def describe_inputs(featurizer: Featurizer, vocabulary: Vocabulary) -> Inputs:
    arrays = vocabulary.arrays
    return Inputs(
        arrays["vectors"].shape[1],
        len(arrays["alphabet"]) + 2,
        arrays.get("character_vectors"),
        tuple(featurizer.tags),
    )


class Features:
    """A tokenised data set, cut into windows and ready to be batched."""

    def __init__(self, tokens: Arrays, featurizer: Featurizer, vocabulary: Vocabulary) -> None:
        self.tokens = tokens
        self.windows = cut_windows(tokens, featurizer.window, featurizer.overlap)
        self._tags = featurizer.tags
        words = unpack(tokens["words"])
        self._vectors = vocabulary.arrays["vectors"]
        self._rows = vocabulary.rows(words)
        self._characters = vocabulary.spell(words)
        lower = [word.lower() for word in words]
        self._lower, self._stem = _numbered(lower), _numbered([_SUFFIX.sub("", word)[:6] for word in lower])

    def batch(self, windows: Array) -> dict[str, Tensor]:
        """For B windows, over P distinct stretches of passage and V distinct words:

        vectors (V, width), characters (V, letters)                about each word; word 0 is the padding
        lower (V,), stem (V,)                                      equal for words alike in that way
        passage (P, T), question (B, J)                            indices of words
        passage_<tag> (P, T), question_<tag> (B, J)                the tagger's values
        passage_row (B,)                                           each question's row in `passage`
        window (B,), answer (B, 2)                                 for the decoder and the loss
        """
        passages, passage_row = np.unique(self.windows.passage[windows], axis=0, return_inverse=True)
        sides = {"passage": passages, "question": self.tokens["question"][self.windows.example[windows]]}
        passage, question = (_padded(self.tokens["word"], ranges) for ranges in sides.values())
        words = np.unique(np.concatenate([[0], passage.ravel(), question.ravel()]))
        passage, question = words.searchsorted(passage), words.searchsorted(question)
        words = np.pad(words, (0, _round_up(len(words), 64) - len(words)))
        arrays = {
            "characters": self._characters[words],
            "lower": self._lower[words],
            "stem": self._stem[words],
            "passage": passage,
            "question": question,
            **{
                f"{side}_{tag}": _padded(self.tokens[tag], sides[side])
                for side in sides
                for tag in self._tags
            },
            "passage_row": passage_row.ravel(),
            "window": windows,
            "answer": self.windows.answer[windows],
        }
        vectors = torch.from_numpy(self._vectors[self._rows[words]]).float()
        return {"vectors": vectors} | {
            name: torch.tensor(array, dtype=torch.long) for name, array in arrays.items()
        }


def _numbered(keys: list[str]) -> Array:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _padded(values: Array, ranges: Array) -> Array:
    """The values in each range as a row, with zeros after them."""
    first, stop = ranges[:, :1], ranges[:, 1:]
    positions = first + np.arange(_round_up((stop - first).max(), 4))
    return values[np.minimum(positions, stop - 1)] * (positions < stop)


def _round_up(size: int, multiple: int) -> int:
    """oneDNN compiles a kernel for each new shape, so sizes keep to few values."""
    return size + -size % multiple
