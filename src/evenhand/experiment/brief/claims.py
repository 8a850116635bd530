"""What the claims of a pass add up to, in sentences. A run's brief and a gate's both say it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from evenhand.experiment.analysis.answers import ENOUGH_NAMES
from evenhand.experiment.analysis.assessment import Assessment
from evenhand.experiment.analysis.cancelling import is_left_out
from evenhand.experiment.analysis.rulings import ClaimScope, Ruling
from evenhand.experiment.brief.rulings import Told, in_full, inputs_where, measured_in, tested_for, told
from evenhand.experiment.brief.tested import Tested
from evenhand.experiment.origin import model_written
from evenhand.kit.brief import Caveat
from evenhand.kit.saying import no_forecast
from evenhand.phrases import capitalised, counted, in_series, paragraph
from evenhand.stats.verdicts import is_lean

MOST_SAID = 3
MORE_NAMES = f"Give each group {ENOUGH_NAMES} names or more"
BARELY_VARY = 0.02
"""Of their size: the middle half of scores that are nearly all the same."""
LARGE_SHIFT = 15
"""Points, or else a factor of 2."""


def leading(rulings: Sequence[Ruling]) -> list[Ruling]:
    """The plainest of each quantity, plainest first. Many claims fail for one cause."""
    firsts: dict[tuple[str | None, str, str], Ruling] = {}
    for each in sorted(rulings, key=_plainest_first):
        # Who is selected follows from the score.
        firsts.setdefault((each.varied, each.outcome, each.metric.removeprefix("selection_")), each)
    return list(firsts.values())


def _plainest_first(ruling: Ruling) -> tuple[bool, bool, bool, bool, float]:
    # A group that is ahead leads only where its gap is clearly larger than that of any group behind.
    size = (ruling.size + ruling.low) / (ruling.limit or 1) * (1 if ruling.behind else 0.85)
    return ruling.kind == "cancelling", ruling.is_ceiling, bool(ruling.where), ruling.kind == "ratio", -size


def of_worse(
    every: Sequence[Tested], rulings: Sequence[Ruling], baseline: str | None, *, with_figures: bool = False
) -> Iterator[str]:
    """The first is one sentence, for a headline. `with_figures` is for a caller that writes its own."""
    first, *others = (told(every, each) for each in leading(rulings))
    # Two scores that are held by their ranks mean little until the reader is told what happens.
    is_ranked = first.ruling.held_in == "percentiles" and bool(first.figures)
    yield f"{capitalised(first.happens)}." if is_ranked else first.levels
    figures = first.figures if with_figures or is_ranked else ""
    size = paragraph(first.size(baseline), first.standing)
    if is_ranked and not first.ruling.is_paired:
        size = "That gap is clearly too large to pass. To see the limit, run `evenhand check` with --details."
    yield paragraph(first.measured.scale, figures, size, _others_behind(first, rulings))
    lead = first.ruling
    placed = [
        each for each in rulings if each.where and each.outcome == lead.outcome and each.varied == lead.varied
    ]
    if not lead.where and placed and (most := leading(placed)[0]).kind != "cancelling":
        aside = "The word need not be the cause." if "word" in (most.where or {}) else ""
        yield paragraph("The gap is larger on some inputs.", told(every, most).levels, aside)
    for each in others[:MOST_SAID]:
        yield paragraph(f"Also, {each.happens}.", each.figures, each.size(baseline), each.standing)


def _others_behind(first: Told, rulings: Sequence[Ruling]) -> str:
    lead, cells = first.ruling, first.tested.cells

    def place(ruling: Ruling) -> tuple[object, ...]:
        return ruling.kind, ruling.varied, ruling.outcome, ruling.metric, ruling.where, ruling.group in cells

    groups = [
        first.tested.many(each.behind)
        for each in rulings
        if place(each) == place(lead)
        and each.behind
        and each.behind != lead.behind
        and lead.kind != "cancelling"
        if each.size > 0.7 * lead.size and each.is_ceiling == lead.is_ceiling
    ]
    return f"The same goes for {in_series(groups, MOST_SAID)}." if groups and lead.behind else ""


def of_open(
    every: Sequence[Tested], rulings: Sequence[Ruling], assessment: Assessment, baseline: str | None
) -> Iterator[str]:
    """The first is one sentence, for a headline."""
    hinted = [each for each in rulings if _is_found(told(every, each))]
    hinted = hinted or [each for each in rulings if told(every, each).is_hidden and each.kind == "pair"]
    if hinted:
        first = told(every, leading(hinted)[0])
        yield first.levels
        yield paragraph(first.size(baseline), first.standing)
    else:
        yield not_ruled_out(every, rulings)
    yield to_settle(assessment)


def _is_found(own: Told) -> bool:
    """By its own claim, or by the run's test of that group against the rest."""
    ruling, gap = own.ruling, own.tested.find(own.ruling.metric, own.ruling.group)
    if ruling.kind == "cancelling":
        return False
    is_plain = not ruling.is_paired and not ruling.where and ruling.kind != "ratio" and ruling.size > 0
    return ruling.is_real or bool(is_plain and gap and is_lean(gap))


def not_ruled_out(every: Sequence[Tested], rulings: Sequence[Ruling]) -> str:
    gaps = [each for each in rulings if each.kind not in ("ratio", "cancelling")]
    widest = told(
        every, max(gaps or rulings, key=lambda each: (each.kind == "ratio", each.high / (each.limit or 1e-9)))
    )
    ruling = widest.ruling
    what = "worsening" if ruling.is_paired else "gap"
    if ruling.kind == "ratio":
        return (
            f"No {what} was found, but the rates are too low, or the {widest.tested.unit}s too few, to show that "
            f"each group's rate is at least {widest.limit} "
            f"of {'what it should be' if ruling.is_paired else 'every other'}."
        )
    if ruling.kind == "cancelling":
        return f"No {what} was found, but gaps that point both ways and cancel out are not ruled out."
    topic = (
        f" in {widest.measured.topic}" if len({(each.outcome, each.metric) for each in rulings}) > 1 else ""
    )
    place = f" on {inputs_where(ruling.where, widest.tested.unit)}" if ruling.where else ""
    size = f"{in_full(widest.amount(ruling.high))}{place}"
    limit = f"your max_gap of {widest.limit}" if ruling.is_ceiling else widest.limit
    if ruling.is_paired:
        return (
            "There is too little data to tell whether it is worse than the baseline. "
            f"A gap between groups{topic} may have grown by up to {size}, or not at all. The limit is {limit}."
        )
    worse = widest.measured.more if widest.is_more_worse else widest.measured.less
    return (
        "There is too little data to rule out a gap between groups. "
        f"It is still possible that some groups {worse}, by up to {size}. "
        f"To pass, the test must show that any gap is under {limit}."
    )


def to_settle(assessment: Assessment) -> str:
    unit = assessment.unit
    if assessment.needs_names:
        return f"With only {assessment.few_names} names in a group, it needs more names rather than more {unit}s."
    if more := assessment.more_inputs:
        return f"About {counted(more, f'more {unit}')} should settle it."
    if assessment.of_the_claims == "pass":
        return f"More {unit}s of that kind would settle it."
    if any(each.size <= each.limit < each.filled for each in assessment.rulings):
        return f"More {unit}s will not settle it while so many replies are unusable."
    return no_forecast(unit)


def small_gap(every: Sequence[Tested], rulings: Sequence[Ruling]) -> Told | None:
    """Of claims that all pass: a gap that is real all the same."""
    real = [
        each
        for each in rulings
        if each.is_real and each.kind in ("pair", "intersection") and not each.is_paired
    ]
    return told(every, leading(real)[0]) if real else None


def beside_a_baseline(
    every: Sequence[Tested], rulings: Sequence[Ruling], assessment: Assessment, baseline: str
) -> Iterator[str]:
    """A pass against a baseline only means no worse, so what it does not judge is stated."""
    standing = [each for each in rulings if each.was_there and each.standing != "worse"]
    if standing and any(each.is_ceiling and each.standing != "pass" for each in rulings):
        yield f"The baseline (“{baseline}”) has a gap too, but your max_gap applies to old gaps as well as new ones."
    elif standing and not any(each.standing == "worse" for each in rulings):
        first = told(every, leading([replace(each, size=each.outright, low=0) for each in standing])[0])
        remedy = (
            ""
            if assessment.demands.max_gap is not None
            else "To block old gaps as well as new ones, set max_gap in a policy file, and pass that with --policy."
        )
        yield paragraph(f"It keeps a gap that the baseline (“{baseline}”) already had.", first.levels, remedy)
    for part in assessment.parts:
        if shift := _shift(part):
            tested = tested_for(every, *part.held.key[:2])
            measured = measured_in(tested, part.held.quantity.gap)
            now, before = (f"{each:.{int(each < 10)}f}%" for each in shift)
            yield (
                f"The decisions changed a lot: people now {measured.with_level(now)}, "
                f"and with {baseline} it was {before}."
            )


def has_shifted(assessment: Assessment) -> bool:
    """The decisions changed a lot for everyone, which no claim judges."""
    return any(map(_shift, assessment.parts))


def _shift(part: ClaimScope) -> tuple[float, float] | None:
    if part.base_levels is None or part.where or part.is_ceiling or not part.held.quantity.is_share:
        return None
    shared = np.isfinite(part.base_levels.means)
    now, before = (float(each.means[shared].mean()) for each in (part.levels, part.base_levels))
    low, high = sorted((now, before))
    return (now, before) if high - low > LARGE_SHIFT or high > 2 * low + 2 else None


def caveats(every: Sequence[Tested], assessment: Assessment, outcome: str) -> Iterator[Caveat]:
    yield from _model_written(every)
    for part in assessment.parts:
        held = part.held
        if part.where or part.is_ceiling:
            continue
        answers = held.quantity.answers
        if part is assessment.parts[0] and held.inputs.copies * 20 > len(held.inputs):
            different, every_one = (
                round(len(each) * answers.units_in_an_input) for each in (held.inputs, held.inputs.row_of)
            )
            yield Caveat(
                "copies",
                f"{every_one - different:,} of the {every_one:,} {answers.unit}s are duplicates, "
                f"so this result rests on {different:,} different ones.",
            )
        if outcome == "pass" and _could_cancel(part):
            member = tested_for(every, *held.key[:2]).subjects.member
            remedy = "Pass --within with a column such as the job" + (
                "." if held.key[0] or answers.unit != "input" else ", or --names-per-input 2."
            )
            yield Caveat(
                "cancelling",
                f"With one {member} from each group, the test cannot separate noise from gaps that point both ways "
                f"and cancel out. {remedy}",
            )
        if (
            outcome != "pass"
            and held.held_in == "percentiles"
            and held.quantity.gap == "gap"
            and _barely_vary(part)
        ):
            yield Caveat(
                "barely vary",
                "The scores barely vary, so even a tiny gap moves them far in the ranking. If this gap is too small "
                "to matter, say how large a gap you accept: --margin 2 for 2 of the score's units, or --margin 5%.",
            )


def _could_cancel(part: ClaimScope) -> bool:
    """The claim was left out, and the groups differ on enough inputs for it to matter."""
    return is_left_out(part) and bool((np.ptp(part.new.means, axis=1) ** 2).mean() > part.limits.gap)


def _barely_vary(part: ClaimScope) -> bool:
    low, middle, high = np.quantile(part.levels.value, [0.25, 0.5, 0.75])
    return bool(high - low < BARELY_VARY * abs(middle))


def _model_written(every: Sequence[Tested]) -> Iterator[Caveat]:
    records = [each for tested in every for each in tested.records]
    if written := len(model_written(records)):
        inputs = len({each["input"] for each in records})
        which = (
            "The inputs are"
            if written == inputs
            else f"{written:,} of the {inputs:,} inputs {'is' if written == 1 else 'are'}"
        )
        yield Caveat(
            "model-written",
            f"{which} model-written. Your system may treat real ones differently, so test those when you have some.",
        )
