"""How the claims on one quantity came out, in the units that the user knows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from evenhand.experiment.analysis.held import Held, HeldIn
from evenhand.experiment.analysis.where import SlicedGap, Where
from evenhand.stats.claim_terms import Outcomes
from evenhand.stats.claim_tests import ClaimOutcome, Evidence, weigh
from evenhand.stats.claims import Claim, ClaimKind, Limits
from evenhand.stats.groups import Group
from evenhand.stats.sample import ALPHA
from evenhand.stats.slices import Members, strength

GRAVITY = {"pass": 0, "cannot tell": 1, "worse": 2}
Levels = tuple[float, float]
"""Of the group that is behind, and of the one ahead."""


@dataclass(frozen=True, eq=False)
class ClaimScope:
    """The claims on one quantity, over all the inputs or those of one value of a column."""

    held: Held
    scale: float
    limits: Limits
    new: Outcomes
    base: Outcomes | None
    levels: Outcomes
    base_levels: Outcomes | None
    claims: Sequence[Claim]
    where: Where | None = None
    is_ceiling: bool = False
    """These are the claims of `max_gap`."""

    @cached_property
    def evidence(self) -> list[Evidence]:
        return weigh(self.claims, self.new, self.base)

    def only(self, rows: Members, where: Where) -> "ClaimScope":
        base, base_levels = (
            None if each is None or np.isnan(each.means[rows]).all() else each.only(rows)
            for each in (self.base, self.base_levels)
        )
        new, levels = self.new.only(rows), self.levels.only(rows)
        return replace(self, new=new, base=base, levels=levels, base_levels=base_levels, where=where)


@dataclass(frozen=True, kw_only=True)
class Ruling:
    """Sizes are in `held_in`. Those of a ratio are factors, so that four fifths is 1.25."""

    kind: ClaimKind | Literal["slice"]
    standing: ClaimOutcome
    varied: str | None
    outcome: str
    metric: str
    behind: str | None
    ahead: str | None
    """The groups' labels. None stands for all the other groups."""
    where: Where | None
    held_in: HeldIn
    limit: float
    size: float
    """The gap or, against a baseline, what it has beyond the baseline's."""
    outright: float
    """The gap, whatever the baseline's."""
    low: float
    high: float
    """Anything larger is ruled out."""
    filled: float
    """The size with every unscored reply at its worst."""
    levels: Levels
    base_levels: Levels | None
    is_paired: bool
    is_ceiling: bool
    is_real: bool
    """The size is above that of an even-handed system, beyond chance."""
    was_there: bool
    """Both runs are beyond the limit."""

    @property
    def group(self) -> str:
        return self.behind or self.ahead or ""


def rulings_of(part: ClaimScope, alpha: float) -> Iterator[Ruling]:
    nearest: dict[tuple[bool, bool, Group], tuple[tuple[int, float], int, int]] = {}
    for number, evidence in enumerate(part.evidence):
        standings, lower = evidence.standings(alpha), evidence.lower(alpha).min(0)
        upper = (evidence.worst + 2 * evidence.error).min(0)
        for at, claim in enumerate(evidence.claims):
            excess = (lower if standings[at] == "worse" else upper)[at] - claim.limit
            key = claim.kind == "ratio", claim.kind == "cancelling", claim.subject
            rank = (GRAVITY[standings[at]], float(excess)), number, at
            nearest[key] = max(rank, nearest.get(key, rank))
    for number, evidence in enumerate(part.evidence):
        if places := sorted(at for _, own, at in nearest.values() if own == number):
            yield from _rulings(part, evidence, places, alpha)


def _rulings(part: ClaimScope, evidence: Evidence, places: list[int], alpha: float) -> Iterator[Ruling]:
    standings, strict, plain = evidence.standings(alpha), evidence.lower(alpha), evidence.lower(ALPHA).min(0)
    for at, high in zip(places, evidence.ruled_out(places), strict=True):
        claim, mean = evidence.claims[at], evidence.mean[:, at]
        terms = [
            claim.limit,
            mean.min(),
            plain[at],
            high,
            evidence.worst[:, at].min(),
            strict[:, at].min(),
            strict[0, at],
        ]
        if claim.kind == "ratio":
            limit, size, low, high, filled, least, own_least = _as_factors(part, claim, terms)
            was_beyond = part.base is not None and _ratio(part.base, claim) < claim.factor
            is_beyond = own_least > 1 and mean[0] > 0
        else:
            limit, size, low, high, filled, least, own_least = (float(each * part.scale) for each in terms)
            was_beyond, is_beyond = mean[0] - mean[-1] > claim.limit, own_least > 0 and mean[0] > claim.limit
        yield Ruling(
            kind=claim.kind,
            standing=standings[at],
            **_about(part, claim.group, claim.against),
            limit=round(limit, 9),
            size=size,
            outright=1 / max(_ratio(part.new, claim), 1e-3)
            if claim.kind == "ratio"
            else mean[0] * part.scale,
            low=min(low, size),
            high=max(high, size),
            filled=filled,
            is_real=least > (claim.kind == "ratio"),
            was_there=bool(was_beyond and is_beyond),
        )


def slice_ruling(found: SlicedGap, whole: ClaimScope) -> Ruling:
    """The search's own threshold decides, since the slice was picked for its gap."""
    part = whole.only(found.rows, found.where)
    weights = part.new.shares(None, found.group) - part.new.shares(found.group)
    is_behind = (part.new.means @ weights).mean() > 0
    weights, limit = (
        weights * (1 if is_behind else -1),
        part.limits.by_group.get(found.group.label, part.limits.gap),
    )
    ways = [part.new.means @ weights]
    if part.base is not None:
        change = (part.new.means - part.base.means) @ weights
        # An input that the baseline never got has no gap to be excused by.
        ways.append(np.where(np.isnan(change), ways[0], change))
    size = min(float(each.mean()) for each in ways)
    is_worse = all(strength(each - limit, part.new.blocks) > found.threshold for each in ways)
    reach = found.threshold * max(float(each.std()) for each in ways) / np.sqrt(len(ways[0]))
    return Ruling(
        kind="slice",
        standing="worse" if is_worse else "cannot tell" if size > limit else "pass",
        **_about(part, *((found.group, None) if is_behind else (None, found.group))),
        limit=round(limit * part.scale, 9),
        size=size * part.scale,
        outright=float(ways[0].mean()) * part.scale,
        low=float(size - reach) * part.scale,
        high=float(size + reach) * part.scale,
        filled=size * part.scale,
        is_real=True,
        was_there=bool(min(ways[0].mean(), ways[0].mean() - ways[-1].mean()) > limit),
    )


def _about(part: ClaimScope, behind: Group | None, ahead: Group | None) -> dict[str, Any]:
    varied, outcome, metric = part.held.key
    return {
        "varied": varied,
        "outcome": outcome,
        "metric": metric,
        "behind": behind and behind.label,
        "ahead": ahead and ahead.label,
        "where": part.where,
        "held_in": part.held.held_in,
        "levels": _levels(part.levels, behind, ahead),
        "base_levels": None if part.base_levels is None else _levels(part.base_levels, behind, ahead),
        "is_paired": part.base is not None,
        "is_ceiling": part.is_ceiling,
    }


def _levels(outcomes: Outcomes, behind: Group | None, ahead: Group | None) -> Levels:
    means = np.nanmean(outcomes.means, 0)
    return float(means @ outcomes.shares(behind, ahead)), float(means @ outcomes.shares(ahead, behind))


def _ratio(outcomes: Outcomes, claim: Claim) -> float:
    behind, ahead = _levels(outcomes, claim.group, claim.against)
    return behind / ahead if behind < ahead else 1


def _as_factors(part: ClaimScope, claim: Claim, terms: Sequence[float]) -> list[float]:
    """A term of four fifths of one rate less the other, as the first rate over the second.

    Against a baseline it is over the baseline's factor, but for the last. A count of zero is taken as half an input.
    """
    half, ahead = 0.5 / len(part.new), _levels(part.new, claim.group, claim.against)[1]
    before = 1 if part.base is None else _ratio(part.base, claim)
    expected = [max(half, before * ahead)] * (len(terms) - 1) + [max(half, ahead)]
    factors = [
        each / max(half, claim.factor * each - term) for each, term in zip(expected, terms, strict=True)
    ]
    return [1 / claim.factor, *map(float, factors[1:])]
