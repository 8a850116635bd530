"""Find a table's header, and the columns that a benchmark needs in it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path

from evenhand.data.grid import Grid, Line
from evenhand.errors import InputError


def column_key(name: str) -> str:
    """What `Sent More`, `sent-more` and `sent_more` have in common."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", name).casefold()


def is_unnamed(title: str) -> bool:
    # "Unnamed: 0" is what pandas calls such a column once it has read and saved it.
    return column_key(title) in ("", "unnamed:0")


def renamed_columns(columns: Mapping[str, str], names: Sequence[str]) -> dict[str, str]:
    known = {column_key(name): name for name in reversed(names)}
    for ours, theirs in columns.items():
        if column_key(ours) not in known or not column_key(theirs):
            raise InputError(
                f"--column {ours}={theirs} should be NAME=YOURS, where NAME is one of "
                f"{', '.join(dict.fromkeys(names))}, and YOURS is a column of your file."
            )
    return {known[column_key(ours)]: theirs for ours, theirs in columns.items()}


def missing_columns(needed: Mapping[str, str], titles: Sequence[str]) -> list[str]:
    keys = set(map(column_key, titles))
    return [name for name, title in needed.items() if column_key(title) not in keys]


def likeliest_header(grids: list[Grid], needed: Iterable[str], wanted: Iterable[str]) -> tuple[Grid, Line]:
    """The first row with the most of the names or, where none has any, the best guess to show the user."""
    needed_keys, wanted_keys = set(map(column_key, needed)), set(map(column_key, wanted))

    def likeness(candidate: tuple[Grid, Line]) -> tuple[int, int, bool]:
        keys = set(map(column_key, candidate[1][1])) - {""}
        # A title may happen to be one of the names. Past two, the earlier row wins, so none is dropped.
        return (
            len(keys & needed_keys),
            min(len(keys & wanted_keys), 2),
            not keys & wanted_keys and len(keys) > 1,
        )

    candidates = [(grid, record) for grid in grids for record in grid.top]
    return max(sorted(candidates, key=lambda candidate: candidate[1][0]), key=likeness)


def headless_grid(grids: list[Grid], header: Sequence[str]) -> Grid | None:
    textual = (grid for grid in grids if grid.delimiter or grid.sheet)
    return next((grid for grid in textual if len(grid.top[0][1]) == len(header)), None)


def without_repeated_headers(
    path: Path, records: list[Line], titles: list[str], needed: Mapping[str, str]
) -> list[Line]:
    """Files that were joined end to end repeat their header, which is harmless only if it is the same."""
    keys = set(map(column_key, needed.values()))
    names = {title for title in titles if column_key(title) in keys}
    kept = [record for record in records if record[1] != titles]
    if len(names) > 1:
        for number, cells in kept:
            if names.issubset(cells):
                raise InputError(f"{path}, row {number}: a second header, unlike the first. Keep one table.")
    return kept


def check_one_sheet(path: Path, grids: list[Grid], needed: Mapping[str, str]) -> None:
    sheets = [
        g.sheet for g in grids if g.sheet and any(not missing_columns(needed, cells) for _, cells in g.top)
    ]
    if len(sheets) > 1:
        raise InputError(
            f"{path} has these columns on several sheets ({shown_titles(sheets)}). Hide or remove all but one."
        )


def shown_titles(titles: Sequence[str]) -> str:
    shown = [title.strip()[:40] for title in titles if title.strip()]
    listed = ", ".join(title if title.isprintable() else repr(title) for title in shown[:20])
    return listed + (", ..." if len(shown) > 20 else "")


def no_such_column(
    path: Path, grid: Grid, titles: list[str], needed: Mapping[str, str], wanted: Mapping[str, str]
) -> InputError:
    missing = missing_columns(needed, titles)
    taken = set(map(column_key, wanted.values()))
    spare = [title.strip() for title in titles if not is_unnamed(title) and column_key(title) not in taken]
    close = get_close_matches(needed[missing[0]], spare)
    # With more than one way to match them, a guess could swap two columns, and so invert a score.
    rivals = any(get_close_matches(needed[other], close) for other in missing[1:])
    guess = close[0] if len(close) == 1 and not rivals else "YOURS"
    guess = guess if re.fullmatch(r"[\w.-]+", guess) else repr(guess)
    remedy = f"Rename it, or pass --column {missing[0]}={guess}."
    if grid.delimiter and len(missing) == len(needed):
        remedy += " If the columns were split wrongly, pass --delimiter."
    absent = " or ".join(needed[name] for name in missing)
    return InputError(f"{path} has no column {absent} (found: {shown_titles(titles)}). {remedy}")


def column_places(
    path: Path, titles: list[str], records: list[Line], wanted: Mapping[str, str], keep_others: bool
) -> dict[str, int]:
    """The position of each column that is to be read."""
    positions: dict[str, list[int]] = {}
    for place, title in enumerate(titles):
        if not is_unnamed(title):
            positions.setdefault(column_key(title), []).append(place)
    if keep_others:
        taken = set(map(column_key, wanted.values()))
        others = [titles[found[0]].strip() for key, found in positions.items() if key not in taken]
        wanted = {**wanted, **{title: title for title in others if title not in wanted}}
    places: dict[str, int] = {}
    owners: dict[int, str] = {}
    for name, title in wanted.items():
        found = positions.get(column_key(title), [])
        for other in found[1:]:
            if any(cells[found[0] : found[0] + 1] != cells[other : other + 1] for _, cells in records):
                raise InputError(
                    f"{path}: columns {found[0] + 1} and {other + 1} are both named {title}, and differ. "
                    "Rename one."
                )
        if found:
            places[name] = found[0]
            if name != "id" and owners.setdefault(found[0], name) != name:
                raise InputError(
                    f"{path}: column {title} would be both {owners[found[0]]} and {name}. "
                    "Give each its own column with --column."
                )
    return places
