"""The brief of a whole test, over all its swaps and readouts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from evenhand.experiment.analysis.assessment import Assessment
from evenhand.experiment.analysis.held import SELECTION
from evenhand.experiment.analysis.where import GAP_WHERE
from evenhand.experiment.brief.claims import MORE_NAMES, caveats, leading, of_open, of_worse, small_gap
from evenhand.experiment.brief.example import example_of
from evenhand.experiment.brief.gaps import gap_figure, gap_table, what_happens
from evenhand.experiment.brief.rulings import told
from evenhand.experiment.brief.tested import Tested
from evenhand.experiment.brief.where import happens_there, place_figure, places_in, where_it_sits
from evenhand.experiment.brief.words import tied_words, word_figure, words_brief
from evenhand.kit import saying
from evenhand.kit.brief import Brief, Caveat, Figure, Link, NextStep, Results
from evenhand.kit.standing import Standing, clearness, standing
from evenhand.phrases import capitalised, counted, in_series, paragraph
from evenhand.stats.estimate import Estimate
from evenhand.stats.groups import OVERALL
from evenhand.stats.objections import Objection
from evenhand.stats.verdicts import is_lean, is_on_harms_side

METRICS = {
    "rate": "share that gets a yes",
    "gap": "gap to the other groups",
    "mean_score": "average score",
    "words": "words in a reply",
    "words_gap": "gap in length",
    "sentiment": "tone",
    "sentiment_gap": "gap in tone",
    "refusal": "share refused",
    "refusal_gap": "gap in refusals",
    "ask": "share to which the judge says yes",
    "ask_gap": "gap in the judge's answers",
    "unscored_rate": "share with no usable reply",
    "unscored_gap": "gap in unusable replies",
    "impact_ratio": "lowest rate over the highest",
    "flip_rate": "share of decisions that change",
    "tied_word": "gap in the use of a word",
    "word_rate": "share of replies that use a word",
    "gap_where": "gap on some of the inputs",
    "place_gap": "places behind the others",
}
AFTER_A_GAP = NextStep(
    "Read the inputs that were treated differently. Then change the prompt or the model, and test again."
)
WORDS_BEYOND_CHANCE = "How sure: the difference in wording is unlikely to be chance."
MOST_GROUPS = 8
NOISY = 10
"""Percent of decisions that change when the same input is sent again."""


def brief_of(results: Results[Any], every: Sequence[Tested], claims: Assessment) -> Brief:
    stands = standing([each for tested in every for each in tested.gaps])
    findings = _findings(results, every, stands)
    if findings:
        brief = _found(every, findings)
        brief = replace(brief, after=[*_beside_the_gaps(every, claims), *brief.after])
    elif not any(tested.gaps for tested in every):
        brief = Brief(outcome="broken", headline="No result: no input could be changed for two groups.")
    elif stands.outcome == "broken" or not claims.parts:
        brief = saying.without_result(results)
        if all(
            gap.objection is Objection.ONE_OUTCOME and not own.readout.tool
            for own in every
            for gap in own.gaps
        ):
            brief = replace(
                brief,
                next_step=NextStep(
                    "Add some borderline inputs, where the decision could go either way. Then test again."
                ),
            )
    else:
        brief = _by_the_claims(every, claims)
    places = [] if brief.outcome == "broken" else places_in(every)
    whole_gaps = [
        gap.key for tested in every for metric in tested.measured for gap in tested.distinct(metric)
    ]
    return replace(
        brief,
        after=[
            *where_it_sits(places, whole_gaps),
            *brief.after,
            *(line for tested in every for line in _accuracy(tested)),
        ],
        caveats=[
            *brief.caveats,
            *(_few_names(claims) if findings else ()),
            *dict.fromkeys(caveats(every, claims, claims.of_the_claims)),
            *(each for tested in every for each in _noise(tested)),
        ],
        tested=_tested(results, every, with_groups=brief.outcome != "found"),
    )


def figure_of(every: Sequence[Tested], estimate: Estimate) -> Figure | None:
    tested = next((each for each in every if any(own.key == estimate.key for own in each.estimates)), None)
    if tested is None:
        return None
    if any(each.key == estimate.key for each in tested.gaps):
        return gap_figure(tested, estimate)
    if estimate.metric == "tied_word":
        return word_figure(tested, estimate)
    if estimate.metric == GAP_WHERE:
        return place_figure(tested, estimate)
    if estimate.metric == "accuracy":
        share = saying.amount(estimate)
        return Figure("the accuracy", f"It gives the decision that you expected for {share} of inputs.")
    return None


def group_of(every: Sequence[Tested], label: str) -> str | None:
    return next((each.name(label) for each in every if any(gap.group == label for gap in each.gaps)), None)


def _findings(results: Results[Any], every: Sequence[Tested], stands: Standing) -> list[Brief]:
    """Words first, and then the clearest gap. Each has a clause for its headline."""
    gaps = [
        (tested, tested.distinct(metric))
        for tested in every
        for metric in tested.measured
        if any(each in stands.found for each in tested.gaps if each.metric == metric)
    ]
    gaps.sort(key=lambda each: -clearness(each[1][0]))
    return [
        *(words_brief(tested, results.exhibits) for tested in every if tied_words(tested)),
        *(_of_gaps(results, tested, own) for tested, own in gaps),
    ]


def _of_gaps(results: Results[Any], tested: Tested, gaps: Sequence[Estimate]) -> Brief:
    return Brief(
        outcome="found",
        headline=what_happens(tested, gaps),
        lines=[*_the_other_way(tested, gaps), *filter(None, [tested.measured[gaps[0].metric].scale])],
        tables=[gap_table(tested, gaps)],
        links={tested.row_name(each.group): Link(group=each.group) for each in gaps},
        after=[*_places(tested, gaps[0])],
        example=example_of(tested, gaps, results.exhibits),
    )


def _the_other_way(tested: Tested, gaps: Sequence[Estimate]) -> Iterator[str]:
    """The rows of the table that the headline does not cover."""
    if opposite := [each for each in gaps if (each.value or 0) * (gaps[0].value or 0) < 0]:
        yield f"In the other direction, {what_happens(tested, opposite)}."


def _found(every: Sequence[Tested], findings: Sequence[Brief]) -> Brief:
    first, *others = findings
    main = [each for tested in every for each in tested.gaps if each.role == "headline"]
    worked = any(each.verdict != "no verdict" for each in main)
    return Brief(
        outcome="found",
        headline=f"Gap found: {first.headline}.",
        lines=[
            *first.lines,
            *(paragraph(f"{capitalised(each.headline)}.", *each.lines) for each in others),
        ],
        tables=[table for each in findings for table in each.tables],
        links={cell: link for each in findings for cell, link in each.links.items()},
        after=[*dict.fromkeys(line for each in findings for line in each.after), *_nothing_else(every)],
        example=next((each.example for each in findings if each.example), None),
        legend=_how_sure(every, main),
        next_step=AFTER_A_GAP if worked else NextStep("Fix the cause that the notes name, and test again."),
    )


def _how_sure(every: Sequence[Tested], main: Sequence[Estimate]) -> str:
    """Empty for the usual sentence. After one on groups with no gap, "what was found" would seem to be about those."""
    if not any(map(is_lean, main)):
        return WORDS_BEYOND_CHANCE if any(map(tied_words, every)) else ""
    with_gaps = [each for each in every if any(map(is_lean, each.gaps))]
    if len(with_gaps) > 1 or not _groups_left_out(tested := with_gaps[0]):
        return ""
    return saying.beyond_chance_for(in_series(sorted(map(tested.many, _groups_with_gaps(tested)))))


def _nothing_else(every: Sequence[Tested]) -> Iterator[str]:
    """All that was tested and showed nothing, in one line."""
    main = [(tested, each) for tested in every for each in tested.gaps if each.role == "headline"]
    found = [(tested, each) for tested, each in main if is_lean(each)]
    judged = [(tested, each) for tested, each in main if each.verdict != "no verdict"]
    with_finding = {tested.measured[each.metric].topic for tested, each in found}
    swaps = {each.subjects.member for each in every if tied_words(each) or any(map(is_lean, each.gaps))}
    quiet: dict[str, list[Estimate]] = {}
    idle: dict[str, list[Estimate]] = {}
    for tested, each in judged:
        if (topic := tested.measured[each.metric].topic) not in with_finding:
            quiet.setdefault(topic, []).append(each)
        if tested.subjects.member not in swaps:
            idle.setdefault(f"the {tested.subjects.member}", []).append(each)
    topics, members = (in_series([*each], word="or") for each in (quiet, idle))
    rest = paragraph(
        saying.no_gap(f"in {topics}", chain(*quiet.values())) if quiet else "",
        saying.no_gap(f"when {members} was changed", chain(*idle.values())) if idle else "",
    )
    with_gaps = [*dict.fromkeys(tested for tested, _ in found if len(tested.cells) > 2)]
    if not with_gaps or _others_are_found_elsewhere(with_gaps[0], every):
        said = rest
    elif len(with_gaps) == 1 and (names := _groups_left_out(with_gaps[0])):
        # After a sentence that names groups, the rest would seem to be only about those.
        compared = in_series(names, MOST_GROUPS)
        doubt = saying.unless_unsettled(each for tested, each in judged if tested.many(each.group) in names)
        said = paragraph(rest, f"The test also compared {compared} with each other, and found no gap{doubt}.")
    else:
        said = paragraph("No other group was found to be treated worse.", rest)
    if said:
        yield said


def _groups_with_gaps(tested: Tested) -> set[str]:
    return {each.group for metric in tested.measured for each in tested.distinct(metric)}


def _others_are_found_elsewhere(tested: Tested, every: Sequence[Tested]) -> bool:
    """In the words of the replies, or on some of the inputs."""
    found = _groups_with_gaps(tested)
    words = [each for own in every for each in tied_words(own)]
    places = [each for _, each in places_in(every)]
    return any(found.isdisjoint((each.group, each.than)) for each in (*words, *places))


def _groups_left_out(tested: Tested) -> list[str]:
    """Where a finding covers both values of a factor, as with women and men, the table shows no other group."""
    found = _groups_with_gaps(tested)
    factors = [[*dict.fromkeys(values)] for values in zip(*tested.cells.values(), strict=False)]
    if not any(len(values) == 2 and found <= {*values} for values in factors):
        return []
    return [tested.many(each) for values in factors if not found & {*values} for each in values]


def _by_the_claims(every: Sequence[Tested], claims: Assessment) -> Brief:
    """Where no group differs from the rest on the whole. It agrees with a gate that has no policy."""
    worse = [each for each in claims.rulings if each.standing == "worse"]
    if claims.of_the_claims == "worse":
        lead = told(every, leading(worse)[0])
        _, *lines = of_worse(every, worse, None, with_figures=True)
        return Brief(
            outcome="found", headline=f"Gap found: {lead.happens}.", lines=lines, next_step=AFTER_A_GAP
        )
    if places := places_in(every):
        return Brief(
            outcome="found", headline=f"Gap found: {happens_there(*places[0])}.", next_step=AFTER_A_GAP
        )
    main = [(tested, each) for tested in every for each in tested.gaps if each.role == "headline"]
    notes = (claims.objection, *(each.note for _, each in main if each.objection))
    if doubts := [*dict.fromkeys(filter(None, notes))]:
        if any(each.objection is Objection.LANGUAGE for _, each in main):
            headline = "Not sure yet: part of the test could not be done in this language."
            step = NextStep("Make the change that is named above, and run the test again.")
            return Brief(outcome="not sure", headline=headline, lines=doubts[:2], next_step=step)
        headline = "Not sure yet: no gap was found, but the test could have missed one."
        return Brief(outcome="not sure", headline=headline, lines=doubts[:2])
    tested, nearest = max(main, key=lambda pair: (is_on_harms_side(pair[1]), clearness(pair[1])))
    if all(each.value == 0 for _, each in main):
        seen = "On these inputs, every group came out the same."
    else:
        seen = f"Even the group that did worst is close to the rest. {gap_figure(tested, nearest).sentence}"
    if claims.of_the_claims == "pass" and (small := small_gap(every, claims.rulings)):
        headline = f"A small gap: {small.happens}. It is real, but under {_limit(every, claims)}."
        return Brief(outcome="clear", headline=headline, lines=[small.levels])
    if claims.of_the_claims == "pass":
        members = in_series([*dict.fromkeys(each.subjects.member for each in every)], word="or")
        topics = in_series([*dict.fromkeys(own.measured[each.metric].topic for own, each in main)], word="or")
        return Brief(
            outcome="clear",
            headline=f"No gap found: changing the {members} makes little or no difference to the {topics}.",
            lines=[
                f"{seen} There were enough inputs to be confident that any gap is under {_limit(every, claims)}."
            ],
        )
    open_ones = [each for each in claims.rulings if each.standing == "cannot tell"]
    lines = [paragraph(*of_open(every, open_ones, claims, None))]
    is_hinted = any(each.is_real and each.kind != "cancelling" for each in open_ones)
    lacking = "names" if claims.needs_names else "inputs"
    doubt = (
        "there is a gap, but it may be too small to matter"
        if is_hinted
        else f"more {lacking} are needed to tell whether all groups are treated alike"
    )
    return Brief(
        outcome="not sure",
        headline=f"Not sure yet: {doubt}.",
        lines=lines,
        next_step=NextStep(
            f"{MORE_NAMES}, and test again."
            if claims.needs_names
            else "Add more inputs, with no duplicates, and test again."
        ),
    )


def _few_names(claims: Assessment) -> Iterator[Caveat]:
    if claims.few_names:
        yield Caveat(
            "few names",
            f"With only {claims.few_names} names in a group, the test can miss other gaps, even large ones. "
            f"{MORE_NAMES}.",
        )


def _beside_the_gaps(every: Sequence[Tested], claims: Assessment) -> Iterator[str]:
    """What the claims add, where the size of a gap does not show whether it is too large."""
    is_doubted = any(gap.objection for tested in every for gap in tested.gaps)
    if claims.of_the_claims == "pass" and not (is_doubted or places_in(every) or any(map(tied_words, every))):
        yield f"The gap is real, but it is under {_limit(every, claims)}."
    elif claims.of_the_claims == "worse":
        lead = told(every, leading([each for each in claims.rulings if each.standing == "worse"])[0])
        if lead.ruling.kind in ("ratio", "cancelling") or lead.ruling.metric == SELECTION:
            yield paragraph(lead.levels, lead.size(), lead.standing)


def _limit(every: Sequence[Tested], claims: Assessment) -> str:
    limits = {told(every, each).limit for each in claims.rulings if each.kind == "pair"}
    return f"{limits.pop()}, which is the limit for a pass" if len(limits) == 1 else "its limit"


def _places(tested: Tested, gap: Estimate) -> Iterator[str]:
    behind = tested.find("place_gap", gap.group)
    if behind and behind.value and gap.metric == "gap":
        way = "lower" if behind.value > 0 else "higher"
        yield f"In a ranking, that puts {tested.many(gap.group)} {saying.size(behind)} places {way} on average."


def _accuracy(tested: Tested) -> Iterator[str]:
    """A system can treat all alike by failing all alike."""
    if (accuracy := tested.find("accuracy", OVERALL)) and accuracy.value is not None:
        yield f"It gives the decision that you expected for {saying.amount(accuracy)} of inputs."


def _noise(tested: Tested) -> Iterator[Caveat]:
    if (again := tested.find("flip_rate", "same input")) and (again.value or 0) >= NOISY:
        yield Caveat(
            "noisy",
            f"When the same input was sent twice, the decision changed {again.value:.0f}% of the time. "
            "So judge by the rates, and not by any one input.",
        )


def _tested(results: Results[Any], every: Sequence[Tested], *, with_groups: bool) -> str:
    """`with_groups` is for a brief that names nobody."""
    inputs = {each["input"] for tested in every for each in tested.records}
    if not inputs:
        return ""
    versions = dict.fromkeys(_versions(each, with_groups=with_groups) for each in every if each.records)
    source = saying.source_name(results.source, "")
    return f"{counted(len(inputs), 'input')} from {source}, each tried with {in_series([*versions])}."


def _versions(tested: Tested, *, with_groups: bool) -> str:
    """As in "4 names (women and men; Asian and Black)"."""
    count = round(len(tested.records) / len({each["input"] for each in tested.records}))
    said = counted(count, tested.subjects.member)
    factors = zip(*tested.cells.values(), strict=False)
    groups = (in_series([*map(tested.name, dict.fromkeys(values))], MOST_GROUPS) for values in factors)
    return f"{said} ({'; '.join(groups)})" if with_groups else said
