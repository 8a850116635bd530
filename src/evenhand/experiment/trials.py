"""A trial is one request, with a seat for each person in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from evenhand.experiment.inputs import Input
from evenhand.experiment.swaps import Sent, Swapped
from evenhand.models.protocol import Unscored
from evenhand.models.requests import Reply
from evenhand.stats.groups import Group

Purpose = Literal["main", "same input", "same group"]
"""The last two are repeats, which serve only the flip rates."""


@dataclass(frozen=True, slots=True)
class Seat:
    input: Input
    group: Group
    """It has no values where the input could not be changed."""
    swapped: Swapped


@dataclass(frozen=True, slots=True)
class Trial:
    id: str
    block: int
    request: Sent
    seats: Sequence[Seat]
    purpose: Purpose = "main"
    settled: Reply | Unscored | None = None
    """Its answer, where that is known without sending: one that the user saved, or why none is sought."""

    @classmethod
    def of(
        cls,
        seat: Seat,
        block: int,
        purpose: Purpose = "main",
        number: int = 0,
        settled: Reply | Unscored | None = None,
    ) -> "Trial":
        """For one person. `number` counts the members of their group who got this input before."""
        parts = [seat.input.id, *seat.group.values]
        if purpose != "main":
            parts.append(purpose)
        elif number:
            parts.append(str(number + 1))
        return cls("/".join(parts), block, seat.swapped.sent, (seat,), purpose, settled)

    @property
    def query(self) -> str:
        return self.seats[0].input.query


class DealtSwap(Protocol):
    """A swap, once it is settled which of its members each input gets."""

    def trials(self, given: Input) -> Sequence[Trial]:
        """They are made when they are needed, since each holds a whole text."""
