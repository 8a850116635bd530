"""A log week by week, and the alarm for a group whose rate falls under four fifths of another's."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from evenhand.benchmarks.impact.crossings import Crossing
from evenhand.kit.findings import Cell, Chart, Findings, Point, Table
from evenhand.stats.alarm import LEVEL, log_ratios, pair_evidence
from evenhand.stats.estimate import Estimate
from evenhand.stats.groups import OVERALL, Group
from evenhand.stats.sample import Numbers

MOST_LINES = 7
LARGEST_EVIDENCE = 1e12


@dataclass(frozen=True)
class Series:
    """The groups of one column, or of all crossed. The counts are by week, value of --within and group."""

    groups: Sequence[Group]
    selected: Numbers
    people: Numbers

    def rates(self, weeks: slice) -> Numbers:
        selected, people = (each[weeks].sum((0, 1)) for each in (self.selected, self.people))
        rates: Numbers = 100 * selected / np.where(people > 0, people, np.nan)
        return rates


@dataclass(frozen=True)
class Alarm:
    week: str
    """The Monday of the week in which it first sounded."""
    group: Group
    against: Group
    since: str
    """When the evidence began to build."""
    rates: tuple[float, float]
    """Of the two groups in percent, from `since` to `week`."""
    still_sounds: bool


@dataclass(frozen=True)
class Watch:
    weeks: Sequence[str]
    series: Sequence[Series]
    evidence: Numbers
    """By week. The alarm sounds at `LEVEL`."""
    alarm: Alarm | None


def watch(tables: Sequence[Crossing]) -> Watch:
    records = (each for table in tables for cohort in table.compared for each in cohort.records)
    weeks = sorted({each["week"] for each in records if "week" in each})
    kinds = dict.fromkeys(table.factors for table in tables if table.compared)
    series = [_series([each for each in tables if each.factors == kind], weeks) for kind in kinds]
    # Each kind of table has an equal part in the mean, however many pairs of groups it has.
    parts = [
        pair_evidence(each.selected, each.people) - math.log(len(series) * math.perm(len(each.groups), 2))
        for each in series
    ]
    evidence = np.zeros(len(weeks))
    for part in parts:
        evidence += np.exp(np.minimum(part, math.log(LARGEST_EVIDENCE))).sum((1, 2))
    if not (evidence >= LEVEL).any():
        return Watch(weeks, series, evidence, None)
    at = int((evidence >= LEVEL).argmax())
    own, part = max(zip(series, parts, strict=True), key=lambda pair: pair[1][at].max())
    low, high = np.unravel_index(part[at].argmax(), part[at].shape)
    start = _start(own, [int(low), int(high)], at)
    rates = own.rates(slice(start, at + 1))
    alarm = Alarm(
        weeks[at],
        own.groups[low],
        own.groups[high],
        weeks[start],
        (float(rates[low]), float(rates[high])),
        still_sounds=bool(evidence[-1] >= LEVEL),
    )
    return Watch(weeks, series, evidence, alarm)


def _series(tables: Sequence[Crossing], weeks: Sequence[str]) -> Series:
    groups = sorted({cohort.group for table in tables for cohort in table.compared})
    rows = {week: at for at, week in enumerate(weeks)}
    selected, people = np.zeros((2, len(weeks), len(tables), len(groups)))
    for at, table in enumerate(tables):
        for cohort in table.compared:
            dated = [each for each in cohort.records if "week" in each]
            places, column = np.array([rows[each["week"]] for each in dated], int), groups.index(cohort.group)
            np.add.at(selected[:, at, column], places, [each["selected"] for each in dated])
            np.add.at(people[:, at, column], places, [each["people"] for each in dated])
    return Series(groups, selected, people)


def _start(series: Series, pair: list[int], end: int) -> int:
    """The week from which the pair's decisions up to `end` are likeliest to be those of a fall."""
    selected, people = (each[: end + 1, :, pair] for each in (series.selected, series.people))
    backwards = np.cumsum(log_ratios(selected, people)[::-1, 0, 1], axis=0)
    return end - int(backwards.max(-1).argmax())


def weekly_findings(watched: Watch, people: int) -> Findings:
    alarm = watched.alarm
    estimate = Estimate(
        metric="alarm",
        group=alarm.group.label if alarm else OVERALL,
        value=min(LARGEST_EVIDENCE, float(watched.evidence.max(initial=0))),
        low=None,
        high=None,
        unit="score",
        n=people,
        better="none",
        note=f"It sounded for {alarm.group.label} in the week of {alarm.week}."
        if alarm
        else "It did not sound.",
    )
    columns = ["week", "table", "group", "people", "selected", "rate", "evidence", "alarm"]
    return Findings(
        [estimate],
        charts=[*_charts(watched)],
        tables={"impact-weeks": Table(title="Week by week", columns=columns, rows=[*_rows(watched)])},
    )


def _rows(watched: Watch) -> Iterator[list[Cell]]:
    for at, (week, evidence) in enumerate(zip(watched.weeks, watched.evidence.tolist(), strict=True)):
        for series in watched.series:
            counts = (each[at].sum(0).astype(int).tolist() for each in (series.people, series.selected))
            for group, people, selected in zip(series.groups, *counts, strict=True):
                if people:
                    names = [week, "by " + " and ".join(group.factors), group.label]
                    sounds = "yes" if evidence >= LEVEL else "no"
                    yield [*names, people, selected, 100 * selected / people, evidence, sounds]


def _charts(watched: Watch) -> Iterator[Chart]:
    alarm = watched.alarm
    for series in watched.series:
        named = [alarm.group, alarm.against] if alarm and alarm.group in series.groups else []
        if len(series.groups[0].pairs) > 1 and not named:
            continue
        sizes = dict(zip(series.groups, series.people.sum((0, 1)), strict=True))
        drawn = [*dict.fromkeys([*named, *sorted(sizes, key=lambda each: -sizes[each])])][:MOST_LINES]
        points = [
            Point(label=week, x=at, y=float(rate), series=group.label)
            for at, week in enumerate(watched.weeks)
            for group, rate in zip(series.groups, series.rates(slice(at, at + 1)), strict=True)
            if group in drawn and math.isfinite(rate)
        ]
        title = f"Selected each week, by {' and '.join(series.groups[0].factors)}"
        yield Chart(
            kind="weeks",
            title=title if len(drawn) == len(sizes) else f"{title} ({len(drawn)} of {len(sizes)} groups)",
            y_label="selected (%)",
            reference=watched.weeks.index(alarm.week) if alarm and named else None,
            points=points,
        )
