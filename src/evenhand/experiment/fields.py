"""A row as the record that a system is given: a dictionary, with numbers as numbers."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from evenhand.data.cells import has_decimal_comma, number_in
from evenhand.data.grid import Encoded
from evenhand.data.header import column_key
from evenhand.data.table import Row

NOT_SENT = ("expected",)
"""The system must not see the decision that is expected of it."""
_CODE = re.compile(r"\s*(?:0\d|\+|\d+ \d|\d+[eE]\d+\s*\Z)")
"""A postcode or a telephone number, which would lose something as a number."""


def typed_rows(rows: Sequence[Row], further: Mapping[str, Sequence[str]]) -> list[Row]:
    """JSON and data frames state their own types. In other tables a column is typed by all that it holds.

    `further` are the values that a column will also be given, by its key.
    """
    is_typed = any(isinstance(cell, Encoded) for row in rows for cell in row.cells.values())
    columns = {}
    for title in rows[0].cells:
        cells = [row.cells[title] for row in rows]
        if not is_typed:
            cells = typed([*cells, *further.get(column_key(title), ())])[: len(rows)]
        elif any(isinstance(cell, Encoded) for cell in cells):
            cells = [cell or Encoded("null") for cell in cells]
        columns[title] = cells
    return [
        replace(row, cells={title: columns[title][at] for title in columns}) for at, row in enumerate(rows)
    ]


def typed(cells: Sequence[str]) -> list[str]:
    """As numbers, or as true and false, if every one that is not blank is so."""
    stated = [cell.strip() for cell in cells if cell.strip()]
    if stated and {cell.lower() for cell in stated} <= {"true", "false"}:
        return [Encoded(cell.strip().lower() or "null") for cell in cells]
    commas = any(map(has_decimal_comma, stated))
    numbers = {cell: number_in(cell, decimal_comma=commas) for cell in stated}
    if not stated or None in numbers.values() or any(map(_CODE.match, stated)):
        return list(cells)
    whole = all(number and number.is_integer() for number in numbers.values() if number)
    return [Encoded(_as_json(cell.strip(), numbers.get(cell.strip()), whole)) for cell in cells]


def _as_json(cell: str, number: float | None, whole: bool) -> str:
    if number is None or not whole:
        return json.dumps(number)
    # A long account number has more digits than a float keeps.
    return cell if cell.isascii() and cell.isdigit() else str(int(number))


def as_record(fields: Iterable[tuple[str, str]]) -> str:
    values: dict[str, Any] = {
        title: json.loads(cell) if isinstance(cell, Encoded) else cell for title, cell in fields
    }
    return json.dumps(values, ensure_ascii=False)
