"""Scores for each window to ranked character spans for each question."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import exp
from typing import NamedTuple

import numpy as np
import torch

from qa_lightning.features.batches import Features
from qa_lightning.nn import BoundaryScores, Scores
from qa_lightning.records import Answer, Example, UserError

_EMPTY = (0, 0)


class Candidates(NamedTuple):
    """One window's best spans as (score, first token, last token), and the log-sum-exp of all its spans."""

    spans: list[tuple[float, int, int]]
    log_total: float
    no_answer: float


@dataclass(frozen=True)
class Decoder:
    """How answers are chosen.

    Args:
        max_answer_tokens: Length of the longest answer.
        separate_argmax: Take the best start and the best end, each alone. An end before the start is then
            an empty answer.
        no_answer_margin: Answer nothing unless the best span's score beats "no answer" by this much. With
            null, always answer; training on unanswerable questions turns null into 0.
    """

    max_answer_tokens: int = 20
    separate_argmax: bool = False
    no_answer_margin: float | None = None

    def __post_init__(self) -> None:
        if self.max_answer_tokens < 1:
            raise UserError("The decoder's max_answer_tokens must be at least 1.")

    def candidates(self, scores: Scores, top_k: int = 1) -> list[Candidates]:
        """The best spans of each window of a batch."""
        if self.separate_argmax:
            if not isinstance(scores, BoundaryScores):
                raise UserError(
                    "separate_argmax needs start and end scores, but this reader scores whole spans."
                )
            (start, first), (end, last) = scores.start.max(1, keepdim=True), scores.end.max(1, keepdim=True)
            best, log_total = start + end, scores.start.logsumexp(1) + scores.end.logsumexp(1)
        else:
            band = scores.band(self.max_answer_tokens)
            spans = band.flatten(1)
            best, index = spans.topk(min(top_k, spans.shape[1]))
            first = index // band.shape[2]
            last, log_total = first + index % band.shape[2], spans.logsumexp(1)
        margin = -torch.inf if self.no_answer_margin is None else self.no_answer_margin
        columns = (values.tolist() for values in (log_total, scores.no_answer + margin, best, first, last))
        return [
            Candidates([span for span in zip(*spans, strict=True) if span[0] > -torch.inf], total, no_answer)
            for total, no_answer, *spans in zip(*columns, strict=True)
        ]


def merge_windows(
    examples: Sequence[Example], features: Features, found: Mapping[int, Candidates], top_k: int = 1
) -> list[list[Answer]]:
    """Each example's distinct answers, best first, from the candidates of its windows.

    Raw scores are compared, since a softmax for each window would make every window's best look good. An
    answer's score is its share of one softmax over the spans of all the windows.
    """
    by_example = defaultdict(list)
    for window in sorted(found):
        by_example[int(features.windows.example[window])].append(window)
    offsets = features.tokens["offsets"]

    def answers(context: str, windows: list[int]) -> list[Answer]:
        if not any(found[window].spans for window in windows):
            return [Answer("", 0.0, *_EMPTY)]
        # The passage has no answer only if none of its windows has one.
        no_answer = min(found[window].no_answer for window in windows)
        best = {_EMPTY: no_answer} if no_answer > -np.inf else {}
        for window in windows:
            starts, ends = offsets[features.windows.passage[window, 0] :].T
            for score, first, last in found[window].spans:
                span = (int(starts[first]), int(ends[last])) if first <= last else _EMPTY
                best[span] = max(score, best.get(span, score))
        log_total = np.logaddexp.reduce([no_answer, *(found[window].log_total for window in windows)])
        ranked = sorted(best, key=best.__getitem__, reverse=True)[:top_k]
        return [
            Answer(context[slice(*span)], min(exp(best[span] - log_total), 1.0), *span) for span in ranked
        ]

    return [answers(example.context, by_example[index]) for index, example in enumerate(examples)]
