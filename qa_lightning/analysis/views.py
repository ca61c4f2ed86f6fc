"""The ways to group questions. Apart from first words, group names are fixed and hold no text of the data."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from qa_lightning.analysis.questions import QUESTION_TYPES, question_type
from qa_lightning.analysis.text import answer_sentence, first_word, overlap, words
from qa_lightning.records import Example


@dataclass(frozen=True)
class View:
    """`groups` lists the names in order. Where it is empty, any name may occur and the largest goes first."""

    title: str
    group_of: Callable[[Example], str]
    groups: tuple[str, ...] = ()


@dataclass(frozen=True)
class Scale:
    """A number measured on a question, None where it has none, and the lower edges of its bins."""

    title: str
    measure: Callable[[Example], float | None]
    edges: tuple[int, ...]

    @cached_property
    def bins(self) -> tuple[str, ...]:
        closed = (str(low) if high == low + 1 else f"{low}-{high - 1}" for low, high in pairwise(self.edges))
        return (*closed, f"{self.edges[-1]}+")

    def bin(self, value: float | None) -> str:
        return "none" if value is None else self.bins[bisect_right(self.edges, value) - 1]

    def view(self) -> View:
        return View(self.title, lambda example: self.bin(self.measure(example)), (*self.bins, "none"))


def size(count: int, total: int) -> dict[str, float]:
    """How large a group is, as every JSON output states it."""
    return {"count": count, "share": 100 * count / max(total, 1)}


def _answer_length(example: Example) -> int | None:
    return max(len(words(example.answers[0].text)), 1) if example.answers else None


def _sentence_overlap(example: Example) -> float | None:
    sentence = example.answers and answer_sentence(example.context, example.answers[0])
    return overlap(example.question, sentence) if sentence else None


SCALES = {
    "passage_length": Scale(
        "Passage length, words",
        lambda example: len(words(example.context)),
        (0, 50, 100, 150, 200, 400, 1000),
    ),
    "question_length": Scale(
        "Question length, words", lambda example: len(words(example.question)), (0, 6, 9, 12, 15, 20)
    ),
    "answer_length": Scale("Answer length, words", _answer_length, (1, 2, 3, 4, 6, 10, 20)),
    "sentence_overlap": Scale(
        "Question words in the answer's sentence, %", _sentence_overlap, (0, 20, 40, 60, 80)
    ),
}
VIEWS = {
    "question_type": View("Question type", lambda example: question_type(example.question), QUESTION_TYPES),
    "first_word": View("First word", lambda example: first_word(example.question)),
    **{name: scale.view() for name, scale in SCALES.items()},
}
