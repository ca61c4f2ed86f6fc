"""The default optimiser and the learning-rate schedule."""

from collections import defaultdict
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
            by_shape = defaultdict(list)  # Small matrices go much faster as one stack.
            for weight in group["params"]:
                if weight.grad is not None and weight.ndim == 2 and min(weight.shape) > 2:
                    by_shape[weight.shape].append(weight)
            for weights in by_shape.values():
                self._muon_step(weights, group["lr"], group["weight_decay"])
        super().step()
        return loss

    @torch.no_grad()
    def _muon_step(self, weights: list[Any], lr: float, weight_decay: float) -> None:
        directions = []
        for weight in weights:
            if not (state := self.state[weight]):
                state.update(step=torch.tensor(0.0), mean=torch.zeros_like(weight))  # AdamW expects a step.
            directions.append(
                weight.grad.lerp(state["mean"].lerp_(weight.grad, 1 - self.momentum), self.momentum)
            )
            weight.grad = None  # So that AdamW passes it over.
        # This scale gives the update the size of a typical AdamW update.
        scale = 0.2 * max(weights[0].shape) ** 0.5
        for weight, update in zip(weights, _orthogonalize(torch.stack(directions)), strict=True):
            weight.mul_(1 - lr * weight_decay).sub_(update, alpha=lr * scale)


def _orthogonalize(matrices: Tensor) -> Tensor:
    """Five Newton-Schulz steps, which bring all singular values near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalize(matrices.mT).mT
    x = (matrices.bfloat16() if has_bf16(matrices.device.type) else matrices).contiguous()
    x = x / x.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


def learning_rate_factor(step: int, *, total: int, warmup_steps: int, decay_share: float) -> float:
    """A linear rise, a plateau, and a linear fall to zero over the last `decay_share` of the steps."""
    rise = (step + 1) / max(min(warmup_steps, total / 10), 1)
    fall = (total - step) / max(decay_share * total, 1)
    return max(min(rise, 1, fall), 0)
