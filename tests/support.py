"""Paths and small builders that several test modules use."""

import csv
import json
import sys
from pathlib import Path

import pytest

from qa_lightning.cli import main
from qa_lightning.features.batches import Features
from qa_lightning.features.cache import unpack
from qa_lightning.features.featurizer import Featurizer
from qa_lightning.features.tokens import tokenize
from qa_lightning.features.word_table import WordTable, build_word_table
from qa_lightning.features.words import split_words
from qa_lightning.records import Example, Gold

ROOT = Path(__file__).parents[1]
CONFIGS = ROOT / "configs"
ROWS = sorted(
    path.stem for path in CONFIGS.glob("*.yaml") if not path.stem.startswith(("finetune", "transformer"))
)
SAMPLE = ROOT / "qa_lightning" / "sample"
QA = [sys.executable, "-m", "qa_lightning"]
# Random word vectors spare each test the loading of a pipeline.
ON_SAMPLE = [
    "--data.train",
    SAMPLE / "train.json",
    "--data.dev",
    SAMPLE / "dev.json",
    "--data.featurizer.vectors",
    "null",
]


def words(*args):
    return [str(arg) for arg in args]


def qa(*args):
    main(words(*args))


def fit_args(row, *more):
    """A short run of a row on the bundled sample."""
    return words(
        "fit",
        "--config",
        CONFIGS / f"{row}.yaml",
        "--config",
        CONFIGS / "overlays/smoke.yaml",
        *ON_SAMPLE,
        "--data.batch_size",
        8,
        *more,
    )


def read_json(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def example(context, question="Who?", answer=None, id="q"):
    return Example(id, question, context, None if answer is None else (Gold(answer, context.index(answer)),))


def featurize(examples, **settings):
    """Features and vocabulary for some examples, with random word vectors."""
    featurizer = Featurizer(vectors=None, **settings)
    tokens = tokenize(examples, featurizer, split_words)
    arrays = build_word_table(
        ["a", *unpack(tokens["words"])],
        vectors=None,
        frequent_words=0,
        character_vectors=None,
        ascii=featurizer.ascii,
    )
    return Features(tokens, featurizer, WordTable(arrays)), WordTable(arrays)


def rows_of(run):
    with (run / "metrics.csv").open() as file:
        return list(csv.DictReader(file))


def refusal(*args):
    with pytest.raises(SystemExit) as exit_info:
        qa(*args)
    assert len(str(exit_info.value).splitlines()) == 1
    return str(exit_info.value)
