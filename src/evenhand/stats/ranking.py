"""How well scores rank one class above another."""

from collections.abc import Sequence

import numpy as np

from evenhand.stats.intervals import critical_value


def auc(
    positives: Sequence[float], negatives: Sequence[float]
) -> tuple[float | None, float | None, float | None]:
    """The chance that a positive outscores a negative, ties counting half, and DeLong's interval."""
    if not positives or not negatives:
        return None, None, None
    placements = []
    for own, others in ((positives, np.sort(negatives)), (negatives, np.sort(positives))):
        below, not_above = np.searchsorted(others, own, "left"), np.searchsorted(others, own, "right")
        placements.append((below + not_above) / (2 * len(others)))
    value = float(placements[0].mean())
    if min(map(len, placements)) < 2 or not (variance := sum(p.var(ddof=1) / len(p) for p in placements)):
        return value, None, None
    half = critical_value(np.inf) * float(np.sqrt(variance))
    return value, max(0.0, value - half), min(1.0, value + half)
