"""The Lightning Trainer as `qa fit` and `qa test` both set it up."""

import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from lightning import Trainer
from lightning.fabric.utilities.exceptions import MisconfigurationException
from lightning.pytorch.accelerators import CUDAAccelerator, MPSAccelerator
from lightning.pytorch.callbacks import ProgressBar, RichProgressBar
from lightning.pytorch.cli import LightningArgumentParser
from lightning.pytorch.utilities import rank_zero_only

from qa_lightning.machine import default_precision, tune_process
from qa_lightning.records import UserError

TRAINER_DEFAULTS = {
    "enable_checkpointing": False,
    "enable_model_summary": False,
    "num_sanity_val_steps": 0,
    "use_distributed_sampler": False,
    "logger": False,
}
_NOISE = [
    ".*is smaller than the logging interval.*",
    ".*LeafSpec.*",
    ".*your dataloader is not resumable.*",  # It finds its place by the trainer's progress.
    ".*WeightAveraging doesn't support sharding.*",
    ".*It is recommended to use .*sync_dist=True.*",
    ".*LightningCLI's args parameter is intended.*",
]


class _ProgressBar(RichProgressBar):
    def get_metrics(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return {
            name: value for name, value in super().get_metrics(*args, **kwargs).items() if name != "v_num"
        }


def shorten_help(parser: LightningArgumentParser, *listed: str) -> None:
    """Of the trainer's forty options, --help lists only these and those that choose the hardware."""
    shown = {f"trainer.{name}" for name in ("accelerator", "devices", *listed)}
    group = parser.groups["trainer"]  # type: ignore[index]
    group.title = "Lightning's Trainer, whose other arguments are options too"
    # Hiding them with argparse.SUPPRESS would also drop them from the saved config.
    group._group_actions = [action for action in group._group_actions if action.dest in shown]
    parser.usage = "%(prog)s [options]"


def set_up_process() -> None:
    """Tune the process, and silence what Lightning says that no user can act on."""
    tune_process()
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    for message in _NOISE:
        warnings.filterwarnings("ignore", message)


def is_main_process() -> bool:
    """Known before Lightning has joined the processes, from the launcher's variables."""
    return getattr(rank_zero_only, "rank", 0) == 0 and os.environ.get("NODE_RANK", "0") == "0"


def device_type(settings: dict[str, Any]) -> str:
    if settings["accelerator"] not in ("auto", "gpu"):
        return settings["accelerator"]
    return "cuda" if CUDAAccelerator.is_available() else "mps" if MPSAccelerator.is_available() else "cpu"


def with_machine_defaults(settings: dict[str, Any]) -> dict[str, Any]:
    """Trainer arguments with a precision and a progress bar, unless the user chose these."""
    callbacks = as_list(settings["callbacks"])
    bar = sys.stderr.isatty() if settings["enable_progress_bar"] is None else settings["enable_progress_bar"]
    if bar and not any(isinstance(callback, ProgressBar) for callback in callbacks):
        callbacks.append(_ProgressBar(console_kwargs={"stderr": True}))
    return settings | {
        "precision": settings["precision"] or default_precision(device_type(settings)),
        "enable_progress_bar": any(isinstance(callback, ProgressBar) for callback in callbacks),
        "callbacks": callbacks,
    }


@contextmanager
def blaming_settings(section: str) -> Iterator[None]:
    """A constructor that refuses its arguments is reporting a mistake in the user's settings."""
    try:
        yield
    except (MisconfigurationException, ValueError, TypeError, RuntimeError) as error:
        raise UserError(f"Check the {section} settings: {' '.join(str(error).split())}") from None


def build_trainer(settings: dict[str, Any]) -> Trainer:
    with blaming_settings("trainer"):
        return Trainer(**settings)


def as_list(setting: Any) -> list[Any]:
    """Lightning takes callbacks, loggers and plugins singly, as a list, or as a flag."""
    return list(setting) if isinstance(setting, list) else [] if setting in (None, True, False) else [setting]


def leave_process_group() -> None:
    """Without this, a process that exits first can make gloo abort the others."""
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        torch.distributed.barrier()
        torch.distributed.destroy_process_group()
