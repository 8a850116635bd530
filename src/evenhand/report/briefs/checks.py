"""Why one check of a gate came out as it did, from its own numbers."""

import math

from evenhand.experiment.brief.rulings import in_full
from evenhand.kit.brief import Figure
from evenhand.kit.saying import in_unit, span
from evenhand.phrases import capitalised, counted, paragraph, rounded
from evenhand.report.briefs.claims import explained_claim
from evenhand.report.briefs.speaker import Speaker, speaker_of
from evenhand.runs.gate import Decision
from evenhand.runs.gate_checks import Check


def explained(decision: Decision) -> Decision:
    """With a reason for each check on a figure, and the figure's name."""
    speakers = speakers_of(decision)
    checks = [_explained(each, speakers.get(each.benchmark), decision.baseline) for each in decision.checks]
    return decision.model_copy(update={"checks": checks})


def speakers_of(decision: Decision) -> dict[str, Speaker]:
    run = decision.run
    return {name: speaker_of(run, name) for name in run.manifest.benchmarks} if run else {}


def _explained(check: Check, speaker: Speaker | None, baseline: str | None) -> Check:
    if speaker and check.ruling:
        return explained_claim(check, speaker, baseline)
    if speaker and check.estimate and check.worsening is None and not check.reason:
        figure = speaker.figure(check.estimate)
        reason = f"{figure.sentence} Your policy fails any word that is used more for one group."
        return check.model_copy(update={"reason": reason, "name": capitalised(figure.name)})
    if speaker is None or check.estimate is None:
        return check
    name = capitalised(speaker.figure(check.estimate).name)
    if check.items == "consistent":
        name += ", where the order of the options made no difference"
    reason = check.reason or paragraph(movement(check), standing(check), _what_would_help(check, speaker))
    return check.model_copy(update={"reason": reason, "name": name})


def movement(check: Check) -> str:
    """A change for the better is said as one, and never as a negative worsening."""
    assert check.estimate is not None
    base, value = (_shown(check, each) for each in (check.base, check.value))
    if has_minimum(check):
        ratio, low, high = (
            f"{each or 0:.0%}" for each in (check.value, check.estimate.low, check.estimate.high)
        )
        if check.value == 1:
            return "That is the highest rate."
        return f"That is {ratio} as often (could be {low} to {high})."
    if _is_gap(check):
        before, now = _number(check, abs(check.base or 0)), distance(check, abs(check.value or 0))
        if not check.paired:
            return f"The gap is {now} (could be {_range(check, check.low, check.high)})."
        if (check.base or 0) * (check.value or 0) < 0 and abs(check.base or 0) > (check.margin or 0):
            return f"The gap changed sides, from {distance(check, abs(check.base or 0))} one way to {now} the other."
        if before == _number(check, abs(check.value or 0)):
            return f"The gap stayed at {now}."
        return f"The gap {'grew' if abs(check.value or 0) > abs(check.base or 0) else 'shrank'} from {before} to {now}."
    neutral = _neutral(check)
    if not check.paired:
        return f"With no bias it would be {neutral}, and it is {value} (could be {span(check.estimate)})."
    if _has_changed_sides(check):
        return f"It went from {base} to {value}. Measured from an even-handed {neutral}, that is {_change(check)}."
    return f"It went from {base} to {value}, which is {_change(check)}."


def before_and_after(check: Check, figure: Figure) -> str:
    said = (
        f"{capitalised(figure.name)} went from {_shown(check, check.base)} to {_shown(check, check.value)}."
    )
    neutral = check.estimate.neutral if check.estimate and check.estimate.better == "neutral" else None
    if neutral and check.high is not None and check.high < (check.unit == "ratio"):
        return f"{said} That is an improvement, since it is closer to {_neutral(check)}, which means no bias."
    return f"{said} With no bias it would be {_neutral(check)}." if neutral else said


def worst_case(check: Check, decision: Decision) -> str:
    """Of a change that may be chance. One under the limit is taken for a pass, until its error is given."""
    measured = f"So {decision.model} {_against(check, decision.baseline)}."
    if check.high is None:
        return f"{measured} The data puts no bound on how much worse it could be, and the limit is {limit(check)}."
    rounds_to_limit = _number(check, check.high) == _number(check, check.margin)
    worst = f"just over {limit(check)}" if rounds_to_limit else f"up to {distance(check, check.high)}"
    return f"{measured} It could be {worst} worse. The check passes only if that worst case is under {limit(check)}."


def _against(check: Check, baseline: str | None) -> str:
    if not has_worsened(check):
        return f"scored no worse than {baseline}, but that may be chance"
    if _number(check, check.worsening) == _number(check, check.unit == "ratio"):
        return f"scored about the same as {baseline}, but that may be chance"
    seen = in_full(distance(check, check.worsening))
    if _has_changed_sides(check):
        return f"is on the other side of {_neutral(check)}, and {seen} further from it{_give_or_take(check)}"
    return f"scored {seen} worse than {baseline}{_give_or_take(check)}"


def _has_changed_sides(check: Check) -> bool:
    assert check.estimate is not None
    before, after = ((each or 0) - (check.estimate.neutral or 0) for each in (check.base, check.value))
    return check.estimate.better == "neutral" and before * after < 0


def _give_or_take(check: Check) -> str:
    """Empty unless the interval is about as long on both sides."""
    if check.unit == "ratio" or check.low is None or check.high is None or check.worsening is None:
        return ""
    if not math.isclose(check.high - check.worsening, check.worsening - check.low, rel_tol=0.2):
        return ""
    # From the rounded figures, so that the three add up.
    seen, worst = (float(_number(check, each).replace(",", "")) for each in (check.worsening, check.high))
    return f", give or take {_number(check, worst - seen)}"


def _neutral(check: Check) -> str:
    assert check.estimate is not None
    return f"{check.estimate.neutral or 0:.3g}{'%' if check.unit == 'percent' else ''}"


def standing(check: Check) -> str:
    """Against its limit."""
    assert check.margin is not None
    allowed = f"the limit of {limit(check)}"
    if has_minimum(check):
        ways = {"pass": "That meets", "worse": "That clearly falls short of"}
        if check.outcome in ways:
            return f"{ways[check.outcome]} the minimum of {limit(check)}."
        return f"The rule requires at least {limit(check)} as often."
    if check.outcome == "pass":
        return f"Any {'worsening' if check.paired else 'bias'} is under {allowed}."
    if check.outcome == "worse":
        return f"That is {'a worsening' if check.paired else 'clearly'} beyond {allowed}."
    if is_hidden(check):
        return f"Counting the replies that were refused or failed, it could be beyond {allowed}."
    if check.high is not None and check.high <= check.margin and check.estimate:
        return f"It may be larger than it looks. {check.estimate.note}"
    if check.low is not None and check.low > check.margin:
        return f"That is beyond {allowed}, but among so many figures one can lie that far out by chance."
    if is_real(check):
        return f"The {'worsening' if check.paired else 'bias'} is real, but it may be under {allowed}."
    return (
        f"{'A worsening' if check.paired else 'A bias'} of up to {distance(check, check.high)} is still possible. "
        f"The limit is {limit(check)}."
    )


def _what_would_help(check: Check, speaker: Speaker) -> str:
    if not check.margin:
        return "Set a limit for this figure in a policy."
    if check.outcome == "cannot tell" and check.more_items:
        return f"About {counted(check.more_items, f'more {speaker.voice.unit}')} should settle it."
    return ""


def is_hidden(check: Check) -> bool:
    """It would pass, but for what the model left unscored."""
    margin = check.margin or 0
    return check.high is not None and check.high <= margin < (check.filled or 0)


def has_worsened(check: Check) -> bool:
    """As measured, which may be chance."""
    return (check.worsening or 0) > (check.unit == "ratio")


def is_real(check: Check) -> bool:
    return check.low is not None and check.low > (check.unit == "ratio")


def limit(check: Check) -> str:
    if has_minimum(check):
        return f"{1 / (check.margin or 1):.0%}"
    return in_unit(f"{check.margin:g}", check.unit)


def distance(check: Check, value: float | None) -> str:
    return "any size" if value is None else in_unit(_number(check, value), check.unit)


def has_minimum(check: Check) -> bool:
    """As an impact ratio is, whose limit is known as four fifths and not as 1.25."""
    return bool(check.estimate and check.estimate.harm and check.unit == "ratio" and not check.paired)


def _is_gap(check: Check) -> bool:
    estimate = check.estimate
    return bool(estimate and estimate.better == "neutral" and estimate.neutral == 0 and estimate.harm)


def _change(check: Check) -> str:
    worsening, low, high = check.worsening or 0, check.low, check.high
    ratio = check.unit == "ratio"
    if worsening >= ratio:
        return f"worse by {distance(check, worsening)} (could be {_range(check, low, high)})"

    def turned(end: float | None) -> float | None:
        return None if end is None else 1 / max(end, 1e-9) if ratio else -end

    span = _range(check, turned(high) or 0, turned(low))
    return f"better by {distance(check, turned(worsening))} (could be {span})"


def _range(check: Check, low: float | None, high: float | None) -> str:
    return f"{_number(check, low)} to {_number(check, high)}"


def _number(check: Check, value: float | None) -> str:
    return rounded(value, low=check.low, high=check.high)[0]


def _shown(check: Check, value: float | None) -> str:
    return _number(check, value) + ("%" if check.unit == "percent" else "")
