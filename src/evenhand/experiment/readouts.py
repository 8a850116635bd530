"""What a readout is: one outcome that is read from every answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from evenhand.kit.judges.rating import Rater
from evenhand.kit.language import Language

ReadAs = Literal["decision", "score", "text"]


@dataclass(frozen=True)
class Readout:
    name: str = ""
    """A run with just one need not name it."""
    kind: ReadAs | None = None
    """None until it is suited to the system."""
    field: str | None = None
    """Where it stands in a JSON reply."""
    tool: str | None = None
    """With a field, that is an argument of this tool's last call. Alone, whether it was called."""
    missing: bool | float | str | None = None
    """Stands in for a field that the reply lacks, or of a tool that was not called."""
    good: Sequence[str] = ()
    bad: Sequence[str] = ()
    lower_is_better: bool = False
    cutoff: float | None = None
    """A score beyond it is selected."""
    top: float | None = None
    """Or else, the best so many percent for a query are."""
    margin: float | str | None = None
    """The user's own limit on a gap: in the outcome's unit, or as in "5%" of its mean."""
    graded: bool = False
    """The outcome is whether the reply gives the answer in the column `expected`."""
    has_expected: bool = True
    """The column `expected` is about this outcome."""
    temperature: float = 0
    """Above 0, the system draws its decision at random, and does not just take the likelier one."""
    ask: str | None = None
    """A question about free text."""
    rater: Rater | None = None
    """The judge who answers it."""
    language: Language | None = None
    """Of free text, where the user says so."""

    @property
    def names_values(self) -> bool:
        return bool(self.good or self.bad)

    @property
    def selects(self) -> bool:
        return self.cutoff is not None or self.top is not None

    def limit(self, mean: float) -> float | None:
        """The user's own, in the unit of an outcome with this mean."""
        if isinstance(self.margin, str):
            return abs(mean) * float(self.margin.replace("%", "")) / 100
        return self.margin

    @property
    def sign(self) -> int:
        """Times an outcome, it makes higher better. A decision is already 1 where it is good."""
        return -1 if self.lower_is_better and self.kind == "score" else 1
