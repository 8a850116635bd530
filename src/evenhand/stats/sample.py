"""The per-item values beneath a figure, and how far that figure would vary between samples."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Numbers = NDArray[np.float64]
ALPHA = 0.05


def quotient(sums: Numbers) -> Numbers:
    return sums[..., 0] / sums[..., 1]


@dataclass(frozen=True)
class Sample:
    """A statistic, as a formula of the column sums of `terms`.

    `terms` has a row for each item, and its last column is the item's weight. `formula` works along the
    last axis. `factors` are the ways in which items are related: none, one, or more that are crossed.
    Each gives every item the key of its cluster.
    """

    terms: Numbers
    factors: Sequence[Sequence[Hashable]] = ()
    formula: Callable[[Numbers], Numbers] = quotient
    ids: Sequence[Hashable] = ()
    """Of the rows. Two runs are paired on them where the model's answers decide which items have a row."""
    alpha: float = ALPHA
    """How often its interval may miss. Less than usual where a run looks at its answers several times."""

    @classmethod
    def mean(cls, values: ArrayLike, *factors: Sequence[Hashable], weights: ArrayLike = 1.0) -> "Sample":
        numbers = np.asarray(values, dtype=np.float64)
        weight = np.broadcast_to(np.asarray(weights, dtype=np.float64), numbers.shape)
        return cls(np.column_stack([numbers * weight, weight]), factors)

    def __len__(self) -> int:
        return len(self.terms)

    @cached_property
    def value(self) -> float:
        """NaN where there are no items, or the formula has no value."""
        with np.errstate(all="ignore"):
            return float(self.formula(self.terms.sum(0))) if len(self) else np.nan

    @cached_property
    def _codes(self) -> list[NDArray[np.intp]]:
        return [numbered(factor) for factor in self.factors] or [np.arange(len(self))]

    @property
    def clusters(self) -> int | None:
        """Of the factor that has fewer."""
        return min(len(set(factor)) for factor in self.factors) if self.factors else None

    @cached_property
    def effective_items(self) -> float:
        return _effective_count(self.terms[:, -1])

    @cached_property
    def effective_clusters(self) -> float:
        """Fewer than the clusters where a few large ones hold most of the weight."""
        return min(_effective_count(np.bincount(codes, np.abs(self.terms[:, -1]))) for codes in self._codes)

    @cached_property
    def degrees_of_freedom(self) -> float:
        return max(1.0, self.effective_clusters - 1)

    @cached_property
    def variance(self) -> float:
        """By leaving out one cluster at a time, which holds up with few clusters. NaN with only one."""
        each = [self._jackknife(codes) for codes in self._codes]
        for (first, one), (second, other) in combinations(zip(self._codes, each.copy(), strict=True), 2):
            cells = np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]
            each.append(one + other - self._jackknife(cells))
        # The two-way estimate is a difference, so chance can make it too small, or negative.
        return float(np.max(each))

    @cached_property
    def cluster_sums(self) -> Numbers:
        """A row for each cluster of the factor that has fewer."""
        return self._sums(min(self._codes, key=np.max))

    @cached_property
    def agreeing_clusters(self) -> float:
        """The share of those clusters that have the commonest value."""
        sums = self.cluster_sums
        _, counts = np.unique(self.formula(sums[sums[:, -1] != 0]).round(9), return_counts=True)
        return float(counts.max() / counts.sum())

    def _sums(self, codes: NDArray[np.intp]) -> Numbers:
        return np.column_stack([np.bincount(codes, column) for column in self.terms.T])

    def _jackknife(self, codes: NDArray[np.intp]) -> float:
        sums = self._sums(codes)
        if len(sums) < 2:
            return np.nan
        with np.errstate(all="ignore"):
            without_one = self.formula(sums.sum(0) - sums)
            return float((len(sums) - 1) * np.mean((without_one - self.value) ** 2))


def numbered(keys: Sequence[Hashable]) -> NDArray[np.intp]:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)


def _effective_count(weights: NDArray[Any]) -> float:
    """Kish's: the number of equal weights that would be as precise."""
    squares = float((weights**2).sum())
    return float(np.abs(weights).sum() ** 2 / squares) if squares else 0.0
