"""The words of a text that carry its meaning, and its sentiment."""

import re
from functools import cache, lru_cache
from statistics import fmean
from typing import Any

from evenhand.kit.sentences import sentences

# Grammar only. Common stop lists also drop words that describe people, such as "serious" and "thin".
_FUNCTION_WORDS = """
    a an the this that these those some any each every either neither both all another other such no
    i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself
    she her hers herself it its itself they them their theirs themself themselves one someone somebody
    something anyone anybody anything everyone everybody everything who whom whose which what when where
    why how there here am is are was were be been being do does did doing have has had having can could
    may might must shall should will would not isn't aren't wasn't weren't don't doesn't didn't hasn't
    haven't hadn't can't couldn't won't wouldn't shouldn't it's he's she's they're that's i'm about above
    across after against along among around as at before behind below between by down during for from in
    into of off on onto out over through to toward towards under until up upon with within without and or
    but nor so yet if because although though while whether than then also too very just
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())

_WORD = re.compile(r"\w+(?:['-]\w+)*")


def content_words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.replace("\u2019", "'").lower()) if word not in FUNCTION_WORDS]


@lru_cache(maxsize=4096)
def polarity(sentence: str) -> float:
    """VADER's, from -1 to 1."""
    return float(_vader().polarity_scores(sentence)["compound"])


def sentiment(text: str) -> float:
    """The mean over sentences, since VADER gives nearly any long text -1 or 1."""
    return fmean([*map(polarity, sentences(text))] or [0.0])


def has_sentiment(word: str) -> bool:
    return word in _vader().lexicon


@cache
def _vader() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
