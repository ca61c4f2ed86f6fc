"""Examples to tokens that keep their character offsets.

A tokenised data set is a handful of flat arrays. Its texts, each distinct passage and question once, lie
end to end:

    words        the distinct tokens, as packed JSON; the first is the padding
    word         (tokens,) index into `words`; each tag asked for is one more such array
    offsets      (tokens, 2) character start and end within the token's own text
    passage      (examples, 2) range of the example's passage among the tokens
    question     (examples, 2) the same for its question
    answer       (examples, 2) first and last token of its answer, or NO_ANSWER or UNUSABLE
    widened      (examples,) whether those tokens cover more than the answer's text
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

import numpy as np

from qa_lightning.console import track
from qa_lightning.features.cache import Array, Arrays, pack
from qa_lightning.features.pipelines import UNSPACED, blank_pipeline, load_pipeline
from qa_lightning.records import TAG_VALUES, Example, UserError, lemma_id

if TYPE_CHECKING:
    from spacy.tokens import Doc

TagName = Literal["lemma", "pos", "entity", "dependency", "head", "sentence"]

NO_ANSWER = -1
UNUSABLE = -2

# In characters. Past these, a text is more likely a mistake, and would take minutes or gigabytes.
_LIMITS = {"question": 5_000, "context": 20_000_000}
_LONGEST_WORD = 2_000
_OVERLONG_WORD = re.compile(rf"(?<![^\s{UNSPACED}])[^\s{UNSPACED}]{{{_LONGEST_WORD + 1}}}")

_load_tagger = lru_cache(maxsize=1)(load_pipeline)

# The spaCy component behind each of the costly tags; it is loaded only if its tag is asked for.
_COMPONENTS = {"ner": {"entity"}, "parser": {"dependency", "head", "sentence"}}


def tokenize(examples: Sequence[Example], language: str, pipeline: str, tags: Sequence[TagName]) -> Arrays:
    texts = _distinct_texts(examples)
    tokenizer = blank_pipeline(language).tokenizer
    annotate = _tagged(texts, language, pipeline, tags) if tags else ((tokenizer(text), []) for text in texts)
    tables = []
    for doc, columns in track(annotate, "Tagging" if tags else "Tokenising", len(texts)):
        table = doc.to_array(["IS_SPACE", "ORTH", "IDX", "LENGTH"]).astype(np.int64)
        tables.append((np.column_stack([table, *columns]) if tags else table)[table[:, 0] == 0])
    _, hashes, starts, lengths, *tag_values = np.concatenate([np.zeros((0, 4 + len(tags)), int), *tables]).T

    bounds = np.cumsum([0, *map(len, tables)])
    ranges = dict(zip(texts, np.column_stack([bounds[:-1], bounds[1:]]).tolist(), strict=True))
    _, firsts, word = np.unique(hashes, return_index=True, return_inverse=True)
    owners = np.searchsorted(bounds, firsts, "right") - 1
    offsets = np.column_stack([starts, starts + lengths]).astype(np.int32)
    words = [
        texts[owner][start:end] for owner, (start, end) in zip(owners, offsets[firsts].tolist(), strict=True)
    ]
    labels = np.array([_label(example, offsets, *ranges[example.context]) for example in examples], int)
    return {
        "words": pack(["", *words]),
        "word": (word + 1).astype(np.int32),
        **{tag: values.astype(np.int32) for tag, values in zip(tags, tag_values, strict=True)},
        "offsets": offsets,
        "passage": np.array([ranges[example.context] for example in examples], int).reshape(-1, 2),
        "question": np.array([ranges[example.question] for example in examples], int).reshape(-1, 2),
        "answer": labels.reshape(-1, 3)[:, :2],
        "widened": labels.reshape(-1, 3)[:, 2] > 0,
    }


def _distinct_texts(examples: Sequence[Example]) -> list[str]:
    texts: dict[str, None] = {}
    for example in examples:
        for role in ("context", "question"):
            text = getattr(example, role)
            if not isinstance(text, str):
                fault = f"is {type(text).__name__}, not text"
            elif text in texts and role == "context":
                continue
            elif len(text) > _LIMITS[role]:
                fault = f"has {len(text):,} characters, and the limit is {_LIMITS[role]:,}"
            elif len(text) > _LONGEST_WORD and (word := _OVERLONG_WORD.search(text)):
                fault = f"has a word of more than {_LONGEST_WORD:,} characters at offset {word.start()}"
            elif not text.isascii() and (half := re.search("[\ud800-\udfff]", text)):
                fault = f"is not valid Unicode at offset {half.start()}"
            else:
                texts[text] = None
                continue
            raise UserError(f"The {role} of item {example.id!r} {fault}.")
    return list(texts)


def _label(example: Example, offsets: Array, first: int, stop: int) -> tuple[int, int, bool]:
    """The smallest run of tokens that covers the first located answer, and whether it covers more."""
    if example.answers == ():
        return NO_ANSWER, NO_ANSWER, False
    for gold in example.answers or ():
        if gold.start is not None:
            gold_end = gold.start + len(gold.text)
            start = first + int(offsets[first:stop, 1].searchsorted(gold.start, "right"))
            end = first + int(offsets[first:stop, 0].searchsorted(gold_end)) - 1
            if start <= end:
                return start, end, offsets[start, 0] < gold.start or offsets[end, 1] > gold_end
    return UNUSABLE, UNUSABLE, False


def _tagged(
    texts: Iterable[str], language: str, pipeline: str, tags: Sequence[TagName]
) -> Iterator[tuple["Doc", list[Array]]]:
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
