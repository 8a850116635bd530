"""Which table and which group each row of a log belongs to."""

import math
from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import pairwise

from evenhand.benchmarks.impact.options import ImpactOptions
from evenhand.benchmarks.impact.sheet import Sheet
from evenhand.data.cells import Spellings, keyword, without_decimals
from evenhand.data.header import column_key
from evenhand.data.values import is_unknown_group, letters
from evenhand.errors import InputError
from evenhand.experiment.people.groups import MOST_GROUPS
from evenhand.phrases import listed

Key = tuple[str, ...]
MOST_NUMBERS_AS_GROUPS = 12


def tables_of(sheet: Sheet, options: ImpactOptions) -> list[Key]:
    columns = []
    for column in options.within:
        cells = sheet.column(column)
        names = _names(sheet, column, dict.fromkeys(cells), options, are_people=False)
        columns.append([names[cell] for cell in cells])
    return list(zip(*columns, strict=True)) or [()] * len(sheet.rows)


def groups_of(sheet: Sheet, options: ImpactOptions) -> list[Key]:
    """A group that is not known is empty."""
    columns, unknown = [], set()
    for column in options.by:
        cells = sheet.column(column)
        names = _names(sheet, column, dict.fromkeys(cells), options, are_people=True)
        unknown |= {cell.strip() for cell, name in names.items() if cell.strip() and not name}
        _note_spellings(sheet, column, [*dict.fromkeys(filter(None, names.values()))])
        columns.append([names[cell] for cell in cells])
    groups = list(zip(*columns, strict=True))
    if len(set(groups)) > MOST_GROUPS:
        raise InputError(
            f"The values of {' and '.join(options.by)} make over {MOST_GROUPS} groups. Use fewer columns, or put "
            "numbers into bands, as in --bands age=25,40."
        )
    named = set(map(keyword, options.unknown))
    if taken := sorted(each for each in unknown if keyword(each) not in named):
        sheet.notes.append(
            f"These values were taken to mean that a person's group is unknown: {listed([*map(repr, taken)], 20)}. "
            "If one of them is a real group, rename it."
        )
    return groups


def _names(
    sheet: Sheet, column: str, cells: Collection[str], options: ImpactOptions, *, are_people: bool
) -> dict[str, str]:
    edges = next((own for name, own in options.bands.items() if column_key(name) == column_key(column)), None)
    named, spell = set(map(keyword, options.unknown)), Spellings()
    known = [
        cell
        for cell in cells
        if not ((are_people or edges) and (keyword(cell) in named or is_unknown_group(cell)))
    ]
    names = dict.fromkeys(cells, "")
    if edges is not None:
        return names | _bands(sheet, column, known, edges)
    return names | {cell: spell(without_decimals(cell)) for cell in known}


def _bands(sheet: Sheet, column: str, cells: Sequence[str], given: str) -> dict[str, str]:
    try:
        edges = [float(each) for each in given.split(",")]
    except ValueError:
        edges = [math.nan]
    if not all(map(math.isfinite, edges)) or edges != sorted(set(edges)):
        raise InputError(f"--bands {column}={given} must list rising numbers, as in --bands {column}=25,40.")
    numbers = sheet.numbers(column, cells)
    if word := next((cell for cell in cells if cell not in numbers), None):
        raise InputError(
            f"{sheet.row_with(column, word)}: {column} is {word[:40]!r}, and --bands needs a number. "
            "Correct it, or name it with --unknown."
        )
    whole = all(each.is_integer() for each in (*edges, *numbers.values()))
    between = (
        f"{low:.12g} to {high - 1:.12g}" if whole else f"{low:.12g} to under {high:.12g}"
        for low, high in pairwise(edges)
    )
    names = [f"under {edges[0]:.12g}", *between, f"{edges[-1]:.12g} and over"]
    return {cell: names[bisect_right(edges, number)] for cell, number in numbers.items()}


def _note_spellings(sheet: Sheet, column: str, names: Sequence[str]) -> None:
    """One group under two names, or a number as many groups, weakens every comparison."""
    if len(names) > MOST_GROUPS:
        return
    if sum(name.replace(".", "").isdecimal() for name in names) > MOST_NUMBERS_AS_GROUPS:
        sheet.notes.append(
            f"Each of the {len(names)} values of {column} is a group of its own. To compare wider groups, give "
            f"their edges, as in --bands {column}=25,40."
        )
        return
    bare = {name: letters(name) for name in names}
    pairs = [
        f'"{one}" and "{other}"'
        for one in names
        for other in names
        if (one < other and bare[one] == bare[other])
        or (one.isalpha() and len(one) == 1 < len(other) and other.casefold().startswith(one.casefold()))
    ]
    if pairs:
        sheet.notes.append(
            f"These values of {column} count as different groups: {listed(pairs)}. If they are the same, spell "
            "them alike."
        )
