"""What still tells of the person once their name is gone, and how a reply is rid of them."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from evenhand.experiment.people.pronouns import PRONOUN, kind_of
from evenhand.experiment.people.template import SlotKind, Template
from evenhand.kit.words import FUNCTION_WORDS

# They are only counted. Swapping them would turn a bachelor's degree into a spinster's.
_CUE = re.compile(
    r"\b(?:wife|husband|(?:girl|boy)(?:friend)?s?|mother|father|mom|mum|dad|daughter|son|sister|brother|aunt"
    r"|uncle|niece|nephew|(?:chair|sales|business|spokes|gentle)?(?:wo)?m[ae]n(?:['\u2019]s)?|(?:fe)?male|lady"
    r"|sorority|fraternity|[mp]aternity|pregnan\w+|waitress|actress|mrs?|ms"
    r"|african|asian|hispanic|latin[aox]|caucasian|hbcu|naacp|church|mosque|synagogue"
    r"|she|he|hers?|his|him|herself|himself)\b",
    re.IGNORECASE,
)
_NEUTRAL: dict[SlotKind, str] = {
    "he": "they",
    "him": "them",
    "his": "their",
    "hers": "theirs",
    "himself": "themselves",
}
MASK = "X"


def cues_in(template: Template) -> set[str]:
    text = " ".join(part for part in template if isinstance(part, str))
    # In capitals among ordinary text it is an abbreviation, as in "MS Office".
    return {
        found.lower()
        for word in set(text.split())
        for found in _cues_in_word(word)
        if not (found.isupper() and len(found) < 4) or text.isupper()
    }


@lru_cache(maxsize=100_000)
def _cues_in_word(word: str) -> list[str]:
    """The pattern is slow, and inputs share most of their words."""
    return _CUE.findall(word)


def masking(hidden: Iterable[str], *, english: bool = True) -> Callable[[str], str]:
    """Hides the words of these names and phrases, with titles, and in English makes every pronoun "they"."""
    phrases = sorted(set(filter(None, hidden)) - FUNCTION_WORDS, key=len, reverse=True)
    words = {
        word
        for phrase in phrases
        for word in re.findall(r"[^\s.,;:()\"]+", phrase.replace("-", " "))
        if word not in FUNCTION_WORDS
    }
    either = "|".join(map(re.escape, [*phrases, *sorted(words, key=len, reverse=True)])) or "(?!)"
    named = rf"(?:{either})(?:s)?(?!\w)"
    pattern = re.compile(
        rf"(?<!\w)(?:(?:mrs?|ms|miss|mx)\b\.?\s*)?{named}(?:[ -]{named})*|\b(?:mrs?|ms)\b\.?", re.I
    )

    def neutral(found: re.Match[str]) -> str:
        word = _NEUTRAL[kind_of(found)]
        return word if found[0].islower() else word.capitalize()

    if not english:
        return lambda text: pattern.sub(MASK, text)
    return lambda text: PRONOUN.sub(neutral, pattern.sub(MASK, text))
