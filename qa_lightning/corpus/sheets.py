"""CSV, TSV and XLSX files: finds the table among the title rows, blank rows and other sheets."""

import csv
import io
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from qa_lightning.corpus.columns import Columns, match_headers
from qa_lightning.corpus.rows import Table
from qa_lightning.records import UserError

type Row = Sequence[object]
HEADER_SEARCH_ROWS = 50


class HeaderFit(NamedTuple):
    """How much a row looks like the header. More is better, and earlier fields weigh more."""

    required_roles: int
    roles: int
    names_up_to_two: int  # A title is one cell, a header several.


def csv_table(text: str, columns: Columns) -> Table:
    csv.field_size_limit(2**31 - 1)  # A passage can be a whole paper.

    def parse(**dialect: Any) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text, newline=""), **dialect)

    # Prose is full of commas and semicolons, so only the header can tell how cells are divided.
    tops = {sign: list(islice(parse(delimiter=sign), HEADER_SEARCH_ROWS)) for sign in ",;\t|"}
    delimiter = max(tops, key=lambda sign: _best_fit(tops[sign], columns))
    header = max(tops[delimiter], key=lambda row: _header_fit(row, columns), default=[])
    spaced = [name.startswith(" ") for name in header[:2]] == [False, True]
    rows: list[Row] = []
    try:
        for row in parse(delimiter=delimiter, skipinitialspace=spaced, strict=True):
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
    fit = {name: _best_fit(rows, columns) for name, rows in sheets.items()}
    if len(usable := [name for name in sheets if fit[name].required_roles == 2]) > 1:
        raise UserError(f"several sheets hold questions ({', '.join(usable)}): save each as its own file")
    return _table(sheets[max(fit, key=fit.__getitem__)] if sheets else [], columns)


def _sheet_rows(sheet: Any) -> list[list[object]]:
    # The sheet's own size counts cells that are only formatted, which can reach the millionth row.
    filled = [place for place, cell in sheet._cells.items() if cell.value is not None] or [(1, 1)]
    height, width = map(max, zip(*filled, strict=True))
    rows = [[_shown(cell) for cell in row] for row in sheet.iter_rows(max_row=height, max_col=width)]
    # A passage merged down beside its questions belongs to each of them.
    for merged in sheet.merged_cells.ranges:
        column = slice(merged.min_col - 1, merged.min_col)
        for row in rows[merged.min_row : merged.max_row]:
            row[column] = rows[merged.min_row - 1][column]
    return rows


def _shown(cell: Any) -> object:
    """The cell as it was typed: a workbook stores 45% as 0.45, and a carriage return as _x000D_."""
    if isinstance(cell.value, str):
        return cell.value.replace("_x000D_", "\r")
    if isinstance(cell.value, int | float) and cell.number_format.endswith("%"):
        return f"{cell.value * 100:.12g}%"
    return cell.value


def _header_fit(row: Row, columns: Columns) -> HeaderFit:
    names = [name for name in _names(row) if 0 < len(name) < 100]
    roles = match_headers(names, columns).keys()
    return HeaderFit(len(roles & {"context", "question"}), len(roles), min(len(names), 2))


def _best_fit(rows: Sequence[Row], columns: Columns) -> HeaderFit:
    return max((_header_fit(row, columns) for row in rows[:HEADER_SEARCH_ROWS]), default=HeaderFit(0, 0, 0))


def _table(rows: Sequence[Row], columns: Columns) -> Table:
    filled = [(number, row) for number, row in enumerate(rows, start=1) if any(_names(row))]
    if not filled:
        raise UserError("it is empty")
    top, header = max(filled[:HEADER_SEARCH_ROWS], key=lambda numbered: _header_fit(numbered[1], columns))
    headers = _names(header)
    # Files that were joined repeat their header.
    body = [(number, row) for number, row in filled if number > top and _names(row) != headers]
    return Table(headers, _aligned(body, headers))


def _aligned(body: list[tuple[int, Row]], headers: list[str]) -> Iterator[tuple[int, Row]]:
    """Refuse a row whose cells may have slipped under the wrong headers."""
    fewest = max(position for position, name in enumerate(headers, start=1) if name)
    most = max(len(headers), min((len(row) for _, row in body), default=0))  # All may end in a delimiter.
    for number, row in body:
        if not fewest <= len(row) <= most or any(_names(row[len(headers) :])):
            raise UserError(
                f"row {number} has {len(row)} cells under {fewest} headers: "
                "it is cut off, or a cell with a delimiter or line break lacks its quotes"
            )
        yield number, row


def _names(row: Row) -> list[str]:
    return ["" if cell is None else str(cell).strip() for cell in row]
