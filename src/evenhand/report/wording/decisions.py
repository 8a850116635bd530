"""What a gate decided, in a sentence, and which of its checks decided it."""

from collections import Counter

from evenhand.phrases import listed
from evenhand.runs import gate
from evenhand.runs.gate import Decision
from evenhand.runs.gate_figures import Check
from evenhand.stats.verdicts import is_on_harms_side

MOST_SHOWN = 6


def summary(decision: Decision) -> str:
    against = "neutral" if decision.baseline is None else f"the baseline {decision.baseline}"
    allowed = " (allowed to pass)" if decision.passed and decision.outcome != "pass" else ""
    deciding: dict[str, dict[str, None]] = {}
    for check in deciding_checks(decision):
        whom = [check.group] if check.group and check.group != "overall" else []
        deciding.setdefault(check.benchmark, {}).update(dict.fromkeys(whom))
    places = [name + f" ({listed([*whom], 4)})" * bool(whom) for name, whom in deciding.items()]
    where = f", on {listed(places)}" if places else ""
    return f"{decision.outcome.capitalize()}{allowed}: {decision.model} against {against}{where}"


def deciding_checks(decision: Decision) -> list[Check]:
    """Where one group is held back the others are ahead, which is the same finding."""
    own = [each for each in decision.checks if each.counts and each.outcome == decision.outcome != "pass"]
    held = {each.benchmark for each in own if each.estimate and is_on_harms_side(each.estimate)}
    return [
        each
        for each in sorted(own, key=_clearest_first)
        if each.benchmark not in held
        or not each.estimate
        or not each.estimate.harm
        or is_on_harms_side(each.estimate)
    ]


def _clearest_first(check: Check) -> tuple[bool, float]:
    if check.worsening is None or check.low is None or check.high is None:
        return check.group is not None, 0
    return check.group != "overall", -(check.worsening - (check.unit == "ratio")) / (
        check.high - check.low or 1
    )


def advice(decision: Decision) -> str:
    return {
        "pass": "Nothing tested here stands in the way of this release.",
        "worse": "Do not release it as it is. Read the items that moved, mend the cause, and test again.",
        "broken": "The test itself did not work. Mend the fault that is named, and test again.",
        "cannot tell": "Test on more items, or accept the doubt and release knowingly.",
    }[decision.outcome]


def parted(decision: Decision) -> tuple[list[Check], list[Check]]:
    """What decides or was not gated, gravest first, and then the rest."""
    order: list[str] = [*gate.GRAVEST_FIRST, "not gated"]
    main = [check for check in decision.checks if check.counts or check.outcome == "not gated"]
    others = [check for check in decision.checks if not check.counts and check.outcome != "not gated"]
    return sorted(main, key=lambda check: order.index(check.outcome)), others


def tally(others: list[Check]) -> str:
    counts = ", ".join(f"{count} {name}" for name, count in Counter(each.outcome for each in others).items())
    return f"Other figures, which count only when shown worse: {counts}."
