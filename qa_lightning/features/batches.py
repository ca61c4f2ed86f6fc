"""Windows to tensors."""

import numpy as np
import torch
from torch import Tensor

from qa_lightning.features.cache import Array, Arrays
from qa_lightning.features.featurizer import Featurizer
from qa_lightning.features.order import reading_batches
from qa_lightning.features.vocabulary import Vocabulary
from qa_lightning.features.windows import Windows, cut_windows


class Features:
    """A tokenised data set, cut into windows and ready to be batched."""

    def __init__(self, tokens: Arrays, featurizer: Featurizer, vocabulary: Vocabulary) -> None:
        self.tokens = tokens
        self.windows = cut_windows(tokens, featurizer.window, featurizer.overlap)
        self._batcher = vocabulary.batcher(tokens, featurizer)
        self._joins_texts = vocabulary.joins_texts

    def batch(self, rows: Array, windows: Windows | None = None) -> dict[str, Tensor]:
        """The vocabulary's inputs, with window (B,) and answer (B, 2) for the decoder and the loss."""
        example, passage, answer = (windows or self.windows).select(rows)
        arrays = self._batcher(passage, self.tokens["question"][example]) | {"window": rows, "answer": answer}
        return {
            name: torch.from_numpy(array).to(torch.float if array.dtype.kind == "f" else torch.long)
            for name, array in arrays.items()
        }

    def lengths(self, windows: Windows) -> Array:
        """Each window's length as the reader sees it."""
        question = np.diff(self.tokens["question"][windows.example])[:, 0]
        return windows.lengths + self._joins_texts * question

    def reading_batches(self, device_type: str = "cpu") -> list[Array]:
        """Every window once. A CPU is fastest on batches that fit its cache, and transformers are wide."""
        size = 64 if device_type != "cpu" else 8 if self._joins_texts else 24
        return reading_batches(self.windows, self.lengths(self.windows), size)
