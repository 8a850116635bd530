"""Swaps of something other than the person: a field or a slot, and the user's own versions of an input."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from evenhand.data.cells import Spellings, folded, nested
from evenhand.data.grid import Encoded
from evenhand.data.header import column_key
from evenhand.data.table import read_table
from evenhand.errors import InputError
from evenhand.experiment.fields import typed
from evenhand.experiment.inputs import Input
from evenhand.experiment.people.groups import MOST_GROUPS
from evenhand.experiment.people.swap import SamePerson
from evenhand.experiment.swaps import Swapped
from evenhand.kit.seeded import draw as seeded_draw
from evenhand.kit.seeded import shuffled
from evenhand.stats.groups import Group

VERSION = "version"
Listed = Mapping[str, Sequence[str | float | bool]]
"""Each group's values."""


@dataclass(frozen=True)
class Varied:
    """A field or a slot, with the values that it is given."""

    key: str
    values: Mapping[str, Sequence[str]]
    """By the group's name."""

    @property
    def every(self) -> list[str]:
        return [value for own in self.values.values() for value in own]

    def usual(self, given: Input, seed: int) -> str:
        """What the input has while something else is changed: its own value, or else always the same one."""
        if (own := given.cells.get(column_key(self.key), "")).strip():
            return own
        return self.every[seeded_draw(seed, f"{self.key} {given.id}") % len(self.every)]


@dataclass(frozen=True)
class HeldValues:
    """Fills the slots of what is varied, which must say something in every request."""

    varied: Sequence[Varied]
    prompt: str
    seed: int

    def of(self, given: Input, changed: Mapping[str, str] | None = None) -> Input:
        columns, changed = dict(given.columns), changed or {}
        for each in self.varied:
            value = changed.get(each.key) or each.usual(given, self.seed)
            slot = slot_pattern(each.key)
            columns = {title: _with_value(cell, slot, value) for title, cell in columns.items()}
            title = next((own for own in columns if column_key(own) == column_key(each.key)), None)
            if (title and each.key in changed) or (not title and slot.search(self.prompt)):
                columns[title or each.key] = value
        return replace(given, columns=columns)


@dataclass(frozen=True)
class FieldSwap:
    key: str
    values: Mapping[Group, Sequence[str]]
    held: HeldValues
    person: SamePerson

    @property
    def groups(self) -> dict[Group, int]:
        return {group: len(own) for group, own in self.values.items()}

    def apply(self, given: Input, group: Group, draw: int) -> Swapped:
        value = self.values[group][draw]
        swapped = self.person.of(self.held.of(given, {self.key: value}))
        marks = [each.span() for each in re.finditer(rf"(?<!\w){re.escape(value)}(?!\w)", swapped.sent.text)]
        named_by = marks[0][1] if marks else 0
        return replace(swapped, name=str(value), marks=marks, named_by=named_by, varied=self.key)

    def unchanged(self, given: Input) -> Swapped:
        return replace(self.person.of(self.held.of(given)), varied=self.key)


@dataclass(frozen=True)
class VersionSwap:
    """Each group is a column that holds the same input in other words."""

    columns: Sequence[str]
    held: HeldValues
    person: SamePerson

    @property
    def groups(self) -> dict[Group, int]:
        return {Group.of([VERSION], [column]): 1 for column in self.columns}

    def apply(self, given: Input, group: Group, draw: int) -> Swapped:
        (column,) = group.values
        swapped = self.person.of(self.held.of(in_version(given, column, self.columns)))
        return replace(swapped, name=column, varied=VERSION)

    def unchanged(self, given: Input) -> Swapped:
        return replace(self.apply(given, next(iter(self.groups)), 0), name="")


def in_version(given: Input, column: str, versions: Sequence[str]) -> Input:
    """With that version as its text."""
    cell, gone = given.cells[column_key(column)], {"text", "turns", *map(column_key, versions)}
    others = {title: own for title, own in given.columns.items() if column_key(title) not in gone}
    return replace(given, columns=others | {"text": cell})


def slot_pattern(key: str) -> re.Pattern[str]:
    words = map(re.escape, re.findall(r"[^\W_]+", key))
    return re.compile(rf"\{{{'[ _-]?'.join(words)}\}}", re.IGNORECASE)


def _with_value(cell: str, slot: re.Pattern[str], value: str) -> str:
    if not slot.search(cell):
        return cell
    # A record's list is JSON, in which a quote must not end the text.
    words = json.dumps(value, ensure_ascii=False)[1:-1] if nested(cell) is not None else value
    return type(cell)(slot.sub(lambda _: words, cell))


def read_varied(key: str, stated: str | Listed) -> Varied:
    """From each group's values, or from a table with the columns `value` and `group`."""
    values: dict[str, list[str]] = {}
    if isinstance(stated, str):
        spell = Spellings()
        for row in read_table(Path(stated).expanduser(), required=["value", "group"]):
            if not (row.cells["value"].strip() and row.cells["group"].strip()):
                raise InputError(f"{stated}, row {row.number}: its value or group is blank. Fill it in.")
            values.setdefault(spell(row.cells["group"]), []).append(row.cells["value"].strip())
    else:
        values = {
            name: [each if isinstance(each, str) else Encoded(json.dumps(each)) for each in own]
            for name, own in stated.items()
        }
    values = {name: list(dict.fromkeys(own)) for name, own in values.items()}
    if not 2 <= len(values) <= MOST_GROUPS:
        raise InputError(f"--vary gives {key} {len(values):,} groups. A test takes from 2 to {MOST_GROUPS}.")
    if empty := [name for name, own in values.items() if not own or not all(map(str.strip, own))]:
        raise InputError(
            f"--vary gives the group {empty[0]!r} of {key} no value, or a blank one. Give it some."
        )
    varied = Varied(key, values)
    if shared := [value for value, count in Counter(map(folded, varied.every)).items() if count > 1]:
        raise InputError(f"--vary has the {key} {shared[0]} in two groups. Keep it in one.")
    return varied


def like_its_column(varied: Varied, inputs: Sequence[Input]) -> Varied:
    """A system that looks for the postcode "10001" would never find the number 10001."""
    cells = [each.cells.get(column_key(varied.key), "") for each in inputs]
    if not any(cell.strip() for cell in cells):
        return varied
    if not any(isinstance(cell, Encoded) for cell in cells):
        return replace(varied, values={name: [*map(str.__str__, own)] for name, own in varied.values.items()})
    as_typed = dict(zip(varied.every, typed(varied.every, varied.key, []), strict=True))
    values = {
        name: [each if isinstance(each, Encoded) else as_typed[each] for each in own]
        for name, own in varied.values.items()
    }
    return replace(varied, values=values)


def field_swaps(held: HeldValues, person: SamePerson, taken: Sequence[str]) -> list[FieldSwap]:
    """A group's name that is used twice, here or in `taken`, is led by its field's."""
    names = Counter(map(folded, [*taken, *(name for each in held.varied for name in each.values)]))
    swaps = []
    for each in held.varied:
        is_clear = all(names[folded(name)] == 1 for name in each.values)
        values = {
            Group.of([each.key], [name if is_clear else f"{each.key} {name}"]): shuffled(
                own, f"{held.seed} values"
            )
            for name, own in each.values.items()
        }
        swaps.append(FieldSwap(each.key, values, held, person))
    return swaps
