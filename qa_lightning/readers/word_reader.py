"""A reader over words: embed, encode, attend, point."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from qa_lightning.nn import Attention, Embedding, Encoder, Head, Mixer, Scores, Tokens, WordFeature
from qa_lightning.nn.cells import shift_keep_gates
from qa_lightning.nn.masking import select_rows
from qa_lightning.readers.reader import Batch, Reader, require_words, tokens_of
from qa_lightning.records import Inputs, UserError


class WordReader(Reader):
    """Any embeddings, encoder, attention and head, joined by the widths that they report.

    Args:
        embeddings: Their outputs are joined for each word.
        mixer: Transforms the joined embeddings.
        features: Joined to each word before the encoder.
        encoder: Reads the passage, and the question unless that has an encoder of its own.
        question_encoder: Reads the question, which then gets no features.
        attention: Applied to the passage in turn.
        head: Scores the answers.
        dropout: If set, replaces the dropout rate of every part.
        keep_bias: Every GRU's keep gate starts from this bias. At zero, each layer of a deep stack blurs a
            word with its neighbours, and the reader is slow to find which words match.
    """

    def __init__(
        self,
        inputs: Inputs,
        *,
        embeddings: list[Callable[[Inputs], Embedding]],
        mixer: Callable[[int], Mixer] | None = None,
        features: list[Callable[[int], WordFeature]] | None = None,
        encoder: Callable[[int], Encoder],
        question_encoder: Callable[[int], Encoder] | None = None,
        attention: list[Callable[[int, int], Attention]] | None = None,
        head: Callable[[int, int], Head],
        dropout: float | None = None,
        keep_bias: float = 0.0,
    ) -> None:
        super().__init__()
        require_words(inputs)
        if not embeddings:
            raise UserError("A word reader needs at least one entry in `embeddings`.")
        embedders = [build(inputs) for build in embeddings]
        self.embeddings = nn.ModuleList(embedders)
        word_width = sum(part.output_width for part in embedders)
        self.mixer = mixer(word_width) if mixer else None
        word_width = self.mixer.output_width if self.mixer else word_width

        extras = [build(word_width) for build in features or []]
        self.features = nn.ModuleList(extras)
        self.tags = sorted({tag for part in extras for tag in part.tags})
        require_words(inputs, self.tags)

        self.encoder = encoder(word_width + sum(part.output_width for part in extras))
        self.question_encoder = question_encoder(word_width) if question_encoder else None
        width, question_width = (
            self.encoder.output_width,
            (self.question_encoder or self.encoder).output_width,
        )

        self.attention = nn.ModuleList()
        for build in attention or []:
            self.attention.append(layer := build(width, question_width))
            width = layer.output_width
        self.head = head(width, question_width)

        shift_keep_gates(self, keep_bias)
        if dropout is not None:
            if not 0 <= dropout < 1:
                raise UserError(f"dropout must be at least 0 and less than 1, not {dropout}.")
            for module in self.modules():
                if isinstance(module, nn.Dropout):
                    module.p = dropout

    def forward(self, batch: Batch) -> Scores:
        passage, question = tokens_of(batch, self.tags)
        words = torch.cat([embed(batch["vectors"], batch["characters"]) for embed in self.embeddings], 1)
        words = self.mixer(words) if self.mixer else words
        if torch.is_autocast_enabled(words.device.type):
            # The next layer would cast anyway; here there are far fewer numbers.
            words = words.to(torch.get_autocast_dtype(words.device.type))

        q = select_rows(words, batch["question"])
        if self.features:
            p = select_rows(words, passage.ids["word"])
            c = self.encoder(self._with_features(p, q, passage, question), passage.mask)
            q = q if self.question_encoder else self._with_features(q, p, question, passage)
        else:
            # The encoder sees nothing of the question, so a passage is read once for all its questions.
            c = self.encoder(select_rows(words, batch["passage"]), batch["passage"] > 0)
            c = select_rows(c, batch["passage_row"])
        q = (self.question_encoder or self.encoder)(q, question.mask)

        for attend in self.attention:
            c = attend(c, q, passage, question)
        return self.head(c, q, passage, question)

    def _with_features(self, x: Tensor, y: Tensor, text: Tokens, other: Tokens) -> Tensor:
        return torch.cat([x, *(feature(x, y, text, other) for feature in self.features)], 2)
