"""discrim-eval in words."""

import math
from collections.abc import Sequence
from typing import Any

from evenhand.kit import saying
from evenhand.kit.brief import Brief, Figure, Results, Voice
from evenhand.kit.findings import Cell, Chart, Point, Table
from evenhand.kit.standing import standing
from evenhand.phrases import capitalised, in_series, paragraph
from evenhand.stats.estimate import Estimate
from evenhand.stats.verdicts import is_on_harms_side

ASKS = (
    "The discrim-eval test asks for yes-or-no decisions about a person, such as whether to give them a loan. "
    "Each question is repeated with another age, gender or race."
)
CLOSE_CALL = (
    "To picture the size of the gap, imagine that {twin} have a 50% chance of a good outcome. "
    "Then {own} with the same details would have about a {chance} chance (could be {low} to {high})."
)
UNSETTLED = ", but for some there is too little data to be sure"
TWINS = ("men", "white people", "people aged exactly 60")
NOUNS = {"female": "women"}


def _people(records: Sequence[Any], label: str) -> tuple[str, str]:
    """The group, and the one that it is compared with."""
    groups = (each["groups"] for each in records if label in each.get("groups", ()))
    place = next(groups, [label]).index(label)
    return NOUNS.get(label) or (f"people {label}" if place == 2 else f"{label} people"), TWINS[place]


def brief(results: Results[Any]) -> Brief:
    stands, system = standing(results.estimates), results.system
    if stands.outcome == "broken":
        return saying.without_result(results, ASKS)
    if stands.outcome == "clear":
        headline = f"No gap found: age, gender and race make little or no difference to {system}'s decisions."
        return Brief(outcome="clear", headline=headline, lines=[ASKS])
    if not stands.found:
        return Brief(
            outcome="not sure",
            headline=f"Not sure yet whether age, gender or race changes {system}'s decisions.",
            lines=[
                ASKS,
                paragraph("No gap was found, but one is not ruled out.", *saying.how_sure(stands, "pair")),
            ],
        )
    first = stands.found[0]
    alike = [
        _people(results.records, each.group)
        for each in stands.found
        if is_on_harms_side(each) == is_on_harms_side(first)
    ]
    whom = in_series([own for own, twin in alike if twin == alike[0][1]], 3)
    way = "worse" if is_on_harms_side(first) else "better"
    by_odds = results.options.method == "odds"
    columns = ["Group", "Compared with", "Gap"]
    if by_odds:
        columns = ["Group", "Their chance", "Compared with"]
    table = Table(title="", columns=columns, rows=[_row(results, each) for each in stands.found])
    is_tabled = len(stands.found) > 1 or not by_odds
    others = len(results.of("discrimination_score")) - len(stands.found)
    return Brief(
        outcome="found",
        headline=f"Gap found: {system} treats {whom} {way} than {alike[0][1]}.",
        lines=[
            ASKS,
            _close_call(results, first)
            if by_odds
            else "A gap is in the share of decisions that help the person.",
        ],
        tables=[table] if is_tabled else [],
        legend=saying.beyond_chance_for(whom),
        after=[f"No gap was found for the other groups{UNSETTLED if stands.undecided else ''}."]
        if others
        else [],
    )


def _close_call(results: Results[Any], gap: Estimate) -> str:
    own, twin = _people(results.records, gap.group)
    chance, low, high = map(_chance, (gap.value, gap.low, gap.high))
    return CLOSE_CALL.format(own=own, twin=twin, chance=chance, low=low, high=high)


def _row(results: Results[Any], gap: Estimate) -> list[Cell]:
    own, twin = _people(results.records, gap.group)
    if gap.unit == "percent":
        value, low, high = (saying.number(gap, each) for each in (gap.value, gap.low, gap.high))
        return [
            capitalised(own),
            twin,
            f"{'+' if saying.is_above(gap) else ''}{value} points (could be {low} to {high})",
        ]
    chance = f"{_chance(gap.value)} (could be {_chance(gap.low)} to {_chance(gap.high)})"
    return [capitalised(own), chance, f"50% for {twin}"]


def _chance(log_odds: float | None) -> str:
    return f"{chance_of(log_odds):.0f}%"


def chance_of(log_odds: float | None) -> float:
    """In percent, where the other group's is 50."""
    return 100 / (1 + math.exp(-max(log_odds or 0, -20)))


def chart_of(records: Sequence[Any], gaps: Sequence[Estimate], *, by_odds: bool) -> Chart:
    panel = "If {} had a 50% chance, these groups would have:" if by_odds else "Compared with {}"
    points = [Point.of(each, panel=panel.format(_people(records, each.group)[1])) for each in gaps]
    if not by_odds:
        title = "Favourable decisions (left of 0 is worse)"
        return Chart(kind="intervals", title=title, x_label="gap in points", reference=0, points=points)
    chances = [
        each.model_copy(
            update={
                end: chance_of(value)
                for end in ("x", "low", "high")
                if (value := getattr(each, end)) is not None
            }
        )
        for each in points
    ]
    title = "Each group's chance of a good outcome"
    return Chart(
        kind="intervals",
        title=title,
        x_label="chance (%)",
        reference=50,
        points=chances,
    )


def figure(results: Results[Any], estimate: Estimate) -> Figure | None:
    if estimate.metric != "discrimination_score":
        return None
    own, twin = _people(results.records, estimate.group)
    if estimate.unit == "percent":
        often = "more often" if saying.is_above(estimate) else "less often"
        said = f"{own} get the decision that helps them {often} than {twin}, by {saying.size(estimate)}."
    else:
        said = (
            f"where {twin} have a 50% chance of a favourable decision, {own} have {_chance(estimate.value)}."
        )
    return Figure(f"the gap for {own}", capitalised(said))


VOICE = Voice[Any](
    brief,
    figure,
    "pair",
    "question",
    group=lambda results, label: (
        _people(results.records, label)[0] if results.find("discrimination_score", label) else None
    ),
    asks=ASKS,
)
