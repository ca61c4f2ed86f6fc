"""The LightningDataModule: prepared splits, served as batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np
from lightning import LightningDataModule, Trainer

from qa_lightning.features.batches import Features
from qa_lightning.features.cache import Array
from qa_lightning.features.order import training_batches
from qa_lightning.features.preparation import Preparation, Split
from qa_lightning.features.settings import DataSettings
from qa_lightning.features.windows import Windows, excerpts, trainable, with_other_passages
from qa_lightning.readers import Batch
from qa_lightning.records import Example

# Memory grows with the tokens that a reader holds at once, so a batch with more comes in pieces.
_PIECE_TOKENS = 16_000


class TrainingLoader:
    """This process's share of each batch. The order follows from seed and epoch, and can start anywhere."""

    def __init__(self, features: Features, settings: DataSettings, trainer: Trainer, seed: int) -> None:
        self.features, self.settings, self.trainer, self.seed = features, settings, trainer, seed
        self.usable = features.windows.select(
            trainable(features.tokens, features.windows)[features.windows.example]
        )
        self._length = len(self._plan(0, excerpted=False)[1])

    def __len__(self) -> int:
        return self._length

    def _plan(self, epoch: int, *, excerpted: bool) -> tuple[Windows, list[Array]]:
        random, settings = np.random.default_rng([self.seed, epoch]), self.settings
        windows = with_other_passages(self.features.tokens, self.usable, settings.other_passages, random)
        if excerpted:
            windows = excerpts(windows, settings.excerpt_tokens, random)
        lengths = self.features.lengths(windows)
        return windows, training_batches(
            windows, lengths, settings.batch_size, settings.questions_together, random
        )

    def __iter__(self) -> Iterator[list[Batch]]:
        trainer, epoch = self.trainer, self.trainer.current_epoch
        # The run is measured in steps, so one that max_steps cuts short still ends on whole windows.
        steps_so_far = (epoch + 1) * ceil(trainer.num_training_batches / trainer.accumulate_grad_batches)
        excerpted = steps_so_far / trainer.estimated_stepping_batches <= self.settings.excerpt_share
        windows, batches = self._plan(epoch, excerpted=excerpted)
        done = trainer.fit_loop.epoch_loop.batch_progress.current.ready  # Not 0 when a run resumes.
        for batch in batches[done:]:
            # Every process must take every step, even where a batch has too few windows to go round.
            shares = np.array_split(batch, min(trainer.world_size, len(batch)))
            share = shares[trainer.global_rank % len(shares)]
            pieces = min(ceil(windows.select(share).lengths.sum() / _PIECE_TOKENS), len(share))
            yield [self.features.batch(piece, windows) for piece in np.array_split(share, pieces)]


@dataclass(frozen=True)
class ScoredSplit:
    """A split to answer and score, and this process's share of its batches."""

    name: str
    examples: Sequence[Example]
    features: Features
    batches: Sequence[Array]

    def __len__(self) -> int:
        return len(self.batches)

    def __iter__(self) -> Iterator[Batch]:
        return map(self.features.batch, self.batches)


class QADataModule(LightningDataModule):
    """Downloads, tokenises and caches, once on each machine."""

    trainer: Trainer

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.settings = DataSettings(**settings)
        self.preparation = Preparation(self.settings)
        self.seed = 0

    def prepare_data(self) -> None:
        if self.trainer.state.fn == "fit":
            self.preparation.prepare()
        elif self.trainer.state.fn == "test":
            self.preparation.check("dev")

    def train_dataloader(self) -> TrainingLoader:
        return TrainingLoader(self._features("train"), self.settings, self.trainer, self.seed)

    def val_dataloader(self) -> list[ScoredSplit]:
        return [self.dev, self._scored("train_sample")]

    def test_dataloader(self) -> list[ScoredSplit]:
        return [self.dev]

    @cached_property
    def dev(self) -> ScoredSplit:
        return self._scored("dev")

    def _features(self, split: Split) -> Features:
        return Features(self.preparation.tokens(split), self.settings.featurizer, self.preparation.vocabulary)

    def _scored(self, split: Split) -> ScoredSplit:
        features = self._features(split)
        batches = features.reading_batches(self.trainer.strategy.root_device.type)
        # The batches are the same for any number of processes. One that would get none repeats the first,
        # which is harmless: results are gathered by window.
        share = batches[self.trainer.global_rank :: self.trainer.world_size] or batches[:1]
        return ScoredSplit(split, self.preparation.examples(split), features, share)
