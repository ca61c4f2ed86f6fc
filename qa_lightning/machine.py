"""What suits this machine: the precision to compute in, and the process settings that keep a CPU fast."""

import ctypes
import os
import platform
from typing import Literal

import torch

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def default_precision(device_type: str) -> Literal["16-mixed", "bf16-mixed", "32-true"]:
    if device_type == "cuda":
        return "16-mixed"  # Older GPUs such as the T4 have no bf16.
    return "bf16-mixed" if device_type == "cpu" and _cpu_has_bf16() else "32-true"


def _cpu_has_bf16() -> bool:
    # The first asks the processor. The second asks oneDNN, which can be held to older instructions.
    return torch.cpu._is_avx512_bf16_supported() and torch.ops.mkldnn._is_mkldnn_bf16_supported()


def tune_process() -> None:
    """Settings for a process that the `qa` command owns. Importing the package never applies them."""
    # oneDNN keeps a kernel and its buffers for every shape that it has seen, which grows to gigabytes.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "512")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "32")
    if platform.libc_ver()[0] == "glibc":
        # By default, large buffers go back to the kernel after each step and are faulted in anew.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
        libc.mallopt(_M_MMAP_THRESHOLD, 2**31 - 1)
    torch.set_flush_denormal(True)
