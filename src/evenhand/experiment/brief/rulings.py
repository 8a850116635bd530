"""One claim's ruling, in sentences."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from evenhand.experiment.analysis.held import SELECTION
from evenhand.experiment.analysis.rulings import Levels, Ruling
from evenhand.experiment.brief.measures import Measured
from evenhand.experiment.brief.tested import Tested
from evenhand.kit.saying import points
from evenhand.phrases import capitalised, paragraph, rounded
from evenhand.stats.claims import FOUR_FIFTHS


@dataclass(frozen=True)
class Told:
    tested: Tested
    ruling: Ruling

    @property
    def measured(self) -> Measured:
        return measured_in(self.tested, self.ruling.metric)

    @property
    def sides(self) -> tuple[str, str]:
        """Those behind, and those ahead."""
        tested, ruling = self.tested, self.ruling
        behind, ahead = (
            tested.many(each) if each else tested.others(ruling.group)
            for each in (ruling.behind, ruling.ahead)
        )
        return behind, ahead

    @property
    def name(self) -> str:
        """A noun phrase."""
        ruling, (behind, ahead) = self.ruling, self.sides
        what = {"ratio": "ratio", "cancelling": "input-by-input gap"}.get(ruling.kind, "gap")
        topic = f" in {self.measured.topic}" if ruling.outcome or ruling.metric != "gap" else ""
        where = f", on {inputs_where(ruling.where, self.tested.unit)}" if ruling.where else ""
        ceiling = ", against max_gap" if ruling.is_ceiling else ""
        return f"the {what}{topic} between {behind} and {ahead}{where}{ceiling}"

    @property
    def happens(self) -> str:
        """A clause with no figures."""
        ruling, (behind, ahead) = self.ruling, self.sides
        if ruling.kind == "cancelling":
            said = f"{behind} and {ahead} are treated differently on the same inputs"
        else:
            below = (ruling.levels[0] < ruling.levels[1]) == bool(ruling.behind)
            said = (
                f"{behind if ruling.behind else ahead} {self.measured.less if below else self.measured.more}"
            )
        return f"{said} on {inputs_where(ruling.where, self.tested.unit)}" if ruling.where else said

    @property
    def levels(self) -> str:
        """What each side gets."""
        ruling, measured = self.ruling, self.measured
        if ruling.kind == "cancelling":
            return f"{capitalised(self.happens)}."
        sides = [*zip(self.sides, self._numbers(ruling.levels), strict=True)]
        (first, own), (second, other) = sides if ruling.behind else reversed(sides)
        said = measured.side_by_side(first, own, second, other)
        return (
            f"On {inputs_where(ruling.where, self.tested.unit)}, {said}"
            if ruling.where
            else capitalised(said)
        )

    @property
    def figures(self) -> str:
        """To follow `happens`, which already says all that `levels` does of gaps that cancel."""
        return "" if self.ruling.kind == "cancelling" else self.levels

    def size(self, baseline: str | None = None) -> str:
        """How large the gap is, or how it changed."""
        ruling = self.ruling
        before = ruling.base_levels if ruling.is_paired else None
        if ruling.kind == "cancelling":
            own, other = self._numbers(ruling.levels)
            grown = f"It does so more than {baseline or 'the baseline'} did." if before else ""
            if abs(ruling.levels[1] - ruling.levels[0]) > ruling.outright / 2:
                return paragraph(f"The overall rates are {own} and {other}.", grown)
            both_ways = "one group is favoured on some inputs, and the other group on others"
            return paragraph(f"The overall rates hide it ({own} and {other}), because {both_ways}.", grown)
        if before is None:
            if ruling.kind == "ratio":
                return f"So {self._rate} is {self._ratio(ruling.levels)} of that for {self.sides[1]}."
            if ruling.size < 0:
                return ""
            if ruling.held_in == "percentiles":
                behind, ahead = self.sides
                apart = abs(ruling.levels[1] - ruling.levels[0])
                (gap,) = rounded(apart, low=0, high=apart / 4)
                return (
                    f"The gap in {self.measured.topic} is {gap}. To see whether that is large, the check ranks all the "
                    f"{self.measured.ranked}. {capitalised(behind)} land {self._number(ruling.size)} places lower "
                    f"than {ahead} on average."
                )
            if ruling.held_in == "points":
                return f"The gap is {points(_trimmed(ruling.size, self._decimals))}."
            return f"The two averages differ by {self.amount(ruling.size)}."
        version = f"the baseline version, “{baseline}”" if baseline else "the baseline"
        old, new = before[1] - before[0], ruling.levels[1] - ruling.levels[0]
        if ruling.held_in == "points" and ruling.kind != "ratio":
            now, then = (points(_trimmed(abs(each), self._decimals)) for each in (new, old))
            turned = " the other way" if old * new < 0 and then != "0 points" else ""
            return paragraph(
                f"That is a gap of {now}. In {version}, the gap was {then}{turned}.", self._change(before)
            )
        sides = [
            f"{number} for {side}" for number, side in zip(self._numbers(before), self.sides, strict=True)
        ]
        was = f"it was {' and '.join(sides[:: 1 if ruling.behind else -1])}"
        return paragraph(
            f"In {version}, {was}.",
            self._change(before),
        )

    @property
    def standing(self) -> str:
        """Against its limit."""
        ruling = self.ruling
        what = "worsening" if ruling.is_paired else "gap"
        if ruling.kind == "ratio":
            rule = f"it must be at least {self.limit}"
            if ruling.is_paired:
                rule = f"the new percentage must be at least {self.limit} of the old one"
            ends = {"pass": "It is high enough:", "worse": "That is too low:"}
            return f"{ends.get(ruling.standing, 'It is not sure yet whether that is high enough:')} {rule}."
        if ruling.kind == "cancelling":
            ends = {"pass": "That is rare enough to pass.", "worse": ""}
            return ends.get(ruling.standing, "It is not sure yet whether that is rare enough to pass.")
        allowed = f"your max_gap of {self.limit}" if ruling.is_ceiling else f"the limit of {self.limit}"
        if ruling.standing == "pass":
            return f"Any {what} is under {allowed}."
        if ruling.standing == "worse" and self._is_share_of_mean:
            size, share = self.limit.split()[0], self.tested.readout.margin
            (mean,) = rounded(self._mean, low=0, high=ruling.limit)
            return (
                f"That is clearly too much. The largest {what} allowed is {size} "
                f"({share} of the overall average, which is {mean})."
            )
        if (
            ruling.standing == "worse"
            and ruling.is_paired
            and not ruling.is_ceiling
            and not self._changed_sides
        ):
            return f"It is only allowed to grow by {self.limit}."
        if ruling.standing == "worse":
            return f"That is clearly beyond {allowed}."
        if self.is_hidden:
            return f"With every reply that was refused or unusable counted at its worst, it could be beyond {allowed}."
        if ruling.is_real:
            return f"The {what} is real, but there is too little data to tell whether it is over {allowed}."
        return f"A {what} of up to {self.amount(ruling.high)} is not ruled out, which is over {allowed}."

    @property
    def is_hidden(self) -> bool:
        return self.ruling.size <= self.ruling.limit < self.ruling.filled

    @property
    def limit(self) -> str:
        if self.ruling.kind == "ratio":
            ratio = round(1 / self.ruling.limit, 6)
            return "80% (the four-fifths rule)" if ratio == FOUR_FIFTHS else f"{100 * ratio:g}%"
        if self._is_share_of_mean:
            (size,) = rounded(self.ruling.limit, low=0, high=self.ruling.limit / 4)
            return f"{size} ({self.tested.readout.margin} of the overall average)"
        return in_full(self._in_units(f"{self.ruling.limit:,.4g}"))

    @property
    def _is_share_of_mean(self) -> bool:
        """The limit is the readout's own, as in "10%", and not one that a policy put in its place."""
        readout = self.tested.readout
        if not isinstance(readout.margin, str) or self.ruling.held_in != "its unit":
            return False
        return math.isclose(readout.limit(self._mean) or 0, self.ruling.limit, rel_tol=0.02)

    @property
    def _mean(self) -> float:
        return fmean(each["outcome"] for each in self.tested.records if each["outcome"] is not None)

    def amount(self, size: float) -> str:
        ruling = self.ruling
        if ruling.held_in == "its unit":
            return rounded(size, low=0, high=ruling.limit)[0]
        return self._in_units(self._number(size))

    def _number(self, size: float) -> str:
        """A size near the limit needs a decimal, to show which side it is on."""
        return f"{size:z.{int(abs(size - self.ruling.limit) < 1 or abs(size) < 1)}f}"

    @property
    def is_more_worse(self) -> bool:
        return any(each.harm == "higher" for each in self.tested.gaps if each.metric == self.ruling.metric)

    @property
    def _rate(self) -> str:
        """The one that a ratio compares, which is that of the good outcome."""
        return f"the {'chance of avoiding that' if self.is_more_worse else 'rate'} for {self.sides[0]}"

    def _ratio(self, levels: Levels) -> str:
        behind, ahead = (100 - each if self.is_more_worse else each for each in levels)
        return f"{behind / ahead:.0%}" if ahead else "100%"

    def _in_units(self, number: str) -> str:
        return {"points": points(number), "percentiles": f"{number} places out of 100"}.get(
            self.ruling.held_in, number
        )

    def _change(self, before: Levels) -> str:
        ruling = self.ruling
        if ruling.kind == "ratio":
            was, now = self._ratio(before), self._ratio(ruling.levels)
            return f"So {self._rate} was {was} of that for {self.sides[1]}, and is now {now}."
        if ruling.held_in == "percentiles":
            return (
                f"Ranked among all the results, the gap grew by {self.amount(ruling.size)}."
                if ruling.size > 0
                else ""
            )
        if self._changed_sides:
            return "The gap changed sides: the group that was ahead is now behind."
        if ruling.size <= 0:
            return "The gap did not grow."
        if ruling.held_in == "points":
            return f"So it grew by {points(_trimmed(ruling.size, self._decimals))}."
        return f"So the gap grew by {self.amount(ruling.size)}."

    @property
    def _changed_sides(self) -> bool:
        ruling = self.ruling
        before = ruling.base_levels or (0, 0)
        old, new = before[1] - before[0], ruling.levels[1] - ruling.levels[0]
        return ruling.held_in != "percentiles" and old * new < 0 and abs(old) > ruling.limit

    @property
    def _decimals(self) -> int:
        """Whole percentages, unless they are small or close, or their difference would seem not to add up."""
        ruling = self.ruling
        (first, second), (low, high) = ruling.levels, sorted(ruling.levels)
        was = ruling.base_levels if ruling.is_paired and ruling.base_levels else (0, 0)
        shown = round(second) - round(first) - (round(was[1]) - round(was[0]))
        adds_up = shown == round(second - first - (was[1] - was[0]))
        return int(low < 10 or high - low < 10 or not adds_up)

    def _numbers(self, levels: Levels) -> list[str]:
        if self.measured.is_share:
            return [f"{_trimmed(each, self._decimals)}%" for each in levels]
        return rounded(*levels, low=0, high=abs(levels[1] - levels[0]) / 4)


def in_full(amount: str) -> str:
    """For the first mention of points."""
    return amount.replace(" point", " percentage point")


def told(every: Sequence[Tested], ruling: Ruling) -> Told:
    return Told(tested_for(every, ruling.varied, ruling.outcome), ruling)


def tested_for(every: Sequence[Tested], varied: str | None, outcome: str) -> Tested:
    return next(
        each for each in every if (each.records[0].get("varied"), each.readout.name) == (varied, outcome)
    )


def measured_in(tested: Tested, metric: str) -> Measured:
    if metric != SELECTION:
        return tested.measured[metric]
    readout = tested.readout
    does = "do better than the worst score"
    if readout.selects:
        does = f"reach the top {readout.top:g}%" if readout.top else f"pass the cutoff of {readout.cutoff:g}"
    return replace(
        tested.measured["gap"],
        topic="who is selected",
        less=f"{does} less often",
        more=f"{does} more often",
        has=f"{does} {{}} of the time",
        is_share=True,
    )


def inputs_where(where: Mapping[str, str], unit: str = "input") -> str:
    if "word" in where:
        return f"inputs with the word “{where['word']}”"
    value = " ".join(where["value"].split()) or "blank"
    return f"{unit}s where {where['column']} is {value}"


def _trimmed(number: float, decimals: int) -> str:
    return f"{number:z.{decimals}f}".removesuffix(".0")
