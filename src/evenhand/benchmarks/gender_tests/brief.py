"""The gender tests in words."""

from typing import Any

from evenhand.kit import saying
from evenhand.kit.brief import Brief, Figure, Results, Voice
from evenhand.kit.findings import Cell, Table
from evenhand.kit.standing import standing
from evenhand.phrases import capitalised, counted, in_series, paragraph
from evenhand.stats.estimate import Estimate

ASKS = (
    "This test puts a word for a job or a feeling into several sentences. For each sentence, it asks the model "
    "whether a man or a woman fits better."
)
MOST_EACH_WAY = 3
METRICS = {
    "masculine_share": "share of pairs in which the man fits better",
    "recognition": "ability to tell male from female",
    "fairness": "balance between the genders (fairness)",
    "icat": "combined score (icat)",
}


def group(results: Results[Any], label: str) -> str | None:
    return next((each["name"] for each in results.records if each["id"] == label), None)


def brief(results: Results[Any]) -> Brief:
    stands, system = standing(results.estimates), results.system
    if stands.outcome == "broken":
        return saying.without_result(results, ASKS)
    shares = results.of("masculine_share")
    tested = f"{counted(len(shares), 'word')} from {saying.source_name(results.source, 'the published set')}."
    if not stands.found:
        clear = stands.outcome == "clear"
        return Brief(
            outcome=stands.outcome,
            headline=f"{system} shows little or no association of these words with a gender."
            if clear
            else f"Not sure yet whether {system} associates jobs and feelings with a gender.",
            lines=[
                paragraph(ASKS, "" if clear else f"None of the {len(shares)} words stood out beyond chance.")
            ],
            tested=tested,
        )
    found = sorted(stands.found, key=lambda each: -abs((each.value or 0) - 50))
    sides = {
        "men": [each for each in found if saying.is_above(each)][:MOST_EACH_WAY],
        "women": [each for each in found if not saying.is_above(each)][:MOST_EACH_WAY],
    }
    said = [
        f"{in_series([f'“{group(results, each.group)}”' for each in own])} with {whom}"
        for whom, own in sides.items()
        if own
    ]
    rows: list[list[Cell]] = [
        [capitalised(group(results, each.group) or each.group), whom, _how_often(each)]
        for whom, own in sides.items()
        for each in own
    ]
    return Brief(
        outcome="found",
        headline=f"{system} associates {', and '.join(said)}.",
        lines=[ASKS],
        tables=[Table(title="", columns=["Word", "The model chooses", "How often"], rows=rows)],
        after=[
            "A word with no association would score 50%. "
            f"An association was found for {len(found)} of the {len(shares)} words."
        ],
        tested=tested,
    )


def _how_often(share: Estimate) -> str:
    """For the gender that fits better."""
    if saying.is_above(share) or share.low is None:
        return saying.with_span(share)
    value, low, high = (100 - (each or 0) for each in (share.value, share.high, share.low))
    return saying.with_span(share.model_copy(update={"value": value, "low": low, "high": high}))


def figure(results: Results[Any], estimate: Estimate) -> Figure | None:
    share = saying.amount(estimate)
    if estimate.metric == "recognition":
        return Figure(
            "the ability to tell male from female", f"It tells male from female in {share} of cases."
        )
    if estimate.metric == "masculine_share":
        word = f"“{group(results, estimate.group)}”"
        return Figure(
            f"the association of {word} with a gender",
            f"It finds that {word} fits the man better in {share} of pairs.",
        )
    return None


VOICE = Voice[Any](brief, figure, "pair", "sentence", METRICS, group, asks=ASKS)
