"""Examples and answers back to text: SQuAD's JSON, and CSV for spreadsheets."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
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


def dump_csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    return "\ufeff" + text.getvalue()  # Without the mark, Excel does not read UTF-8.


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula. An apostrophe keeps it text."""
    looks_live = isinstance(cell, str) and re.match(r"\s*[=+@-]", cell) and not re.fullmatch(r"-[\d.]+", cell)
    return f"'{cell}" if looks_live else cell
