"""Tables with one question a row, whatever file they come from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from reprlib import repr as brief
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
    for number, row in table.rows:
        cells = {role: row[position] for role, position in roles.items()}
        try:
            id, question, context, title = (
                _text(cells.get(r)) for r in ("id", "question", "context", "title")
            )
            answers = (
                _answers(cells["answer"], cells.get("answer_start"), context) if "answer" in cells else None
            )
        except UserError as error:
            raise UserError(f"row {number}: {error}") from None
        yield Example(id.strip(), question, context, answers, title)


def _answers(cell: object, starts: object, context: str) -> tuple[Gold, ...]:
    match cell:
        case {"text": list(texts), **rest}:  # Hugging Face's parallel lists
            return _answers(texts, rest.get("answer_start"), context)
        case {"text": text, **rest}:
            return (_gold(text, rest.get("answer_start"), context),)
        case list():
            starts = starts if isinstance(starts, list) and starts else [None] * len(cell)
            if cell and len(starts) != len(cell):
                raise UserError(f"{len(cell)} answers have {len(starts)} offsets")
            pairs = zip_longest(cell, starts)
            return (
                tuple(gold for text, start in pairs for gold in _answers(text, start, context))
                if cell
                else ()
            )
    return (_gold(cell, starts, context),)


def _gold(cell: object, start: object, context: str) -> Gold:
    text = _text(cell)
    if text not in context:
        if re.match(r"""\[?\{\s*['"](text|answer_start)['"]\s*:|\[(['"].*['"])?\]$""", text):
            raise UserError(
                f"the answer {brief(text)} is a printed list: give its text alone, or use JSON Lines"
            )
        # A column of years with one blank cell comes out of pandas as 1921.0.
        text = re.sub(r"^(\d+)\.0$", r"\1", text)
    return Gold(text, _offset(start))


def _offset(cell: object) -> int | None:
    text = _text(cell).strip()
    if not re.fullmatch(r"(-?\d{1,12}(\.0)?)?", text):
        raise UserError(f"the offset {brief(text)} is not a plain whole number")
    return int(float(text)) if text else None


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
