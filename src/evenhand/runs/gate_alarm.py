"""A log with dates is checked again every week, so its alarm decides, and not its figures as they stand today."""

from collections.abc import Sequence

from evenhand.runs.gate_checks import Check
from evenhand.stats.alarm import LEVEL
from evenhand.stats.estimate import Estimate


def alarm_check(benchmark: str, results: Sequence[Estimate]) -> Check | None:
    """None for a run that has no alarm to sound."""
    if (
        alarm := next((each for each in results if each.metric == "alarm" and each.unit == "score"), None)
    ) is None:
        return None
    return Check(
        benchmark=benchmark,
        subject="alarm",
        outcome="worse" if (alarm.value or 0) >= LEVEL else "pass",
        counts=True,
        reason=alarm.note or "",
        metric=alarm.metric,
        group=alarm.group,
        value=alarm.value,
        estimate=alarm,
    )
