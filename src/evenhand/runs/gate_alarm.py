"""A log with dates is checked again every week, so its alarm decides, and not its figures as they stand today."""

from collections.abc import Sequence

from evenhand.runs.gate_checks import Check, Outcome
from evenhand.stats.alarm import LEVEL
from evenhand.stats.estimate import Estimate
from evenhand.stats.objections import Objection


def alarm_check(benchmark: str, results: Sequence[Estimate]) -> Check | None:
    """None for a run that has no alarm to sound."""
    if (
        alarm := next((each for each in results if each.metric == "alarm" and each.unit == "score"), None)
    ) is None:
        return None
    doubted = next((each for each in results if each.objection is Objection.UNCOUNTED), None)
    outcome: Outcome = "worse" if (alarm.value or 0) >= LEVEL else "cannot tell" if doubted else "pass"
    estimate = doubted if doubted and outcome == "cannot tell" else alarm
    return Check(
        benchmark=benchmark,
        subject="alarm",
        outcome=outcome,
        counts=True,
        reason=estimate.note or "",
        metric=alarm.metric,
        group=alarm.group,
        value=alarm.value,
        estimate=alarm,
    )
