"""A log's groups and figures in the user's own words."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from evenhand.benchmarks.impact.crossings import Cohort, Crossing, crossings
from evenhand.benchmarks.impact.options import ImpactOptions
from evenhand.benchmarks.impact.outcomes import sides_of
from evenhand.benchmarks.impact.records import people_in, values_in
from evenhand.benchmarks.impact.weeks import Watch, watch
from evenhand.kit.brief import Figure, Results
from evenhand.kit.findings import Cell, Table
from evenhand.kit.records import known, scored
from evenhand.phrases import capitalised, counted, in_series
from evenhand.stats.estimate import Estimate
from evenhand.stats.groups import Group
from evenhand.stats.verdicts import is_held_back

UNIT = "person"
MOST_ROWS = 20
MOST_VALUES = 8
MANY_TIES = 0.01
"""The share of people on the line itself that is worth a mention."""


@dataclass(frozen=True)
class Log:
    results: Results[ImpactOptions]

    @cached_property
    def tables(self) -> list[Crossing]:
        return [
            each for each in crossings(self.results.options, self.results.records) if len(each.cohorts) > 1
        ]

    @cached_property
    def places(self) -> dict[str, tuple[Crossing, Cohort]]:
        """By the label that the results give a group."""
        return {cohort.label: (table, cohort) for table in self.tables for cohort in table.cohorts}

    @cached_property
    def estimates(self) -> dict[tuple[str, str], Estimate]:
        return {(each.metric, each.group): each for each in self.results.estimates}

    @cached_property
    def watched(self) -> Watch:
        return watch(self.tables)

    def who(self, label: str) -> str:
        table, cohort = self.places[label]
        return people_with(Group(cohort.group.pairs + table.within.pairs))

    def is_implied(self, estimate: Estimate) -> bool:
        """Whether a wider group that includes this one has the same finding."""
        table, cohort = self.places[estimate.group]
        wider = (
            self.estimates.get((estimate.metric, each.label))
            for other in self.tables
            if other.within == table.within and other is not table
            for each in other.cohorts
            if each.group.includes(cohort.group)
        )
        return any(each and is_held_back(each) for each in wider)


@lru_cache(maxsize=4)
def log_of(results: Results[ImpactOptions]) -> Log:
    return Log(results)


def people_with(group: Group) -> str:
    return f"people with {having(group)}"


def having(group: Group) -> str:
    return in_series([f'{factor} "{value}"' for factor, value in group.pairs])


def percent(share: float) -> str:
    return f"{share:.1f}%"


def as_often(ratio: float) -> str:
    """Never rounded up to four fifths, or to 1."""
    return "79%" if 0.79 < ratio < 0.8 else "99%" if 0.99 < ratio < 1 else f"{ratio:.0%}"


def selection_figure(log: Log, estimate: Estimate) -> Figure:
    """Of a selection rate, or of its ratio to the highest."""
    (table, cohort), who = log.places[estimate.group], log.who(estimate.group)
    selected = f"{capitalised(who)} are selected in {percent(100 * float(cohort.rate))} of cases"
    if estimate.metric == "rate":
        return Figure(f"the selection rate of {who}", f"{selected}.")
    best = table.highest
    if best and best is not cohort:
        selected += f", and {people_with(best.group)} in {percent(100 * float(best.rate))}"
    return Figure(f"the impact ratio of {who}", f"{selected}.", log.is_implied(estimate))


def alarm_sentence(log: Log) -> str:
    if (alarm := log.watched.alarm) is None:
        return f"No alarm up to the week of {log.watched.weeks[-1]}."
    return (
        f"The alarm sounded in the week of {alarm.week}: {people_with(alarm.group)} are selected less often."
    )


def how_decisions_count(results: Results[ImpactOptions]) -> str:
    """Empty for a score."""
    if not (values := values_in(results.records)):
        return ""
    sides, parts = sides_of(values, results.options).good, []
    for way, words in ((True, "selected"), (False, "not selected"), (None, "no outcome")):
        own = [
            f'"{value}" ({counted(people, UNIT)})' for value, people in values.items() if sides[value] is way
        ]
        if own:
            said = f"{in_series(own, MOST_VALUES)} {'mean' if len(own) > 1 else 'means'} {words}"
            parts.append(said.replace('"" (', "a blank ("))
    return f"The “{results.options.outcome}” column was read like this: {'; '.join(parts)}."


def how_scores_count(results: Results[ImpactOptions]) -> str:
    """Empty for decisions. It goes before the figures, since "selected" on a risk score could mean flagged."""
    options, decided = results.options, scored(results.records)
    side, tied = "below" if options.lower_is_better else "above", sum(each.get("tied", 0) for each in decided)
    medians = {each["median"] for each in decided if "median" in each}
    if options.cutoff is not None:
        line = f"{options.cutoff:.12g}"
    elif len(medians) == 1:
        line = f"the median, which is {medians.pop():.12g}"
    elif medians:
        line = (
            f"the median for their {in_series(options.within)} ({min(medians):.12g} to {max(medians):.12g})"
        )
    else:
        return ""
    people = people_in(decided)
    ties = (
        f" A {options.outcome} of exactly that does not count, and {tied:,} of the {people:,} people have it."
    )
    return (
        f"A person counts as selected if their “{options.outcome}” value is "
        f"{side} {line}.{ties if tied >= MANY_TIES * people else ''}"
    )


def ratio_table(log: Log, table: Crossing) -> Table:
    def compared(cohort: Cohort) -> str:
        ratio = log.estimates.get(("impact_ratio", cohort.label))
        if cohort.excluded:
            return "too few to compare"
        if ratio is None or ratio.value is None:
            return ""
        if ratio.value == 1:
            return "(selected most often)"
        return "{} as often (could be {} to {})".format(
            *(as_often(known(each)) for each in (ratio.value, ratio.low, ratio.high))
        )

    rows: list[list[Cell]] = [
        [", ".join(each.group.values), f"{each.people:,}", percent(100 * float(each.rate)), compared(each)]
        for each in _shown(table)
    ]
    highest = f'"{", ".join(table.highest.group.values)}"' if table.highest else "the most selected"
    columns = [", ".join(table.factors), "People", "Selected", f"Compared with {highest}"]
    return Table(title=title_of(table), columns=columns, rows=rows)


def _shown(table: Crossing) -> list[Cohort]:
    """Lowest rate first. A long table keeps its highest."""
    ordered = sorted(table.cohorts, key=lambda each: (each.rate, each is table.highest))
    return [*ordered[: MOST_ROWS - 1], *ordered[MOST_ROWS - 1 :][-1:]]


def title_of(table: Crossing) -> str:
    where = "".join(f', {factor} "{value}"' for factor, value in table.within.pairs)
    cut = f" ({MOST_ROWS} of {len(table.cohorts)} groups)" if len(table.cohorts) > MOST_ROWS else ""
    return f"Selection by {in_series(table.factors)}{where}{cut}"
