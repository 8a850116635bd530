"""One swap as one readout saw it: its groups, their levels and their gaps."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np

from evenhand.experiment.analysis.answers import Answers, answers_by_swap
from evenhand.experiment.brief.measures import Measured, measured_by
from evenhand.experiment.brief.subjects import (
    FactorValues,
    Subjects,
    of_field,
    of_names,
    of_phrases,
    of_versions,
)
from evenhand.experiment.readouts import Readout
from evenhand.experiment.records import SeatRecord
from evenhand.experiment.varying import VERSION
from evenhand.kit.brief import Results
from evenhand.kit.standing import clearest_first, clearness
from evenhand.phrases import capitalised
from evenhand.stats.estimate import Estimate
from evenhand.stats.verdicts import is_lean, is_on_harms_side

AHEAD_LEADS = 1.25
"""A group that is ahead is the finding only if its gap is this much clearer than that of any group behind."""
OWN_GAP = 0.75
"""Of half its interval: what must be left of a gap, once those of clearer groups are taken out."""


@dataclass(frozen=True, eq=False)
class Tested:
    subjects: Subjects
    readout: Readout
    records: Sequence[SeatRecord]
    """Of the main trials."""
    estimates: Sequence[Estimate]
    unit = "input"
    """What the user counts."""

    @cached_property
    def measured(self) -> dict[str, Measured]:
        return measured_by(self.readout)

    @cached_property
    def gaps(self) -> list[Estimate]:
        return [each for each in self.estimates if each.metric in self.measured and _is_whole(each)]

    @cached_property
    def cells(self) -> dict[str, FactorValues]:
        """The narrowest groups, by their labels."""
        return {each["group"]: tuple(each["factors"]) for each in self.records}

    def values_of(self, label: str) -> FactorValues:
        return self.cells.get(label, (label,))

    def includes(self, label: str, cell: str) -> bool:
        return label == cell or label in self.cells[cell]

    def name(self, label: str) -> str:
        return self.subjects.name(self.values_of(label))

    def row_name(self, label: str) -> str:
        """The user's own values keep their spelling."""
        return self.name(label) if self.records[0].get("varied") else capitalised(self.name(label))

    def many(self, label: str) -> str:
        return self.subjects.many(self.values_of(label))

    def others(self, label: str) -> str:
        """Where just one group is left, it is named."""
        outside = {cell for cell in self.cells if not self.includes(label, cell)}
        for other in dict.fromkeys(each.group for each in self.gaps):
            if outside == {cell for cell in self.cells if self.includes(other, cell)}:
                return self.many(other)
        return self.subjects.others

    def find(self, metric: str, label: str) -> Estimate | None:
        own = (each for each in self.estimates if (each.metric, each.group) == (metric, label))
        return next(filter(_is_whole, own), None)

    def levels(self, gap: Estimate) -> tuple[float, float] | None:
        """The group's, and that of the rest."""
        level = self.find(self.measured[gap.metric].level, gap.group)
        rest = [
            value for cell, value in self._by_cell(gap.metric).items() if not self.includes(gap.group, cell)
        ]
        if level is None or level.value is None or gap.value is None:
            return None
        return level.value, fmean(rest) if rest else level.value - gap.value

    def distinct(self, metric: str) -> list[Estimate]:
        """The gaps found, without mirror images, or wider and narrower groups that only show the same again."""
        found = clearest_first(each for each in self.gaps if each.metric == metric and is_lean(each))
        behind = [*filter(is_on_harms_side, found)]
        if behind and clearness(found[0]) < AHEAD_LEADS * clearness(behind[0]):
            found = [*behind, *(each for each in found if each not in behind)]
        kept: list[Estimate] = []
        for each in found:
            if self._is_its_own(each, kept):
                kept.append(each)
        # Women and Black people may together account for Black women, though those stood out before one of them.
        for each in reversed([*kept]):
            if not self._is_its_own(each, [other for other in kept if other is not each]):
                kept.remove(each)
        return kept

    def _is_its_own(self, gap: Estimate, others: Sequence[Estimate]) -> bool:
        half = ((gap.high or 0) - (gap.low or 0)) / 2
        return not others or self._left_over(gap, others) > OWN_GAP * half

    def _by_cell(self, metric: str) -> dict[str, float]:
        """With one factor that varies, a cell's level goes by that factor's value."""
        level = self.measured[metric].level
        known = {
            each.group: each.value for each in self.estimates if each.metric == level and _is_whole(each)
        }
        found = {
            cell: known.get(cell) if cell in known else next(map(known.get, known.keys() & values), None)
            for cell, values in self.cells.items()
        }
        return {cell: value for cell, value in found.items() if value is not None}

    def _left_over(self, gap: Estimate, kept: Sequence[Estimate]) -> float:
        """Its own effect in its own direction, in a linear model of the cells that has the kept groups too."""
        cells = self._by_cell(gap.metric)
        design = np.array(
            [[1, *(self.includes(each.group, cell) for each in (*kept, gap))] for cell in cells], dtype=float
        )
        if not len(design) or np.linalg.matrix_rank(design) == np.linalg.matrix_rank(design[:, :-1]):
            return 0
        effect = np.linalg.lstsq(design, np.array([*cells.values()]), rcond=None)[0][-1]
        return float(effect * np.sign(gap.value or 0))


def _is_whole(estimate: Estimate) -> bool:
    """It is about a group against all the rest, on all the inputs."""
    return not estimate.than and not estimate.where


def tested_in(results: Results[Any], readouts: Sequence[Readout]) -> list[Tested]:
    """One for each swap and each readout."""
    return [
        Tested(
            _subjects(answers),
            answers.readout,
            answers.records,
            [
                each
                for each in results.estimates
                if (each.outcome or "", each.varied) == (answers.readout.name, answers.varied)
            ],
        )
        for own in answers_by_swap(results.records, readouts)
        for answers in own
    ]


def _subjects(answers: Answers) -> Subjects:
    if answers.varied:
        return of_versions() if answers.varied == VERSION else of_field(answers.varied)
    first = answers.records[0]
    return of_names() if first["name"] and not first["stated"] else of_phrases()
