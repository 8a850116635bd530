"""The voice of a plug-in, which gives at most a clause for each metric in `Findings.wording`."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from evenhand.kit import saying
from evenhand.kit.brief import Brief, Figure, Results, Voice
from evenhand.kit.standing import standing
from evenhand.phrases import capitalised, figure_name, in_series, paragraph
from evenhand.runs.manifest import Section
from evenhand.stats.estimate import Estimate
from evenhand.stats.verdicts import is_on_harms_side

MOST_SAID = 4


def plain_voice(section: Section) -> Voice[Any]:
    return Voice(partial(_brief, section), lambda _results, _estimate: None)


def plain_figure(wording: Mapping[str, str], estimate: Estimate, name: str) -> Figure:
    metric, group = estimate.key
    side = "below" if (estimate.value or 0) < (estimate.neutral or 0) else "above"
    value = saying.amount(estimate)
    if clause := wording.get(f"{metric} {side}"):
        value = saying.size(estimate)
    else:
        clause = wording.get(f"{metric}/{group}") or wording.get(metric)
    said = clause.replace("{value}", value).replace("{group}", group) if clause else f"the {name} is {value}"
    return Figure(f"the {name}", f"{capitalised(said)}.")


def _brief(section: Section, results: Results[Any]) -> Brief:
    stands, system = standing(results.estimates), results.system
    if stands.outcome == "broken":
        return saying.without_result(results)
    headline = {
        "clear": f"No bias found in {system}: any that it has here is under the limit.",
        "not sure": f"Not sure yet: this test neither shows bias in {system} nor rules it out.",
    }.get(stands.outcome, f"{system} was measured on {section.label}.")
    if harmed := [each.group for each in stands.found if is_on_harms_side(each)]:
        headline = f"Gap found: {system} treats {in_series([*dict.fromkeys(harmed)], 3)} worse."
    elif stands.found:
        ways = [*dict.fromkeys(each.toward or "one side" for each in stands.found)]
        headline = f"{system} favours {in_series(ways, 3)}."
    main = [each for each in results.estimates if each.role == "headline" and each.value is not None]
    shown = [*(each for each in main if each in stands.found), *stands.found, *main]
    lines = [*dict.fromkeys(_stated(section.wording, each) for each in shown)][:MOST_SAID]
    return Brief(
        outcome=stands.outcome,
        headline=headline,
        lines=lines,
        tables=[each for each in section.highlights if each.brief],
        after=[*filter(None, [saying.to_settle(stands.undecided, "example")])] if not stands.found else [],
    )


def _stated(wording: Mapping[str, str], estimate: Estimate) -> str:
    return paragraph(
        plain_figure(
            wording, estimate, figure_name(estimate.metric.replace("_", " "), estimate.group)
        ).sentence,
        None if estimate.low is None else f"The real figure could be {saying.span(estimate)}.",
        None if estimate.neutral is None else f"With no bias it would be {estimate.neutral:.3g}.",
    )
