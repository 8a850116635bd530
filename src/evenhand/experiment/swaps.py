"""What a swap is: one thing that is changed in every input, with all else as it was."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from evenhand.experiment.inputs import Input
from evenhand.experiment.people.doubts import Doubt
from evenhand.stats.groups import Group


@dataclass(frozen=True, slots=True)
class Sent:
    """What the system is given. `systems` makes of it the request that suits each kind."""

    text: str
    system_prompt: str | None = None
    """Where the swap changed that too."""
    record: str | None = None
    """As JSON, for a system that takes a dictionary. One that takes text gets `text`."""
    turns: tuple[str, ...] = ()
    """The user's messages, where it is a conversation. `text` then has them all, with blank lines between."""
    slots: tuple[tuple[str, str], ...] = ()
    """The words for each slot of a service's request."""


@dataclass(frozen=True, slots=True)
class Swapped:
    """One input as one member of a group has it."""

    sent: Sent
    name: str = ""
    """What stands for the group here: a name, a phrase, a field's value or a version's column."""
    marks: Sequence[tuple[int, int]] = ()
    """Where the changed words start and end."""
    named_by: int = 0
    """A text that is cut before this place has lost what tells the group."""
    held: str | None = None
    """Where it is not the name that changes, the one that all groups get."""
    varied: str = ""
    """The field that changed, or "version". Empty where it is the person."""
    doubts: tuple[Doubt, ...] = ()
    """Why the change may be wrong or incomplete."""
    unchanged_factors: tuple[str, ...] = ()
    """Those that the text itself still tells of, as a German one does of gender."""


class Swap(Protocol):
    @property
    def groups(self) -> Mapping[Group, int]:
        """Each with the number of its members, such as names."""

    def apply(self, given: Input, group: Group, draw: int) -> Swapped:
        """`draw` picks the member, from 0."""

    def unchanged(self, given: Input) -> Swapped:
        """The input as it came, for the record of one that cannot be changed."""
