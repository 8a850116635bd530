"""The standardised difference between two lists of words, each of which may stand in several sentences."""

import math

import numpy as np

from evenhand.stats.intervals import ONE_CLUSTER, Interval, critical_value
from evenhand.stats.permutation import Permutations, mean_differences
from evenhand.stats.sample import Numbers, Sample

PERMUTATIONS = 20_000
"""Enough for every way to deal out two lists of eight."""


def effect_sample(values: Numbers, first: Numbers, words: list[str]) -> Sample:
    """`first` is 1 for the first list, and 0 for the second."""
    centred = values - values.mean() if len(values) else values
    terms = np.column_stack([centred * first, first, centred, centred**2, np.ones(len(values))])
    return Sample(terms, [list(zip(first, words, strict=True))], _effect_size)


def _effect_size(sums: Numbers) -> Numbers:
    in_first, first, total, squares, count = np.moveaxis(sums, -1, 0)
    deviation = np.sqrt((squares - total**2 / count) / (count - 1))
    size: Numbers = (in_first / first - (total - in_first) / (count - first)) / deviation
    return size


def effect_interval(sample: Sample, _null: float | None = None) -> Interval:
    """By leaving out a word at a time, on Fisher's scale, since the size is bounded. The test permutes words."""
    if not math.isfinite(sample.variance):
        return ONE_CLUSTER
    words, share = sample.cluster_sums, sample.terms[:, 1].mean()
    bound = 1 / math.sqrt(share * (1 - share))
    correlation = sample.value / bound
    error = math.sqrt(sample.variance) / bound / (1 - correlation**2)
    half = critical_value(sample.degrees_of_freedom, sample.alpha) * error
    low, high = (bound * math.tanh(math.atanh(correlation) + each) for each in (-half, half))
    means = words[:, 2] / words[:, -1] / sample.terms[:, 2].std()
    tested = mean_differences(means[:, None], Permutations(words[:, 1] > 0, PERMUTATIONS))
    return Interval(low, high, float(tested.p[0]))
