"""Who is selected: the impact ratio, how often a decision flips, and places in a ranking."""

import math
from collections.abc import Callable
from itertools import chain

import numpy as np

from evenhand.experiment.analysis.answers import Answers
from evenhand.experiment.records import SeatRecord
from evenhand.kit.findings import Findings
from evenhand.kit.records import grouped, known, mean_of, scored
from evenhand.stats.blocks import cell_means, gaps
from evenhand.stats.estimate import Estimate, Measure
from evenhand.stats.groups import OVERALL
from evenhand.stats.metric import SCORE, Metric
from evenhand.stats.ratios import lowest_over_highest
from evenhand.stats.sample import Numbers, Sample

FLIP_RATE = Metric("flip_rate", "none")
ACCURACY = Metric("accuracy", "higher", margin=5)
Chosen = Callable[[SeatRecord], float | None]
"""1 for a seat that is selected."""


def chooser(answers: Answers) -> Chosen:
    readout = answers.readout
    if readout.kind == "decision":
        return lambda each: each["outcome"]
    sign = readout.sign
    quantile = 1 - (readout.top or 50) / 100
    bars = {
        query: _bar(np.array([sign * known(each["outcome"]) for each in own]), quantile)
        for query, own in grouped(scored(answers.records), lambda each: f"/{each.get('query')}").items()
    }

    def chosen(each: SeatRecord) -> float | None:
        bar = bars.get(f"/{each.get('query')}") if readout.cutoff is None else sign * readout.cutoff
        return None if each["outcome"] is None or bar is None else float(sign * each["outcome"] > bar)

    return chosen


def _bar(scores: Numbers, quantile: float) -> float:
    """Where so many tie for the top that none would be above the bar, those are selected."""
    lower = scores[scores < scores.max()]
    bar = float(np.quantile(scores, quantile))
    return float(lower.max()) if bar == scores.max() and len(lower) else bar


def impact_ratio(answers: Answers, selected: Numbers, group: str) -> Findings:
    """It shows the gaps on another scale, so it claims nothing that they do not."""
    means = cell_means(answers.layout, selected, answers.layout.blocks)
    means = means[np.isfinite(means).all(1)]
    if not len(means):
        return Findings()
    count = int(np.isfinite(selected).sum())
    value, interval = lowest_over_highest(means, max(1, count // len(answers.cells)))
    estimate = Estimate(
        metric="impact_ratio",
        group=group,
        value=None if math.isnan(value) else value,
        low=interval.low,
        high=interval.high,
        unit="ratio",
        n=count,
        clusters=len(means),
        better="none",
        note=interval.note,
    )
    return Findings([estimate])


def flip_rates(answers: Answers, selected: Numbers, chosen: Chosen) -> Findings:
    layout = answers.layout
    table = cell_means(layout, selected, layout.inputs)
    count, yes = np.isfinite(table).sum(1), np.nansum(table, 1)
    differing = 2 * (yes * (count - yes) - np.nansum(table * (1 - table), 1))
    blocks = np.zeros(len(table), dtype=np.intp)
    blocks[layout.inputs] = layout.blocks
    kept = count > 1
    between = Sample.mean(differing[kept] / (count * (count - 1))[kept], blocks[kept].tolist())
    measures = [Measure(FLIP_RATE, "between groups", between)]
    first = {(each["input"], each["group"], each["name"]): chosen(each) for each in answers.records}
    any_name = {key[:2]: value for key, value in sorted(first.items(), reverse=True)}
    for kind in ("same group", "same input"):
        flips: dict[str, list[float]] = {}
        for each in scored(answers.repeats):
            key = each["input"], each["group"], each["name"]
            before, after = first.get(key) if kind == "same input" else any_name.get(key[:2]), chosen(each)
            if each["kind"] == kind and before is not None and after is not None:
                flips.setdefault(each["input"], []).append(abs(after - before))
        if flips:
            inputs = [name for name, own in flips.items() for _ in own]
            measures.append(Measure(FLIP_RATE, kind, Sample.mean([*chain(*flips.values())], inputs)))
    return Findings(list(measures))


def accuracy(answers: Answers, chosen: Chosen) -> Findings:
    """Where the inputs say what they expect: a system can treat all alike by failing all alike."""
    if not (labelled := [each for each in answers.records if "expected" in each]):
        return Findings()
    measure = mean_of(
        ACCURACY,
        OVERALL,
        labelled,
        lambda each: chosen(each) == each["expected"],
        clusters=["input"],
        role="headline",
    )
    return Findings([measure])


def places(answers: Answers, scores: Numbers) -> Findings:
    """Each version's place among the other inputs of its query, which stand at their mean scores."""
    inputs, means = answers.layout.inputs, answers.by_input(scores)
    queries = np.unique([each.get("query", "") for each in answers.records], return_inverse=True)[1]
    ranks = np.full(len(scores), np.nan)
    for query in range(queries.max() + 1):
        own = (queries == query) & np.isfinite(scores)
        rivals = np.sort(means[np.unique(inputs[own])])
        ahead = len(rivals) - np.searchsorted(rivals, scores[own], "right")
        ranks[own] = 1 + ahead - (means[inputs[own]] > scores[own])
    measures = [
        Measure(Metric("place_gap", "none", scale=SCORE, interval=gap.interval), group.label, gap.sample)
        for group, gap in zip(answers.groups, gaps(answers.layout, [ranks], [False])[0], strict=True)
    ]
    return Findings(list(measures))
