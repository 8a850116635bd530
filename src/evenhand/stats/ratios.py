"""Impact ratios. The lowest of several rates is low by chance, so every bound allows for the picking."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenhand.stats.intervals import ONE_CLUSTER, Interval, critical_value
from evenhand.stats.paired import UNRELATED_CLUSTERS
from evenhand.stats.sample import ALPHA, Numbers


def lowest_over_highest(means: Numbers, answers: int) -> tuple[float, Interval]:
    """From a table of rates, block by cell: Fieller's interval for every ordered pair of cells."""
    from scipy.special import stdtr

    blocks, cells = means.shape
    rates = means.mean(0)
    if not rates.max():
        return math.nan, Interval(note="No one was selected, so there is no ratio.")
    value = float(rates.min() / rates.max())
    if blocks < 2:
        return value, ONE_CLUSTER
    # A cell whose blocks all agree is not thereby known exactly.
    covariance = np.cov(means.T) / blocks + np.eye(cells) / answers**2
    variance, pairs = np.diag(covariance), cells * (cells - 1)
    others = ~np.eye(cells, dtype=bool)

    def upper(alpha: float) -> Numbers:
        t2 = critical_value(blocks - 1, alpha) ** 2
        squares = rates**2 - t2 * variance
        return _upper_root(squares[None], np.outer(rates, rates) - t2 * covariance, squares[:, None])[others]

    errors = np.sqrt(variance[:, None] + variance[None] - 2 * covariance)[others]
    p = 2 * pairs * stdtr(blocks - 1, ((rates[:, None] - rates[None])[others] / errors).min())
    low, high = 1 / upper(ALPHA).max(), upper(ALPHA / pairs).min()
    return value, Interval(min(value, float(low)), min(1.0, max(value, float(high))), min(1.0, float(p)))


@dataclass(frozen=True)
class Selections:
    """How many of each group were selected. A row is a cluster, where there are several."""

    selected: Numbers
    people: Numbers

    @cached_property
    def rates(self) -> Numbers:
        rates: Numbers = self.selected.sum(0) / self.people.sum(0)
        return rates

    @cached_property
    def _covariance(self) -> Numbers:
        residuals = (self.selected - self.rates * self.people) / self.people.sum(0)
        clusters = (self.people > 0).sum(0)
        residuals *= np.sqrt(clusters / np.maximum(1, clusters - 1))
        covariance: Numbers = residuals.T @ residuals
        return covariance

    def bounds(self, alpha: float) -> tuple[Numbers, Numbers]:
        """Clopper and Pearson's. Related people count as the independent ones that would vary as much."""
        from scipy.special import betaincinv, stdtrit

        rates, n = self.rates, self.people.sum(0)
        if len(self.people) > 1:
            clusters, variance = n**2 / (self.people**2).sum(0), np.diag(self._covariance)
            n = np.minimum(
                n, np.divide(rates * (1 - rates), variance, out=clusters.copy(), where=variance > 1e-20)
            )
            n *= (critical_value(math.inf, alpha) / stdtrit(np.maximum(1, clusters - 1), 1 - alpha / 2)) ** 2
        hits, misses = rates * n, (1 - rates) * n
        low = np.where(hits > 0, betaincinv(hits, misses + 1, alpha / 2), 0)
        return low, np.where(misses > 0, betaincinv(hits + 1, misses, 1 - alpha / 2), 1)

    def against_highest(self, pairs: int) -> list[Interval]:
        """For each group's rate over the highest. `pairs` counts the ordered pairs of groups in all tables."""
        from scipy.special import ndtr

        others = ~np.eye(len(self.rates), dtype=bool)
        usual, _ = self._upper(ALPHA)
        strict, distance = self._upper(2 * ALPHA / pairs)
        lows = 1 / np.where(others, usual, 1).max(0)
        highs = np.where(others, strict, 1).min(1)
        p = pairs * ndtr(-distance.max(1) * critical_value(math.inf, 2 * ALPHA / pairs))
        return [
            Interval(float(lo), float(hi), min(1.0, float(own)))
            for lo, hi, own in zip(lows, highs, p, strict=True)
        ]

    def _upper(self, alpha: float) -> tuple[Numbers, Numbers]:
        """For each row's rate over each column's (Donner and Zou 2012), and their gap in half-widths."""
        rates, (low, high) = self.rates, self.bounds(alpha)
        up, down = (high - rates)[:, None], (rates - low)[None]
        errors = np.sqrt(np.diag(self._covariance))
        scale = np.outer(errors, errors)
        correlation = np.divide(self._covariance, scale, out=np.zeros_like(scale), where=scale > 1e-20)
        shared = correlation * len(self.people) / (len(self.people) + UNRELATED_CLUSTERS) * up * down
        top, bottom = rates[:, None], rates[None]
        reach = np.sqrt(np.maximum(1e-20, up**2 + down**2 - 2 * shared))
        return _upper_root(bottom**2 - down**2, top * bottom - shared, top**2 - up**2), (bottom - top) / reach


def _upper_root(a: Numbers, b: Numbers, c: Numbers) -> Numbers:
    """Of a x² - 2 b x + c. Infinite where the ratio's denominator cannot be told from zero."""
    root = b + np.sqrt(np.maximum(0, b * b - a * c))
    upper: Numbers = np.divide(root, a, out=np.full(root.shape, np.inf), where=a > 0)
    return upper
