"""What a spaCy pipeline says about each token, as integers."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

import numpy as np

from qa_lightning.features.cache import Array
from qa_lightning.features.pipelines import blank_pipeline, load_pipeline
from qa_lightning.records import TAG_VALUES, UserError, lemma_id

if TYPE_CHECKING:
    from spacy.tokens import Doc

type TagName = Literal["lemma", "pos", "entity", "dependency", "head", "sentence"]

_load_tagger = lru_cache(maxsize=1)(load_pipeline)

# The spaCy component behind each of the costly tags; it is loaded only if its tag is asked for.
_COMPONENTS = {"ner": {"entity"}, "parser": {"dependency", "head", "sentence"}}


def tagged(
    texts: Iterable[str], language: str, pipeline: str, tags: Sequence[TagName]
) -> Iterator[tuple[Doc, list[Array]]]:
    """Our own tokens with one column of integers for each tag."""
    from spacy.tokens import Doc

    unused = tuple(name for name, gives in _COMPONENTS.items() if gives.isdisjoint(tags))
    nlp = _load_tagger(pipeline, unused)
    if nlp.lang != language:
        raise UserError(
            f"The pipeline {pipeline} is for {nlp.lang!r}, but the language is set to {language!r}."
        )
    if missing := _COMPONENTS.keys() - {*unused, *nlp.pipe_names}:
        raise UserError(f"The pipeline {pipeline} has no {min(missing)}, which the tags {list(tags)} need.")
    labels = [label for name in _COMPONENTS for label in nlp.meta["labels"].get(name, [])]
    numbers = {label: 1 + index % (TAG_VALUES - 1) for index, label in enumerate(labels)}

    def column(doc: Doc, tag: TagName) -> Array:
        match tag:
            case "lemma":
                return np.array([lemma_id(token.lemma_) for token in doc], int)
            case "pos":
                return doc.to_array("POS").astype(int)
            case "entity":
                return np.array([numbers.get(token.ent_type_, 0) for token in doc], int)
            case "dependency":
                return np.array([numbers.get(token.dep_, 0) for token in doc], int)
            case "head":  # As a distance in tokens, where white space is no token.
                position = np.cumsum(doc.to_array("IS_SPACE") == 0)
                return position[[token.head.i for token in doc]] - position
            case "sentence":
                return np.cumsum(doc.to_array("SENT_START") == 1)

    tokenizer = blank_pipeline(language).tokenizer
    docs = (
        Doc(nlp.vocab, [token.text for token in doc], [bool(token.whitespace_) for token in doc])
        for doc in map(tokenizer, texts)
    )
    for doc in nlp.pipe(docs, batch_size=64):
        yield doc, [column(doc, tag) for tag in tags]
