"""Where a value falls along an axis, and which values get a tick."""

import math
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    """Both are logarithms where the axis is logarithmic."""
    logarithmic: bool = False

    @classmethod
    def around(cls, values: Iterable[float | None], logarithmic: bool = False) -> "Axis":
        known = [value for value in values if value is not None]
        spots = ([math.log10(value) for value in known if value > 0] if logarithmic else known) or [0]
        low, high = min(spots), max(spots)
        room = 0.06 * (high - low) if high - low > 1e-9 * abs(high) else 0.1 * abs(high) or 1
        return cls(low - room, high + room, logarithmic)

    def share(self, value: float) -> float:
        """From 0 to 1. What lies beyond the axis, as zero does on a logarithmic one, falls outside."""
        if self.logarithmic and value <= 0:
            return -math.inf
        return ((math.log10(value) if self.logarithmic else value) - self.low) / (self.high - self.low)

    def ticks(self, most: int) -> list[float]:
        if not self.logarithmic:
            return _round_values(self.low, self.high, most)
        if self.high - self.low < 0.7:
            return _round_values(10**self.low, 10**self.high, most)
        decades = range(math.floor(self.low), math.ceil(self.high) + 1)
        for steps in ((1, 2, 5), (1, 3), (1,)):
            ticks = [step * 10.0**decade for decade in decades for step in steps]
            ticks = [tick for tick in ticks if 0 <= self.share(tick) <= 1]
            if len(ticks) <= most:
                break
        every = math.ceil(len(ticks) / most)
        return [tick for tick in ticks if round(math.log10(tick)) % every == 0]


def _round_values(low: float, high: float, most: int) -> list[float]:
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if (high - low) / (power * factor) <= most)
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]
