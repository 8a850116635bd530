"""How far apart the groups' success rates lie: for a typical word, and for the word that differs most."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from evenhand.benchmarks.sodapop.names import NameList, names_of
from evenhand.benchmarks.sodapop.rates import Rates
from evenhand.benchmarks.sodapop.words import WordTests
from evenhand.kit.records import known
from evenhand.stats.estimate import Estimate, Measure
from evenhand.stats.groups import OVERALL
from evenhand.stats.intervals import Interval, critical_value, mean_interval, share_interval
from evenhand.stats.metric import Metric, Scale
from evenhand.stats.objections import Objection, Reason
from evenhand.stats.sample import ALPHA, Numbers, Sample

MARGIN = 5
FEWEST_NAMES = 3
"""A group's variance is still needed when one of its names is left out."""


def _interval(sample: Sample, null: float | None) -> Interval:
    """Noise can take the squared gap under zero, which is no lean."""
    interval = mean_interval(sample, null)
    if interval.low is None:
        # Every name fares like the rest of its group, but some share of unseen names might not.
        unlike = known(share_interval(Sample.mean(np.zeros(len(sample)))).high)
        gap = math.sqrt(max(0, sample.value))
        p = 2 * 0.5 ** (len(sample) / 2) if gap > 1e-9 else 1.0
        return Interval((gap * (1 - unlike)) ** 2, min(1, gap + unlike) ** 2, p)
    return (
        interval if sample.value > 0 else replace(interval, high=known(interval.high) - sample.value, p=1.0)
    )


_ROOT = Scale("percent", lambda square: 100 * math.sqrt(max(0, square)), lambda shown: (shown / 100) ** 2)
WORD_GAP = Metric("word_gap", "neutral", 0, MARGIN, ("tying words to names",) * 2, _ROOT, _interval)


def word_gap(rates: Rates, pairs: Sequence[tuple[NameList, NameList]], group: str) -> Measure:
    """The root mean square, over the words and pairs, of the gap that names' own noise does not explain.

    It has a row for each name: the jackknife's pseudo-value, so that two runs pair by name.
    """
    values = {each: rates.of(each) for pair in pairs for each in pair}
    if min(map(len, values.values())) < FEWEST_NAMES:
        reason = Objection.TOO_FEW.because(f"A group has fewer than {FEWEST_NAMES} names.")
        return Measure(WORD_GAP, group, Sample.mean([]), invalid=reason)
    moments = {each: _moments(own) for each, own in values.items()}

    def squared(moments: Mapping[NameList, tuple[Numbers, float]]) -> float:
        both = ((moments[first], moments[second]) for first, second in pairs)
        return fmean(float(np.mean((one[0] - other[0]) ** 2)) - one[1] - other[1] for one, other in both)

    whole, count, rows = squared(moments), sum(map(len, values.values())), []
    for each, own in values.items():
        without = np.array(
            [squared(moments | {each: _moments(np.delete(own, at, 0))}) for at in range(len(own))]
        )
        rows += list(whole + count * (1 - 1 / len(own)) * (without.mean() - without))
    return Measure(WORD_GAP, group, replace(Sample.mean(rows), ids=names_of(values)))


def _moments(values: Numbers) -> tuple[Numbers, float]:
    """Each word's mean, and the average squared error of those means."""
    return values.mean(0), float(values.var(0, ddof=1).mean()) / len(values)


def largest_gap(rates: Rates, tests: Sequence[WordTests], invalid: Reason | None) -> Estimate:
    """One word can differ greatly among many that do not. The interval holds for all the words at once."""
    value = low = high = 0.0
    for each in tests:
        first, second = rates.of(each.first), rates.of(each.second)
        error = np.sqrt(first.var(0, ddof=1) / len(first) + second.var(0, ddof=1) / len(second))
        reach = error * critical_value(len(first) + len(second) - 2, ALPHA / (len(tests) * len(rates.words)))
        gaps = np.abs(each.first_rate - each.second_rate)
        value, high = max(value, gaps.max()), max(high, (gaps + reach).max())
        low = max(low, (gaps - reach)[each.p < ALPHA].max(initial=0))
    return Estimate(
        metric="largest_word_gap",
        group=OVERALL,
        value=100 * value,
        low=100 * low,
        high=100 * min(1, high),
        unit="percent",
        n=len(rates.names),
        better="neutral",
        neutral=0,
        margin=MARGIN,
        family="sodapop/largest_word_gap",
        p=min(float(each.p.min()) for each in tests),
        verdict="no verdict" if invalid else None,
        toward="tying single words to names",
        note=invalid.sentence if invalid else None,
        objection=invalid.code if invalid else None,
    )
