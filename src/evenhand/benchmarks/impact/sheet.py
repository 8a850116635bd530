"""A log's rows, read a column at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evenhand.data.numbers import read_numbers
from evenhand.data.table import Row
from evenhand.errors import InputError


@dataclass
class Sheet:
    path: Path
    rows: Sequence[Row]
    notes: list[str] = field(default_factory=list)
    """On each value that was left out, or read in a way that the user should check."""

    def column(self, name: str) -> list[str]:
        return [row.cells[name] for row in self.rows]

    def row_with(self, column: str, cell: str) -> str:
        """Names the first such row, for a message."""
        return f"{self.path}, row {next(row.number for row in self.rows if row.cells[column] == cell)}"

    def numbers(self, column: str, cells: Iterable[str], *, whole: bool = False) -> dict[str, float]:
        read = read_numbers(cells, f"the column {column}", whole=whole)
        if read.note and read.note not in self.notes:
            self.notes.append(read.note)
        return read.values

    def counts(self, column: str, remedy: str = "") -> list[int]:
        cells = self.column(column)
        numbers = self.numbers(column, cells, whole=True)
        for cell in dict.fromkeys(cells):
            if not (0 <= numbers.get(cell, -1) < 1e12 and numbers[cell].is_integer()):
                raise InputError(
                    f"{self.row_with(column, cell)}: {column} is {cell[:40]!r}, and must be a whole number of "
                    f"people. {remedy}".strip()
                )
        return [int(numbers[cell]) for cell in cells]
