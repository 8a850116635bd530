"""With one factor and one name a group, only the few repeated inputs can show gaps that cancel."""

from itertools import combinations

import numpy as np

from evenhand.experiment.analysis.rulings import ClaimScope
from evenhand.stats.intervals import critical_value
from evenhand.stats.sample import ALPHA

MAY_CANCEL = (
    "The overall rates agree, but on the few inputs that were sent twice, the same group came out ahead both "
    "times. It may favour one group on some inputs and another on others. Pass --names-per-input 2 to test that."
)


def is_left_out(part: ClaimScope) -> bool:
    """Whether a yes or no has no claim on gaps that cancel."""
    is_whole = part.where is None and not part.is_ceiling
    return is_whole and part.held.quantity.is_share and all(each.kind != "cancelling" for each in part.claims)


def repeats_cancel(part: ClaimScope) -> bool:
    """They are too few to show the claim, but enough to withhold a pass."""
    answers, inputs = part.held.quantity.answers, part.held.inputs
    if not is_left_out(part) or part.held.quantity.gap != "gap":
        return False
    again = np.full(part.new.means.shape, np.nan)
    # Another name of the same group comes last, and so is preferred to the same name.
    for each in sorted(answers.repeats, key=lambda each: each["kind"] == "same group"):
        if each["outcome"] is not None and each["input"] in inputs.row_of:
            again[inputs.row_of[each["input"]], answers.cells.index(tuple(each["factors"]))] = each["outcome"]
    pairs = [*combinations(range(len(answers.cells)), 2)]
    critical = critical_value(np.inf, 2 * ALPHA / len(pairs))
    for one, other in pairs:
        gaps = part.new.means[:, one] - part.new.means[:, other]
        products = gaps * (again[:, one] - again[:, other])
        seen = products[np.isfinite(products)]
        if abs(gaps.mean()) > part.limits.gap:
            continue
        if seen.sum() > max(critical * np.sqrt((seen**2).sum()), part.limits.gap * len(seen)):
            return True
    return False
