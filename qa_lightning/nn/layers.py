"""Small layers that several parts use."""

import torch
from torch import Tensor, nn

from qa_lightning.nn.masking import masked_softmax


class SequenceDropout(nn.Dropout):
    """Dropout with one mask for all positions of a (B, T, width) row, which needs few random numbers."""

    def forward(self, states: Tensor) -> Tensor:
        if not self.training or not self.p:
            return states
        return states * super().forward(torch.ones_like(states[:, :1]))


class AttentionPooling(nn.Module):
    """(B, J, width) to (B, width): a mean weighted by softmax_j(w . q_j)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = nn.Linear(width, 1, bias=False)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return (masked_softmax(self.score(states).mT, mask[:, None]) @ states).squeeze(1)


def dot_attention(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    """For each query, the mean of the values weighted by softmax(query . key / sqrt(width))."""
    return masked_softmax(queries @ (keys / keys.shape[-1] ** 0.5).mT, mask) @ values
