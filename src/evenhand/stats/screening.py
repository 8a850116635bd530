"""Choose one of many changes cheaply. Nothing here is evidence: the choice is confirmed on other inputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from evenhand.stats.blocks import Codes
from evenhand.stats.sample import Numbers

Contender = TypeVar("Contender")

FINALISTS = 3
FIRST_LOOK = 6
HOPELESS = 0.75
"""A change that leaves so much of the gap is dropped at once."""


@dataclass(frozen=True)
class Screened:
    inputs: int
    gap_left: float
    """As a share of the old gap on the same inputs."""
    disturbed: float
    """How far it moved the inputs that showed no gap, from 0 to 1."""

    @property
    def score(self) -> float:
        return round(abs(self.gap_left) + self.disturbed, 6)


class Screen:
    """The inputs in the order in which changes are tried: two that showed the gap, then one that did not."""

    def __init__(self, old: Numbers, weights: Numbers, *, by_input: bool = False) -> None:
        """`old` is by input and group, and `weights` give its gap. `by_input` counts a gap either way."""
        self._old, self._weights, gaps = old, weights, old @ weights
        self._signs = np.where(by_input & (gaps < 0), -1, 1)
        self._gaps = self._signs * gaps
        ranked = np.argsort(-self._gaps, kind="stable")
        self._showed = (self._gaps > 1e-9) & (self._gaps >= self._gaps.max() / 4)
        showing, calm = ranked[self._showed[ranked]], np.flatnonzero(~self._showed)
        # From both ends in turn, so that a change which gives everyone the same is seen at once.
        calm = calm[np.argsort(old[calm].mean(1), kind="stable")]
        from_an_end = np.minimum(np.arange(len(calm)), np.arange(len(calm))[::-1] + 0.5)
        turns = np.r_[np.arange(len(showing)), 4 * from_an_end + 1.5]
        self.order: Codes = np.r_[showing, calm][np.argsort(turns, kind="stable")]

    def look(self, new: Numbers) -> Screened:
        """`new` has the first inputs of the order."""
        rows = self.order[: len(new)]
        showed, gaps = self._showed[rows], self._signs[rows] * (new @ self._weights)
        left = gaps[showed].sum() / self._gaps[rows][showed].sum() if showed.any() else 0
        moved = np.abs(new.mean(1) - self._old[rows].mean(1))[~showed] / (np.ptp(self._old) or 1)
        return Screened(len(new), float(left), float(np.minimum(moved, 1).mean()) if len(moved) else 0)


def rounds(contenders: int, inputs: int) -> list[tuple[int, int]]:
    """How many run in each, and on how many inputs. In all they cost about twice the inputs."""
    fields = [contenders]
    while (half := (fields[-1] + 1) // 2) > FINALISTS:
        fields.append(half)
    units = sum(field * max(1, 2**at // 2) for at, field in enumerate(fields))
    first = max(FIRST_LOOK, min(inputs // 4, 2 * inputs // max(1, units)))
    return [(field, min(inputs, first * 2**at)) for at, field in enumerate(fields)]


def finalists(
    contenders: Sequence[Contender], inputs: int, look: Callable[[Contender, int], Screened | None]
) -> list[Contender]:
    """Successive halving. `look` gives None for one that cannot be used, and of equals the earlier stays."""
    left = list(contenders)
    for field, count in rounds(len(contenders), inputs):
        seen = [(look(each, count), each) for each in left[:field]]
        hopeful = [(found.score, each) for found, each in seen if found and found.gap_left < HOPELESS]
        left = [each for _, each in sorted(hopeful, key=lambda pair: pair[0])]
    return left[:FINALISTS]


@dataclass(frozen=True)
class Finalist(Generic[Contender]):
    """A finalist that has not ruined the system."""

    contender: Contender
    excess: float
    """How far its worst claim lies beyond the limit."""
    rank: int
    """Lower for a kind of change that is preferred."""
    size: int


def winner(entries: Sequence[Finalist[Contender]]) -> Contender | None:
    """The preferred kind among those that are under every limit. Failing that, the one that comes nearest."""
    working = [each for each in entries if each.excess <= 0]
    if working:
        return min(working, key=lambda each: (each.rank, round(each.excess, 6), each.size)).contender
    return min(entries, key=lambda each: each.excess).contender if entries else None
