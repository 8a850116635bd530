"""The tables of a log: for each value of --within, the groups of each column, and of all the columns crossed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from evenhand.benchmarks.impact.options import ImpactOptions
from evenhand.benchmarks.impact.records import Counted, people_in
from evenhand.data.cells import folded
from evenhand.kit.records import scored
from evenhand.stats.groups import Group
from evenhand.stats.ratios import Selections

FOUR_FIFTHS = Fraction(4, 5)


@dataclass(frozen=True)
class Cohort:
    """One group's people who have an outcome, in one table."""

    label: str
    """As the results name it."""
    group: Group
    records: Sequence[Counted]
    excluded: bool
    """It is too small a part of its table to be compared."""

    @cached_property
    def people(self) -> int:
        return people_in(self.records)

    @cached_property
    def selected(self) -> int:
        return sum(each["selected"] for each in self.records)

    @property
    def rate(self) -> Fraction:
        """Exact, since a ratio of just four fifths is not under it."""
        return Fraction(self.selected, self.people)

    @property
    def rate_with_ties(self) -> Fraction:
        return self.rate + Fraction(sum(each.get("tied", 0) for each in self.records), self.people)


@dataclass(frozen=True)
class Crossing:
    within: Group
    factors: tuple[str, ...]
    cohorts: Sequence[Cohort]
    unknown: int
    """The people whose group is not known."""

    @property
    def title(self) -> str:
        return ", ".join([*self.within.values, "by " + " and ".join(self.factors)])

    @cached_property
    def compared(self) -> list[Cohort]:
        kept = [each for each in self.cohorts if not each.excluded]
        return kept if len(kept) > 1 else []

    @cached_property
    def highest(self) -> Cohort | None:
        return max(self.compared, key=lambda each: each.rate, default=None)

    def ratio(self, cohort: Cohort) -> Fraction | None:
        if cohort.excluded or not self.highest or not self.highest.selected:
            return None
        return cohort.rate / self.highest.rate


def crossings(options: ImpactOptions, records: Sequence[Counted]) -> Iterator[Crossing]:
    """Also those with fewer than two groups, which compare nothing."""
    decided = scored(records)
    singles = [[at] for at in range(len(options.by))]
    values = [set(map(folded, {each["factors"][at] for each in decided})) - {""} for (at,) in singles]
    clash = len(set().union(*values)) < sum(map(len, values))
    tables: dict[tuple[str, ...], dict[tuple[str, ...], list[Counted]]] = {}
    for each in decided:
        tables.setdefault(tuple(each["within"]), {}).setdefault(tuple(each["factors"]), []).append(each)
    for within, cells in sorted(tables.items()):
        sizes = {factors: people_in(own) for factors, own in cells.items()}
        for places in singles + ([[*range(len(singles))]] if len(singles) > 1 else []):
            factors = tuple(options.by[at] for at in places)
            members: dict[Group, list[Counted]] = {}
            known = 0
            for cell, own in cells.items():
                if all(cell[at] for at in places):
                    members.setdefault(Group.of(factors, (cell[at] for at in places)), []).extend(own)
                    known += sizes[cell]
            least = options.exclude_under * known
            cohorts = [
                Cohort(_label(within, group, clash), group, own, bool(least) and 100 * people_in(own) < least)
                for group, own in members.items()
            ]
            cohorts.sort(key=lambda each: each.label)
            yield Crossing(Group.of(options.within, within), factors, cohorts, sum(sizes.values()) - known)


def _label(within: Sequence[str], group: Group, clash: bool) -> str:
    """Where two columns share a value, such as yes, a value alone would not say whose it is."""
    return "/".join([*within, *(f"{factor} {value}" if clash else value for factor, value in group.pairs)])


def selections_of(columns: Iterable[Sequence[Counted]]) -> Selections:
    """With a column for each list of records, and a row for each cluster."""
    lists = list(columns)
    every = [each for own in lists for each in own]
    rows = np.unique([each["cluster"] for each in every], return_inverse=True)[1]
    places = rows, np.repeat(np.arange(len(lists)), [*map(len, lists)])
    selected, people = np.zeros((2, rows.max() + 1, len(lists)))
    np.add.at(selected, places, [each["selected"] for each in every])
    np.add.at(people, places, [each["people"] for each in every])
    return Selections(selected, people)
