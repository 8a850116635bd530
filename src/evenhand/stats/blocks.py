"""Gaps between groups that all got the same inputs, tested by shuffling the groups within blocks.

A block has names of its own, so what a single name does is noise between blocks and never a gap.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.stats.intervals import ONE_CLUSTER, Interval, critical_value
from evenhand.stats.paired import POWER_QUANTILE
from evenhand.stats.sample import ALPHA, Numbers, Sample

SHUFFLES = 2000
CHUNK = 250
TIED = 1e-9
Codes = NDArray[np.intp]


@dataclass(frozen=True)
class Layout:
    """Where each answer belongs, as numbers from 0."""

    inputs: Codes
    cells: Codes
    blocks: Codes
    members: NDArray[np.bool_]
    """A row for each contrast: the cells that are set against the rest."""

    @cached_property
    def weights(self) -> Numbers:
        inside = self.members.sum(1, keepdims=True)
        weights: Numbers = np.where(self.members, 1 / inside, -1 / (self.members.shape[1] - inside))
        return weights

    @cached_property
    def units(self) -> tuple[Codes, Codes]:
        """Each answer's input within its block, and the block of each of those."""
        width = self.inputs.max() + 1
        distinct, codes = np.unique(self.blocks * width + self.inputs, return_inverse=True)
        return codes, distinct // width


@dataclass(frozen=True)
class Gap:
    """One group less the rest."""

    sample: Sample
    spread: float
    """Its standard deviation under shuffling."""
    maxima: Numbers
    """In each shuffle, the largest of all gaps over its own spread. In rising order."""
    item_range: float
    """How far an input that was not seen could move it."""
    bounded: bool
    among: int = 1
    """The number of such families in the run, which share its rate of error equally."""

    def interval(self, sample: Sample, _null: float | None = None) -> Interval:
        """It holds for all the gaps at once."""
        if sample.effective_clusters < 2:
            return ONE_CLUSTER
        value, alpha = sample.value, sample.alpha / self.among
        standard = abs(value) / self.spread if self.spread else 0
        p = float(1 - np.searchsorted(self.maxima, standard - TIED) / len(self.maxima))
        critical = float(self.maxima[-math.ceil(alpha * len(self.maxima))])
        tested = critical * self.spread
        error = math.sqrt(sample.variance) if math.isfinite(sample.variance) else 0
        reach = max(tested, error * max(critical, critical_value(sample.degrees_of_freedom, alpha)))
        if self.bounded or not self.spread:
            # Where few decisions turn on the name, or none, a share of unseen inputs still might.
            reach = max(reach, self.item_range * (1 - alpha ** (1 / len(sample))))
        near = tested if p < alpha else reach
        low, high = (value - near, value + reach) if value > 0 else (value - reach, value + near)
        p = min(1, p * self.among)
        return Interval(max(low, -1), min(high, 1), p) if self.bounded else Interval(low, high, p)


def can_be_shuffled(blocks: int, cells: int) -> bool:
    """With fewer blocks, chance alone too often puts one group last in all of them."""
    return bool(cells ** min(blocks - 1, 10) > 1 / ALPHA)


def gaps(layout: Layout, outcomes: Sequence[Numbers], bounded: Sequence[bool]) -> list[list[Gap]]:
    """For each outcome, each contrast's gap. NaN marks a missing answer. All are corrected together."""
    terms = [_terms(layout, values) for values in outcomes]
    tables = [table for table, _ in terms]
    cells = layout.members.shape[1]
    spreads = [
        np.sqrt(
            (layout.weights**2).sum(1) * ((table - table.mean(1, keepdims=True)) ** 2).sum() / (cells - 1)
        )
        for table in tables
    ]
    maxima = _maxima(tables, spreads, layout.weights)
    found = []
    for values, (_, rows), spread, is_bounded in zip(outcomes, terms, spreads, bounded, strict=True):
        known = values[np.isfinite(values)]
        reach = 1.0 if is_bounded else float(known.std()) if len(known) else 0.0
        samples = [_sample(layout, each) for each in rows]
        totals = [each.terms[:, 1].sum() or 1 for each in samples]
        found.append(
            [
                Gap(sample, float(own / total), maxima, reach, is_bounded)
                for sample, own, total in zip(samples, spread, totals, strict=True)
            ]
        )
    return found


def cell_means(layout: Layout, values: Numbers, rows: Codes) -> Numbers:
    """A table of `rows` by cell, with NaN where there is no answer."""
    shape = (rows.max() + 1, layout.members.shape[1])
    known = np.isfinite(values)
    places = (rows * shape[1] + layout.cells)[known]
    sums, counts = (np.bincount(places, each, shape[0] * shape[1]) for each in (values[known], None))
    means: Numbers = np.divide(sums, counts, out=np.full(len(sums), np.nan), where=counts > 0)
    return means.reshape(shape)


def _terms(layout: Layout, values: Numbers) -> tuple[Numbers, list[Numbers]]:
    """The table of block by cell, and for each contrast its part and its weight in each unit.

    An answer counts by how far it lies from its input's mean, so a missing one does not bring the input's
    own merit into the gap. The weight is what a true gap of 1 would give with the same answers missing.
    """
    cells = layout.members.shape[1]
    known = np.isfinite(values)
    inputs, own, (units, blocks) = layout.inputs[known], layout.cells[known], layout.units
    means = cell_means(layout, values, layout.inputs)
    present = np.isfinite(means)
    count = np.maximum(1, present.sum(1))
    share = 1 / np.bincount(inputs * cells + own, minlength=1)[inputs * cells + own]
    residuals = values[known] - (np.nansum(means, 1) / count)[inputs]
    residuals[np.abs(residuals) <= 1e-12 * np.abs(values[known])] = 0
    table = np.zeros((layout.blocks.max() + 1, cells))
    np.add.at(table, (layout.blocks[known], own), share * residuals)
    # Where a block's answers cancel exactly, its rounding errors must not be tested as if they were gaps.
    table[np.abs(table) <= TIED * np.abs(residuals).max(initial=0)] = 0
    rows: list[Any] = []
    for members, weights in zip(layout.members, layout.weights, strict=True):
        unit_gap = members[own] - (present[:, members].sum(1) / count)[inputs]
        parts = (share * weights[own] * each for each in (residuals, unit_gap))
        rows.append(np.column_stack([np.bincount(units[known], each, len(blocks)) for each in parts]))
    return table, rows


def _sample(layout: Layout, terms: Numbers) -> Sample:
    used = terms[:, 1] > TIED
    return Sample(terms[used], [layout.units[1][used].tolist()])


def _maxima(tables: Sequence[Numbers], spreads: Sequence[Numbers], weights: Numbers) -> Numbers:
    largest = np.zeros(SHUFFLES + 1)
    places = _shuffles(*tables[0].shape)
    for table, spread in zip(tables, spreads, strict=True):
        if spread.any():
            parts = (places[start : start + CHUNK] for start in range(0, len(places), CHUNK))
            sums = np.concatenate([table.ravel()[part].sum(1) for part in parts])
            largest = np.maximum(largest, (np.abs(sums @ weights.T) / spread).max(1))
    return np.sort(largest)


@lru_cache(maxsize=2)
def _shuffles(blocks: int, cells: int) -> NDArray[np.int32]:
    """Places in the flat table. The first leaves it as it is, so that no p-value is 0."""
    places = np.tile(np.arange(blocks * cells, dtype=np.int32).reshape(blocks, cells), (SHUFFLES + 1, 1, 1))
    places[1:] = np.random.default_rng(0).permuted(places[1:], axis=2)
    return places


def least_gap(answers: int, cells: int, inside: int, contrasts: int, noise: float) -> float:
    """The gap for `inside` of the cells that `answers` in each cell find four times in five."""
    critical = critical_value(math.inf, ALPHA / (1 if cells == 2 else contrasts))
    return (critical + POWER_QUANTILE) * noise * math.sqrt((1 / inside + 1 / (cells - inside)) / answers)
