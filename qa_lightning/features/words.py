"""Texts to words, by spaCy's tokenizer, with the tags that were asked for."""

from collections.abc import Sequence

import numpy as np

from qa_lightning.console import track
from qa_lightning.features.cache import Array, Arrays, pack
from qa_lightning.features.featurizer import Featurizer
from qa_lightning.features.pipelines import blank_pipeline
from qa_lightning.features.tagging import tagged


def split_words(texts: Sequence[str], featurizer: Featurizer) -> tuple[Array, Arrays]:
    language, tags = featurizer.language, featurizer.tags
    tokenizer = blank_pipeline(language).tokenizer
    docs = tagged(texts, language, featurizer.pipeline, tags) if tags else ((tokenizer(x), []) for x in texts)
    tables = []
    for doc, columns in track(docs, "Tagging" if tags else "Tokenising", len(texts)):
        table = doc.to_array(["IS_SPACE", "ORTH", "IDX", "LENGTH"]).astype(np.int64)
        tables.append((np.column_stack([table, *columns]) if tags else table)[table[:, 0] == 0])
    _, hashes, starts, lengths, *tag_values = np.concatenate([np.zeros((0, 4 + len(tags)), int), *tables]).T

    counts = np.array([len(table) for table in tables], int)
    _, firsts, word = np.unique(hashes, return_index=True, return_inverse=True)
    owners = counts.cumsum().searchsorted(firsts, "right")
    offsets = np.column_stack([starts, starts + lengths]).astype(np.int32)
    words = [
        texts[owner][start:end] for owner, (start, end) in zip(owners, offsets[firsts].tolist(), strict=True)
    ]
    return counts, {
        "words": pack(["", *words]),
        "word": (word + 1).astype(np.int32),
        **{tag: values.astype(np.int32) for tag, values in zip(tags, tag_values, strict=True)},
        "offsets": offsets,
    }
