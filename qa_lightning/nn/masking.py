"""Padded sequences. Masks are boolean and true for real tokens, which come before the padding."""

from typing import NamedTuple

import torch
from torch import Tensor


class Tokens(NamedTuple):
    """The passages or the questions of a batch, apart from their states.

    `ids` holds one (B, length) integer tensor for "word", for "lower" (the word in lower case) and for
    each tag that the featurizer was asked for. Equal ids mean equal values.
    """

    mask: Tensor
    ids: dict[str, Tensor]

    def same(self, other: "Tokens", kind: str) -> Tensor:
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


def reverse(states: Tensor, mask: Tensor) -> Tensor:
    """Reverse each row of (B, T, width) within its own length, so that padding still comes last."""
    batch, length = mask.shape
    position = torch.arange(length, device=mask.device)
    source = torch.where(mask, mask.sum(1, keepdim=True) - 1 - position, position)
    return select_rows(
        states.flatten(0, 1), source + length * torch.arange(batch, device=mask.device)[:, None]
    )
