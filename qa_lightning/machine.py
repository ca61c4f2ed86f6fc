"""What suits this machine: the precision to compute in, and the process settings that keep a CPU fast."""

import ctypes
import os
import platform
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Literal

import torch
from torch import nn

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
# Up to this many bytes of weights, each operation on one window is over before a second thread has woken.
SMALL_READER = 20e6
_HALF_TYPES = {"16-mixed": torch.float16, "bf16-mixed": torch.bfloat16}


def default_precision(device_type: str) -> Literal["16-mixed", "bf16-mixed", "32-true"]:
    if device_type == "cuda":
        return "16-mixed"  # Older GPUs such as the T4 have no bf16.
    return "bf16-mixed" if has_bf16(device_type) else "32-true"


def autocast(device_type: str) -> AbstractContextManager[object]:
    """The default precision, for use outside Lightning."""
    dtype = _HALF_TYPES.get(default_precision(device_type))
    return torch.autocast(device_type, dtype) if dtype else nullcontext()


def cast_ahead(module: nn.Module, device_type: str) -> None:
    """Convert once the weights that `autocast` would convert on every call. The results stay the same."""
    for layer in module.modules():
        if isinstance(layer, nn.Linear | nn.LSTM):
            layer.to(_HALF_TYPES.get(default_precision(device_type)))


def has_bf16(device_type: str) -> bool:
    """Whether bf16 runs on instructions of its own. Emulated, it is far slower than fp32."""
    if device_type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # First the processor is asked, then oneDNN, which can be held to older instructions.
    return (
        device_type == "cpu"
        and torch.cpu._is_avx512_bf16_supported()
        and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )


@contextmanager
def one_thread() -> Iterator[None]:
    """The count is restored afterwards, or it would hold for all later threads."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def map_on_cores[T, R](work: Callable[[T], R], items: Sequence[T], device_type: str) -> Iterator[R]:
    """On a CPU, each core takes whole items: it is idle less than when the cores share each operation."""
    cores = torch.get_num_threads()
    if device_type != "cpu" or cores == 1 or len(items) < 2 * cores:
        yield from map(work, items)
        return
    with one_thread(), ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        yield from pool.map(work, items)


def tune_process() -> None:
    """Settings for a process that the `qa` command owns. Importing the package never applies them."""
    # oneDNN keeps a kernel for each shape that it has seen, and these scatter the heap over gigabytes.
    for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(variable, "32")
    if platform.libc_ver()[0] == "glibc":
        # By default, large buffers go back to the kernel after each step and are faulted in anew.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
        libc.mallopt(_M_MMAP_THRESHOLD, 2**31 - 1)
    torch.set_flush_denormal(True)
