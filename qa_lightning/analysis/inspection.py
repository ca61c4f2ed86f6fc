"""What a data set is like, before any model has seen it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from statistics import fmean, median
from typing import Any

from qa_lightning.analysis.questions import QUESTION_TYPES, question_type
from qa_lightning.analysis.text import overlap, window_end
from qa_lightning.analysis.views import SCALES, Scale, size
from qa_lightning.corpus import Dataset
from qa_lightning.records import Example

MEASURES = {
    **{name: scale for name, scale in SCALES.items() if name.endswith("_length")},
    "passage_overlap": Scale(
        "Question words in the passage, %",
        lambda example: overlap(example.question, example.context),
        SCALES["sentence_overlap"].edges,
    ),
}


def inspect_dataset(dataset: Dataset, window: int) -> dict[str, Any]:
    """What `qa inspect --json` prints. A passage counts once, however many questions it has."""
    examples = dataset.examples
    passages = list({example.context: example for example in examples}.values())
    ends = {example.context: window_end(example.context, window) for example in passages}
    answers_beyond = [
        gold.start + len(gold.text) > (ends[example.context] or len(example.context))
        for example in examples
        for gold in (example.answers or ())[:1]
        if gold.start is not None
    ]
    return {
        "questions": len(examples),
        "passages": len(passages),
        "unanswerable": sum(example.answers == () for example in examples),
        "unlabelled": sum(example.answers is None for example in examples),
        **{
            name: _distribution(scale, passages if name == "passage_length" else examples)
            for name, scale in MEASURES.items()
        },
        "window": window,
        "beyond_window": {
            "passages": size(sum(end is not None for end in ends.values()), len(passages)),
            "answers": size(sum(answers_beyond), len(answers_beyond)),
        },
        "question_type": _histogram(
            (question_type(example.question) for example in examples), QUESTION_TYPES
        ),
        "problems": [asdict(problem) for problem in dataset.problems],
    }


def _distribution(scale: Scale, examples: Sequence[Example]) -> dict[str, Any] | None:
    values = [value for value in map(scale.measure, examples) if value is not None]
    if not values:
        return None
    histogram = _histogram(map(scale.bin, values), scale.bins)
    return {"mean": fmean(values), "median": median(values), "max": max(values), "histogram": histogram}


def _histogram(groups: Iterable[str], order: Sequence[str]) -> dict[str, Any]:
    counts = Counter(groups)
    return {name: size(counts[name], counts.total()) for name in order}
