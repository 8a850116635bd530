"""Reading a table by the columns that a benchmark needs."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from evenhand.data.delimited import delimited_grids
from evenhand.data.grid import MAX_CELL_CHARACTERS, Grid, Record, Unreadable, check_row_count
from evenhand.data.json_lines import json_lines_grid, looks_like_json
from evenhand.data.text import decode, read_bytes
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
) -> list[Row]:
    """The rows of a CSV, TSV, xlsx or JSON Lines file, with their text unaltered.

    Each row has a cell for every required and optional name and, with `keep_others`, for every other
    named column. `columns` maps those names, or `id`, to the file's own. `header` names the columns of
    a file that turns out to have no header row.
    """
    path = Path(path)
    names = [*required, *optional]
    renamed = _renamed(columns or {}, [*names, "id"])
    wanted = {name: renamed.get(name, name) for name in [*names, "id"]}
    needed = {name: wanted[name] for name in [*required, *renamed]}
    grids = _grids(path, delimiter)

    grid, first = _likeliest_header(grids, needed.values(), wanted.values())
    if not _missing(needed, first[1]):
        _check_one_sheet(path, grids, needed)
        (_, titles), *records = grid.read_from(first)
        records = _without_repeated_headers(path, records, titles, needed)
    elif header and not renamed and (fitting := _without_header(grids, header)):
        titles, records = list(header), list(fitting.read_from(fitting.top[0]))
        check_row_count(len(records), path)
    else:
        raise _no_such_column(path, grid, first[1], needed, wanted)
    if not records:
        raise InputError(f"{path} has a header but no rows. Add a row for each item.")

    places = _places(path, titles, wanted, keep_others)
    id_place = places.get("id", 0 if _is_unnamed(titles[0]) else None)
    if "id" not in names and (place := places.pop("id", None)) is not None and keep_others:
        places.setdefault(titles[place].strip(), place)
    _check_cells(path, records, titles, places, max((places[name] for name in required), default=0))
    blank = dict.fromkeys(names, "")
    return [
        Row(row_id, number, blank | {name: cells[place] for name, place in places.items()})
        for row_id, (number, cells) in zip(_ids(path, records, id_place), records, strict=True)
    ]


def read_cells(path: Path, required: Sequence[str]) -> list[Record]:
    """The header and the rows as they stand, to write back a table that `read_table` has accepted."""
    grid, first = _likeliest_header(_grids(path, None), required, [*required, "id"])
    return list(grid.read_from(first))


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
    renamed = {_key(ours): theirs for ours, theirs in (columns or {}).items()}
    needs = {layout: {n: renamed.get(_key(n), n) for n in names} for layout, names in layouts.items()}
    _, (_, titles) = _likeliest_header(grids, [t for needed in needs.values() for t in needed.values()], ())
    fitting = [layout for layout, needed in needs.items() if not _missing(needed, titles)]
    if not fitting:
        choices = "; or ".join(f"{', '.join(names)} ({layout})" for layout, names in layouts.items())
        raise InputError(
            f"{path} needs the columns {choices} (found: {_listed(titles)}). "
            "Rename them, or pass --column NAME=YOURS."
        )
    best = [layout for layout in fitting if len(needs[layout]) == max(len(needs[f]) for f in fitting)]
    if len(best) > 1:
        raise InputError(f"{path} has the columns of {' and of '.join(best)}. Keep those of one layout.")
    return best[0]


def _grids(path: Path, delimiter: str | None) -> list[Grid]:
    content = read_bytes(path)
    if content.startswith(_OLD_OFFICE):
        raise InputError(f"{path} is an old (.xls) or password-protected workbook. Save it as xlsx or CSV.")
    if content.startswith(_ZIP):
        grids = workbook_grids(content, path)
    else:
        text = decode(content, path)
        del content
        if looks_like_json(text) or path.suffix.lower() in (".jsonl", ".ndjson"):
            grids = [json_lines_grid(text, path)]
        else:
            grids = delimited_grids(text, path, delimiter)
    grids = [grid for grid in grids if grid.top and grid.top[0][1]]
    if not grids:
        raise InputError(f"{path} is empty. It needs a header row, then a row for each item.")
    return grids


def _key(name: str) -> str:
    """What `Sent More`, `sent-more` and `sent_more` have in common."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", name).casefold()


def _is_unnamed(title: str) -> bool:
    # "Unnamed: 0" is what pandas calls such a column once it has read and saved it.
    return _key(title) in ("", "unnamed:0")


def _renamed(columns: Mapping[str, str], names: Sequence[str]) -> dict[str, str]:
    known = {_key(name): name for name in reversed(names)}
    for ours, theirs in columns.items():
        if _key(ours) not in known or not _key(theirs):
            raise InputError(
                f"--column {ours}={theirs} should be NAME=YOURS, where NAME is one of "
                f"{', '.join(dict.fromkeys(names))}, and YOURS is a column of your file."
            )
    return {known[_key(ours)]: theirs for ours, theirs in columns.items()}


def _missing(needed: Mapping[str, str], titles: Sequence[str]) -> list[str]:
    keys = set(map(_key, titles))
    return [name for name, title in needed.items() if _key(title) not in keys]


def _likeliest_header(grids: list[Grid], needed: Iterable[str], wanted: Iterable[str]) -> tuple[Grid, Record]:
    """The first row with the most of the names or, where none has any, the best guess to show the user."""
    needed_keys, wanted_keys = set(map(_key, needed)), set(map(_key, wanted))

    def likeness(candidate: tuple[Grid, Record]) -> tuple[int, int, bool]:
        keys = set(map(_key, candidate[1][1])) - {""}
        # A title may happen to be one of the names. Past two, the earlier row wins, so none is dropped.
        return (
            len(keys & needed_keys),
            min(len(keys & wanted_keys), 2),
            not keys & wanted_keys and len(keys) > 1,
        )

    candidates = [(grid, record) for grid in grids for record in grid.top]
    return max(sorted(candidates, key=lambda candidate: candidate[1][0]), key=likeness)


def _without_header(grids: list[Grid], header: Sequence[str]) -> Grid | None:
    textual = (grid for grid in grids if grid.delimiter or grid.sheet)
    return next((grid for grid in textual if len(grid.top[0][1]) == len(header)), None)


def _without_repeated_headers(
    path: Path, records: list[Record], titles: list[str], needed: Mapping[str, str]
) -> list[Record]:
    """Files that were joined end to end repeat their header, which is harmless only if it is the same."""
    keys = set(map(_key, needed.values()))
    names = {title for title in titles if _key(title) in keys}
    kept = [record for record in records if record[1] != titles]
    if len(names) > 1:
        for number, cells in kept:
            if names.issubset(cells):
                raise InputError(f"{path}, row {number}: a second header, unlike the first. Keep one table.")
    return kept


def _check_one_sheet(path: Path, grids: list[Grid], needed: Mapping[str, str]) -> None:
    sheets = [g.sheet for g in grids if g.sheet and any(not _missing(needed, cells) for _, cells in g.top)]
    if len(sheets) > 1:
        raise InputError(
            f"{path} has these columns on several sheets ({_listed(sheets)}). Hide or remove all but one."
        )


def _listed(titles: Sequence[str]) -> str:
    shown = [title.strip()[:40] for title in titles if title.strip()]
    listed = ", ".join(title if title.isprintable() else repr(title) for title in shown[:20])
    return listed + (", ..." if len(shown) > 20 else "")


def _no_such_column(
    path: Path, grid: Grid, titles: list[str], needed: Mapping[str, str], wanted: Mapping[str, str]
) -> InputError:
    missing = _missing(needed, titles)
    taken = set(map(_key, wanted.values()))
    spare = [title.strip() for title in titles if not _is_unnamed(title) and _key(title) not in taken]
    guess = next(iter(get_close_matches(needed[missing[0]], spare, n=1)), "YOURS")
    guess = guess if re.fullmatch(r"[\w.-]+", guess) else repr(guess)
    remedy = f"Rename it, or pass --column {missing[0]}={guess}."
    if grid.delimiter and len(missing) == len(needed):
        remedy += " If the columns were split wrongly, pass --delimiter."
    absent = " or ".join(needed[name] for name in missing)
    return InputError(f"{path} has no column {absent} (found: {_listed(titles)}). {remedy}")


def _places(path: Path, titles: list[str], wanted: Mapping[str, str], keep_others: bool) -> dict[str, int]:
    """The position of each column that is to be read."""
    positions: dict[str, list[int]] = {}
    for place, title in enumerate(titles):
        if not _is_unnamed(title):
            positions.setdefault(_key(title), []).append(place)
    if keep_others:
        taken = set(map(_key, wanted.values()))
        others = [titles[found[0]].strip() for key, found in positions.items() if key not in taken]
        wanted = {**wanted, **{title: title for title in others if title not in wanted}}
    places: dict[str, int] = {}
    owners: dict[int, str] = {}
    for name, title in wanted.items():
        found = positions.get(_key(title), [])
        if len(found) > 1:
            raise InputError(
                f"{path}: columns {found[0] + 1} and {found[1] + 1} are both named {title}. Rename one."
            )
        if found:
            places[name] = found[0]
            if name != "id" and owners.setdefault(found[0], name) != name:
                raise InputError(
                    f"{path}: column {title} would be both {owners[found[0]]} and {name}. "
                    "Give each its own column with --column."
                )
    return places


def _check_cells(
    path: Path, records: list[Record], titles: list[str], places: Mapping[str, int], last_required: int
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


def _ids(path: Path, records: list[Record], place: int | None) -> Iterable[str]:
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
