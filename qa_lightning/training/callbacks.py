"""What every training run does on the side: reporting progress, saving checkpoints, and stopping."""

import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.plugins.io import TorchCheckpointIO
from torch import Tensor
from torch.optim import Optimizer

from qa_lightning.console import note
from qa_lightning.records import UserError
from qa_lightning.storage import staged

_NOTE_SECONDS = 30


class Monitor(Callback):
    """Logs the mean loss, the learning rate and the throughput, and writes notes where no bar is shown."""

    def __init__(self) -> None:
        self._losses: list[Tensor] = []
        self._learning_rate = 0.0
        self._questions, self._seconds = 0, 0.0
        self._clock = self._last_note = time.perf_counter()

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        self._clock = self._last_note = time.perf_counter()

    def on_before_optimizer_step(
        self, trainer: Trainer, module: LightningModule, optimizer: Optimizer
    ) -> None:
        self._learning_rate = optimizer.param_groups[0]["lr"]

    def on_train_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, batch: Any, index: int
    ) -> None:
        now = time.perf_counter()
        self._losses.append(outputs["loss"])
        self._questions += sum(len(piece["window"]) for piece in batch) * trainer.world_size
        self._seconds, self._clock = self._seconds + now - self._clock, now
        last = trainer.is_last_batch or trainer.global_step == trainer.max_steps
        if not trainer.global_step or (len(self._losses) < trainer.log_every_n_steps and not last):  # type: ignore[attr-defined]
            return
        loss, rate = torch.stack(self._losses).mean().item(), self._questions / self._seconds
        self._losses, self._questions, self._seconds = [], 0, 0.0
        metrics = {
            "epoch": trainer.current_epoch,
            "train/loss": loss,
            "train/learning_rate": self._learning_rate,
            "train/questions_per_second": rate,
        }
        trainer.progress_bar_metrics.update({"loss": loss, "q/s": rate})
        for logger in trainer.loggers:
            logger.log_metrics(metrics, trainer.global_step - 1)  # Lightning counts logged steps from 0.
        if now - self._last_note > _NOTE_SECONDS:
            self._last_note = now
            for logger in trainer.loggers:
                logger.save()
            total = trainer.estimated_stepping_batches
            _note(
                trainer, f"step {trainer.global_step:,} of {total:,}: loss {loss:.3f}, {rate:.0f} questions/s"
            )

    def on_validation_end(self, trainer: Trainer, module: LightningModule) -> None:
        self._clock = time.perf_counter()
        scores = trainer.callback_metrics
        if "dev/f1" in scores and trainer.state.fn == "fit":
            exact_match, f1 = scores["dev/exact_match"], scores["dev/f1"]
            _note(trainer, f"epoch {trainer.current_epoch + 1}: dev EM {exact_match:.2f}, F1 {f1:.2f}")


def _note(trainer: Trainer, message: str) -> None:
    if trainer.is_global_zero and not trainer.progress_bar_callback:
        note(message)


class Checkpoints(Callback):
    """Saves the run every so often, each time as a whole model. `entry` gives the part beside the weights."""

    def __init__(self, path: Path, seconds: float, entry: Callable[[], dict[str, Any]]) -> None:
        self.path, self.seconds, self.entry = path, seconds, entry
        self._last = time.monotonic()

    def on_train_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, batch: Any, index: int
    ) -> None:
        # Resuming after an epoch's last batch would skip its validation, and gradients are not saved.
        if (
            trainer.is_last_batch
            or trainer.global_step == trainer.max_steps
            or (index + 1) % trainer.accumulate_grad_batches
        ):
            return
        if trainer.strategy.reduce_boolean_decision(time.monotonic() - self._last >= self.seconds, all=False):
            trainer.save_checkpoint(self.path, weights_only=False)
            for logger in trainer.loggers:
                logger.save()
            self._last = time.monotonic()

    def on_save_checkpoint(
        self, trainer: Trainer, module: LightningModule, checkpoint: dict[str, Any]
    ) -> None:
        if not all(weight.isfinite().all() for weight in module.parameters()):
            raise UserError(
                f"The weights are no longer finite at step {trainer.global_step}. Try a lower learning rate."
            )
        checkpoint["qa_lightning"] = self.entry()


class ExitOnSigterm(Callback):
    """Lightning's own handler calls the other processes at whatever moment it runs, which can deadlock."""

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        def stop(*_: object) -> None:
            if trainer.strategy.launcher:
                trainer.strategy.launcher.kill(signal.SIGTERM)
            sys.exit(1)

        if trainer.world_size > 1:
            signal.signal(signal.SIGTERM, stop)


class WholeCheckpointIO(TorchCheckpointIO):
    """Lightning saves by way of the system's temporary folder, and a copy from there can be cut short."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        with staged(Path(path)) as draft, draft.open("wb") as file:
            try:
                torch.save(checkpoint, file)
            except RuntimeError as error:  # torch reports a full disk as a fault of its own.
                raise error.__context__ or error from None
