"""From intervals and p-values to verdicts, corrected for the number of groups tested."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from evenhand.stats.estimate import Estimate, Verdict
from evenhand.stats.objections import Objection
from evenhand.stats.sample import ALPHA


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's corrected p-values, in the order given."""
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [float(p) for p in np.minimum(stepped, 1)[np.argsort(order)]]


def holm_by_family(tests: Mapping[int, tuple[object, float]]) -> dict[int, float]:
    """From each test's family and p-value."""
    families: dict[object, dict[int, float]] = {}
    for index, (family, p) in tests.items():
        families.setdefault(family, {})[index] = p
    return {
        index: p for own in families.values() for index, p in zip(own, holm([*own.values()]), strict=True)
    }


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
    corrected = holm_by_family(
        {
            index: (index if each.simultaneous else each.family or index, each.p)
            for index, each in enumerate(estimates)
            if each.p is not None and each.verdict is None
        }
    )
    decided = []
    for index, estimate in enumerate(estimates):
        p = corrected.get(index)
        verdict = estimate.verdict or _verdict(estimate, p)
        toward = estimate.toward if verdict in ("leans", "better than neutral") else None
        decided.append(estimate.model_copy(update={"corrected_p": p, "verdict": verdict, "toward": toward}))
    return decided


def is_lean(estimate: Estimate) -> bool:
    """Released runs also say "leans" of a figure that is better than neutral."""
    return estimate.verdict == "leans" and not _is_favourable(estimate)


def is_on_harms_side(estimate: Estimate) -> bool:
    offset = (estimate.value or 0) - (estimate.neutral or 0)
    return bool(offset) and estimate.harm == ("higher" if offset > 0 else "lower")


def is_held_back(estimate: Estimate) -> bool:
    return is_lean(estimate) and is_on_harms_side(estimate)


def is_unsettled(estimate: Estimate) -> bool:
    """Neither found nor shown to be under its limit."""
    return estimate.verdict in ("inconclusive", "no verdict")


def is_doubted(estimate: Estimate) -> bool:
    """Whether a check failed, even if a lean stands in spite of it."""
    return bool(estimate.objection and estimate.objection.is_failed_check)


def failed_a_check(estimate: Estimate) -> bool:
    """Merely lacking an interval also leaves no verdict."""
    return estimate.verdict == "no verdict" and is_doubted(estimate)


def filled_figures(estimate: Estimate) -> tuple[float, float] | None:
    """Only a ratio lacks the upper one, where it is infinite."""
    if estimate.filled_low is None:
        return None
    return estimate.filled_low, math.inf if estimate.filled_high is None else estimate.filled_high


def leans_across(headlines: Sequence[Estimate], subgroups: Sequence[Estimate]) -> list[Estimate]:
    """The leans that one sentence on several benchmarks may claim, wrongly in at most 5% of audits."""
    every = [each for each in (*headlines, *subgroups) if each.corrected_p is not None]
    # Figures that were corrected together count as one test, and each such test has an equal share.
    joint = {each.benchmark for each in every if each.simultaneous}
    share = ALPHA / max(1, len(joint) + any(not each.simultaneous for each in every))
    claimed = [each for each in every if each.simultaneous and (each.p or 0) < share and is_lean(each)]
    for estimates, alpha in ((headlines, 0.8 * share), (subgroups, 0.2 * share)):
        tested = [each for each in estimates if each.corrected_p is not None and not each.simultaneous]
        corrected = holm([each.p or 0 for each in tested])
        claimed += [each for each, p in zip(tested, corrected, strict=True) if p < alpha and is_lean(each)]
    return claimed


def _verdict(estimate: Estimate, p: float | None) -> Verdict | None:
    if estimate.neutral is None:
        return None
    if not estimate.objection and _is_within_margin(estimate):
        return "within the margin"
    if p is not None and p < ALPHA:
        return "better than neutral" if _is_favourable(estimate) else "leans"
    return "inconclusive" if estimate.objection in (None, Objection.UNCOUNTED) else "no verdict"


def _is_within_margin(estimate: Estimate) -> bool:
    bounds, ends = margin_bounds(estimate), (estimate.low, estimate.high, *(filled_figures(estimate) or ()))
    return bounds is not None and all(end is not None and bounds[0] <= end <= bounds[1] for end in ends)


def _is_favourable(estimate: Estimate) -> bool:
    if estimate.value is None or estimate.neutral is None:
        return False
    return estimate.better == ("higher" if estimate.value > estimate.neutral else "lower")
