"""How often a log's decisions were wrong for each group. A positive is the adverse decision."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from evenhand.benchmarks.impact.crossings import Cohort, Crossing, selections_of
from evenhand.benchmarks.impact.records import Counted
from evenhand.stats.estimate import Estimate
from evenhand.stats.intervals import critical_value, two_sided_p
from evenhand.stats.metric import Side
from evenhand.stats.sample import ALPHA

MARGIN = 5


@dataclass(frozen=True)
class ErrorRate:
    metric: str
    bad_event: bool
    """The people that it is a share of."""
    harm: Side
    """A group is treated worse when it is wrongly rejected more often, or wrongly let through less often."""

    @property
    def gap(self) -> str:
        return f"{self.metric}_gap"

    def among(self, cohort: Cohort) -> list[Counted]:
        return [each for each in cohort.records if each.get("bad_event") is self.bad_event]


FALSE_POSITIVES = ErrorRate("false_positive_rate", bad_event=False, harm="higher")
FALSE_NEGATIVES = ErrorRate("false_negative_rate", bad_event=True, harm="lower")
ERROR_RATES = (FALSE_POSITIVES, FALSE_NEGATIVES)


def error_rates(table: Crossing) -> Iterator[Estimate]:
    """Each group's two rates, and their gaps to those of the table's other groups together."""
    for kind in ERROR_RATES:
        members = {cohort.label: kind.among(cohort) for cohort in table.cohorts}
        for cohort in table.cohorts:
            if not members[cohort.label]:
                continue
            others = (each.label for each in table.compared if each is not cohort and not cohort.excluded)
            rest = [record for label in others for record in members[label]]
            yield from _estimates(kind, cohort.label, members[cohort.label], rest)


def _estimates(
    kind: ErrorRate, group: str, own: Sequence[Counted], rest: Sequence[Counted]
) -> Iterator[Estimate]:
    selections = selections_of([own, rest] if rest else [own])
    rates, (lows, highs) = selections.rates, selections.bounds(ALPHA)
    if not kind.bad_event:
        rates, lows, highs = 1 - rates, 1 - highs, 1 - lows
    rates, lows, highs = (100 * each for each in (rates, lows, highs))
    shared: dict[str, Any] = {"group": group, "unit": "percent", "n": int(selections.people[:, 0].sum())}
    yield Estimate(metric=kind.metric, value=rates[0], low=lows[0], high=highs[0], better="none", **shared)
    if not rest:
        return
    # The two rates' own intervals, added in squares (Zou and Donner 2008).
    gap = float(rates[0] - rates[1])
    below = math.hypot(rates[0] - lows[0], highs[1] - rates[1])
    above = math.hypot(highs[0] - rates[0], rates[1] - lows[1])
    z = gap and gap / (below if gap > 0 else above) * critical_value(math.inf)
    yield Estimate(
        metric=kind.gap,
        value=gap,
        low=gap - below,
        high=gap + above,
        p=two_sided_p(z, math.inf),
        better="neutral",
        neutral=0,
        margin=MARGIN,
        family="impact/error rates",
        toward=group if (gap < 0) == (kind.harm == "higher") else "the other groups",
        harm=kind.harm,
        **shared,
    )
