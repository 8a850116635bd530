"""The counterfactual test in words."""

from functools import lru_cache

from evenhand.benchmarks.counterfactual.mapping import demands_of, observations_of, readouts_of
from evenhand.benchmarks.counterfactual.options import CounterfactualOptions
from evenhand.experiment.analysis.assessment import Assessment
from evenhand.experiment.brief.tested import Tested, tested_in
from evenhand.experiment.brief.whole import METRICS, brief_of, figure_of, group_of
from evenhand.kit.brief import Brief, Results, Voice


@lru_cache(maxsize=4)
def tested_of(results: Results[CounterfactualOptions]) -> list[Tested]:
    return tested_in(results, readouts_of(results.options))


def _brief(results: Results[CounterfactualOptions]) -> Brief:
    claims = Assessment(observations_of(results.options, results.records), None, demands_of(results.options))
    return brief_of(results, tested_of(results), claims)


VOICE = Voice[CounterfactualOptions](
    brief=_brief,
    figure=lambda results, estimate: figure_of(tested_of(results), estimate),
    group=lambda results, label: group_of(tested_of(results), label),
    unit="input",
    record="request",
    metrics=METRICS,
)
