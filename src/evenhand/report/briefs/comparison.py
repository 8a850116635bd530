"""The brief of a comparison: which of two is better, and what each shows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from evenhand.kit import saying
from evenhand.kit.brief import GRAVEST_FIRST, Brief, Caveat, Conclusion, NextStep
from evenhand.kit.standing import standing
from evenhand.phrases import capitalised, counted, in_series, paragraph, rounded
from evenhand.report.briefs.run import STARTER, both_on_real_data, marked_as_demo
from evenhand.report.briefs.speaker import Speaker, speaker_of
from evenhand.runs.compare import BenchmarkChanges, Change, Differences
from evenhand.stats.estimate import Estimate

WORSE, BETTER = ("further", "loss"), ("closer", "gain")
WAYS = {
    "further": "shows more bias",
    "closer": "shows less bias",
    "loss": "does worse",
    "gain": "does better",
}


def comparison_brief(differences: Differences) -> Brief:
    assert differences.runs is not None
    base, new = names_of(differences)
    parts = [
        _benchmark(section, (base, new), *(speaker_of(run, name) for run in differences.runs))
        for name, section in differences.benchmarks.items()
    ]
    brief = parts[0] if len(parts) == 1 else _together(differences, parts)
    caveats = [
        Caveat("not compared", f"Only {who} was tested on {in_series(names)}, so that is not compared.")
        for who, names in ((base, differences.only_in_base), (new, differences.only_in_new))
        if names
    ]
    step = NextStep(
        f"To decide whether {new} may replace {base}, run `evenhand check` with {base} as the baseline."
    )
    if any(each.starter for each in differences.benchmarks.values()):
        caveats.append(STARTER)
        step = both_on_real_data(*differences.runs, then="compare")
    if brief.outcome == "broken":
        step = NextStep("Fix the cause that is named above, and run both again.")
    brief = replace(brief, caveats=[*brief.caveats, *caveats], next_step=step)
    return marked_as_demo(brief, differences.runs[1])


def names_of(differences: Differences) -> tuple[str, str]:
    assert differences.runs is not None
    base, new = (run.label for run in differences.runs)
    return (f"{base} (the baseline)", f"{new} (the new run)") if base == new else (base, new)


def _together(differences: Differences, parts: Sequence[Brief]) -> Brief:
    base, new = names_of(differences)
    sections = differences.benchmarks.values()
    worse, better = ([each.label for each in sections if _moved(each, way)] for way in (WORSE, BETTER))
    outcome: Conclusion = "found" if worse else "measured" if better else "not sure"
    if worse and better:
        headline = (
            f"Mixed: {new} does better than {base} on {in_series(better)}, and worse on {in_series(worse)}."
        )
    elif worse or better:
        headline = f"{new} does {'worse' if worse else 'better'} than {base} on {in_series(worse or better)}."
    elif all(each.outcome == "broken" for each in parts):
        outcome, headline = "broken", f"{base} and {new} cannot be compared on these tests."
    else:
        headline = f"There is no clear winner between {base} and {new}."
    ordered = sorted(parts, key=lambda each: (each.outcome != "found", GRAVEST_FIRST.index(each.outcome)))
    return Brief(outcome=outcome, headline=headline, parts=[replace(each, tested="") for each in ordered])


def _benchmark(section: BenchmarkChanges, names: tuple[str, str], old: Speaker, fresh: Speaker) -> Brief:
    base, new = names
    brief = Brief(title=section.label, outcome="measured", headline="", tested=_tested(section, fresh))
    if section.identical:
        own = fresh.brief
        lines = [own.headline] if own.outcome in ("found", "broken") else []
        return replace(brief, headline=f"{base} and {new} give the same results.", lines=lines)
    decided = [each for each in section.changes if each.direction]
    main = [each for each in section.changes if each.role == "headline"]
    notes = [each.note for each in main if each.note]
    # Figures on ability must not stand in for those on bias, where these have no result.
    is_lacking = "broken" in (old.brief.outcome, fresh.brief.outcome)
    if not decided or (is_lacking and not _moved(section, (*WORSE, *BETTER))):
        notes += [
            line for each in (fresh, old) if each.brief.outcome == "broken" for line in each.brief.lines
        ]
        return replace(
            brief, outcome="broken", headline=f"{base} and {new} cannot be compared.", lines=notes[:1]
        )
    if is_lacking:
        brief = replace(
            brief, caveats=[Caveat("no result", f"Bias could not be compared. {''.join(notes[:1])}")]
        )
    worse, better = (
        _distinct(_moved(section, way), speaker) for way, speaker in ((WORSE, fresh), (BETTER, old))
    )
    both = "both show bias" if old.brief.outcome == fresh.brief.outcome == "found" else ""
    if not worse and not better:
        change = _main(decided, old, fresh)
        return replace(
            brief,
            outcome="not sure",
            headline=f"There is no clear winner between {base} and {new}{f', and {both}' if both else ''}.",
            lines=_side_by_side(change, names, old, fresh),
            after=[
                paragraph(
                    "Each one's bias is unlikely to be chance." if both else "",
                    "The difference between the two could be just chance.",
                    _sides(change),
                )
            ],
        )
    change = (worse or better)[0]
    if worse and better:
        headline = (
            f"Neither is better throughout: {new} does worse than {base} in one way, and better in another."
        )
    else:
        headline = (
            f"“{new}” {WAYS[change.direction or '']} than “{base}”{f', though {both}' if both else ''}."
        )
    return replace(
        brief,
        outcome="found" if worse else "measured",
        headline=headline,
        lines=_side_by_side(change, names, old, fresh),
        after=[paragraph(_difference(change), *_others(change, worse, better, fresh))],
    )


def _moved(section: BenchmarkChanges, directions: Sequence[str]) -> list[Change]:
    def clearest_first(change: Change) -> tuple[bool, float]:
        return change.role != "headline", change.p or 0

    return sorted((each for each in section.changes if each.direction in directions), key=clearest_first)


def _distinct(changes: Sequence[Change], speaker: Speaker) -> list[Change]:
    """`speaker` is of the run that has the larger gaps, whose own findings come first."""
    found = [each.key for each in standing(speaker.results.estimates).found]
    kept = [each for each in changes if not speaker.figure(_estimate(each, speaker)).implied] or list(changes)
    return sorted(kept, key=lambda each: (each.role != "headline", _key(each) not in found))


def _main(changes: Sequence[Change], old: Speaker, fresh: Speaker) -> Change:
    """With no change to show, the clearest finding of either run."""
    main = [each for each in changes if each.role == "headline"] or list(changes)
    by_key = {_key(each): each for each in main}
    found = (
        by_key[each.key]
        for speaker in (fresh, old)
        for each in standing(speaker.results.estimates).found
        if each.key in by_key and not speaker.figure(each).implied
    )
    return next(found, min(main, key=lambda each: each.p or 0))


def _key(change: Change) -> tuple[str, str]:
    assert change.estimate is not None
    return change.estimate.key


def _estimate(change: Change, speaker: Speaker) -> Estimate:
    return next(each for each in speaker.results.estimates if each.key == _key(change))


def _side_by_side(change: Change, names: tuple[str, str], old: Speaker, fresh: Speaker) -> list[str]:
    results = [
        speaker.figure(_estimate(change, speaker).model_copy(update={"value": value})).said_of(name)
        for name, speaker, value in zip(names, (old, fresh), (change.base, change.new), strict=True)
    ]
    return [*filter(None, [fresh.voice.asks]), *results]


def _difference(change: Change) -> str:
    said = "The difference between the two is unlikely to be chance."
    if change.estimate and change.estimate.harm and change.unit != "ratio":
        ends = [change.change, change.low, change.high]
        if (change.change or 0) < 0:
            ends = [None if each is None else -each for each in (change.change, change.high, change.low)]
        size, low, high = rounded(*ends, low=change.low, high=change.high)
        base, new = change.base or 0, change.new or 0
        way = "changed" if base * new < 0 else "grew" if abs(new) > abs(base) else "shrank"
        said = (
            f"So the gap {way} by about {saying.in_unit(size, change.unit)}, which is too much to be chance. "
            f"The true change could be anywhere from {saying.in_unit(f'{low} to {high}', change.unit)}."
        )
    if change.direction in WORSE and (change.worsening_low or 0) <= (change.margin or 0):
        said += " It may still be under the usual limit, so `evenhand check` would not call it worse."
    return said


def _sides(change: Change) -> str:
    return "But the bias has changed sides: it now goes the other way." if change.changed_side else ""


def _others(
    lead: Change, worse: Sequence[Change], better: Sequence[Change], speaker: Speaker
) -> Iterator[str]:
    said = speaker.figure(_estimate(lead, speaker)).name
    for way, changes in (("worse", worse), ("better", better)):
        names = dict.fromkeys(speaker.figure(_estimate(each, speaker)).name for each in changes)
        if others := [each for each in names if each != said]:
            yield capitalised(f"{'also ' if lead in changes else ''}{way}: {in_series(others, 3)}.")


def _tested(section: BenchmarkChanges, speaker: Speaker) -> str:
    if section.items == section.base_items == section.new_items:
        return f"the same {speaker.tested}"
    source = saying.source_name(speaker.section.data, section.title)
    shared = counted(section.items, speaker.voice.record or speaker.voice.unit)
    return f"the {shared} from {source} that both runs scored, of {section.base_items:,} and {section.new_items:,}."
