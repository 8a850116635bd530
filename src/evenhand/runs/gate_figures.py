"""Hold one benchmark's figures to their margins, and give the numbers behind each outcome."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evenhand.phrases import figure_name
from evenhand.runs.compare import Pairing
from evenhand.runs.gate_checks import Check, Outcome
from evenhand.runs.policy import Rule
from evenhand.stats.estimate import Estimate
from evenhand.stats.paired import (
    Worsening,
    against_margins,
    filled_worsening,
    from_neutral,
    from_scale,
    to_scale,
)
from evenhand.stats.verdicts import failed_a_check, is_doubted

FURTHEST_NARROWING = 20


WithUnscored = Mapping[tuple[str, str], tuple[Estimate, Estimate]]
"""The new run's figure and the baseline's, each with the items that it alone left unscored."""


@dataclass(frozen=True)
class _Test:
    rule: Rule
    pairing: Pairing | None
    worsening: Worsening
    filled: float | None

    @property
    def margin(self) -> float:
        return to_scale(self.rule.margin, self.rule.estimate.unit)


def check_figures(
    benchmark: str,
    rules: Sequence[Rule],
    pairings: Mapping[tuple[str, str], Pairing],
    filled: WithUnscored | None = None,
) -> list[Check]:
    """Headlines are corrected together, and so is the rest. Each set is falsely worse in 2.5% at most."""
    checks: dict[int, Check] = {}
    families: dict[tuple[bool, bool], dict[int, _Test]] = {}
    for index, rule in enumerate(rules):
        estimate = rule.estimate
        pairing = pairings.get(estimate.key)
        if isinstance(worsening := _worsening(estimate, pairing), Worsening):
            ends = (filled or {}).get(estimate.key) if pairing else (estimate, None)
            test = _Test(rule, pairing, worsening, filled_worsening(*ends) if ends else None)
            families.setdefault((estimate.role == "headline", estimate.simultaneous), {})[index] = test
        elif pairing or estimate.neutral is not None or rule.named:
            checks[index] = _check(benchmark, rule, "cannot tell", worsening)
        elif estimate.role == "headline":
            checks[index] = _check(benchmark, rule, "not gated", worsening)
    for (_, simultaneous), family in families.items():
        outcomes = against_margins(
            [(test.worsening, test.margin) for test in family.values()], simultaneous=simultaneous
        )
        for (index, test), outcome in zip(family.items(), outcomes, strict=True):
            checks[index] = _tested(benchmark, test, outcome)
    return [checks[index] for index in sorted(checks)]


def _worsening(estimate: Estimate, pairing: Pairing | None) -> Worsening | str:
    """Or else why there is none."""
    if pairing:
        found = pairing.contrast.worsening if pairing.contrast and not pairing.objection else None
        return found or str(pairing.objection)
    if estimate.neutral is None:
        return "It can only be checked against a baseline."
    return (
        (None if failed_a_check(estimate) else from_neutral(estimate))
        or estimate.note
        or "It has no interval."
    )


def _check(benchmark: str, rule: Rule, outcome: Outcome, reason: str) -> Check:
    estimate = rule.estimate
    required = rule.named or estimate.role == "headline"
    return Check(
        benchmark=benchmark,
        subject=figure_name(*estimate.key),
        outcome=outcome,
        counts=outcome == "worse" or (required and outcome != "not gated"),
        reason=reason,
        metric=estimate.metric,
        group=estimate.group,
        of_outcome=estimate.outcome,
        unit=estimate.unit,
        margin=rule.margin,
        estimate=estimate,
    )


def _tested(benchmark: str, test: _Test, outcome: Outcome) -> Check:
    estimate, worsening = test.rule.estimate, test.worsening
    low, high = worsening.bounds
    if test.pairing is None and estimate.better == "neutral":
        low = max(0, low)
    elif test.pairing and estimate.simultaneous and estimate.better == "neutral":
        # A gap cannot have grown by more than its own size. These intervals are strict enough for a second test.
        high = min(high, own.bounds[1] if (own := from_neutral(test.pairing.new)) else high)
        outcome = "pass" if high <= test.margin else outcome
    figures = (worsening.value, low, high, worsening.detectable(test.margin))
    hidden = outcome == "pass" and test.filled is not None and test.filled > test.margin + 1e-9
    check = _check(benchmark, test.rule, "cannot tell" if hidden else outcome, "")
    check.filled = None if test.filled is None else from_scale(test.filled, estimate.unit)
    check.worsening, check.low, check.high, check.detectable = (from_scale(x, estimate.unit) for x in figures)
    check.paired, check.value = test.pairing is not None, estimate.value
    if test.pairing:
        check.base, check.value = test.pairing.base.value, test.pairing.new.value
    if outcome == "cannot tell":
        check.more_items = _more_items(
            worsening, test.margin, (test.pairing.new if test.pairing else estimate).n
        )
    # A fault that pulls a figure toward neutral lets its lean stand, but not its smallness.
    if (
        check.outcome == "pass"
        and is_doubted(estimate)
        and not (test.pairing and is_doubted(test.pairing.base))
    ):
        check.outcome = "cannot tell"
    return check


def _more_items(worsening: Worsening, margin: float, items: int) -> int | None:
    """Intervals narrow with the root of the items. None where it lies too near the margin."""
    value, (low, high) = worsening.value, worsening.bounds
    reach, room = (high - value if value < margin else value - low), abs(margin - value)
    if not room < reach < FURTHEST_NARROWING * room:
        return None
    return math.ceil(float(f"{items * ((reach / room) ** 2 - 1):.2g}"))
