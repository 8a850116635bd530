"""The inputs in which a gap was found to sit."""

from collections.abc import Sequence
from dataclasses import dataclass

from evenhand.report.lineup import Part
from evenhand.stats.estimate import Estimate


@dataclass(frozen=True)
class GapSlice:
    system: int
    estimate: Estimate
    inputs: frozenset[str]

    @property
    def name(self) -> str:
        """To follow "inputs"."""
        where = self.estimate.where or {}
        if "word" in where:
            return f"with the word “{where['word']}”"
        return f"where {where['column']} is “{where['value']}”"


def slices_of(parts: Sequence[Part]) -> list[GapSlice]:
    return [
        GapSlice(system, each, frozenset(each.inputs))
        for system, part in enumerate(parts)
        for each in part.results
        if each.inputs
    ]
