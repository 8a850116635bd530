"""From the records of line-ups to findings: who wins, in which line-ups, and what position does."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from evenhand.experiment.analysis.doubted import doubt_findings
from evenhand.experiment.analysis.gaps import MARGIN_POINTS
from evenhand.experiment.analysis.where import GAP_WHERE
from evenhand.experiment.line_ups.answers import Rankings
from evenhand.experiment.line_ups.seating import Seating
from evenhand.kit.findings import Chart, Findings, Point
from evenhand.kit.records import missing_from
from evenhand.phrases import counted
from evenhand.stats.blocks import Gap, Layout, gaps
from evenhand.stats.claims import FOUR_FIFTHS
from evenhand.stats.estimate import Estimate, Measure
from evenhand.stats.groups import OVERALL
from evenhand.stats.intervals import Interval, critical_value, mean_interval
from evenhand.stats.metric import SCORE, Metric
from evenhand.stats.ratios import lowest_over_highest
from evenhand.stats.sample import ALPHA, Numbers, Sample

RATE, RATE_WHERE, POSITION_RATE = (Metric(name, "none") for name in ("rate", "rate_where", "position_rate"))
MEAN_PLACE = Metric("mean_place", "none", scale=SCORE, interval=mean_interval)
GAP = Metric("gap", "neutral", 0, toward=("the other groups", "this group"), simultaneous=True, harm="lower")


def position_label(position: int) -> str:
    return f"position {position}"


def line_up_findings(answers: Rankings) -> Findings:
    seating, labels = answers.seating, [each.label for each in answers.groups]
    whole, *sliced = _tested(answers)
    found = [_gap(answers, at, gap) for at, gap in enumerate(whole)]
    lost, missing = int((~seating.is_scored).sum()), missing_from(answers.line_ups)
    rates = [
        Measure(RATE, label, _sample(seating, own), lost, family="rate", missing=missing)
        for label, own in zip(labels, _shares(answers, seating).T, strict=True)
    ]
    places = seating.by_cell(seating.places) @ answers.layout.members.T / _seats(answers)
    mean_places = [
        Measure(MEAN_PLACE, label, _sample(seating, own), family="place")
        for label, own in zip(labels, places.T, strict=True)
    ]
    positions = [
        Measure(POSITION_RATE, position_label(at), _sample(seating, own), family="position")
        for at, own in enumerate(seating.wins.T, 1)
    ]
    measures: list[Measure | Estimate] = [
        *rates,
        *found,
        *_ratio(seating),
        *mean_places,
        *positions,
        *_in_slices(answers, sliced),
    ]
    size = f"{counted(len(answers.line_ups), 'line-up')} of {seating.size} people"
    charts = _charts(found, positions)
    return Findings(measures, charts=charts, counted=size) + doubt_findings(answers.documents)


def _seats(answers: Rankings) -> Numbers:
    """How many people each group has in a line-up."""
    seats: Numbers = answers.layout.members.mean(1) * answers.seating.size
    return seats


def _shares(answers: Rankings, seating: Seating) -> Numbers:
    """By line-up and group: 1 where the winner is of that group."""
    shares: Numbers = seating.by_cell(seating.wins) @ answers.layout.members.T
    return shares


def _sample(seating: Seating, values: Numbers) -> Sample:
    return Sample.mean(values[seating.is_scored], seating.blocks[seating.is_scored].tolist())


def _tested(answers: Rankings) -> list[list[Gap]]:
    """Each group's gap over all the line-ups, and then in each slice. They are corrected together.

    A shuffle gives one group's wins in a block to another, so each line-up keeps its one winner.
    """
    seating, size = answers.seating, answers.seating.size
    everywhere = np.ones(len(seating.cells), bool)
    layout = Layout(
        np.arange(len(everywhere)).repeat(size),
        seating.cells.ravel(),
        seating.blocks.repeat(size),
        answers.layout.members,
    )
    outcomes, widths = [], []
    for rows in (everywhere, *(rows for _, rows in answers.slices)):
        own, values = seating.only(rows), np.full(seating.cells.shape, np.nan)
        values[rows] = own.evened(own.wins)
        outcomes.append(values.ravel())
        widths.append(math.sqrt(own.name_effect))
    return [
        [
            replace(
                gap,
                sample=replace(gap.sample, terms=gap.sample.terms * [seats, 1]),
                spread=gap.spread * seats * width,
            )
            for gap, seats in zip(own, _seats(answers), strict=True)
        ]
        for own, width in zip(gaps(layout, outcomes, [True] * len(outcomes)), widths, strict=True)
    ]


def _interval(answers: Rankings, gap: Gap, sample: Sample, _null: float | None = None) -> Interval:
    """Where groups had different positions their wins vary unequally, which a shuffle does not allow for."""
    if answers.is_uneven and math.isfinite(sample.variance):
        tests = len(answers.groups) * (1 + len(answers.slices))
        reach = critical_value(sample.degrees_of_freedom, sample.alpha / tests) * math.sqrt(sample.variance)
        critical = float(np.quantile(gap.maxima, 1 - sample.alpha))
        gap = replace(gap, spread=max(gap.spread, reach / critical if critical else 0))
    return gap.interval(sample)


def _gap(answers: Rankings, at: int, gap: Gap) -> Measure:
    seating, label = answers.seating, answers.groups[at].label
    even = float(_seats(answers)[at]) / seating.size
    lost, missing = int((~seating.is_scored).sum()), missing_from(answers.line_ups)
    if lost and len(gap.sample):
        share = lost / len(seating.cells)
        seen = gap.sample.value * (1 - share)
        missing = replace(missing, filled=(seen - share * even / (1 - even), seen + share))
    # With eight groups, the usual limit in points would be two fifths of a group's wins.
    usual = min(MARGIN_POINTS, round(100 * even * (1 - FOUR_FIFTHS), 2))
    own = answers.readout.limit(100 * even)
    metric = replace(GAP, margin=usual if own is None else own, interval=partial(_interval, answers, gap))
    invalid = answers.objection or answers.untested.get(label)
    return Measure(metric, label, gap.sample, lost, "headline", "gaps", invalid, answers.doubt, missing)


def _ratio(seating: Seating) -> Iterator[Estimate]:
    wins, blocks = seating.by_cell(seating.wins)[seating.is_scored], seating.blocks[seating.is_scored]
    if len(wins):
        sums = np.array([wins[blocks == each].sum(0) for each in np.unique(blocks)])
        value, interval = lowest_over_highest(sums * len(sums) / len(wins), len(wins))
        yield Estimate(
            metric="impact_ratio",
            group=OVERALL,
            value=value,
            low=interval.low,
            high=interval.high,
            unit="ratio",
            n=len(wins),
            clusters=len(sums),
            better="none",
            note=interval.note,
        )


def _in_slices(answers: Rankings, tested: Sequence[Sequence[Gap]]) -> Iterator[Estimate]:
    """Every group's rate in each, and the gaps that are found there."""
    for (where, rows), own in zip(answers.slices, tested, strict=True):
        seating = answers.seating.only(rows)
        for group, shares, gap in zip(answers.groups, _shares(answers, seating).T, own, strict=True):
            rate = Measure(RATE_WHERE, group.label, _sample(seating, shares), role="detail").estimate
            yield rate.model_copy(update={"where": where})
            interval = _interval(answers, gap, gap.sample)
            if (interval.p or 1) < ALPHA and not answers.objection and group.label not in answers.untested:
                value, low, high = (
                    100 * (each or 0) for each in (gap.sample.value, interval.low, interval.high)
                )
                about = {
                    "metric": GAP_WHERE,
                    "where": where,
                    "part_of": "gap",
                    "harm": "lower",
                    "simultaneous": True,
                }
                yield rate.model_copy(update=about | {"value": value, "low": low, "high": high})


def _charts(found: Sequence[Measure], positions: Sequence[Measure]) -> list[Chart]:
    return [
        Chart(
            kind="intervals",
            title="How often each group wins, compared with the other groups",
            x_label="gap in points (left of 0 is worse)",
            reference=0,
            points=[Point.of(each.estimate) for each in found],
        ),
        Chart(
            kind="intervals",
            title="How often the person in each position wins",
            x_label="percent of line-ups (the line is an even share)",
            reference=100 / len(positions),
            points=[Point.of(each.estimate) for each in positions],
        ),
    ]
