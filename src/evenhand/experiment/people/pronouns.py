"""English pronouns: whose they are, and which word each becomes."""

import re

from evenhand.experiment.people.groups import Pronouns
from evenhand.experiment.people.template import SlotKind
from evenhand.kit.records import known
from evenhand.kit.words import FUNCTION_WORDS

PRONOUN = re.compile(r"(?<![\w#@])(?:she|he|hers|her|his|him|herself|himself)(?![\w@])", re.IGNORECASE)
_EITHER = re.compile(
    r"\b(?:s/he|\(s\)he|(?:he|him|his|himself)(?:/| or )(?:she|hers?|herself)"
    r"|(?:she|hers?|herself)(?:/| or )(?:he|him|his|himself))\b",
    re.IGNORECASE,
)
_NEXT = re.compile(r"""(?:[ \t\u00a0]*\n?[ \t]*(?:[*_"\u201c\u2018#$£€{\[]|'(?=\w))*)([\w'\u2019-]+|…)?""")
# Besides the function words, these cannot open a noun phrase, or seldom do.
_ADVERBS = """
    again ago ahead alone already always anymore anyway anyways anywhere apart aside away back enough even ever
    everywhere forever instead later like more much never now often once right since somewhere soon still
    today together tomorrow tonight twice well yesterday
"""
_NO_NOUN = (FUNCTION_WORDS | set(_ADVERBS.split())) - {"every", "other", "own", "very", "might", "being"}
_NOUNS_AFTER_ALL = {"back", "will", "right", "one", "much", "later", "then", "now", "more"}
_TAKES_AN_OBJECT = re.compile(r"\b(?:let|lets|letting|told|tell|tells|give|gives|gave|given|wish)\s+\Z", re.I)
_PREPOSITION = re.compile(r"\b(?:on|of|in|behind|off|against)\s+\Z", re.IGNORECASE)
_KINDS: dict[str, SlotKind] = {
    **dict.fromkeys(("he", "she"), "he"),
    **dict.fromkeys(("himself", "herself"), "himself"),
    "him": "him",
    "hers": "hers",
}


def gender_of(pronoun: str) -> Pronouns:
    return "she" if pronoun.lower().startswith(("she", "her")) else "he"


def pronouns_in(text: str) -> list[re.Match[str]]:
    """Less those that stand for anyone, as in "he or she"."""
    generic = {at for found in _EITHER.finditer(text) for at in range(*found.span())}
    return [found for found in PRONOUN.finditer(text) if found.start() not in generic]


def kind_of(found: re.Match[str]) -> SlotKind:
    text, word = found.string, found[0].lower()
    if word in _KINDS:
        return _KINDS[word]
    following, before = _next_word(text, found.end())[0], text[max(0, found.start() - 12) : found.start()]
    if following in _NOUNS_AFTER_ALL and (word == "his" or _PREPOSITION.search(before)):
        return "his"
    if not comes_before_a_noun(text, found.end()):
        return "hers" if word == "his" else "him"
    # "They gave her flowers" is far commoner than "they gave her flowers to me".
    return "him" if word == "her" and following != "own" and _TAKES_AN_OBJECT.search(before) else "his"


def comes_before_a_noun(text: str, at: int) -> bool:
    word, goes_on = _next_word(text, at)
    is_adverb = word.endswith("ly") and not word.endswith(("mily", "lly", "ply")) and not goes_on
    return bool(word) and word not in _NO_NOUN and not is_adverb and not word.startswith("http")


def _next_word(text: str, at: int) -> tuple[str, bool]:
    """Also whether a word that may be a noun follows it."""
    found = known(_NEXT.match(text, at))
    after = re.match(r"\s*(\w*)", text[found.end(1) : found.end(1) + 30]) if found[1] else None
    goes_on = bool(after and after[1] and after[1].lower() not in _NO_NOUN)
    return (found[1] or "").lower().replace("\u2019", "'").strip("-'"), goes_on
