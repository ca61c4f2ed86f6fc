"""CSV, TSV and XLSX files: finds the table among the title rows, blank rows and other sheets."""

import csv
import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from qa_lightning.corpus.columns import Columns, match_headers
from qa_lightning.corpus.rows import Table
from qa_lightning.records import UserError

Row = Sequence[object]
HEADER_SEARCH_ROWS = 50


def csv_table(text: str, columns: Columns) -> Table:
    csv.field_size_limit(2**31 - 1)  # A passage can be a whole paper.

    def parse(delimiter: str, strict: bool = False) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=strict)

    # Prose is full of commas and semicolons, so only the header can tell which one divides the cells.
    delimiter = max(",;\t|", key=lambda delimiter: _best_header(parse(delimiter), columns)[0])
    rows: list[Row] = []
    try:
        for row in parse(delimiter, strict=True):
            rows.append(row)
    except csv.Error as error:
        raise UserError(f"row {len(rows) + 1} is cut off or has a stray quote ({error})") from None
    return _table(rows, columns)


def xlsx_table(content: bytes, columns: Columns) -> Table:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # They concern styles and other things not read here.
            book = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
    except (
        Exception
    ) as error:  # A damaged workbook fails in the zip, XML or openpyxl layer, each in its own way.
        raise UserError(f"it is cut off or not an XLSX workbook ({error})") from None
    sheets = {sheet.title: _sheet_rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}
    fit = {name: _best_header(rows, columns)[0] for name, rows in sheets.items()}
    if len(usable := [name for name in sheets if fit[name][0] == 2]) > 1:
        raise UserError(f"several sheets hold questions ({', '.join(usable)}): save each as its own file")
    return _table(sheets[max(fit, key=fit.__getitem__)] if sheets else [], columns)


def _sheet_rows(sheet: Any) -> list[list[object]]:
    rows = [[_shown(cell) for cell in row] for row in sheet.iter_rows()]
    # A passage merged down beside its questions belongs to each of them.
    for merged in sheet.merged_cells.ranges:
        for row in rows[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
    return rows


def _shown(cell: Any) -> object:
    """The cell as it was typed: a workbook stores 45% as 0.45, and a carriage return as _x000D_."""
    if isinstance(cell.value, str):
        return cell.value.replace("_x000D_", "\r")
    if isinstance(cell.value, int | float) and cell.number_format.endswith("%"):
        return f"{cell.value * 100:.12g}%"
    return cell.value


def _best_header(rows: Iterable[Row], columns: Columns) -> tuple[tuple[int, int, int], int]:
    """How much the likeliest of the top rows looks like a header, and its index."""

    def fit(row: Row) -> tuple[int, int, int]:
        names = [name for name in _names(row) if name and len(name) < 100]
        roles = match_headers(names, columns).keys()
        return len(roles & {"context", "question"}), len(roles), min(len(names), 2)

    fits = [fit(row) for row in islice(rows, HEADER_SEARCH_ROWS)] or [(0, 0, 0)]
    return max(fits), fits.index(max(fits))


def _table(rows: Sequence[Row], columns: Columns) -> Table:
    if not any(any(_names(row)) for row in rows):
        raise UserError("it is empty")
    _, top = _best_header(rows, columns)
    return Table(_names(rows[top]), _body(rows, top))


def _body(rows: Sequence[Row], top: int) -> Iterator[tuple[int, Row]]:
    headers = _names(rows[top])
    width = max(position for position, name in enumerate(headers, start=1) if name)
    for number, row in enumerate(rows[top + 1 :], start=top + 2):
        names = _names(row)
        if not any(names) or names == headers:  # Files that were joined repeat their header.
            continue
        if len(row) < width or any(names[len(headers) :]):
            raise UserError(
                f"row {number} has {len(row)} cells under {width} headers: "
                "it is cut off, or a cell with a delimiter or line break lacks its quotes"
            )
        yield number, row


def _names(row: Row) -> list[str]:
    return ["" if cell is None else str(cell).strip() for cell in row]
