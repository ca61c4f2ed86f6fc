"""From the user's files to cached tokens and a vocabulary. Nothing here needs torch."""

import random
from collections.abc import Sequence
from dataclasses import astuple
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Literal

import numpy as np

from qa_lightning.console import note
from qa_lightning.corpus import (
    OFFICIAL_FILES,
    Dataset,
    LabelProblem,
    describe_problems,
    hold_out,
    locate,
    read_dataset,
)
from qa_lightning.features.cache import Arrays, cached, make_key, pack, unpack
from qa_lightning.features.settings import DataSettings
from qa_lightning.features.subwords import Subwords, fetch_subwords
from qa_lightning.features.tokens import NO_ANSWER, UNUSABLE, tokenize
from qa_lightning.features.vectors import identify
from qa_lightning.features.vocabulary import Vocabulary
from qa_lightning.features.windows import cut_windows, trainable
from qa_lightning.features.word_table import WordTable, build_word_table
from qa_lightning.features.words import split_words
from qa_lightning.records import Example, UserError
from qa_lightning.storage import file_hash

type Split = Literal["train", "dev", "train_sample"]

_OFFICIAL_DEV = {"train-v1.1.json": "dev-v1.1.json", "train-v2.0.json": "dev-v2.0.json"}
_SAMPLE_QUESTIONS = 1000


class Preparation:
    """The splits and the vocabulary, each built at first need and then read from the cache."""

    def __init__(self, settings: DataSettings) -> None:
        self.settings = settings
        self._dev = settings.dev or _OFFICIAL_DEV.get(settings.train)
        self._datasets: dict[str, Dataset] = {}
        self._hashes: dict[str, str] = {}

    @property
    def holds_out(self) -> bool:
        return self._dev is None

    @property
    def dev_name(self) -> str:
        return Path(self._dev).name.removesuffix(".gz").rsplit(".", 1)[0] if self._dev else "held-out"

    def prepare(self) -> None:
        """Fill the cache for a training run, and say what was found."""
        self.check("train")
        self.check("dev")
        self.tokens("train_sample")
        if isinstance(table := self.vocabulary, WordTable):
            tokens = self.tokens("train")
            covered = (table.rows(unpack(tokens["words"])) < len(table))[tokens["word"]].mean()
            note(f"word table: {len(table):,} vectors, for {covered:.1%} of training tokens")

    def check(self, split: Split) -> None:
        tokens, featurizer = self.tokens(split), self.settings.featurizer
        windows = cut_windows(tokens, featurizer.window, featurizer.overlap)
        name = self._source(split) + ("" if self._dev else ", held out" if split == "dev" else ", the rest")
        note(f"{split}: {len(tokens['answer']):,} questions in {len(windows.example):,} windows ({name})")
        problems = unpack(tokens["problems"], list[LabelProblem])
        if split == "train":
            usable = trainable(tokens, windows)
            ids = unpack(tokens["ids"])
            for kind, examples in {
                "widened": tokens["widened"],
                "untrainable": tokens["answer"][:, 0] == UNUSABLE,
                "straddling": ~usable & (tokens["answer"][:, 0] != UNUSABLE),
            }.items():
                problems += [LabelProblem(ids[index], kind, "") for index in np.flatnonzero(examples)]
        for line in describe_problems(problems):
            note(f"  {line}")
        if split == "train" and not usable.any():
            raise UserError(
                f"{self._source(split)} has no question with a usable label. `qa inspect` shows why."
            )
        if split == "dev" and all(example.answers is None for example in self.examples(split)):
            raise UserError(f"{self._source(split)} has no labelled question to score on.")

    def teaches_no_answer(self) -> bool:
        return bool((self.tokens("train")["answer"] == NO_ANSWER).any())

    def tokens(self, split: Split) -> Arrays:
        return cached(self._tokens_key(split), lambda: self._tokenize(split))

    def examples(self, split: Split) -> list[Example]:
        """The texts of a split that is scored."""
        return unpack(self.tokens(split)["examples"], list[Example])

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Made for the training set, unless a trained model's has been put in its place."""
        featurizer = self.settings.featurizer
        if name := featurizer.subwords:
            return Subwords(cached(make_key("subwords", identify(name)), lambda: fetch_subwords(name)), name)
        sources = [identify(featurizer.vectors), identify(featurizer.character_vectors)]
        recipe = [
            self.fingerprint("train"),
            featurizer.language,
            sources,
            featurizer.frequent_words,
            featurizer.ascii,
        ]

        def build() -> Arrays:
            return build_word_table(
                unpack(self.tokens("train")["words"])[1:],
                vectors=featurizer.vectors,
                frequent_words=featurizer.frequent_words,
                character_vectors=featurizer.character_vectors,
                ascii=featurizer.ascii,
            )

        return WordTable(cached(make_key("vocabulary", recipe), build))

    def fingerprint(self, split: Split) -> list[object]:
        """All that decides which examples a split has."""
        source = self._source(split)
        if source not in self._hashes:
            # An official file's hash is known, so a copied cache serves without the file.
            official = source in OFFICIAL_FILES and not Path(source).is_file()
            self._hashes[source] = OFFICIAL_FILES[source].sha256 if official else file_hash(locate(source))
        return [self._hashes[source], list(astuple(self.settings.columns)), split, self.holds_out]

    def _source(self, split: Split) -> str:
        return self._dev if split == "dev" and self._dev else self.settings.train

    def _tokens_key(self, split: Split) -> str:
        featurizer = self.settings.featurizer
        if featurizer.subwords:
            return make_key(
                split, self.fingerprint(split), sha256(self.vocabulary.arrays["tokenizer"].data).hexdigest()
            )
        tagging = [sorted(featurizer.tags), identify(featurizer.pipeline)] if featurizer.tags else None
        return make_key(split, self.fingerprint(split), featurizer.language, tagging)

    def _tokenize(self, split: Split) -> Arrays:
        source, featurizer = self._source(split), self.settings.featurizer
        if source not in self._datasets:
            self._datasets[source] = read_dataset(locate(source), self.settings.columns)
        dataset = self._datasets[source]
        examples = dataset.examples if self._dev else hold_out(dataset.examples)[split == "dev"]
        if split == "train_sample":
            examples = _sample(examples)
        ids = dict.fromkeys(example.id for example in examples)
        # A word table is made from the tokens, but subwords are made by their vocabulary.
        splitter = self.vocabulary.split if featurizer.subwords else split_words
        return {
            **tokenize(examples, featurizer, splitter),
            **({"ids": pack(list(ids))} if split == "train" else {"examples": pack(examples)}),
            "problems": pack([problem for problem in dataset.problems if problem.id in ids]),
        }


def _sample(examples: Sequence[Example]) -> list[Example]:
    """A fixed tenth at most of the labelled training questions: scored beside dev, it shows overfitting."""
    labelled = [example for example in examples if example.answers is not None]
    return random.Random(0).sample(labelled, min(_SAMPLE_QUESTIONS, -(-len(labelled) // 10)))
