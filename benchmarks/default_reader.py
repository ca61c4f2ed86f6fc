"""The reader that ships in the package: `python -m benchmarks.default_reader build RUN`, then `measure`."""

import shutil
import sys
from collections import defaultdict
from dataclasses import replace

import numpy as np

from benchmarks.answering import dev_set
from benchmarks.figures import save
from benchmarks.measuring import commit, hardware, predicted
from qa_lightning import Predictor
from qa_lightning.analysis import evaluate
from qa_lightning.bundled import DEFAULT_READER
from qa_lightning.corpus import fetch
from qa_lightning.inference.opening import open_model
from qa_lightning.machine import tune_process
from qa_lightning.records import Example

BINS = 10
# An article is forty times a passage's work, so only a sample of the questions is asked on it.
ARTICLE_STEP = 5


def build(run: str) -> None:
    """The run's model with half-precision weights and a 4-bit word table. The model card stays."""
    model, card = open_model(run), DEFAULT_READER / "README.md"
    text = card.read_bytes()
    shutil.rmtree(DEFAULT_READER)
    replace(model, reader=model.reader.half(), vocabulary=model.vocabulary.quantized()).save(DEFAULT_READER)
    card.write_bytes(text)


def answered(predictor: Predictor, examples: list[Example]) -> np.ndarray:
    """Three rows: each answer's score, exact match and F1, all from 0 to 100."""
    answers = [ranked[0] for ranked in predictor.answer(examples)]
    texts = {example.id: answer.text for example, answer in zip(examples, answers, strict=True)}
    pairs = zip(answers, evaluate(examples, texts).results, strict=True)
    return np.array([[100 * answer.score, result.exact_match, result.f1] for answer, result in pairs]).T


def means(answers: np.ndarray) -> dict[str, float]:
    return {"exact_match": answers[1].mean(), "f1": answers[2].mean()}


def calibration(answers: np.ndarray) -> dict[str, object]:
    score, exact, _ = answers
    gaps = np.bincount(np.minimum(score * BINS // 100, BINS - 1).astype(int), score - exact)
    above = {least: score > 100 * least for least in (0.5, 0.9)}
    return {
        "error": np.abs(gaps).sum() / len(score),
        "above": {
            least: {"share": 100 * kept.mean()} | means(answers[:, kept]) for least, kept in above.items()
        },
    }


def on_articles(examples: list[Example]) -> list[Example]:
    passages = defaultdict(dict)
    for example in examples:
        passages[example.title][example.context] = None
    articles = {title: "\n\n".join(texts) for title, texts in passages.items()}
    return [replace(example, context=articles[example.title]) for example in examples]


def measure() -> None:
    tune_process()
    code, predictor, dev = commit(), Predictor.load(), dev_set()
    by_passage = answered(predictor, dev)
    by_article = answered(predictor, on_articles(dev)[::ARTICLE_STEP])
    figures = {
        "dev": predicted("default", fetch("dev-v1.1.json")),
        "calibration": calibration(by_passage),
        "articles": {
            "total": by_article.shape[1],
            "passage": means(by_passage[:, ::ARTICLE_STEP]),
            "article": means(by_article),
        },
        "hardware": hardware(),
        "commit": code,
    }
    save("default_reader", figures)


if __name__ == "__main__":
    {"build": build, "measure": measure}[sys.argv[1]](*sys.argv[2:])
