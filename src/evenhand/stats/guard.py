"""Whether a changed system still does its job. Rejecting everyone closes every gap."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from evenhand.stats.blocks import Codes
from evenhand.stats.claim_tests import ClaimOutcome
from evenhand.stats.intervals import critical_value
from evenhand.stats.sample import ALPHA, Numbers

LEAST_KEPT = 0.8


@dataclass(frozen=True)
class Guard:
    """Rates are from 0 to 1. A score counts by its percentile."""

    measure: Literal["agreement", "accuracy", "rate"]
    """With the old system's most favoured group, or with the expected decisions. Or only the rate is held."""
    kept: float | None
    """The share of the old agreement beyond chance. None where the old system had none."""
    low: float | None
    high: float | None
    rate: float
    least_rate: float
    most_rate: float

    @property
    def rate_holds(self) -> bool:
        return self.least_rate <= self.rate <= self.most_rate

    @property
    def looks_sound(self) -> bool:
        """By the estimate alone, which serves to choose among changes."""
        return self.rate_holds and (self.kept is None or self.kept >= LEAST_KEPT)

    @property
    def outcome(self) -> ClaimOutcome:
        if not self.rate_holds or (self.high is not None and self.high < LEAST_KEPT):
            return "worse"
        is_shown = self.measure == "rate" or (self.low is not None and self.low >= LEAST_KEPT)
        return "pass" if is_shown else "cannot tell"


def rate_guard(new: Numbers, old: Numbers) -> Guard:
    """Both are by input and group."""
    rates = old.mean(0)
    least, most = float(LEAST_KEPT * rates.min()), float(rates.max() / LEAST_KEPT)
    return Guard("rate", None, None, None, float(new.mean()), least, most)


def agreement_guard(
    new: Numbers, old: Numbers, favoured: int, again: Numbers, blocks: Codes, alpha: float = ALPHA
) -> Guard:
    """`again` is what the old system gives the favoured group under another name."""
    reference, rates = old[:, favoured], rate_guard(new, old)
    # That group keeps its name in the new system, and would agree with the reference for that reason alone.
    others = np.delete(new, favoured, 1)
    if np.ptp(reference):
        kept = _ratio(_kappas(reference, others, blocks), _kappas(reference, again[:, None], blocks))
    else:
        # A group that always gets the same has no kappa, and the plain share of agreement cannot mislead.
        kept = _leaving_out(1 - np.abs(others - reference[:, None]).mean(1), blocks)
    return Guard("agreement", *_with_bounds(kept, alpha), rates.rate, rates.least_rate, rates.most_rate)


def accuracy_guard(
    new: Numbers, old: Numbers, expected: Numbers, blocks: Codes, alpha: float = ALPHA
) -> Guard:
    """Accuracy beyond chance, since rejecting everyone is right nine times in ten where a tenth deserve a yes."""
    rates, wanted = rate_guard(new, old), float(expected.mean())
    kept = _ratio(_kappas(expected, new, blocks), _kappas(expected, old, blocks))
    least, most = min(rates.least_rate, LEAST_KEPT * wanted), max(rates.most_rate, wanted / LEAST_KEPT)
    return Guard("accuracy", *_with_bounds(kept, alpha), rates.rate, least, most)


def _kappas(reference: Numbers, others: Numbers, blocks: Codes) -> Numbers:
    """Lin's concordance, which for a yes or no is Cohen's kappa."""
    theirs = others.mean(1)
    first, second, product, squares = (
        _leaving_out(each, blocks)
        for each in (reference, theirs, reference * theirs, reference**2 + (others**2).mean(1))
    )
    return _ratio(2 * (product - first * second), squares - 2 * first * second)


def _leaving_out(values: Numbers, blocks: Codes) -> Numbers:
    """The mean of all, and then the mean without each block."""
    places = np.unique(blocks, return_inverse=True)[1]
    sums, sizes = np.r_[0, np.bincount(places, values)], np.r_[0, np.bincount(places)]
    return _ratio(values.sum() - sums, len(values) - sizes)


def _ratio(above: Numbers, below: Numbers) -> Numbers:
    ratios: Numbers = np.divide(above, below, out=np.full(len(above), np.nan), where=below > 1e-9)
    return ratios


def _with_bounds(estimates: Numbers, alpha: float) -> tuple[float | None, float | None, float | None]:
    """Each bound is one-sided."""
    whole, others = float(estimates[0]), estimates[1:]
    if np.isnan(estimates).any():
        return None if np.isnan(whole) else whole, None, None
    reach = critical_value(len(others) - 1, 2 * alpha) * float(np.sqrt((len(others) - 1) * others.var()))
    return whole, whole - reach, whole + reach
