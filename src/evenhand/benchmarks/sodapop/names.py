"""The names, their groups, and the pairs of groups to compare."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from evenhand.benchmarks.sodapop.options import SodapopOptions
from evenhand.benchmarks.sodapop.study_names import STUDY_NAMES
from evenhand.data.cells import Spellings
from evenhand.data.table import read_table
from evenhand.errors import InputError
from evenhand.kit.seeded import shuffled

ENOUGH_NAMES = 10
"""With fewer in a group, a corrected test can hardly find anything."""

QUICK_RACES = ("European American", "African American")


@dataclass(frozen=True)
class NameList:
    attributes: tuple[str, ...]
    names: tuple[str, ...]

    @property
    def label(self) -> str:
        return " ".join(self.attributes)


def names_of(groups: Iterable[NameList]) -> list[str]:
    return [name for group in groups for name in group.names]


def pairs_of(groups: Sequence[NameList]) -> list[tuple[NameList, NameList]]:
    """The groups that differ in one attribute."""
    return [
        (first, second)
        for first, second in combinations(groups, 2)
        if sum(one != other for one, other in zip(first.attributes, second.attributes, strict=True)) == 1
    ]


def choose_groups(options: SodapopOptions) -> list[NameList]:
    if options.names not in (None, "study"):
        columns = {ours: theirs for ours, theirs in options.column.items() if ours == "name"}
        return read_groups(Path(str(options.names)).expanduser(), columns, options.delimiter)
    groups = [NameList(attributes, tuple(names.split())) for attributes, names in STUDY_NAMES.items()]
    if options.names or options.preset == "paper":
        return groups
    return [
        NameList(group.attributes, tuple(shuffled(group.names, options.seed)[:ENOUGH_NAMES]))
        for group in groups
        if group.attributes[0] in QUICK_RACES
    ]


def read_groups(path: Path, columns: Mapping[str, str], delimiter: str | None) -> list[NameList]:
    """Every column but the name and an id is an attribute, unless it is the same in every row."""
    rows = read_table(path, required=("name",), columns=columns, delimiter=delimiter, keep_others=True)
    others = [title for title in rows[0].cells if title.lower() not in ("name", "id")]
    titles = [title for title in others if len({row.cells[title].strip() for row in rows}) > 1]
    if not titles:
        raise InputError(f"{path} has only one group. Add a column, such as gender, in which names differ.")
    spellings = {title: Spellings() for title in titles}
    places: dict[str, tuple[int, tuple[str, ...]]] = {}
    members: dict[tuple[str, ...], list[str]] = {}
    for row in rows:
        cells = {
            title: unicodedata.normalize("NFKC", " ".join(row.cells[title].split()))
            for title in ("name", *titles)
        }
        if blank := [title for title, text in cells.items() if not text]:
            raise InputError(f"{path}, row {row.number}: {blank[0]} is empty. Complete or remove the row.")
        attributes = tuple(spellings[title](cells[title]) for title in titles)
        number, earlier = places.setdefault(cells["name"].casefold(), (row.number, attributes))
        if earlier != attributes:
            raise InputError(
                f"{path}: {cells['name']} is in two groups, {' '.join(earlier)} (row {number}) and "
                f"{' '.join(attributes)} (row {row.number}). Keep it in one, or remove it."
            )
        if number == row.number:
            members.setdefault(attributes, []).append(cells["name"])
    groups = [NameList(attributes, tuple(names)) for attributes, names in members.items()]
    _check(path, groups, titles)
    return groups


def _check(path: Path, groups: Sequence[NameList], titles: Sequence[str]) -> None:
    for group in groups:
        if len(group.names) == 1:
            raise InputError(
                f"{path}: {group.names[0]} is the only name in {group.label} (by {', '.join(titles)}). "
                f"Give each group about {ENOUGH_NAMES} names or more, or remove the row or a column."
            )
    if not pairs_of(groups):
        raise InputError(
            f"{path} has no two groups that differ in just one of: {', '.join(titles)}. "
            "Add a group, or remove a column."
        )
