"""The word table and the alphabet: all that turns a token's text into numbers."""

import zlib
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from anyascii import anyascii

from qa_lightning.features.cache import Array, Arrays, pack, unpack
from qa_lightning.features.featurizer import Featurizer
from qa_lightning.features.vectors import read_vectors
from qa_lightning.features.vocabulary import Batcher, Vocabulary
from qa_lightning.features.word_batches import WordBatcher
from qa_lightning.features.words import split_words
from qa_lightning.records import Inputs

MAX_LETTERS = 16
_MAX_ALPHABET = 2000
# A word without a vector gets one of these random ones, by its hash, so that it still matches itself.
_RANDOM_VECTORS = 4096
_WIDTH_WITHOUT_VECTORS = 100
_UNKNOWN_CHARACTER = 1
_MIDDLE_LEVEL = np.float32(7.5)


class WordTable(Vocabulary):
    """A view of these arrays:

    words               the words that have a vector, as packed JSON
    vectors             (words + random rows, width), float16 of unit variance
    scales              if quantised, each row's step; `vectors` then holds two 4-bit levels in a byte
    alphabet            sorted code points; character ids count from 2, after padding and unknown
    ascii               whether words are transliterated before they are spelled
    character_vectors   (alphabet + 2, width), if pretrained ones were asked for
    """

    joins_texts = False

    def split(self, texts: Sequence[str], featurizer: Featurizer) -> tuple[Array, Arrays]:
        return split_words(texts, featurizer)

    def batcher(self, tokens: Arrays, featurizer: Featurizer) -> Batcher:
        words = unpack(tokens["words"])
        rows = self.rows(words)
        return WordBatcher(
            tokens, featurizer.tags, words, self.spell(words), lambda some: self.vectors(rows[some])
        )

    def inputs(self, featurizer: Featurizer) -> Inputs:
        return Inputs(
            self.vectors(np.array([0])).shape[1],
            len(self.arrays["alphabet"]) + 2,
            self.arrays.get("character_vectors"),
            tuple(featurizer.tags),
        )

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(unpack(self.arrays["words"]))}

    def __len__(self) -> int:
        """The number of words with a vector of their own."""
        return len(self._rows)

    def rows(self, words: Sequence[str]) -> Array:
        """Each word's row among the vectors: its own, its lower case's, or a random one."""
        known = self._rows
        random_rows = len(self.arrays["vectors"]) - len(known)

        def row(word: str) -> int:
            found = known.get(word, known.get(word.lower()))
            return len(known) + zlib.crc32(word.lower().encode()) % random_rows if found is None else found

        return np.array([row(word) for word in words])

    def vectors(self, rows: Array) -> Array:
        stored = self.arrays["vectors"][rows]
        if "scales" not in self.arrays:
            return stored
        return (np.hstack([stored >> 4, stored & 15]) - _MIDDLE_LEVEL) * self.arrays["scales"][rows]

    def quantized(self) -> WordTable:
        """The table at a quarter of the size. Its width must be even."""
        table = self.vectors(np.arange(len(self.arrays["vectors"]))).astype(np.float32)
        # For normal values, 16 levels err least when they are this share of a standard deviation apart.
        scales = (0.335 * np.sqrt(np.square(table).mean(1, keepdims=True))).astype(np.float16)
        levels = (table / scales.clip(min=1e-4) + _MIDDLE_LEVEL).round().clip(0, 15).astype(np.uint8)
        high, low = np.hsplit(levels, 2)
        return WordTable(self.arrays | {"vectors": high << 4 | low, "scales": scales})

    def spell(self, words: Sequence[str]) -> Array:
        """(words, MAX_LETTERS) character ids. Longer words lose their ends."""
        if self.arrays["ascii"].item():
            words = [word if word.isascii() else anyascii(word) or word for word in words]
        points = np.array(words, f"U{MAX_LETTERS}").view(np.uint32).reshape(-1, MAX_LETTERS)
        alphabet = self.arrays["alphabet"]
        index = alphabet.searchsorted(points).clip(max=len(alphabet) - 1)
        return (np.where(alphabet[index] == points, index + 2, _UNKNOWN_CHARACTER) * (points > 0)).astype(
            np.int16
        )


def build_word_table(
    words: Sequence[str],
    *,
    vectors: str | None,
    frequent_words: int,
    character_vectors: str | None,
    ascii: bool,
) -> Arrays:
    """A table of the training words and of frequent ones, which frozen vectors let a reader use unseen."""
    found = read_vectors(vectors, {*words, *map(str.lower, words)}, frequent_words) if vectors else {}
    # Look-up falls back to lower case, so a capitalised twin needs no row.
    kept = {
        word: vector
        for word, vector in found.items()
        if word == word.lower() or not np.array_equal(vector, found.get(word.lower(), ()))
    }
    table = (
        _standardize(np.stack(list(kept.values())))
        if kept
        else np.zeros((0, _WIDTH_WITHOUT_VECTORS), np.float32)
    )
    random = np.random.default_rng(0).standard_normal((_RANDOM_VECTORS, table.shape[1]), np.float32)
    common = [character for character, _ in Counter("".join(words)).most_common(_MAX_ALPHABET)]
    alphabet = [chr(point) for point in range(32, 127)] if ascii else sorted(common)
    arrays = {
        "words": pack(list(kept)),
        "vectors": np.concatenate([table, random], dtype=np.float16),
        "alphabet": np.array([ord(character) for character in alphabet], np.int32),
        "ascii": np.array([ascii]),
    }
    if character_vectors == "words":
        # A character's vector is the mean over the words that contain it.
        vocabulary = WordTable(arrays)
        contains = np.zeros((len(alphabet) + 2, len(words)), np.float32)
        contains[vocabulary.spell(words), np.arange(len(words))[:, None]] = 1
        sums = contains @ vocabulary.vectors(vocabulary.rows(words)).astype(np.float32)
        arrays["character_vectors"] = _standardize(sums / contains.sum(1, keepdims=True).clip(min=1))
    elif character_vectors:
        found = read_vectors(character_vectors, set(alphabet), 0)
        zero = np.zeros_like(next(iter(found.values())))
        arrays["character_vectors"] = _standardize(
            np.stack([found.get(key, zero) for key in ["", "", *alphabet]])
        )
    return arrays


def _standardize(table: Array) -> Array:
    table = table - table.mean(0)
    return table / (table.std() or 1)
