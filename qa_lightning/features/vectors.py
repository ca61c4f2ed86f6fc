"""Where pretrained vectors come from: a spaCy pipeline, GloVe by name, or a file in GloVe's text format."""

import io
import re
import zipfile
from collections.abc import Collection, Iterable
from itertools import takewhile
from pathlib import Path

import numpy as np

from qa_lightning.console import track
from qa_lightning.corpus import fetch
from qa_lightning.features.cache import Array
from qa_lightning.features.pipelines import load_pipeline
from qa_lightning.records import UserError
from qa_lightning.storage import file_hash

GLOVE_ARCHIVES = {f"glove.6B.{width}d": "glove.6B.zip" for width in (50, 100, 200, 300)} | {
    "glove.840B.300d": "glove.840B.300d.zip"
}
_COMPONENTS = (
    "tok2vec",
    "tagger",
    "morphologizer",
    "parser",
    "senter",
    "attribute_ruler",
    "lemmatizer",
    "ner",
)


def identify(source: str | None) -> list[str] | str | None:
    """What stands for the source in a cache key: the content of a file or folder, or else the name."""
    if source is None or not (path := Path(source)).exists():
        return source
    return [file_hash(file) for file in sorted([path, *path.rglob("*")]) if file.is_file()]


def read_vectors(source: str, needed: Collection[str], frequent: int) -> dict[str, Array]:
    """The vectors of the needed words and of the source's first words, which are its most frequent."""
    if Path(source).is_file():
        with Path(source).open(encoding="utf-8-sig") as lines:
            return _read_text(lines, source, needed, frequent)
    if source in GLOVE_ARCHIVES:
        with zipfile.ZipFile(fetch(GLOVE_ARCHIVES[source])) as archive, archive.open(f"{source}.txt") as file:
            return _read_text(io.TextIOWrapper(file, "utf-8"), source, needed, frequent)
    if not (source.isidentifier() or Path(source).is_dir()):
        raise UserError(
            f"No vectors at {source}. Name a file, a spaCy pipeline or one of {', '.join(GLOVE_ARCHIVES)}."
        )
    vocab = load_pipeline(source, _COMPONENTS).vocab
    if not vocab.vectors.key2row:
        raise UserError(
            f"The spaCy pipeline {source} has no word vectors. Choose one that ends in _md or _lg."
        )
    table = np.asarray(vocab.vectors.data)
    entries = enumerate((vocab.strings[key], row) for key, row in vocab.vectors.key2row.items())
    return {word: table[row] for rank, (word, row) in entries if rank < frequent or word in needed}


def _read_text(lines: Iterable[str], name: str, needed: Collection[str], frequent: int) -> dict[str, Array]:
    vectors: dict[str, Array] = {}
    width = rank = 0
    try:
        for number, line in enumerate(track(lines, "Reading vectors"), 1):
            line = line.rstrip(" \n")
            if not line or (number == 1 and re.fullmatch(r"\d+ \d+", line)):  # word2vec's "count width"
                continue
            width = width or len(list(takewhile(_is_number, reversed(line.split(" ")[1:]))))
            # A token may hold spaces, so the numbers are counted from the right.
            word, *numbers = line.rsplit(" ", width)
            if not width or len(numbers) < width or not _is_number(numbers[0]):
                raise ValueError
            rank += 1
            if rank <= frequent or word in needed:
                vectors.setdefault(word, vector := np.array(numbers, np.float32))
                if not np.isfinite(vector).all():
                    raise ValueError
    except UnicodeDecodeError:
        raise UserError(
            f"{name} is not UTF-8 text. Vectors are read in GloVe's text format, unpacked."
        ) from None
    except ValueError:
        raise UserError(
            f"{name}, line {number}: expected a word and {width or 'its'} numbers, with spaces between."
        ) from None
    if not vectors:
        raise UserError(f"{name} holds no vectors for these words.")
    return vectors


def _is_number(text: str) -> bool:
    return re.fullmatch(r"[-+]?[\d.]+([eE][-+]?\d+)?", text) is not None
