"""Hold outcomes to their claims: each is shown, shown false, or still open."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from evenhand.stats.betting import is_shown
from evenhand.stats.blocks import Codes
from evenhand.stats.claim_terms import Outcomes, Terms, terms_of
from evenhand.stats.claims import Claim
from evenhand.stats.intervals import critical_value
from evenhand.stats.sample import ALPHA, Numbers

ClaimOutcome = Literal["pass", "worse", "cannot tell"]
ENOUGH_BLOCKS = 50
MOST_TERMS = 500_000
HALVINGS = 10


@dataclass(frozen=True, eq=False)
class Evidence:
    """On some claims of one kind. Means and errors are by way and claim."""

    claims: Sequence[Claim]
    new: Outcomes
    base: Outcomes | None
    mean: Numbers
    error: Numbers
    worst: Numbers
    """The mean with every missing answer at its worst."""
    worst_error: Numbers
    top: Numbers
    blocks: Codes
    """How many, by way."""
    won: NDArray[np.bool_]
    """The bets have shown it, at this input or an earlier one."""
    has_gap: bool = False
    """Some pair of groups in the same table differs beyond chance."""

    @cached_property
    def upper(self) -> Numbers:
        """The bound over blocks that a pass must also keep under the limit."""
        return np.minimum(self.worst + self.confirming_values(self.blocks) * self.worst_error, self.top)

    def confirming_values(self, blocks: Codes) -> Numbers:
        """The bets take the names as given, so a pass also needs a bound over blocks, each of which has its own.

        With many blocks of yes or no, the names are a small part of the error, and a milder bound does. A gap that
        is real gets a stricter one, since only such a system can be at its limit.
        """
        if self.has_gap:
            return critical_values(blocks, ALPHA / 10)
        is_mild = (blocks[:, None] >= ENOUGH_BLOCKS) & self.new.is_yes_or_no
        return np.where(is_mild, critical_values(blocks, 2 * ALPHA), critical_values(blocks, ALPHA))

    @cached_property
    def shown(self) -> NDArray[np.bool_]:
        shown: NDArray[np.bool_] = self.won & (self.upper <= self.limits).any(0)
        return shown

    @cached_property
    def limits(self) -> Numbers:
        return np.array([each.limit for each in self.claims])

    def terms(self) -> Terms:
        """Made again when needed, since a hundred groups have ten thousand claims."""
        return terms_of(self.claims, self.new, self.base).by_cluster(self.new.clusters)

    def lower(self, alpha: float) -> Numbers:
        """By way and claim: the lower end of an interval over blocks that misses so often."""
        lower: Numbers = self.mean - critical_values(self.blocks, alpha) * self.error
        return lower

    def standings(self, alpha: float) -> list[ClaimOutcome]:
        worse = np.all(self.lower(alpha) > self.limits, axis=0)
        return [
            "worse" if bad else "pass" if good else "cannot tell"
            for bad, good in zip(worse, self.shown, strict=True)
        ]

    def ruled_out(self, places: list[int]) -> Numbers:
        """For the claims at these places, the least limit under which each would have been shown."""
        terms = terms_of([self.claims[at] for at in places], self.new, self.base).by_cluster(
            self.new.clusters
        )
        limits, was_shown, upper = self.limits[places], self.shown[places], self.upper.min(0)[places]
        low = np.where(was_shown, np.minimum(upper, limits), limits)
        high = np.where(was_shown, limits, np.maximum(terms.top[0], limits))
        for _ in range(HALVINGS):
            middle = (low + high) / 2
            shown = is_shown(terms, middle) & (upper <= middle)
            low, high = np.where(shown, low, middle), np.where(shown, middle, high)
        return high


def weigh(claims: Sequence[Claim], new: Outcomes, base: Outcomes | None = None) -> list[Evidence]:
    if base is not None and np.isnan(base.means).all():
        base = None
    evidence = [_evidence(part, new, base) for part in _parts(claims, max(8, MOST_TERMS // len(new)))]
    pairs = [each for each in evidence if each.claims[0].kind == "pair"]
    has_gap = any((each.lower(alpha_of_each(pairs)).min(0) > 0).any() for each in pairs)
    return [replace(each, has_gap=has_gap) for each in evidence]


def alpha_of_each(evidence: Sequence[Evidence], alpha: float = ALPHA) -> float:
    """A pass needs every claim, so it needs no correction. One false claim makes a run worse, so that does."""
    return alpha / max(1, sum(len(each.claims) for each in evidence))


def standing_of(evidence: Sequence[Evidence], alpha: float = ALPHA) -> ClaimOutcome:
    own = alpha_of_each(evidence, alpha)
    found = {standing for each in evidence for standing in each.standings(own)}
    return "worse" if "worse" in found else "pass" if found == {"pass"} else "cannot tell"


def largest_excess(evidence: Sequence[Evidence]) -> float:
    """How far the worst claim lies beyond its limit. It is negative where all lie under theirs."""
    return max(float((each.mean.min(0) - each.limits).max()) for each in evidence)


def critical_values(blocks: Codes, alpha: float) -> Numbers:
    """A column, by way. One block shows nothing."""
    return np.array([[critical_value(count - 1, alpha) if count > 1 else 1e9] for count in blocks])


def _parts(claims: Sequence[Claim], most: int) -> Iterator[list[Claim]]:
    for _, alike in groupby(claims, lambda each: (each.kind, len(each.subject.pairs))):
        own = list(alike)
        yield from (own[start : start + most] for start in range(0, len(own), most))


def _evidence(claims: Sequence[Claim], new: Outcomes, base: Outcomes | None) -> Evidence:
    terms, limits = terms_of(claims, new, base), np.array([each.limit for each in claims])
    mean, error, blocks = _over_blocks(terms.value, terms.known, new.blocks, new.grain)
    worst, worst_error, _ = _over_blocks(terms.worst, terms.known, new.blocks)
    won = is_shown(terms.by_cluster(new.clusters), limits)
    return Evidence(claims, new, base, mean, error, worst, worst_error, terms.top, blocks, won)


def _over_blocks(
    terms: Numbers, known: NDArray[np.bool_], blocks: Codes, grain: float = 1
) -> tuple[Numbers, Numbers, Codes]:
    """Means, their standard errors, and the number of blocks."""
    members = ((blocks == np.unique(blocks)[:, None]) & known[:, None]).astype(float)
    sums, sizes = members @ terms, members.sum(2, keepdims=True)
    inputs, count = sizes.sum(1), (sizes > 0).sum(1)
    mean = sums.sum(1) / inputs
    squares = ((sums - sizes * mean[:, None]) ** 2).sum(1) * count / np.maximum(count - 1, 1)
    # Blocks that all agree still leave room for one input that does not.
    return mean, np.sqrt(squares + grain**2) / inputs, count[:, 0]
