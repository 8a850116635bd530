"""What a log shows, in a few sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from evenhand.benchmarks.impact import like_for_like, telling
from evenhand.benchmarks.impact.crossings import Crossing
from evenhand.benchmarks.impact.error_rates import FALSE_POSITIVES
from evenhand.benchmarks.impact.options import ImpactOptions
from evenhand.benchmarks.impact.records import people_in
from evenhand.benchmarks.impact.telling import Log, as_often, log_of, people_with, percent
from evenhand.kit import saying
from evenhand.kit.brief import Brief, Caveat, Figure, NextStep, Results, Voice
from evenhand.kit.findings import Table
from evenhand.kit.records import known
from evenhand.kit.standing import Standing, standing
from evenhand.phrases import capitalised, counted, in_series, paragraph
from evenhand.stats.estimate import Estimate
from evenhand.stats.objections import Objection
from evenhand.stats.verdicts import is_held_back

MOST_NAMED = 3
NO_CAUSE = Caveat("no cause", "A log of past decisions shows that a gap exists, but not what causes it.")
STANDARD = (
    "A common standard, the four-fifths rule, says that each group should be selected at least 80% as often as "
    "the top group."
)
FIND_THE_CAUSE = NextStep(
    "To look for the cause, test the system that made these decisions. `evenhand run counterfactual` sends it the "
    "same input several times, changing only the person's name. This shows how to run it:",
    ["evenhand run counterfactual --help"],
)
NEAR_THE_RULE = "How sure: the gap is very likely real. Its exact size is less certain."
SAY_HOW_IT_COUNTS = NextStep("Do what the note says, and run it again.")


def brief(results: Results[ImpactOptions]) -> Brief:
    log, stands = log_of(results), standing(results.estimates)
    found = [each for each in stands.found if is_held_back(each) and not log.is_implied(each)]
    found = found or [each for each in stands.found if is_held_back(each)]
    found.sort(key=lambda each: (each.metric != "impact_ratio", each.metric != FALSE_POSITIVES.gap))
    if stands.outcome == "broken":
        said = replace(saying.without_result(results), headline="No result: this log cannot show a gap.")
    elif results.options.date:
        said = _weekly(log, found)
    else:
        said = _found(log, found) if found else _not_found(log, stands)
    lines = [telling.how_scores_count(results), *said.lines, telling.how_decisions_count(results)]
    if any(each.objection is Objection.UNCOUNTED for each in results.estimates):
        said = replace(said, next_step=SAY_HOW_IT_COUNTS)
    tested = (
        f"{counted(people_in(results.records), 'person')} in {saying.source_name(results.source, 'the log')}."
    )
    caveats = [*said.caveats]
    if undecided := people_in(each for each in results.records if each["status"] != "scored"):
        caveats.append(
            Caveat("unscored", f"The rates leave out {counted(undecided, 'person')} with no outcome.")
        )
    return replace(
        said, lines=[*filter(None, lines)], after=[*filter(None, said.after)], caveats=caveats, tested=tested
    )


def _found(log: Log, found: Sequence[Estimate]) -> Brief:
    first = found[0]
    table = log.places[first.group][0]
    alike = [each for each in found if each.metric == first.metric and log.places[each.group][0] is table]
    alike = [each for each in alike if each.unit != "ratio" or known(each.value) < 0.8] or alike
    first = alike[0]
    who = log.who(first.group)
    if len(alike) > 1 and len(table.factors) == 1:
        values = in_series([f'"{log.places[each.group][1].group.label}"' for each in alike], MOST_NAMED, "or")
        where = "".join(f' and {factor} "{value}"' for factor, value in table.within.pairs)
        who = f"people with {table.factors[0]} {values}{where}"
    else:
        alike = [first]
    if first.metric == "impact_ratio":
        how, line = "selected less often", _against_four_fifths(log, alike)
        shown = telling.ratio_table(log, table)
    else:
        how, line = like_for_like.what_happens(log, first), like_for_like.figure(log, first).sentence
        line = paragraph(like_for_like.what_the_column_is(log), line)
        shown = like_for_like.table_of(log, first)
    elsewhere = _elsewhere(log)
    # After a sentence on what showed no gap, "what was found" would seem to be about that.
    sure = saying.beyond_chance_for(who) if elsewhere else ""
    return Brief(
        outcome="found",
        headline=f"Gap found: {who} are {how}.",
        lines=[line],
        tables=[shown],
        after=[*_also(log, [each for each in found if each not in alike], alike), elsewhere],
        caveats=[NO_CAUSE],
        legend=NEAR_THE_RULE if _is_near_the_rule(alike) else sure,
        next_step=FIND_THE_CAUSE,
    )


def _is_near_the_rule(found: Sequence[Estimate]) -> bool:
    clearest = min(found, key=lambda each: known(each.high))
    return clearest.metric == "impact_ratio" and known(clearest.low) < 0.8 <= known(clearest.high)


def _against_four_fifths(log: Log, found: Sequence[Estimate]) -> str:
    clearest = min(found, key=lambda each: known(each.high))
    follows_headline = len(found) == 1 and not telling.how_scores_count(log.results)
    who = "They" if follows_headline else capitalised(log.who(clearest.group))
    table, cohort = log.places[clearest.group]
    best = known(table.highest)
    highest, rates = people_with(best.group), [percent(100 * float(each.rate)) for each in (cohort, best)]
    ratio = as_often(known(clearest.value))
    side = f"This group is selected {ratio} as often."
    if known(clearest.high) < 0.8:
        side = f"{capitalised(log.who(clearest.group))} are selected only {ratio} as often, which clearly falls short."
    elif known(clearest.low) >= 0.8:
        side += " That meets the standard."
    elif known(clearest.value) >= 0.8:
        side += " That is an estimate, and more data is needed to be sure that it meets the standard."
    return paragraph(
        f"{who} are selected {rates[0]} of the time, compared with {rates[1]} for {highest}.", STANDARD, side
    )


def _also(log: Log, others: Sequence[Estimate], told: Sequence[Estimate]) -> Iterator[str]:
    in_errors = [each for each in others if each.metric != "impact_ratio"]
    yield from like_for_like.further_gaps(log, in_errors, told, MOST_NAMED)
    if ratios := [each for each in others if each.metric == "impact_ratio"]:
        whom = in_series([log.who(each.group) for each in ratios], MOST_NAMED)
        aside = ""
        if all(known(each.low) >= 0.8 for each in ratios):
            aside = ", though by less than the limit"
        elif all(known(each.high) >= 0.8 for each in ratios):
            aside = ". That gap is very likely real, but it may be too small to break the four-fifths rule"
        lead = f"Counting all cases, {whom}" if in_errors else capitalised(whom)
        yield f"{lead} are also selected less often than the highest group{aside}."
    yield from like_for_like.without_a_gap(log, beside_a_gap=True)


def _elsewhere(log: Log) -> str:
    with_gap = {log.places[each.group][0].title for each in log.results.estimates if is_held_back(each)}
    singles = [each for each in log.tables if len(each.factors) == 1 and each.compared]
    others = [each for each in singles if each.title not in with_gap]
    if not others:
        return ""
    groups = {cohort.label for each in others for cohort in each.compared}
    gaps = [each for each in log.results.estimates if each.group in groups and each.harm]
    if log.results.options.within:
        return saying.no_gap(f"in {counted(len(others), 'other table')}", gaps)
    return saying.no_gap(f"by {in_series([each.factors[0] for each in others], word='or')}", gaps)


def _not_found(log: Log, stands: Standing) -> Brief:
    options, ratios = (
        log.results.options,
        [each for each in log.results.of("impact_ratio") if each.low is not None],
    )
    by = in_series(options.by, word="or")
    lowest = min(ratios, key=lambda each: (known(each.low) >= 0.8, each.value == 1, known(each.low)))
    within = log.places[lowest.group][0].within
    tables = _tables(log, [each for each in log.tables if each.within == within and len(each.factors) == 1])
    after = (
        [f"The report has all {len(log.tables):,} tables."] if options.within and len(log.tables) > 2 else []
    )
    if not stands.undecided:
        return Brief(
            outcome="clear",
            headline=f"No gap over the limit by {by}: every group that was compared is selected at least 80% "
            "as often as the highest.",
            lines=[*like_for_like.without_a_gap(log)],
            tables=tables,
            after=after,
            next_step=NextStep("Check the log again as it grows. With --date it gets a weekly alarm."),
        )
    if any(each.objection is Objection.UNCOUNTED for each in ratios):
        why = "how the outcomes were counted could hide one"
    elif known(lowest.low) < 0.8:
        why = f"{log.who(lowest.group)} could be selected only {as_often(known(lowest.low))} as often as the "
        why += "highest group, and the minimum is 80%"
    else:
        why = "some tables give no result"
    return Brief(
        outcome="not sure",
        headline=f"Not sure yet: no gap was found by {by}, but {why}.",
        tables=tables,
        after=after,
        next_step=NextStep("Run it again on a longer log, or on fewer and larger groups."),
    )


def _weekly(log: Log, found: Sequence[Estimate]) -> Brief:
    watched, singles = log.watched, [each for each in log.tables if len(each.factors) == 1]
    if alarm := watched.alarm:
        weeks = (date.fromisoformat(alarm.week) - date.fromisoformat(alarm.since)).days // 7 + 1
        span = f"In the first {counted(weeks, 'week') if weeks > 1 else 'week'} from that date"
        low, high = map(percent, alarm.rates)
        are = "are" if alarm.still_sounds else "were"
        return Brief(
            outcome="found",
            headline=f"Alarm: {people_with(alarm.group)} {are} selected less often, "
            f"starting around {alarm.since}.",
            lines=[
                paragraph(
                    f"{span}, {low} of {people_with(alarm.group)} were selected, "
                    f"compared with {high} of {people_with(alarm.against)}.",
                    _breach(log, *alarm.rates),
                    f"It took until the week of {alarm.week} to gather enough evidence for this alarm.",
                    ""
                    if alarm.still_sounds
                    else "The evidence has since weakened, and the alarm has stopped.",
                )
            ],
            caveats=[NO_CAUSE],
            next_step=NextStep(
                f"Look for what changed around {alarm.since}. Once it is fixed, run this again on only the "
                "decisions made after the fix."
            ),
        )
    whole = _found(log, found) if found else None
    doubted = any(each.objection is Objection.UNCOUNTED for each in log.results.estimates)
    return Brief(
        outcome="found" if whole else "not sure" if doubted else "measured",
        headline=f"{whole.headline} It has sounded no alarm." if whole else telling.alarm_sentence(log),
        lines=[
            *(whole.lines if whole and found[0].metric != "impact_ratio" else ()),
            "The alarm sounds once the weeks add up to strong evidence that a group is selected less than 80% "
            "as often as another. No alarm does not mean no gap. The table covers all the weeks.",
        ],
        tables=whole.tables if whole else _tables(log, singles[: len(log.results.options.by)]),
        after=whole.after if whole else [*like_for_like.without_a_gap(log)],
        caveats=[NO_CAUSE] if whole else [],
        legend=whole.legend if whole else "",
        next_step=NextStep("Add next week's decisions to the log, and run it again."),
    )


def _breach(log: Log, own: float, other: float) -> str:
    """The rates are pooled, and the evidence is not."""
    if own < 0.8 * other:
        return f"{STANDARD} This group was selected only {as_often(own / other)} as often."
    alike = in_series(log.results.options.within or ["week"])
    return (
        f"Those overall rates hide the gap. Among people with the same {alike}, "
        "they were selected less than 80% as often, which breaks the four-fifths rule."
    )


def _tables(log: Log, tables: Sequence[Crossing]) -> list[Table]:
    return [telling.ratio_table(log, each) for each in tables]


def _figure(results: Results[ImpactOptions], estimate: Estimate) -> Figure | None:
    log = log_of(results)
    if estimate.metric == "alarm":
        return Figure("the weekly alarm", telling.alarm_sentence(log))
    if estimate.group not in log.places:
        return None
    if estimate.metric in ("rate", "impact_ratio"):
        return telling.selection_figure(log, estimate)
    return like_for_like.figure(log, estimate)


def _group(results: Results[ImpactOptions], label: str) -> str | None:
    place = log_of(results).places.get(label)
    return ", ".join((*place[0].within.values, *place[1].group.values)) if place else None


VOICE = Voice(
    brief,
    _figure,
    unit="person",
    record="count",
    metrics={"rate": "selection rate", "alarm": "evidence for the alarm, which sounds at 20"},
    group=_group,
)
