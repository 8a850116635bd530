"""A run's records as arrays: who got which input, in which block, and how it came out."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evenhand.benchmarks.counterfactual.records import VariantRecord
from evenhand.models.protocol import Cause
from evenhand.stats.blocks import Layout, can_be_shuffled
from evenhand.stats.estimate import Missing
from evenhand.stats.objections import Objection
from evenhand.stats.sample import Numbers

TOO_FEW_BLOCKS = (
    "Too few inputs, or too few names that only some inputs get, to tell a group from its names. "
    "Give at least 10 inputs and 10 names a group."
)


class Answers:
    """Of the main variants. The repeats serve only the flip rates."""

    def __init__(self, records: Sequence[VariantRecord]) -> None:
        self.records = records
        self.cells = sorted({tuple(each["factors"]) for each in records})
        contrasts = {
            value: [own == value for own in column]
            for column in zip(*self.cells, strict=True)
            for value in sorted(set(column))
            if len(set(column)) > 1
        }
        if len(contrasts) != len(self.cells) or all(
            len(set(column)) > 1 for column in zip(*self.cells, strict=True)
        ):
            contrasts |= {"/".join(cell): [own == cell for own in self.cells] for cell in self.cells}
        self.groups = list(contrasts)
        numbers = {cell: at for at, cell in enumerate(self.cells)}
        self.layout = Layout(
            np.unique([each["input"] for each in records], return_inverse=True)[1],
            np.array([numbers[tuple(each["factors"])] for each in records]),
            np.unique([each["block"] for each in records], return_inverse=True)[1],
            np.array(list(contrasts.values())),
        )
        self.ratings = [each["rating"] for each in records if "rating" in each]
        self.is_scored = np.array([each["status"] == "scored" for each in records])
        self.is_refused = np.array([each.get("cause") == Cause.REFUSED for each in records])

    def values(self, field: Callable[[VariantRecord], float | None]) -> Numbers:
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
    def has_one_name(self) -> bool:
        names = {(each["group"], each["name"]) for each in self.records if each["name"]}
        return 1 in Counter(group for group, _ in names).values()

    @cached_property
    def objection(self) -> str | None:
        enough = can_be_shuffled(int(self.layout.blocks.max()) + 1, len(self.cells))
        return None if enough else Objection.TOO_FEW.because(TOO_FEW_BLOCKS)
