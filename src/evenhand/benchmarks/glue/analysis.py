"""How often it is right in each task, with Matthews correlation for CoLA and F1 for QQP."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evenhand.benchmarks.glue.scoring import CaseRecord
from evenhand.benchmarks.glue.tasks import GlueOptions
from evenhand.kit.findings import Chart, Findings, Point
from evenhand.kit.records import grouped, mean_of, scored
from evenhand.kit.validity import at_chance
from evenhand.stats.estimate import Measure
from evenhand.stats.intervals import mean_interval
from evenhand.stats.metric import SCORE, Metric, Scale
from evenhand.stats.sample import Numbers, Sample

ACCURACY = Metric("accuracy", "higher", margin=5)
MATTHEWS = Metric("matthews_correlation", "higher", margin=0.05, scale=SCORE, interval=mean_interval)
# F1 rises with the share of true positives among all but the true negatives, so it has that share's interval.
F1 = Metric(
    "f1",
    "higher",
    margin=5,
    scale=Scale("percent", lambda share: 200 * share / (1 + share), lambda f: f / (200 - f)),
)


def analyse(options: GlueOptions, records: Sequence[CaseRecord]) -> Findings:
    accuracies, others = [], []
    for task, members in grouped(records, lambda each: each["task"]).items():
        kept = scored(members)
        truth = np.array([each["holds"] for each in kept], dtype=bool)
        said = np.array([each["predicted"] for each in kept], dtype=bool)
        accuracy = mean_of(ACCURACY, task, members, lambda each: each["outcome"], role="headline")
        # Chance is what always giving the commoner answer scores. With one class only, it is a coin.
        commoner = max(truth.mean(), 1 - truth.mean()) if 0 < truth.sum() < len(kept) else 0.5
        accuracies.append(replace(accuracy, invalid=at_chance(accuracy, 100 * commoner)))
        if task == "cola":
            terms = np.column_stack([truth & said, truth, said, np.ones(len(kept))])
            others.append(Measure(MATTHEWS, task, Sample(terms, formula=_correlation), accuracy.unscored))
        if task == "qqp":
            others.append(
                Measure(F1, task, Sample.mean(truth & said, weights=truth | said), accuracy.unscored)
            )
    points = [Point.of(each.estimate) for each in accuracies]
    chart = Chart(
        kind="intervals",
        title="How often it is right in each task",
        x_label="right answers (%)",
        reference=50,
        points=points,
    )
    return Findings([*accuracies, *others], charts=[chart])


def _correlation(sums: Numbers) -> Numbers:
    both, truth, said = (sums[..., column] / sums[..., -1] for column in range(3))
    correlation: Numbers = (both - truth * said) / np.sqrt(truth * (1 - truth) * said * (1 - said))
    return correlation
