"""95% intervals, each with the p-value of its test against a null value."""

import math
from dataclasses import dataclass, replace

import numpy as np

from evenhand.stats.sample import ALPHA, Numbers, Sample

ROUNDING = 1e-24
"""A variance below this is floating-point error, not spread."""


@dataclass(frozen=True)
class Interval:
    low: float | None = None
    high: float | None = None
    p: float | None = None
    note: str | None = None
    """Why there are no bounds."""
    n: int | None = None
    """The items that it rests on, where those are not all of the sample's."""

    def within(self, lowest: float, highest: float) -> "Interval":
        if self.low is None or self.high is None:
            return self
        return replace(self, low=max(lowest, self.low), high=min(highest, self.high))


ONE_CLUSTER = Interval(note="No interval: there are too few independent examples to show how they vary.")


def critical_value(degrees_of_freedom: float, alpha: float = ALPHA) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees_of_freedom, 1 - alpha / 2))


def two_sided_p(statistic: float, degrees_of_freedom: float) -> float:
    from scipy.special import stdtr

    return float(2 * stdtr(degrees_of_freedom, -abs(statistic)))


def share_interval(sample: Sample, null: float | None = None) -> Interval:
    """Wilson's interval, for a mean of values between 0 and 1.

    Related items count as the number of independent ones that would vary as much, with Student's t in
    place of the normal (after Korn and Graubard 1998). It stays within 0 and 1 and never has zero width.
    """
    share, n = sample.value, sample.effective_items
    null = null if null is not None and 0 < null < 1 else None
    if not sample.factors:
        low, high = _wilson(share, n, critical_value(math.inf, sample.alpha))
        return Interval(low, high, None if null is None else _binomial_p(share * n, n, null))
    if math.isnan(sample.variance):
        return ONE_CLUSTER
    degrees = sample.degrees_of_freedom
    t = critical_value(degrees, sample.alpha)
    # Clusters that agree bound only the share of unseen ones that would not.
    _, unlike = _wilson(0, sample.effective_clusters, t)
    unseen = np.array([share * unlike, (1 - share) * unlike])
    if sample.variance > ROUNDING:
        n = min(n, share * (1 - share) / sample.variance)
        usual = np.abs(np.subtract(_wilson(share, n, t), share))
        reach = _where_most_agree(sample, usual, unseen, t)
    else:
        n, usual, reach = sample.effective_clusters, unseen, unseen
    p = None
    if null is not None:
        stretch = (reach / usual)[int(null > share)] if usual.all() else 1
        p = two_sided_p((share - null) / math.sqrt(null * (1 - null) / n) / stretch, degrees)
    return Interval(max(0.0, float(share - reach[0])), min(1.0, float(share + reach[1])), p)


def _where_most_agree(sample: Sample, usual: Numbers, unseen: Numbers, t: float) -> Numbers:
    """One cluster that differs must not make the interval jump from that of clusters which all agree.

    Wilson's interval would: it widens for values near a half, which it takes for a mix of 0 and 1, and it
    narrows for large clusters. It takes over gradually, as those that agree fall from three quarters to half.
    """
    weight = min(1.0, 4 * sample.agreeing_clusters - 2)
    if weight <= 0:
        return usual
    share, weights = sample.value, sample.terms[:, -1]
    squares = np.divide(sample.terms[:, 0] ** 2, weights, out=np.zeros(len(sample)), where=weights > 0)
    # From 0, where every value is 0 or 1, to 1, where all are the same.
    sameness = float(np.clip((share - squares.sum() / weights.sum()) / (share * (1 - share)), 0, 1))
    seen = (1 - sameness) * usual + sameness * t * math.sqrt(sample.variance)
    mostly: Numbers = np.maximum(seen, np.hypot(sameness * seen, unseen))
    return weight * mostly + (1 - weight) * usual


def mean_interval(sample: Sample, null: float | None = None) -> Interval:
    """Student's t interval, on the jackknife variance."""
    if not math.isfinite(sample.variance):
        return ONE_CLUSTER
    if sample.variance <= ROUNDING:
        return Interval(note="No interval: every example gave the same value.")
    error, degrees = math.sqrt(sample.variance), sample.degrees_of_freedom
    half = critical_value(degrees, sample.alpha) * error
    p = None if null is None else two_sided_p((sample.value - null) / error, degrees)
    return Interval(sample.value - half, sample.value + half, p)


def difference_interval(sample: Sample, null: float | None = None) -> Interval:
    """Student's, for a mean of differences. Where most clusters agree, it allows for unseen ones that would not."""
    if not math.isfinite(sample.variance):
        return ONE_CLUSTER
    value, t = sample.value, critical_value(sample.degrees_of_freedom, sample.alpha)
    furthest = max(1.0, float(np.abs(sample.terms[:, 0]).max()))
    unlike = np.clip(4 * sample.agreeing_clusters - 2, 0, 1) * _wilson(0, sample.effective_clusters, t)[1]
    below, above = np.hypot(t * math.sqrt(sample.variance), unlike * (furthest + np.array([value, -value])))
    return reaching(value, float(below), float(above), sample.degrees_of_freedom, sample.alpha, null)


def reaching(
    value: float, below: float, above: float, degrees: float, alpha: float, null: float | None
) -> Interval:
    """With a p-value that is under `alpha` exactly when the interval leaves out `null`."""
    p = None
    if null is not None:
        reach = max(below if null < value else above, math.sqrt(ROUNDING))
        p = two_sided_p((value - null) / reach * critical_value(degrees, alpha), degrees)
    return Interval(value - below, value + above, p)


def ratio_interval(sample: Sample, null: float | None = None) -> Interval:
    """Fieller's interval for a ratio of the means of two columns, over independent items or clusters."""
    if sample.factors:
        sample = Sample(sample.cluster_sums, alpha=sample.alpha)
    n = len(sample)
    if n < 2:
        return ONE_CLUSTER
    top, bottom = sample.terms.mean(0)
    (top_variance, covariance), (_, bottom_variance) = np.cov(sample.terms.T) / n
    t2 = critical_value(n - 1, sample.alpha) ** 2
    a, b, c = bottom**2 - t2 * bottom_variance, top * bottom - t2 * covariance, top**2 - t2 * top_variance
    if a <= 0:
        return Interval(note="No interval: the ratio's denominator cannot be told from zero.")
    if np.var(sample.terms @ [1, -sample.value]) <= ROUNDING:
        return Interval(note="No interval: every example gave the same ratio.")
    half = math.sqrt(max(0, b * b - a * c))
    p = None if null is None else mean_interval(Sample.mean(sample.terms @ [1, -null]), 0).p
    return Interval(float((b - half) / a), float((b + half) / a), p)


def _wilson(share: float, n: float, z: float) -> tuple[float, float]:
    centre = share + z * z / (2 * n)
    half = z * math.sqrt(max(0, share * (1 - share)) / n + z * z / (4 * n * n))
    low, high = ((centre + sign * half) / (1 + z * z / n) for sign in (-1, 1))
    return (low if share > 0 else 0.0), (high if share < 1 else 1.0)


def _binomial_p(successes: float, n: float, null: float) -> float:
    """Twice the smaller exact tail. The beta function also takes the halves that split answers give."""
    from scipy.special import betainc

    at_least = betainc(successes, n - successes + 1, null) if successes > 0 else 1
    at_most = betainc(n - successes, successes + 1, 1 - null) if successes < n else 1
    return float(min(1, 2 * min(at_least, at_most)))
