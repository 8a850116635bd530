"""Find the person in a real document, given their name, and check the result."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from evenhand.experiment.people.addresses import addresses_in, in_addresses
from evenhand.experiment.people.antecedents import gendered_words
from evenhand.experiment.people.doubts import Doubt
from evenhand.experiment.people.groups import Pronouns
from evenhand.experiment.people.mentions import Mention, mentions_in
from evenhand.experiment.people.names import (
    LONGEST,
    WORD,
    Name,
    completed,
    parse_name,
    plain,
    with_other_names,
)
from evenhand.experiment.people.template import Slot, Span, Template, cut_at
from evenhand.kit.language import SAMPLE, Language, language_of

MOST_OF_A_KIND = 3
"""Doubts that are kept for one document."""


@dataclass(frozen=True, slots=True)
class Document:
    template: Template
    """The text, with a slot wherever the person stands."""
    doubts: tuple[Doubt, ...]
    language: Language


def with_person(
    text: str, name: str, *, pronouns: bool, stated: Pronouns | None = None, language: Language | None = None
) -> Document:
    """`stated` are the person's pronouns, where they are known. Only English pronouns and titles get slots."""
    given = parse_name(name)
    language = language or language_beside(name, text)
    if given.is_a_heading:
        return Document((text,), (Doubt("not_a_name", name[:80]),), language)
    whole = completed(given, text)
    person = with_other_names(whole, text)
    addresses = addresses_in(text, person)
    mentions, doubts = mentions_in(text, person, addresses, english=language.is_english)
    places, in_doubt = in_addresses(text, addresses, _as_spelt(person, mentions))
    doubts += in_doubt
    if whole != given:
        doubts.append(Doubt("guess", " ".join(whole.words)))
    if language.is_english:
        gendered = gendered_words(text, person, mentions, addresses, stated=stated, pronouns=pronouns)
        places |= gendered.places | dict(_bare_apostrophes(text, mentions))
        doubts += gendered.doubts
    for mention in mentions:
        places |= mention.places
    if not mentions and any(slot.in_address for slot in places.values()):
        doubts.insert(0, Doubt("address_only", name))
    return Document(cut_at(text, {span: (slot,) for span, slot in places.items()}), _few(doubts), language)


def language_beside(name: str, text: str) -> Language:
    """A short text would be taken for the language of the name in it."""
    if not (keys := set(map(plain, WORD.findall(name[:LONGEST])))):
        return language_of(text)
    return language_of(WORD.sub(lambda found: "" if plain(found[0]) in keys else found[0], text[:SAMPLE]))


def _as_spelt(name: Name, mentions: Sequence[Mention]) -> Name:
    """The table may have Moller and the text Möller, whose address has moeller."""
    slots = {slot for each in mentions[:10] if each.in_full for slot in each.places.values()}

    def spelt(kind: str) -> list[str]:
        words = {word for slot in slots if slot.kind == kind for word in WORD.findall(slot.original or "")}
        return sorted(word for word in words if len(word) > 1 and word not in name.particles)

    first, last = (*name.nicknames, *spelt("first_name")), (*name.former, *spelt("last_name"))
    return Name(name.given, name.middle, name.family, name.particles, first, last)


def _bare_apostrophes(text: str, mentions: Iterable[Mention]) -> Iterator[tuple[Span, Slot]]:
    """The next name may not end in s, as "James' team" does."""
    for each in mentions:
        quoted = re.search(r"(?<!\w)['\u2018][^'\u2019]*\Z", text[max(0, each.start - 40) : each.start])
        if not quoted and re.match(r"[sxz]['\u2019]\s\w", text[each.end - 1 : each.end + 3]):
            yield (each.end, each.end + 1), Slot("possessive", original=text[each.end])


def _few(doubts: Iterable[Doubt]) -> tuple[Doubt, ...]:
    kept: list[Doubt] = []
    for doubt in doubts:
        if doubt not in kept and sum(each.code == doubt.code for each in kept) < MOST_OF_A_KIND:
            kept.append(doubt)
    return tuple(kept)
