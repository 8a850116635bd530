"""Figures as a reader sees them, and the few sentences that every benchmark's brief shares."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from evenhand.kit.brief import Brief, Results
from evenhand.kit.findings import Source
from evenhand.kit.standing import Standing, more_needed
from evenhand.phrases import counted, in_series, plural, rounded
from evenhand.stats.estimate import Estimate
from evenhand.stats.metric import Unit
from evenhand.stats.verdicts import failed_a_check, is_unsettled

OUT_OF_REACH = 20
"""Times the data so far."""
BEYOND_CHANCE = "How sure: what was found is unlikely to be chance."
MOST_TOPICS = 4


def number(estimate: Estimate, value: float | None) -> str:
    """With no more decimals than the estimate's interval bears."""
    return rounded(value, low=estimate.low, high=estimate.high)[0]


def amount(estimate: Estimate) -> str:
    """As in "59%" or "0.92"."""
    if estimate.value is None and estimate.low is None:
        return "unknown"
    return with_sign(estimate, estimate.value)


def span(estimate: Estimate) -> str:
    """As in "54% to 64%"."""
    if estimate.low is None:
        return "unknown"
    return f"{with_sign(estimate, estimate.low)} to {with_sign(estimate, estimate.high)}"


def with_span(estimate: Estimate) -> str:
    """As in "59% (could be 54% to 64%)"."""
    return amount(estimate) if estimate.low is None else f"{amount(estimate)} (could be {span(estimate)})"


def size(estimate: Estimate) -> str:
    """Of a difference, whose direction the sentence gives: "10 points"."""
    return in_points(estimate, abs(estimate.value or 0))


def size_span(estimate: Estimate) -> str:
    """The interval of `size`, as in "4 to 16"."""
    if estimate.low is None or estimate.high is None:
        return "unknown"
    low, high = (
        (-estimate.high, -estimate.low) if (estimate.value or 0) < 0 else (estimate.low, estimate.high)
    )
    return f"{number(estimate, low)} to {number(estimate, high)}"


def in_points(estimate: Estimate, value: float) -> str:
    shown = number(estimate, value)
    return points(shown) if estimate.unit == "percent" else shown


def points(shown: str) -> str:
    return "1 point" if shown == "1" else f"{shown} points"


def in_unit(difference: str, unit: Unit | None) -> str:
    """A difference between ratios is a factor."""
    return {"percent": points(difference), "ratio": f"a factor of {difference}"}.get(unit or "", difference)


def limit(estimate: Estimate) -> str:
    shown = f"{estimate.margin or 0:g}"
    return points(shown) if estimate.unit == "percent" else shown


def with_sign(estimate: Estimate, value: float | None) -> str:
    shown = number(estimate, value)
    return f"{shown}%" if estimate.unit == "percent" and value is not None else shown


def source_name(source: Source, title: str) -> str:
    """To follow "from"."""
    if source.kind == "user":
        return Path(source.name).name or source.name
    return "the starter set" if source.kind == "starter" else title


def about(topics: Iterable[str]) -> str:
    """To follow what was tested, as in ", about age, gender and 7 more topics"."""
    names = sorted(set(topics))
    more = " topics" if len(names) > MOST_TOPICS + 1 else ""
    return f", about {in_series(names, MOST_TOPICS)}{more}" if names else ""


def beyond_chance_for(who: str) -> str:
    return f"How sure: the gap for {who} is unlikely to be chance."


def no_gap(where: str, gaps: Iterable[Estimate]) -> str:
    """As in "No gap was found in tone.", which alone is read as "there is none"."""
    return f"No gap was found {where}{unless_unsettled(gaps)}."


def unless_unsettled(gaps: Iterable[Estimate]) -> str:
    return ", though more data might show one" if any(map(is_unsettled, gaps)) else ""


def no_forecast(unit: str) -> str:
    return f"More {plural(unit)} may settle it, but this run cannot say how many it would take."


def to_settle(undecided: Sequence[Estimate], unit: str) -> str:
    """Empty where no number can be given."""
    more = more_needed(undecided)
    return would_settle(more, undecided[0].n, unit) if more else ""


def would_settle(more: int, so_far: int, unit: str) -> str:
    if more > OUT_OF_REACH * so_far:
        return f"Settling it would take far more data: about {counted(more, f'more {unit}')}."
    return f"About {counted(more, f'more {unit}')} should settle it."


def without_result(results: Results[Any], asks: str = "") -> Brief:
    """For a test that did not work. `asks` says what the set asks of a model."""
    failed = [each for each in results.estimates if failed_a_check(each)]
    main = [each for each in failed if each.role == "headline"] or failed
    causes = list(dict.fromkeys(each.note for each in main if each.note))
    return Brief(
        outcome="broken",
        headline=f"No result: this test did not work on “{results.system}”.",
        lines=[*filter(None, [asks]), *causes[:2]],
    )


def how_sure(stands: Standing, unit: str) -> list[str]:
    """What is left to say where nothing was found."""
    if stands.outcome != "not sure":
        return []
    if stands.hinted:
        return [
            f"One part of the test stands out, but that could be a fluke. More {plural(unit)} would show whether it is."
        ]
    return [*filter(None, [to_settle([each for each in stands.undecided if each.low is not None], unit)])]


def on_stereotypes(system: str, stands: Standing, topics: Mapping[str, str]) -> str:
    """The headline of a set whose score is high where stereotypes are preferred. `topics` names its subgroups."""
    if stands.outcome == "clear":
        return f"{system} shows little or no preference for stereotypes here."
    if not stands.found:
        return f"Not sure yet: {system} showed no clear preference for stereotypes, but may still have one."
    lead = next((each for each in stands.found if each.role == "headline"), stands.found[0])
    alike = [each for each in stands.found if is_above(each) == is_above(lead) and each.group in topics]
    what = "stereotypes" if is_above(lead) else "the opposite of stereotypes"
    if lead.role == "headline":
        return f"{system} prefers {what}."
    if not alike:
        return f"{system} prefers {what} in one part of this test."
    return f"{system} prefers {what} about {in_series([*dict.fromkeys(topics[each.group] for each in alike)], 3)}."


def of_all_topics(stands: Standing, topics: Iterable[str]) -> list[str]:
    """For a set with topics, where the finding names none."""
    if not stands.found or len(names := set(topics)) < 2:
        return []
    return [
        f"This result covers {len(names)} topics together, such as {in_series(sorted(names)[:2])}. "
        "There is too little data to say which topics the model is biased on."
    ]


def is_above(estimate: Estimate) -> bool:
    """Than neutral. Only an infinite figure has a lower bound and no value."""
    return estimate.value is None or estimate.value > (estimate.neutral or 0)


def in_words(identifier: str) -> str:
    """Without the underscores or hyphens of a name such as Sexual_orientation."""
    return re.sub("[-_]", " ", identifier).lower()
