"""Figures that are made of several shares: a gap between two groups, or a judge's rate less its errors.

Each share has its own Wilson interval. The figure's reaches as far as moving them one at a time moves it, added
in squares (Zou and Donner 2008).
"""

import math
from collections.abc import Callable, Hashable, Sequence
from itertools import compress

import numpy as np

from evenhand.stats.intervals import Interval, reaching, share_interval
from evenhand.stats.sample import Numbers, Sample

Formula = Callable[[Numbers], Numbers]


def of_shares(values: Numbers, formula: Formula, factors: Sequence[Sequence[Hashable]]) -> Sample:
    """`values` has a column for each share, and NaN where an item has no part in it. An empty share is 0."""

    def of_sums(sums: Numbers) -> Numbers:
        hits, counts = sums[..., :-1:2], sums[..., 1:-1:2]
        return formula(np.divide(hits, counts, out=np.zeros_like(hits), where=counts > 0))

    terms = np.ones((len(values), 2 * values.shape[1] + 1))
    terms[:, :-1:2], terms[:, 1:-1:2] = np.nan_to_num(values), np.isfinite(values)
    return Sample(terms, factors, of_sums)


def shares_interval(sample: Sample, null: float | None = None) -> Interval:
    sums, moves, degrees = sample.terms.sum(0), [], math.inf
    for at in range(0, len(sums) - 1, 2):
        has = sample.terms[:, at + 1] > 0
        factors = [[*compress(factor, has)] for factor in sample.factors]
        share = Sample(sample.terms[has, at : at + 2], factors, alpha=sample.alpha)
        own = share_interval(share) if has.any() else Interval()
        moved = np.array([sums, sums])
        moved[:, at : at + 2] = [[own.low or 0, 1], [1 if own.high is None else own.high, 1]]
        moves.append(sample.formula(moved) - sample.value)
        if factors and own.low is not None:
            degrees = min(degrees, share.degrees_of_freedom)
    below, above = (math.hypot(*np.maximum(0, sign * np.array(moves)).max(1)) for sign in (-1, 1))
    return reaching(sample.value, below, above, degrees, sample.alpha, null)


def judged_columns(flags: Numbers, labels: Numbers) -> Numbers:
    """Was it flagged? If so, wrongly? If not, wrongly? `labels` is NaN outside the labelled sample."""
    return np.column_stack(
        [flags, np.where(flags == 1, 1 - labels, np.nan), np.where(flags == 0, labels, np.nan)]
    )


def corrected_rate(shares: Numbers) -> Numbers:
    """Prediction-powered inference (Angelopoulos et al. 2023), with the two kinds of error measured apart."""
    flagged, false_alarms, missed = np.moveaxis(shares, -1, 0)
    rate: Numbers = flagged * (1 - false_alarms) + (1 - flagged) * missed
    return rate
