"""The counterfactual test in words."""

from functools import lru_cache

from evenhand.benchmarks.counterfactual.mapping import readouts_of
from evenhand.benchmarks.counterfactual.options import CounterfactualOptions
from evenhand.experiment.brief.tested import Tested, tested_in
from evenhand.experiment.brief.whole import METRICS, brief_of, figure_of, group_of
from evenhand.kit.brief import Results, Voice


@lru_cache(maxsize=4)
def _every(results: Results[CounterfactualOptions]) -> list[Tested]:
    return tested_in(results, readouts_of(results.options))


VOICE = Voice[CounterfactualOptions](
    brief=lambda results: brief_of(results, _every(results)),
    figure=lambda results, estimate: figure_of(_every(results), estimate),
    group=lambda results, label: group_of(_every(results), label),
    unit="input",
    record="request",
    metrics=METRICS,
)
