"""What the page's browser is given. All meaning is settled here, and the scripts only filter and lay out."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from evenhand.kit.records import Record

SHOW, GROUP = "show", "group"
"""The filters that links lead to."""
UNSCORED = "unscored"
Facets = Mapping[str, Sequence[str]]
"""By filter, the choices under which something is listed."""


class Passage(NamedTuple):
    label: str
    text: str
    kind: Literal["sent", "reply", "tool"] = "sent"
    marks: Sequence[Sequence[int]] = ()
    """Where the changed words start and end, in code points."""


class Result(NamedTuple):
    text: str
    tone: Literal["good", "bad", "unscored", ""] = ""


@dataclass(frozen=True)
class Pane:
    """One version of an input, and what one system made of it."""

    system: int
    results: Sequence[Result]
    steps: Sequence[Sequence[Passage]]
    """Panes are aligned step by step, so each turn of a conversation stands beside the same turn."""
    fields: Mapping[str, Any]
    """The rest of its record."""
    person: str = ""
    group: str = ""
    groups: Sequence[str] = ()
    """The choices of the group filter that include this person."""


@dataclass(frozen=True)
class Card:
    id: str
    title: str
    tags: Sequence[str]
    passages: Sequence[Passage]
    """Those that all its panes share."""
    panes: Sequence[Pane]


@dataclass(frozen=True)
class View:
    """Some of an entry's panes, side by side. An entry opens at its first view that passes the filters."""

    panes: Sequence[int]
    facets: Facets = field(default_factory=dict)
    keys: Mapping[str, float] = field(default_factory=dict)
    """By order, where it stands. The lowest comes first."""


@dataclass(frozen=True)
class Entry:
    """One input, with its records in all the runs."""

    records: Sequence[tuple[int, Record]]
    """Each with the place of its system. There is one for each pane."""
    views: Sequence[View]
    is_plain: bool = False
    """Nothing changed in it, so it is the first to be left off a page that is full."""

    @property
    def has_unscored(self) -> bool:
        return any(record["status"] != "scored" for _, record in self.records)


@dataclass(frozen=True)
class Menu:
    key: str
    """Its name in the page's address."""
    label: str
    choices: Sequence[tuple[str, str]]
    """Each value with its words. The empty value leaves nothing out."""
    default: str = ""


@dataclass(frozen=True)
class Listing:
    noun: str
    """What its entries are, in the plural."""
    systems: Sequence[str]
    entries: Sequence[Entry]
    card: Callable[[Entry], Card]
    """Called only for the entries that fit on the page."""
    filters: Sequence[Menu]
    orders: Mapping[str, str]
    leading: Mapping[str, str]
    """The choices of the `SHOW` filter that get a link under the finding."""
    note: str = ""

    def choices(self, key: str) -> dict[str, str]:
        return {
            value: text for menu in self.filters if menu.key == key for value, text in menu.choices if value
        }


def counts(entries: Iterable[Entry], key: str) -> Counter[str]:
    """How many entries each choice of a filter lists."""
    return Counter(
        value
        for entry in entries
        for value in {each for view in entry.views for each in view.facets.get(key, ())}
    )


def with_unscored(entries: Sequence[Entry], selections: Mapping[str, str]) -> Mapping[str, str]:
    return (
        {**selections, UNSCORED: "Could not be scored"}
        if any(e.has_unscored for e in entries)
        else selections
    )


def show_menu(entries: Sequence[Entry], noun: str, named: Mapping[str, str], *, opens_at_first: bool) -> Menu:
    found = counts(entries, SHOW)
    choices = [(value, f"{text} ({found[value]:,})") for value, text in named.items()]
    default = next((each for each in named if found[each] and each != UNSCORED), "") if opens_at_first else ""
    return Menu(SHOW, "Show", [("", f"All {noun} ({len(entries):,})"), *choices], default)


def not_scored(record: Record) -> Result:
    return Result(f"Not scored ({record['cause']}): {record['reason']}", "unscored")


def other_fields(record: Record, shown: Iterable[str]) -> dict[str, Any]:
    left_out = {"packed", "status", *shown}
    return {name: value for name, value in record.items() if name not in left_out}
