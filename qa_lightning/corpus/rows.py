"""Tables with one question a row, whatever file they come from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from qa_lightning.console import note
from qa_lightning.corpus.columns import Columns, assign_roles, describe_missing
from qa_lightning.records import Example, Gold, UserError


@dataclass(frozen=True)
class Table:
    """Headers, and rows of as many cells, each under the number that the user sees it by."""

    headers: list[str]
    rows: Iterable[tuple[int, Sequence[object]]]


def table_of_records(document: object) -> Table:
    records = msgspec.convert(document, list[dict[str, Any]])
    if not records:
        raise UserError("it holds no questions")
    headers = list(dict.fromkeys(key for record in records for key in record))
    return Table(headers, enumerate(([record.get(key) for key in headers] for record in records), start=1))


def table_examples(table: Table, columns: Columns) -> Iterator[Example]:
    roles = assign_roles(table.headers, columns)
    if "answer" not in roles and len(roles) < len(table.headers):
        # Questions alone are a valid input, but one of the other columns may hold their answers.
        note(f"Reading without labels, as there is {describe_missing('answer', 'answer', table.headers)}")
    for number, row in question_rows(table, columns):
        cells = {role: row[position] for role, position in roles.items()}
        try:
            example = _example(cells)
        except UserError as error:
            raise UserError(f"row {number}: {error}") from None
        yield example


def question_rows(table: Table, columns: Columns) -> Iterator[tuple[int, Sequence[object]]]:
    """The rows other than totals and remarks, which fill only some other column."""
    roles = assign_roles(table.headers, columns)
    telling = [roles[role] for role in ("context", "question", "answer") if role in roles]
    return (
        (number, row) for number, row in table.rows if any(row[cell] not in (None, "") for cell in telling)
    )


def _example(cells: dict[str, object]) -> Example:
    id, question, context, title = (_text(cells.get(role)) for role in ("id", "question", "context", "title"))
    answers = _answers(cells["answer"], cells.get("answer_start"), context) if "answer" in cells else None
    return Example(id.strip(), question.strip(), context, answers, title.strip())


def _answers(cell: object, starts: object, context: str) -> tuple[Gold, ...]:
    match cell:
        case {"text": list(texts), **rest}:  # Hugging Face's parallel lists
            return _answers(texts, rest.get("answer_start"), context)
        case {"text": text, **rest}:
            return (_gold(text, rest.get("answer_start"), context),)
        case []:
            return ()
        case list():
            starts = starts if isinstance(starts, list) and starts else [None] * len(cell)
            if len(starts) != len(cell):
                raise UserError(f"{len(cell)} answers have {len(starts)} offsets")
            return tuple(gold for pair in zip(cell, starts, strict=True) for gold in _answers(*pair, context))
    return (_gold(cell, starts, context),)


def _gold(cell: object, start: object, context: str) -> Gold:
    text = _text(cell)
    if text not in context:
        if re.match(r"""\[?\{\s*['"](text|answer_start)['"]\s*:|\[(['"].*['"])?\]$""", text):
            raise UserError(
                f"the answer {text[:40]!r} is a printed list: give its text alone, or use JSON Lines"
            )
        # A column of years with one blank cell comes out of pandas as 1921.0.
        text = re.sub(r"^(\d+)\.0$", r"\1", text)
    return Gold(text, _offset(start))


def _offset(cell: object) -> int | None:
    text = _text(cell).strip()
    try:
        return msgspec.convert(text, int, strict=False) if text else None
    except msgspec.ValidationError:
        raise UserError(f"the offset {text[:40]!r} is not a whole number") from None


def _text(cell: object) -> str:
    match cell:
        case str():
            return cell
        case None:
            return ""
        case int():
            return str(cell)
        case float():
            return "" if cell != cell else f"{cell:.15g}"  # NaN marks a missing value.
    raise UserError(f"expected text, found the {type(cell).__name__} {str(cell)[:40]!r}: store it as text")
