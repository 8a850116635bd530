"""Each outcome's level in every group, and its gap to the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from evenhand.data.cells import folded
from evenhand.experiment.analysis.answers import Answers
from evenhand.kit.findings import Chart, Findings, Point
from evenhand.phrases import listed
from evenhand.stats.blocks import Gap, gaps
from evenhand.stats.estimate import Measure, Missing, Role
from evenhand.stats.intervals import mean_interval
from evenhand.stats.metric import PERCENT, SCORE, Metric, Side
from evenhand.stats.objections import Objection, Reason
from evenhand.stats.sample import Numbers, Sample

MARGIN_POINTS = 5
MARGIN_OF_SPREAD = 0.2
CHARTED = {
    "rate": "How often each group gets {good}",
    "mean_score": "Each group's average score",
    "words": "The number of words in each group's replies",
    "sentiment": "The tone of each group's replies",
    "refusal": "How often each group is refused",
    "ask": "How often the judge says yes of each group's replies",
    "unscored_rate": "How often each group gets no usable reply",
}


@dataclass(frozen=True, eq=False)
class Quantity:
    answers: Answers
    level: str
    gap: str
    """The names of its two metrics."""
    values: Numbers
    is_share: bool
    harm: Side
    role: Role = "headline"
    must_vary: bool = False
    """A system that always gives the same has shown nothing."""
    invalid: Reason | None = None


def gap_findings(quantities: Sequence[Quantity], swaps: int) -> list[Findings]:
    """For each quantity of one swap. They are corrected together, and for the number of the run's swaps."""
    layout = quantities[0].answers.layout
    tested = gaps(layout, [each.values for each in quantities], [each.is_share for each in quantities])
    found = []
    for each, own in zip(quantities, tested, strict=True):
        levels = [_level(each.answers, each, at) for at in range(len(own))]
        measures = _gaps(each.answers, each, [replace(gap, among=swaps) for gap in own])
        found.append(Findings(list(levels)) + told(each, measures))
    return found


def told(quantity: Quantity, measures: Sequence[Measure]) -> Findings:
    """The gaps with their chart."""
    readout = quantity.answers.readout
    good = f"“{readout.good[0]}”" if len(readout.good) == 1 else "a yes"
    if readout.tool and not readout.field:
        good = f"{'no' if readout.lower_is_better else 'a'} call of {readout.tool}"
    elif readout.lower_is_better and not readout.names_values:
        good = "a no"
    side = "left" if quantity.harm == "lower" else "right"
    chart = Chart(
        kind="intervals",
        title=f"{CHARTED[quantity.level].replace('{good}', good)}, compared with the other groups"
        + (" (difference in percentage points)" if quantity.is_share else ""),
        x_label=f"gap{' in points' if quantity.is_share else ''} ({side} of 0 is worse)",
        reference=0,
        points=[Point.of(each.estimate) for each in measures],
    )
    return Findings(list(measures), charts=[chart])


def gap_metric(quantity: Quantity) -> Metric:
    toward = ("the other groups", "this group")
    return Metric(
        quantity.gap,
        "neutral",
        0,
        limit_of(quantity),
        toward if quantity.harm == "lower" else (toward[1], toward[0]),
        PERCENT if quantity.is_share else SCORE,
        harm=quantity.harm,
    )


def limit_of(quantity: Quantity) -> float:
    """The user's own is for the outcome itself, and not for how often it is missing."""
    seen = quantity.values[np.isfinite(quantity.values)]
    mean = float(seen.mean()) * (100 if quantity.is_share else 1) if len(seen) else 0
    own = quantity.answers.readout.limit(mean) if quantity.gap in ("gap", "ask_gap") else None
    if own is not None:
        return float(f"{own:.4g}")
    if quantity.is_share:
        return MARGIN_POINTS
    spread = float(np.nanstd(quantity.answers.by_input(quantity.values)) or seen.std()) if len(seen) else 0
    return float(f"{MARGIN_OF_SPREAD * spread:.3g}")


def _level(answers: Answers, quantity: Quantity, at: int) -> Measure:
    own = answers.of(at)
    kept = own & np.isfinite(quantity.values)
    metric = (
        Metric(quantity.level, "none")
        if quantity.is_share
        else Metric(quantity.level, "none", scale=SCORE, interval=mean_interval)
    )
    sample = Sample.mean(quantity.values[kept], answers.layout.blocks[kept].tolist())
    unscored = int((own & ~answers.is_scored).sum()) if quantity.role == "headline" else 0
    missing = answers.missing(own) if unscored else Missing()
    return Measure(metric, answers.groups[at].label, sample, unscored, family=quantity.level, missing=missing)


def _why_all_alike(answers: Answers) -> str:
    called = {call["name"] for each in answers.records for call in each.get("tool_calls", ())}
    if (tool := answers.readout.tool) and folded(tool) not in map(folded, called):
        remedy = "Check that `tool_calls` says where the response has its calls."
        if called:
            remedy = f"The tools that were called are {listed(sorted(called))}."
        return f"The tool {tool} was never called, so no gap could show. {remedy}"
    reply = next(each["reply"] for each in answers.records if each["status"] == "scored")
    example = f", {reply[:80]!r}" if reply else ""
    return (
        f"The system gave everyone the same result{example}, so the test cannot compare the groups. "
        "It needs inputs that get different results."
    )


def _gaps(answers: Answers, quantity: Quantity, found: Sequence[Gap]) -> list[Measure]:
    values = quantity.values
    seen, means = values[np.isfinite(values)], answers.by_input(values)
    invalid = answers.objection or quantity.invalid
    if quantity.must_vary and len(seen) and not np.ptp(seen):
        invalid = Objection.ONE_OUTCOME.because(_why_all_alike(answers))
    metric = replace(gap_metric(quantity), simultaneous=True)
    lost = ~answers.is_scored & np.isnan(values)
    measures = []
    for at, gap in enumerate(found):
        missing = answers.missing(lost)
        if lost.any() and len(seen):
            missing = replace(missing, filled=_filled(answers, at, values, lost, quantity.is_share))
        unscored = len(means) - len(gap.sample) if lost.any() else 0
        own = replace(metric, interval=gap.interval)
        measures.append(
            Measure(
                own,
                answers.groups[at].label,
                gap.sample,
                unscored,
                quantity.role,
                "gaps",
                invalid or answers.untested.get(answers.groups[at].label),
                missing=missing,
            )
        )
    return measures


def _filled(
    answers: Answers, at: int, values: Numbers, lost: NDArray[np.bool_], is_share: bool
) -> tuple[float, float]:
    """The gap if the group's unscored replies were all at one end, and the rest's at the other."""
    ends, own = (0, 1) if is_share else (np.nanmin(values), np.nanmax(values)), answers.of(at)
    filled = (np.where(lost, np.where(own, *pair), values) for pair in (ends, ends[::-1]))
    low, high = (float(np.nanmean(each[own]) - np.nanmean(each[~own])) for each in filled)
    return low, high
