"""The sheets of an xlsx workbook as tables."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from evenhand.data import text
from evenhand.data.grid import HEADER_SEARCH_ROWS, Grid, Line, Unreadable, is_blank, within_row_limit
from evenhand.errors import InputError

NEAR_COLUMNS = 64
"""Past these, a column with no title is dropped. Before them it stays, so that messages count as a sheet does."""


def workbook_grids(content: bytes, path: Path) -> list[Grid]:
    """A grid for each sheet that is not hidden."""
    import openpyxl

    @cache
    def book(*, computed: bool) -> Any:
        return openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=computed)

    def rows(name: str, *, computed: bool) -> Iterator[tuple[int, Any]]:
        sheet = book(computed=computed)[name]
        sheet.reset_dimensions()  # Some writers state too small a size, which would drop rows.
        yield from enumerate(sheet.iter_rows(), 1)

    def records(name: str) -> Iterator[Line]:
        # openpyxl gives formulas or their results, and among results one never computed looks blank.
        results, merged = rows(name, computed=True), _MergedCells(content, book(computed=False)[name])
        for number, row in rows(name, computed=False):
            if any(cell.data_type == "f" for cell in row):
                computed = next(found for at, found in results if at == number)
                cells = [_result(cell, result) for cell, result in zip(row, computed, strict=True)]
            else:
                cells = [_as_text(cell) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if not is_blank(cells):
                yield number, merged.filled(number, cells)

    def read_from(name: str, first: Line) -> list[Line]:
        # One stray cell can lie 16,384 columns out, and every row would be filled up to it.
        kept = [place for place, title in enumerate(first[1]) if title.strip() or place < NEAR_COLUMNS]
        below = (
            (number, [cells[place] if place < len(cells) else "" for place in kept])
            for number, cells in records(name)
            if number >= first[0]
        )
        with _reading(path):
            return within_row_limit(below, path)

    with _reading(path):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > text.MAX_BYTES:
                limit = text.MAX_BYTES // 2**20
                raise InputError(
                    f"{path} unpacks to over the limit of {limit} MB. Save it as CSV, or split it."
                )
        names = [sheet.title for sheet in book(computed=False).worksheets if sheet.sheet_state == "visible"]
        return [
            Grid(list(islice(records(name), HEADER_SEARCH_ROWS)), partial(read_from, name), sheet=name)
            for name in names
        ]


class _MergedCells:
    """A cell merged over several rows holds its text in the first alone, and is meant for them all."""

    def __init__(self, content: bytes, sheet: Any) -> None:
        from openpyxl.utils import range_boundaries

        # openpyxl lists merged cells only when it holds a whole workbook in memory.
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            ranges = re.findall(rb"""mergeCell\s+ref=["'](\w+:\w+)""", archive.read(sheet._worksheet_path))
        self._starting: dict[int, list[tuple[int, int]]] = {}
        for column, top, _, bottom in (range_boundaries(each.decode()) for each in ranges):
            self._starting.setdefault(top, []).append((column - 1, bottom))
        self._open: dict[int, tuple[int, str]] = {}

    def filled(self, number: int, cells: list[str]) -> list[str]:
        self._open = {place: held for place, held in self._open.items() if held[0] >= number}
        for place, (_, value) in self._open.items():
            cells.extend([""] * (place + 1 - len(cells)))
            cells[place] = value
        for place, bottom in self._starting.get(number, ()):
            if place < len(cells):
                self._open[place] = bottom, cells[place]
        return cells


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # They concern styles.
            yield
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise InputError(
            f"{path} is not an xlsx workbook, or is damaged. Unpack it if it is an archive; "
            "otherwise save it again as xlsx or CSV."
        ) from error


def _result(cell: Any, result: Any) -> str:
    if cell.data_type == "f" and result.value is None and result.data_type != "str":
        return Unreadable(
            "holds a formula with no saved result. Save it from a spreadsheet, or make it text."
        )
    return _as_text(result)


def _as_text(cell: Any) -> str:
    value = cell.value
    if cell.data_type == "e":
        return Unreadable(f"holds the spreadsheet error {value}. Correct the cell.")
    if isinstance(value, str):
        return value.replace("_x000D_\n", "\n").replace("\r\n", "\n")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and value % 1 == 0:
        # The format 000 is how a spreadsheet keeps the zeros of 007.
        return str(int(value)).zfill(len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)
