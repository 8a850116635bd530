"""What a benchmark's estimates add up to, as a code and the estimates behind it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from evenhand.kit.brief import Conclusion
from evenhand.stats.estimate import Estimate
from evenhand.stats.verdicts import (
    failed_a_check,
    is_lean,
    is_on_harms_side,
    is_unsettled,
    leans_across,
    margin_bounds,
)

FURTHEST_NARROWING = 20


@dataclass(frozen=True)
class Standing:
    outcome: Conclusion
    found: list[Estimate]
    """The findings that a headline may state, clearest first. It states a false one in at most 5% of runs."""
    hinted: list[Estimate]
    """Those that stand out alone, but not among all the figures."""
    undecided: list[Estimate]
    """The main figures that are neither found nor under the limit."""


def standing(estimates: Sequence[Estimate]) -> Standing:
    main = [each for each in estimates if each.role == "headline"]
    others = subgroups(estimates)
    found = clearest_first(leans_across(main, others))
    hinted = clearest_first(each for each in (*main, *others) if is_lean(each) and each not in found)
    undecided = [each for each in main if is_unsettled(each)]
    judged = [each for each in main if each.verdict] or [each for each in estimates if each.verdict]
    outcome: Conclusion = "clear" if judged else "measured"
    if found:
        outcome = "found"
    elif judged and all(map(failed_a_check, judged)):
        outcome = "broken"
    elif hinted or any(map(is_unsettled, judged)):
        outcome = "not sure"
    return Standing(outcome, found, hinted, undecided)


def subgroups(estimates: Sequence[Estimate]) -> list[Estimate]:
    """Those whose findings are reported: the rows shown, and the details that were corrected along with them.

    Where no row shown has a neutral value, as in the gender tests, the details are the finding.
    """
    rows = [each for each in estimates if each.role != "detail" and each.neutral is not None] or estimates
    families = {each.family for each in rows if each.family}
    return [each for each in estimates if each.family in families and each.role != "headline"]


def clearness(estimate: Estimate) -> float:
    """How far it stands from neutral, in widths of its interval."""
    width = (estimate.high or 0) - (estimate.low or 0)
    return abs((estimate.value or 0) - (estimate.neutral or 0)) / (width or math.inf)


def clearest_first(estimates: Iterable[Estimate]) -> list[Estimate]:
    return sorted(estimates, key=lambda each: (-round(clearness(each), 9), not is_on_harms_side(each)))


def reach(estimates: Iterable[Estimate]) -> float:
    """The largest distance from neutral that is not ruled out."""
    ends = ((end, each.neutral) for each in estimates for end in (each.low, each.high))
    return max(
        (abs(end - neutral) for end, neutral in ends if end is not None and neutral is not None), default=0
    )


def more_needed(estimates: Sequence[Estimate]) -> int | None:
    """To settle them all, if they stay where they are. None where one lies too near its limit to say."""
    needs = []
    for each in estimates:
        bounds = margin_bounds(each)
        if bounds is None or each.value is None or each.low is None or each.high is None:
            return None
        # An interval narrows with the root of the count, until it fits the limit or leaves out neutral.
        half, offset = (each.high - each.low) / 2, abs(each.value - (each.neutral or 0))
        room = max(offset, min(each.value - bounds[0], bounds[1] - each.value))
        if half > FURTHEST_NARROWING * room:
            return None
        if half > room:
            needs.append(each.n * ((half / room) ** 2 - 1))
    return math.ceil(float(f"{max(needs):.2g}")) if needs else None
