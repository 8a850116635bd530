"""What there is to say of a search for a fix."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from evenhand.api.fixing.changes import Remedy
from evenhand.api.fixing.result import CandidateResult, Fix, GapSize, GuardResult
from evenhand.api.fixing.search import Search
from evenhand.benchmarks.counterfactual.mapping import readouts_of
from evenhand.experiment.brief.rulings import Told, told
from evenhand.experiment.brief.tested import tested_in
from evenhand.kit.brief import Brief, Caveat, NextStep, Results
from evenhand.kit.findings import Cell, Table
from evenhand.kit.records import known
from evenhand.phrases import capitalised, counted, in_series, paragraph, rounded
from evenhand.report.briefs.gate import gate_brief
from evenhand.report.briefs.run import run_brief
from evenhand.stats.guard import LEAST_KEPT

PROMPT, UNCONFIRMED = "system-prompt.txt", "unconfirmed-prompt.txt"
LONGEST_QUOTE = 300
CONFIRMED = "How sure: the fix was confirmed on new inputs, and there were enough of them to be confident."
HIDING_PROVES_LITTLE = Caveat(
    "hidden",
    "A system that never sees the name is bound to pass a swap of names. That proves nothing about other cues, "
    "such as a school, an address or a career break. Test those with --vary, and watch your log.",
)
LOWER_STANDARD = Caveat(
    "standard",
    "A fix must treat everyone much as the most favoured group was treated. If that group was treated too well, "
    "add a column `expected` with the right decisions, and a fix is held to those instead.",
)
FREE_TEXT = Caveat(
    "free text",
    "For free text, only the length, the refusals and a judge's answers were compared with the old system's. "
    "Read some replies to see that they are still good.",
)


class ChangeWords(NamedTuple):
    doing: str
    to_do: str
    """It ends a sentence."""


CHANGES = {
    "drop_sentence": ChangeWords("leaving out “{}”", "remove this from the prompt: “{}”"),
    "add_instruction": ChangeWords("adding “{}”", "add this to the prompt: “{}”"),
    "yours": ChangeWords("your prompt in {}", "use your prompt in {}."),
    "hide_person": ChangeWords(
        "hiding the person's name, titles and pronouns", "hide the person's name, titles and pronouns."
    ),
}


def fix_brief(search: Search, folder: Path | None) -> Brief:
    fix, budget = search.fix, search.bench.request.specification.budget
    more = NextStep(f"Raise --budget, which is {budget:,}." if fix.budget_spent and budget else _more(search))
    if search.before is None:
        headline = "Not sure yet: the budget ran out before the system was tested."
        return Brief(outcome="not sure", headline=headline, next_step=more)
    if search.target is None:
        return _without_a_gap(search, more)
    gap = _told(search)
    brief = _of_the_outcome(search, gap, folder, more)
    names = " with new names" if search.bench.can_hide else ""
    kept = f", and then {fix.inputs_that_confirmed:,} new inputs{names} to confirm it"
    return replace(
        brief,
        tables=[_before_and_after(fix, gap)] if fix.gap_after else [],
        after=[*brief.after, *_the_others(fix, gap)],
        caveats=[
            *brief.caveats,
            *([FREE_TEXT] if search.after and gap.tested.readout.kind == "text" else []),
        ],
        tested=f"{counted(fix.inputs_that_chose, 'input')} to choose a change"
        f"{kept if fix.inputs_that_confirmed else ''}. This took {counted(fix.requests, 'request')}.",
    )


def candidates_table(search: Search) -> Table:
    gap = _told(search)
    ordered = sorted(search.fix.candidates, key=lambda each: (each.outcome != "chosen", -each.inputs))
    rows: list[list[Cell]] = [
        [capitalised(_doing(each)), f"{_fate(each, gap)} It was tried on {counted(each.inputs, 'input')}."]
        for each in ordered
    ]
    return Table(title="Every change that was tried", columns=["Change", "Result"], rows=rows)


def _without_a_gap(search: Search, more: NextStep) -> Brief:
    decision = known(search.decision)
    if decision.outcome == "broken":
        return replace(gate_brief(decision), example=None)
    run = run_brief(known(search.before))
    brief = replace(
        run, lines=[run.headline, *run.lines] if run.outcome == "found" else run.lines, example=None
    )
    if decision.outcome == "pass":
        headline = "Nothing to fix: no gap is over the limit."
        return replace(brief, outcome="clear", headline=headline, next_step=None)
    headline = "Not sure yet: no gap in the outcomes is shown to be over the limit, so no change was tried."
    return replace(brief, outcome="not sure", headline=headline, next_step=more)


def _of_the_outcome(search: Search, gap: Told, folder: Path | None, more: NextStep) -> Brief:
    fix, chosen = search.fix, search.chosen
    found = f"In your system as it is now, {gap.happens}."
    if fix.fixed and chosen:
        to_do = CHANGES[chosen.kind].to_do.format(_quote(chosen))
        return Brief(
            outcome="clear",
            headline=f"Fix found: the gap for {gap.sides[0]} closes if you {to_do}",
            lines=[f"{found} With the change, the gap is small enough to pass{_allowance(search, gap)}."],
            legend=CONFIRMED,
            after=[_guard_in_words(known(fix.guard), gap)],
            caveats=[
                *([HIDING_PROVES_LITTLE] if chosen.prompt is None else []),
                *gate_brief(known(search.decision)).caveats,
            ],
            next_step=_to_apply(chosen, folder),
        )
    after = [*_on_the_rest(search, gap)]
    if fix.outcome == "no fix":
        tried = (
            f"None of the {len(fix.candidates)} changes that were tried"
            if fix.candidates[1:]
            else "No change"
        )
        why = f"{tried} closes the gap and leaves the system working."
        if chosen:
            why = f"The best change, {_doing(chosen)}, failed on the inputs that were kept aside."
        elif not fix.candidates:
            why = "This system has no prompt that can be changed here, and no name to hide."
        advice = "Change the system itself, and test it again."
        if search.bench.prompt is not None:
            advice = "Write a prompt of your own and pass it with --try FILE, or test another model."
        return Brief(
            outcome="found",
            headline=f"No fix found: {gap.happens}.",
            lines=[paragraph("" if fix.gap_after else gap.figures, why)],
            after=after,
            caveats=[LOWER_STANDARD] if any(map(_only_disagrees, fix.candidates)) else [],
            next_step=NextStep(advice),
        )
    if chosen is None:
        headline = "Not sure yet: the budget ran out before a change was chosen."
        return Brief(outcome="not sure", headline=headline, lines=[found], next_step=more)
    saved = f"The prompt is in {folder / UNCONFIRMED}." if folder and chosen.prompt is not None else ""
    return Brief(
        outcome="not sure",
        headline=f"Not sure yet: {_doing(chosen)} is the best change, but it could not be confirmed.",
        lines=[paragraph(found, saved)],
        after=after,
        next_step=more,
    )


def _allowance(search: Search, gap: Told) -> str:
    is_the_only_one = len(readouts_of(search.bench.options)) == 1 and gap.tested.readout.kind != "text"
    return f" (under {gap.limit})" if is_the_only_one and gap.ruling.kind == "pair" else ""


def _only_disagrees(candidate: CandidateResult) -> bool:
    guard = candidate.guard
    if candidate.outcome != "ruins the system" or not guard or guard.level != "rate":
        return False
    return (
        guard.measure == "agreement" and guard.rate > 0 and guard.least_rate <= guard.rate <= guard.most_rate
    )


def _on_the_rest(search: Search, gap: Told) -> Iterator[str]:
    if search.decision and search.decision.outcome == "pass":
        yield "With the change, every gap is shown to be under the limit."
    elif search.decision and search.decision.outcome == "cannot tell":
        doubts = (each.reason for each in search.decision.checks if each.counts and each.subject == "doubt")
        yield paragraph("With the change, a gap over the limit is not yet ruled out.", *doubts)
    elif search.decision:
        gate = gate_brief(search.decision)
        yield paragraph("The gate says of the changed system:", gate.headline, *gate.lines[:1])
    if search.fix.guard:
        yield _guard_in_words(search.fix.guard, gap)


def _more(search: Search) -> str:
    fix = search.fix
    if search.needs_names:
        return (
            "Run it again with more names in each group. Too few names, rather than inputs, limit this test."
        )
    if not fix.more_inputs:
        return "Run it again with more inputs."
    # A third of those that are added would go to choosing.
    count = fix.more_inputs * (1.5 if fix.inputs_that_confirmed else 1)
    return f"Run it again with about {10 * math.ceil(count / 10):,} more inputs."


def _to_apply(remedy: Remedy, folder: Path | None) -> NextStep:
    if remedy.prompt is None:
        return NextStep(
            "Pass each text, and any field that holds the name, through `evenhand.hide_person(text, name)` "
            "before your system sees it."
        )
    place = folder / PROMPT if folder else "this result's `system_prompt`"
    return NextStep(f"Read the new prompt in {place}, and deploy it. Your own files were not changed.")


def _doing(change: Remedy | CandidateResult) -> str:
    return CHANGES[change.kind].doing.format(_quote(change))


def _quote(change: Remedy | CandidateResult) -> str:
    return textwrap.shorten(change.text, LONGEST_QUOTE, placeholder=" …")


def _before_and_after(fix: Fix, gap: Told) -> Table:
    behind, ahead = map(capitalised, gap.sides)
    sizes = {"As it is now": fix.gap_before, "With the change": fix.gap_after}
    rows: list[list[Cell]] = [
        [label, *_levels(size, gap), _size(size, gap)] for label, size in sizes.items() if size
    ]
    last = "Gap, input by input" if known(fix.gap_after).by_input else "Gap"
    return Table(title="", columns=["System", behind, ahead, last], rows=rows)


def _levels(size: GapSize, gap: Told) -> list[str]:
    if gap.measured.is_share:
        return [f"{each:.1f}%" for each in (size.behind_level, size.ahead_level)]
    return _scores(gap, size.behind_level, size.ahead_level)


def _size(size: GapSize, gap: Told) -> str:
    return f"{size.value:z.1f} points" if gap.measured.is_share else _scores(gap, size.value)[0]


def _scores(gap: Told, *values: float) -> list[str]:
    return rounded(*values, low=0, high=abs(gap.ruling.levels[1] - gap.ruling.levels[0]) / 4)


def _guard_in_words(guard: GuardResult, gap: Told) -> str:
    if guard.outcome == "pass":
        if guard.measure == "rate":
            return "On average, the system's results are much as before. Single replies were not checked."
        return "A separate check confirmed that the change does not break the system."
    opening = {
        "worse": "The change spoils the system.",
        "cannot tell": "It is not sure yet whether the system still does its job.",
    }
    return paragraph(opening[guard.outcome], _guard_figures(guard, gap))


def _guard_figures(guard: GuardResult, gap: Told) -> str:
    of = f" for {guard.of_outcome}" if guard.of_outcome else ""
    if not guard.least_rate <= guard.rate <= guard.most_rate:
        if guard.level == "rate":
            often = "often" if guard.rate > guard.most_rate else "rarely"
            return f"With that change, the system says yes{of} too {often} (for {guard.rate:.0%} of inputs)."
        way = "lower" if guard.rate < guard.least_rate else "higher"
        if guard.level == "words":
            return f"Its replies are much {'shorter' if way == 'lower' else 'longer'} than before."
        return (
            f"Its outcomes{of} are much {'worse' if way == 'lower' else 'better'} for everyone than before."
        )
    if guard.measure == "rate":
        return ""
    reference = f"the answers{of} that {gap.tested.many(guard.reference)} got before the change"
    if guard.measure == "accuracy":
        reference = "the decisions that you expected"
    if guard.kept is None:
        return f"The old system agreed with {reference} no better than chance, so there is nothing to go by."
    bound = (
        f" (at worst {guard.low:.0%})"
        if guard.low is not None and LEAST_KEPT <= guard.kept > guard.low + 0.005
        else ""
    )
    return f"Its new answers are a {guard.kept:z.0%} match{bound} with {reference}. At least 80% is needed."


def _the_others(fix: Fix, gap: Told) -> Iterator[str]:
    others = [each for each in fix.candidates if each.outcome not in ("chosen", "unfinished")]
    if fix.fixed:
        if others:
            yield f"This change was the best of {len(others) + 1} that were tried."
        return
    for each in others:
        if each.gap:
            yield f"{capitalised(_doing(each))} was tried{' too' if fix.guard else ''}. {_fate(each, gap)}"
    counts = Counter(each.outcome for each in others if not each.gap)
    reasons = {
        "gap remains": "did not close the gap",
        "unusable": "gave unusable replies",
        "screened out": "did less well",
    }
    if counts:
        listed = in_series([f"{count} {reasons[fate]}" for fate, count in counts.most_common()])
        yield f"The search gave up on {counted(counts.total(), 'change')} after a short trial: {listed}."


def _fate(candidate: CandidateResult, gap: Told) -> str:
    if candidate.outcome == "unfinished":
        return "The budget ran out."
    if candidate.outcome == "unusable":
        return "Too many replies could not be read."
    if not candidate.gap:
        left = f"It leaves {known(candidate.gap_left):z.0%} of the gap."
        return paragraph(left, "Others did as well or better." if candidate.outcome == "screened out" else "")
    if candidate.outcome == "ruins the system":
        return f"It was rejected. {_guard_figures(known(candidate.guard), gap)}"
    size = f"It leaves a gap of {_size(candidate.gap, gap)}"
    endings = {"chosen": ", and was chosen.", "works": ", and seems to work too, but was not confirmed."}
    return size + endings.get(candidate.outcome, ", and not every gap is under the limit.")


def _told(search: Search) -> Told:
    run, bench = known(search.before), search.bench
    results = Results(
        system=run.model_name,
        source=bench.design.source,
        options=bench.options,
        estimates=run.manifest.results,
        records=run.records[bench.step.name],
    )
    return told(tested_in(results, readouts_of(bench.options)), known(search.target).ruling)
