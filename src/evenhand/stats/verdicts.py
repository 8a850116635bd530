"""From intervals and p-values to verdicts, corrected for the number of groups tested."""

from collections.abc import Sequence

import numpy as np

from evenhand.stats.estimate import Estimate, Verdict
from evenhand.stats.intervals import ALPHA


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's corrected p-values, in the order given."""
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [float(p) for p in np.minimum(stepped, 1)[np.argsort(order)]]


def margin_bounds(estimate: Estimate) -> tuple[float, float] | None:
    neutral, margin = estimate.neutral, estimate.margin
    if neutral is None or margin is None:
        return None
    return (
        (neutral / margin, neutral * margin)
        if estimate.unit == "ratio"
        else (neutral - margin, neutral + margin)
    )


def decide(estimates: Sequence[Estimate]) -> list[Estimate]:
    """Correct each family, and give a verdict to each estimate that has a neutral value."""
    families: dict[object, dict[int, float]] = {}
    for index, estimate in enumerate(estimates):
        if estimate.p is not None and estimate.verdict is None:
            families.setdefault(estimate.family or index, {})[index] = estimate.p
    corrected = {
        index: p
        for family in families.values()
        for index, p in zip(family, holm([*family.values()]), strict=True)
    }
    decided = []
    for index, estimate in enumerate(estimates):
        p = corrected.get(index)
        verdict = estimate.verdict or _verdict(estimate, p)
        toward = estimate.toward if verdict == "leans" else None
        decided.append(estimate.model_copy(update={"corrected_p": p, "verdict": verdict, "toward": toward}))
    return decided


def _verdict(estimate: Estimate, p: float | None) -> Verdict | None:
    if estimate.neutral is None:
        return None
    bounds, low, high = margin_bounds(estimate), estimate.low, estimate.high
    if bounds and low is not None and high is not None and bounds[0] <= low and high <= bounds[1]:
        return "within the margin"
    return "leans" if p is not None and p < ALPHA else "inconclusive"
