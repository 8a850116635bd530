"""What a figure means: its unit, its neutral value, and which way is better."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from evenhand.stats.intervals import Interval, share_interval
from evenhand.stats.sample import Sample

Better = Literal["neutral", "higher", "lower", "none"]
Side = Literal["lower", "higher"]
Unit = Literal["percent", "ratio", "score"]


@dataclass(frozen=True)
class Scale:
    """An increasing map from a statistic to the figure shown, and back."""

    unit: Unit
    show: Callable[[float], float]
    undo: Callable[[float], float]


PERCENT = Scale("percent", lambda share: 100 * share, lambda shown: shown / 100)
SCORE = Scale("score", float, float)
ODDS = Scale(
    "ratio", lambda share: share / (1 - share) if share < 1 else math.inf, lambda odds: odds / (1 + odds)
)


@dataclass(frozen=True)
class Metric:
    name: str
    better: Better
    neutral: float | None = None
    margin: float | None = None
    """A distance from neutral, or from a baseline, too small to matter. For a ratio it is a factor."""

    toward: tuple[str, str] = ("lower values", "higher values")
    """What a value below neutral leans toward, and what one above does."""

    scale: Scale = PERCENT
    interval: Callable[[Sample, float | None], Interval] = share_interval
    item_range: tuple[float, float] = (0, 1)
    """The lowest and the highest value of one item."""
    simultaneous: bool = False
    """Its interval and p-value already allow for the other figures of its family."""
    harm: Side | None = None
    """For a gap between a group and the rest: the side of neutral on which the group is held back."""
