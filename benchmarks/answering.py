"""From raw text to answers, through `Predictor`. `speed.py` runs each of these in a process of its own."""

import json
import resource
import sys
import time
from statistics import mean, median

from qa_lightning import Predictor
from qa_lightning.corpus import fetch, read_dataset
from qa_lightning.records import Example
from qa_lightning.scoring import score_answer

SAMPLE = 300


def dev_set() -> list[Example]:
    return read_dataset(fetch("dev-v1.1.json")).examples


def sample() -> list[Example]:
    """Questions from all over the dev set, nearly each on a passage of its own."""
    examples = dev_set()
    return examples[:: len(examples) // SAMPLE][:SAMPLE]


def f1(examples: list[Example], answers: list[str]) -> float:
    pairs = zip(examples, answers, strict=True)
    scores = (
        score_answer(text, [gold.text for gold in each.answers], v2_rules=False) for each, text in pairs
    )
    return round(mean(score[1] for score in scores), 2)


def _warm(model: str) -> Predictor:
    predictor = Predictor.load(model, device="cpu")
    predictor("Who keeps bees?", "Mira keeps bees in Oslo.")
    return predictor


def throughput(model: str, questions: str = "10570") -> dict[str, float]:
    predictor, examples = _warm(model), dev_set()[: int(questions)]
    start = time.perf_counter()
    answers = predictor([each.question for each in examples], [each.context for each in examples])
    rate = len(examples) / (time.perf_counter() - start)
    return {"questions_per_second": round(rate, 1), "f1": f1(examples, [each["answer"] for each in answers])}


def latency(model: str) -> dict[str, float]:
    predictor, examples, answers, seconds = _warm(model), sample(), [], []
    for example in examples:
        start = time.perf_counter()
        answers.append(predictor(example.question, example.context)["answer"])
        seconds.append(time.perf_counter() - start)
    return {"milliseconds": round(1000 * median(seconds), 1), "sample_f1": f1(examples, answers)}


def document(model: str, words: str) -> dict[str, float]:
    """One question on the first words of the training passages, end to end."""
    passages = dict.fromkeys(each.context for each in read_dataset(fetch("train-v1.1.json")).examples)
    text, predictor = " ".join(" ".join(passages).split()[: int(words)]), _warm(model)
    start = time.perf_counter()
    predictor("When was the university founded?", text)
    seconds = time.perf_counter() - start
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return {"seconds": round(seconds, 2), "gigabytes": round(gigabytes, 2)}


if __name__ == "__main__":
    measure = {each.__name__: each for each in (throughput, latency, document)}[sys.argv[1]]
    print(json.dumps(measure(*sys.argv[2:])))
