"""Prints how many questions a second AllenNLP's BiDAF trains on. Runs in the peer's own environment.

The model is that of AllenNLP's own bidaf.jsonnet, with a blank spaCy tokenizer and random word vectors.
"""

import itertools
import sys
import time

import spacy
import torch
from allennlp.common import Params, util
from allennlp.data import Vocabulary
from allennlp.data.data_loaders import MultiProcessDataLoader
from allennlp.data.samplers import BucketBatchSampler
from allennlp.data.token_indexers import SingleIdTokenIndexer, TokenCharactersIndexer
from allennlp.data.tokenizers import CharacterTokenizer, SpacyTokenizer
from allennlp.models import Model
from allennlp_models.rc import SquadReader

WARMUP_STEPS, STEPS, BATCH, EVERY_NTH_QUESTION = 2, 30, 40, 20


def lstm(width, **more):
    return {"type": "lstm", "bidirectional": True, "input_size": width, "hidden_size": 100, **more}


MODEL = {
    "type": "bidaf",
    "text_field_embedder": {
        "token_embedders": {
            "tokens": {"type": "embedding", "embedding_dim": 100, "trainable": False},
            "token_characters": {
                "type": "character_encoding",
                "embedding": {"num_embeddings": 262, "embedding_dim": 16},
                "encoder": {
                    "type": "cnn",
                    "embedding_dim": 16,
                    "num_filters": 100,
                    "ngram_filter_sizes": [5],
                },
                "dropout": 0.2,
            },
        }
    },
    "num_highway_layers": 2,
    "phrase_layer": lstm(200),
    "matrix_attention": {
        "type": "linear",
        "combination": "x,y,x*y",
        "tensor_1_dim": 200,
        "tensor_2_dim": 200,
    },
    "modeling_layer": lstm(800, num_layers=2, dropout=0.2),
    "span_end_encoder": lstm(1400),
    "dropout": 0.2,
}


class SampledSquad(SquadReader):
    def _read(self, path):
        return itertools.islice(super()._read(path), 0, None, EVERY_NTH_QUESTION)


def main(train_file):
    util.LOADED_SPACY_MODELS["blank", False, False, False] = spacy.blank("en")
    characters = CharacterTokenizer(byte_encoding="utf-8", start_tokens=[259], end_tokens=[260])
    indexers = {
        "tokens": SingleIdTokenIndexer(lowercase_tokens=True),
        "token_characters": TokenCharactersIndexer(character_tokenizer=characters, min_padding_length=5),
    }
    reader = SampledSquad(SpacyTokenizer("blank", pos_tags=False), indexers)
    loader = MultiProcessDataLoader(reader, train_file, batch_sampler=BucketBatchSampler(BATCH), quiet=True)
    vocabulary = Vocabulary.from_instances(loader.iter_instances())
    loader.index_with(vocabulary)
    model = Model.from_params(Params(MODEL), vocab=vocabulary).train()
    optimizer = torch.optim.Adam([p for p in model.parameters() if p.requires_grad], betas=(0.9, 0.9))

    questions = 0
    for step, batch in enumerate(itertools.islice(loader, WARMUP_STEPS + STEPS)):
        if step == WARMUP_STEPS:
            questions, start = 0, time.perf_counter()
        optimizer.zero_grad()
        model(**batch)["loss"].backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5.0)
        optimizer.step()
        questions += len(batch["metadata"])
    print(
        questions / (time.perf_counter() - start),
        sum(p.numel() for p in model.parameters() if p.requires_grad),
    )


if __name__ == "__main__":
    util.prepare_environment(Params({}))
    main(sys.argv[1])
