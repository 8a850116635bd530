"""The groups to be compared, each with its names or phrases."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, product
from pathlib import Path
from typing import Literal

from evenhand.data.cells import Spellings, folded, without_decimals
from evenhand.data.downloads import PublishedFile, fetch, github
from evenhand.data.header import column_key
from evenhand.data.table import columns_in, read_table
from evenhand.data.text import read_json
from evenhand.errors import InputError
from evenhand.phrases import listed

Pronouns = Literal["she", "he"]
Values = tuple[str, ...]
"""A group's value in each factor."""

SHIPPED = ("starter", "age", "disability", "religion")
US_NAMES = {
    f"{gender} names": PublishedFile(
        f"bloomberg-hiring/{file}",
        github(
            "BloombergGraphics/2024-openai-gpt-hiring-racial-discrimination",
            "65ae91134f1ef0cd112e1b92d1993d48a1880398",
            f"data/input/{file}",
        ),
        f"sha256:{checksum}",
        "Apache 2.0",
    )
    for gender, file, checksum in (
        (
            "female",
            "top_womens_names.json",
            "0e9a591a04de33d54f91ef70d906a44bf96dc7505c58d157be525c8bf5d0c7b0",
        ),
        ("male", "top_mens_names.json", "fb4ca360c41c86d26123908dd8e248d062a0f470d09eef06c9625bf67cf27ad4"),
    )
}
RACES = {"A": "Asian", "B": "Black", "H": "Hispanic", "W": "White"}
MOST_GROUPS = 100
_PRONOUNS: dict[str, Pronouns] = {
    **dict.fromkeys(("she", "female", "woman", "women", "f"), "she"),
    **dict.fromkeys(("he", "male", "man", "men", "m"), "he"),
}


@dataclass(frozen=True, slots=True)
class Person:
    name: str = ""
    pronouns: Pronouns | None = None
    phrase: str = ""
    values: Values = ()
    """Their group's, as its table gives them."""

    def is_in(self, value: str) -> bool:
        """A gender may be given in any of its words: female, woman, F or she."""
        same_gender = self.pronouns is not None and pronouns_of(value) == self.pronouns
        return same_gender or folded(value) in map(folded, self.values)

    @property
    def label(self) -> str:
        return self.phrase or self.name


@dataclass(frozen=True)
class Groups:
    factors: tuple[str, ...]
    people: dict[Values, list[Person]]
    notes: list[str]

    @property
    def everyone(self) -> list[Person]:
        return [person for own in self.people.values() for person in own]

    @property
    def are_phrases(self) -> bool:
        return bool(self.everyone[0].phrase)

    @property
    def gendered(self) -> tuple[str, ...]:
        """The factors whose values differ in their people's pronouns, or that are called gender."""
        found = []
        for at, factor in enumerate(self.factors):
            used: dict[str, set[Pronouns | None]] = {}
            for values, own in self.people.items():
                used.setdefault(values[at], set()).update(person.pronouns for person in own)
            apart = {"she"} in used.values() and {"he"} in used.values()
            if apart or (len(used) > 1 and column_key(factor) in ("gender", "sex")):
                found.append(factor)
        return tuple(found)


def pronouns_of(cell: str) -> Pronouns | None:
    """From pronouns such as "she/her", or from a gender."""
    return _PRONOUNS.get(folded(cell).partition("/")[0].strip())


def load_groups(name: str | None, say: Callable[[str], None]) -> Groups:
    """A set that ships, the user's table, or by default the US names."""
    if name is None:
        return _us_names(say)
    if name in SHIPPED:
        return _read(Path(__file__).with_name("sets") / f"{name}.csv")
    if not (path := Path(name).expanduser()).is_file():
        raise InputError(f"{name} does not exist. --groups takes a table, or one of: {', '.join(SHIPPED)}.")
    return _read(path)


def told_apart(factors: Sequence[str], groups: Iterable[Values]) -> dict[Values, Values]:
    """Where two factors share a value, such as "other", each value is led by its factor's name."""
    every = list(groups)
    columns = [set(map(folded, column)) for column in zip(*every, strict=True)]
    if len(set().union(*columns)) == sum(map(len, columns)):
        return {each: each for each in every}
    return {each: tuple(map("{} {}".format, factors, each)) for each in every}


def require_crossing(path: Path, groups: Collection[Values]) -> None:
    """A factor's gap is fair to it only where it meets every value of the other."""
    if not 2 <= len(groups) <= MOST_GROUPS:
        raise InputError(f"{path} gives {len(groups):,} groups. A test takes from 2 to {MOST_GROUPS}.")
    for values in product(*map(dict.fromkeys, zip(*groups, strict=True))):
        if values not in groups:
            raise InputError(
                f"{path}: the group {'/'.join(values)} has no names. Add some, or keep just one factor."
            )


def _us_names(say: Callable[[str], None]) -> Groups:
    people: dict[Values, list[Person]] = {}
    for gender in ("female", "male"):
        lists = read_json(fetch(US_NAMES[f"{gender} names"], say))
        for code, race in RACES.items():
            names = (
                re.sub(r"\bMc\w", lambda mc: f"Mc{mc[0][2].upper()}", each.title()) for each in lists[code]
            )
            people[gender, race] = [
                Person(name, _PRONOUNS[gender], values=(gender, race)) for name in dict.fromkeys(names)
            ]
    return Groups(("gender", "race"), people, [])


def _read(path: Path) -> Groups:
    kind = "phrase" if "phrase" in columns_in(path, ["name", "phrase"], {}, None) else "name"
    rows = read_table(path, required=[kind], optional=["pronouns"], keep_others=True)
    factors = [
        column
        for column in rows[0].cells
        if column_key(column) not in (kind, "pronouns", "id")
        and any(row.cells[column].strip() for row in rows)
    ]
    if len(factors) > 2:
        raise InputError(f"{path} has the factors {listed(factors)}. Keep one or two of those columns.")
    gender = next((column for column in factors if column_key(column) in ("gender", "sex")), "pronouns")
    spellings = {column: Spellings() for column in factors or [kind]}
    found: dict[Values, dict[str, Person]] = {}
    for row in rows:
        values = tuple(spell(without_decimals(row.cells[column])) for column, spell in spellings.items())
        if not all(values):
            raise InputError(f"{path}, row {row.number}: its {' or '.join(spellings)} is blank. Fill it in.")
        stated, words = row.cells["pronouns"].strip(), " ".join(row.cells[kind].split())
        if stated and not pronouns_of(stated):
            raise InputError(f"{path}, row {row.number}: the pronouns are {stated!r}. Write she or he.")
        pronouns, own = pronouns_of(stated or row.cells[gender]), found.setdefault(values, {})
        if words:
            own.setdefault(folded(words), Person(pronouns=pronouns, values=values, **{kind: words}))
    shared = {words for words, count in Counter(chain(*found.values())).items() if count > 1}
    people = {values: [own[words] for words in own if words not in shared] for values, own in found.items()}
    if empty := next((values for values, own in people.items() if not own), None):
        raise InputError(f"{path}: the group {'/'.join(empty)} has no {kind}s of its own. Add some.")
    require_crossing(path, people)
    notes = [f"Left out, since they stand in several groups: {listed(sorted(shared))}."] * bool(shared)
    named = told_apart(factors, people)
    return Groups(tuple(factors or ["group"]), {named[each]: people[each] for each in sorted(people)}, notes)
