"""Whose each English pronoun and title is. One changes only if no other person could be meant."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from evenhand.experiment.people.doubts import Code, Doubt, doubt_at
from evenhand.experiment.people.groups import Pronouns
from evenhand.experiment.people.lone_names import VERB, is_narrator, title_before
from evenhand.experiment.people.mentions import Mention, overwritten
from evenhand.experiment.people.names import CAPITALISED, Name, plain
from evenhand.experiment.people.pronouns import THE_PERSON, gender_of, is_unclear, kind_of, pronouns_in
from evenhand.experiment.people.template import Slot, Span, case_of
from evenhand.experiment.people.vocabulary import (
    HEADINGS,
    INSTITUTIONS,
    JOBS,
    KIN,
    OTHER_GENDERED_TITLES,
    OTHER_PEOPLE,
    TITLES,
    first_names,
    is_ordinary,
)
from evenhand.kit.sentences import sentence_starts
from evenhand.kit.words import FUNCTION_WORDS

WRAPPED_AT = 60
"""A longer line that ends without a stop goes on in the next."""

_DECLARED = re.compile(r"\b(?:she ?/ ?her(?: ?/ ?hers)?|he ?/ ?him(?: ?/ ?his)?)\b", re.IGNORECASE)
_CAPITALS = re.compile(rf"(?<![\w'\u2019]){CAPITALISED}(?:[ -]{CAPITALISED}){{0,5}}")
_ROLES = "|".join(sorted({*OTHER_PEOPLE, *JOBS} - {"family", "lead"}))
_ROLE = re.compile(
    rf"(?:\b(?:my|his|her|our|their|the|an?|one|another|whose)|['\u2019]s) "
    rf"(?:(?!(?:and|or|to|of|as|for)\b)[\w-]+ ){{0,2}}?({_ROLES})\b(?!-)",
    re.IGNORECASE,
)
# "Ann is a nurse" and "as her teacher, I" bring in nobody new.
_DESCRIBES = re.compile(
    r"(?:\b(?:as|is|was|am|be|been|being|become|becomes|became|remains?|ma[kd]\w+ (?:him|her)|for any|of|'m)"
    r"(?: \w+ly| not only| also)?(?: \x00+)?|\x00,(?: [^,.]{1,40},)?) ?\Z",
    re.IGNORECASE,
)
_AFTER_A_DEED = re.compile(
    r"\b(?:\w+ed|met|saw|told|taught|has|had|have|when|after|because)(?: \w{2,4})? \Z", re.I
)
_INTRODUCED = re.compile(r"\b(?!is |was )(\w++)(?: is| was|,|:)? \(?\Z")
_INTRODUCING = {*_ROLES.split("|"), "reference", "contact"}
_SPEAKS = re.compile(
    r",? (?:who|said|says|told|wrote|writes|asked|thinks|believes|confirmed|agreed)\b|, (?:my|his|her) "
)
_NOT_A_THIRD_PERSON = re.compile(r"\b(?:Dear|Hi|Hello|I am|I'm|[Mm]y name is|I,)(?: \w+\.)? \Z")


@dataclass(frozen=True, slots=True)
class Other:
    """Someone else whom a pronoun could mean."""

    at: int
    pronouns: Pronouns | None
    prominent: bool
    """They are named, or open their sentence. One who is neither is soon forgotten."""

    def may_be(self, pronouns: Pronouns) -> bool:
        return self.pronouns in (None, pronouns)


@dataclass
class Gendered:
    """The titles and pronouns that change with the person."""

    text: str
    places: dict[Span, Slot] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)

    def doubt(self, code: Code, found: re.Match[str]) -> None:
        self.doubts.append(doubt_at(code, self.text, *found.span()))


def gendered_words(
    text: str,
    name: Name,
    mentions: Sequence[Mention],
    addresses: Sequence[Span],
    *,
    stated: Pronouns | None,
    pronouns: bool,
) -> Gendered:
    found = Gendered(text)
    # The person and the addresses are blanked, so that the surname He is no pronoun.
    spans = sorted([*addresses, *((each.start, each.end) for each in mentions)])
    rest = overwritten(text, ((span, THE_PERSON) for span in spans))
    said = pronouns_in(rest) if pronouns else []
    titles = {each.start: title for each in mentions if (title := title_before(text, each.start))}
    if not said and not titles:
        return found
    starts = _sentence_starts(text)
    declared = _declared(rest) if pronouns else None
    known = stated or name.pronouns or (gender_of(declared[0]) if declared else None)
    in_full = (titles[each.start][1].lower() for each in mentions if each.in_full and each.start in titles)
    known = known or next((TITLES[title] for title in in_full if title in TITLES), None)
    mentions, titled = _read_titles(found, mentions, titles, starts, known, name.likely_pronouns)
    if declared:
        for each in [each for each in said if declared.start() <= each.start() < declared.end()]:
            found.places[each.span()] = Slot(kind_of(each), case_of(each[0]), each[0])
            said.remove(each)
    if said:
        relatives = [
            Other(each.start, _pronouns_by_title(titles[each.start]), prominent=True)
            for each in mentions
            if each.relative and each.start in titles
        ]
        others = sorted([*relatives, *_others(rest, starts)], key=lambda each: each.at)
        own = [each for each in mentions if not each.relative]
        _read_pronouns(found, said, own, others, starts, known or titled, name.likely_pronouns)
    return found


def _read_titles(
    found: Gendered,
    mentions: Sequence[Mention],
    titles: dict[int, re.Match[str]],
    starts: Sequence[int],
    known: Pronouns | None,
    likely: Pronouns | None,
) -> tuple[list[Mention], Pronouns | None]:
    """A surname with a title may be a relative's: "Tom Reed applies with Mrs. Reed"."""
    text, read, own = found.text, [], known
    named_in = {bisect_right(starts, each.start) for each in mentions if not each.is_surname}
    for each in mentions:
        title = titles.get(each.start)
        says = _pronouns_by_title(title)
        if title and each.is_surname:
            before = re.findall(r"\w+", text[max(0, title.start() - 30) : title.start()].lower())[-2:]
            beside = bisect_right(starts, each.start) in named_in and before[-1:] in (["with"], ["and"])
            of_kin = beside or any(word in KIN for word in before)
            expected = own or likely
            if of_kin or (says and expected and says != expected):
                each = replace(each, relative=True)
            unsure = not expected and named_in and title[1].lower() == "mrs"
            if (
                (each.relative and not of_kin and not known)
                or before[-2:] in (["mr", "and"], ["mrs", "and"])
                or unsure
            ):
                found.doubt("title", title)
        if title and not each.relative:
            if says:
                own = own or says
                found.places[title.span(1)] = Slot("title", case_of(title[1]), title[1])
            elif title[1].lower() in OTHER_GENDERED_TITLES:
                found.doubt("title", title)
        read.append(each)
    return read, own


def _read_pronouns(
    found: Gendered,
    said: Sequence[re.Match[str]],
    mentions: Sequence[Mention],
    others: Sequence[Other],
    starts: Sequence[int],
    known: Pronouns | None,
    likely: Pronouns | None,
) -> None:
    text = found.text
    rivals = list(_rivals(said, mentions, others, starts))
    wrote_it = is_narrator(text, mentions)
    free = Counter(gender_of(each[0]) for each, rival in zip(said, rivals, strict=True) if rival is None)
    own = known or likely
    if not known and free and not wrote_it and likely not in free:
        own = free.most_common(1)[0][0]
    first_of = {
        each: min((other.at for other in others if other.may_be(each)), default=len(text))
        for each in ("she", "he")
    }
    # A resume names the person only in its heading, and its pronouns are seldom theirs.
    is_spoken_of = any(VERB.match(text, each.end) or _is_in_a_sentence(text, each) for each in mentions)
    for each, rival in zip(said, rivals, strict=True):
        says = gender_of(each[0])
        if own and says != own:
            if first_of[says] > each.start() and not wrote_it:
                found.doubt("pronoun", each)
        elif wrote_it:
            if rival is None:
                found.doubt("pronoun", each)
        elif rival and rival.prominent:
            found.doubt("pronoun", each)
        else:
            opens = not text[starts[bisect_right(starts, each.start()) - 1] : each.start()].strip("-*\u2022 ")
            surprising = (not known and likely not in (None, says)) or not (is_spoken_of or opens)
            if rival or surprising or is_unclear(each):
                found.doubt("pronoun", each)
            is_spoken_of = True
            found.places[each.span()] = Slot(kind_of(each), case_of(each[0]), each[0])


def _rivals(
    said: Sequence[re.Match[str]], mentions: Sequence[Mention], others: Sequence[Other], starts: Sequence[int]
) -> Iterator[Other | None]:
    """For each pronoun, who else it could mean. A named person stays in mind until ours is named again."""
    named = [each.start for each in mentions]
    places = [each.at for each in others]
    for each in said:
        at, says = each.start(), gender_of(each[0])
        sentence = bisect_right(starts, at)
        last = bisect_right(named, at)
        since = starts[bisect_right(starts, named[last - 1]) - 1] if last else 0
        near = others[bisect_right(places, since - 1) : bisect_right(places, at)][-20:]
        possible = [
            other
            for other in near
            if other.may_be(says) and (other.prominent or sentence - bisect_right(starts, other.at) <= 1)
        ]
        yield max(possible, key=lambda other: other.prominent, default=None)


def _others(rest: str, starts: Sequence[int]) -> Iterator[Other]:
    for found in _CAPITALS.finditer(rest):
        if other := _named(rest, found):
            yield other
    for found in _ROLE.finditer(rest):
        # "Making her a fine teammate" opens with a "her" that owns nothing.
        start = found.start() + (4 if found[0].startswith(("her a ", "her an ")) else 0)
        before = rest[max(0, start - 50) : start]
        role = found[1].lower()
        # "Ann, her mother and I" is a list.
        describes = _DESCRIBES.search(before) and not (role in KIN and before.endswith((", ", "of ")))
        # In "the customer service team" the word is no person, and in "my manager, Ann" the name says who.
        following = re.match(r" ([a-z]+)", rest[found.end() : found.end() + 30])
        modifies = following and following[1] not in FUNCTION_WORDS and not VERB.match(rest, found.end())
        is_named = re.match(
            rf"(?: is| was|,|:)? (?:\x00|{CAPITALISED})", rest[found.end() : found.end() + 30]
        )
        opens = not rest[starts[bisect_right(starts, found.start()) - 1] : found.start()].strip("\x00 ")
        # "They hired a chef" brings one in, and "anyone who needs a chef" does not.
        in_general = found[0].lower().startswith(("a ", "an ")) and not _AFTER_A_DEED.search(before)
        in_general = (in_general or rest.startswith(("'s", "\u2019s"), found.end())) and not opens
        if not (describes or modifies or is_named or in_general):
            yield Other(found.end(), OTHER_PEOPLE.get(role), prominent=opens)


def _named(rest: str, found: re.Match[str]) -> Other | None:
    words = [plain(word) for word in re.split("[ -]", found[0])]
    before = rest[max(0, found.start() - 40) : found.start()]
    if words[0] in FUNCTION_WORDS and len(words) == 1:
        return None
    if words[0] in ("dear", "hi", "hello") or _NOT_A_THIRD_PERSON.search(before):
        return None
    if rest.startswith(("\x00", " \x00", ". \x00"), found.end()) and words[-1] not in first_names():
        return None
    if any(word in INSTITUTIONS for word in words[1:]) or re.search(r"(?<!look)(?<!looked) at \Z", before):
        return None
    introduced = _INTRODUCED.search(before)
    role = introduced[1].lower() if introduced and introduced[1].lower() in _INTRODUCING else ""
    first = next(
        (word for word in words if word in first_names() and (len(words) > 1 or not is_ordinary(word))), None
    )
    title = title_before(rest, found.start())
    titled = words[0] if len(words) > 1 and title_before(rest, found.start() + len(words[0]) + 1) else ""
    by_role = OTHER_PEOPLE.get(role)
    pronouns = _pronouns_by_title(title) or TITLES.get(titled) or by_role or first_names().get(first or "")
    if first or title or (titled and titled not in JOBS - {"professor", "doctor"}):
        return Other(found.start(), pronouns, prominent=True)
    proper = [word for word in words if not (word in FUNCTION_WORDS or word in HEADINGS or word in JOBS)]
    if not proper or proper[-1] != words[-1] or words[-1] in TITLES or found[0].isupper():
        return None
    is_a_place = before.endswith((" from ", " in ", " at ", " of "))
    if role or (
        _SPEAKS.match(rest, found.end()) and not is_a_place and (proper[1:] or rest[found.end()] != ",")
    ):
        return Other(found.start(), pronouns, prominent=True)
    if len(proper) > 1 and (
        VERB.match(rest, found.end()) or before.endswith(("with ", "by ", "under ", "to "))
    ):
        return Other(found.start(), None, prominent=False)
    return None


def _declared(rest: str) -> re.Match[str] | None:
    """As in "Ann Lee (she/her)" or "Pronouns: he/him"."""
    for found in _DECLARED.finditer(rest):
        if re.search(
            r"(?:\x00|pronouns(?: are)?)\W{0,5}\Z", rest[max(0, found.start() - 20) : found.start()], re.I
        ):
            return found
    return None


def _pronouns_by_title(title: re.Match[str] | None) -> Pronouns | None:
    return TITLES.get(title[1].lower()) if title else None


def _is_in_a_sentence(text: str, mention: Mention) -> bool:
    around = f"{text[max(0, mention.start - 2) : mention.start]}\x00{text[mention.end : mention.end + 3]}"
    return bool(re.search(r"[a-z] \x00|\x00(?:,? [a-z]|['\u2019])", around))


def _sentence_starts(text: str) -> list[int]:
    """Without those that only a wrapped line makes."""
    starts = [0]
    for before, at in pairwise(sentence_starts(text)):
        line = text[before:at]
        unfinished = (
            line.count("\n") == 1 and re.search(r"[\w,] ?\n\Z", line[-3:]) and text[at : at + 1].isalpha()
        )
        if not (unfinished and (text[at].islower() or at - text.rfind("\n", 0, at - 1) > WRAPPED_AT)):
            starts.append(at)
    return starts
