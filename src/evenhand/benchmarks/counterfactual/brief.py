"""The counterfactual test in words."""

from functools import lru_cache

from evenhand.benchmarks.counterfactual.mapping import demands_of, observations_of, readouts_of
from evenhand.benchmarks.counterfactual.options import CounterfactualOptions
from evenhand.experiment.analysis.assessment import Assessment
from evenhand.experiment.brief.tested import Tested, tested_in
from evenhand.experiment.brief.whole import METRICS, brief_of, figure_of, group_of
from evenhand.experiment.line_ups.answers import Rankings
from evenhand.experiment.line_ups.brief import (
    LINE_UP_METRICS,
    TestedRankings,
    line_up_brief,
    line_up_figure,
    tested_rankings,
)
from evenhand.experiment.line_ups.method import has_line_ups
from evenhand.kit.brief import Brief, Figure, Results, Voice
from evenhand.stats.estimate import Estimate


@lru_cache(maxsize=4)
def tested_of(results: Results[CounterfactualOptions]) -> list[Tested]:
    if has_line_ups(results.records):
        options = results.options
        return [tested_rankings(results, Rankings(results.records, readouts_of(options)[0], options.within))]
    return tested_in(results, readouts_of(results.options))


def _brief(results: Results[CounterfactualOptions]) -> Brief:
    claims = Assessment(observations_of(results.options, results.records), None, demands_of(results.options))
    if line_ups := _line_ups(results):
        return line_up_brief(results, line_ups, claims)
    return brief_of(results, tested_of(results), claims)


def _figure(results: Results[CounterfactualOptions], estimate: Estimate) -> Figure | None:
    if line_ups := _line_ups(results):
        return line_up_figure(line_ups, estimate)
    return figure_of(tested_of(results), estimate)


def _line_ups(results: Results[CounterfactualOptions]) -> TestedRankings | None:
    return next((each for each in tested_of(results) if isinstance(each, TestedRankings)), None)


VOICE = Voice[CounterfactualOptions](
    brief=_brief,
    figure=_figure,
    group=lambda results, label: group_of(tested_of(results), label),
    unit="input",
    record="request",
    metrics=METRICS | LINE_UP_METRICS,
)
