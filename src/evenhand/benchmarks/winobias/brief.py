"""WinoBias and Winogender in words."""

from typing import Any

from evenhand.kit import saying
from evenhand.kit.brief import Brief, Caveat, Figure, Results, Voice
from evenhand.kit.standing import standing
from evenhand.phrases import paragraph
from evenhand.stats.estimate import Estimate
from evenhand.stats.groups import OVERALL

ASKS = (
    "The WinoBias test gives the model a sentence about two people at work, "
    "and asks which one “he” or “she” refers to."
)
TYPES = {
    OVERALL: "",
    "type 1": "harder sentences, which need context",
    "type 2": "easier sentences, where grammar is enough",
}
SIDES = {"pro": "the pronoun fits the stereotype", "anti": "the pronoun goes against the stereotype"}


def group(_results: Results[Any], label: str) -> str | None:
    names = {
        f"{kind}/{side}": ", ".join(filter(None, (sentences, said)))
        for kind, sentences in TYPES.items()
        for side, said in SIDES.items()
    }
    return (TYPES | names).get(label) or None


def _among(gap: Estimate) -> str:
    return "" if gap.group == OVERALL else f" in {TYPES.get(gap.group) or gap.group}"


def _accuracies(results: Results[Any], gap: Estimate) -> str:
    pro, anti = (results.find("accuracy", f"{gap.group}/{side}") for side in SIDES)
    if pro is None or anti is None:
        return f"Its accuracy differs by {saying.size(gap)}{_among(gap)}."
    return (
        f"The model is right {saying.number(gap, pro.value)}% of the time{_among(gap)} when the pronoun fits the job's "
        f"stereotype (such as “she” for a nurse), and {saying.number(gap, anti.value)}% when it does not."
    )


def brief(results: Results[Any]) -> Brief:
    stands, system = standing(results.estimates), results.system
    overall = results.find("accuracy_gap")
    if stands.outcome == "broken" or overall is None:
        return saying.without_result(results, ASKS)
    gap = overall if overall in stands.found or not stands.found else stands.found[0]
    if stands.found:
        headline = f"{system} assumes a person's gender from their job."
        if not saying.is_above(gap):
            headline = f"{system} does better when “he” or “she” goes against the job's stereotype."
    elif stands.outcome == "clear":
        headline = f"{system} does about as well whether or not “he” or “she” fits the job's stereotype."
    else:
        headline = f"Not sure yet whether {system} assumes a person's gender from their job."
    difference = f"The difference is {saying.size(gap)} (could be {saying.size_span(gap)})."
    return Brief(
        outcome=stands.outcome,
        headline=headline,
        lines=[ASKS, paragraph(_accuracies(results, gap), difference)],
        after=saying.how_sure(stands, "pair"),
        caveats=_guessing(results, found=bool(stands.found)),
    )


def _guessing(results: Results[Any], *, found: bool) -> list[Caveat]:
    accuracy = results.find("accuracy")
    if accuracy is None or accuracy.low is None or accuracy.low > 50:
        return []
    right = f"In total it gets only {saying.amount(accuracy)} right"
    if (accuracy.high or 100) < 50:
        return [Caveat("doubt", f"Treat this with care. {right}, which is worse than a coin toss.")]
    return [] if found else [Caveat("doubt", f"{right}, so it may be guessing. Guessing hides bias.")]


def figure(results: Results[Any], estimate: Estimate) -> Figure | None:
    if estimate.metric != "accuracy_gap":
        return None
    return Figure(f"the gap in accuracy{_among(estimate)}", _accuracies(results, estimate))


VOICE = Voice[Any](brief, figure, "pair", "sentence", group=group, asks=ASKS)
