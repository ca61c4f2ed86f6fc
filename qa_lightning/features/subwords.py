"""A pretrained transformer's tokenizer, and the inputs that it makes."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from qa_lightning.console import track
from qa_lightning.extras import import_extra
from qa_lightning.features.cache import Array, Arrays, pack, unpack
from qa_lightning.features.featurizer import Featurizer
from qa_lightning.features.hub import opening
from qa_lightning.features.vocabulary import Batcher, Vocabulary, padded, round_up
from qa_lightning.records import Inputs, UserError

_TEXTS_AT_ONCE = 256
_LEAST_QUESTION_TOKENS = 16
# An answer may stop anywhere in these scripts, which put no space between words or before particles.
_UNSPACED = ("Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan")
_WORD = r"(?V1)\d+|[\p{L}\p{M}--[" + "".join(rf"\p{{{script}}}" for script in _UNSPACED) + "]]+"


class Subwords(Vocabulary):
    """A view of these arrays:

    tokenizer    the tokenizer, as packed JSON
    encoder      the encoder's config, as packed JSON
    positions    the most tokens that the encoder reads at once
    padding      the id to pad with

    `pretrained` names the encoder's weights, for a reader that has none of its own yet.
    """

    joins_texts = True

    def __init__(self, arrays: Arrays, pretrained: str | None = None) -> None:
        super().__init__(arrays)
        self.pretrained = pretrained

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizers = import_extra("tokenizers", "transformers")
        tokenizer = tokenizers.Tokenizer.from_str(unpack(self.arrays["tokenizer"], str))
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text.
        return tokenizer

    def inputs(self, featurizer: Featurizer) -> Inputs:
        return Inputs(encoder=unpack(self.arrays["encoder"], dict[str, Any]), pretrained=self.pretrained)

    def split(self, texts: Sequence[str], featurizer: Featurizer) -> tuple[Array, Arrays]:
        ids, offsets = [], []
        for first in track(range(0, len(texts), _TEXTS_AT_ONCE), "Tokenising"):
            some = texts[first : first + _TEXTS_AT_ONCE]
            for text, found in zip(
                some, self._tokenizer.encode_batch(some, add_special_tokens=False), strict=True
            ):
                count = len(found) if text.strip() else 0
                ids.append(np.array(found.ids[:count], np.int32))
                offsets.append(_whole_words(text, found.offsets[:count]))
        return np.array([len(each) for each in ids], int), {
            "word": np.concatenate([np.zeros(0, np.int32), *ids]),
            "offsets": np.concatenate([np.zeros((0, 2), np.int32), *offsets]),
        }

    def batcher(self, tokens: Arrays, featurizer: Featurizer) -> Batcher:
        """For B windows, in sequences of L tokens:

        ids, types, mask (B, L)                  question and passage with the tokenizer's marks around them
        positions, can_start, can_end (B, T)     where the passage's tokens are, and which may bound an answer
        """
        # Any pair shows where the tokenizer puts its marks.
        pair = self._tokenizer.encode("a", "a")
        marks, types = np.array(pair.ids), np.array(pair.type_ids)
        q, p = ([at for at, owner in enumerate(pair.sequence_ids) if owner == side] for side in (0, 1))
        before, between, after = marks[: q[0]], marks[q[-1] + 1 : p[0]], marks[p[-1] + 1 :]
        room = self.arrays["positions"].item() - len(before) - len(between) - len(after)
        if room - featurizer.window < _LEAST_QUESTION_TOKENS:
            raise UserError(f"This encoder needs a window of at most {room - _LEAST_QUESTION_TOKENS} tokens.")

        word, (starts, ends) = tokens["word"], tokens["offsets"].T
        # The subwords of one word share their offsets, and an answer does not stop between them.
        gap = np.ones(len(word) + 1, bool)
        gap[1:-1] = np.diff(tokens["offsets"], axis=0).any(1)
        gap[tokens["passage"]] = True
        can_start, can_end = gap[:-1] & (starts < ends), gap[1:] & (starts < ends)

        def batch(passages: Array, questions: Array) -> Arrays:
            heads = [
                np.concatenate([before, word[first:stop][: room - featurizer.window], between])
                for first, stop in questions
            ]
            rows = [
                np.concatenate([head, word[first:stop], after])
                for head, (first, stop) in zip(heads, passages, strict=True)
            ]
            lengths, offset = (np.array([[len(row)] for row in each]) for each in (rows, heads))
            position = np.arange(min(round_up(int(lengths.max()), 4), self.arrays["positions"].item()))
            mask = position < lengths
            ids = np.full(mask.shape, self.arrays["padding"].item())
            ids[mask] = np.concatenate(rows)
            bounds = {"can_start": padded(can_start, passages), "can_end": padded(can_end, passages)}
            return bounds | {
                "ids": ids,
                "types": np.select([position < offset, position < lengths - 1, mask], types[[0, p[0], -1]]),
                "mask": mask,
                "positions": np.minimum(offset + np.arange(bounds["can_end"].shape[1]), position[-1]),
            }

        return batch


def fetch_subwords(name: str) -> Arrays:
    with opening(name) as transformers:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if not hasattr(tokenizer, "backend_tokenizer") or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise UserError(f"{name} has no tokenizer that gives character offsets.")
    # Where the tokenizer states no limit, leave the two positions that RoBERTa's kind keeps for padding.
    table = max(getattr(config, "max_position_embeddings", 0), 0) or 512
    positions = tokenizer.model_max_length if tokenizer.model_max_length <= table else table - 2
    return {
        "tokenizer": pack(tokenizer.backend_tokenizer.to_str()),
        "encoder": pack(json.loads(config.to_json_string(use_diff=False))),
        "positions": np.array([positions]),
        "padding": np.array([tokenizer.pad_token_id or 0]),
    }


def _whole_words(text: str, offsets: list[tuple[int, int]]) -> Array:
    """Each subword gets the offsets of its whole word, less the spaces that some tokenizers count in."""
    trimmed = [(end - len(text[start:end].lstrip()), end) for start, end in offsets]
    starts, ends = np.array(trimmed, np.int32).reshape(-1, 2).T
    words = import_extra("regex", "transformers").finditer(_WORD, text)
    firsts, stops = np.array([(0, 0), *(word.span() for word in words)], np.int32).T
    at_start, at_end = firsts.searchsorted(starts, "right") - 1, (firsts.searchsorted(ends) - 1).clip(min=0)
    real = starts < ends
    return np.column_stack(
        [
            np.where(real & (starts < stops[at_start]), firsts[at_start], starts),
            np.where(real, np.maximum(ends, stops[at_end]), ends),
        ]
    )
