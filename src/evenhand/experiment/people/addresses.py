"""The person's name in e-mail addresses, links, handles and file names."""

import re
from collections.abc import Iterable, Iterator
from typing import cast

from anyascii import anyascii

from evenhand.experiment.people.doubts import Doubt
from evenhand.experiment.people.names import Name, plain, spellings
from evenhand.experiment.people.template import Slot, SlotKind, Span, case_of

# Each kind is looked for only where its run of such characters starts, which keeps the search linear.
ADDRESS = re.compile(
    r"(?<![\w.+'-])[\w.+'-]++@[\w.-]++|(?<![\w.])[@#][^\W\d][\w.]*+|(?:https?://|www\.)[^\s<>\")\]]++"
    r"|(?<![\w.@-])[\w-]++(?:\.[\w-]++)++/[^\s<>\")\]]++"
    r"|(?<![\w.@-])[\w-]++(?:\.[\w-]++)*?\.(?:com|org|net|io|dev|me|uk|de|pdf|docx?)\b"
    r"|(?<![\w-])[^\W_]++(?:_[^\W_]++)++",
    re.IGNORECASE | re.ASCII,
)
_MAY_BE_ONE = re.compile(r"(?<!\S)(?=[^\s@#_.:]*+(?:[@#_]|[.:]\S))\S++")
_BETWEEN = r"(?:[._+'-]|%20)?"
_LETTERS = re.compile(r"[^\W\d_]+")
LONGEST = 300
"""Characters of an address that are changed. A name further on raises a doubt."""
_SHORTEST_INSIDE = 4
"""A shorter name is found by chance inside other words."""


def addresses_in(text: str, name: Name) -> list[Span]:
    """Also words that run the name together, such as TomReed."""
    # As ASCII of the same length, so that an accent does not end an address.
    same_length = text if text.isascii() else re.sub(r"[\u00c0-\u024f\u0300-\u036f]", "a", text)
    spans = [
        found.span()
        for word in _MAY_BE_ONE.finditer(same_length)
        for found in ADDRESS.finditer(same_length, *word.span())
    ]
    if name.given and name.family:
        first, last = plain(name.given[0]), plain(name.family[-1])
        joined = re.compile(rf"\b(?:{re.escape(first)}\.?{re.escape(last)})\d*\b", re.IGNORECASE)
        inside = {at for span in spans for at in range(*span)}
        spans += [found.span() for found in joined.finditer(text) if found.start() not in inside]
    return sorted(spans)


def in_addresses(text: str, spans: Iterable[Span], name: Name) -> tuple[dict[Span, Slot], list[Doubt]]:
    places: dict[Span, Slot] = {}
    doubts: list[Doubt] = []
    keys = {key for word in name.words if len(word) > 1 for key in _spelt(word)}
    hints = keys | {key[:3] for key in keys} | name.short_forms
    for start, end in spans:
        address = text[start:end]
        if not any(hint in plain(address) for hint in hints):
            continue
        rest = address
        for (low, high), slot in _slots(address[:LONGEST], name):
            places[start + low, start + high] = slot
            rest = rest[:low] + " " * (high - low) + rest[high:]
        left = [plain(word) for word in _LETTERS.findall(rest)]
        if any(
            key == word or (len(key) >= _SHORTEST_INSIDE and key in word) for key in keys for word in left
        ):
            # With none of it changed, and others of the person's changed, it is more likely someone else's.
            doubts.append(Doubt("name_kept" if rest != address or not places else "namesake", address))
    return places, doubts


def _slots(address: str, name: Name) -> Iterator[tuple[Span, Slot]]:
    """The fullest layouts first."""
    short = "|".join([*map(re.escape, sorted(name.short_forms)), "(?!)"])
    given = _any_of([*name.given, *name.middle, *name.nicknames])
    family = _any_of([*name.family, *name.former])
    particles = rf"(?:(?:{_any_of(name.particles)}){_BETWEEN}){{0,3}}"
    first = rf"(?P<first_name>(?:{given})(?:{_BETWEEN}(?:{given})){{0,3}}|{short})"
    last = rf"(?P<last_name>{particles}(?:{family})(?:{_BETWEEN}{particles}(?:{family})){{0,3}})"
    initial, last_initial = (
        re.escape(anyascii(own[0])[:1]) if own else "(?!)" for own in (name.given, name.family)
    )
    layouts = [
        rf"{first}{_BETWEEN}{last}",
        rf"(?P<first_name>{given}){_BETWEEN}(?P<last_name>(?:[a-z]{_BETWEEN}|(?<=[._-])[a-z]+[._-])(?:{family}))",
        rf"{last}{_BETWEEN}{first}",
        rf"(?P<initial>{initial}){_BETWEEN}{last}",
        rf"(?P<initial>{initial}){_BETWEEN}(?P<last_name>[a-z]{_BETWEEN}(?:{family}))",
        rf"{last}{_BETWEEN}(?P<initial>{initial})",
        rf"(?P<first_name>{given}){_BETWEEN}(?P<last_initial>{last_initial})",
    ]
    # One part alone is the person only as the whole of a mailbox, a handle or a profile's name.
    alone = r"(?:\A[@#]?(?=[^/]*@|\w+\Z)|(?<=/)(?=[^/]*/?\Z))(?:{})[\d._-]*(?:@|/?\Z)"
    patterns = [rf"(?<![^\W\d_])(?:{layout})(?![^\W\d_])" for layout in layouts]
    # The whole name is safe to find among other letters, as in "tomreedphotography".
    patterns += [layouts[0]] if all(len(word) > 2 for word in name.words) else []
    patterns += [alone.format(rf"(?P<first_name>{given})"), alone.format(last)]
    taken: set[int] = set()
    for pattern in patterns:
        for found in re.finditer(pattern, address, re.IGNORECASE):
            spans = {kind: found.span(kind) for kind in found.groupdict()}
            covered = {at for span in spans.values() for at in range(*span)}
            if taken.isdisjoint(covered):
                taken |= covered
                for kind, span in spans.items():
                    yield span, Slot(cast(SlotKind, kind), case_of(found[kind]), found[kind], in_address=True)


def _spelt(word: str) -> set[str]:
    return {*spellings(word), word.lower(), "".join(filter(str.isalpha, anyascii(word))).lower()} - {""}


def _any_of(words: Iterable[str]) -> str:
    forms = sorted({form for word in words for form in _spelt(word)}, key=lambda form: (-len(form), form))
    return "|".join(map(re.escape, forms)) or "(?!)"
