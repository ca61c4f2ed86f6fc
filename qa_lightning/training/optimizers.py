"""The default optimiser and the learning-rate schedule."""

from collections.abc import Callable, Iterable
from typing import Any

from torch import Tensor
from torch.optim import AdamW, Muon, Optimizer


class MuonAdamW(Optimizer):
    """Muon for matrices and AdamW for the rest, as one optimiser with one learning rate.

    Args:
        lr: The peak learning rate.
        weight_decay: Decoupled weight decay.
        momentum: Muon's momentum.
    """

    def __init__(
        self,
        params: Iterable[dict[str, Any]],
        lr: float = 0.003,
        weight_decay: float = 0.05,
        momentum: float = 0.9,
    ) -> None:
        super().__init__(params, {"lr": lr, "weight_decay": weight_decay})
        matrices, others = (
            [
                group | {"params": [p for p in group["params"] if _is_matrix(p) == wanted]}
                for group in self.param_groups
            ]
            for wanted in (True, False)
        )
        self.parts = [
            Muon(matrices, momentum=momentum, adjust_lr_fn="match_rms_adamw"),
            AdamW(others, betas=(0.9, 0.99), fused=True),
        ]
        self.param_groups = [group for part in self.parts for group in part.param_groups]

    def step(self, closure: Callable[[], float] | None = None) -> float | None:  # type: ignore[override]
        loss = closure() if closure else None
        groups = iter(self.param_groups)
        for part in self.parts:
            # Loading a checkpoint replaces the groups and the state, so the parts are handed them anew.
            part.param_groups, part.state = [next(groups) for _ in part.param_groups], self.state
            part.step()
        return loss


def _is_matrix(parameter: Tensor) -> bool:
    return parameter.ndim == 2 and min(parameter.shape) > 2


def learning_rate_factor(step: int, *, total: int, warmup_steps: int, decay_share: float) -> float:
    """A linear rise, a plateau, and a linear fall to zero over the last `decay_share` of the steps."""
    rise = (step + 1) / max(min(warmup_steps, total / 10), 1)
    fall = (total - step) / max(decay_share * total, 1)
    return max(min(rise, 1, fall), 0)
