"""A pretrained transformer with a start and an end score for each token."""

from typing import Literal

import torch
from torch import nn

from qa_lightning.features.hub import opening, plain_config
from qa_lightning.nn import BoundaryScores
from qa_lightning.readers.reader import Batch, Reader
from qa_lightning.records import Inputs, UserError


class TransformerReader(Reader):
    """Reads question and passage as one sequence. The class token's scores stand for "no answer".

    Args:
        attention: How attention is computed. On a CPU, eager trains faster.
        dropout: If set, replaces the encoder's own dropout rates. On a CPU, 0 trains much faster.
    """

    def __init__(
        self, inputs: Inputs, *, attention: Literal["sdpa", "eager"] = "sdpa", dropout: float | None = None
    ) -> None:
        super().__init__()
        if inputs.encoder is None:
            raise UserError("A transformer reader needs an encoder: name one in data.featurizer.subwords.")
        with opening(inputs.pretrained or "The encoder") as transformers:
            config = plain_config(inputs.encoder)
            config.num_labels = 2  # Start and end, whatever the encoder was last trained for.
            if dropout is not None:
                rates = [
                    key for key, rate in inputs.encoder.items() if "dropout" in key and type(rate) is float
                ]
                config.update(dict.fromkeys(rates, dropout))
            kind = transformers.MODEL_FOR_QUESTION_ANSWERING_MAPPING[type(config)]
            fused = attention == "sdpa" and kind._supports_sdpa
            options = {"attn_implementation": "sdpa" if fused else "eager", "dtype": torch.float32}
            self.untrained: list[str] = []
            if inputs.pretrained:
                self.model: nn.Module
                self.model, report = kind.from_pretrained(
                    inputs.pretrained, config=config, output_loading_info=True, **options
                )
                self.untrained = sorted(report["missing_keys"])
            else:
                self.model = kind._from_config(config, **options)
        # XLNet puts its class token last, and tells the two texts apart without a table of types.
        self.class_token_last = config.model_type == "xlnet"
        self.typed = self.class_token_last or getattr(config, "type_vocab_size", 0) > 1
        self.train()  # The library hands a model over in evaluation mode.

    def forward(self, batch: Batch) -> BoundaryScores:
        types = {"token_type_ids": batch["types"]} if self.typed else {}
        output = self.model(input_ids=batch["ids"], attention_mask=batch["mask"], **types)
        start, end = output.start_logits.float(), output.end_logits.float()
        last = batch["mask"].sum(1, keepdim=True).long() - 1
        class_token = last if self.class_token_last else torch.zeros_like(last)
        return BoundaryScores(
            start.gather(1, batch["positions"]).masked_fill(batch["can_start"] == 0, -torch.inf),
            end.gather(1, batch["positions"]).masked_fill(batch["can_end"] == 0, -torch.inf),
            (start + end).gather(1, class_token)[:, 0],
        )
