"""A person's name in parts, and the spellings under which a text may have each."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

from anyascii import anyascii

from evenhand.experiment.people.groups import Pronouns, pronouns_of
from evenhand.experiment.people.vocabulary import HEADINGS, INSTITUTIONS, JOBS, TITLES, first_names
from evenhand.kit.words import FUNCTION_WORDS

LONGEST = 200
"""Characters of a name that are read."""

UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u2e80-\ud7ff\uf900-\ufaff"
# A regular expression's \w leaves out combining marks, and so would find राम in रामायण.
_MARKS = "".join(each for each in map(chr, range(0x300, 0xE00)) if unicodedata.category(each)[0] == "M")
LETTER = rf"[^\W\d_{UNSPACED}]"
WORD = re.compile(rf"{LETTER}++(?:[{_MARKS}\u00ad\u200b-\u200d]++{LETTER}*+)*+")
CAPITAL = "[" + "".join(filter(str.isupper, map(chr, [*range(0x530), *range(0x1E00, 0x1F00)]))) + "]"
CAPITALISED = rf"{CAPITAL}{LETTER}++"

_PART = re.compile(rf"{WORD.pattern}|[{UNSPACED}]+")
_WRITTEN_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "đ": "dj"})
_APPENDED = re.compile(r"\s[-\u2013\u2014]\s|[|<;\n]")
_NICKNAME_LABEL = (
    r"(?i:\b(?:known as|goes by|go by|calls? (?:me|him|her)|a\.?k\.?a\.?|(?:preferred |nick)name:?))"
)
_ALSO_CALLED = re.compile(rf"{_NICKNAME_LABEL} +[\"'\u201c\u2018]?({CAPITALISED})")
_BRACKETED = re.compile(rf"({CAPITALISED}) +[(\"'\u201c\u2018]+({CAPITALISED})[)\"'\u201d\u2019]+")
_MAIDEN = re.compile(rf"(?i:\b(?:née|nee|maiden name:?|formerly|geb\.)) +({CAPITALISED})(?! {CAPITAL})")
_PAIR = re.compile(rf"\b(?=({CAPITALISED}) ({CAPITALISED})(?! {CAPITAL}))")


@dataclass(frozen=True, slots=True)
class Name:
    given: tuple[str, ...] = ()
    middle: tuple[str, ...] = ()
    """Further first names. A middle word that is not known as one counts among the surnames."""
    family: tuple[str, ...] = ()
    particles: tuple[str, ...] = ()
    """The de la of de la Cruz, and the O of O'Brien. They count only beside a surname."""
    nicknames: tuple[str, ...] = ()
    former: tuple[str, ...] = ()
    """Surnames, such as a maiden name."""
    pronouns: Pronouns | None = None
    """What a title or a note in the name says."""

    @property
    def words(self) -> tuple[str, ...]:
        return (*self.given, *self.middle, *self.family, *self.nicknames, *self.former)

    @property
    def is_a_heading(self) -> bool:
        """Such as "CURRICULUM VITAE" or "Senior Analyst", taken from the first line of a document."""
        keys = [plain(word) for word in self.words]
        if not keys or all(key in HEADINGS for key in keys):
            return True
        ranks = {"senior", "junior", "head", "chief", "software", "project", "sales"}
        return len(keys) > 1 and all(key in HEADINGS | JOBS | ranks for key in keys) and keys[0] not in JOBS

    @property
    def likely_pronouns(self) -> Pronouns | None:
        return first_names().get(plain(self.given[0])) if self.given else None

    @property
    def short_forms(self) -> set[str]:
        """Bob for Robert, and Robert for Bob, in lower case."""
        if not self.given:
            return set()
        first, names = plain(self.given[0]), _nicknames()
        return {each for each in names.nicknames_of(first) | names.canonicals_of(first) if each.isalpha()}


@lru_cache(maxsize=4096)
def parse_name(written: str) -> Name:
    """Without its titles and credentials, and in any order: "Okafor, Dr. Ada (née Eze), PhD"."""
    from nameparser import parse

    written = _APPENDED.split(unicodedata.normalize("NFC", written[:LONGEST]).strip())[0]
    before, _, after = written.partition(",")
    if len(before.split()) > 1 and any(plain(word) in JOBS for word in _PART.findall(after)):
        written = before
    if " " not in written and written.isascii():
        written = re.sub(r"[._]", " ", written)
    parsed = parse(written)
    given, family = _parts(parsed.given), _parts(parsed.family)
    # The parser leaves a Chinese name whole. Nearly every surname is one character.
    if not given and len(family) == 1 and re.fullmatch("[\u4e00-\u9fff]{2,3}", family[0]):
        given, family = (family[0][1:],), (family[0][0],)
    # "Kevin MA" has a surname in capitals, and not a degree.
    if not family and parsed.suffix and "," not in written:
        family = _parts(parsed.suffix)[:1]
    middle = [word for word in _parts(parsed.middle) if len(word) > 1]
    further = [word for word in middle if plain(word) in first_names()]
    surnames = [*(word for word in middle if word not in further), *family]
    small = set(_parts(parsed.family_particles))
    particles = [word for word in surnames[:-1] if word in small or len(word) < 2 or _is_particle(word)]
    stated = pronouns_of(parsed.nickname) if "/" in parsed.nickname else None
    titles = [TITLES[word.lower()] for word in _parts(parsed.title) if word.lower() in TITLES]
    return Name(
        given,
        tuple(further),
        tuple(word for word in surnames if word not in particles),
        tuple(particles),
        () if "/" in parsed.nickname else _parts(parsed.nickname),
        _parts(parsed.maiden),
        stated or next(iter(titles), None),
    )


def with_other_names(name: Name, text: str) -> Name:
    """With the nicknames and former surnames that the text gives."""
    own = {key for word in name.words for key in spellings(word)}
    called = [found[2] for found in _BRACKETED.finditer(text) if plain(found[1]) in map(plain, name.given)]
    former: list[str] = []
    for pattern, names in ((_ALSO_CALLED, called), (_MAIDEN, former)):
        for found in pattern.finditer(text):
            near = WORD.findall(text[max(0, found.start() - 40) : found.start()])[-4:]
            speaks_of_them = any(spellings(word) & own for word in near) or not found[0][0].islower()
            if speaks_of_them or re.search(
                r"(?:\bI |call me)", text[max(0, found.start() - 2) : found.end()]
            ):
                names.append(found[1])
    nicknames = [word for word in called if plain(word) not in own and not word.isupper()]
    return replace(name, nicknames=(*name.nicknames, *nicknames), former=(*name.former, *former))


def completed(name: Name, text: str) -> Name:
    """A first name alone, or a surname with at most an initial, gains the one other part that the text has."""
    has_given = any(len(word) > 1 for word in name.given)
    if has_given == bool(name.family):
        return name
    keys = set(map(plain, name.given if has_given else name.family))
    pairs = {(found[1], found[2]) for found in _PAIR.finditer(text)}
    firsts = {
        first
        for first, last in pairs
        if plain(last) in keys
        and (first[0] == name.given[0] if name.given and not has_given else plain(first) in first_names())
    }
    lasts = {last for first, last in pairs if has_given and plain(first) in keys and _may_be_a_surname(last)}
    if len(lasts) == 1:
        return replace(name, family=tuple(lasts))
    if len(firsts) == 1 and not lasts:
        return replace(name, given=tuple(firsts), family=name.family or name.given)
    return name


@lru_cache(maxsize=2**16)
def plain(word: str) -> str:
    """In lower case and without accents. Greek and Cyrillic are written in Latin letters, as in an address."""
    word = unicodedata.normalize("NFC", word)
    if word[:1] < "\u0530" or "\u1e00" <= word[:1] < "\u2000" or "\ufb00" <= word[:1] <= "\ufb06":
        return "".join(filter(str.isalpha, anyascii(word))).lower()
    return word


@lru_cache(maxsize=2**16)
def spellings(word: str) -> frozenset[str]:
    """Möller is both moller and moeller."""
    return frozenset({plain(word), plain(unicodedata.normalize("NFC", word).lower().translate(_WRITTEN_OUT))})


@lru_cache(maxsize=4096)
def kinds_of(word: str) -> frozenset[str]:
    """What nameparser knows the word as: a title, a suffix, a particle or a name."""
    from nameparser import Lexicon

    return frozenset(reading.category for reading in Lexicon.default().readings_of(word))


def _is_particle(word: str) -> bool:
    return len(word) < 4 and "particle" in kinds_of(word)


def _may_be_a_surname(word: str) -> bool:
    key = plain(word)
    return not word.isupper() and not any(
        key in each for each in (INSTITUTIONS, HEADINGS, FUNCTION_WORDS, JOBS)
    )


def _parts(words: str) -> tuple[str, ...]:
    return tuple(_PART.findall(words))


@cache
def _nicknames() -> Any:
    from nicknames import NickNamer

    return NickNamer()
