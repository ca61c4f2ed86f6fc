"""The equations of recurrent cells, and the fused GRU that torch lacks on a CPU.

A step takes W x + b and U h + b', each with torch's gates side by side in the last dimension.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn


def gru_step(from_input: Tensor, from_state: Tensor, h: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The next h, then the reset gate, the keep gate and the new state that went into it."""
    widths = [2 * h.shape[-1], h.shape[-1]]
    (x_gates, x_new), (h_gates, h_new) = (
        from_input.split_with_sizes(widths, -1),
        from_state.split_with_sizes(widths, -1),
    )
    reset, keep = (x_gates + h_gates).sigmoid_().chunk(2, -1)
    new = torch.addcmul(x_new, reset, h_new).tanh_()
    return torch.lerp(new, h, keep), reset, keep, new


def shift_keep_gates(reader: nn.Module, by: float) -> None:
    """Add to the bias of the keep gate, the second of three, in every GRU."""
    for module in reader.modules():
        if isinstance(module, nn.GRU | nn.GRUCell):
            bias = module.get_parameter("bias_ih_l0" if isinstance(module, nn.GRU) else "bias_ih")
            bias.data.chunk(3)[1].add_(by)


def lstm_step(from_input: Tensor, from_state: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
    """The next h and the next memory."""
    write, keep, new, show = (from_input + from_state).chunk(4, -1)
    memory = keep.sigmoid() * memory + write.sigmoid() * new.tanh()
    return show.sigmoid() * memory.tanh(), memory


def stacked(cells: Sequence[nn.Module], name: str, dtype: torch.dtype) -> Tensor:
    """One parameter of each direction's cell, so that one product serves them all."""
    return torch.stack([getattr(cell, name) for cell in cells]).to(dtype)


class GRUScan(torch.autograd.Function):
    """All steps of a GRU: from W x + b as (T, directions, B, 3 * hidden) to h as (T, directions, B, hidden).

    Autograd would record a dozen operations for each step and form U's gradient T times over. Here the
    backward loop only carries the gradient of h, and U's is one product at the end.
    """

    @staticmethod
    def forward(ctx: Any, from_input: Tensor, u: Tensor, bias: Tensor) -> Tensor:
        h = from_input.new_zeros(*from_input.shape[1:3], u.shape[2])
        states, steps = [h], []
        u_t, bias = u.mT.contiguous(), bias[:, None]
        for x in from_input:
            from_state = torch.bmm(h, u_t).add_(bias)
            h, *gates = gru_step(x, from_state, h)
            states.append(h)
            steps.append((from_state[..., -h.shape[-1] :], *gates))
        all_states = torch.stack(states)
        ctx.steps = steps
        ctx.save_for_backward(all_states, u)
        return all_states[1:]

    @staticmethod
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        states, u = ctx.saved_tensors
        d_input, d_state = (u.new_empty(*d_states.shape[:3], u.shape[1]) for _ in range(2))
        d_h = torch.zeros_like(d_states[0])
        for t in reversed(range(len(d_states))):
            h_new, reset, keep, new = ctx.steps.pop()
            d_h += d_states[t]
            carried = d_h * keep
            d_new = torch.ops.aten.tanh_backward(d_h - carried, new)
            d_h_new = d_new * reset
            d_reset = d_new * h_new
            d_gates = [
                torch.ops.aten.sigmoid_backward(d_reset, reset),
                torch.ops.aten.sigmoid_backward(d_h * (states[t] - new), keep),
            ]
            torch.cat([*d_gates, d_new], 2, out=d_input[t])
            d_h = carried.baddbmm_(torch.cat([*d_gates, d_h_new], 2, out=d_state[t]), u)
        d_state, before = (x.transpose(0, 1).flatten(1, 2) for x in (d_state, states[:-1]))
        return d_input, d_state.mT @ before, d_state.sum(1)
