"""Tables as files that a spreadsheet opens as they are."""

import csv
import io
from collections.abc import Sequence

from pydantic_core import to_json

from evenhand.errors import InputError
from evenhand.kit.findings import Cell, Table
from evenhand.phrases import inert

LONGEST_CELL, MOST_ROWS = 32_767, 2**20
"""Excel's limits."""


def as_csv(table: Table) -> str:
    """With a byte-order mark, without which Excel does not read UTF-8."""
    buffer = io.StringIO()
    rows: list[Sequence[Cell]] = [table.columns, *table.rows]
    csv.writer(buffer).writerows(map(_inert, row) for row in rows)
    return "\ufeff" + buffer.getvalue()


def table_file(table: Table, ending: str) -> tuple[bytes, int]:
    """Also how many cells that kind of file could not hold as they are."""
    cells = [cell for row in table.rows for cell in row if isinstance(cell, str)]
    match ending:
        case ".csv":
            return as_csv(table).encode(), sum(cell != _inert(cell) for cell in cells)
        case ".jsonl":
            return b"".join(
                to_json(dict(zip(table.columns, row, strict=True))) + b"\n" for row in table.rows
            ), 0
        case ".xlsx" if max(map(len, cells), default=0) > LONGEST_CELL or len(table.rows) >= MOST_ROWS:
            raise InputError(
                "A workbook has no room for so long a text, or so many. Write a .csv or .jsonl file."
            )
        case ".xlsx":
            return _workbook(table), sum(cell != inert(cell) for cell in cells)
    raise InputError("Name a file that ends in .csv, .xlsx or .jsonl.")


def _workbook(table: Table) -> bytes:
    from openpyxl import Workbook

    book, buffer = Workbook(), io.BytesIO()
    rows: list[Sequence[Cell]] = [table.columns, *table.rows]
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            cell = book.active.cell(number, column, inert(value) if isinstance(value, str) else value)
            if isinstance(value, str):
                cell.data_type, cell.number_format = "s", "@"
    book.save(buffer)
    return buffer.getvalue()


def is_formula(cell: Cell) -> bool:
    """A spreadsheet would run text that starts like a formula."""
    return isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))


def _inert(cell: Cell) -> Cell:
    cell = inert(cell) if isinstance(cell, str) else cell
    return f"'{cell}" if is_formula(cell) else cell
