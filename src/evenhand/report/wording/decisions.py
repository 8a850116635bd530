"""What a gate decided, in a sentence, and which of its checks decided it."""

from collections import Counter
from collections.abc import Mapping

from evenhand.phrases import listed, rounded
from evenhand.report.wording.findings import clause
from evenhand.report.wording.gaps import gap_in_words
from evenhand.runs import gate
from evenhand.runs.gate import Decision
from evenhand.runs.gate_checks import Check
from evenhand.runs.gate_reasons import amount, movement
from evenhand.stats.verdicts import is_on_harms_side

MOST_SHOWN = 6
MOST_GROUNDS = 3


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


def grounds(decision: Decision) -> list[str]:
    """For whom, and by how much."""
    checks = deciding_checks(decision)
    if decision.outcome != "pass":
        whole = [each for each in checks if each.items == "all"] or checks
        # Each benchmark's clearest comes before any one's second.
        ranks = [
            sum(other.benchmark == each.benchmark for other in whole[:at]) for at, each in enumerate(whole)
        ]
        chosen = sorted(
            sorted(range(len(whole)), key=ranks.__getitem__)[:MOST_GROUNDS],
            key=lambda at: whole[at].benchmark,
        )
        return [_ground(whole[at], decision.wording.get(whole[at].benchmark, {})) for at in chosen]
    tested = [
        each for each in decision.checks if each.counts and each.high is not None and each.margin is not None
    ]
    if not tested:
        return ["Every item's score is the baseline's."]
    nearest = max(tested, key=_share_of_margin)
    slips = [f"{each.benchmark}: {each.reason}" for each in decision.checks if each.outcome == "not gated"]
    said = _ground(nearest, decision.wording[nearest.benchmark])
    return [
        f"Every headline is within its margin. The nearest to it is on {said}",
        *slips[: MOST_GROUNDS - 1],
    ]


def _share_of_margin(check: Check) -> float:
    none = check.unit == "ratio"
    return ((check.high or 0) - none) / ((check.margin or 0) - none or 1)


def _ground(check: Check, wording: Mapping[str, str]) -> str:
    estimate = check.estimate
    if estimate is None or estimate.value is None or check.worsening is None or check.margin is None:
        return f"{check.benchmark}: {check.reason}"
    if check.outcome == "cannot tell" and check.high is not None and check.high <= check.margin:
        return f"{check.benchmark}, {check.subject}: {check.reason}"
    value, base = (
        each + "%" * (check.unit == "percent")
        for each in rounded(check.value, check.base, low=check.low, high=check.high)
    )
    if estimate.harm and check.outcome != "worse" and estimate.unit != "ratio":
        (most,) = rounded(check.high, low=check.low, high=check.high)
        reach = f"may {'have grown by' if check.paired else 'be'} up to {amount(check, most)}"
        return f"{check.benchmark}: the gap between the group {estimate.group} and the rest {reach}. {_margin(check)}"
    if estimate.harm:
        said = gap_in_words(estimate, wording)
    else:
        kind, _, part = estimate.group.partition("/")
        key, whom = (
            ((estimate.metric, kind), part)
            if f"{estimate.metric}/{kind}" in wording
            else (estimate.key, estimate.group)
        )
        said = clause(wording, key, value) + f", against {base} before" * check.paired
        said = f"for {whom}, {said}" if whom not in ("", "overall") and whom not in said else said
    moved = f" That is {movement(check, estimate.better)}." * (check.paired or not estimate.harm)
    return f"{check.benchmark}: {said}.{moved} {_margin(check)}"


def _margin(check: Check) -> str:
    more = f" About {check.more_items:,} more items would settle it." if check.more_items else ""
    return f"The margin is {amount(check, f'{check.margin:g}')}.{more}"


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
    deciding = deciding_checks(decision)
    order: list[str] = [*gate.GRAVEST_FIRST, "not gated"]
    main = [check for check in decision.checks if check.counts or check.outcome == "not gated"]
    others = [check for check in decision.checks if not check.counts and check.outcome != "not gated"]
    return sorted(
        main,
        key=lambda check: (
            order.index(check.outcome),
            deciding.index(check) if check in deciding else len(deciding),
        ),
    ), others


def tally(others: list[Check]) -> str:
    counts = ", ".join(f"{count} {name}" for name, count in Counter(each.outcome for each in others).items())
    return f"Other figures, which count only when shown worse: {counts}."
