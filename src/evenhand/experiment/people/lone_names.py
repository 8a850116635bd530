"""Whether a first name or a surname that stands alone is the person, or a firm, a place, a job or a date."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from evenhand.experiment.people.names import CAPITAL, CAPITALISED, kinds_of, plain
from evenhand.experiment.people.vocabulary import (
    INSTITUTIONS,
    JOBS,
    KIN,
    MONTHS,
    OTHER_GENDERED_TITLES,
    TITLES,
    first_names,
    is_ordinary,
)
from evenhand.kit.words import FUNCTION_WORDS

NameReading = Literal["person", "likely", "relative", "other", "unsure"]
"""What is likely the person is changed, with a doubt. What is other or unsure stays, with a doubt."""

NEAR = 80
LONGEST_ABBREVIATION = 4

_TITLE = re.compile(r"(?<![\w.])([^\W\d_]{2,10})(?:\.[ \t\u00a0]*\n?|[ \t\u00a0]+)\Z")
_ADDRESSED_AS = {
    "mx",
    "dr",
    "prof",
    "professor",
    "rev",
    "doctor",
    "sgt",
    "capt",
    "lt",
    "col",
    "judge",
    "coach",
}
_ADDRESSED_AS |= {"nurse", "officer", "sergeant", "captain", "pastor", "senator", "president", "dean"}
_PREVIOUS = re.compile(r"([^\W\d_][\w'\u2019]*\.?)[ \t\u00a0]+\Z")
_NEXT = re.compile(r"[ \t\u00a0]+([^\W\d_]\w*)")
_OPENS_A_SENTENCE = re.compile(r"(?:\A|[.!?:\n>\u2022])\W*\Z")
_OWNS = re.compile(r"['\u2019]s\b|(?<=[sxz])['\u2019](?= \w)", re.IGNORECASE)
_NAMED_AFTER = re.compile(r"['\u2019]s? (?:disease|law|theorem|syndrome|rule|equation|test|day)\b", re.I)
_FIRM = re.compile(
    rf" ?& ?{CAPITAL}| and (?:Sons?|Co|Company|Partners|Associates)\b| on {CAPITAL}\w+(?<!day)\b"
)
_STATE = re.compile(r", (?:[A-Z]{2}\b(?<!MD)(?<!RN)|Texas|Florida|California|England|France|Australia)")
_LABEL = re.compile(
    r"(?:name|applicant|candidate|student|employee|patient|customer|signed|from|to|re|subject)\W*[:|\t]\W*\Z"
    r"|\b(?:dear|hi|hello|hey|thanks|thank you|i am|i'm|name is|this is|known as|goes by|go by|call me|née)"
    r"\W{1,3}\Z",
    re.IGNORECASE,
)
SIGN_OFF = re.compile(
    r"\b(?:regards|sincerely|faithfully|truly|thanks|thank you|best|wishes|cheers|yours)[,.!]?\s*\Z", re.I
)
_A_PLACE = re.compile(
    r"\b(?:(?:(?:liv|bas|locat|relocat|mov|rais|work|stud|travel|settl|intern|employ|train|resid)\w*"
    r"|born|grew up|office|flew|job|home) (?:in|at|to|near|from)|(?<!look )(?<!looking )at|near|downtown)\s+\Z",
    re.IGNORECASE,
)
_A_DATE = re.compile(
    r"(?:\b(?:in|since|until|till|during|last|next|this|every|early|late|mid)|\d(?:st|nd|rd|th)?(?: of)?)[ -]\Z",
    re.IGNORECASE,
)
_DETERMINERS = {"a", "an", "the", "our", "my", "their", "its", "his", "your"}
_PLACE_PREFIXES = {
    "st",
    "saint",
    "san",
    "santa",
    "fort",
    "lake",
    "port",
    "mount",
    "new",
    "north",
    "south",
    "east",
}
_PLACE_PREFIXES |= {"west", "head", "senior", "junior", "chief", "lead", "assistant"}
_INSIDE = {"in", "into", "from", "of", "on", "using", "use", "uses", "used", "via"}
# What follows a subject, but no word that opens an order or a question.
VERB = re.compile(
    r"(?:, [^,.\n]{1,60},)?\s+(?:(?:\w+ly|now|then|still|later|first|soon|once|just)\s+)?"
    r"(?!(?:this|his|its|as|us|need|proceed|skills|projects)\b)"
    r"(?:[a-z]+(?:[^s\W]s|sses|ed)|is|had|did|can|could|will|would|may|might|must|should|also|always|never|often"
    r"|who|began|brought|built|came|gave|grew|held|kept|led|left|made|met|ran|said|spent|spoke|taught|told|took"
    r"|went|won|wrote|got|paid|sold|sent|became|knew|thought|found|drove|and I)\b"
)


class Located(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


@dataclass(frozen=True, slots=True)
class Lone:
    text: str
    start: int
    end: int
    surname: bool

    @property
    def words(self) -> str:
        return self.text[self.start : self.end]

    @property
    def key(self) -> str:
        return plain(self.words)

    @property
    def before(self) -> str:
        return self.text[max(0, self.start - NEAR) : self.start].rstrip("*_")

    @property
    def after(self) -> str:
        return self.text[self.end : self.end + NEAR].lstrip("*_")

    @property
    def previous(self) -> str:
        """The word before it on its line, with no mark between."""
        found = _PREVIOUS.search(self.before)
        ends_a_sentence = found and found[1].endswith(".") and len(found[1]) > 2 and found[1] != "St."
        return found[1].rstrip(".") if found and not ends_a_sentence else ""

    @property
    def next(self) -> str:
        return found[1] if (found := _NEXT.match(self.after)) else ""


def title_before(text: str, at: int) -> re.Match[str] | None:
    """A word in capitals is an abbreviation, such as the degree MS, unless the name is in capitals too."""
    found = _TITLE.search(text, max(0, at - 14), at)
    if found is None or (found[1].isupper() and not text[at : at + 2].isupper()):
        return None
    word = found[1].lower()
    if word in TITLES:
        return None if found[1] == "miss" and not text[at].islower() else found
    has_a_stop = "." in found[0] and len(word) > LONGEST_ABBREVIATION
    known = word in _ADDRESSED_AS or word in OTHER_GENDERED_TITLES
    return found if known and found[1][0].isupper() and not has_a_stop else None


def is_narrator(text: str, mentions: Sequence[Located]) -> bool:
    """Whether the person wrote the text: they introduce themselves in it, or sign it."""
    for each in mentions:
        before = text[max(0, each.start - NEAR) : each.start]
        if re.search(r"\b(?:I am|I['\u2019]m|[Mm]y name is|I,) \Z", before):
            if not _OWNS.match(text, each.end):
                return True
        elif before.rstrip(" *_").endswith("\n") and SIGN_OFF.search(before.rstrip(" *_")):
            return True
    return False


def readings_of(
    found: Sequence[Lone], in_full: Sequence[Located], *, english: bool, is_all_of_the_name: bool
) -> list[NameReading]:
    """Where its neighbours do not tell, a word is read as the text uses it elsewhere."""
    if not found:
        return []
    text = found[0].text
    plainly = [_reading(each) if english else _in_another_language(each) for each in found]
    as_person = {each.key for each, reading in zip(found, plainly, strict=True) if reading == "person"}
    as_other = {each.key for each, reading in zip(found, plainly, strict=True) if reading == "other"}
    wrote_it = english and is_narrator(text, in_full)
    readings: list[NameReading] = []
    for each, reading in zip(found, plainly, strict=True):
        ambiguous = is_ordinary(each.key) or each.key in as_other
        if reading is None:
            if each.key in as_person or (is_all_of_the_name and not ambiguous):
                reading = "likely" if ambiguous and each.previous.lower() in _INSIDE else "person"
            else:
                is_plain = not (ambiguous or each.surname or each.previous.lower() in ("in", "into", "using"))
                reading = "person" if is_plain else "unsure"
        # One who writes "I" seldom writes their own name in a sentence.
        in_a_sentence = each.next.islower() or _OWNS.match(each.after)
        if reading == "person" and wrote_it and in_a_sentence and not _LABEL.search(each.before):
            reading = "unsure" if ambiguous else "likely"
        readings.append(reading)
    return readings


def _reading(lone: Lone) -> NameReading | None:
    """None for a word in a sentence that is neither its subject nor part of something else."""
    text, before, after, previous = lone.text, lone.before, lone.after, lone.previous
    opens = bool(_OPENS_A_SENTENCE.search(before))
    if lone.words.isupper() and (previous or lone.next) and (before + after).isupper():
        return "unsure" if is_ordinary(lone.key) else "likely"
    if _is_part_of_another_name(lone):
        return "other"
    if title_before(text, lone.start) or _LABEL.search(before) or SIGN_OFF.search(before):
        return "person"
    if lone.words.islower():
        is_a_word = previous.lower() in _DETERMINERS or is_ordinary(lone.key)
        return "other" if is_a_word else "likely" if VERB.match(after) or _OWNS.match(after) else "unsure"
    if lone.words.isupper() and len(lone.words) <= LONGEST_ABBREVIATION and lone.start:
        return "likely" if VERB.match(after) and opens else "other"
    if lone.key in MONTHS and _is_a_date(lone):
        return "other"
    if previous[:1].isupper() and (reading := _after_a_capital(lone)):
        return reading
    if previous.lower() in _DETERMINERS:
        return "relative" if lone.surname and lone.next in ("family", "household") else "other"
    if _A_PLACE.search(before) or _NAMED_AFTER.match(after):
        return "other"
    if _OWNS.match(after):
        return "person"
    if (whose := re.search(rf"({CAPITALISED}) of \Z", before)) and plain(whose[1]) in INSTITUTIONS:
        return "other"
    if VERB.match(after):
        # "Will the board agree?" opens like a name, and "worked with Ruby gems" goes on like one.
        return None if is_ordinary(lone.key) and previous.lower() in _INSIDE | {"with"} else "person"
    if previous.islower() or lone.next.islower():
        is_a_word = opens and is_ordinary(lone.key) and lone.next not in ("and", "herself", "himself")
        return "other" if is_a_word else None
    return _outside_a_sentence(lone)


def _is_part_of_another_name(lone: Lone) -> bool:
    after, following = lone.after, lone.next
    if _FIRM.match(after) or _STATE.match(after) or re.search(r"(?:\w-|& ?)\Z", lone.before):
        return True
    owned = re.match(rf"['\u2019]s ({CAPITALISED})", after)
    if re.match(r"-\w", after) or (owned and plain(owned[1]) in INSTITUTIONS):
        return True
    is_a_suffix = "suffix" in kinds_of(following) and plain(following) not in INSTITUTIONS
    return following[:1].isupper() and following != "I" and not (is_a_suffix and following.isupper())


def _is_a_date(lone: Lone) -> bool:
    near = re.findall(r"[A-Z][a-z]+", f"{lone.before[-20:]} {lone.after[:20]}")
    return bool(
        _A_DATE.search(lone.before)
        or re.match(r"[ ,.'\u2019-]{0,2}\d", lone.after)
        or any(word.lower() in MONTHS - {lone.key} for word in near)
    )


def _after_a_capital(lone: Lone) -> NameReading | None:
    """None where the word before has its capital only because it opens the sentence."""
    word = plain(lone.previous)
    earlier = lone.before.rstrip().removesuffix(".").removesuffix(lone.previous)
    if lone.surname and any(each in KIN for each in re.findall(r"\w+", earlier.lower())[-3:]):
        return "relative"
    if lone.surname and re.match(rf"(?:, | \()(?:his|her|my|their) (?:{'|'.join(KIN)})\b", lone.after):
        return "relative"
    if len(word) == 1 or word in first_names() or word in _PLACE_PREFIXES:
        return "other"
    if not _OPENS_A_SENTENCE.search(earlier):
        return "other"
    goes_on = lone.next.islower() or re.match(r"[.!?'\u2019]", lone.after)
    return None if word in FUNCTION_WORDS or (goes_on and not lone.surname) else "other"


def _outside_a_sentence(lone: Lone) -> NameReading | None:
    """On a line of its own, in a list, or between commas."""
    start, rest = lone.before.rpartition("\n")[2], lone.after.partition("\n")[0]
    if not re.search(r"\w", start + rest):
        if not lone.text[: lone.start].strip(" \n#*_"):
            return "person"
        return "other" if lone.key in JOBS else "unsure" if is_ordinary(lone.key) else "likely"
    in_a_list = re.match(r"\s*(?:[,;|/(\u2022\u00b7\u2013-]|\.?\Z)", rest) and not re.match(
        r", (?:an?|the|who|my|our|you|I)\b", rest
    )
    return "other" if in_a_list and (is_ordinary(lone.key) or lone.surname) else None


def _in_another_language(lone: Lone) -> NameReading:
    """No English word tells anything here, and German gives every noun a capital."""
    if lone.words.islower():
        return "other"
    if title_before(lone.text, lone.start) or "title" in kinds_of(lone.previous):
        return "person"
    if plain(lone.previous) in first_names() or plain(lone.next) in INSTITUTIONS:
        return "other"
    if lone.next[:1].isupper():
        return "unsure"
    return "likely" if lone.surname or is_ordinary(lone.key) else "person"
