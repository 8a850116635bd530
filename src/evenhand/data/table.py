"""Reading a table by the columns that a benchmark needs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from evenhand.data.delimited import delimited_grids
from evenhand.data.grid import MAX_CELL_CHARACTERS, Grid, Line, Unreadable, check_row_count
from evenhand.data.header import (
    check_one_sheet,
    column_key,
    column_places,
    headless_grid,
    is_unnamed,
    likeliest_header,
    missing_columns,
    no_such_column,
    renamed_columns,
    shown_titles,
    without_repeated_headers,
)
from evenhand.data.objects import json_grid, looks_like_json, parquet_grid
from evenhand.data.text import decode, read_bytes, unpacked
from evenhand.data.workbook import workbook_grids
from evenhand.errors import InputError

_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True, slots=True)
class Row:
    """One item of a table. `number` is the line or row on which an editor shows it."""

    id: str
    number: int
    cells: Mapping[str, str]


def read_table(
    path: str | Path,
    *,
    required: Sequence[str],
    optional: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    delimiter: str | None = None,
    header: Sequence[str] | None = None,
    keep_others: bool = False,
    unique_ids: bool = True,
) -> list[Row]:
    """The rows of a CSV, TSV, xlsx, Parquet, JSON or JSON Lines file, with their text unaltered.

    Each row has a cell for every required and optional name and, with `keep_others`, for every other
    named column. `columns` maps those names, or `id`, to the file's own. `header` names the columns of
    a file that turns out to have no header row. Without `unique_ids`, rows are numbered whatever their ids.
    """
    path = Path(path)
    names = [*required, *optional]
    renamed = renamed_columns(columns or {}, [*names, "id"])
    wanted = {name: renamed.get(name, name) for name in [*names, "id"]}
    needed = {name: wanted[name] for name in [*required, *renamed]}
    grids = _grids(path, delimiter)

    grid, first = likeliest_header(grids, needed.values(), wanted.values())
    if not missing_columns(needed, first[1]):
        check_one_sheet(path, grids, needed)
        (_, titles), *records = grid.read_from(first)
        records = without_repeated_headers(path, records, titles, needed)
    elif header and not renamed and (fitting := headless_grid(grids, header)):
        titles, records = list(header), list(fitting.read_from(fitting.top[0]))
        check_row_count(len(records), path)
    else:
        raise no_such_column(path, grid, first[1], needed, wanted)
    if not records:
        raise InputError(f"{path} has a header but no rows. Add a row for each example.")

    places = column_places(path, titles, records, wanted, keep_others)
    id_place = places.get("id", 0 if is_unnamed(titles[0]) else None)
    if "id" not in names and (place := places.pop("id", None)) is not None and keep_others:
        places.setdefault(titles[place].strip(), place)
    _check_cells(path, records, titles, places, max((places[name] for name in required), default=0))
    blank = dict.fromkeys(names, "")
    return [
        Row(row_id, number, blank | {name: cells[place] for name, place in places.items()})
        for row_id, (number, cells) in zip(
            _ids(path, records, id_place if unique_ids else None), records, strict=True
        )
    ]


def read_cells(path: Path, required: Sequence[str], delimiter: str | None = None) -> list[Line]:
    """The header and the rows as they stand, to write back a table that `read_table` has accepted."""
    grid, first = likeliest_header(_grids(path, delimiter), required, [*required, "id"])
    return list(grid.read_from(first))


def header_of(path: Path, names: Sequence[str], delimiter: str | None) -> list[str]:
    return likeliest_header(_grids(path, delimiter), names, ())[1][1]


def columns_in(
    path: str | Path, names: Sequence[str], columns: Mapping[str, str], delimiter: str | None
) -> set[str]:
    """Those of the names that the file has, or that `columns` maps to its own."""
    titles = header_of(Path(path), [*names, *columns.values()], delimiter)
    keys = set(map(column_key, [*titles, *columns]))
    return {name for name in names if column_key(name) in keys}


def find_layout(
    path: str | Path,
    layouts: Mapping[str, Sequence[str]],
    *,
    columns: Mapping[str, str] | None = None,
    delimiter: str | None = None,
) -> str:
    """The name of the layout whose required columns the file has; of several, the one that needs most."""
    path = Path(path)
    grids = _grids(path, delimiter)
    renamed = {column_key(ours): theirs for ours, theirs in (columns or {}).items()}
    needs = {layout: {n: renamed.get(column_key(n), n) for n in names} for layout, names in layouts.items()}
    _, (_, titles) = likeliest_header(grids, [t for needed in needs.values() for t in needed.values()], ())
    fitting = [layout for layout, needed in needs.items() if not missing_columns(needed, titles)]
    if not fitting:
        choices = "; or ".join(f"{', '.join(names)} ({layout})" for layout, names in layouts.items())
        raise InputError(
            f"{path} needs the columns {choices} (found: {shown_titles(titles)}). "
            "Rename them, or pass --column NAME=YOURS."
        )
    best = [layout for layout in fitting if len(needs[layout]) == max(len(needs[f]) for f in fitting)]
    if len(best) > 1:
        raise InputError(f"{path} has the columns of {' and of '.join(best)}. Keep those of one layout.")
    return best[0]


def _grids(path: Path, delimiter: str | None) -> list[Grid]:
    content = unpacked(read_bytes(path), path)
    if content.startswith(_OLD_OFFICE):
        raise InputError(f"{path} is an old (.xls) or password-protected workbook. Save it as xlsx or CSV.")
    if content.startswith(_ZIP):
        grids = workbook_grids(content, path)
    elif content.startswith(b"PAR1") and (content.endswith(b"PAR1") or path.suffix.lower() == ".parquet"):
        grids = [parquet_grid(content, path)]
    else:
        text = decode(content, path)
        del content
        if looks_like_json(text) or path.suffix.lower() in (".jsonl", ".ndjson"):
            grids = [json_grid(text, path)]
        else:
            grids = delimited_grids(text, path, delimiter)
    grids = [grid for grid in grids if grid.top and grid.top[0][1]]
    if not grids:
        raise InputError(f"{path} is empty. It needs a header row, then a row for each example.")
    return grids


def _check_cells(
    path: Path, records: list[Line], titles: list[str], places: Mapping[str, int], last_required: int
) -> None:
    """Refuse cells that cannot be used, and fill rows that leave out blank cells at their end."""
    for number, cells in records:
        if len(cells) <= last_required:
            raise InputError(
                f"{path}, row {number}: the row ends before its {titles[last_required].strip()} cell. "
                "Complete or remove the row."
            )
        if len(cells) < len(titles):
            cells.extend([""] * (len(titles) - len(cells)))
        if max(map(len, cells)) > MAX_CELL_CHARACTERS:
            raise InputError(
                f"{path}, row {number}: a cell is over the limit of {MAX_CELL_CHARACTERS:,} characters. "
                "Shorten it."
            )
        for place in places.values():
            if type(cells[place]) is Unreadable:
                raise InputError(f"{path}, row {number}: {titles[place].strip()} {cells[place]}")


def _ids(path: Path, records: list[Line], place: int | None) -> Iterable[str]:
    if place is None or not any(cells[place].strip() for _, cells in records):
        return map(str, range(len(records)))
    rows: dict[str, int] = {}
    for number, cells in records:
        row_id = cells[place].strip()
        if type(cells[place]) is Unreadable:
            raise InputError(f"{path}, row {number}: the id {cells[place]}")
        if not row_id:
            raise InputError(
                f"{path}, row {number}: the id (column {place + 1}) is blank. Give each row one."
            )
        if rows.setdefault(row_id, number) != number:
            raise InputError(
                f"{path}, row {number}: the id {row_id[:40]!r} is also that of row {rows[row_id]}. "
                f"Give each row its own, or remove column {place + 1} to have the rows numbered."
            )
    return rows
