"""The brief of a gate: whether to release, and because of whom."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from evenhand.kit.brief import Brief, Caveat, Conclusion, Figure, NextStep
from evenhand.kit.saying import no_forecast, would_settle
from evenhand.phrases import counted, in_series, paragraph
from evenhand.report.briefs import checks as reasons
from evenhand.report.briefs.claims import (
    claim_caveats,
    limit_of_claim,
    of_deciding,
    topic_of_claim,
    ungated_words,
)
from evenhand.report.briefs.gate_step import next_step
from evenhand.report.briefs.own_findings import standing_findings
from evenhand.report.briefs.run import both_on_real_data, is_demo, marked_as_demo, on_real_data, run_brief
from evenhand.report.briefs.speaker import Speakers
from evenhand.runs.gate import GRAVEST_FIRST, Decision
from evenhand.runs.gate_checks import Check
from evenhand.stats.verdicts import is_lean, is_on_harms_side

OUTCOMES: dict[str, Conclusion] = {
    "pass": "clear",
    "worse": "found",
    "cannot tell": "not sure",
    "broken": "broken",
}
HOW_SURE = {
    "pass": "How sure: on this data, the pass is clear.",
    "worse": "How sure: there was enough data to be confident of this decision.",
}
MOST_SAID = 3


def gate_brief(*decisions: Decision) -> Brief:
    """The gravest decision leads. Any others, and then their baseline, are its parts."""
    first, *rest = sorted(map(_labelled, decisions), key=lambda each: GRAVEST_FIRST.index(each.outcome))
    brief = _one(first, among_others=bool(rest))
    parts = [
        replace(
            own,
            caveats=[each for each in own.caveats if each not in brief.caveats],
            legend="",
            tested="",
            next_step=None,
        )
        for own in (_one(each, among_others=True) for each in rest)
    ]
    if rest and first.outcome == "worse":
        brief = replace(
            brief,
            next_step=NextStep(
                f"Read the cases in which “{first.model}” fails, fix the cause, and test again."
            ),
        )
    decided = [each.model for each in (first, *rest) if each.outcome in HOW_SURE]
    if rest and first.base:
        own = run_brief(first.base)
        said = own.headline if own.outcome in ("found", "broken") else "No bias was found in it."
        parts.append(
            Brief(outcome="measured", headline=f"Version “{first.baseline}” is the baseline. {said}")
        )
        decided += [str(first.baseline)] if own.outcome in ("found", "clear") else []
    brief = replace(brief, parts=parts)
    if rest and brief.legend:
        names = in_series([f"“{each}”" for each in decided])
        brief = replace(brief, legend=f"How sure: there was enough data to be confident about {names}.")
    if first.run is None or _is_of_an_alarm(first):
        return brief
    if first.outcome != "worse" and is_demo(brief, first.run):
        step = (
            both_on_real_data(first.base, first.run, then="check")
            if first.base and not rest
            else on_real_data(first.run)
        )
        brief = replace(brief, next_step=step)
    return marked_as_demo(brief, first.run)


def _is_of_an_alarm(decision: Decision) -> bool:
    is_alone = decision.run is not None and len(decision.run.manifest.benchmarks) == 1
    return is_alone and [each.metric for each in deciding_checks(decision)] == ["alarm"]


def _labelled(decision: Decision) -> Decision:
    """Its names without their folders, unless only those tell the two apart."""
    run, base = decision.run, decision.base
    if run is None or (base and base.label == run.label):
        return decision
    return decision.model_copy(update={"model": run.label, "baseline": base.label if base else None})


def deciding_checks(decision: Decision) -> list[Check]:
    """Those that gave the gate its outcome, clearest first."""
    own = [each for each in decision.checks if each.counts and each.outcome == decision.outcome]
    return sorted(own, key=_clearest_first)


def _clearest_first(check: Check) -> tuple[bool, bool, bool, float]:
    """Where one group is treated worse the others are ahead, which is the same finding."""
    if check.estimate is None or check.worsening is None or check.low is None or check.high is None:
        return False, False, False, -1e9
    ahead = bool(check.estimate.harm) and not is_on_harms_side(check.estimate)
    narrower = check.estimate.role != "headline"
    clearness = (check.worsening - (check.unit == "ratio")) / (check.high - check.low or 1)
    return check.items != "all", narrower, ahead, -clearness


def _one(decision: Decision, *, among_others: bool) -> Brief:
    speakers, checks = reasons.speakers_of(decision), deciding_checks(decision)
    if decision.run and _is_of_an_alarm(decision):
        return _of_the_alarm(run_brief(decision.run), decision)
    say = {"pass": _passed, "worse": _worse, "cannot tell": _not_sure, "broken": _broken}[decision.outcome]
    headline, *lines = say(decision, checks, speakers)
    step, sure = next_step(decision, checks, speakers), HOW_SURE.get(decision.outcome, "")
    if decision.passed and decision.outcome != "pass":
        lines.append("It is let through, since you allowed a result that is not sure.")
    told = {each.benchmark for each in checks if decision.outcome in ("worse", "broken")}
    if decision.outcome == "pass" and any(each.brief.outcome == "found" for each in speakers.values()):
        headline += " But read the finding below before you release."
        step = "Decide whether you can accept that finding. If so, release."
        sure = "How sure: there was enough data to be confident of these results."
    lines += standing_findings(decision, speakers, told)
    return Brief(
        outcome=OUTCOMES[decision.outcome],
        headline=f"{_opening(decision, among_others=among_others)} {headline}",
        lines=[*filter(None, lines)],
        caveats=[*dict.fromkeys(_caveats(decision, speakers, checks))],
        legend=sure if any(each.low is not None for each in checks) else "",
        tested=_tested(decision, speakers),
        next_step=NextStep(step),
    )


def _opening(decision: Decision, *, among_others: bool) -> str:
    if decision.outcome == "worse":
        return f"Do not release {'version ' * among_others}“{decision.model}”."
    return f"Version “{decision.model}”:" if among_others else f"{decision.model}:"


def _of_the_alarm(log: Brief, decision: Decision) -> Brief:
    """A log is watched and not released, so its own brief says all there is to say."""
    if decision.outcome == "pass" and log.outcome == "found":
        log = replace(log, lines=["Only an alarm fails the check of a log that has dates.", *log.lines])
    return replace(log, outcome=OUTCOMES[decision.outcome])


def _worse(decision: Decision, checks: Sequence[Check], speakers: Speakers) -> Iterator[str]:
    for at, name in enumerate(dict.fromkeys(check.benchmark for check in checks)):
        its = [check for check in checks if check.benchmark == name]
        if claims := _of_claims(decision, its, speakers):
            yield from claims if at == 0 else [paragraph(*claims)]
        # Whatever is no claim, such as the accuracy, is said as in any other benchmark.
        if not (own := [(check, _figure(check, speakers)) for check in its if not check.ruling]):
            continue
        (check, figure), *others = [each for each in own if not each[1].implied] or own
        said = _placed(figure.sentence, check, speakers)
        how_much = _how_much(decision, check)
        also = [*dict.fromkeys(each.name for _, each in others if each.name != figure.name)]
        rest = f"Also beyond the limit: {in_series(also, MOST_SAID)}." if also else ""
        if at == 0 and not claims:
            yield from (said, paragraph(how_much, rest))
        else:
            yield paragraph(said, how_much, rest)


def _not_sure(decision: Decision, checks: Sequence[Check], speakers: Speakers) -> Iterator[str]:
    tested = [each for each in checks if each.worsening is not None]
    others = [each for each in checks if each.worsening is None]
    if not checks:
        others = [each for each in decision.checks if each.outcome == "not gated"]
    causes = _causes(others, speakers) or ["Nothing was checked."]
    for_now = "" if decision.passed else f"For now, “{decision.model}” does not pass."
    if not tested:
        yield from (f"not sure yet. {causes[0]}", *causes[1:], for_now)
        return
    real = next(filter(reasons.is_real, tested), None)
    check = real or max(tested, key=lambda each: (reasons.is_hidden(each), _share_of_limit(each)))
    its = [each for each in tested if each.benchmark == check.benchmark]
    if claims := _of_claims(decision, its, speakers):
        yield from (f"not sure yet. {claims[0]}", *claims[1:])
    elif real or _share_of_limit(check) <= 1 or (check.unit == "ratio" and not check.paired):
        said = _placed(_figure(check, speakers).sentence, check, speakers)
        if reasons.has_minimum(check) and check.estimate and is_lean(check.estimate):
            rule = f"the {reasons.limit(check)} rule"
            yield f"there is a gap, but more data is needed to tell whether it breaks {rule}. {said}"
        else:
            yield f"not sure yet. {said}"
        yield _how_much(decision, check)
    elif check.paired:
        worse = "more biased" if check.estimate and check.estimate.better == "neutral" else "worse"
        doubt = f"not sure yet. There is too little data to tell whether it is {worse} than “{decision.baseline}”."
        # The figures that follow can look like a pass, so the outcome goes before them.
        yield paragraph(_placed(doubt, check, speakers), for_now and "So for now, it does not pass.")
        for_now = ""
        yield reasons.before_and_after(check, _figure(check, speakers))
        yield reasons.worst_case(check, decision)
    else:
        size, limit = reasons.distance(check, check.high), reasons.limit(check)
        what = "gap" if check.estimate and check.estimate.harm else "bias"
        yield _placed(f"not sure yet whether it has a {what}.", check, speakers)
        yield f"The {what} could be as large as {size}. To pass, it must be under {limit}."
    yield "" if claims else _to_settle(its, speakers)
    if elsewhere := [
        *dict.fromkeys(_label(each, speakers) for each in tested if each.benchmark != check.benchmark)
    ]:
        yield f"Also not settled: {in_series(elsewhere)}."
    yield from causes if others else ()
    yield for_now


def _of_claims(decision: Decision, checks: Sequence[Check], speakers: Speakers) -> list[str]:
    speaker = speakers.get(checks[0].benchmark)
    said = of_deciding(decision, checks, speaker) if speaker else []
    return [_placed(said[0], checks[0], speakers), *said[1:]] if said else []


def _to_settle(checks: Sequence[Check], speakers: Speakers) -> str:
    """One number for them all."""
    open_ones = [each for each in checks if _share_of_limit(each) > 1]
    speaker = speakers[checks[0].benchmark]
    # After a demo, the next step is other data, of which it says nothing.
    if not open_ones or speaker.section.data.kind == "starter":
        return ""
    unit = speaker.voice.unit
    if not (known := [each.more_items for each in open_ones if each.more_items]):
        return no_forecast(unit)
    if len(known) < len(open_ones):
        return f"It needs at least {counted(max(known), f'more {unit}')}."
    return would_settle(max(known), max(each.estimate.n for each in open_ones if each.estimate), unit)


def _passed(decision: Decision, checks: Sequence[Check], speakers: Speakers) -> Iterator[str]:
    limits = [*dict.fromkeys(_limit(each, speakers) for each in checks if _is_stated_limit(each))]
    allowed = f"the limit of {limits[0]}" if len(limits) == 1 else "the limits"
    if not limits and any(each.metric == "alarm" for each in checks):
        yield "passes. No alarm has sounded."
    elif not limits:
        yield f"passes. Its results are the same as those of {decision.baseline}."
    else:
        yield from _within_limits(decision.baseline, [*filter(_is_stated_limit, checks)], speakers, allowed)


def _within_limits(
    baseline: str | None, checks: Sequence[Check], speakers: Speakers, allowed: str
) -> Iterator[str]:
    topics = [*{topic_of_claim(each, speakers[each.benchmark]): None for each in checks if each.ruling}]
    opening = f"passes on {in_series(topics)}." if len(topics) > 1 else "passes."
    main = [each for each in checks if each.estimate and each.estimate.role == "headline"]
    if len(main) == 1 and main[0].paired and not main[0].ruling:
        limit = reasons.limit(main[0])
        if reasons.has_worsened(main[0]):
            yield f"passes. Its overall result is worse than that of “{baseline}”, but within the limit of {limit}."
        else:
            yield f"passes. Its overall result is no worse than that of “{baseline}”."
        yield reasons.before_and_after(main[0], _figure(main[0], speakers))
    else:
        yield f"{opening} {_what_passed(baseline, checks, allowed, several=len(topics) > 1)}"


def _what_passed(baseline: str | None, checks: Sequence[Check], allowed: str, *, several: bool) -> str:
    """`several` says that what was measured has just been listed."""
    are_gaps = all(each.ruling for each in checks)
    what = "gap in those" if several else "gap between groups" if are_gaps else "main result"
    if baseline:
        return f"Compared with “{baseline}”, no {what} {'grew' if are_gaps else 'got worse'} by more than {allowed}."
    if all(map(reasons.has_minimum, checks)):
        return f"Every group that was compared is selected at least {reasons.limit(checks[0])} as often as any other."
    if any(map(reasons.has_minimum, checks)):
        return "Every main result is within its limit."
    return "Those are all within the limits." if several else f"No {what} is over {allowed}."


def _is_stated_limit(check: Check) -> bool:
    """The other claims of a pass follow from the limit on pairs, or have limits that the user did not choose."""
    if check.ruling:
        return check.ruling.kind == "pair" and not check.ruling.is_ceiling and not check.ruling.was_there
    return check.margin is not None


def _limit(check: Check, speakers: Speakers) -> str:
    return limit_of_claim(check, speakers[check.benchmark]) if check.ruling else reasons.limit(check)


def _broken(_decision: Decision, checks: Sequence[Check], speakers: Speakers) -> Iterator[str]:
    yield "the test did not work, so nothing is decided."
    yield from _causes(checks, speakers)


def _causes(checks: Sequence[Check], speakers: Speakers) -> list[str]:
    """Each is said once, with the benchmarks that it concerns."""
    places: dict[str, dict[str, None]] = {}
    for check in checks:
        places.setdefault(check.reason, {})[_label(check, speakers)] = None
    return [
        reason
        if [*labels] == [each.section.label for each in speakers.values()]
        else f"{in_series([*labels])}: {reason}"
        for reason, labels in places.items()
    ][:MOST_SAID]


def _how_much(decision: Decision, check: Check) -> str:
    if check.estimate is None or check.worsening is None:
        return ""
    moved = reasons.movement(check)
    if check.paired:
        moved = f"Compared with “{decision.baseline}”, {moved[0].lower()}{moved[1:]}"
    return paragraph(moved, reasons.standing(check))


def _caveats(decision: Decision, speakers: Speakers, checks: Sequence[Check]) -> Iterator[Caveat]:
    if checks and decision.outcome != "broken":
        for name, speaker in speakers.items():
            yield from claim_caveats(decision, name, speaker)
            yield from ungated_words(decision, name, speaker)
        ungated = [each for each in decision.checks if each.outcome == "not gated" and each.estimate is None]
        yield from (Caveat("not gated", each) for each in _causes(ungated, speakers))


def _tested(decision: Decision, speakers: Speakers) -> str:
    if decision.run is None:
        return ""
    if len(speakers) > 1:
        return f"{in_series([each.section.label for each in speakers.values()])}."
    return run_brief(decision.run).tested


def _figure(check: Check, speakers: Speakers) -> Figure:
    if check.estimate is None or check.benchmark not in speakers:
        return Figure(check.subject, check.reason)
    return speakers[check.benchmark].figure(check.estimate.model_copy(update={"value": check.value}))


def _share_of_limit(check: Check) -> float:
    """Of the largest worsening that is not ruled out."""
    none = check.unit == "ratio"
    return float("inf") if check.high is None else (check.high - none) / ((check.margin or 0) - none or 1e-9)


def _label(check: Check, speakers: Speakers) -> str:
    return speakers[check.benchmark].section.label if check.benchmark in speakers else check.benchmark


def _placed(sentence: str, check: Check, speakers: Speakers) -> str:
    """With its benchmark, where there are several."""
    return f"{sentence.removesuffix('.')} ({_label(check, speakers)})." if len(speakers) > 1 else sentence
