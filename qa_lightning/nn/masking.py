"""Padded sequences. Masks are boolean and true for real tokens, which come before the padding."""

from typing import Any, NamedTuple

import torch
from torch import Tensor


class Tokens(NamedTuple):
    """The passages or the questions of a batch, apart from their states.

    `ids` holds one (B, length) integer tensor for "word", "lower" (the word in lower case), "stem" and
    each tag that the featurizer was asked for. Equal ids mean equal values.
    """

    mask: Tensor
    ids: dict[str, Tensor]

    def same(self, other: Tokens, kind: str) -> Tensor:
        """(B, length, other's length): where a token here equals a real token there."""
        return (self.ids[kind][:, :, None] == other.ids[kind][:, None, :]) & other.mask[:, None, :]


def hide(scores: Tensor, mask: Tensor) -> Tensor:
    """Padding gets the lowest finite score: minus infinity would make an all-padding softmax NaN."""
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min)


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Softmax over the last dimension, with weight zero on padding."""
    return hide(scores, mask).softmax(-1) * mask


def select_rows(table: Tensor, rows: Tensor) -> Tensor:
    """`table[rows]`, by an operation whose backward pass is fast and repeatable on a CPU."""
    return table.index_select(0, rows.flatten()).view(*rows.shape, *table.shape[1:])


def by_step(states: Tensor, mask: Tensor, *, backwards: bool) -> Tensor:
    """(B, T, width) to (T, B, width), in the order in which a recurrence reads it.

    Read backwards, each row is reversed within its own length, so that padding still comes last.
    """
    if not backwards:
        return states.transpose(0, 1).contiguous()
    return _Permute.apply(states, *_backward_order(mask)).view(*mask.T.shape, -1)


def by_row(states: Tensor, mask: Tensor, *, backwards: bool) -> Tensor:
    """The inverse of `by_step`."""
    if not backwards:
        return states.transpose(0, 1)
    return _Permute.apply(states, *reversed(_backward_order(mask))).view(*mask.shape, -1)


def _backward_order(mask: Tensor) -> tuple[Tensor, Tensor]:
    batch, length = mask.shape
    row, position = torch.arange(batch, device=mask.device)[:, None], torch.arange(length, device=mask.device)
    position = torch.where(mask, mask.sum(1, keepdim=True) - 1 - position, position)
    return (row * length + position).T.flatten(), (position * batch + row).flatten()


class _Permute(torch.autograd.Function):
    """Reorders vectors. Indexing would do the same, but its backward pass is a slow sum over indices."""

    @staticmethod
    def forward(ctx: Any, states: Tensor, order: Tensor, inverse: Tensor) -> Tensor:
        ctx.inverse, ctx.shape = inverse, states.shape
        return states.flatten(0, 1).index_select(0, order)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return gradient.index_select(0, ctx.inverse).view(ctx.shape), None, None
