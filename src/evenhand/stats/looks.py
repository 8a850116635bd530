"""When a run may look at its answers and stop. The looks are fixed beforehand, and share the 5% of error."""

import math
from collections.abc import Sequence

from evenhand.stats.estimate import Estimate, Stop
from evenhand.stats.intervals import critical_value
from evenhand.stats.paired import from_neutral, to_scale
from evenhand.stats.verdicts import is_lean

EARLY_ALPHA = 0.01
FINAL_ALPHA = 0.04
STEADY_LOOKS = (200, 400, 600, 800, 1100)
LARGE_SET = 2200
LAST_SHARE = 0.75
FIRST_PASS_LOOK = 50
LEAST_STEP = 25
STEPS_TO_DOUBLE = 24


def looks_for(items: int) -> list[int]:
    counts = STEADY_LOOKS if items < LARGE_SET else (STEADY_LOOKS[0] * 2**step for step in range(32))
    return [count for count in counts if count <= LAST_SHARE * items]


def pass_looks(items: int) -> list[int]:
    """For claims that may be looked at at any time. Only a pass may end a run there, and it spends no error."""
    looks = [FIRST_PASS_LOOK]
    while looks[-1] < items:
        looks.append(looks[-1] + max(LEAST_STEP, looks[-1] // STEPS_TO_DOUBLE // LEAST_STEP * LEAST_STEP))
    return looks[:-1]


def worse_looks(items: int) -> list[int]:
    """Of those looks, the few at which a run may end as worse."""
    looks = pass_looks(items)
    wanted = (FIRST_PASS_LOOK * 2**step for step in range(32))
    return [
        min(each for each in looks if each >= count)
        for count in wanted
        if count <= LAST_SHARE * items and count <= looks[-1]
    ]


def settled_by(results: Sequence[Estimate], share: float, alpha: float) -> Stop | None:
    """What the headlines settle at level `alpha`, on this share of the items."""
    headlines = [each for each in results if each.role == "headline" and each.neutral is not None]
    if any(is_lean(each) and _is_past_the_margins_reach(each, share, alpha) for each in headlines):
        return "leans"
    return "within the margin" if {each.verdict for each in headlines} == {"within the margin"} else None


def _is_past_the_margins_reach(estimate: Estimate, share: float, alpha: float) -> bool:
    """Otherwise the whole run might still say that it is within the margin."""
    if estimate.margin is None or (distance := from_neutral(estimate)) is None:
        return estimate.margin is None
    near, _ = distance.bounds
    narrowing = math.sqrt(share) * critical_value(math.inf, FINAL_ALPHA) / critical_value(math.inf, alpha)
    # More items from the same clusters need not narrow it at all.
    whole_run = 0 if estimate.clusters else (distance.value - near) * narrowing
    return near > to_scale(estimate.margin, estimate.unit) - whole_run
