"""A log's error rates, said as how often people with the same true outcome are selected."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from evenhand.benchmarks.impact.doubts import side_without_truth
from evenhand.benchmarks.impact.error_rates import ERROR_RATES, ErrorRate
from evenhand.benchmarks.impact.records import truth_in
from evenhand.benchmarks.impact.telling import MOST_ROWS, Log, having, percent, title_of
from evenhand.kit.brief import Figure
from evenhand.kit.findings import Cell, Table
from evenhand.kit.records import known
from evenhand.kit.standing import reach
from evenhand.phrases import counted, in_series, paragraph
from evenhand.stats.estimate import Estimate
from evenhand.stats.verdicts import is_held_back, is_lean


def figure(log: Log, estimate: Estimate) -> Figure:
    kind, who = _kind(estimate), log.who(estimate.group)
    name, among = f"the {kind.metric.replace('_', ' ')} of {who}", f"In {_those(log, kind)},"
    if estimate.metric == kind.metric:
        done, rate = "selected" if kind.bad_event else "rejected", percent(known(estimate.value))
        return Figure(name, f"{among} {who} are {done} {rate} of the time.")
    implied = not is_held_back(estimate) or log.is_implied(estimate)
    return Figure(f"the gap in {name}", f"{among} {_side_by_side(log, estimate)}", implied)


def what_happens(log: Log, gap: Estimate) -> str:
    """To follow "they are"."""
    return f"selected less often in {_those(log, _kind(gap))}"


def table_of(log: Log, gap: Estimate) -> Table:
    """Of the people that a gap is among, lowest rate first."""
    kind, (table, _) = _kind(gap), log.places[gap.group]
    rates = [
        (rate, each) for each in table.compared if (rate := log.estimates.get((kind.metric, each.label)))
    ]
    rates.sort(key=lambda each: known(each[0].value), reverse=not kind.bad_event)
    rows: list[list[Cell]] = [
        [
            ", ".join(cohort.group.values),
            f"{_selected(kind, known(rate.value))} of {counted(rate.n, 'person')}",
        ]
        for rate, cohort in rates[:MOST_ROWS]
    ]
    columns = [
        ", ".join(table.factors),
        f"Selected, in cases that turned out {'badly' if kind.bad_event else 'well'}",
    ]
    return Table(title=title_of(table), columns=columns, rows=rows)


def further_gaps(log: Log, gaps: Sequence[Estimate], told: Sequence[Estimate], most: int) -> Iterator[str]:
    """`told` are the findings that lead. A group with a gap in both kinds of mistake gets only its first."""
    firsts: dict[str, Estimate] = {}
    for each in gaps:
        firsts.setdefault(each.group, each)
    untold = [*firsts.values()]
    if untold and told[0].metric == "impact_ratio":
        yield what_the_column_is(log)
    for gap in untold[:most]:
        those, figures = _those(log, _kind(gap)), _side_by_side(log, gap)
        yield f"{_opening(log, gap, told)} if you count only {those}. In those, {figures}"
    if rest := [log.who(each.group) for each in untold[most:]]:
        yield f"There is such a gap for {in_series(rest, most)} too."


def what_the_column_is(log: Log) -> str:
    return f"The “{log.results.options.truth}” column shows how each case really turned out."


def without_a_gap(log: Log, *, beside_a_gap: bool = False) -> Iterator[str]:
    """Where the error rates show no gap."""
    gaps = [each for kind in ERROR_RATES for each in log.results.of(kind.gap)]
    if not log.results.options.truth or any(map(is_lean, gaps)) or side_without_truth(log.results.records):
        return
    compared = Counter(each.group for each in gaps)
    widest = counted(math.ceil(reach(gaps)), "percentage point")
    if lacking := [log.who(each) for each in log.places if compared[each] < len(ERROR_RATES)]:
        said = f"There is too little data to compare the wrong decisions about {in_series(lacking, 2)}."
    elif all(each.verdict == "within the margin" for each in gaps):
        said = f"Wrong decisions are about equally common for each group (within {widest})."
    else:
        said = (
            "There is too little data to tell whether wrong decisions are more common for some groups. "
            f"They could be, by up to {widest}."
        )
    stands = "The gap in selection still stands." if beside_a_gap else ""
    yield paragraph(what_the_column_is(log), said, stands)


def _opening(log: Log, gap: Estimate, told: Sequence[Estimate]) -> str:
    table = log.places[gap.group][0]
    if any(each.group == gap.group for each in told):
        return "The gap remains"
    if len(table.compared) == 2 and log.places[told[0].group][0] is table:
        return "It is the other way round"
    return "There is also a gap for another group"


def _kind(estimate: Estimate) -> ErrorRate:
    return next(each for each in ERROR_RATES if estimate.metric in (each.metric, each.gap))


def _selected(kind: ErrorRate, rate: float) -> str:
    return percent(rate if kind.bad_event else 100 - rate)


def _side_by_side(log: Log, gap: Estimate) -> str:
    kind, (table, cohort) = _kind(gap), log.places[gap.group]
    rest = [each for each in table.compared if each is not cohort and kind.among(each)]
    within = f" with {having(table.within)}" if table.within.pairs else ""
    others = log.who(rest[0].label) if len(rest) == 1 else f"all other groups{within} together"
    rate = known(log.estimates[kind.metric, gap.group].value)
    own, theirs = (_selected(kind, each) for each in (rate, rate - known(log.estimates[gap.key].value)))
    return f"{log.who(gap.group)} are selected {own} of the time, compared with {theirs} for {others}."


def _those(log: Log, kind: ErrorRate) -> str:
    """The values of a score are not stored, nor those of an earlier release."""
    value = truth_in(log.results.records, bad_event=kind.bad_event)
    marked = f" ({log.results.options.truth} is {value})" if value else ""
    return f"the cases that turned out {'badly' if kind.bad_event else 'well'}{marked}"
