"""Where in the passage the answers lie. Predictions in the official format give only their text."""

import re
from collections.abc import Iterable

from qa_lightning.corpus.labels import place_answer
from qa_lightning.records import Example, Gold

type Span = tuple[int, int]


def gold_spans(example: Example) -> list[Span]:
    return _spans(example.answers or ())


def predicted_span(example: Example, prediction: str | None, known: Span | None = None) -> Span | None:
    """`known` if it holds the prediction, or else the occurrence nearest to a gold answer."""
    if not prediction or prediction.isspace():
        return None
    if known and example.context[known[0] : known[1]] == prediction:
        return known
    starts = [start for start, _ in gold_spans(example)]
    guesses = [Gold(prediction, start) for start in starts] or [Gold(prediction, None)]
    found = _spans(place_answer(guess, example.context) for guess in guesses)
    return min(
        found or _respaced(prediction, example.context),
        key=lambda span: min((abs(span[0] - start) for start in starts), default=0),
        default=None,
    )


def _spans(answers: Iterable[Gold]) -> list[Span]:
    return sorted({(gold.start, gold.start + len(gold.text)) for gold in answers if gold.start is not None})


def _respaced(prediction: str, context: str) -> list[Span]:
    """Some systems join their tokens with spaces: "Mira 's bees"."""
    pattern = r"\s*".join(map(re.escape, prediction.split()))
    return [found.span() for found in re.finditer(pattern, context, re.IGNORECASE)]
