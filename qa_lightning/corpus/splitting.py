"""A dev set for users who bring only a training file."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache

from qa_lightning.records import Example, UserError


def hold_out(examples: Sequence[Example], share: float = 0.1) -> tuple[list[Example], list[Example]]:
    """Split into train and dev by whole passages. Only their text decides, never their order or a seed."""
    if not 0 < share < 1:
        raise UserError(f"the share of passages to hold out must lie between 0 and 1, not {share}")
    passages = sorted({fingerprint(example.context) for example in examples if _teaches(example)})
    if len(passages) < 2:
        raise UserError(
            f"holding out a dev set takes 2 or more passages with usable labels, not {len(passages)}: "
            "label more, or give a dev file"
        )
    held = set(passages[: min(max(round(share * len(passages)), 1), len(passages) - 1)])
    train: list[Example] = []
    dev: list[Example] = []
    for example in examples:
        (dev if fingerprint(example.context) in held else train).append(example)
    return train, dev


@lru_cache(maxsize=8)  # Questions on one passage tend to follow each other.
def fingerprint(text: str) -> str:
    """A hash that ignores case and spacing, so that two pastings of a passage count as one."""
    return hashlib.sha256("".join(text.casefold().split()).encode()).hexdigest()


def _teaches(example: Example) -> bool:
    return example.answers == () or any(gold.start is not None for gold in example.answers or ())
