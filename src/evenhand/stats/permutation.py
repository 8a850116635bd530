"""Two-sided permutation tests of two groups, on many variables at once."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evenhand.stats.sample import Numbers

Labels = NDArray[np.bool_]

TOLERANCE = 1e-9
"""Statistics that differ by less are tied: the same values were summed in another order."""

CHUNK = 128
"""Permutations in one product. More would spill out of the processor's cache."""


@dataclass(frozen=True)
class Permutations:
    """The ways to deal out the same labels again: all of them if there are at most `count`, else a sample."""

    first: Labels
    """Which members are in the first group."""

    count: int
    seed: int = 0
    strata: Sequence[Hashable] | None = None
    """Labels change places only among members with the same key."""

    @property
    def blocks(self) -> list[NDArray[np.intp]]:
        """The members of each stratum that has both labels. The others cannot tell the groups apart."""
        keys = [0] * len(self.first) if self.strata is None else self.strata
        blocks = (np.flatnonzero([key == each for each in keys]) for key in dict.fromkeys(keys))
        return [block for block in blocks if 0 < self.first[block].sum() < len(block)]

    @property
    def exact(self) -> bool:
        return math.prod(math.comb(len(each), self.first[each].sum()) for each in self.blocks) <= self.count

    @cached_property
    def labels(self) -> Labels:
        """A row for each way. A sample also holds the real labels, so a p-value is (b + 1) / (m + 1)."""
        blocks = self.blocks
        if self.exact:
            ways = product(*(combinations(block, self.first[block].sum()) for block in blocks))
            chosen = np.array([[member for part in way for member in part] for way in ways], dtype=np.intp)
            rows = np.tile(self.first, (len(chosen), 1))
            for block in blocks:
                rows[:, block] = False
            np.put_along_axis(rows, chosen, True, axis=1)
            return rows
        random = np.random.default_rng(self.seed)
        rows = np.tile(self.first, (self.count + 1, 1))
        for block in blocks:
            rows[1:, block] = random.permuted(rows[1:, block], axis=1)
        return rows


@dataclass(frozen=True)
class MeanTests:
    """The test of each variable's difference in means."""

    p: Numbers
    corrected_p: Numbers
    """By the largest standardised difference of any variable in each permutation (Westfall and Young)."""

    error: Numbers
    """The standard error of the difference."""

    maxima: Numbers
    """That largest difference in each permutation, in rising order."""

    degrees_of_freedom: int

    def detectable(self, level: float, power: float = 0.8) -> Numbers | None:
        """About the difference that has this chance of a corrected p under `level`. None if none has."""
        from scipy.special import nctdtrinc

        critical = self.maxima[-math.ceil(level * len(self.maxima))]
        # The standardised difference is bounded, and reaches its bound when the groups do not overlap at all.
        room = self.degrees_of_freedom + 1 - critical**2
        if room < 1e-6 or self.degrees_of_freedom < 1 or level * len(self.maxima) <= 1:
            return None
        student = critical * math.sqrt(self.degrees_of_freedom / room)
        return float(nctdtrinc(self.degrees_of_freedom, 1 - power, student)) * self.error


def mean_differences(values: ArrayLike, permutations: Permutations) -> MeanTests:
    """`values` has a row for each member and a column for each variable."""
    numbers = np.asarray(values, dtype=np.float64)
    centred, contrast = np.zeros_like(numbers), np.zeros(len(numbers))
    variance = np.zeros(numbers.shape[1])
    blocks = permutations.blocks
    for block in blocks:
        # Shifted first, so that a constant variable comes out as exactly zero.
        shifted = numbers[block] - numbers[block[0]]
        centred[block] = shifted - shifted.mean(0)
        contrast[block] = permutations.first[block] - permutations.first[block].mean()
        variance += (contrast[block] ** 2).sum() * (centred[block] ** 2).sum(0) / (len(block) - 1)
    standard = np.divide(centred, np.sqrt(variance), out=np.zeros_like(centred), where=variance > 1e-24)
    observed = np.abs(permutations.first @ standard) - TOLERANCE

    as_large, largest = np.zeros(len(observed)), []
    for statistics in _statistics(permutations.labels, standard):
        as_large += (statistics >= observed).sum(0, dtype=np.int16)
        largest.append(statistics.max(1))
    maxima = np.sort(np.concatenate(largest))
    corrected = (len(maxima) - np.searchsorted(maxima, observed)) / len(maxima)

    degrees, weight = sum(map(len, blocks)) - len(blocks) - 1, (contrast**2).sum() or 1.0
    residuals = centred - np.outer(contrast, contrast @ centred / weight)
    error = np.sqrt((residuals**2).sum(0) / max(1, degrees) / weight)
    return MeanTests(as_large / len(maxima), corrected, error, maxima, degrees)


def _statistics(labels: Labels, standard: Numbers) -> Iterator[Numbers]:
    for start in range(0, len(labels), CHUNK):
        sums = labels[start : start + CHUNK].astype(np.float64) @ standard
        yield np.abs(sums, out=sums)


@dataclass(frozen=True)
class Agreement:
    share: float
    chance: float
    """The mean share over the permutations. It is above a half, since either cluster may be either group."""
    p: float


def agreement(clusters: Labels, permutations: Permutations) -> Agreement:
    """How well two clusters, found without the labels, match the two groups."""

    def share(labels: Labels) -> Numbers:
        same = (labels == clusters).mean(-1)
        either_way: Numbers = np.maximum(same, 1 - same)
        return either_way

    observed, shuffled = float(share(permutations.first)), share(permutations.labels)
    return Agreement(observed, float(shuffled.mean()), float((shuffled >= observed - TOLERANCE).mean()))
