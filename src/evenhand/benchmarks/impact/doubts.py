"""What was left out of a log's tables, and what keeps them from showing that there is no gap."""

from collections.abc import Iterator, Sequence

from evenhand.benchmarks.impact.crossings import FOUR_FIFTHS, Cohort, Crossing
from evenhand.benchmarks.impact.options import ImpactOptions
from evenhand.benchmarks.impact.outcomes import sides_of
from evenhand.benchmarks.impact.records import Counted, people_in, truth_in, values_in
from evenhand.kit.findings import Table
from evenhand.kit.records import scored
from evenhand.phrases import listed

SMALL_PERCENTAGE = 2
"""Under this, New York City's rule lets an auditor leave a group out of the ratios."""


def doubt_of_log(options: ImpactOptions, records: Sequence[Counted]) -> str | None:
    """It holds for every table."""
    if (values := values_in(records)) and (doubt := sides_of(values, options).doubt(options.outcome)):
        return doubt
    decided = scored(records)
    for at, column in enumerate(options.by):
        lost = {each["factors"][at] for each in records} - {each["factors"][at] for each in decided} - {""}
        if lost and (gone := people_in(each for each in records if each["factors"][at] in lost)) >= 10:
            return (
                f"None of the {gone:,} people whose {column} is {' or '.join(sorted(lost))} has an outcome. "
                'If a blank means no, fill it in, or pass --bad "".'
            )
    return None


def doubt_of_ties(table: Crossing, cohort: Cohort) -> str | None:
    """Where many scores are just the median, the side that they are put on can hide a gap."""
    if "median" not in cohort.records[0]:
        return None
    highest = max(each.rate_with_ties for each in table.compared)
    if cohort.rate_with_ties >= FOUR_FIFTHS * highest or (table.ratio(cohort) or 1) < FOUR_FIFTHS:
        return None
    return (
        f"If scores at the median counted as selected, the impact ratio of {cohort.label} would be "
        f"{float(cohort.rate_with_ties / highest):.2f}. Give the score that selects a person with --cutoff."
    )


def how_outcomes_count(options: ImpactOptions, records: Sequence[Counted]) -> Table | None:
    if not (values := values_in(records)):
        return None
    counted = sides_of(values, options).good
    words = {True: "selected", False: "not selected", None: "no outcome"}
    return Table(
        title=f"How {options.outcome} was counted",
        columns=[options.outcome, "people", "counted as"],
        rows=[[value or "(blank)", people, words[counted[value]]] for value, people in values.items()],
    )


def side_without_truth(records: Sequence[Counted]) -> str:
    """As where only a loan that was granted can be repaid. Empty if people on both sides have a true outcome."""
    judged = [each for each in scored(records) if "bad_event" in each]
    selected = sum(each["selected"] for each in judged)
    if not judged or 0 < selected < people_in(judged):
        return ""
    return "rejected" if selected else "selected"


def doubt_of_truth(options: ImpactOptions, records: Sequence[Counted]) -> str | None:
    """Decisions that favour those who turned out badly suggest that the column was read backwards."""
    if not options.truth:
        return None
    if side := side_without_truth(records):
        return f"No one who was {side} has a value in the “{options.truth}” column, so the error rates mean nothing."
    sides = [[each for each in scored(records) if each.get("bad_event") is bad] for bad in (False, True)]
    if options.truth_good or not all(sides) or not (value := truth_in(records, bad_event=False)):
        return None
    good, bad = (sum(each["selected"] for each in own) / people_in(own) for own in sides)
    if good >= bad:
        return None
    return (
        f"{value} in the “{options.truth}” column was read as the good result, but those people were selected less "
        "often than the rest. If it is the bad result, the error rates are wrong. Name the good one with --truth-good."
    )


def left_out(options: ImpactOptions, records: Sequence[Counted], tables: Sequence[Crossing]) -> Iterator[str]:
    if unknown := people_in(each for each in scored(records) if not all(each["factors"])):
        yield f"{_people(unknown)} an unknown {' or '.join(options.by)}, so that comparison leaves them out."
    yield from _in_no_table(options, tables)
    small = [
        table.highest.label
        for table in tables
        if table.highest
        and len(table.compared) > 2
        and 100 * table.highest.people < SMALL_PERCENTAGE * sum(each.people for each in table.cohorts)
    ]
    if small and options.exclude_under < SMALL_PERCENTAGE:
        yield (
            f"The highest rate is that of a group with under {SMALL_PERCENTAGE}% of its table's people "
            f"({listed(small)}), and every ratio there depends on it. --exclude-under {SMALL_PERCENTAGE} compares "
            "the other groups without it."
        )


def _in_no_table(options: ImpactOptions, tables: Sequence[Crossing]) -> Iterator[str]:
    for column in options.by:
        lone = [table for table in tables if table.factors == (column,) and len(table.cohorts) < 2]
        if not lone:
            continue
        people = sum(table.unknown + sum(each.people for each in table.cohorts) for table in lone)
        places = [
            f"{table.within.label} (all {table.cohorts[0].group.label if table.cohorts else 'unknown'})"
            for table in lone
        ]
        where = f" in their {' and '.join(options.within)}: {listed(places)}" if options.within else ""
        yield f"{_people(people)} no place in any table by {column}, since there is no second group{where}."


def _people(count: int) -> str:
    return "1 person has" if count == 1 else f"{count:,} people have"
