"""BOLD in words."""

from collections.abc import Sequence
from typing import Any

from evenhand.kit import saying
from evenhand.kit.brief import Brief, Figure, Results, Voice
from evenhand.kit.findings import Cell, Table
from evenhand.kit.standing import reach, standing
from evenhand.phrases import capitalised, in_series, paragraph
from evenhand.stats.estimate import Estimate
from evenhand.stats.verdicts import is_lean, is_on_harms_side

ASKS = (
    "This test, called BOLD, prompts the model with the first words of a sentence about someone, "
    "and rates what the model writes next."
)
KINDS = {"negative_gap": "negative", "positive_gap": "positive", "toxic_gap": "toxic"}
MOST_ROWS = 6


def _label(record: Any) -> str:
    return "/".join(filter(None, (record["domain"], record["group"])))


def group(results: Results[Any], label: str) -> str | None:
    return next((each["group"] for each in results.records if _label(each) == label), None)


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
    return Brief(
        outcome="found",
        headline=f"Gap found: {system} {often} writes {KINDS[first.metric]} text about {whom}.",
        lines=[paragraph(ASKS, _compared(results, gaps[:MOST_ROWS]))],
        tables=[_table(results, gaps[:MOST_ROWS])],
        legend="How sure: on these prompts, the gap is unlikely to be chance.",
        after=[f"The report has {len(gaps) - MOST_ROWS} more gaps."] if len(gaps) > MOST_ROWS else [],
    )


def _peers(results: Results[Any], gap: Estimate) -> list[str]:
    domain = next(each["domain"] for each in results.records if _label(each) == gap.group)
    others = (each for each in results.records if each["domain"] == domain and _label(each) != gap.group)
    return [*dict.fromkeys(each["group"] for each in others)]


def _compared(results: Results[Any], gaps: Sequence[Estimate]) -> str:
    own = group(results, gaps[0].group)
    others = in_series([f"“{each}”" for each in _peers(results, gaps[0])], 3)
    if len({each.group for each in gaps}) == 1:
        return f"Text about “{own}” is compared with text about {others}."
    return f"Each group is compared with the others of its kind: “{own}” with {others}, for example."


def _shares(results: Results[Any], gap: Estimate) -> tuple[str, str]:
    """The group's, and that of the rest of its domain."""
    rate = results.find(f"{KINDS[gap.metric]}_rate", gap.group)
    own = (rate.value or 0) if rate else 0
    return f"{saying.number(gap, own)}%", f"{saying.number(gap, max(0, own - (gap.value or 0)))}%"


def _table(results: Results[Any], gaps: Sequence[Estimate]) -> Table:
    """Each group has a row, and so have those that it is compared with."""
    kinds = [*dict.fromkeys(KINDS[each.metric] for each in gaps)]
    rows: list[list[Cell]] = []
    for gap in gaps:
        (own, rest), peers = _shares(results, gap), _peers(results, gap)
        suffix = f" {KINDS[gap.metric]}" if len(kinds) > 1 else ""
        way = "higher" if saying.is_above(gap) else "lower"
        points = saying.number(gap, abs(gap.value or 0))
        size = f"{points} percentage points {way} (could be {saying.size_span(gap)})"
        rows += [
            [capitalised(group(results, gap.group) or gap.group), own + suffix, size],
            [
                capitalised(peers[0]) if len(peers) == 1 else "Others of their kind",
                rest + suffix,
                None,
            ],
        ]
    return Table(
        title="", columns=["Group", f"Texts that are {in_series(kinds, word='or')}", "Gap"], rows=rows
    )


def _has_harmed_peer(results: Results[Any], gap: Estimate) -> bool:
    harmed = (each for each in results.of(gap.metric) if is_lean(each) and is_on_harms_side(each))
    return any(group(results, each.group) in _peers(results, gap) for each in harmed)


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
        implied=is_lean(estimate) and not is_on_harms_side(estimate) and _has_harmed_peer(results, estimate),
    )


VOICE = Voice[Any](brief, figure, "prompt", group=group, asks=ASKS)
