"""Predictions scored question by question, and summed up for the terminal, JSON, the report and W&B."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from qa_lightning.analysis.errors import ERROR_CLASSES, error_class
from qa_lightning.analysis.intervals import mean_interval
from qa_lightning.analysis.views import VIEWS, View, size
from qa_lightning.console import note
from qa_lightning.records import Example, UserError
from qa_lightning.scoring import needs_v2_rules, score_answer

METRICS = {"exact_match": "EM", "f1": "F1"}


@dataclass(frozen=True, slots=True)
class Result:
    """How one question went. `prediction` is None if the system has no entry for it."""

    example: Example
    prediction: str | None
    exact_match: float
    f1: float
    error_class: str


@dataclass(frozen=True)
class Evaluation:
    """A result for each labelled question, and the ids of those that could not be scored."""

    results: tuple[Result, ...]
    unlabelled: tuple[str, ...] = ()

    @property
    def exact_match(self) -> float:
        return fmean(result.exact_match for result in self.results)

    @property
    def f1(self) -> float:
        return fmean(result.f1 for result in self.results)

    def summary(self) -> dict[str, Any]:
        """What `qa score --json` prints."""
        classes = Counter(result.error_class for result in self.results)
        return {
            **self.headline(),
            "error_classes": {name: size(classes[name], len(self.results)) for name in ERROR_CLASSES},
            "breakdown": {name: self.breakdown(name) for name in VIEWS},
        }

    def headline(self) -> dict[str, Any]:
        """The part of the summary that is about all the questions."""
        headline = {
            **_scores(self.results),
            "total": len(self.results),
            "missing": sum(result.prediction is None for result in self.results),
            "unlabelled": len(self.unlabelled),
        }
        if needs_v2_rules(result.example for result in self.results):
            headline |= self._groups(_ANSWERABILITY)
        return headline

    def breakdown(self, view: str) -> dict[str, dict[str, Any]]:
        """The size and scores of each group of one view that has any question."""
        return self._groups(VIEWS[view])

    def _groups(self, view: View) -> dict[str, dict[str, Any]]:
        groups = defaultdict(list)
        for result in self.results:
            groups[view.group_of(result.example)].append(result)
        order = view.groups or sorted(groups, key=lambda name: (-len(groups[name]), name))
        return {
            name: size(len(groups[name]), len(self.results)) | _scores(groups[name])
            for name in order
            if name in groups
        }


_ANSWERABILITY = View(
    "Answerability",
    lambda example: "answerable" if example.answers else "unanswerable",
    ("answerable", "unanswerable"),
)


def evaluate(examples: Sequence[Example], predictions: Mapping[str, str]) -> Evaluation:
    """Score every labelled question. A missing prediction scores 0, and unknown ids are ignored."""
    unlabelled = tuple(example.id for example in examples if example.answers is None)
    if len(unlabelled) == len(examples):
        raise UserError("no question has a gold answer, so there is nothing to score. Use a labelled file.")
    if unlabelled:
        note(f"Questions without a label, left out of the scores ({len(unlabelled)}): {list(unlabelled)}")
    v2_rules = needs_v2_rules(examples)
    results = []
    for example in examples:
        if example.answers is None:
            continue
        prediction = predictions.get(example.id)
        golds = [gold.text for gold in example.answers]
        exact, f1 = (0.0, 0.0) if prediction is None else score_answer(prediction, golds, v2_rules=v2_rules)
        results.append(
            Result(example, prediction, exact, f1, error_class(example, prediction, exact=exact > 0))
        )
    return Evaluation(tuple(results), unlabelled)


def human_agreement(examples: Sequence[Example]) -> tuple[float, float]:
    """EM and F1 of each question's second answer against its others, over the questions that have two."""
    labels = ([gold.text for gold in example.answers or ()] for example in examples)
    scores = [score_answer(texts[1], [texts[0], *texts[2:]]) for texts in labels if len(texts) > 1]
    if not scores:
        raise UserError("human agreement needs questions with two or more gold answers, and there are none.")
    return fmean(exact for exact, _ in scores), fmean(f1 for _, f1 in scores)


def _scores(results: Sequence[Result]) -> dict[str, Any]:
    passages = [result.example.context for result in results]
    scores: dict[str, Any] = {}
    for metric in METRICS:
        values = [getattr(result, metric) for result in results]
        scores |= {metric: fmean(values), f"{metric}_interval": mean_interval(values, passages)}
    return scores
