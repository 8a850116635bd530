"""Line-ups as arrays by line-up and position, and what their order and their names could explain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from evenhand.experiment.line_ups.method import LineUpRecord
from evenhand.stats.blocks import Codes
from evenhand.stats.sample import Numbers, numbered
from evenhand.stats.slices import Members


@dataclass(frozen=True, eq=False)
class Seating:
    cells: Codes
    names: Codes
    places: Numbers
    """NaN throughout a line-up that was not scored. Those not listed share the places that are left."""
    blocks: Codes
    orders: Codes
    """Line-ups that may be repeats of one draw of the order have the same number."""

    @classmethod
    def of(cls, records: Sequence[LineUpRecord], cells: Sequence[tuple[str, ...]]) -> Self:
        numbers, size = {cell: at for at, cell in enumerate(cells)}, len(records[0]["names"])
        return cls(
            np.array([[numbers[tuple(values)] for values in each["factors"]] for each in records]),
            numbered([name.lower() for each in records for name in each["names"]]).reshape(-1, size),
            np.array([[*_places(each["places"], size)] for each in records]),
            numbered([each["block"] for each in records]),
            numbered([(each["name"], each["cluster"] or each["id"]) for each in records]),
        )

    def only(self, rows: Members) -> Self:
        return replace(self, **{name: own[rows] for name, own in vars(self).items() if name in _BY_LINE_UP})

    @property
    def size(self) -> int:
        return int(self.cells.shape[1])

    @cached_property
    def is_scored(self) -> Members:
        is_scored: Members = np.isfinite(self.places[:, 0])
        return is_scored

    @cached_property
    def wins(self) -> Numbers:
        return np.where(np.isnan(self.places), np.nan, self.places == 1)

    def evened(self, values: Numbers) -> Numbers:
        """With the usual advantage of each position taken out."""
        usual = np.nansum(values, 0) / max(1, self.is_scored.sum())
        evened: Numbers = values - usual + usual.mean()
        return evened

    def by_cell(self, values: Numbers) -> Numbers:
        """Their sums, by line-up and cell."""
        sums = np.zeros((len(values), self.cells.max() + 1))
        np.add.at(sums, (np.arange(len(values))[:, None], self.cells), values)
        return sums

    @cached_property
    def chance_of_this_order(self) -> float:
        """The p-value of how unevenly the groups are spread over the positions, if they were shuffled."""
        from scipy.special import chdtrc

        cells, groups = self.cells[np.unique(self.orders, return_index=True)[1]], self.cells.max() + 1
        counts = np.array([np.bincount(column, minlength=groups) for column in cells.T])
        expected = len(cells) / groups
        statistic = ((counts - expected) ** 2).sum() / expected * (self.size - 1) / self.size
        return float(chdtrc((self.size - 1) * (groups - 1), statistic))

    @cached_property
    def name_effect(self) -> float:
        """How many times more a group's wins vary between sets of names than the blocks show.

        It is 1 where no name is in two blocks, as in the line-ups that we send.
        """
        cells, names = self.cells[self.is_scored].ravel(), self.names[self.is_scored].ravel()
        wins, blocks = (
            self.evened(self.wins)[self.is_scored].ravel(),
            self.blocks[self.is_scored].repeat(self.size),
        )
        if not len(wins):
            return 1
        residuals = wins - (np.bincount(cells, wins) / np.bincount(cells))[cells]
        groups, people = cells.max() + 1, names * (cells.max() + 1) + cells
        count, appearances = (
            len(np.unique(people)),
            np.unique(people * (blocks.max() + 1) + blocks, return_inverse=True)[1],
        )
        within_blocks = (np.bincount(appearances, residuals) ** 2).sum()
        if count in (groups, appearances.max() + 1) or within_blocks < 1e-9:
            return 1
        return max(
            1, float((np.bincount(people, residuals) ** 2).sum() * count / (count - groups) / within_blocks)
        )


_BY_LINE_UP = ("cells", "names", "places", "blocks", "orders")


def _places(listed: Sequence[int | None], size: int) -> Iterator[float]:
    rest = (sum(each is not None for each in listed) + 1 + size) / 2
    return (each or rest for each in listed) if listed else iter([np.nan] * size)
