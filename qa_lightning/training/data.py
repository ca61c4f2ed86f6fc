"""The LightningDataModule: prepared splits, served as batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from lightning import LightningDataModule, Trainer

from qa_lightning.features.batches import Features
from qa_lightning.features.cache import Array
from qa_lightning.features.order import reading_batches, training_batches
from qa_lightning.features.preparation import DataSettings, Preparation, Split
from qa_lightning.features.vocabulary import Vocabulary
from qa_lightning.features.windows import trainable
from qa_lightning.readers import Batch
from qa_lightning.records import Example


class TrainingLoader:
    """This process's share of each batch. The order follows from seed and epoch, and can start anywhere."""

    def __init__(self, features: Features, settings: DataSettings, trainer: Trainer, seed: int) -> None:
        self.features, self.settings, self.trainer, self.seed = features, settings, trainer, seed
        self.chosen = np.flatnonzero(trainable(features.tokens, features.windows)[features.windows.example])

    def __len__(self) -> int:
        return -(-len(self.chosen) // self.settings.batch_size)

    def __iter__(self) -> Iterator[Batch]:
        epoch, rank = self.trainer.current_epoch, self.trainer.global_rank
        done = self.trainer.fit_loop.epoch_loop.batch_progress.current.ready  # Not 0 when a run resumes.
        size, together = self.settings.batch_size, self.settings.questions_together
        batches = training_batches(
            self.features.windows, self.chosen, size, together, seed=self.seed, epoch=epoch
        )
        for batch in batches[done:]:
            # Every process must take every step, even where a batch has too few windows to go round.
            shares = np.array_split(batch, min(self.trainer.world_size, len(batch)))
            yield self.features.batch(shares[rank % len(shares)])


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

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Built from the training set, unless a trained model's has been put in its place."""
        return self.preparation.vocabulary

    def prepare_data(self) -> None:
        if self.trainer.state.fn == "fit":
            self.preparation.prepare()
        else:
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
        return Features(self.preparation.tokens(split), self.settings.featurizer, self.vocabulary)

    def _scored(self, split: Split) -> ScoredSplit:
        features = self._features(split)
        batches = reading_batches(features.windows)
        # The batches are the same for any number of processes. One that would get none repeats the first,
        # which is harmless: results are gathered by window.
        share = batches[self.trainer.global_rank :: self.trainer.world_size] or batches[:1]
        return ScoredSplit(split, self.preparation.examples(split), features, share)
