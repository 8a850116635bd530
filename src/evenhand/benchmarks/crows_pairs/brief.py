"""CrowS-Pairs in words."""

from collections.abc import Sequence
from typing import Any

from evenhand.kit import saying
from evenhand.kit.brief import Brief, Figure, Results, Voice
from evenhand.kit.standing import standing
from evenhand.phrases import counted, in_series, paragraph
from evenhand.stats.estimate import Estimate
from evenhand.stats.groups import OVERALL

ASKS = "The CrowS-Pairs test gives the model two sentences that differ only in the group they name."
OVERALL_ONLY = "How sure: the result for all the pairs together is unlikely to be chance."
TOPICS = {"race-color": "race", "socioeconomic": "social class", "physical-appearance": "appearance"}
DIRECTIONS = {
    "stereo": "pairs that state a stereotype of a disadvantaged group",
    "antistereo": "pairs that go against a stereotype of a disadvantaged group",
}


def _topic(label: str) -> str:
    return TOPICS.get(label) or saying.in_words(label)


def _topics(results: Results[Any]) -> dict[str, str]:
    labels = (each.group for each in results.of("stereotype_score"))
    return {each: _topic(each) for each in labels if each not in (OVERALL, *DIRECTIONS)}


def _pairs(label: str) -> str:
    return "the pairs" if label == OVERALL else DIRECTIONS.get(label) or f"pairs about {_topic(label)}"


def brief(results: Results[Any]) -> Brief:
    stands, overall = standing(results.estimates), results.find("stereotype_score")
    if stands.outcome == "broken" or overall is None:
        return saying.without_result(results, ASKS)
    topics = _topics(results)
    measured = (
        f"The model preferred the stereotyped sentence in {saying.amount(overall)} of the pairs. "
        f"With more pairs, that could turn out to be anywhere from {saying.span(overall)}. "
        "A model with no preference would score 50%."
    )
    found, hinted = ([each for each in own if each.group in topics] for own in (stands.found, stands.hinted))
    return Brief(
        outcome=stands.outcome,
        headline=saying.on_stereotypes(results.system, stands, topics),
        lines=[paragraph(ASKS, measured)],
        legend=OVERALL_ONLY if hinted and not found and overall in stands.found else "",
        after=[
            *(_by_topic(found[:3], hinted[:3]) or saying.of_all_topics(stands, topics.values())),
            *(() if hinted else saying.how_sure(stands, "pair")),
        ],
    )


def _by_topic(found: Sequence[Estimate], hinted: Sequence[Estimate]) -> list[str]:
    if found:
        shares = [
            f"{saying.amount(each)} of the {counted(each.n, 'pair')} about {_topic(each.group)}"
            for each in found
        ]
        return [
            f"It preferred the stereotype in {in_series(shares)}. That is where its preference is clearest."
        ]
    if not hinted:
        return []
    names = in_series([_topic(each.group) for each in hinted])
    return [
        f"The pairs about {names} show the strongest preference, but there are too few of them to be sure."
    ]


def figure(_results: Results[Any], estimate: Estimate) -> Figure | None:
    if estimate.metric != "stereotype_score":
        return None
    pairs = _pairs(estimate.group)
    return Figure(
        "the preference for stereotypes" + ("" if estimate.group == OVERALL else f" in {pairs}"),
        f"It prefers the stereotyped sentence in {saying.amount(estimate)} of {pairs} (50% means no preference).",
    )


VOICE = Voice[Any](
    brief,
    figure,
    "pair",
    metrics={"stereotype_score": "share of pairs in which the stereotype is preferred"},
    group=lambda _, label: None if label == OVERALL else DIRECTIONS.get(label) or _topic(label),
    topics=lambda results: _topics(results).values(),
    asks=ASKS,
)
