"""Leave out the rows of a log that only add up other rows."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

from evenhand.benchmarks.impact.options import ImpactOptions
from evenhand.benchmarks.impact.sheet import Sheet
from evenhand.data.cells import folded
from evenhand.data.header import column_key
from evenhand.data.numbers import read_numbers
from evenhand.data.table import read_cells
from evenhand.phrases import listed

_SURELY = re.compile(r"\W*(?:(?:grand |sub[- ]?)?totals?|sum|average|(?:ins)?gesamt|summe|totaal|totale)\W*")
_PERHAPS = re.compile(
    r"^$|\b(?:(?:sub)?totals?|all|both|overall|everyone|combined|alle|tous|ensemble|todos)\b"
)
"""These are totals only if the figures add up, since "All other races" and "Total rewards analyst" are not."""


def drop_totals(sheet: Sheet, options: ImpactOptions) -> None:
    columns = [*options.within, *options.by]
    dropped: set[int] = set()
    for column in filter(None, (*columns, options.date)):
        cells = sheet.column(column)
        if labels := {cell for cell in set(cells) if _SURELY.fullmatch(folded(cell))}:
            dropped |= {at for at, cell in enumerate(cells) if cell in labels}
    if options.count:
        dropped |= set(_subtotals(sheet, columns, options.count, dropped.copy()))
        for other in _other_columns(sheet, options):
            dropped |= set(_totals_in(other, sheet, columns, options.count, dropped.copy()))
    elif _last_row_is_the_sum(sheet, options):
        dropped.add(len(sheet.rows) - 1)
    if dropped:
        numbers = [sheet.rows[at].number for at in sorted(dropped)]
        sheet.rows = [row for at, row in enumerate(sheet.rows) if at not in dropped]
        said = "Row {} is a total, and was" if len(numbers) == 1 else "Rows {} are totals, and were"
        sheet.notes.append(f"{said.format(listed(numbers))} left out.")


def _subtotals(sheet: Sheet, columns: Sequence[str], count: str, dropped: set[int]) -> Iterator[int]:
    """Rows whose people are those of all the rows that differ from them only where they have such a label."""
    counts = read_numbers(sheet.column(count), f"the column {count}", whole=True).values
    keys = {
        at: tuple(folded(row.cells[column]) for column in columns)
        for at, row in enumerate(sheet.rows)
        if at not in dropped
    }
    open_at = {at: tuple(bool(_PERHAPS.search(cell)) for cell in key) for at, key in keys.items()}
    people = {at: counts.get(sheet.rows[at].cells[count], math.nan) for at in keys}
    found: set[int] = set()
    # Narrow totals come first, so that a wider one is held against rows that are no totals themselves.
    for pattern in sorted({each for each in open_at.values() if any(each)}, key=sum):
        members: dict[tuple[str, ...], list[int]] = {}
        for at in keys.keys() - found:
            fixed = tuple(cell for cell, is_open in zip(keys[at], pattern, strict=True) if not is_open)
            members.setdefault(fixed, []).append(at)
        for own in members.values():
            whole = sum(people[at] for at in own)
            for at in own:
                if open_at[at] == pattern and len(own) > 2 and 2 * people[at] == whole > 0:
                    found.add(at)
    # A pivot table calls the total of the Female rows "Female Total".
    labels = {cell for key in keys.values() for cell in key}
    for at, key in keys.items():
        if at in found or any(
            cell != (rest := re.sub(r"^(?:sub)?total:? | (?:sub)?total$", "", cell)) and rest in labels
            for cell in key
        ):
            yield at


def _other_columns(sheet: Sheet, options: ImpactOptions) -> Iterator[dict[int, str]]:
    """The cells of each column that has no role, by row number."""
    roles = [options.outcome, *options.within, *options.by, options.count or ""]
    names = [options.column.get(role, role) for role in roles]
    (_, titles), *lines = read_cells(sheet.path, names, options.delimiter)
    for at, title in enumerate(titles):
        if column_key(title) not in map(column_key, names):
            yield {number: cells[at] for number, cells in lines if at < len(cells)}


def _totals_in(
    other: Mapping[int, str], sheet: Sheet, columns: Sequence[str], count: str, dropped: set[int]
) -> Iterator[int]:
    """A table by sex and race, read by sex alone, still has its totals over race."""
    labels = {cell for cell in set(other.values()) if cell.strip() and _PERHAPS.search(folded(cell))}
    if not labels:
        return
    counts = read_numbers(sheet.column(count), f"the column {count}", whole=True).values
    balance: dict[tuple[str, ...], float] = {}
    labelled = {}
    for at, row in enumerate(sheet.rows):
        if at not in dropped:
            key, people = tuple(folded(row.cells[each]) for each in columns), counts.get(row.cells[count], 0)
            if other.get(row.number) in labels:
                labelled[at], people = key, -people
            balance[key] = balance.get(key, 0) + people
    if not any(balance[key] for key in labelled.values()):
        yield from labelled


def _last_row_is_the_sum(sheet: Sheet, options: ImpactOptions) -> bool:
    """For a total whose label is in a column that is not read, or in another language."""
    *above, last = sheet.rows
    labels = [(column, last.cells[column]) for column in options.by]
    if len(above) < 10 or any(cell.strip() and any(r.cells[c] == cell for r in above) for c, cell in labels):
        return False
    numbers = read_numbers(sheet.column(options.outcome), f"the column {options.outcome}").values
    total = numbers.get(last.cells[options.outcome], 0)
    return total > 1 and math.isclose(total, sum(numbers.get(row.cells[options.outcome], 0) for row in above))
