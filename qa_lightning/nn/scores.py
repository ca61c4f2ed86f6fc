"""What a reader returns for a batch of windows.

Scores are float32 logits, minus infinity where no answer can be. `no_answer` competes with the spans of
its window; as a label, "no answer" is a start and an end of -1.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad


class BoundaryScores(NamedTuple):
    """A span scores the sum of its start's and its end's score."""

    start: Tensor  # (B, T)
    end: Tensor  # (B, T)
    no_answer: Tensor  # (B,)

    def band(self, max_tokens: int) -> Tensor:
        """(B, T, K): the score of the span from position t to position t + k."""
        return self.start[:, :, None] + ahead(self.end, max_tokens, -torch.inf)

    def log_probability(self, start: Tensor, end: Tensor) -> Tensor:
        half = self.no_answer / 2
        return _log_probability(self.start, half, start) + _log_probability(self.end, half, end)


class SpanScores(NamedTuple):
    """Each span of up to K tokens has a score of its own."""

    span: Tensor  # (B, T, K)
    no_answer: Tensor  # (B,)

    def band(self, max_tokens: int) -> Tensor:
        return self.span[:, :, :max_tokens]

    def log_probability(self, start: Tensor, end: Tensor) -> Tensor:
        """One softmax over all spans. An answer that is none of them teaches nothing and counts zero."""
        longest, spans = self.span.shape[2], self.span.flatten(1)
        label = torch.where((start >= 0) & (end - start < longest), start * longest + end - start, -1)
        offered = (label >= 0) & spans.gather(1, label.clamp(min=0)[:, None])[:, 0].isfinite()
        return _log_probability(spans, self.no_answer, torch.where(offered, label, -1)) * (
            offered | (start < 0)
        )


type Scores = BoundaryScores | SpanScores


def expected_overlap(band: Tensor, start: Tensor, end: Tensor) -> Tensor:
    """(B,): the mean F1, in tokens, of the labelled span with one drawn by softmax from a (B, T, K) band."""
    first = torch.arange(band.shape[1], device=band.device)[:, None]
    last = first + torch.arange(band.shape[2], device=band.device)
    start, end = start[:, None, None], end[:, None, None]
    shared = (last.minimum(end) - first.maximum(start) + 1).clamp(min=0)
    f1 = 2 * shared / (last - first + 1 + end - start + 1)
    return (band.flatten(1).softmax(1) * f1.flatten(1)).sum(1)


def ahead(values: Tensor, steps: int, fill: float = 0) -> Tensor:
    """(B, T) to (B, T, steps), holding values[b, t + k], and `fill` past the end."""
    position = torch.arange(values.shape[1], device=values.device)
    return pad(values, (0, steps), value=fill)[
        :, position[:, None] + torch.arange(steps, device=values.device)
    ]


def boundary_scores(start: Tensor, end: Tensor, mask: Tensor) -> BoundaryScores:
    """Hide the padding. "No answer" scores zero in every window, which puts all windows on one scale."""
    start, end = (scores.float().masked_fill(~mask, -torch.inf) for scores in (start, end))
    return BoundaryScores(start, end, torch.zeros_like(start[:, 0]))


def span_scores(span: Tensor, mask: Tensor) -> SpanScores:
    """Hide the spans that end in padding. "No answer" scores zero, as above."""
    span = span.float().masked_fill(~ahead(mask, span.shape[2]), -torch.inf)
    return SpanScores(span, torch.zeros_like(span[:, 0, 0]))


def _log_probability(scores: Tensor, no_answer: Tensor, label: Tensor) -> Tensor:
    choices = torch.cat([no_answer[:, None], scores], 1).log_softmax(1)
    return choices.gather(1, label[:, None] + 1).squeeze(1)
