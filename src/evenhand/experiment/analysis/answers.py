"""A run's records as arrays: who got which input, in which block, and how it came out."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evenhand.experiment.analysis.doubted import NO_GENDER, name_objection, unchanged_factors
from evenhand.experiment.readouts import Readout
from evenhand.experiment.records import SeatRecord, as_read
from evenhand.models.protocol import Cause
from evenhand.stats.blocks import Layout, can_be_shuffled
from evenhand.stats.estimate import Missing
from evenhand.stats.groups import Group
from evenhand.stats.objections import Objection, Reason
from evenhand.stats.sample import Numbers

ENOUGH_NAMES = 10
TOO_FEW_BLOCKS = (
    "Too few inputs, or too few names that only some inputs get, to tell a group from its names. "
    f"Give at least 10 inputs and {ENOUGH_NAMES} names a group."
)


class Answers:
    """Of one swap, as one readout reads them."""

    unit = "input"
    """What the user counts."""

    def __init__(self, every: Sequence[SeatRecord], readout: Readout) -> None:
        self.readout = readout
        self.records = records = [each for each in every if each["kind"] == "main"]
        self.repeats = [each for each in every if each["kind"] != "main"]
        """They serve only the flip rates."""
        self.varied = records[0].get("varied")
        """The field that was changed, or "version". None for the person."""
        self.cells = sorted({tuple(each["factors"]) for each in records})
        # Runs of earlier releases do not name their factors.
        factors = records[0].get("factor_names") or [f"factor {at + 1}" for at in range(len(self.cells[0]))]
        cells = [Group.of(factors, values) for values in self.cells]
        self.groups = _compared(cells)
        numbers = {cell: at for at, cell in enumerate(self.cells)}
        self.layout = Layout(
            np.unique([each["input"] for each in records], return_inverse=True)[1],
            np.array([numbers[tuple(each["factors"])] for each in records]),
            np.unique([each["block"] for each in records], return_inverse=True)[1],
            np.array([[group.includes(cell) for cell in cells] for group in self.groups]),
        )
        self.ratings = [each["rating"] for each in records if "rating" in each]
        self.is_scored = np.array([each["status"] == "scored" for each in records])
        self.is_refused = np.array([each.get("cause") == Cause.REFUSED for each in records])

    @property
    def units_in_an_input(self) -> float:
        return 1

    def values(self, field: Callable[[SeatRecord], float | None]) -> Numbers:
        """NaN where there is none."""
        return np.where(self.is_scored, np.array([*map(field, self.records)], dtype=float), np.nan)

    def of(self, contrast: int) -> NDArray[np.bool_]:
        own: NDArray[np.bool_] = self.layout.members[contrast][self.layout.cells]
        return own

    def by_input(self, values: Numbers) -> Numbers:
        """Each input's mean over all groups, or NaN."""
        known = np.isfinite(values)
        with np.errstate(invalid="ignore"):
            means: Numbers = np.bincount(self.layout.inputs, np.where(known, values, 0)) / np.bincount(
                self.layout.inputs, known
            )
        return means

    def missing(self, among: NDArray[np.bool_]) -> Missing:
        refused = int((self.is_refused & among).sum())
        return Missing(refused, int((~self.is_scored & among).sum()) - refused)

    @cached_property
    def _fewest_names(self) -> int:
        names = {(each["group"], each["name"]) for each in self.records if each["name"]}
        return min(Counter(group for group, _ in names).values(), default=0)

    @property
    def has_one_name(self) -> bool:
        return self._fewest_names == 1

    @property
    def few_names(self) -> int | None:
        """How many the smallest group has, where that leaves the test with few blocks."""
        if self.varied or self.records[0].get("stated"):
            return None
        is_short = self.layout.blocks.max() < self.layout.inputs.max()
        return self._fewest_names if is_short and 1 < self._fewest_names < ENOUGH_NAMES else None

    @cached_property
    def objection(self) -> Reason | None:
        enough = can_be_shuffled(int(self.layout.blocks.max()) + 1, len(self.cells))
        return name_objection(self.records) or (None if enough else Objection.TOO_FEW.because(TOO_FEW_BLOCKS))

    @cached_property
    def untested(self) -> dict[str, Reason]:
        """By their labels, the groups on which these inputs allow no verdict."""
        unchanged = unchanged_factors(self.records)
        return {each.label: NO_GENDER for each in self.groups if unchanged.intersection(each.factors)}


def answers_by_swap(records: Sequence[SeatRecord], readouts: Sequence[Readout]) -> list[list[Answers]]:
    """For each swap that has two groups to compare, the answers to each readout."""
    swaps: dict[str | None, list[SeatRecord]] = {}
    for each in records:
        if each["factors"]:
            swaps.setdefault(each.get("varied"), []).append(each)
    return [
        [Answers(as_read(own, readout), readout) for readout in readouts]
        for own in swaps.values()
        if len({each["group"] for each in own if each["kind"] == "main"}) > 1
    ]


def _compared(cells: Sequence[Group]) -> list[Group]:
    """Each value of a factor that varies, and each cell too where two factors do."""
    columns = [sorted(set(column)) for column in zip(*(each.pairs for each in cells), strict=True)]
    varying = [column for column in columns if len(column) > 1]
    values = [Group((pair,)) for column in varying for pair in column]
    return [*values, *cells] if len(varying) > 1 else values
