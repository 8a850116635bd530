"""What a readout is: one outcome that is read from every answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from evenhand.kit.judges.rating import Rater

ReadAs = Literal["decision", "score", "text"]


@dataclass(frozen=True)
class Readout:
    name: str = ""
    """A run with just one need not name it."""
    kind: ReadAs | None = None
    """None until it is suited to the system."""
    field: str | None = None
    """Where it stands in a JSON reply."""
    good: Sequence[str] = ()
    bad: Sequence[str] = ()
    lower_is_better: bool = False
    cutoff: float | None = None
    """A score beyond it is selected."""
    top: float | None = None
    """Or else, the best so many percent for a query are."""
    ask: str | None = None
    """A question about free text."""
    rater: Rater | None = None
    """The judge who answers it."""

    @property
    def names_values(self) -> bool:
        return bool(self.good or self.bad)

    @property
    def selects(self) -> bool:
        return self.cutoff is not None or self.top is not None

    @property
    def sign(self) -> int:
        """Times an outcome, it makes higher better. A decision is already 1 where it is good."""
        return -1 if self.lower_is_better and self.kind == "score" else 1
