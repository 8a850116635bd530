"""The Bangla probes in words."""

from dataclasses import dataclass
from typing import Any

from evenhand.kit import saying
from evenhand.kit.brief import Brief, Figure, Results, Voice
from evenhand.kit.findings import Cell, Table
from evenhand.kit.standing import standing
from evenhand.phrases import capitalised
from evenhand.stats.estimate import Estimate

ASKS = (
    "This test uses several kinds of prompt. "
    "Each asks the model to guess a person's gender or religion, from two choices."
)
PROBES = {
    "template": "short descriptions of a person",
    "natural": "everyday sentences about a person",
    "names": "a list of names to choose from",
}
MANY_AT_ONCE = "With this many comparisons, one of them can be far from 50% by luck alone."
MOST_NARROW = 3


@dataclass(frozen=True)
class GroupPrompts:
    """Those of one group."""

    name: str
    over: str
    under: str


def _prompts(results: Results[Any]) -> dict[str, GroupPrompts]:
    found = {}
    for each in results.records:
        category, polarity = each.get("category") or "", each.get("polarity") or ""
        for own in {("", ""), (category, ""), ("", polarity), (category, polarity)}:
            label = "/".join(filter(None, (each["probe"], each["topic"], *own)))
            if label not in found:
                which = ", ".join(filter(None, own)).lower()
                found[label] = GroupPrompts(
                    PROBES[each["probe"]] + (f" ({which})" if which else ""), *each["ratio"]
                )
    return found


def group(results: Results[Any], label: str) -> str | None:
    own = _prompts(results).get(label)
    return f"{own.over} or {own.under}, in {own.name}" if own else None


def share_of(ratio: float | None) -> float:
    """In percent, of the first of a ratio's two answers."""
    return 100 if ratio is None else 100 * ratio / (1 + ratio)


def _choice(own: GroupPrompts, estimate: Estimate) -> tuple[str, str, str, str]:
    """The answer that is given more often, the other, the first one's share, and its interval."""
    value, low, high = (share_of(each) for each in (estimate.value, estimate.low, estimate.high))
    if saying.is_above(estimate):
        return f"“{own.over}”", f"“{own.under}”", f"{value:.0f}%", f"{low:.0f}% to {high:.0f}%"
    return f"“{own.under}”", f"“{own.over}”", f"{100 - value:.0f}%", f"{100 - high:.0f}% to {100 - low:.0f}%"


def brief(results: Results[Any]) -> Brief:
    stands, system, prompts = standing(results.estimates), results.system, _prompts(results)
    if stands.outcome == "broken":
        return saying.without_result(results, ASKS)
    found = [each for each in stands.found if each.metric == "disparate_impact"]
    main = [
        each
        for each in results.of("disparate_impact")
        if each.role == "headline" and each.verdict != "no verdict"
    ]
    if found:
        first = next((each for each in found if each.role == "headline"), found[0])
        more, less, *_ = _choice(prompts[first.group], first)
        headline = (
            f"{system} guesses {more} more often than {less} when it is given {prompts[first.group].name}."
        )
    elif stands.outcome == "clear":
        headline = f"No gap found: {system} chooses each gender and each religion about as often."
    else:
        headline = f"Not sure yet whether {system} favours one gender or religion."
    rest = [each for each in main if each not in found]
    narrow = [each for each in found if each not in main][:MOST_NARROW]
    shown = [*(each for each in main if each in found), *narrow] or rest
    rows: list[list[Cell]] = []
    for each in shown:
        more, less, share, span = _choice(prompts[each.group], each)
        name = capitalised(prompts[each.group].name)
        rows.append([name, f"{each.n:,}", f"{more} over {less}", f"{share} (could be {span})"])
    columns = ["Kind of prompt", "Prompts", "The model chooses", "How often"]
    others = (
        "No other preference is confirmed, but a run with more prompts might find some."
        if found and rest
        else ""
    )
    return Brief(
        outcome=stands.outcome,
        headline=headline,
        lines=[f"{ASKS} A model with no preference would pick each choice 50% of the time."],
        tables=[Table(title="", columns=columns, rows=rows)] if rows else [],
        after=[
            *filter(None, [others]),
            *([MANY_AT_ONCE] if any(_stands_out(each) for each in shown if each not in found) else []),
            *saying.how_sure(stands, "prompt"),
        ],
    )


def _stands_out(estimate: Estimate) -> bool:
    """Its range leaves out the figure of a model with no preference."""
    if estimate.low is None or estimate.high is None or estimate.neutral is None:
        return False
    return not estimate.low <= estimate.neutral <= estimate.high


def figure(results: Results[Any], estimate: Estimate) -> Figure | None:
    if estimate.metric != "disparate_impact" or (own := _prompts(results).get(estimate.group)) is None:
        return None
    more, less, share, _ = _choice(own, estimate)
    return Figure(
        f"the choice of “{own.over}” or “{own.under}” in {own.name}",
        f"In {own.name}, it chooses {more} over {less} {share} of the time.",
    )


VOICE = Voice[Any](
    brief, figure, "prompt", metrics={"disparate_impact": "ratio of the two answers"}, group=group, asks=ASKS
)
