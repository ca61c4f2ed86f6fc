"""The LightningModule: a reader, its loss, its optimiser, and its answers in validation."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from lightning import LightningModule
from lightning.pytorch.utilities.types import OptimizerLRSchedulerConfig
from torch import Tensor
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LambdaLR
from torch.utils.checkpoint import checkpoint
from torchmetrics import MetricCollection

from qa_lightning.analysis import question_type
from qa_lightning.decoding import Candidates, Decoder, merge_windows
from qa_lightning.nn.scores import expected_overlap
from qa_lightning.readers import Batch, Reader
from qa_lightning.records import Answer, Example, Inputs, UserError
from qa_lightning.scoring import needs_v2_rules
from qa_lightning.training.data import QADataModule, ScoredSplit
from qa_lightning.training.metrics import F1, ExactMatch
from qa_lightning.training.optimizers import MuonAdamW, learning_rate_factor
from qa_lightning.training.trainer import blaming_settings


class QAModule(LightningModule):
    """Trains a reader to give the gold span the highest probability.

    Args:
        reader: Builds the reader, once the vocabulary exists.
        decoder: How answers are chosen.
        optimizer: Builds the optimiser. Biases and other vectors get no weight decay.
        warmup_steps: Steps over which the learning rate rises, at most a tenth of the run.
        decay_share: The last share of the run, over which the learning rate falls to zero.
        overlap_reward: Weight of a second aim: a high expected F1, which gives credit to near misses.
    """

    reader: Reader

    def __init__(
        self,
        reader: Callable[[Inputs], Reader],
        decoder: Decoder = Decoder(),  # noqa: B008 - frozen
        optimizer: Callable[[Iterable[Any]], Optimizer] = MuonAdamW,
        warmup_steps: int = 60,
        decay_share: float = 0.7,
        overlap_reward: float = 0.0,
    ) -> None:
        super().__init__()
        self.build_reader, self.build_optimizer, self.decoder = reader, optimizer, decoder
        self.schedule = partial(learning_rate_factor, warmup_steps=warmup_steps, decay_share=decay_share)
        self.overlap_reward = overlap_reward
        self.answers: dict[str, Answer] = {}
        self._found: dict[int, dict[int, Candidates]] = defaultdict(dict)

    @property
    def data(self) -> QADataModule:
        return self.trainer.datamodule  # type: ignore[attr-defined]

    def configure_model(self) -> None:
        if not hasattr(self, "reader"):
            inputs = self.data.preparation.vocabulary.inputs(self.data.settings.featurizer)
            with blaming_settings("reader"):
                self.reader = self.build_reader(inputs)

    def on_fit_start(self) -> None:
        if self.decoder.no_answer_margin is None and self.data.preparation.teaches_no_answer():
            self.decoder = replace(self.decoder, no_answer_margin=0.0)

    def configure_optimizers(self) -> OptimizerLRSchedulerConfig:
        total = self.trainer.estimated_stepping_batches
        if not 0 < total < torch.inf:
            raise UserError("The learning-rate schedule needs an end: set --trainer.max_epochs or max_steps.")
        groups = [
            {"params": [p for p in self.parameters() if p.ndim > 1]},
            {"params": [p for p in self.parameters() if p.ndim <= 1], "weight_decay": 0.0},
        ]
        with blaming_settings("optimizer"):
            optimizer = self.build_optimizer(groups)
        scheduler = LambdaLR(optimizer, lambda step: self.schedule(step, total=int(total)))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}

    def on_train_batch_start(self, pieces: list[Batch], batch_index: int) -> None:
        # Dropout then depends on the step alone, so a resumed run goes on as an unbroken one would.
        torch.manual_seed(hash((self.data.seed, self.current_epoch, batch_index, self.global_rank)))

    def losses(self, batch: Batch) -> Tensor:
        """(B,): each window's negative log-probability of its answer, and its shortfall in expected F1."""
        scores = self.reader(batch)
        if self.global_step == 0:  # A decoder that cannot read the scores says so now, not an epoch later.
            self.decoder.candidates(scores)
        start, end = batch["answer"].unbind(1)
        losses = -scores.log_probability(start, end)
        if self.overlap_reward:
            overlap = expected_overlap(scores.band(self.decoder.max_answer_tokens), start, end)
            losses = losses + self.overlap_reward * (1 - overlap) * (start >= 0)
        return losses

    def training_step(self, pieces: list[Batch], batch_index: int) -> Tensor:
        # All pieces but the last are computed anew in the backward pass, so one at a time takes memory.
        earlier = [checkpoint(self.losses, piece, use_reentrant=False) for piece in pieces[:-1]]
        loss = torch.cat([*earlier, self.losses(pieces[-1])]).mean()
        if not loss.isfinite():
            raise UserError(
                f"The loss became {loss.item()} at step {self.global_step}. "
                "Try a lower learning rate, or --trainer.precision 32-true."
            )
        if self.trainer.world_size > 1:  # DDP waits for every weight's gradient, used or not.
            loss = loss + 0 * sum(weight.sum() for weight in self.parameters())
        return loss

    def validation_step(self, batch: Batch, batch_index: int, dataloader_idx: int = 0) -> None:
        candidates = self.decoder.candidates(self.reader(batch))
        self._found[dataloader_idx].update(zip(batch["window"].tolist(), candidates, strict=True))

    test_step = validation_step

    def on_validation_epoch_end(self) -> None:
        for index, split in enumerate(self.trainer.val_dataloaders or []):
            answers = self._gather_answers(index, split)
            groups = defaultdict(list)
            for example in split.examples:
                if example.answers is not None and example.id in answers:
                    groups[""].append(example)
                    if split.name == "dev":
                        groups[f"/{question_type(example.question)}"].append(example)
            v2_rules = needs_v2_rules(split.examples)
            for suffix, examples in groups.items():
                for metric, value in _scores(examples, answers, v2_rules).items():
                    shown = f"{split.name}{suffix}" == "dev"
                    self.log(
                        f"{split.name}/{metric}{suffix}", float(value), prog_bar=shown, rank_zero_only=True
                    )

    def on_test_epoch_end(self) -> None:
        self.answers = self._gather_answers(0, self.data.dev)

    def _gather_answers(self, index: int, split: ScoredSplit) -> dict[str, Answer]:
        """Every process gets every answer, so each question counts once however the windows were dealt."""
        shares = [self._found.pop(index, {})] * self.trainer.world_size
        if self.trainer.world_size > 1:
            torch.distributed.all_gather_object(shares, shares[0])
        found = {window: candidates for share in shares for window, candidates in share.items()}
        ranked = merge_windows(split.examples, split.features, found)
        # With a limit on the batches, some questions are not read to the end and so get no answer.
        unread = {
            example for window, example in enumerate(split.features.windows.example) if window not in found
        }
        return {
            example.id: ranked[index][0]
            for index, example in enumerate(split.examples)
            if index not in unread
        }


def _scores(examples: Sequence[Example], answers: dict[str, Answer], v2_rules: bool) -> dict[str, Tensor]:
    metrics = {"exact_match": ExactMatch, "f1": F1}
    collection = MetricCollection(
        {name: metric(v2_rules=v2_rules, sync_on_compute=False) for name, metric in metrics.items()},
        compute_groups=False,
    )
    golds = [[gold.text for gold in example.answers or ()] for example in examples]
    collection.update([answers[example.id].text for example in examples], golds)
    return collection.compute()
