"""Which column of a table holds what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import shorten

from qa_lightning.records import UserError

# Where a table has several of a role's names, the earliest here wins.
USUAL_HEADERS = {
    "context": ("context", "passage", "paragraph"),
    "question": ("question", "query"),
    "answer": ("answer", "answers", "answer_text", "answers.text"),
    "answer_start": ("answer_start", "answers.answer_start"),
    "id": ("id", "question_id", "qid"),
    "title": ("title",),
}


@dataclass(frozen=True)
class Columns:
    """How to read a table. A column needs naming only if its header is not a usual one.

    Args:
        context: The header of the passages.
        question: The header of the questions.
        answer: The header of the answers.
        answer_start: The header of the answers' character offsets.
        id: The header of the questions' ids.
        title: The header of the passages' titles.
        blank_is_no_answer: A blank answer means that the passage holds none, not that nobody labelled it.
    """

    context: str | None = None
    question: str | None = None
    answer: str | None = None
    answer_start: str | None = None
    id: str | None = None
    title: str | None = None
    blank_is_no_answer: bool = False


def match_headers(headers: Sequence[str], columns: Columns) -> dict[str, list[int]]:
    """The positions of the headers that fit each role, ignoring case, spaces and punctuation."""
    keys = [_key(header) for header in headers]
    named = {role: _key(name) for role in USUAL_HEADERS if (name := getattr(columns, role))}
    matches = {}
    for role, usual in USUAL_HEADERS.items():
        wanted = [named[role]] if role in named else [k for k in map(_key, usual) if k not in named.values()]
        if best := next((key for key in wanted if key in keys), None):
            matches[role] = [position for position, key in enumerate(keys) if key == best]
    return matches


def assign_roles(headers: Sequence[str], columns: Columns) -> dict[str, int]:
    """The one position of each role that the table has."""
    matches = match_headers(headers, columns)
    for role in USUAL_HEADERS:
        name = getattr(columns, role)
        if role not in matches and (name or role in ("context", "question")):
            raise UserError(describe_missing(role, name or role, headers))
        if len(matches.get(role, ())) > 1:
            raise UserError(f"several columns are named {name or role!r}: rename all but one")
    return {role: positions[0] for role, positions in matches.items()}


def describe_missing(role: str, name: str, headers: Sequence[str]) -> str:
    found = ", ".join(repr(shorten(header, 40)) for header in headers[:30] if header.strip())
    return f"no column {name!r} among {found or 'none'}: name the right one with the option columns.{role}"


def _key(header: str) -> str:
    return re.sub(r"[\W_]+", "", header).casefold() or header.strip()
