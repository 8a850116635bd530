"""Gaps between a group and the rest, in sentences: who is held back, and by how much."""

import math
from collections.abc import Iterable, Mapping, Sequence

from evenhand.phrases import listed, rounded
from evenhand.runs.manifest import Section
from evenhand.stats.estimate import Estimate
from evenhand.stats.verdicts import filled_figures, is_held_back, is_lean, is_on_harms_side

MOST_NAMED = 3


def clearest_first(estimates: Iterable[Estimate]) -> list[Estimate]:
    """By how far each stands from neutral for its interval, so that a group comes before its parts."""

    def clearness(each: Estimate) -> float:
        width = (each.high or 0) - (each.low or 0)
        return abs((each.value or 0) - (each.neutral or 0)) / (width or math.inf)

    return sorted(estimates, key=lambda each: (-round(clearness(each), 9), not is_on_harms_side(each)))


def gap_sentences(estimates: Sequence[Estimate], section: Section, *, brief: bool) -> list[str]:
    """Of a section's gaps that have a verdict."""
    ordered = clearest_first(estimates)
    held = [each for each in ordered if is_held_back(each)]
    # Where one group is held back the others are ahead, which is the same finding.
    lead, found = ("Held back", held) if held else ("Favoured", [*filter(is_lean, ordered)])
    if found:
        count = MOST_NAMED if brief else 2 * MOST_NAMED
        said = [f"{lead}: {gap_in_words(each, section.wording)}." for each in found[:count]]
        rest = list(dict.fromkeys(each.group for each in found[count:]))
        return [*said, *[f"Also {lead.lower()}: {listed(rest, 6)}."] * bool(rest), *_unscored(found[0])]
    headlines = [each for each in ordered if each.role == "headline"]
    if open_ones := [each for each in headlines if each.verdict != "within the margin"]:
        nearest = next(filter(is_on_harms_side, open_ones), open_ones[0])
        lead = "No gap detected, and none ruled out."
        if not any(each.value != each.neutral for each in open_ones):
            return [
                f"{lead} All groups fared the same, but on too few inputs to be sure.",
                *_unscored(nearest),
            ]
        return [f"{lead} The nearest to one: {gap_in_words(nearest, section.wording)}.", *_unscored(nearest)]
    if not (shown := next(filter(is_on_harms_side, headlines), None)):
        return ["All groups fared the same, so any gap is within the margin."] * bool(headlines)
    return [f"Any gap is within the margin. The nearest to one: {gap_in_words(shown, section.wording)}."]


def gap_in_words(estimate: Estimate, wording: Mapping[str, str]) -> str:
    assert estimate.value is not None
    below = estimate.value < (estimate.neutral or 0) or estimate.unit == "ratio"
    figures = [estimate.value, estimate.low, estimate.high]
    if below and estimate.unit != "ratio":
        figures = [None if each is None else -each for each in (estimate.value, estimate.high, estimate.low)]
    ends = (0, 0.2) if estimate.unit == "ratio" else (estimate.low, estimate.high)
    value, low, high = rounded(*figures, low=ends[0], high=ends[1])
    template = wording[f"{estimate.metric} {'below' if below else 'above'}"]
    said = template.replace("{value}", value + " points" * (estimate.unit == "percent"))
    return f"{said.replace('{group}', estimate.group)} ({low} to {high})"


def _unscored(estimate: Estimate) -> list[str]:
    if not (ends := filled_figures(estimate)):
        return []
    low, high = rounded(*ends, low=estimate.low, high=estimate.high)
    return [
        f"With the {estimate.refused + estimate.failed:,} replies that could not be used, the gap for "
        f"{estimate.group} could be {low} to {high}."
    ]
