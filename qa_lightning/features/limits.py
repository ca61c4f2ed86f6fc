"""Texts that are refused before tokenising: they are likely mistakes, and would take minutes or gigabytes."""

import re
from collections.abc import Sequence

from qa_lightning.features.pipelines import UNSPACED
from qa_lightning.records import Example, UserError

_CHARACTERS = {"context": 20_000_000, "question": 5_000, "word": 2_000}
_OVERLONG_WORD = re.compile(rf"(?<![^\s{UNSPACED}])[^\s{UNSPACED}]{{{_CHARACTERS['word'] + 1}}}")
_SURROGATE = re.compile("[\ud800-\udfff]")


def check_limits(examples: Sequence[Example]) -> None:
    previous: object = object()
    for example in examples:
        # Questions on one passage tend to follow each other.
        for role in ("question",) if example.context is previous else ("question", "context"):
            if fault := _fault(getattr(example, role), _CHARACTERS[role]):
                raise UserError(f"The {role} of item {example.id!r} {fault}.")
        previous = example.context


def _fault(text: object, limit: int) -> str | None:
    if not isinstance(text, str):
        return f"is {type(text).__name__}, not text"
    if len(text) > limit:
        return f"has {len(text):,} characters, and the limit is {limit:,}"
    if len(text) > _CHARACTERS["word"] and (word := _OVERLONG_WORD.search(text)):
        return f"has a word of more than {_CHARACTERS['word']:,} characters at offset {word.start()}"
    if not text.isascii() and (half := _SURROGATE.search(text)):
        return f"is not valid Unicode at offset {half.start()}"
    return None
