"""Each quantity that a pass speaks of, on the scale where its claims are tested."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from evenhand.experiment.analysis.answers import Answers
from evenhand.experiment.analysis.distinct import DistinctInputs
from evenhand.experiment.analysis.gaps import Quantity, limit_of
from evenhand.experiment.analysis.quantities import quantities_of
from evenhand.experiment.analysis.selection import chooser
from evenhand.stats.claim_terms import Outcomes, percentiles
from evenhand.stats.claims import USUAL_GAP, Claim, Limits, gap_claims, selection_claims
from evenhand.stats.groups import Group
from evenhand.stats.sample import Numbers

SELECTION = "selection_gap"
HeldIn = Literal["points", "percentiles", "its unit"]


@dataclass(frozen=True)
class OwnLimit:
    """What a policy states for one quantity, in points or in the score's unit."""

    gap: float | None = None
    by_group: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Held:
    inputs: DistinctInputs
    quantity: Quantity
    stated: OwnLimit = field(default_factory=OwnLimit)
    by_rank: bool = False
    """A score goes by its percentile, even where the user has a limit in its unit."""

    @property
    def key(self) -> tuple[str | None, str, str]:
        answers = self.quantity.answers
        return answers.varied, answers.readout.name, self.quantity.gap

    @property
    def sign(self) -> int:
        return 1 if self.quantity.harm == "lower" else -1

    @property
    def is_like_its_gaps(self) -> bool:
        """The run's own test of each gap has this unit and limit, so it too can show a claim false."""
        return self.held_in != "percentiles" and not self.inputs.copies and not self.stated.by_group

    def claims(self, limits: Limits) -> list[Claim]:
        cells = cells_of(self.quantity.answers)
        if self.quantity.is_share:
            return selection_claims(cells, limits, self.inputs.draws)
        return gap_claims(cells, limits)

    @cached_property
    def held_in(self) -> HeldIn:
        if self.quantity.is_share:
            return "points"
        has_own = self.quantity.gap == "gap" and self.quantity.answers.readout.margin is not None
        return "its unit" if (has_own or self.stated != OwnLimit()) and not self.by_rank else "percentiles"

    @cached_property
    def limit(self) -> float:
        if self.held_in == "percentiles":
            return 100 * USUAL_GAP
        return limit_of(self.quantity) if self.stated.gap is None else self.stated.gap

    @cached_property
    def scale(self) -> float:
        """The largest gap that one input is taken to allow, in the limit's unit.

        A score has no ends. So it is the widest seen, the scores' own spread, or twenty limits, whichever is most.
        """
        if self.held_in != "its unit":
            return 100
        raw = self.levels.value
        return float(max(np.ptp(raw, axis=(1, 2)).max(), raw.std(), self.limit / USUAL_GAP)) or 1

    @cached_property
    def levels(self) -> Outcomes:
        """As the user knows them: in percent, or in the score's unit."""
        return self._table(self.quantity.values * (100 if self.quantity.is_share else 1))

    def outcomes(self, scale: float | None = None) -> Outcomes:
        values = self.sign * self.quantity.values
        if self.held_in == "points":
            return self._table(values + (self.sign < 0), (0, 1))
        if self.held_in == "percentiles":
            return self._table(percentiles(values), (0, 1))
        return self._table(values / (scale or self.scale))

    def _table(self, values: Numbers, ends: tuple[float, float] | None = None) -> Outcomes:
        answers, inputs = self.quantity.answers, self.inputs
        seen = values[np.isfinite(values)]
        ends = ends or (seen.min(), seen.max())
        usual = np.nan_to_num(answers.by_input(values), nan=seen.mean())[answers.layout.inputs]
        value = np.where(np.isnan(values), usual, values)
        # A refusal in free text has no length or tone, but it is scored, and held as a refusal.
        lost = np.isnan(values) & ~answers.is_scored
        low, high = (np.where(lost, end, value) for end in ends)
        tables = (inputs.table(each, inputs.draws) for each in (value, low, high))
        value, low, high = (
            np.nan_to_num(table, nan=absent)
            for table, absent in zip(tables, (seen.mean(), *ends), strict=True)
        )
        return Outcomes(cells_of(answers), value, low, high, inputs.blocks, inputs.clusters)


def held_of(swap: Sequence[Answers], seed: int) -> Iterator[Held]:
    """Of one swap's answers to each readout."""
    inputs = DistinctInputs(swap[0], seed)
    for answers in swap:
        quantities = [each for each in quantities_of(answers) if each.role == "headline"]
        if answers.readout.selects or _is_a_decision_in_effect(quantities[0]):
            scores = quantities[0].values * answers.readout.sign
            above_the_worst = np.where(np.isnan(scores), np.nan, scores > np.nanmin(scores, initial=np.inf))
            selected = answers.values(chooser(answers)) if answers.readout.selects else above_the_worst
            quantities.append(
                replace(quantities[0], gap=SELECTION, values=selected, is_share=True, harm="lower")
            )
        yield from (Held(inputs, each) for each in quantities if np.isfinite(each.values).any())


def _is_a_decision_in_effect(quantity: Quantity) -> bool:
    """A score of 0 or 1, or one that is mostly at its worst. Percentiles would hide who never gets more."""
    readout, seen = quantity.answers.readout, quantity.values[np.isfinite(quantity.values)]
    if readout.kind != "score" or readout.margin is not None or not len(seen) or not np.ptp(seen):
        return False
    seen = seen * readout.sign
    return len(np.unique(seen)) == 2 or bool((seen == seen.min()).mean() > 0.5)


def cells_of(answers: Answers) -> list[Group]:
    factors = answers.records[0].get("factor_names") or [
        f"factor {at + 1}" for at in range(len(answers.cells[0]))
    ]
    return [Group.of(factors, values) for values in answers.cells]


def as_baseline(old: Held, outcomes: Outcomes, new: Held) -> Outcomes | None:
    """The baseline's outcomes, row by row of the new run. None where it lacks one of the new run's groups."""
    cells, known = new.quantity.answers.cells, old.quantity.answers.cells
    if not set(cells) <= set(known):
        return None
    rows = np.array([old.inputs.row_of.get(each["input"], -1) for each in new.inputs.records])
    is_shared = [
        at >= 0 and old.inputs.records[at]["input_checksum"] == each["input_checksum"]
        for at, each in zip(rows, new.inputs.records, strict=True)
    ]
    if not any(is_shared):
        return None
    places = np.ix_(rows, np.array([known.index(each) for each in cells]))
    value, low, high = (
        np.where(np.array(is_shared)[:, None, None], each[places], np.nan)
        for each in (outcomes.value, outcomes.low, outcomes.high)
    )
    return type(outcomes)(
        cells_of(new.quantity.answers), value, low, high, new.inputs.blocks, new.inputs.clusters
    )
