"""Ties each gold answer to its place in the passage, and says what was wrong on the way."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from qa_lightning.records import Example, Gold

KINDS = {
    "moved": "wrong answer offsets, repaired",
    "not_in_passage": "answers that are not in their passage",
    "unlabelled": "questions without a label",
    "blank_question": "blank questions",
    "blank_passage": "questions with a blank passage",
    # These are found when the passages are tokenised.
    "widened": "answers widened to whole tokens",
    "untrainable": "questions left out of training",
    "straddling": "questions left out of training because no window holds their whole answer",
}


@dataclass(frozen=True)
class LabelProblem:
    """Something amiss with the question `id`. `kind` is a key of `KINDS`."""

    id: str
    kind: str
    detail: str


def describe_problems(problems: Iterable[LabelProblem]) -> list[str]:
    """One line for each kind, with its count and its first ids."""
    ids_by_kind = defaultdict(list)
    for problem in problems:
        ids_by_kind[problem.kind].append(problem.id)
    lines = []
    for kind, ids in ids_by_kind.items():
        distinct = list(dict.fromkeys(ids))
        shown = ", ".join(distinct[:3]) + (", ..." if len(distinct) > 3 else "")
        lines.append(f"{KINDS[kind].capitalize()}: {len(ids):,} ({shown})")
    return lines


def check_labels(example: Example, blank_is_no_answer: bool) -> tuple[Example, list[LabelProblem]]:
    """Turn answers as a file states them into exact slices of the passage."""
    faults = []
    if not example.question.strip():
        faults.append(("blank_question", "the question is blank"))
    if not example.context.strip():
        faults.append(("blank_passage", "the passage is blank"))

    golds = []
    for stated in example.answers or ():
        if not stated.text.strip():
            continue
        gold = place_answer(stated, example.context)
        golds.append(gold)
        if gold.start is None:
            faults.append(("not_in_passage", f"{gold.text!r} is not in the passage"))
        elif (claimed := _claimed_start(stated)) not in (None, gold.start):
            faults.append(("moved", f"{gold.text!r} starts at {gold.start}, not {claimed}"))

    answers: tuple[Gold, ...] | None = tuple(golds)
    # A blank answer may mean "no answer", if the user says so. An absent one never does.
    if example.answers is None or (example.answers and not golds and not blank_is_no_answer):
        answers = None
        faults.append(("unlabelled", "no answer is given"))
    if answers != example.answers:
        example = replace(example, answers=answers)
    return example, [LabelProblem(example.id, kind, detail) for kind, detail in faults]


def place_answer(stated: Gold, context: str) -> Gold:
    """The occurrence nearest to the stated offset or, without an offset, the first of those that fit best."""
    text = stated.text.strip()
    hint = _claimed_start(stated)
    if hint is not None and hint >= 0 and context.startswith(text, hint):
        return stated if text == stated.text else Gold(text, hint)

    def misfit(start: int) -> tuple[int, bool, bool]:
        end = start + len(text)
        inside_word = context[start - 1 : start].isalnum() or context[end : end + 1].isalnum()
        return 0 if hint is None else abs(start - hint), inside_word, context[start:end] != text

    start = min(_occurrences(_fold(text), _fold(context)), key=misfit, default=None)
    return Gold(text, None) if start is None else Gold(context[start : start + len(text)], start)


def _occurrences(text: str, context: str) -> Iterator[int]:
    start = -1
    while (start := context.find(text, start + 1)) >= 0:
        yield start


@lru_cache(maxsize=8)  # Questions on one passage tend to follow each other.
def _fold(text: str) -> str:
    """Lower case and plain spaces, with every character at its old offset."""
    # lower() makes two characters of İ, and spells sigma by its place in the word.
    return re.sub(r"[^\S ]", " ", text).replace("İ", "i").lower().replace("ς", "σ")


def _claimed_start(stated: Gold) -> int | None:
    """Where the file puts the answer's first character that is not a space."""
    return None if stated.start is None else stated.start + len(stated.text) - len(stated.text.lstrip())
