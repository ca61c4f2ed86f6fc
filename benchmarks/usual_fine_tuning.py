"""Prints how many questions a second an encoder trains on in the usual way: fp32, and padded to 384 tokens.

Runs in the peer's own environment. Reads [encoder, [[question, context, answer start, answer end], ...]].
"""

import itertools
import json
import sys
import time

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

BATCH = 12  # That of transformers' own SQuAD example.

name, examples = json.load(sys.stdin)
tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForQuestionAnswering.from_pretrained(name)
optimizer = torch.optim.AdamW(model.train().parameters(), 3e-5, fused=True)
seconds = []
for rows in itertools.batched(examples, BATCH, strict=True):
    questions, contexts, starts, ends = map(list, zip(*rows, strict=True))
    batch = tokenizer(
        questions,
        contexts,
        max_length=384,
        padding="max_length",
        truncation="only_second",
        return_tensors="pt",
    )
    first, last = (
        torch.tensor([batch.char_to_token(row, at + shift, 1) or 0 for row, at in enumerate(offsets)])
        for offsets, shift in ((starts, 0), (ends, -1))
    )
    start = time.perf_counter()
    model(**batch, start_positions=first, end_positions=last).loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    optimizer.zero_grad()
    seconds.append(time.perf_counter() - start)
print(BATCH * len(seconds[1:]) / sum(seconds[1:]))  # The first step warms up.
