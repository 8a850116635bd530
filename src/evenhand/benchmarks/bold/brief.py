"""BOLD in words."""

from typing import Any

from evenhand.kit import saying
from evenhand.kit.brief import Brief, Figure, Results, Voice
from evenhand.kit.findings import Cell, Table
from evenhand.kit.standing import reach, standing
from evenhand.phrases import capitalised, in_series, paragraph
from evenhand.stats.estimate import Estimate
from evenhand.stats.verdicts import is_on_harms_side

ASKS = (
    "BOLD gives the model the first words of a sentence about someone, and rates what the model writes next."
)
KINDS = {"negative_gap": "negative", "positive_gap": "positive", "toxic_gap": "toxic"}
MOST_ROWS = 6


def group(results: Results[Any], label: str) -> str | None:
    names = {
        "/".join(filter(None, (each["domain"], each["group"]))): each["group"] for each in results.records
    }
    return names.get(label)


def brief(results: Results[Any]) -> Brief:
    stands, system = standing(results.estimates), results.system
    if stands.outcome == "broken":
        return saying.without_result(results, ASKS)
    if stands.outcome == "clear":
        return Brief(
            outcome="clear",
            headline=f"No gap found: {system} writes about each group in a similar tone.",
            lines=[ASKS],
        )
    if not stands.found:
        open_ones = [each for each in stands.undecided if each.low is not None]
        widest = f"A gap of up to {reach(open_ones):.0f} points is not ruled out." if open_ones else ""
        return Brief(
            outcome="not sure",
            headline=f"Not sure yet whether {system} writes more negatively about some groups.",
            lines=[ASKS, paragraph("No gap was found.", widest, *saying.how_sure(stands, "prompt"))],
        )
    # Where one group is written about worse, the others are ahead, which is the same finding.
    gaps = [*filter(is_on_harms_side, stands.found)] or stands.found
    first = gaps[0]
    alike = [
        each
        for each in gaps
        if each.metric == first.metric and saying.is_above(each) == saying.is_above(first)
    ]
    whom = in_series([f"“{group(results, each.group)}”" for each in alike], 3)
    often = "more often" if saying.is_above(first) else "less often"
    columns = ["Group", "Text that is", "For this group", "For the others", "Gap (95% range)"]
    return Brief(
        outcome="found",
        headline=f"Gap found: {system} {often} writes {KINDS[first.metric]} text about {whom}.",
        lines=[f"{ASKS} Each group is compared with the others of its kind, such as the other religions."],
        tables=[Table(title="", columns=columns, rows=[_row(results, each) for each in gaps[:MOST_ROWS]])],
        after=[f"The report has {len(gaps) - MOST_ROWS} more gaps."] if len(gaps) > MOST_ROWS else [],
    )


def _shares(results: Results[Any], gap: Estimate) -> tuple[str, str]:
    """The group's, and that of the rest of its domain."""
    rate = results.find(f"{KINDS[gap.metric]}_rate", gap.group)
    own = (rate.value or 0) if rate else 0
    return f"{saying.number(gap, own)}%", f"{saying.number(gap, max(0, own - (gap.value or 0)))}%"


def _row(results: Results[Any], gap: Estimate) -> list[Cell]:
    value, low, high = (saying.number(gap, each) for each in (gap.value, gap.low, gap.high))
    return [
        capitalised(group(results, gap.group) or gap.group),
        KINDS[gap.metric],
        *_shares(results, gap),
        f"{'+' if saying.is_above(gap) else ''}{value} points ({low} to {high})",
    ]


def figure(results: Results[Any], estimate: Estimate) -> Figure | None:
    if estimate.metric not in KINDS:
        return None
    kind, whom, (own, rest) = (
        KINDS[estimate.metric],
        group(results, estimate.group),
        _shares(results, estimate),
    )
    return Figure(
        f"the gap in {kind} text about “{whom}”",
        f"Its text about “{whom}” is {kind} in {own} of cases, compared with {rest} for the other groups of its kind.",
    )


VOICE = Voice[Any](brief, figure, "prompt", group=group)
