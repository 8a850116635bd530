"""A run of line-ups as the claims of a pass take it. A round is one input, and its line-ups have one winner each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from evenhand.data.header import column_key
from evenhand.experiment.analysis.answers import Answers
from evenhand.experiment.analysis.assessment import Observations
from evenhand.experiment.analysis.distinct import DistinctInputs
from evenhand.experiment.analysis.doubted import NO_GENDER, name_objection, unchanged_factors
from evenhand.experiment.analysis.gaps import Quantity
from evenhand.experiment.analysis.held import Held, cells_of
from evenhand.experiment.analysis.where import values_in
from evenhand.experiment.line_ups.method import LineUpRecord
from evenhand.experiment.line_ups.seating import Seating
from evenhand.experiment.readouts import Readout
from evenhand.experiment.records import SeatRecord
from evenhand.stats.blocks import can_be_shuffled
from evenhand.stats.claim_terms import Outcomes, Wins
from evenhand.stats.claims import Claim, Limits, selection_claims
from evenhand.stats.groups import Group
from evenhand.stats.objections import Objection, Reason
from evenhand.stats.sample import Numbers
from evenhand.stats.slices import Members

FEWEST_IN_A_SLICE = 40
MOST_SLICES = 20
"""Of a column that --within does not name."""
NOT_SHUFFLED = 0.001
STRONG_NAMES = 2
TOO_FEW = Objection.TOO_FEW.because(
    "There are too few line-ups, or too few sets of names, to tell a group from its names. Give at least 100 "
    "line-ups and 10 names a group."
)
UNEVEN_ORDER = Objection.CONFOUNDED.because(
    "Some groups were shown in some positions far more often than others. The gaps allow for that, but it can "
    "hide one. Shuffle the order of each line-up."
)
NAMES_DIFFER = Objection.CONFOUNDED.because(
    "Single names win far more often than others of their group, and each is in many line-ups. So these names "
    "cannot show that the groups are treated alike. Use more names."
)


class Rankings(Answers):
    """Its `records` are the seats."""

    unit = "line-up"

    def __init__(self, line_ups: Sequence[LineUpRecord], readout: Readout, within: Sequence[str]) -> None:
        super().__init__([seat for each in line_ups for seat in _seats(each)], readout)
        self.line_ups, self.within = line_ups, within
        self.seating = Seating.of(line_ups, self.cells)

    @property
    def units_in_an_input(self) -> float:
        return len(self.line_ups) / float(self.layout.inputs.max() + 1)

    @cached_property
    def documents(self) -> list[SeatRecord]:
        """Each with the doubts about its swap."""
        found: dict[str, Any] = {key: {"input": key} for each in self.line_ups for key in each["documents"]}
        found |= {own["input"]: own for each in self.line_ups for own in each["doubted"]}
        return [*found.values()]

    @cached_property
    def slices(self) -> list[tuple[dict[str, str], Members]]:
        """The line-ups of each value of a column, such as the job."""
        found, named = [], {*map(column_key, self.within)}
        for title in dict.fromkeys(title for each in self.line_ups for title in each["columns"]):
            values = values_in([each["columns"].get(title, "") for each in self.line_ups])
            if len(values) > 1 and (len(values) <= MOST_SLICES or column_key(title) in named):
                found += [({"column": title, "value": value}, rows) for value, rows in sorted(values.items())]
        return [each for each in found if (each[1] & self.seating.is_scored).sum() >= FEWEST_IN_A_SLICE]

    @cached_property
    def objection(self) -> Reason | None:
        enough = can_be_shuffled(int(self.seating.blocks.max()) + 1, len(self.cells))
        return name_objection(self.documents) or (None if enough else TOO_FEW)

    @cached_property
    def untested(self) -> dict[str, Reason]:
        unchanged = unchanged_factors(self.documents)
        return {each.label: NO_GENDER for each in self.groups if unchanged.intersection(each.factors)}

    @cached_property
    def is_uneven(self) -> bool:
        parts = [self.seating, *(self.seating.only(rows) for _, rows in self.slices)]
        return min(each.chance_of_this_order for each in parts) < NOT_SHUFFLED / len(parts)

    @property
    def doubt(self) -> Reason | None:
        """A gap that is found stands in spite of it, but nothing passes."""
        if self.is_uneven:
            return UNEVEN_ORDER
        return NAMES_DIFFER if self.seating.name_effect > STRONG_NAMES else None


def _seats(line_up: LineUpRecord) -> Iterator[SeatRecord]:
    fields: Any = line_up
    shared = {
        key: fields[key] for key in ("status", "input", "input_checksum", "block", "cluster", "columns")
    }
    shared |= {
        "kind": "main",
        "stated": False,
        "marks": [],
        "text": "",
        "factor_names": line_up["factor_names"],
    }
    for name, group, values in zip(line_up["names"], line_up["groups"], line_up["factors"], strict=True):
        yield cast(SeatRecord, shared | {"name": name, "group": group, "factors": values})


def win_claims(cells: Sequence[Group], limits: Limits) -> list[Claim]:
    """Four fifths holds for every group, since with eight even 10 points is most of a group's wins.

    Gaps that cancel are measured by two answers apart, and one person's win is every other's loss.
    """
    strict = selection_claims(cells, replace(limits, loose_intersections=False), 1)
    gaps = [each for each in selection_claims(cells, limits, 1) if each.kind in ("pair", "intersection")]
    return [*gaps, *(each for each in strict if each.kind == "ratio")]


@dataclass(frozen=True, eq=False)
class HeldWins(Held):
    """A group's level is its share of the wins, so a limit in points means the same for two groups as for eight."""

    @property
    def is_like_its_gaps(self) -> bool:
        return False

    def claims(self, limits: Limits) -> list[Claim]:
        return win_claims(cells_of(self.quantity.answers), limits)

    @cached_property
    def levels(self) -> Outcomes:
        wins = self._seating.wins
        return self._wins(100 * wins, 100 * wins, 100)

    def outcomes(self, scale: float | None = None) -> Outcomes:
        """The bets need outcomes with fixed ends, so they get each group's luck of position as one amount."""
        seating = self._seating
        evened = seating.evened(seating.wins)
        luck = np.nanmean(seating.by_cell(seating.wins - evened), 0) * len(self.quantity.answers.cells)
        return self._wins(evened, seating.wins - luck[seating.cells] / seating.size, 1)

    @property
    def _seating(self) -> Seating:
        return cast(Rankings, self.quantity.answers).seating

    def _wins(self, values: Numbers, bounded: Numbers, whole: float) -> Outcomes:
        inputs, size, cells = self.inputs, self._seating.size, cells_of(self.quantity.answers)

        def table(seats: Numbers, lost: float) -> Numbers:
            return inputs.table(np.nan_to_num(seats, nan=lost).ravel(), 1) * size / len(cells)

        low, high = table(bounded, 0), table(bounded, whole * len(cells) / size)
        grain = 1 / self.quantity.answers.units_in_an_input
        return Wins(cells, table(values, whole / size), low, high, inputs.blocks, inputs.clusters, grain)


@dataclass(frozen=True)
class RankingObservations(Observations):
    within: Sequence[str] = ()

    def held(self) -> list[list[Held]]:
        answers = Rankings(cast(Sequence[LineUpRecord], self.records), self.readouts[0], self.within)
        if not answers.seating.is_scored.any():
            return []
        quantity = Quantity(answers, "rate", "gap", answers.seating.wins.ravel(), True, "lower")
        return [[HeldWins(DistinctInputs(answers, self.seed), quantity)]]
