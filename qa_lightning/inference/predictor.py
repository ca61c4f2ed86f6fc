"""A trained reader at work on one's own text, through the features and decoder that validation uses."""

from collections.abc import Collection, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import torch

from qa_lightning.console import track
from qa_lightning.decoding import Candidates, merge_windows
from qa_lightning.features.batches import Features
from qa_lightning.features.cache import Array
from qa_lightning.inference.model import Model
from qa_lightning.inference.opening import open_model
from qa_lightning.machine import SMALL_READER, autocast, cast_ahead, map_on_cores, one_thread
from qa_lightning.records import Answer, Example, UserError


class Predictor:
    """Answers questions on passages of any length."""

    def __init__(self, model: Model, device: str | None = None) -> None:
        self.model = model
        self.device = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
        model.reader.to(self.device).eval()
        self._small = sum(weight.nbytes for weight in model.reader.parameters()) <= SMALL_READER

    @classmethod
    def load(
        cls,
        model: str | Path = "default",
        *,
        device: str | None = None,
        trust: Collection[str] = (),
        **settings: Any,
    ) -> Predictor:
        """Open the shipped reader, a run, model or exported folder, a checkpoint, or a Hugging Face model.

        `trust` allows classes from other packages. `settings` replace the model's own `max_answer_tokens`,
        `no_answer_margin`, `window` or `overlap`.
        """
        predictor = cls(open_model(model, trust).with_settings(**settings), device)
        cast_ahead(predictor.model.reader, predictor.device.type)  # Nobody else holds this reader.
        return predictor

    def __call__(self, question: str | Sequence[str], context: str | Sequence[str], *, top_k: int = 1) -> Any:
        """`{"answer", "score", "start", "end"}` for two strings, and a list of these if either is a list.

        With `top_k` above 1, a list of up to that many distinct answers stands in place of each one.
        """
        lists = [list(texts) for texts in (question, context) if not isinstance(texts, str)]
        count = len(lists[0]) if lists else 1
        if any(len(texts) != count for texts in lists):
            raise UserError(f"There are {count} questions but {len(lists[1])} contexts.")
        questions, contexts = (
            [texts] * count if isinstance(texts, str) else texts for texts in (question, context)
        )
        examples = [
            Example(str(index), *pair) for index, pair in enumerate(zip(questions, contexts, strict=True))
        ]
        ranked = [[answer.as_dict() for answer in answers] for answers in self.answer(examples, top_k)]
        results = ranked if top_k > 1 else [answers[0] for answers in ranked]
        return results if lists else results[0]

    def answer(self, examples: Sequence[Example], top_k: int = 1) -> list[list[Answer]]:
        """Each example's distinct answers, best first."""
        return merge_windows(examples, *self._read(examples, top_k), top_k)

    def search(self, question: str, contexts: Sequence[str], top_k: int = 1) -> list[tuple[int, Answer]]:
        """The best answers in several documents, under one softmax, each with its document's index."""
        examples = [Example(str(index), question, context) for index, context in enumerate(contexts)]
        features, found = self._read(examples, top_k)
        totals = np.full(len(examples), -np.inf)
        np.logaddexp.at(
            totals, features.windows.example[list(found)], [each.log_total for each in found.values()]
        )
        whole, answers = np.logaddexp.reduce(totals), []
        for index, ranked in enumerate(merge_windows(examples, features, found, top_k)):
            # A document's answers count only where they beat its "no answer".
            for answer in takewhile(lambda answer: answer.text, ranked):
                share = float(np.exp(totals[index] - whole))
                answers.append((index, replace(answer, score=answer.score * share)))
        return sorted(answers, key=lambda pair: -pair[1].score)[:top_k] or [(0, Answer("", 0.0, 0, 0))]

    def _read(self, examples: Sequence[Example], top_k: int) -> tuple[Features, dict[int, Candidates]]:
        if top_k < 1:
            raise UserError(f"top_k must be at least 1, not {top_k}.")
        features = self.model.featurize(examples)

        @torch.inference_mode()
        def read(windows: Array) -> dict[int, Candidates]:
            batch = {name: tensor.to(self.device) for name, tensor in features.batch(windows).items()}
            with autocast(self.device.type):
                scores = self.model.reader(batch)
            return dict(zip(windows.tolist(), self.model.decoder.candidates(scores, top_k), strict=True))

        batches = features.reading_batches(self.device.type)
        with one_thread() if self._small and len(features.windows.example) == 1 else nullcontext():
            parts = track(map_on_cores(read, batches, self.device.type), "Reading", len(batches))
            return features, {window: found for part in parts for window, found in part.items()}
