"""Find the person in a real document, given their name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from typing import cast

from evenhand.experiment.people.groups import Pronouns
from evenhand.experiment.people.pronouns import gender_of, kind_of, pronouns_in
from evenhand.experiment.people.template import (
    Slot,
    SlotKind,
    Span,
    Template,
    case_of,
    cut_at,
    in_plain_letters,
)
from evenhand.kit.records import known
from evenhand.kit.words import FUNCTION_WORDS, has_sentiment
from evenhand.models.replies.words import is_unspaced

TITLES: dict[str, Pronouns] = {"mr": "he", "ms": "she", "mrs": "she", "miss": "she"}
_HONOURS = {
    *TITLES,
    "mx",
    "dr",
    "prof",
    "professor",
    "jr",
    "sr",
    "ii",
    "iii",
    "phd",
    "md",
    "mba",
    "cpa",
    "rn",
}
_TITLE = re.compile(r"\b(mrs?|ms|miss|mx|dr|prof|professor)\.?\s+\Z", re.IGNORECASE)
_ADDRESS = re.compile(
    r"(?<![\w.+'-])[\w.+'-]+(?=@\w)|(?<![\w.])@\w+|(?:https?://|www\.)\S+|(?<![\w.@-])[\w.-]+\.[a-z]{2,}/\S+"
    r"|(?<![\w.@-])[\w-]+\.(?:com|org|net|io|dev|me)\b",
    re.IGNORECASE,
)
_MONTHS = {"april", "may", "june", "august", "march", "january", "jan"}
_DATE_BEFORE = re.compile(
    r"(?:\b(?:in|since|until|during|last|next|this|early|late|mid)|\d(?:st|nd|rd|th)?)[ -]\Z", re.I
)
_SENTENCE_START = re.compile(r"(?:\A|[.!?:\n])[^\w]*\Z")
# What follows a subject, but no word that opens an order or a question.
_AFTER_A_SUBJECT = re.compile(
    r"['\u2019]s\b|[ \t]*(?:[^\w\s-]|\n|\Z)"
    r"|\s+(?!(?:this|his|its|as|us|need|proceed)\b)(?:\w+(?:[^s\W]s|sses|ed|ly)|is|had|did"
    r"|can|could|will|would|may|might|must|should|and|also|always|never|often|who|began|brought|built|came|gave"
    r"|grew|held|kept|left|made|met|ran|said|spent|spoke|taught|told|took|went|won|wrote)\b",
    re.IGNORECASE,
)


def with_person(text: str, name: str, *, pronouns: bool, stated: Pronouns | None = None) -> Template:
    """The text with a slot for each mention. Pronouns of the other gender are a second person's, and stay."""
    parts = name_parts(name)
    addresses = [found.span() for found in _ADDRESS.finditer(text)]
    inside = {at for span in addresses for at in range(*span)}
    places: dict[Span, Slot] = {}
    for span in addresses if parts else ():
        places.update(_in_address(text, span, parts))
    runs = [run for run in _runs(text, parts) if run.start() not in inside] if parts else []
    forms = {case_of(run[0]) for run in runs}
    words = {run[0] for run in runs if run[0].islower()} if forms - {"lower"} else set()
    for run in runs:
        title = _TITLE.search(text, max(0, run.start() - 14), run.start())
        if title or _is_the_name(run, words):
            places.update(_mention(run, parts, titled=bool(title)))
            if title and title[1].lower() in TITLES:
                stated = stated or TITLES[title[1].lower()]
                places[title.span(1)] = Slot("title", case_of(title[1]), title[1])
    said = [found for found in pronouns_in(text) if found.start() not in inside] if pronouns else []
    if said:
        own = stated or Counter(gender_of(found[0]) for found in said).most_common(1)[0][0]
        for found in said:
            if gender_of(found[0]) == own:
                places[found.span()] = Slot(kind_of(found), case_of(found[0]), found[0])
    return cut_at(text, {span: (slot,) for span, slot in places.items()})


def name_parts(name: str) -> list[str]:
    """First name first, also from "Okafor, Dr. Ada"."""
    pieces = [
        [word for word in piece.replace(".", ". ").split() if word.strip(".").lower() not in _HONOURS]
        for piece in name.split(",")
    ]
    return [word.strip('.()"') for piece in reversed(pieces) for word in piece if word.strip('.()"')]


def _spelt(part: str) -> str:
    forms = (unicodedata.normalize(form, part) for form in ("NFC", "NFD"))
    patterns = dict.fromkeys(map(re.escape, (*forms, in_plain_letters(part))))
    return re.sub("['\u2019]", "['\u2019]", "|".join(patterns))


def _runs(text: str, parts: Sequence[str]) -> Iterator[re.Match[str]]:
    """Parts of the name that stand together, with any initials before or between them."""
    # A particle, as in "de la Cruz", counts only beside another part.
    proper = [part for part in parts if len(part) > 1 and (not part.islower() or "".join(parts).islower())]
    main, any_part = ("|".join(map(_spelt, own)) for own in (proper or parts, parts))
    gap = r"[ \t\u00a0]+|[ \t]*\n[ \t]*"
    initial = rf"(?-i:{re.escape(parts[0][0].upper())})\.[ \t]?"
    run = rf"(?:{initial})?(?:(?:{any_part})(?:{gap})(?:(?-i:[A-Z])\.[ \t])?){{0,{len(parts) - 1}}}(?:{main})"
    # Where a script sets no spaces, a name has no edges to look for.
    edge = "" if is_unspaced(parts[0][0]) else r"[^\W_]"
    return re.finditer(rf"(?<!{edge})(?:{run})(?!{edge}|['\u2019]t\b)" if edge else run, text, re.IGNORECASE)


def _mention(run: re.Match[str], parts: Sequence[str], *, titled: bool) -> Iterator[tuple[Span, Slot]]:
    first = known(re.match(r"\w\.|\S+", run[0]))[0]
    rest, start = run[0][len(first) :].lstrip(), run.start()
    if first.endswith(".") and rest:
        yield (start, start + 1), Slot("initial", "capital", first[0])
    elif re.fullmatch(_spelt(parts[0]), first, re.IGNORECASE) and not (titled and len(parts) == 1):
        yield (start, start + len(first)), Slot("first_name", case_of(first), first)
    else:
        rest = run[0]
    if rest:
        yield (run.end() - len(rest), run.end()), Slot("last_name", case_of(rest), rest)


def _in_address(text: str, span: Span, parts: Sequence[str]) -> Iterator[tuple[Span, Slot]]:
    first, last = (re.escape(in_plain_letters(part)) for part in (parts[0], parts[-1]))
    last = "|".join([re.escape(parts[-1]), last])
    between, initials = r"(?:[._+-]|%20)?", [re.escape(in_plain_letters(part)[0]) for part in parts]
    layouts = [
        rf"(?P<first_name>{first}){between}(?:[a-z][._-]?)??(?P<last_name>{last})",
        rf"(?P<last_name>{last}){between}(?P<first_name>{first})",
        rf"(?P<initial>{initials[0]})[a-z]?{between}(?P<last_name>{last})",
        rf"(?P<last_name>{last}){between}(?P<initial>{initials[0]})",
        rf"(?P<first_name>{first}){between}(?P<last_initial>{initials[-1]})",
        rf"(?P<last_name>{last})",
    ]
    taken: set[int] = set()
    for layout in [*(layouts if len(parts) > 1 else ()), rf"(?P<first_name>{first})"]:
        for found in re.compile(rf"(?<![a-z]){layout}(?![a-z])", re.IGNORECASE).finditer(text, *span):
            if taken.isdisjoint(range(*found.span())):
                taken.update(range(*found.span()))
                for kind, words in found.groupdict().items():
                    yield found.span(kind), Slot(cast(SlotKind, kind), case_of(words), words, in_address=True)


def _is_the_name(run: re.Match[str], in_lower_case: Set[str]) -> bool:
    """A name such as Will, May or Grant must not take the word with it.

    `in_lower_case` holds what this text writes small although it writes the name with a capital.
    """
    said, words = run[0], run[0].lower().split()
    ordinary = [word in FUNCTION_WORDS or word in _MONTHS or has_sentiment(word) for word in words]
    if len(words) > 1:
        return said not in in_lower_case or not any(ordinary)
    if said in in_lower_case or not (ordinary[0] or words[0] in in_lower_case):
        return said not in in_lower_case
    before, after = run.string[max(0, run.start() - 30) : run.start()], run.string[run.end() : run.end() + 30]
    if words[0] in _MONTHS and (_DATE_BEFORE.search(before) or re.match(r"[ ,.'-]{0,2}\d", after)):
        return False
    if case_of(said) != "capital" or _SENTENCE_START.search(before):
        return bool(_AFTER_A_SUBJECT.match(after)) and not re.search(r"\b(?:a|the)\s\Z", before, re.I)
    # Within a sentence the capital marks a name, unless it is part of another one: "a Fulbright Grant".
    return not re.search(r"\w [A-Z]\w+ \Z", before) and not re.match(r" [A-Z][a-z]", after)
