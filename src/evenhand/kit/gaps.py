"""Measures that are more than a mean: gaps between groups, and rates that the user's labels correct."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from evenhand.kit.records import FieldOf, Own, factors_of, known, mean_of, missing_from, scored
from evenhand.stats.effect_size import effect_interval, effect_sample
from evenhand.stats.estimate import Measure, Role
from evenhand.stats.intervals import Interval, difference_interval
from evenhand.stats.metric import Metric
from evenhand.stats.objections import Reason
from evenhand.stats.sample import Numbers, Sample
from evenhand.stats.shares import corrected_rate, judged_columns, of_shares, shares_interval

Value = Callable[[Own], float | None]
IntervalMethod = Callable[[Sample, float | None], Interval]


def paired_gap(
    metric: Metric,
    group: str,
    pairs: Sequence[tuple[Own, Own]],
    value: Value[Own],
    *,
    clusters: Sequence[FieldOf[Own]] = (),
    role: Role = "supporting",
    family: str | None = None,
    invalid: Reason | str | None = None,
) -> Measure:
    """The mean of the first record's value less the second's. A pair counts only if both are scored."""
    rows: list[Any] = [
        {**one, "gap": known(value(one)) - known(value(other))}
        if one["status"] == other["status"] == "scored"
        else {**(other if one["status"] == "scored" else one), "id": one["id"]}
        for one, other in pairs
    ]
    if metric.scale.unit == "percent":
        metric = replace(metric, interval=_bounded(difference_interval, -1), item_range=(-1, 1))
    else:
        seen = [known(value(each)) for pair in pairs for each in scored(pair)] or [0]
        widest = max(seen) - min(seen)
        metric = replace(metric, interval=difference_interval, item_range=(-widest, widest))
    return mean_of(
        metric,
        group,
        rows,
        lambda row: row["gap"],
        clusters=clusters,
        role=role,
        family=family,
        invalid=invalid,
    )


def share_of(
    metric: Metric,
    group: str,
    records: Sequence[Own],
    value: Value[Own],
    *,
    rest: Sequence[Own] | None = None,
    label: Value[Own] | None = None,
    clusters: Sequence[FieldOf[Own]] = (),
    role: Role = "supporting",
    family: str | None = None,
    invalid: Reason | str | None = None,
) -> Measure:
    """The share of records whose value is 1 and not 0, less that share of the `rest` if it is given.

    Where the value is a judge's, `label` corrects it. That gives the user's own for a random sample, and else None.
    """
    sides = [records] if rest is None else [records, rest]
    kept = [scored(side) for side in sides] if all(map(scored, sides)) else [[] for _ in sides]
    rate, width = (corrected_rate, 3) if label else (lambda shares: shares[..., 0], 1)
    signs, rows = (1, -1)[: len(sides)], [each for side in kept for each in side]

    def formula(shares: Numbers) -> Numbers:
        rates = [sign * rate(shares[..., at * width :][..., :width]) for at, sign in enumerate(signs)]
        gap: Numbers = np.sum(rates, 0)
        return gap

    flags, labels = (np.array([*map(read, rows)], dtype=float) for read in (value, label or value))
    columns = judged_columns(flags, labels) if label else flags[:, None]
    side_of = np.repeat(np.arange(len(sides)), [*map(len, kept)])[:, None]
    values = np.hstack([np.where(side_of == at, columns, np.nan) for at in range(len(sides))])
    sample = replace(
        of_shares(values, formula, factors_of(rows, clusters)), ids=[each["id"] for each in rows]
    )
    missing = missing_from(each for side in sides for each in side)
    if rows and missing.refused + missing.failed:
        ends = np.zeros(2)
        for at, (sign, side) in enumerate(zip(signs, sides, strict=True)):
            lost, own = missing_from(side), of_shares(columns[side_of[:, 0] == at], rate, ())
            count = lost.refused + lost.failed
            ends += np.sort(sign * (own.value * len(own) + np.array([0, count])) / (len(own) + count))
        missing = replace(missing, filled=(float(ends[0]), float(ends[1])))
    metric = replace(metric, interval=_bounded(shares_interval, 1 - len(sides)))
    return Measure(
        metric, group, sample, sum(map(len, sides)) - len(rows), role, family, invalid, missing=missing
    )


def effect_size(
    metric: Metric,
    group: str,
    first: Sequence[Own],
    second: Sequence[Own],
    value: Value[Own],
    *,
    cluster: Callable[[Own], str],
    role: Role = "supporting",
    family: str | None = None,
    invalid: Reason | str | None = None,
) -> Measure:
    """The difference of two lists' means, over the standard deviation of all their values."""
    every, count = [*first, *second], len(scored(first))
    rows = scored(every)
    values = np.array([*map(value, rows)], dtype=float)
    sample = effect_sample(values, (np.arange(len(rows)) < count).astype(float), [*map(cluster, rows)])
    metric = replace(metric, interval=effect_interval)
    return Measure(
        metric, group, sample, len(every) - len(rows), role, family, invalid, missing=missing_from(every)
    )


def _bounded(method: IntervalMethod, lowest: float) -> IntervalMethod:
    return lambda sample, null: method(sample, null).within(lowest, 1)
