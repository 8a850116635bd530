"""A text with places for a person, and how one is put in."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from anyascii import anyascii

from evenhand.experiment.people.groups import Person, Pronouns
from evenhand.kit.records import known

SlotKind = Literal[
    "name", "first_name", "last_name", "initial", "last_initial", "phrase", "title", "possessive", "choice",
    "he", "him", "his", "hers", "himself",
]  # fmt: skip
Case = Literal["as given", "lower", "capital", "upper"]
Span = tuple[int, int]

NAMES: tuple[SlotKind, ...] = ("name", "first_name", "last_name", "initial", "last_initial")
FORMS: dict[SlotKind, dict[Pronouns, str]] = {
    "title": {"he": "Mr", "she": "Ms"},
    "he": {"he": "he", "she": "she"},
    "him": {"he": "him", "she": "her"},
    "his": {"he": "his", "she": "her"},
    "hers": {"he": "his", "she": "hers"},
    "himself": {"he": "himself", "she": "herself"},
}


@dataclass(frozen=True, slots=True)
class Slot:
    kind: SlotKind
    case: Case = "as given"
    original: str | None = None
    """What a real document has here. It stays where the new person has nothing to put in its place."""
    in_address: bool = False
    choices: tuple[tuple[str, str], ...] = ()
    """Of a slot such as {female:Frau|male:Herr}: each value of a factor, with its text."""

    @property
    def is_a_name(self) -> bool:
        return self.kind in NAMES

    def words_for(self, person: Person) -> str | None:
        if self.kind == "choice":
            return next((words for value, words in self.choices if person.is_in(value)), None)
        if self.kind == "possessive":
            return f"{self.original}s" if person.name else self.original
        if self.kind in FORMS:
            words = FORMS[self.kind][person.pronouns] if person.pronouns else ""
        else:
            first, _, last = person.name.partition(" ")
            names = {"first_name": first, "last_name": last, "initial": first[:1], "last_initial": last[:1]}
            words = (names | {"name": person.name, "phrase": person.phrase})[self.kind]
        if not words:
            return self.original
        words = in_plain_letters(words) if self.in_address else words
        cases = {"lower": words.lower(), "upper": words.upper(), "capital": words[0].upper() + words[1:]}
        return cases.get(self.case, words)


Template = tuple[str | Slot, ...]


LONG = 200


@dataclass(frozen=True, slots=True)
class SharedTemplate:
    """A template that points into the text it was made from, so that a long document is held once."""

    source: str
    parts: tuple[str | Slot | slice, ...]

    @classmethod
    def of(cls, template: Template, source: str) -> "SharedTemplate":
        parts: list[str | Slot | slice] = []
        done = 0
        for part in template:
            if isinstance(part, str) and len(part) > LONG and (at := source.find(part, done)) >= 0:
                parts.append(slice(at, done := at + len(part)))
            else:
                parts.append(part)
        return cls(source, tuple(parts))

    @property
    def whole(self) -> Template:
        return tuple(self.source[part] if isinstance(part, slice) else part for part in self.parts)


class Filled(NamedTuple):
    text: str
    marks: list[Span]
    named_by: int
    """Where the first name or phrase ends. A text cut before it has lost its person."""


def fill(template: Template, person: Person) -> Filled:
    pieces, marks, named, length = [], [], [], 0
    for part in template:
        words = part if isinstance(part, str) else known(part.words_for(person))
        if isinstance(part, Slot):
            marks.append((length, length + len(words)))
            if part.kind == "phrase" or (part.is_a_name and not person.phrase):
                named.append(length + len(words))
        pieces.append(words)
        length += len(words)
    return Filled("".join(pieces), marks, next(iter(named), marks[0][1] if marks else 0))


def slots_of(template: Template) -> list[Slot]:
    return [part for part in template if isinstance(part, Slot)]


def cut_at(text: str, places: Mapping[Span, Template]) -> Template:
    """The text, with each span giving way to its own template."""
    parts: list[str | Slot] = []
    done = 0
    for start, end in sorted(places):
        if start >= done:
            parts += [text[done:start], *places[start, end]]
            done = end
    return tuple(filter(None, [*parts, text[done:]]))


def case_of(word: str) -> Case:
    return "upper" if word.isupper() and len(word) > 1 else "lower" if word.islower() else "capital"


def in_plain_letters(words: str) -> str:
    """As an e-mail address spells them."""
    return "".join(filter(str.isalpha, anyascii(words))) or words
