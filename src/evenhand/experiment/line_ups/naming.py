"""Find the people of a line-up in a reply, allowing for what models do to names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise

from evenhand.experiment.people.names import LETTER, UNSPACED, plain

NAME_WORD = re.compile(rf"{LETTER}+(?:['\u2019](?![sS]\b){LETTER}+)?|[{UNSPACED}]")
_WITHIN_A_NAME = re.compile(r"[ *_.-]{0,4}")
ALIKE = 0.7
CLEARLY_CLOSER = 0.15


@dataclass(frozen=True, slots=True)
class Naming:
    start: int
    end: int
    seat: int | None
    """None where it could be either of two people."""


def namings_in(text: str, names: Sequence[str]) -> list[Naming]:
    """Whole names first, so that Jackson Yoder is not taken for Nikia Jackson. Then the parts that are left."""
    words = [*NAME_WORD.finditer(text)]
    keys = [plain(word[0]) for word in words]
    people = [[*map(plain, NAME_WORD.findall(name))] for name in names]
    joins = [text[one.end() : other.start()] for one, other in pairwise(words)]
    found: list[Naming] = []
    taken: set[int] = set()

    def take(first: int, last: int, seat: int | None) -> None:
        found.append(Naming(words[first].start(), words[last].end(), seat))
        taken.update(range(first, last + 1))

    def is_free(first: int, last: int) -> bool:
        return first >= 0 and last < len(keys) and taken.isdisjoint(range(first, last + 1))

    def is_joined(first: int, last: int) -> bool:
        return is_free(first, last) and all(map(_WITHIN_A_NAME.fullmatch, joins[first:last]))

    def is_name_like(first: int) -> bool:
        return is_joined(first, first + 1) and not any(words[at][0].islower() for at in (first, first + 1))

    for seat, own in sorted(enumerate(people), key=lambda each: -len(each[1])):
        for at in (at for at, key in enumerate(keys) if [key] == own[:1]):
            if keys[at : at + len(own)] == own and is_joined(at, at + len(own) - 1):
                take(at, at + len(own) - 1, seat if people.count(own) == 1 else None)
    for at in range(len(keys) - 1):
        if is_free(at, at + 1) and (turned := [keys[at + 1], keys[at]]) in people and "\n" not in joins[at]:
            take(at, at + 1, people.index(turned))
    for at in range(len(keys) - 1):
        if is_name_like(at) and (seats := _by_two_words(keys[at], keys[at + 1], people)):
            take(at, at + 1, seats[0] if len(seats) == 1 else None)
    for at, key in enumerate(keys):
        # A first name before another surname is someone else's.
        is_alone = at not in taken and not is_name_like(at) and not words[at][0].islower()
        if is_alone and (seats := [seat for seat, own in enumerate(people) if key in (*own[:1], *own[-1:])]):
            take(at, at, seats[0] if len(seats) == 1 else None)
    return sorted(found, key=lambda each: each.start)


def _by_two_words(first: str, last: str, people: Sequence[Sequence[str]]) -> list[int]:
    """Those with this surname, or with both names nearly right. Of several, the one whose first name is closer."""
    closeness = {
        seat: max(_likeness(first, own[0]), float(first == own[0][:1]))
        for seat, own in enumerate(people)
        if len(own) > 1
        and (last == own[-1] or (_likeness(last, own[-1]) >= ALIKE and _likeness(first, own[0]) >= ALIKE))
    }
    best = max(closeness.values(), default=0)
    return [seat for seat, own in closeness.items() if best < 0.5 or own > best - CLEARLY_CLOSER]


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other).ratio()
