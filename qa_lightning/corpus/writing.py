"""Examples back to SQuAD's JSON."""

import json
from collections.abc import Sequence
from itertools import groupby

from qa_lightning.records import Example


def dump_squad(examples: Sequence[Example]) -> str:
    articles = []
    for title, article in groupby(examples, lambda example: example.title):
        passages = groupby(article, lambda example: example.context)
        paragraphs = [{"context": context, "qas": list(map(_as_entry, group))} for context, group in passages]
        articles.append({"title": title, "paragraphs": paragraphs})
    return json.dumps({"data": articles})


def _as_entry(example: Example) -> dict[str, object]:
    entry: dict[str, object] = {"id": example.id, "question": example.question}
    if example.answers is not None:
        entry["answers"] = [{"text": gold.text, "answer_start": gold.start} for gold in example.answers]
    return entry
