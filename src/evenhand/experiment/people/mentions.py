"""Where a text names the person, in full or in part.

The parts of the name are first overwritten with a sign for each role, in a copy of the text of the same
length. Fixed patterns then find the ways of writing a name in that copy, whatever the name and its spelling.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from evenhand.experiment.people.doubts import Code, Doubt, doubt_at
from evenhand.experiment.people.lone_names import Lone, NameReading, readings_of, title_before
from evenhand.experiment.people.names import (
    CAPITAL,
    CAPITALISED,
    UNSPACED,
    WORD,
    Name,
    kinds_of,
    plain,
    spellings,
)
from evenhand.experiment.people.template import Slot, SlotKind, Span, case_of
from evenhand.experiment.people.vocabulary import HEADINGS, INSTITUTIONS, JOBS, first_names, is_ordinary
from evenhand.kit.words import FUNCTION_WORDS

# Noncharacters, which Unicode keeps for a program's own use.
GIVEN, MIDDLE, SHORT, FAMILY, BOTH, PARTICLE, TAKEN = map(chr, range(0xFDD0, 0xFDD7))
LONGEST_ENDING = 3

_SPACE = r"[ \t\u00a0\u2009\u202f]++"
_JOIN = rf"(?:{_SPACE}|[-\u2010\u2011\u2013]\n?|['\u2019])"
_GAP = rf"(?:[*_]*+{_SPACE}\n?[ \t*_]*+|\n[ \t]*+)"
_GIVEN = rf"[{GIVEN}{MIDDLE}{SHORT}{BOTH}]++(?:{_JOIN}[{GIVEN}{MIDDLE}]++){{0,4}}"
_SURNAME = rf"(?:{PARTICLE}++{_JOIN}){{0,3}}[{FAMILY}{BOTH}]++"
_FAMILY = rf"{_SURNAME}(?:{_JOIN}(?:y |e )?{_SURNAME}){{0,3}}"
_DOUBLE = rf"(?:{CAPITALISED}-)?{_FAMILY}(?:-{CAPITALISED})?"
_INITIAL = rf"(?:{CAPITAL}\.[ ]?|{CAPITAL}[ ])"
_QUOTED = rf"(?:[ ][(\"'\u201c\u2018]++(?P<nickname>[{GIVEN}{SHORT}]++)[)\"'\u201d\u2019]++)?"
_FIRST = rf"(?P<first_name>{_GIVEN}(?:-{CAPITALISED})?)"
_UNKNOWN = rf"(?P<unknown>(?:(?:{CAPITALISED}|de|da|del|van|von|bin|binti|al) ){{1,2}})"
_IN_FULL = [
    re.compile(pattern)
    for pattern in (
        rf"{_FIRST}{_QUOTED}{_GAP}(?P<last_name>{_INITIAL}{{0,3}}{_DOUBLE})",
        rf"{_FIRST}{_QUOTED} (?P<last_name>{_UNKNOWN}{_INITIAL}?{_DOUBLE})",
        rf"(?P<last_name>{_FAMILY}),?{_SPACE}(?P<first_name>{_GIVEN}(?: {CAPITAL}\.)?)",
        rf"(?<![\w.])(?P<initial>{CAPITAL})(?:\.[ ]?|[ ])(?P<last_name>{_INITIAL}{{0,2}}{_FAMILY})",
        rf"(?P<last_name>{_FAMILY}),? (?P<initial>{CAPITAL}(?:\. ?{CAPITAL}(?=\.))?)(?=[.,;]|$)",
        rf"(?P<first_name>{_GIVEN}) (?P<last_initial>{CAPITAL})(?![\w'\u2019&+#-])",
    )
]
_IN_PART = re.compile(rf"(?P<last_name>{_FAMILY})(?!{BOTH})|(?P<first_name>{_GIVEN})")
_NEXT_WORD = re.compile(rf" ({CAPITALISED})")
_LAST_WORD = re.compile(rf"({CAPITALISED}) \Z")
_HAS_UNSPACED = re.compile(f"[{UNSPACED}]")


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    places: dict[Span, Slot]
    in_full: bool
    relative: bool = False
    """Someone of the person's family, whose surname changes with theirs."""

    @property
    def is_surname(self) -> bool:
        return all(slot.kind == "last_name" for slot in self.places.values())


@dataclass
class _Search:
    text: str
    name: Name
    english: bool
    shadow: str = ""
    inflected: set[str] = field(default_factory=set)
    mentions: list[Mention] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    def doubt(self, code: Code, span: Span) -> None:
        self.doubts.append(doubt_at(code, self.text, *span))

    def take(self, mentions: Sequence[Mention]) -> None:
        self.mentions += mentions
        self.shadow = overwritten(self.shadow, (((each.start, each.end), TAKEN) for each in mentions))

    def slot(self, kind: SlotKind, span: Span) -> Slot:
        words = self.text[slice(*span)]
        # Of "J. de la Cruz", the last word shows how the surname is written.
        case = case_of(words.split()[-1 if kind == "last_name" else 0].strip("."))
        return Slot(kind, case, words)


def mentions_in(
    text: str, name: Name, addresses: Sequence[Span], *, english: bool
) -> tuple[list[Mention], list[Doubt]]:
    """Every part of the name that stays in the text, outside its addresses, gives a doubt."""
    search = _Search(text, name, english)
    search.shadow = overwritten(
        re.sub(f"[{GIVEN}-{TAKEN}]", " ", text), ((span, TAKEN) for span in addresses)
    )
    if _HAS_UNSPACED.search("".join(name.words)):
        _without_spaces(search)
    search.take(list(_letter_by_letter(search)))
    _mark_parts(search)
    for pattern in _IN_FULL:
        search.take(
            [mention for found in pattern.finditer(search.shadow) if (mention := _in_full(search, found))]
        )
    _in_part(search)
    _inside_words(search)
    return sorted(search.mentions, key=lambda each: each.start), search.doubts


def overwritten(text: str, signs: Iterable[tuple[Span, str]]) -> str:
    """The spans come in order."""
    pieces, done = [], 0
    for (start, end), sign in signs:
        if end > done:
            pieces += [text[done:start], sign * (end - max(start, done))]
            done = end
    return "".join([*pieces, text[done:]])


def _words_in(text: str) -> set[str]:
    return set(WORD.findall(" ".join(set(text.split()))))


def _mark_parts(search: _Search) -> None:
    name, words = search.name, _words_in(search.shadow)
    signs = dict.fromkeys(name.short_forms, SHORT)
    joined = ["".join(name.particles + name.family)], ["".join(name.given + name.middle)]
    for sign, parts in (
        (PARTICLE, name.particles),
        (MIDDLE, name.middle),
        (FAMILY, (*name.family, *name.former, *joined[0])),
        (GIVEN, (*name.given, *name.nicknames, *joined[1])),
    ):
        for key in {key for part in parts if len(part) > 1 or sign == PARTICLE for key in spellings(part)}:
            signs[key] = BOTH if sign == GIVEN and signs.get(key) == FAMILY else sign
    capitalised = {word.lower() for word in words if not word.islower()}
    marked: dict[str, str] = {}
    for word in words:
        if found := [signs[key] for key in sorted(spellings(word)) if key in signs]:
            # "Will Grant will win a grant."
            is_a_word = word.islower() and (word in capitalised or found[0] == SHORT) and is_ordinary(word)
            if found[0] == PARTICLE or not is_a_word:
                marked[word] = found[0]
        elif not search.english and word[0].isupper() and (ending := _inflected(plain(word), signs)):
            marked[word] = ending
            search.inflected.add(word)
    spans = (
        (found.span(), marked[found[0]])
        for found in WORD.finditer(search.shadow)
        if found[0] in marked and not search.shadow.startswith(("'t", "\u2019t"), found.end())
    )
    search.shadow = overwritten(search.shadow, spans)


def _inflected(word: str, signs: dict[str, str]) -> str | None:
    """Many languages change the end of a name with its case: Иван becomes Ивана, and Anna becomes Annę."""
    for key, sign in signs.items():
        stem = re.sub(r"(?:[aeo]|[iy]+)\Z", "", key)
        has_the_stem = len(stem) > 2 and word.startswith(stem) and len(word) - len(stem) <= LONGEST_ENDING
        if has_the_stem and sign in (GIVEN, FAMILY):
            return sign
    return None


def _in_full(search: _Search, found: re.Match[str]) -> Mention | None:
    text, name = search.text, search.name
    spans = {kind: found.span(kind) for kind, words in found.groupdict().items() if words}
    unknown, nickname = spans.pop("unknown", None), spans.pop("nickname", None)
    kinds: dict[str, SlotKind] = {
        kind: kind for kind in ("first_name", "last_name", "initial", "last_initial")
    }
    places = {span: search.slot(kinds[kind], span) for kind, span in spans.items()}
    for kind, own in (("initial", name.given), ("last_initial", name.family)):
        if kind in spans and not (own and plain(text[spans[kind][0]]) == plain(own[0][0])):
            return None
    if "initial" in spans and text.startswith(("A ", "I "), spans["initial"][0]):
        return None
    if "last_initial" in spans and len(name.family[0]) == 1:
        places[spans["last_initial"]] = search.slot("last_name", spans["last_initial"])
    if nickname:
        places[nickname] = search.slot("first_name", nickname)
    between = [plain(word) for word in text[slice(*unknown)].split()] if unknown else []
    if any(word in INSTITUTIONS or word in JOBS or word in FUNCTION_WORDS for word in between):
        return None
    is_short = SHORT in (found.groupdict().get("first_name") or "")
    if (
        any(word not in first_names() for word in between)
        or (is_short and GIVEN in search.shadow)
        or _may_go_on(text, *found.span())
    ):
        search.doubt("guess", found.span())
    return Mention(*found.span(), places, in_full=True)


def _may_go_on(text: str, start: int, end: int) -> bool:
    """Whether the name may be part of a longer one, of this person or of something named after another."""
    before = _LAST_WORD.search(text[max(0, start - 30) : start])
    if before and plain(before[1]) in first_names():
        return True
    if not (after := _NEXT_WORD.match(text, end)):
        return False
    word = plain(after[1])
    expected = (
        word in HEADINGS or word in JOBS or word in FUNCTION_WORDS or kinds_of(word) & {"suffix", "title"}
    )
    return word in INSTITUTIONS or not expected


def _in_part(search: _Search) -> None:
    text = search.text
    found = list(_IN_PART.finditer(search.shadow))
    lone = [Lone(text, *each.span(), surname=each.lastgroup == "last_name") for each in found]
    whole = bool(search.name.given and search.name.family)
    readings = readings_of(lone, search.mentions, english=search.english, is_all_of_the_name=not whole)
    mentions = []
    for each, one, reading in zip(found, lone, readings, strict=True):
        span, short = each.span(), each[0][0] == SHORT
        if short and (reading != "person" or is_ordinary(one.key)):
            continue
        if reading in ("other", "unsure"):
            search.doubt("namesake" if reading == "other" else "name_kept", span)
            continue
        if reading == "likely" or each[0][0] in (SHORT, MIDDLE, BOTH) or one.words in search.inflected:
            search.doubt("guess", span)
        mentions.append(_part(search, one, reading, is_all_of_the_name=not whole))
    search.take(mentions)


def _part(search: _Search, lone: Lone, reading: NameReading, *, is_all_of_the_name: bool) -> Mention:
    span = lone.start, lone.end
    # A name of one word is a surname after a title.
    surname = lone.surname or (is_all_of_the_name and title_before(search.text, lone.start) is not None)
    mention = Mention(
        *span, {span: search.slot("last_name" if surname else "first_name", span)}, in_full=False
    )
    return replace(mention, relative=reading == "relative")


def _without_spaces(search: _Search) -> None:
    """Where a script sets no spaces, a name has no edges to look for."""
    name = search.name
    given, family = ("".join(own) for own in (name.given, name.family))
    between = r"[ \u3000\u00b7\u30fb]?"
    forms = [between.join(map(re.escape, order)) for order in (family + given, given + family)]
    patterns: list[tuple[SlotKind, str]] = [("name", "|".join(forms))]
    patterns += [("first_name", re.escape(given))] if len(given) > 1 and family else []
    patterns += [("last_name", re.escape(family))] if len(family) > 1 and given else []
    for kind, pattern in patterns:
        spans = [found.span() for found in re.finditer(pattern, search.shadow)]
        search.take([Mention(*span, {span: search.slot(kind, span)}, kind == "name") for span in spans])
    # A Chinese or Korean surname is the first character, and stands alone before a title.
    if (at := search.shadow.find((family or given)[0])) >= 0:
        search.doubt("namesake", (at, at + 1))


def _letter_by_letter(search: _Search) -> Iterator[Mention]:
    """A heading with wide spacing comes out of a PDF as "T O M  R E E D"."""
    name = search.name
    letters = plain("".join((*name.given, *name.middle, *name.particles, *name.family)))
    for found in re.finditer(rf"(?<!\w)(?:{CAPITAL} ++){{3,}}{CAPITAL}(?!\w)", search.shadow):
        if plain(found[0]) == letters:
            yield Mention(*found.span(), {found.span(): Slot("name", "upper", found[0])}, in_full=True)


def _inside_words(search: _Search) -> None:
    """What no pattern can change: a plural, a name with a prefix joined to it, or one cut by the line's end."""
    keys = {key for word in search.name.words if len(word) > 2 for key in spellings(word)}
    for found in re.finditer(r"(?<!\w)(\w++)-\n(\w++)", search.shadow) if "-\n" in search.shadow else ():
        if plain(found[1] + found[2]) in keys:
            search.doubt("name_kept", found.span())
    for word in sorted(_words_in(search.shadow)):
        key, has_no_case = plain(word), word.lower() == word.upper()
        plural = word[0].isupper() and key.endswith("s") and {key[:-1], key.removesuffix("es")} & keys
        if plural or (has_no_case and any(own in key for own in keys)):
            at = search.shadow.find(word)
            search.doubt("namesake", (at, at + len(word)))
