"""The default optimiser and the learning-rate schedule."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim import AdamW

from qa_lightning.machine import has_bf16


class MuonAdamW(AdamW):
    """Muon for matrices and AdamW for the rest, with one learning rate.

    torch's own Muon takes only matrices, and computes in bf16 even where that is a hundred times slower.

    Args:
        lr: The peak learning rate.
        decay: Decoupled weight decay. Were it named weight_decay, a config that names another optimiser
            would inherit it.
        momentum: Muon's momentum.
    """

    def __init__(
        self, params: Iterable[Any], lr: float = 0.003, decay: float = 0.05, momentum: float = 0.9
    ) -> None:
        super().__init__(params, lr, betas=(0.9, 0.99), weight_decay=decay)
        self.momentum = momentum

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None and weight.ndim == 2 and min(weight.shape) > 2:
                    self._muon_step(weight, weight.grad, group["lr"], group["weight_decay"])
                    weight.grad = None  # So that AdamW passes it over.
        super().step()
        return loss

    @torch.no_grad()
    def _muon_step(self, weight: Tensor, gradient: Tensor, lr: float, weight_decay: float) -> None:
        state = self.state[weight]
        if not state:
            state.update(step=torch.tensor(0.0), mean=torch.zeros_like(weight))  # AdamW expects a step.
        direction = gradient.lerp(state["mean"].lerp_(gradient, 1 - self.momentum), self.momentum)
        # This scale gives the update the size of a typical AdamW update.
        scale = 0.2 * max(weight.shape) ** 0.5
        weight.mul_(1 - lr * weight_decay).sub_(_orthogonalize(direction), alpha=lr * scale)


def _orthogonalize(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps, which bring all singular values near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalize(matrix.T).T
    x = matrix.bfloat16() if has_bf16(matrix.device.type) else matrix
    x = x / x.norm().clamp(min=1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


def learning_rate_factor(step: int, *, total: int, warmup_steps: int, decay_share: float) -> float:
    """A linear rise, a plateau, and a linear fall to zero over the last `decay_share` of the steps."""
    rise = (step + 1) / max(min(warmup_steps, total / 10), 1)
    fall = (total - step) / max(decay_share * total, 1)
    return max(min(rise, 1, fall), 0)
