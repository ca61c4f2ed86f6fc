"""Is one system really better than another on the same questions?"""

from dataclasses import dataclass
from statistics import fmean

from qa_lightning.analysis.evaluation import METRICS, Evaluation, Result
from qa_lightning.analysis.intervals import difference_interval


@dataclass(frozen=True)
class Comparison:
    """Differences are challenger minus baseline, by metric. Wins and losses count exact matches."""

    difference: dict[str, float]
    interval: dict[str, list[float]]
    wins: int
    losses: int


def same_questions(first: Evaluation, second: Evaluation) -> bool:
    """Whether ids, questions, passages and gold texts agree, in whatever order."""

    def questions(evaluation: Evaluation) -> set[object]:
        return {
            (
                example.id,
                example.question,
                example.context,
                frozenset(gold.text for gold in example.answers or ()),
            )
            for example in (result.example for result in evaluation.results)
        }

    return questions(first) == questions(second)


def aligned(evaluation: Evaluation, order: Evaluation) -> list[Result]:
    """The results of `evaluation`, in the order of the questions of `order`."""
    by_id = {result.example.id: result for result in evaluation.results}
    return [by_id[result.example.id] for result in order.results]


def compare(baseline: Evaluation, challenger: Evaluation) -> Comparison:
    pairs = list(zip(baseline.results, aligned(challenger, baseline), strict=True))
    passages = [result.example.context for result in baseline.results]
    gains = {
        metric: [getattr(new, metric) - getattr(old, metric) for old, new in pairs] for metric in METRICS
    }
    return Comparison(
        difference={metric: fmean(values) for metric, values in gains.items()},
        interval={metric: difference_interval(values, passages) for metric, values in gains.items()},
        wins=sum(gain > 0 for gain in gains["exact_match"]),
        losses=sum(gain < 0 for gain in gains["exact_match"]),
    )
