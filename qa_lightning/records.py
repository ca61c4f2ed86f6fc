"""The plain values that pass between layers. Offsets are half-open and count code points."""

from dataclasses import dataclass


class UserError(ValueError):
    """A mistake that the user can mend. The message names the cause and the way out."""


@dataclass(frozen=True, slots=True)
class Gold:
    """An accepted answer. `start` is None when the text is nowhere in the passage."""

    text: str
    start: int | None


@dataclass(frozen=True, slots=True)
class Example:
    """A question on a passage. `answers` is empty if it has no answer, and None if nobody labelled it."""

    id: str
    question: str
    context: str
    answers: tuple[Gold, ...] | None = None
    title: str = ""


@dataclass(frozen=True, slots=True)
class Answer:
    """A reader's answer: `context[start:end] == text`, with a score between 0 and 1."""

    text: str
    score: float
    start: int
    end: int
