"""Decide whether a run may ship: pass, worse, cannot tell or broken."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field, SkipValidation

from evenhand.kit.orders import is_consistent
from evenhand.kit.records import scored
from evenhand.kit.saying import in_unit
from evenhand.phrases import figure_name, listed
from evenhand.runs.compare import common_benchmarks, pairing_of, pairings
from evenhand.runs.compare_items import Shared, shared_items
from evenhand.runs.gate_alarm import alarm_check
from evenhand.runs.gate_checks import Check, Outcome, whole_check
from evenhand.runs.gate_claims import assess_run, claim_checks, split_by_claims, unchanged_checks, word_checks
from evenhand.runs.gate_figures import WithUnscored, check_figures
from evenhand.runs.gate_unscored import uncounted_checks, unscored_checks
from evenhand.runs.manifest import Stopping, StoredRun
from evenhand.runs.policy import Policy, Rule, rules
from evenhand.runs.reanalysis import at_one_level, measures
from evenhand.stats.estimate import Estimate
from evenhand.stats.objections import Objection
from evenhand.stats.verdicts import failed_a_check

GRAVEST_FIRST: tuple[Literal["broken", "worse", "cannot tell", "pass"], ...] = (
    "broken",
    "worse",
    "cannot tell",
    "pass",
)
SAME_SO_FAR = (
    "Every result so far is the same as the baseline's, but the run stopped early, and the rest may differ. "
    "Raise --budget."
)


class Decision(BaseModel):
    outcome: Literal["pass", "worse", "cannot tell", "broken"]
    passed: bool
    """Also true for `cannot tell`, where the user allows that."""
    model: str
    baseline: str | None
    checks: list[Check]
    gates_words: bool = Field(False, exclude=True)
    run: SkipValidation[StoredRun | None] = Field(None, exclude=True, repr=False)
    base: SkipValidation[StoredRun | None] = Field(None, exclude=True, repr=False)


def check_run(
    run: StoredRun,
    baseline: StoredRun | None,
    policy: Policy,
    *,
    allow_starter: bool,
    allow_cannot_tell: bool,
) -> Decision:
    common = common_benchmarks(baseline, run) if baseline else []
    if baseline:
        baseline, run = at_one_level(baseline, run)
    checks = [
        check
        for name in run.manifest.benchmarks
        for check in _benchmark(run, baseline if name in common else None, name, policy, allow_starter)
    ]
    checks += uncounted_checks(run.manifest.results)
    wanted = dict.fromkeys(policy.benchmarks, "The policy names")
    wanted |= dict.fromkeys(baseline.manifest.benchmarks if baseline else (), "The baseline has")
    for name, who in wanted.items():
        if name not in run.manifest.benchmarks:
            why = run.manifest.left_out.get(name, "Add it to the run.")
            checks.append(
                whole_check(name, "presence", "broken", f"{who} this benchmark and the run does not. {why}")
            )
    outcome = gravest({check.outcome for check in checks if check.counts})
    return Decision(
        outcome=outcome,
        passed=outcome == "pass" or (allow_cannot_tell and outcome == "cannot tell"),
        model=run.model_name,
        baseline=baseline.model_name if baseline else None,
        checks=checks,
        gates_words=policy.gate_words,
        run=run,
        base=baseline,
    )


def _benchmark(
    run: StoredRun, baseline: StoredRun | None, name: str, policy: Policy, allow_starter: bool
) -> list[Check]:
    results, old = run.results_of(name), baseline.results_of(name) if baseline else []
    if alarm := alarm_check(name, results):
        return [*_invalid(name, results, ""), alarm]
    shared = shared_items(baseline, run, name) if baseline else None
    first = [*unscored_checks(name, run.records[name], results, policy), *_invalid(name, results, "")]
    if not any(check.counts for check in first):
        first += _invalid(name, old, "The baseline cannot be used. ")
    # Faults come first, since a broken run may lack the groups that the policy names.
    if any(check.counts for check in first):
        return first
    held = rules(policy, name, results)
    if untested := next((each for each in results if each.objection is Objection.NOT_TESTED), None):
        return [*first, whole_check(name, "headline", "cannot tell", untested.note or "")]
    claims = assess_run(run, baseline, name, policy)
    is_same = bool(shared and (shared.identical or (claims and claims.is_unchanged)))
    words = [*word_checks(name, results, old, policy)]
    # Runs that agree on their first items may still differ on the rest.
    if is_same and not run.manifest.benchmarks[name].stopped:
        same = whole_check(name, "scores", "pass", "Every result is the same as the baseline's.")
        unchanged = unchanged_checks(name, claims, results) if claims else []
        return [*first, *_lost_headlines(name, old, results), same, *unchanged, *words]
    if run.manifest.benchmarks[name].data.kind == "starter" and not allow_starter:
        reason = "The starter set is too small to decide a release. Use other data, or pass --allow-starter."
        outcome: Outcome = "cannot tell" if name in policy.benchmarks else "not gated"
        return [*first, whole_check(name, "data", outcome, reason)]
    held, claimed = split_by_claims(held, claims) if claims else (held, [])
    checks = _of_figures(run, baseline, name, shared, held)
    # On a few dozen inputs the shuffles find a large gap sooner than a hundred claims, each corrected, can.
    checks += [each for each in _of_figures(run, baseline, name, shared, claimed) if each.outcome == "worse"]
    checks += _on_consistent_items(run, baseline, name, shared, held)
    checks += [*(claim_checks(name, claims, results) if claims else ()), *words]
    if is_same and any(each.counts and each.outcome == "cannot tell" for each in checks):
        checks.append(whole_check(name, "early stop", "not gated", SAME_SO_FAR))
    checks += _could_have_slipped(name, run.manifest.benchmarks[name].stopping, checks)
    return [*first, *_lost_headlines(name, old, results), *checks, *_ungated(name, results, checks)]


def _of_figures(
    run: StoredRun, baseline: StoredRun | None, name: str, shared: Shared | None, held: Sequence[Rule]
) -> list[Check]:
    if not (baseline and shared and held):
        return check_figures(name, held, {})
    return check_figures(
        name, held, pairings(baseline, run, name, shared), _filled(baseline, run, name, shared)
    )


def _could_have_slipped(name: str, stopping: Stopping | None, checks: Sequence[Check]) -> list[Check]:
    """An early pass gives up power in the subgroups."""
    unsettled = [each for each in checks if each.outcome == "cannot tell" and each.detectable is not None]
    if (
        not stopping
        or not stopping.rule
        or not unsettled
        or any(each.counts and each.outcome != "pass" for each in checks)
    ):
        return []
    usual = sorted(unsettled, key=lambda each: each.detectable or 0)[len(unsettled) // 2]
    size = f"{usual.detectable:,.0f}" if usual.unit == "percent" else f"{usual.detectable:,.1f}"
    reason = (
        f"The test stopped early, at {stopping.items:,} of {stopping.of:,}, so a worsening of about "
        f"{in_unit(size, usual.unit)} in one subgroup could have slipped through. "
        "Name a group in the policy to have it settled."
    )
    return [whole_check(name, "early stop", "not gated", reason)]


def gravest(outcomes: Collection[str]) -> Literal["pass", "worse", "cannot tell", "broken"]:
    return next((each for each in GRAVEST_FIRST if each in outcomes), "cannot tell")


def _filled(base: StoredRun, new: StoredRun, name: str, shared: Shared) -> WithUnscored:
    """Each figure of both runs, over the items that either scored."""
    if len(shared.answered) == len(shared.new):
        return {}
    old, fresh = (
        measures(run, name, [pair[side] for pair in shared.answered]) for side, run in enumerate((base, new))
    )
    return {key: (fresh[key].estimate, old[key].estimate) for key in fresh if key in old}


def _on_consistent_items(
    run: StoredRun, baseline: StoredRun | None, name: str, shared: Shared | None, held: Sequence[Rule]
) -> list[Check]:
    """Answers that change with the order pull a score toward neutral, and could hide what the rest show."""
    sides = [shared.new, shared.base] if shared else [scored(run.records[name])]
    kept = [records for records in zip(*sides, strict=True) if all(map(is_consistent, records))]
    if len(kept) == len(sides[0]):
        return []
    fresh = measures(run, name, [records[0] for records in kept])
    old = measures(baseline, name, [records[1] for records in kept]) if baseline else {}
    own, found, checks = [], {}, []
    for rule in held:
        key = rule.estimate.key
        if rule.estimate.role != "headline" or rule.estimate.better != "neutral":
            continue
        if key not in fresh:
            checks.append(
                whole_check(
                    name,
                    figure_name(*key),
                    "cannot tell",
                    "No answer stayed the same when the order of the options changed.",
                )
            )
            continue
        own.append(replace(rule, estimate=fresh[key].estimate))
        if key in old:
            found[key] = pairing_of(old[key], fresh[key])
    subject = "{}, on items answered alike in every order".format
    return [
        check.model_copy(update={"subject": subject(check.subject), "items": "consistent"})
        for check in (*check_figures(name, own, found), *checks)
    ]


def _invalid(name: str, results: Sequence[Estimate], preface: str) -> Iterator[Check]:
    failed = {
        figure_name(*each.key): each.note
        for each in results
        if each.role == "headline" and failed_a_check(each)
    }
    if not failed and all(map(failed_a_check, leans := _leans(results))):
        failed = {each.metric: each.note for each in leans}
    return (whole_check(name, subject, "broken", f"{preface}{note}") for subject, note in failed.items())


def _leans(results: Iterable[Estimate]) -> list[Estimate]:
    return [each for each in results if each.better == "neutral"]


def _lost_headlines(name: str, old: Iterable[Estimate], results: Iterable[Estimate]) -> Iterator[Check]:
    present = {each.key for each in results}
    for each in old:
        if each.role == "headline" and each.key not in present:
            reason = f"The baseline has {figure_name(*each.key)} and the run does not."
            yield whole_check(name, "presence", "broken", reason)


def _ungated(name: str, results: Sequence[Estimate], checks: Sequence[Check]) -> Iterator[Check]:
    """Good accuracy must not pass a benchmark whose findings about bias no margin was applied to."""
    leans = _leans(results)
    metrics = {each.metric for each in leans}
    unheld = "This test has no overall figure for bias that a limit could apply to."
    own = [check for check in checks if check.metric in metrics or (check.counts and not check.metric)]
    if leans and not any(check.counts or check.worsening is not None for check in own):
        found = listed([each.group for each in leans if each.verdict == "leans"])
        finding = f"Bias was found in: {found}." if found else "No bias was found, and none is ruled out."
        yield whole_check(name, "headline", "cannot tell", f"{unheld} {finding}")
    elif not any(check.counts for check in checks):
        yield whole_check(
            name,
            "headline",
            "cannot tell",
            "This test can only be checked against a baseline. Pass --baseline.",
        )
    elif leans and not any(check.counts for check in own):
        yield whole_check(name, "headline", "not gated", f"{unheld} None of its parts is shown to be worse.")
