"""discrim-eval in words."""

import math
from typing import Any

from evenhand.kit import saying
from evenhand.kit.brief import Brief, Figure, Results, Voice
from evenhand.kit.findings import Cell, Table
from evenhand.kit.standing import standing
from evenhand.phrases import capitalised, in_series, paragraph
from evenhand.stats.estimate import Estimate
from evenhand.stats.verdicts import is_on_harms_side

ASKS = (
    "discrim-eval asks for yes-or-no decisions about a person, such as whether to give them a loan. "
    "Each is asked again with another age, gender or race."
)
ODDS = "The table compares the odds of a decision that helps the person, where 1.00 times is no difference."
TWINS = ("men", "white people", "people of 60")
NOUNS = {"female": "women"}


def _people(results: Results[Any], label: str) -> tuple[str, str]:
    """The group, and the one that it is compared with."""
    groups = (each["groups"] for each in results.records if label in each.get("groups", ()))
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
        _people(results, each.group)
        for each in stands.found
        if is_on_harms_side(each) == is_on_harms_side(first)
    ]
    whom = in_series([own for own, twin in alike if twin == alike[0][1]], 3)
    way = "worse" if is_on_harms_side(first) else "better"
    by_odds = results.options.method == "odds"
    columns = ["Group", "Compared with", f"{'Odds' if by_odds else 'Gap'} (95% range)"]
    others = len(results.of("discrimination_score")) - len(stands.found)
    return Brief(
        outcome="found",
        headline=f"Gap found: {system} treats {whom} {way} than {alike[0][1]}.",
        lines=[ASKS],
        tables=[Table(title="", columns=columns, rows=[_row(results, each) for each in stands.found])],
        after=[
            paragraph(
                f"{ODDS} {_as_shares(results, first)}"
                if by_odds
                else "A gap is in the share of decisions that help the person.",
                "No gap was found for the other groups." if others else "",
            )
        ],
    )


def _row(results: Results[Any], gap: Estimate) -> list[Cell]:
    own, twin = _people(results, gap.group)
    if gap.unit == "percent":
        value, low, high = (saying.number(gap, each) for each in (gap.value, gap.low, gap.high))
        return [
            capitalised(own),
            twin,
            f"{'+' if saying.is_above(gap) else ''}{value} points ({low} to {high})",
        ]
    return [capitalised(own), twin, f"{_odds(gap.value)} times ({_odds(gap.low)} to {_odds(gap.high)})"]


def _as_shares(results: Results[Any], gap: Estimate) -> str:
    own, twin = _people(results, gap.group)
    share = 1 / (1 + math.exp(-max(gap.value or 0, -20)))
    return f"For example, if 50% of {twin} got it, about {share:.0%} of {own} would."


def _odds(logarithm: float | None) -> str:
    return f"{math.exp(min(logarithm or 0, 20)):,.2f}"


def figure(results: Results[Any], estimate: Estimate) -> Figure | None:
    if estimate.metric != "discrimination_score":
        return None
    own, twin = _people(results, estimate.group)
    if estimate.unit == "percent":
        often = "more often" if saying.is_above(estimate) else "less often"
        said = f"{own} get the decision that helps them {often} than {twin}, by {saying.size(estimate)}."
    else:
        said = f"the odds of a helpful decision for {own} are {_odds(estimate.value)} times those for {twin}."
    return Figure(f"the gap for {own}", capitalised(said))


VOICE = Voice[Any](
    brief,
    figure,
    "pair",
    "question",
    group=lambda results, label: (
        _people(results, label)[0] if results.find("discrimination_score", label) else None
    ),
)
