"""What a pass claims of a system. Each claim says that the mean of a term over the inputs is under a limit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, permutations
from typing import Literal

from evenhand.stats.groups import Group

ClaimKind = Literal["pair", "intersection", "ratio", "cancelling"]
USUAL_GAP = 0.05
FOUR_FIFTHS = 0.8


@dataclass(frozen=True)
class Claim:
    """That `group` is not too far behind `against`. None stands for all the other groups."""

    kind: ClaimKind
    group: Group | None
    against: Group | None
    limit: float
    factor: float = 1
    """The term is this much of the outcome of `against`, less that of `group`."""

    @property
    def subject(self) -> Group:
        subject = self.group or self.against
        assert subject is not None
        return subject


@dataclass(frozen=True)
class Limits:
    """On the scale of the outcomes, where 1 is the whole way from the worst to the best."""

    gap: float = USUAL_GAP
    by_group: Mapping[str, float] = field(default_factory=dict)
    ratio: float = FOUR_FIFTHS
    """0 leaves the ratios out."""
    loose_intersections: bool = False
    """They get twice the gap, and no ratio."""


def gap_claims(cells: Sequence[Group], limits: Limits) -> list[Claim]:
    """Every pair of a factor's values, and every intersection against the rest, both ways."""
    pairs = [
        Claim("pair", group, against, limits.by_group.get(group.label, limits.gap))
        for values in values_by_factor(cells)
        for group, against in permutations(values, 2)
    ]
    usual = 2 * limits.gap if limits.loose_intersections else limits.gap
    return pairs + [
        Claim("intersection", group, against, limits.by_group.get(cell.label, usual))
        for cell in intersections(cells)
        for group, against in ((cell, None), (None, cell))
    ]


def selection_claims(cells: Sequence[Group], limits: Limits, draws: int) -> list[Claim]:
    """All the claims on a yes or no. `draws` is how many answers apart an input has for one group."""
    factors, crossed = values_by_factor(cells), intersections(cells)
    compared = factors if limits.loose_intersections else [*factors, crossed]
    claims = gap_claims(cells, limits)
    if limits.ratio:
        claims += [
            Claim("ratio", group, against, 0, limits.ratio)
            for values in compared
            for group, against in permutations(values, 2)
        ]
    if crossed or draws > 1:
        claims += _cancelling(factors, limits)
    return claims


def _cancelling(factors: Sequence[Sequence[Group]], limits: Limits) -> Iterator[Claim]:
    for values in factors:
        for pair in combinations(values, 2):
            # A gap that is allowed one way must not fail here.
            limit = max(USUAL_GAP, *(limits.by_group.get(each.label, limits.gap) for each in pair))
            yield Claim("cancelling", *pair, limit)


def values_by_factor(cells: Sequence[Group]) -> list[list[Group]]:
    """Of the factors that have more than one."""
    columns = (sorted(set(column)) for column in zip(*(cell.pairs for cell in cells), strict=True))
    return [[Group((pair,)) for pair in column] for column in columns if len(column) > 1]


def intersections(cells: Sequence[Group]) -> list[Group]:
    return list(cells) if len(values_by_factor(cells)) > 1 else []
