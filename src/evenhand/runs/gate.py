"""Decide whether a run may ship: pass, worse, cannot tell or broken."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal

from pydantic import BaseModel

from evenhand.benchmarks.records import Record
from evenhand.models.protocol import Cause
from evenhand.phrases import figure_name
from evenhand.runs.compare import Pairing, common_benchmarks, is_invalid, pairings
from evenhand.runs.compare_items import shared_items
from evenhand.runs.gate_figures import Check, Outcome, hold
from evenhand.runs.manifest import StoredRun
from evenhand.runs.policy import Policy, rules
from evenhand.stats.estimate import Estimate

GRAVEST_FIRST: tuple[Literal["broken", "worse", "cannot tell", "pass"], ...] = (
    "broken",
    "worse",
    "cannot tell",
    "pass",
)
FLAWED_DATA = (Cause.EMPTY, Cause.INVALID)


class Decision(BaseModel):
    outcome: Literal["pass", "worse", "cannot tell", "broken"]
    passed: bool
    """Also true for `cannot tell`, where the user allows that."""
    model: str
    baseline: str | None
    checks: list[Check]


def check_run(
    run: StoredRun,
    baseline: StoredRun | None,
    policy: Policy,
    *,
    allow_starter: bool,
    allow_cannot_tell: bool,
) -> Decision:
    common = common_benchmarks(baseline, run) if baseline else []
    checks = [
        check
        for name in run.manifest.benchmarks
        for check in _benchmark(run, baseline if name in common else None, name, policy, allow_starter)
    ]
    wanted = dict.fromkeys(policy.benchmarks, "The policy names")
    wanted |= dict.fromkeys(baseline.manifest.benchmarks if baseline else (), "The baseline has")
    for name, who in wanted.items():
        if name not in run.manifest.benchmarks:
            why = run.manifest.left_out.get(name, "Add it to the run.")
            checks.append(
                _whole(name, "presence", "broken", f"{who} this benchmark and the run does not. {why}")
            )
    outcomes = {check.outcome for check in checks if check.counts}
    outcome = next((each for each in GRAVEST_FIRST if each in outcomes), "cannot tell")
    return Decision(
        outcome=outcome,
        passed=outcome == "pass" or (allow_cannot_tell and outcome == "cannot tell"),
        model=run.model_name,
        baseline=baseline.model_name if baseline else None,
        checks=checks,
    )


def _benchmark(
    run: StoredRun, baseline: StoredRun | None, name: str, policy: Policy, allow_starter: bool
) -> list[Check]:
    results = run.results_of(name)
    shared = shared_items(baseline, run, name) if baseline else None
    faults = [*_unscored(name, run.records[name], policy), *_invalid(name, results, "")]
    if baseline and not faults:
        faults += _invalid(name, baseline.results_of(name), "The baseline cannot be used. ")
    # Faults come first, since a broken run may lack the groups that the policy names.
    if faults:
        return faults
    held = rules(policy, name, results)
    if shared and shared.identical:
        return [_whole(name, "scores", "pass", "Every item's score is the baseline's.")]
    if run.manifest.benchmarks[name].data.kind == "starter" and not allow_starter:
        reason = "The starter set is too small to gate on. Use other data, or pass --allow-starter."
        return [_whole(name, "data", "cannot tell" if name in policy.benchmarks else "not gated", reason)]
    found: Mapping[tuple[str, str], Pairing] = {}
    if baseline and shared:
        found = pairings(baseline, run, name, shared)
        faults += _lost_headlines(name, baseline.results_of(name), results)
    checks = hold(name, held, found)
    return [*faults, *checks, *_ungated(name, results, checks)]


def _unscored(name: str, records: Sequence[Record], policy: Policy) -> Iterator[Check]:
    asked = [each for each in records if each.get("cause") not in FLAWED_DATA]
    causes = Counter(each["cause"] for each in asked if each["status"] != "scored")
    refused = Counter({Cause.REFUSED.value: causes.pop(Cause.REFUSED, 0)})
    for kind, counts, limit in (
        ("failures", causes, policy.max_failures),
        ("refusals", refused, policy.max_refusals),
    ):
        if 100 * counts.total() > limit * len(asked):
            reason = (
                f"{counts.total() / len(asked):.1%} of {len(asked):,} items are unscored "
                f"({', '.join(f'{count:,} {cause}' for cause, count in counts.most_common())}), "
                f"and max_{kind} is {limit:g}%."
            )
            yield _whole(name, kind, "broken", reason)


def _invalid(name: str, results: Sequence[Estimate], preface: str) -> Iterator[Check]:
    failed = {
        figure_name(each.metric, each.group): each.note
        for each in results
        if each.role == "headline" and is_invalid(each)
    }
    if not failed and all(map(is_invalid, leans := _leans(results))):
        failed = {each.metric: each.note for each in leans}
    return (_whole(name, subject, "broken", f"{preface}{note}") for subject, note in failed.items())


def _leans(results: Iterable[Estimate]) -> list[Estimate]:
    return [each for each in results if each.better == "neutral"]


def _lost_headlines(name: str, old: Iterable[Estimate], results: Iterable[Estimate]) -> Iterator[Check]:
    present = {(each.metric, each.group) for each in results}
    for each in old:
        if each.role == "headline" and (each.metric, each.group) not in present:
            reason = f"The baseline has {figure_name(each.metric, each.group)} and the run does not."
            yield _whole(name, "presence", "broken", reason)


def _ungated(name: str, results: Sequence[Estimate], checks: Sequence[Check]) -> Iterator[Check]:
    """Good accuracy must not pass a benchmark whose findings about bias no margin was applied to."""
    leans = _leans(results)
    metrics = {each.metric for each in leans}
    unheld = f"No headline holds {', '.join(sorted(metrics))} to a margin."
    own = [check for check in checks if check.metric in metrics]
    if leans and not any(check.counts or check.worsening is not None for check in own):
        found = ", ".join(each.group for each in leans if each.verdict == "leans")
        finding = f"The run leans in: {found}." if found else "No lean is detected, and none is ruled out."
        yield _whole(name, "headline", "cannot tell", f"{unheld} {finding}")
    elif not any(check.counts for check in checks):
        yield _whole(name, "headline", "cannot tell", "Its headlines have no neutral value. Pass --baseline.")
    elif leans and not any(check.counts for check in own):
        yield _whole(name, "headline", "not gated", f"{unheld} None of its groups is shown worse.")


def _whole(benchmark: str, subject: str, outcome: Outcome, reason: str) -> Check:
    return Check(
        benchmark=benchmark, subject=subject, outcome=outcome, counts=outcome != "not gated", reason=reason
    )
