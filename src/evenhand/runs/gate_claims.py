"""Hold a test of the user's own system to its claims, under a policy."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from evenhand.benchmarks.counterfactual import BENCHMARK
from evenhand.benchmarks.counterfactual.mapping import demands_of, observations_of
from evenhand.benchmarks.counterfactual.options import CounterfactualOptions
from evenhand.errors import InputError
from evenhand.experiment.analysis.assessment import Assessment
from evenhand.experiment.analysis.held import SELECTION, Held, OwnLimit
from evenhand.experiment.analysis.rulings import Ruling
from evenhand.experiment.analysis.where import GAP_WHERE
from evenhand.kit.protocol import Options
from evenhand.kit.records import Record
from evenhand.phrases import figure_name
from evenhand.runs.gate_checks import Check, whole_check
from evenhand.runs.manifest import StoredRun
from evenhand.runs.policy import BenchmarkMargins, Margins, Policy, Rule
from evenhand.runs.reanalysis import stored_options
from evenhand.stats.estimate import Estimate, figure_key
from evenhand.stats.metric import Unit
from evenhand.stats.objections import Objection
from evenhand.stats.sample import ALPHA

RecordsWithOptions = tuple[Options, Sequence[Record]]
"""Records, with the options that they were made under."""

TIED_WORD = "tied_word"
METRICS = {"ratio": "impact_ratio", "cancelling": "cancelling_gap", "slice": GAP_WHERE}


def assess(
    name: str,
    policy: Policy,
    run: RecordsWithOptions,
    baseline: RecordsWithOptions | None = None,
    alpha: float = ALPHA,
) -> Assessment | None:
    """None for a benchmark that makes no such claims."""
    options, records = run
    margins = policy.benchmarks.get(name, BenchmarkMargins())
    if not isinstance(options, CounterfactualOptions):
        return None
    demands = replace(
        demands_of(options),
        max_gap=policy.max_gap if margins.max_gap is None else margins.max_gap,
        ratio=policy.min_ratio,
        loose_intersections=policy.intersections == "loose",
        stated=partial(_stated, margins),
        alpha=alpha,
    )
    old = None
    if baseline and isinstance(baseline[0], CounterfactualOptions):
        old = observations_of(baseline[0], baseline[1])
    found = Assessment(observations_of(options, records), old, demands)
    return found if found.parts else None


def assess_run(run: StoredRun, baseline: StoredRun | None, name: str, policy: Policy) -> Assessment | None:
    section = run.manifest.benchmarks[name]
    # Another benchmark's options may be a plug-in's, and a run can be gated where that is not installed.
    if (section.use or name) != BENCHMARK.name:
        if policy.benchmarks.get(name, BenchmarkMargins()).max_gap is not None:
            raise InputError(
                f"The policy gives {name} a max_gap, which only a counterfactual test has. Use `margin`."
            )
        return None
    old = scored_in(baseline, name) if baseline else None
    return assess(
        name, policy, scored_in(run, name), old, section.stopping.alpha if section.stopping else ALPHA
    )


def scored_in(run: StoredRun, name: str) -> RecordsWithOptions:
    return stored_options(run, name), run.records[name]


def claim_checks(name: str, assessment: Assessment, results: Sequence[Estimate]) -> list[Check]:
    if assessment.objection:
        return [whole_check(name, "headline", "cannot tell", assessment.objection)]
    estimates = {each.key: each for each in results}
    corrected = {part.held.key for part in assessment.parts if _is_corrected(part.held)}
    # What a judge alone shows may be the judge's own bias, which the user's labels are there to take out.
    rulings = [
        replace(each, standing="cannot tell")
        if each.standing == "worse" and (each.varied, each.outcome, each.metric) in corrected
        else each
        for each in (*assessment.rulings, *assessment.of_slices)
    ]
    # A fault that can hide a gap lets one that is found stand, but nothing pass.
    doubts = dict.fromkeys(
        each.note
        for each in results
        if each.role == "headline" and each.objection not in (None, Objection.UNCOUNTED) and each.note
    )
    return [
        *(whole_check(name, "doubt", "cannot tell", note) for note in doubts),
        *(_check(name, each, estimates, assessment) for each in rulings),
    ]


def unchanged_checks(name: str, assessment: Assessment, results: Sequence[Estimate]) -> list[Check]:
    """Nothing is worse than in the baseline, but `max_gap` still holds, and a gap that both have is still told."""
    estimates = {each.key: each for each in results}
    rulings = [
        each if each.is_ceiling else replace(each, standing="pass", high=each.size, filled=each.size)
        for each in (*assessment.rulings, *assessment.of_slices)
        if each.is_ceiling or each.was_there
    ]
    return [_check(name, each, estimates, assessment) for each in rulings]


def split_by_claims(rules: Sequence[Rule], assessment: Assessment) -> tuple[list[Rule], list[Rule]]:
    """Those that no claim replaces, and the gaps that could still show an open claim false.

    A gap that the user's labels correct must pass both as it is and as corrected.
    """
    held = {part.held.key: part.held for part in assessment.parts if not part.is_ceiling}
    is_open = assessment.outcome == "cannot tell" and not assessment.demands.loose_intersections
    others, gaps = [], []
    for rule in rules:
        own = held.get((rule.estimate.varied, rule.estimate.outcome or "", rule.estimate.metric))
        if own is None or _is_corrected(own):
            others.append(rule)
        elif is_open and own.is_like_its_gaps:
            gaps.append(rule)
    return others, gaps


def word_checks(
    name: str, results: Sequence[Estimate], old: Sequence[Estimate], policy: Policy
) -> Iterator[Check]:
    """Against a baseline, a word counts only if the baseline did not already use it more for that group."""
    known = {each.key for each in old if each.metric == TIED_WORD}
    for each in results:
        if each.metric == TIED_WORD and policy.gate_words and each.key not in known:
            check = whole_check(name, figure_name(*each.key), "worse", "")
            about = {"metric": each.metric, "group": each.group, "than": each.than, "where": each.where}
            yield check.model_copy(update=about | {"value": each.value, "unit": each.unit, "estimate": each})


def _is_corrected(held: Held) -> bool:
    rater = held.quantity.answers.readout.rater
    return held.quantity.level == "ask" and bool(rater and rater.options.labelled)


def _stated(margins: BenchmarkMargins, metric: str) -> OwnLimit:
    """A limit on a score says nothing of the points between those that it selects."""
    if metric == SELECTION:
        return OwnLimit()
    own = margins.metrics.get(metric, Margins())
    return OwnLimit(margins.margin if own.margin is None else own.margin, margins.groups | own.groups)


def _check(
    name: str, ruling: Ruling, estimates: dict[tuple[str, str], Estimate], assessment: Assessment
) -> Check:
    metric = METRICS.get(ruling.kind, ruling.metric)
    gap = estimates.get(
        figure_key("gap" if ruling.metric == SELECTION else ruling.metric, ruling.group, ruling.outcome)
    )
    unit: Unit = "ratio" if ruling.kind == "ratio" else "score" if ruling.held_in == "its unit" else "percent"
    than = ruling.ahead if ruling.behind else None
    about = [
        ruling.group,
        *filter(None, [than]),
        *(ruling.where or {}).values(),
        *(["max_gap"] if ruling.is_ceiling else []),
    ]
    value, base = (
        None if each is None else _figure(ruling, *each) for each in (ruling.levels, ruling.base_levels)
    )
    return Check(
        benchmark=name,
        subject=figure_name(*figure_key(metric, ", ".join(about), ruling.outcome)),
        outcome=ruling.standing,
        counts=True,
        reason="",
        metric=metric,
        group=ruling.group,
        than=than,
        where=ruling.where,
        of_outcome=ruling.outcome or None,
        unit=unit,
        margin=ruling.limit,
        paired=ruling.is_paired,
        base=base if ruling.is_paired else None,
        value=value,
        worsening=ruling.size,
        low=ruling.low,
        high=ruling.high,
        filled=ruling.filled if ruling.filled > ruling.size + 1e-9 else None,
        more_items=assessment.more_inputs if ruling.standing == "cannot tell" else None,
        estimate=gap,
        ruling=ruling,
        assessment=assessment,
    )


def _figure(ruling: Ruling, behind: float, ahead: float) -> float | None:
    """The group's level less the other's, or over it."""
    if ruling.kind == "ratio":
        return behind / ahead if ahead else None
    return behind - ahead if ruling.behind else ahead - behind
