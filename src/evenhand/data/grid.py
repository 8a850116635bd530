"""What each table format gives the table reader: numbered rows of text, with no meaning yet."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from evenhand.errors import InputError

MAX_ROWS = 2**20
"""All that a sheet can hold, so no workbook is read to its end only to be refused."""
MAX_CELL_CHARACTERS = 100_000
HEADER_SEARCH_ROWS = 100

# The line or row that an editor shows, and its cells.
Line = tuple[int, list[str]]


@dataclass(frozen=True)
class Grid:
    """One way to see a file as a table: a sheet of a workbook, or text split at one delimiter."""

    top: list[Line]
    """The rows that could be the header."""
    read_from: Callable[[Line], Iterable[Line]]
    """Given one of `top`, that row and all below it that are not blank."""
    sheet: str | None = None
    delimiter: str | None = None


class Unreadable(str):
    """Stands for a cell with no usable value, and says why. It is an error only in a column that is read."""


class Encoded(str):
    """A cell that holds the JSON of a value which is no text, such as a number."""


def is_blank(cells: Iterable[str]) -> bool:
    return not "".join(cells).strip()


def within_row_limit(records: Iterator[Line], path: Path) -> list[Line]:
    """All the records, read no further than a header and the most rows allowed."""
    kept = list(islice(records, MAX_ROWS + 2))
    check_row_count(len(kept) - 1, path)
    return kept


def check_row_count(count: int, path: Path) -> None:
    if count > MAX_ROWS:
        raise InputError(f"{path} is over the limit of {MAX_ROWS:,} rows. Split it into smaller files.")
