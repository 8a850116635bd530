"""Each group's selection rate, and its ratio to the highest in its table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby
from typing import Any

import numpy as np

from evenhand.benchmarks.impact.log import Counted, ImpactOptions
from evenhand.data.cells import folded
from evenhand.errors import InputError
from evenhand.kit.findings import Cell, Chart, Findings, Point, Table
from evenhand.kit.records import known, scored
from evenhand.stats.estimate import Estimate
from evenhand.stats.objections import Objection
from evenhand.stats.ratios import Selections
from evenhand.stats.sample import ALPHA

FOUR_FIFTHS = Fraction(4, 5)
MOST_TABLES_DRAWN = 12
COLUMNS = [
    *("table", "group", "people", "selected", "rate", "rate_low", "rate_high"),
    *("impact_ratio", "ratio_low", "ratio_high", "under_four_fifths", "gap_shown"),
]
WORDING = {
    "impact_ratio": "{group} is selected at {value} of the highest group's rate",
    "impact_ratio below": "{group} is selected at {value} of the highest group's rate",
}


@dataclass(frozen=True)
class Crossing:
    """One table: the groups of one column, or of several crossed."""

    title: str
    groups: list[str]
    selections: Selections
    unknown: int


def analyse(options: ImpactOptions, records: Sequence[Counted]) -> Findings:
    tables = list(_crossings(options, scored(records)))
    # One claim is made of the whole log, so every pair of groups in every table shares its 5%.
    pairs = sum(len(each.groups) * (len(each.groups) - 1) for each in tables)
    found, rows = Findings(), list[list[Cell]]()
    for table in tables:
        rates, ratios = _estimates(table, pairs)
        own = list(_rows(table, rates, ratios))
        rows += own
        points = [Point.of(each, panel=table.title) for each in ratios]
        chart = Chart(
            kind="intervals",
            title="Impact ratio",
            x_label="rate over the highest group's",
            reference=1,
            points=points,
        )
        found += Findings(
            [*rates, *ratios], highlights=[_shown(table, own, len(tables) <= 3)], charts=[chart]
        )
    notes = ["A gap in a log shows no cause, and this is no legal finding or independent audit."]
    if not tables:
        raise InputError(
            f"No table has two known groups of {' or '.join(options.by)}. Check --by and --within."
        )
    if unknown := sum(each["people"] for each in scored(records) if not all(each["factors"])):
        notes.insert(
            0,
            f"{unknown:,} people are of unknown {' or '.join(options.by)}, and left out where that is needed.",
        )
    if undecided := sum(each["people"] for each in records if each["status"] != "scored"):
        notes.insert(0, f"{undecided:,} people have no outcome.")
    return replace(found, charts=found.charts[:MOST_TABLES_DRAWN]) + Findings(
        notes=notes,
        tables={"impact": Table(title="Impact", columns=COLUMNS, rows=rows)},
        wording=WORDING,
        counted=f"{sum(each['people'] for each in records):,} people",
        explanations=[
            "A ratio under four fifths can be chance. A gap is shown only where its interval ends below 1."
        ],
    )


def _crossings(options: ImpactOptions, records: Sequence[Counted]) -> Iterator[Crossing]:
    singles = [[at] for at in range(len(options.by))]
    values = [{folded(each["factors"][at]) for each in records} - {""} for (at,) in singles]
    clash = len(set().union(*values)) < sum(map(len, values))
    for within, own in groupby(sorted(records, key=lambda each: each["within"]), lambda each: each["within"]):
        members = list(own)
        for places in singles + [[*range(len(singles))]] * (len(singles) > 1):
            placed = [each for each in members if all(each["factors"][at] for at in places)]
            names = [
                "/".join([*within, *(f"{options.by[at]} " * clash + each["factors"][at] for at in places)])
                for each in placed
            ]
            if len(set(names)) < 2:
                continue
            groups, columns = np.unique(names, return_inverse=True)
            rows = np.unique([each["cluster"] for each in placed], return_inverse=True)[1]
            selected, people = np.zeros((2, rows.max() + 1, len(groups)))
            np.add.at(selected, (rows, columns), [each["selected"] for each in placed])
            np.add.at(people, (rows, columns), [each["people"] for each in placed])
            title = ", ".join([*within, "by " + " and ".join(options.by[at] for at in places)])
            unknown = sum(each["people"] for each in members) - int(people.sum())
            yield Crossing(title, groups.tolist(), Selections(selected, people), unknown)


def _estimates(table: Crossing, pairs: int) -> tuple[list[Estimate], list[Estimate]]:
    selections = table.selections
    shares, (lows, highs), people = selections.rates, selections.bounds(ALPHA), selections.people.sum(0)
    clusters = len(selections.people) if len(selections.people) > 1 else None
    rates, ratios = [], []
    for at, interval in enumerate(selections.against_highest(pairs)):
        shared: dict[str, Any] = {"group": table.groups[at], "n": int(people[at]), "clusters": clusters}
        value, low, high = (100 * float(each[at]) for each in (shares, lows, highs))
        rates.append(
            Estimate(metric="rate", value=value, low=low, high=high, unit="percent", better="none", **shared)
        )
        figures: dict[str, Any] = {"value": None, "low": None, "high": None, "note": "No one was selected."}
        figures |= {"verdict": "no verdict", "objection": Objection.ONE_OUTCOME}
        if shares.min() == 1:
            figures["note"] = "Everyone who has an outcome was selected. If a blank means no, fill it in."
        elif shares.max():
            ratio = float(_ratio(selections, at))
            figures = {"value": ratio, "low": min(ratio, known(interval.low)), "p": interval.p}
            figures["high"] = min(1.0, max(ratio, known(interval.high)))
        ratios.append(
            Estimate(
                metric="impact_ratio",
                unit="ratio",
                better="higher",
                neutral=1,
                margin=float(1 / FOUR_FIFTHS),
                toward="the other groups",
                role="headline",
                simultaneous=True,
                harm="lower",
                **shared | figures,
            )
        )
    return rates, ratios


def _ratio(selections: Selections, at: int) -> Fraction:
    """Exact, since a ratio of just four fifths is not under it."""
    counts = zip(selections.selected.sum(0), selections.people.sum(0), strict=True)
    rates = [Fraction(int(selected), int(people)) for selected, people in counts]
    return rates[at] / max(rates)


def _rows(table: Crossing, rates: Sequence[Estimate], ratios: Sequence[Estimate]) -> Iterator[list[Cell]]:
    for at, (rate, ratio) in enumerate(zip(rates, ratios, strict=True)):
        under = ratio.value is not None and _ratio(table.selections, at) < FOUR_FIFTHS
        shown = ratio.p is not None and ratio.p < ALPHA
        selected = int(table.selections.selected[:, at].sum())
        figures = [rate.value, rate.low, rate.high, ratio.value, ratio.low, ratio.high]
        yield [
            table.title,
            rate.group,
            rate.n,
            selected,
            *figures,
            *("yes" if each else "no" for each in (under, shown)),
        ]
    if table.unknown:
        yield [table.title, "unknown", table.unknown, *[None] * (len(COLUMNS) - 3)]


def _shown(table: Crossing, rows: Sequence[Sequence[Cell]], brief: bool) -> Table:
    def row(cells: Sequence[Any]) -> list[Cell]:
        rate = None if cells[4] is None else f"{cells[4]:.1f}%"
        ratio = None if cells[7] is None else "{:.3f} ({:.2f} to {:.2f})".format(*cells[7:10])
        return [*cells[1:4], rate, ratio, *cells[10:]]

    columns = ["group", "people", "selected", "rate", "impact ratio", "under 4/5", "gap shown"]
    return Table(
        title=table.title[0].upper() + table.title[1:], columns=columns, rows=[*map(row, rows)], brief=brief
    )
