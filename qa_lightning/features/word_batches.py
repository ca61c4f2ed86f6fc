"""A word reader's inputs. A batch holds each distinct word once and each distinct window of text once."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from qa_lightning.features.cache import Array, Arrays
from qa_lightning.features.vocabulary import padded, round_up

# A stem is a word's first six letters after this is cut off: crude, but it needs no tagger.
_SUFFIX = re.compile(r"(?<=[^\W\d]{3})(?:ings?|ie[sd]|e[sd]?|(?<!s)s|ly|y)$")


class WordBatcher:
    """For B windows, over P distinct stretches of passage and V distinct words:

    vectors (V, width), characters (V, letters)    about each word; word 0 is the padding
    lower (V,), stem (V,)                          equal for words that are alike in that way
    passage (P, T), question (B, J)                indices of words
    passage_<tag> (P, T), question_<tag> (B, J)    the tagger's values
    passage_row (B,)                               each question's row in `passage`
    """

    def __init__(
        self,
        tokens: Arrays,
        tags: Sequence[str],
        words: Sequence[str],
        characters: Array,
        vectors_of: Callable[[Array], Array],
    ) -> None:
        self._tokens, self._tags, self._vectors_of = tokens, tags, vectors_of
        lower = [word.lower() for word in words]
        stems = [_SUFFIX.sub("", word)[:6] for word in lower]
        self._by_word = {"characters": characters, "lower": _numbered(lower), "stem": _numbered(stems)}

    def __call__(self, passages: Array, questions: Array) -> Arrays:
        passages, passage_row = np.unique(passages, axis=0, return_inverse=True)
        sides = {"passage": passages, "question": questions}
        passage, question = (padded(self._tokens["word"], ranges) for ranges in sides.values())
        words = np.unique(np.concatenate([[0], passage.ravel(), question.ravel()]))
        passage, question = words.searchsorted(passage), words.searchsorted(question)
        words = np.pad(words, (0, round_up(len(words), 64) - len(words)))
        return {
            "vectors": self._vectors_of(words),
            **{name: values[words] for name, values in self._by_word.items()},
            "passage": passage,
            "question": question,
            **{
                f"{side}_{tag}": padded(self._tokens[tag], sides[side])
                for side in sides
                for tag in self._tags
            },
            "passage_row": passage_row,
        }


def _numbered(keys: list[str]) -> Array:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
