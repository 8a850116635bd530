"""Tables as CSV that a spreadsheet opens as it is."""

import csv
import io

from evenhand.benchmarks.findings import Cell, Table


def as_csv(table: Table) -> str:
    """With a byte-order mark, without which Excel does not read UTF-8."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows([_inert(cell) for cell in row] for row in (table.columns, *table.rows))
    return "\ufeff" + buffer.getvalue()


def _inert(cell: Cell) -> Cell:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
