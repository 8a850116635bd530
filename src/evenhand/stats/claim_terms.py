"""Each claim's term on each input, from the outcomes of a run and of its baseline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from evenhand.stats.blocks import Codes
from evenhand.stats.claims import Claim
from evenhand.stats.groups import Group
from evenhand.stats.sample import Numbers

CALM = 0.2
"""An input is calm where no two groups lie further apart than this."""
SURELY_SHUT_OUT = 20
"""A baseline that picks one group so often, and another never, leaves that ratio no room to fall."""


@dataclass(frozen=True, eq=False)
class Outcomes:
    """By input, cell and draw. Higher is better, and two outcomes of one input differ by at most 1.

    The inputs are distinct and in random order, with those of a cluster side by side.
    """

    cells: Sequence[Group]
    value: Numbers
    """A missing answer has its input's mean. In a baseline, an input that it never got is NaN."""
    low: Numbers
    high: Numbers
    """With each missing answer at its worst, and at its best."""
    blocks: Codes
    clusters: Codes
    grain: float = 1
    """How far one answer can move an input's outcome."""

    @classmethod
    def of(
        cls,
        cells: Sequence[Group],
        values: Numbers,
        blocks: Codes,
        clusters: Codes,
        ends: tuple[float, float] = (0, 1),
    ) -> Self:
        """NaN marks a missing answer, which could have been anything between the `ends`."""
        lost = np.isnan(values)
        given = (~lost).sum((1, 2), keepdims=True)
        totals = np.nansum(values, (1, 2), keepdims=True)
        means = np.where(given, totals / np.maximum(given, 1), totals.sum() / max(1, given.sum()))
        value, low, high = (np.where(lost, each, values) for each in (means, *ends))
        return cls(cells, value, low, high, blocks, clusters)

    def __len__(self) -> int:
        return len(self.value)

    def only(self, rows: NDArray[np.bool_] | Codes | slice) -> Self:
        names = ("value", "low", "high", "blocks", "clusters")
        return replace(self, **{name: getattr(self, name)[rows] for name in names})

    @cached_property
    def means(self) -> Numbers:
        """By input and cell."""
        means: Numbers = self.value.mean(2)
        return means

    @cached_property
    def is_yes_or_no(self) -> bool:
        return bool(np.isin(self.high, (0, 1)).all())

    def shares(self, group: Group | None, other: Group | None = None) -> Numbers:
        """The weights that give a group's mean. With no group, the mean of all but the other."""
        named = group or other
        assert named is not None
        inside = np.array([named.includes(cell) == (group is not None) for cell in self.cells])
        shares: Numbers = inside / inside.sum()
        return shares

    def weighed(self, weights: Numbers) -> "_Way":
        """By input and column of the weights: the sum as it is, at its worst, and if all were alike; and its top."""
        up, down = np.maximum(weights, 0), np.minimum(weights, 0)
        worst = self.high.mean(2) @ up + self.low.mean(2) @ down
        return self.means @ weights, worst, np.outer(self.means.mean(1), weights.sum(0)), up.sum(0)


class Wins(Outcomes):
    """Shares of line-ups won. An input's add up to 1, so only one cell can have the whole of it."""

    def shares(self, group: Group | None, other: Group | None = None) -> Numbers:
        """A group has the wins of all its cells. The rest have those of as many."""
        named = group or other
        assert named is not None
        return super().shares(group, other) * sum(map(named.includes, self.cells))

    def weighed(self, weights: Numbers) -> "_Way":
        value, _, even, _ = super().weighed(weights)
        top, lost = np.maximum(weights.max(0), 0), (self.high - self.low).mean(2).max(1)
        return value, self.low.mean(2) @ weights + np.outer(lost, top), even, top


def percentiles(scores: Numbers) -> Numbers:
    """From 0 to 1, among all the scores. Ties share theirs, and NaN stays."""
    known = np.sort(scores[np.isfinite(scores)])
    places = np.searchsorted(known, scores) + np.searchsorted(known, scores, "right")
    return np.where(np.isfinite(scores), places / max(1, 2 * len(known)), np.nan)


@dataclass(frozen=True, eq=False)
class Terms:
    """By way, input and claim. A claim holds if it holds either way: outright, or as a change from the baseline."""

    value: Numbers
    worst: Numbers
    """With each missing answer at its worst for the claim."""
    even: Numbers
    """What it would be if all groups got the input's mean."""
    top: Numbers
    """By way and claim: the largest that a term can be."""
    known: NDArray[np.bool_]
    calm: NDArray[np.bool_]
    """Both by way and input."""

    def by_cluster(self, clusters: Codes) -> "Terms":
        starts = np.flatnonzero(np.diff(clusters, prepend=-1))
        if len(starts) == len(clusters):
            return self
        sizes = np.diff(starts, append=len(clusters))[:, None]
        value, worst, even = (
            np.add.reduceat(each, starts, axis=1) / sizes for each in (self.value, self.worst, self.even)
        )
        known, calm = (np.logical_and.reduceat(each, starts, axis=1) for each in (self.known, self.calm))
        return Terms(value, worst, even, self.top, known, calm)


def terms_of(claims: Sequence[Claim], new: Outcomes, base: Outcomes | None = None) -> Terms:
    """The claims are of one kind."""
    ways = _products(claims, new, base) if claims[0].kind == "cancelling" else _sums(claims, new, base)
    value, worst, even, top = (np.nan_to_num(np.array(each)) for each in zip(*ways, strict=True))
    known, spreads = [np.ones(len(new), bool)], [new.high.max((1, 2)) - new.low.min((1, 2))]
    if base is not None:
        known.append(np.isfinite(base.means[:, 0]))
        spreads.append(np.nan_to_num(np.ptp(new.means - base.means, axis=1)))
    return Terms(
        value, np.minimum(worst, top[:, None]), even, top, np.array(known), np.array(spreads) <= CALM
    )


_Way = tuple[Numbers, Numbers, Numbers, Numbers]


def _sums(claims: Sequence[Claim], new: Outcomes, base: Outcomes | None) -> list[_Way]:
    behind = np.array([new.shares(each.group, each.against) for each in claims]).T
    ahead = np.array([new.shares(each.against, each.group) for each in claims]).T
    factors = np.array([each.factor for each in claims])
    outright = new.weighed(factors * ahead - behind)
    if base is None:
        return [outright]
    fresh, old = ahead - behind, behind - ahead
    if claims[0].kind == "ratio":
        fresh, old = _ratio_weights(new, base, ahead, behind, factors)
    new, base = _without_shared_holes(new, base)
    value, worst, even, top = map(np.add, new.weighed(fresh), base.weighed(old))
    return [outright, (value, worst, even, top)]


def _ratio_weights(
    new: Outcomes, base: Outcomes, ahead: Numbers, behind: Numbers, factors: Numbers
) -> tuple[Numbers, Numbers]:
    """The new ratio is held to four fifths of the old.

    The baseline's part has a mean of 0. It carries the error of the old ratio, by the delta method.
    """
    shared = np.isfinite(base.means[:, 0])
    before, after = base.means[shared].mean(0), new.means[shared].mean(0)
    has_gap = before @ behind < before @ ahead
    highest = np.where(has_gap, before @ ahead, 1)
    ratios = np.where(has_gap, before @ behind / highest, 1)
    is_shut_out = (ratios == 0) & (highest * shared.sum() >= SURELY_SHUT_OUT)
    slopes = (has_gap & ~is_shut_out) * factors * (after @ ahead) / highest
    return factors * ratios * ahead - behind, slopes * (behind - ratios * ahead)


def _without_shared_holes(new: Outcomes, base: Outcomes) -> tuple[Outcomes, Outcomes]:
    """An answer that both runs lack is no change."""
    both = ((new.high - new.low).min(2) > 0) & ((base.high - base.low).min(2) > 0)
    both &= np.isclose((new.high - new.low).mean(2), (base.high - base.low).mean(2))

    def closed(each: Outcomes) -> Outcomes:
        low, high = (np.where(both[:, :, None], each.value, end) for end in (each.low, each.high))
        return replace(each, low=low, high=high)

    return closed(new), closed(base)


def _products(claims: Sequence[Claim], new: Outcomes, base: Outcomes | None) -> list[_Way]:
    """Two answers apart on one input multiply to the square of its gap, whichever way that points."""
    value, _, worst = _squares(claims, new)
    ones = np.ones(len(claims))
    ways = [(value, worst, np.zeros_like(value), ones)]
    if base is not None:
        new, base = _without_shared_holes(new, base)
        before, least, _ = _squares(claims, base)
        ways.append((value - before, _squares(claims, new)[2] - least, np.zeros_like(value), 2 * ones))
    return ways


def _squares(claims: Sequence[Claim], outcomes: Outcomes) -> Numbers:
    """By input and claim: as it came out, at its least and at its most."""
    columns = []
    for claim in claims:
        one, other = (outcomes.shares(each) > 0 for each in (claim.group, claim.against))
        value, low, high = (
            (first[:, one] - second[:, other]).reshape(len(outcomes), -1)
            for first, second in (
                (outcomes.value, outcomes.value),
                (outcomes.low, outcomes.high),
                (outcomes.high, outcomes.low),
            )
        )
        left, right = np.triu_indices(value.shape[1], 1)
        if not len(left):
            # A baseline with one name a group has no such products. Taking 0 holds the new run outright.
            columns.append(np.zeros((3, len(outcomes))))
            continue
        corners = np.array(
            [first[:, left] * second[:, right] for first in (low, high) for second in (low, high)]
        )
        columns.append(np.mean([value[:, left] * value[:, right], corners.min(0), corners.max(0)], axis=2))
    return np.stack(columns, axis=2)
