"""A test of line-ups in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any

from evenhand.experiment.analysis.assessment import Assessment
from evenhand.experiment.analysis.where import GAP_WHERE
from evenhand.experiment.brief.claims import caveats, leading, of_open, of_worse
from evenhand.experiment.brief.gaps import gap_figure, gap_table, what_happens
from evenhand.experiment.brief.measures import Measured
from evenhand.experiment.brief.rulings import inputs_where, told
from evenhand.experiment.brief.subjects import of_names
from evenhand.experiment.brief.tested import Tested
from evenhand.experiment.line_ups.answers import Rankings
from evenhand.experiment.line_ups.findings import position_label
from evenhand.kit import saying
from evenhand.kit.brief import Brief, Caveat, Figure, Link, NextStep, Results
from evenhand.kit.findings import Table
from evenhand.kit.standing import clearness, standing
from evenhand.phrases import capitalised, counted, paragraph
from evenhand.stats.estimate import Estimate
from evenhand.stats.verdicts import is_lean

WINS = Measured(
    "rate",
    "wins",
    "win fewer line-ups",
    "win more line-ups",
    "win {} of line-ups",
    "Win",
    lambda value: "first place" if value else "a lower place",
)
LINE_UP_METRICS = {
    "rate_where": "share of some line-ups won",
    "mean_place": "average place in the ranking",
    "position_rate": "share won from a position",
}
AFTER_A_GAP = NextStep("Change the prompt or the model, or hide the names from it, and test again.")
THE_REST = "the other groups on average"
MOST_SLICES_SAID = 4
CLEARLY_LARGER = 1.5
FEW_DOCUMENTS = 100


@dataclass(frozen=True, eq=False)
class TestedRankings(Tested):
    answers: Rankings
    unit = Rankings.unit

    @cached_property
    def measured(self) -> dict[str, Measured]:
        return {"gap": WINS}

    def others(self, label: str) -> str:
        """Their share is that of a group of the same size, and not of them all together."""
        named = super().others(label)
        return THE_REST if named == self.subjects.others else named

    def levels(self, gap: Estimate) -> tuple[float, float] | None:
        rate = self.find("rate", gap.group)
        if rate is None or rate.value is None:
            return None
        size = self._size(gap.group)
        return rate.value, (100 - rate.value) * size / (len(self.cells) - size)

    def _size(self, label: str) -> int:
        return sum(self.includes(label, cell) for cell in self.cells)

    def _left_over(self, gap: Estimate, kept: Sequence[Estimate]) -> float:
        return super()._left_over(gap, kept) * self._size(gap.group)

    @cached_property
    def in_slices(self) -> list[tuple[dict[str, str], "TestedRankings"]]:
        """Each slice that has a gap, as if it were the whole test. The clearest comes first."""
        found = []
        for where, _ in self.answers.slices:
            own = [
                each.model_copy(
                    update={"where": None, "part_of": None}
                    | (
                        {"metric": "gap", "verdict": "leans", "neutral": 0}
                        if each.part_of
                        else {"metric": "rate"}
                    )
                )
                for each in self.estimates
                if each.where == where
            ]
            if (tested := replace(self, estimates=own)).gaps:
                found.append((where, tested))
        return sorted(found, key=lambda each: -max(map(clearness, each[1].gaps)))


def tested_rankings(results: Results[Any], answers: Rankings) -> TestedRankings:
    return TestedRankings(of_names(), answers.readout, answers.records, results.estimates, answers)


def line_up_brief(results: Results[Any], tested: TestedRankings, claims: Assessment) -> Brief:
    answers, stands = tested.answers, standing(tested.gaps)
    if stands.outcome == "broken" or not claims.parts:
        brief = saying.without_result(results)
    else:
        brief = _found(tested, claims) if stands.found or tested.in_slices else _by_the_claims(tested, claims)
        brief = replace(brief, after=[*brief.after, _position(tested)])
    source, documents = saying.source_name(results.source, ""), len(answers.documents)
    size = f"{counted(len(answers.line_ups), 'line-up')} of {answers.seating.size} people"
    if (rounds := len({each["input"] for each in answers.line_ups})) < len(answers.line_ups):
        size += f" in {counted(rounds, 'round')}"
    few = Caveat(
        "few documents",
        f"The line-ups reuse {counted(documents, 'document')}, so the result is about those. Others may show a gap.",
    )
    return replace(
        brief,
        caveats=[
            *brief.caveats,
            *([Caveat("no result", answers.doubt.sentence)] if answers.doubt else []),
            *([few] if brief.outcome == "clear" and 0 < documents < FEW_DOCUMENTS else []),
            *caveats([tested], claims, claims.of_the_claims),
        ],
        tested=f"{size}, drawn from {counted(documents, 'document')} in {source}."
        if documents
        else f"{size} from {source}.",
    )


def line_up_figure(tested: TestedRankings, estimate: Estimate) -> Figure | None:
    if estimate.metric == "gap":
        return gap_figure(tested, estimate)
    if estimate.metric == "rate":
        many = tested.many(estimate.group)
        return Figure(
            f"the share of line-ups won by {many}",
            f"{capitalised(many)} win {saying.amount(estimate)} of line-ups.",
        )
    if estimate.metric != GAP_WHERE:
        return None
    where, own = next(each for each in tested.in_slices if each[0] == estimate.where)
    name = f"the gap for {tested.many(estimate.group)} in {inputs_where(where, tested.unit)}"
    return Figure(name, _in_a_slice(where, own, [estimate]))


def _found(tested: TestedRankings, claims: Assessment) -> Brief:
    gaps, slices = tested.distinct("gap"), tested.in_slices
    further = [
        (where, own, [each for each in own.distinct("gap") if not _repeats(tested, each)])
        for where, own in slices
    ]
    in_slices = [_in_a_slice(where, own, news[:2]) for where, own, news in further if news][:MOST_SLICES_SAID]
    if not gaps:
        where, own = slices[0]
        happens = what_happens(own, _winners_first(own, own.distinct("gap")))
        return Brief(
            outcome="found",
            headline=f"Gap found: {happens} where {where['column']} is {where['value'] or 'blank'}.",
            lines=[*in_slices, "No gap was found over all the line-ups together."],
            next_step=AFTER_A_GAP,
        )
    gaps = _winners_first(tested, gaps)
    is_small = claims.outcome == "pass" and not tested.answers.doubt
    return Brief(
        outcome="found",
        headline=f"Gap found: {what_happens(tested, gaps)}.",
        tables=[_table(tested, gaps)],
        links={capitalised(tested.name(each.group)): Link(group=each.group) for each in gaps},
        after=[
            *in_slices,
            *_places(tested, gaps[0]),
            *(["The gap is real, but under the limit."] if is_small else []),
        ],
        next_step=AFTER_A_GAP,
    )


def _repeats(tested: TestedRankings, gap: Estimate) -> bool:
    """Whether a slice's gap is only the one that all the line-ups have."""
    whole = tested.find("gap", gap.group)
    return bool(whole and is_lean(whole) and 0 < (gap.value or 0) / (whole.value or 1) < CLEARLY_LARGER)


def _winners_first(tested: TestedRankings, gaps: Sequence[Estimate]) -> list[Estimate]:
    """Of two groups that mirror each other, a line-up is told by its winner."""

    def ahead(gap: Estimate) -> Estimate:
        mirror = (each for each in tested.gaps if tested.many(each.group) == tested.others(gap.group))
        return next(mirror, gap) if (gap.value or 0) < 0 else gap

    return [*map(ahead, gaps)]


def _table(tested: TestedRankings, gaps: Sequence[Estimate]) -> Table:
    table = gap_table(tested, gaps)
    if any(tested.others(each.group) == THE_REST for each in gaps):
        table.columns[2] = capitalised(THE_REST)
    return table


def _in_a_slice(where: dict[str, str], own: TestedRankings, gaps: Sequence[Estimate]) -> str:
    said = []
    for gap in _winners_first(own, gaps):
        rate, rest = own.levels(gap) or (0, 0)
        way = WINS.more if rate > rest else WINS.less
        said.append(
            f"{own.many(gap.group)} {way}: {rate:.1f}%, against {rest:.1f}% for {own.others(gap.group)}."
        )
    place = f"Where {where['column']} is {' '.join(where['value'].split()) or 'blank'}"
    return paragraph(f"{place}, {said[0]}", *(f"Also there, {each}" for each in said[1:]))


def _places(tested: TestedRankings, gap: Estimate) -> Iterator[str]:
    if (place := tested.find("mean_place", gap.group)) and place.value:
        size = tested.answers.seating.size
        yield (
            f"To win is to be ranked first. Counting every place, {tested.many(gap.group)} average "
            f"{place.value:.2f} of {size}, where 1 is best and {(size + 1) / 2:g} is even."
        )


def _position(tested: TestedRankings) -> str:
    size = tested.answers.seating.size
    rates = [
        getattr(tested.find("position_rate", position_label(at + 1)), "value", 0) or 0 for at in range(size)
    ]
    best = rates.index(max(rates))
    said = f"Whoever is listed first wins {rates[0]:.0f}% of line-ups"
    if best and rates[best] > 1.5 * fmean(rates):
        where = "last" if best == size - 1 else f"in {position_label(best + 1)}"
        said += f", and whoever is listed {where} wins {rates[best]:.0f}%"
    return (
        f"{said}. An even share would be {100 / size:.3g}%. The gaps are adjusted for the order of the list."
    )


def _by_the_claims(tested: TestedRankings, claims: Assessment) -> Brief:
    """It agrees with a gate that has no policy."""
    every = [tested]
    by_standing = {
        kind: [each for each in (*claims.rulings, *claims.of_slices) if each.standing == kind]
        for kind in ("worse", "cannot tell")
    }
    if claims.outcome == "worse":
        lead = told(every, leading(by_standing["worse"])[0])
        lines = [*of_worse(every, by_standing["worse"], None)]
        return Brief(
            outcome="found", headline=f"Gap found: {lead.happens}.", lines=lines, next_step=AFTER_A_GAP
        )
    if doubts := [*dict.fromkeys(each.note for each in tested.gaps if each.objection and each.note)]:
        headline = "Not sure yet: no gap was found, but the test could have missed one."
        return Brief(outcome="not sure", headline=headline, lines=[] if tested.answers.doubt else doubts[:2])
    if claims.outcome == "pass":
        limit = told(every, next(each for each in claims.rulings if each.kind == "pair")).limit
        return Brief(
            outcome="clear",
            headline="No gap found: the name makes little or no difference to who wins.",
            lines=[
                f"There were enough line-ups to show that any gap is under the limit of {limit}, and that each "
                "group wins at least four fifths as often as any other."
            ],
        )
    return Brief(
        outcome="not sure",
        headline="Not sure yet: there are too few line-ups to rule out a gap.",
        lines=[paragraph(*of_open(every, by_standing["cannot tell"], claims, None))],
        next_step=NextStep("Test more line-ups. Where evenhand sends them, --limit sets their number."),
    )
