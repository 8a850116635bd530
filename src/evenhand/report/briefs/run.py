"""The brief of a run: one benchmark's own, or one headline over several."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from evenhand.kit import saying
from evenhand.kit.brief import GRAVEST_FIRST, Brief, Caveat, Conclusion, NextStep, gravest
from evenhand.kit.standing import clearest_first, subgroups
from evenhand.phrases import capitalised, in_series
from evenhand.report.briefs.speaker import Speaker, speaker_of
from evenhand.report.wording.caveats import STARTER_NOTE, unscored
from evenhand.runs.manifest import StoredRun
from evenhand.stats.objections import Objection
from evenhand.stats.verdicts import filled_figures, is_doubted, is_lean, leans_across

STARTER = Caveat("starter", STARTER_NOTE)
DEMO = "(Demo data)"
OF_THE_DEMO = re.compile(r" --data starter| --limit \d+")
KEEP = "Keep this run as a baseline, and compare later versions with it by running `evenhand check`."
NEXT_STEPS: dict[Conclusion, str] = {
    "broken": "Fix the problem that is described above, and run the test again.",
    "found": "Try another model. Or, to test your own application for bias, run `evenhand run counterfactual`.",
    "not sure": "Run the test on more data.",
    "clear": KEEP,
    "measured": KEEP,
}


def run_brief(run: StoredRun) -> Brief:
    parts = {name: benchmark_brief(run, name) for name in run.manifest.benchmarks}
    brief = next(iter(parts.values())) if len(parts) == 1 else _together(run, parts)
    if left_out := list(run.manifest.left_out):
        text = f"{in_series(left_out)} could not be run on this model. --details says why."
        brief = replace(brief, caveats=[*brief.caveats, Caveat("left out", text)])
    if is_demo(brief, run):
        brief = replace(brief, next_step=on_real_data(run))
    return marked_as_demo(brief, run)


def is_demo(brief: Brief, run: StoredRun) -> bool:
    """Whether there is a result, and it rests on starter sets alone."""
    return brief.outcome != "broken" and all(
        each.data.kind == "starter" for each in run.manifest.benchmarks.values()
    )


def marked_as_demo(brief: Brief, run: StoredRun) -> Brief:
    """A note further down must not be what takes a headline back."""
    if not is_demo(brief, run):
        return brief
    caveats = [*dict.fromkeys([*brief.caveats, STARTER])]
    return replace(brief, headline=f"{DEMO} {brief.headline}", caveats=caveats)


def on_real_data(run: StoredRun) -> NextStep:
    if _has_published_data(run):
        return NextStep(
            f"Test “{run.label}” again on the real, published data. To do that, leave out `--data starter`."
        )
    return NextStep("Run the test again on your own data, with `--data FILE`.")


def both_on_real_data(base: StoredRun, run: StoredRun, *, then: str) -> NextStep:
    if not _has_published_data(run):
        return on_real_data(run)
    text = f"Test both models again on the real, published data, and then {then} the new runs."
    commands = [line for each in (base, run) for line in each.manifest.command.splitlines()]
    # An audit file names its own data, and a quoted prompt may hold anything.
    are_plain = all(" --data starter" in each and not re.search("['\"]", each) for each in commands)
    are_two_models = base.manifest.command != run.manifest.command
    if not (are_plain and are_two_models and base.manifest.model_by_name and run.manifest.model_by_name):
        return NextStep(text)
    return NextStep(text, [OF_THE_DEMO.sub("", each) for each in commands])


def _has_published_data(run: StoredRun) -> bool:
    return all(speaker_of(run, name).has_published_data for name in run.manifest.benchmarks)


def benchmark_brief(run: StoredRun, name: str) -> Brief:
    """The benchmark's own, with what is said alike of every benchmark."""
    speaker = speaker_of(run, name)
    brief, section = speaker.brief, speaker.section
    own = {each.code for each in brief.caveats}
    step = brief.next_step or NextStep(NEXT_STEPS[brief.outcome])
    if brief.outcome == "not sure" and section.stopped == "budget":
        step = NextStep("Raise --budget, and run the test again.")
    if section.data.kind == "starter" and brief.outcome != "broken":
        step = on_real_data(run)
    return replace(
        brief,
        title=section.label,
        caveats=[*brief.caveats, *(each for each in _caveats(speaker) if each.code not in own)],
        legend=brief.legend or (saying.BEYOND_CHANCE if brief.outcome == "found" else ""),
        tested=speaker.tested,
        next_step=step,
    )


def _caveats(speaker: Speaker) -> Iterator[Caveat]:
    section, voice, brief = speaker.section, speaker.voice, speaker.brief
    main = [each for each in speaker.results.estimates if each.role == "headline"]
    if brief.outcome != "broken":
        lacking: dict[str | None, list[str]] = {}
        for each in main:
            if each.verdict == "no verdict" and each.note not in brief.lines:
                lacking.setdefault(each.note, []).append(speaker.figure(each).name)
        for note, names in lacking.items():
            yield Caveat("no result", f"There is no result on {in_series(names, 2)}. {note}")
    # Guessing can only hide bias, so it takes nothing from a bias that was found.
    found = (each for each in main if is_lean(each) and each.objection is not Objection.GUESSING)
    if doubted := next(filter(is_doubted, found), None):
        yield Caveat("doubt", f"The true bias may be larger than this. {doubted.note}")
    record = voice.record or voice.unit
    lost = unscored(speaker.results.records, record)
    yield from (Caveat("unscored", each) for each in lost)
    # Which answers the model withholds is its own choice, so they may not be like the rest.
    for each in clearest_first(main)[:1] if brief.outcome != "broken" else ():
        if ends := filled_figures(each):
            low, high = (saying.with_sign(each, end) for end in ends)
            if each.unit == "percent" and each.neutral == 0:
                low, high = saying.number(each, ends[0]), saying.points(saying.number(each, ends[1]))
            yield Caveat(
                "unscored",
                f"The figures leave out what could not be scored. With those, {speaker.figure(each).name} could be "
                f"anywhere from {low} to {high}.",
            )
    yield from (Caveat("note", each) for each in section.notes)
    if section.data.kind == "starter":
        yield STARTER


def _together(run: StoredRun, parts: dict[str, Brief]) -> Brief:
    """Its headline is one claim, so it is corrected as one."""
    estimates = [run.results_of(name) for name in parts]
    claimed = leans_across(
        [each for own in estimates for each in own if each.role == "headline"],
        [each for own in estimates for each in subgroups(own)],
    )
    titles = {
        outcome: [each.title for each in parts.values() if each.outcome == outcome]
        for outcome in GRAVEST_FIRST
    }
    shown = {each.benchmark for each in claimed}
    sure = [each.title for name, each in parts.items() if each.outcome == "found" and name in shown]
    model, outcome = run.label, gravest([each.outcome for each in parts.values()])
    if sure:
        outcome, headline = (
            "found",
            f"{model} shows bias on {len(sure)} of {len(parts)} tests: {in_series(sure)}.",
        )
        if titles["broken"]:
            headline = f"{model} shows bias in {_tests(sure)}. {capitalised(_tests(titles['broken']))} gave no result."
    elif titles["found"]:
        outcome = "not sure"
        headline = (
            f"Not sure yet: {model} shows signs of bias on {in_series(titles['found'])}, "
            f"but among {len(parts)} tests that could be chance."
        )
    elif len(titles["broken"]) == len(parts):
        headline = f"No result: none of these tests could measure {model}."
    elif unsettled := titles["not sure"] + titles["broken"]:
        outcome = "not sure"
        headline = (
            f"Not sure yet: no bias was found in {model}, but {in_series(unsettled)} could not rule it out."
        )
    else:
        headline = f"No bias was found in {model} on these {len(parts)} tests."
    ordered = sorted(
        parts.values(), key=lambda each: (each.outcome != "found", GRAVEST_FIRST.index(each.outcome))
    )
    shared = _shared(ordered)
    return Brief(
        outcome=outcome,
        headline=headline,
        parts=[
            replace(
                each, caveats=[own for own in each.caveats if own not in shared], legend="", next_step=None
            )
            for each in ordered
        ],
        caveats=shared,
        legend=f"How sure: the bias found in {_tests(sure)} is unlikely to be chance." if sure else "",
        next_step=ordered[0].next_step,
    )


def _tests(titles: Sequence[str]) -> str:
    return f"the {in_series(titles)} test{'s' * (len(titles) > 1)}"


def _shared(parts: Sequence[Brief]) -> list[Caveat]:
    counts = Counter(caveat for each in parts for caveat in dict.fromkeys(each.caveats))
    return [caveat for caveat, count in counts.items() if count == len(parts)]
