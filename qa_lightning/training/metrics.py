"""Exact match and F1 as torchmetrics, on the scoring functions behind `qa score`."""

from collections.abc import Sequence
from typing import Any, ClassVar

import torch
from torch import Tensor
from torchmetrics import Metric

from qa_lightning.scoring import score_answer


class _MeanScore(Metric):
    """The mean over questions of one of the two official scores, from 0 to 100."""

    higher_is_better = True
    full_state_update = False
    position: ClassVar[int]
    score: Tensor
    count: Tensor

    def __init__(self, *, v2_rules: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.v2_rules = v2_rules
        self.add_state("score", torch.tensor(0.0, dtype=torch.float64), dist_reduce_fx="sum")
        self.add_state("count", torch.tensor(0), dist_reduce_fx="sum")

    def update(self, predictions: Sequence[str], golds: Sequence[Sequence[str]]) -> None:
        pairs = zip(predictions, golds, strict=True)
        self.score += sum(score_answer(*pair, v2_rules=self.v2_rules)[self.position] for pair in pairs)
        self.count += len(predictions)

    def compute(self) -> Tensor:
        return self.score / self.count


class ExactMatch(_MeanScore):
    position = 0


class F1(_MeanScore):
    position = 1
