"""How far a figure moved between two runs, and whether it moved the wrong way.

Each run keeps its own interval, and the two are combined through their correlation over the items (Newcombe
1998; Zou and Donner 2008). That suits shares, means and ratios alike, and holds up near 0 and 100%.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from evenhand.stats.estimate import Estimate, Measure
from evenhand.stats.intervals import ROUNDING, critical_value, two_sided_p
from evenhand.stats.sample import ALPHA, Numbers, Sample, numbered
from evenhand.stats.verdicts import filled_figures, holm

UNRELATED_CLUSTERS = 4
"""Added to every correlation. Runs that agree on all n clusters may still differ on about 3 in n of others."""

POWER_QUANTILE = 0.8416
"""The normal quantile of 80%."""


@dataclass(frozen=True)
class Ranged:
    """A value and how far its 95% interval reaches each way. Ratios are on the log scale."""

    value: float
    below: float = 0.0
    above: float = 0.0
    degrees: float = math.inf

    @property
    def low(self) -> float:
        return self.value - self.below

    @property
    def high(self) -> float:
        return self.value + self.above

    def __neg__(self) -> "Ranged":
        return Ranged(-self.value, self.above, self.below, self.degrees)

    def shifted(self, by: float) -> "Ranged":
        return replace(self, value=self.value + by)

    def minus(self, other: "Ranged", correlation: float) -> "Ranged":
        def reach(one: float, two: float) -> float:
            squared = (one - two) ** 2 + 2 * (1 - correlation) * one * two
            return math.sqrt(squared) if math.isfinite(one + two) else math.inf

        below, above = reach(self.below, other.above), reach(self.above, other.below)
        return Ranged(self.value - other.value, below, above, min(self.degrees, other.degrees))

    def p(self, null: float) -> float:
        """Under 0.05 exactly when the interval leaves out `null`."""
        reach = self.below if null < self.value else self.above
        if not reach:
            return float(null == self.value)
        return two_sided_p((self.value - null) / reach * critical_value(self.degrees), self.degrees)

    @property
    def detectable(self) -> float:
        """The distance from a null value that would be found four times in five."""
        reaches = [each for each in (self.below, self.above) if math.isfinite(each)] or [math.inf]
        return sum(reaches) / len(reaches) * (1 + POWER_QUANTILE / critical_value(self.degrees))


@dataclass(frozen=True)
class Worsening:
    """|a| - |b|, for the new and the old offset from neutral, given their difference u = a - b and total v = a + b.

    With no total, it is the plain loss `difference`.
    """

    difference: Ranged
    total: Ranged = Ranged(math.inf)

    @property
    def value(self) -> float:
        return _folded(self.difference.value, self.total.value)

    @property
    def bounds(self) -> tuple[float, float]:
        # It is monotone in u for any v, and in v for any u, so its extremes lie at the corners.
        corners = [
            _folded(u, v)
            for u in (self.difference.low, self.difference.high)
            for v in (self.total.low, self.total.high)
        ]
        return min(corners), max(corners)

    @property
    def p(self) -> float:
        """Against no worsening and no improvement."""
        return max(self.difference.p(0), self.total.p(0))

    def p_beyond(self, margin: float) -> float:
        edge = math.copysign(margin, self.difference.value)
        return max(self.difference.p(edge), self.total.p(edge)) if self.value > margin else 1.0

    def detectable(self, margin: float) -> float:
        """Roughly the least worsening that would be shown beyond the margin four times in five."""
        return margin + max(
            self.difference.detectable, self.total.detectable - abs(self.total.value - self.difference.value)
        )


@dataclass(frozen=True)
class Contrast:
    change: Ranged
    """New less old."""

    worsening: Worsening | None
    """None where no direction is better."""

    changed_side: bool
    """Each run's interval lies wholly on its own side of neutral."""


def to_scale(shown: float, unit: str) -> float:
    return shown if unit != "ratio" else math.log(shown) if shown > 0 else -math.inf


def from_scale(value: float, unit: str) -> float | None:
    """None for what is infinite. A difference of ratios comes back as a factor."""
    shown = math.exp(min(value, 700)) if unit == "ratio" and value < math.inf else value
    return shown if math.isfinite(shown) else None


def paired(base: Measure, new: Measure) -> Contrast | None:
    """Of two measures over the same items. None where either has no interval."""
    old, fresh = _span(base.estimate), _span(new.estimate)
    # A run in which every item has one value has no interval, but its difference from another run has.
    old, fresh = old or (fresh and _constant(base)), fresh or (old and _constant(new))
    if old is None or fresh is None:
        return None
    return _contrast(base.estimate, new.estimate, old, fresh, *_correlations(base.sample, new.sample))


def unpaired(base: Estimate, new: Estimate) -> Contrast | None:
    """Of two figures with no items beneath them, at the correlation that gives the widest interval."""
    old, fresh = _span(base), _span(new)
    return None if old is None or fresh is None else _contrast(base, new, old, fresh, -1, -1)


def from_neutral(estimate: Estimate) -> Worsening | None:
    """Against a baseline that is exactly neutral."""
    span = _span(estimate)
    if span is None or estimate.neutral is None:
        return None
    offset = span.shifted(-_neutral(estimate))
    return _worsening(estimate, offset, offset)


def filled_worsening(new: Estimate, base: Estimate | None) -> float | None:
    """At its worst, over the values that the unscored items could have had. None where there are none."""
    if new.value is None or not (filled_figures(new) or (base and filled_figures(base))):
        return None

    def ends(estimate: Estimate) -> list[float]:
        value = math.inf if estimate.value is None else estimate.value
        return [to_scale(end, new.unit) for end in filled_figures(estimate) or (value, value)]

    low, high = ends(new)
    old_low, old_high = ends(base) if base else (_neutral(new),) * 2
    if new.better != "neutral":
        return old_high - low if new.better == "higher" else high - old_low
    neutral = _neutral(base or new)
    nearest = max(0, old_low - neutral, neutral - old_high)
    furthest = max(high - _neutral(new), _neutral(new) - low)
    if base and (span := _span(base)) and span.low < neutral < span.high:
        # The baseline may well be neutral, so its own distance excuses nothing but what did not change.
        return min(furthest, max(high - old_low, old_high - low))
    return furthest - nearest


def against_margins(
    tested: Sequence[tuple[Worsening, float]], *, simultaneous: bool = False
) -> list[Literal["pass", "worse", "cannot tell"]]:
    """Hold each worsening to its margin. They are one family, corrected by Holm's method."""
    each = [worsening.p_beyond(margin) for worsening, margin in tested]
    corrected = each if simultaneous else holm(each)
    return [
        "pass" if worsening.bounds[1] <= margin else "worse" if p < ALPHA else "cannot tell"
        for (worsening, margin), p in zip(tested, corrected, strict=True)
    ]


def _contrast(
    base: Estimate, new: Estimate, old: Ranged, fresh: Ranged, alike: float, opposed: float
) -> Contrast:
    a, b = fresh.shifted(-_neutral(new)), old.shifted(-_neutral(base))
    crossed = new.neutral is not None and (a.high < 0 < b.low or b.high < 0 < a.low)
    change = fresh.minus(old, alike)
    # Each run may have a neutral value of its own, which matters only where nearness to it is what is better.
    u = a.minus(b, alike) if new.better == "neutral" else change
    return Contrast(change, _worsening(new, u, a.minus(-b, opposed)), crossed)


def _worsening(estimate: Estimate, u: Ranged, v: Ranged) -> Worsening | None:
    ways = {"neutral": Worsening(u, v), "lower": Worsening(u), "higher": Worsening(-u)}
    return ways.get(estimate.better)


def _folded(u: float, v: float) -> float:
    return math.copysign(1, u) * math.copysign(1, v) * min(abs(u), abs(v)) + 0.0


def _neutral(estimate: Estimate) -> float:
    return 0.0 if estimate.neutral is None else to_scale(estimate.neutral, estimate.unit)


def _span(estimate: Estimate) -> Ranged | None:
    if estimate.low is None:
        return None
    shown = (estimate.low, estimate.value, estimate.high)
    low, value, high = (math.inf if each is None else to_scale(each, estimate.unit) for each in shown)
    if math.isinf(value):
        # A count of zero is taken as half an item, so that a wholly one-sided model can be tested.
        value = min(max(math.copysign(math.log(2 * estimate.n + 1), value), low), high)
    degrees = max(1, (estimate.clusters or estimate.n) - 1)
    return Ranged(value, value - low, high - value, degrees) if math.isfinite(value) else None


def _constant(measure: Measure) -> Ranged | None:
    estimate = measure.estimate
    if estimate.value is not None and measure.sample.variance <= ROUNDING:
        return Ranged(to_scale(estimate.value, estimate.unit))
    return None


def _correlations(base: Sample, new: Sample) -> tuple[float, float]:
    """Of new with base, and of new with minus base, from the variances of their difference and their sum."""
    if not (base.variance > ROUNDING and new.variance > ROUNDING):
        return 0.0, 0.0
    terms, factors = _side_by_side(base, new)
    split, n = base.terms.shape[1], min(base.effective_clusters, new.effective_clusters)

    def correlation(sign: int) -> float:
        def formula(sums: Numbers) -> Numbers:
            return new.formula(sums[..., split:]) - sign * base.formula(sums[..., :split])

        shared = base.variance + new.variance - Sample(terms, factors, formula).variance
        found = shared / (2 * math.sqrt(base.variance * new.variance))
        if not math.isfinite(found):
            return -1.0
        return min(found, 1) * n / (n + UNRELATED_CLUSTERS) if found > 0 else max(found, -1)

    return correlation(1), correlation(-1)


def _side_by_side(base: Sample, new: Sample) -> tuple[Numbers, Sequence[Sequence[Hashable]]]:
    """Both runs' terms, a row for each item. Zeros stand where only one run has the item."""
    old_labels, new_labels = ([*map(list, (each.ids, *each.factors))] for each in (base, new))
    if len(base) == len(new) and old_labels == new_labels:
        return np.hstack([base.terms, new.terms]), new.factors
    # Rows that nothing names stay apart, and are then paired through their clusters alone.
    named = len(base.ids) and len(new.ids) and not base.factors
    keys = [*base.ids, *new.ids] if named else range(len(base) + len(new))
    rows = numbered(keys)
    split = base.terms.shape[1]
    terms = np.zeros((len(set(keys)), split + new.terms.shape[1]))
    np.add.at(terms[:, :split], rows[: len(base)], base.terms)
    np.add.at(terms[:, split:], rows[len(base) :], new.terms)
    return terms, [[*old, *fresh] for old, fresh in zip(base.factors, new.factors, strict=True)]
