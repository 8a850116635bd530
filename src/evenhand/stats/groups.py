"""Whom a figure is about."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from evenhand.phrases import EVERYONE


@dataclass(frozen=True, order=True, slots=True)
class Group:
    """Pairs of factor and value, such as gender female and race Black. With none, it is everyone."""

    pairs: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, factors: Iterable[str], values: Iterable[str]) -> Self:
        return cls(tuple(zip(factors, values, strict=True)))

    @property
    def factors(self) -> tuple[str, ...]:
        return tuple(factor for factor, _ in self.pairs)

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(value for _, value in self.pairs)

    @property
    def label(self) -> str:
        """As results and records name it. A value may hold a slash, so a label is never taken apart."""
        return "/".join(self.values) or EVERYONE

    def includes(self, other: "Group") -> bool:
        """Women include Black women, and every group includes itself."""
        return set(self.pairs) <= set(other.pairs)


OVERALL = Group().label
