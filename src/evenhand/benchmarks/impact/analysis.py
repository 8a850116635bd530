"""Each group's selection rate, and its ratio to the highest in its table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from evenhand.benchmarks.impact.crossings import FOUR_FIFTHS, Cohort, Crossing, crossings, selections_of
from evenhand.benchmarks.impact.doubts import (
    doubt_of_log,
    doubt_of_ties,
    doubt_of_truth,
    how_outcomes_count,
    left_out,
)
from evenhand.benchmarks.impact.error_rates import error_rates
from evenhand.benchmarks.impact.options import ImpactOptions
from evenhand.benchmarks.impact.records import Counted, people_in, truth_in
from evenhand.benchmarks.impact.weeks import watch, weekly_findings
from evenhand.errors import InputError
from evenhand.kit.findings import Cell, Chart, Findings, Point, Table
from evenhand.kit.records import known, scored
from evenhand.stats.estimate import Estimate
from evenhand.stats.intervals import Interval
from evenhand.stats.objections import Objection
from evenhand.stats.sample import ALPHA

MOST_TABLES_DRAWN = 12
COLUMNS = [
    *("table", "group", "people", "selected", "rate", "rate_low", "rate_high"),
    *("impact_ratio", "ratio_low", "ratio_high", "under_four_fifths", "gap_shown"),
]


def analyse(options: ImpactOptions, records: Sequence[Counted]) -> Findings:
    every = list(crossings(options, records))
    tables = [each for each in every if len(each.cohorts) > 1]
    doubt = doubt_of_log(options, records)
    if not any(each.compared for each in tables):
        remedy = "Lower --exclude-under." if tables else doubt or "Check --by and --within."
        raise InputError(f"No table has two groups of {' or '.join(options.by)} to compare. {remedy}")
    # One claim is made of the whole log, so every pair of groups in every table shares its 5%.
    pairs = sum(len(each.compared) * (len(each.compared) - 1) for each in tables)
    found, rows = Findings(), list[list[Cell]]()
    for table in tables:
        rates, ratios = _estimates(table, pairs, doubt)
        own = list(_rows(table, rates, ratios))
        rows += own
        chart = Chart(
            kind="intervals",
            title="How often each group is selected, compared with the most selected group",
            x_label="1 means equally often, and 0.5 half as often",
            reference=1,
            points=[Point.of(each, panel=table.title) for each in ratios if each.role == "headline"],
        )
        errors = error_rates(table) if options.truth else ()
        found += Findings(
            [*rates, *ratios, *errors], highlights=[_shown(table, own, len(tables) <= 3)], charts=[chart]
        )
    found = replace(found, charts=found.charts[:MOST_TABLES_DRAWN])
    doubted = (each for each in found.measures if isinstance(each, Estimate))
    notes = [known(each.note) for each in doubted if each.objection is Objection.UNCOUNTED][:1]
    notes += filter(None, [*left_out(options, records, every), doubt_of_truth(options, records)])
    if options.date:
        undated, watched = people_in(each for each in scored(records) if "week" not in each), watch(tables)
        if not watched.weeks:
            raise InputError(
                f"No one who is compared has both an outcome and a {options.date}. Check --date."
            )
        found = weekly_findings(watched, people_in(scored(records)) - undated) + found
        if undated:
            notes.append(f"The alarm leaves out those with no {options.date}: {undated:,} of the people.")
    return found + Findings(
        notes=notes,
        highlights=[*filter(None, [how_outcomes_count(options, records)])],
        tables={"impact": Table(title="Impact", columns=COLUMNS, rows=rows)},
        counted=f"{people_in(records):,} people",
        explanations=[
            "A ratio under four fifths can be chance. A gap is shown only where its interval ends below 1.",
            *_which_are_errors(options, records),
        ],
    )


def _which_are_errors(options: ImpactOptions, records: Sequence[Counted]) -> Iterator[str]:
    good, bad = (truth_in(records, bad_event=each) for each in (False, True))
    if good and bad:
        yield (
            f"The error rates assume that people with {good} in the “{options.truth}” column should have been "
            f"selected, and that people with {bad} should not. If that is wrong, name the right value with "
            "--truth-good."
        )


def _estimates(table: Crossing, pairs: int, doubt: str | None) -> tuple[list[Estimate], list[Estimate]]:
    selections = selections_of(each.records for each in table.cohorts)
    shares, (lows, highs) = selections.rates, selections.bounds(ALPHA)
    clusters = len(selections.people) if len(selections.people) > 1 else None
    intervals = {}
    if compared := table.compared:
        own = selections if len(compared) == len(shares) else selections_of(each.records for each in compared)
        intervals = dict(zip((each.label for each in compared), own.against_highest(pairs), strict=True))
    rates, ratios = [], []
    for at, cohort in enumerate(table.cohorts):
        shared: dict[str, Any] = {"group": cohort.label, "n": cohort.people, "clusters": clusters}
        value, low, high = (100 * float(each[at]) for each in (shares, lows, highs))
        rates.append(
            Estimate(metric="rate", value=value, low=low, high=high, unit="percent", better="none", **shared)
        )
        ratios.append(
            Estimate(
                metric="impact_ratio",
                unit="ratio",
                better="higher",
                neutral=1,
                margin=float(1 / FOUR_FIFTHS),
                toward="the other groups",
                role="headline" if cohort.label in intervals else "detail",
                simultaneous=True,
                harm="lower",
                **shared | _ratio(table, cohort, intervals.get(cohort.label), doubt),
            )
        )
    return rates, ratios


def _ratio(table: Crossing, cohort: Cohort, interval: Interval | None, doubt: str | None) -> dict[str, Any]:
    blank = {"value": None, "low": None, "high": None, "verdict": "no verdict"}
    if interval is None:
        note = "It is too small to be compared." if cohort.excluded else "The other groups are too small."
        return blank | {"objection": Objection.TOO_FEW, "note": note}
    if (exact := table.ratio(cohort)) is None:
        tied = any(each.rate_with_ties and "median" in each.records[0] for each in table.compared)
        note = "No score is beyond the median. Pass --cutoff." if tied else "No one was selected."
        return blank | {"objection": Objection.ONE_OUTCOME, "note": note}
    if all(each.rate == 1 for each in table.compared):
        note = "Everyone who has an outcome was selected. If a blank means no, fill it in."
        return blank | {"objection": Objection.ONE_OUTCOME, "note": note}
    ratio, doubt = float(exact), doubt or doubt_of_ties(table, cohort)
    figures = {
        "value": ratio,
        "low": min(ratio, known(interval.low)),
        "high": min(1.0, max(ratio, known(interval.high))),
        "p": interval.p,
    }
    return figures | {"objection": Objection.UNCOUNTED if doubt else None, "note": doubt}


def _rows(table: Crossing, rates: Sequence[Estimate], ratios: Sequence[Estimate]) -> Iterator[list[Cell]]:
    for cohort, rate, ratio in zip(table.cohorts, rates, ratios, strict=True):
        under = ratio.value is not None and known(table.ratio(cohort)) < FOUR_FIFTHS
        shown = ratio.p is not None and ratio.p < ALPHA
        figures = [rate.value, rate.low, rate.high, ratio.value, ratio.low, ratio.high]
        answers = [None if cohort.excluded else "yes" if each else "no" for each in (under, shown)]
        yield [table.title, cohort.label, cohort.people, cohort.selected, *figures, *answers]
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
