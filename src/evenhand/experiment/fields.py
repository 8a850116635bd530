"""A row as the record that a system is given: a dictionary, with numbers as numbers."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from evenhand.data.grid import Encoded
from evenhand.data.header import column_key
from evenhand.data.numbers import read_numbers
from evenhand.data.table import Row
from evenhand.data.values import is_missing

NOT_SENT = ("expected",)
"""The system must not see the decision that is expected of it."""
_CODE = re.compile(r"\s*(?:0\d|\+|\d+ \d|\d+[eE]\d+\s*\Z)")
"""A postcode or a telephone number, which would lose something as a number."""


def typed_rows(rows: Sequence[Row], further: Mapping[str, Sequence[str]], notes: list[str]) -> list[Row]:
    """JSON and data frames state their own types. In other tables a column is typed by all that it holds.

    `further` are the values that a column will also be given, by its key.
    """
    is_typed = any(isinstance(cell, Encoded) for row in rows for cell in row.cells.values())
    columns = {}
    for title in rows[0].cells:
        cells = [row.cells[title] for row in rows]
        if not is_typed:
            cells = typed([*cells, *further.get(column_key(title), ())], title, notes)[: len(rows)]
        elif any(isinstance(cell, Encoded) for cell in cells):
            cells = [cell or Encoded("null") for cell in cells]
        columns[title] = cells
    return [
        replace(row, cells={title: columns[title][at] for title in columns}) for at, row in enumerate(rows)
    ]


def typed(cells: Sequence[str], title: str, notes: list[str]) -> list[str]:
    """As numbers, or as true and false, if every one that is not missing is so. It adds to `notes` what is unsure."""
    stated = [*dict.fromkeys(cell.strip() for cell in cells if not is_missing(cell))]
    if stated and {cell.lower() for cell in stated} <= {"true", "false"}:
        return [Encoded("null" if is_missing(cell) else cell.strip().lower()) for cell in cells]
    if not stated or any(map(_CODE.match, stated)):
        return list(cells)
    read = read_numbers(stated, f"the column {title}")
    if words := [cell for cell in stated if cell not in read.values]:
        if 2 * len(words) < len(stated):
            notes.append(
                f"The numbers of {title} are sent as text, since the column also holds {words[0][:40]!r}."
            )
        return list(cells)
    notes += filter(None, [read.note])
    whole = all(number.is_integer() for number in read.values.values())
    return [Encoded(_as_json(cell.strip(), read.values.get(cell.strip()), whole)) for cell in cells]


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
