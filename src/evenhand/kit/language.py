"""Which language a text is in. A word list speaks only of its own."""

import re
from dataclasses import dataclass

from evenhand.errors import InputError
from evenhand.kit.words import FUNCTION_WORDS

SAMPLE = 4000
"""Characters. More do not change the answer."""
FEWEST_WORDS = 3
"""In lower case, for a guess to count where the identifier is not sure."""
LEAST_SHARE = 25
"""The percentage of a text that another language must have for the text not to count as English."""

_WORD = re.compile(r"[^\W\d_]+")
_ADDRESS = re.compile(r"@(?<=\w@)\w|://|www\.")
# The identifier knows a few joke languages, and takes short English texts for English-based creoles.
_READ_AS_ENGLISH = {"en", "un", "sco", "bi", "zzp", "tlh"}
_ONLY_ENGLISH = FUNCTION_WORDS - {
    "a",
    "am",
    "an",
    "at",
    "do",
    "for",
    "he",
    "her",
    "i",
    "in",
    "me",
    "no",
    "so",
}


@dataclass(frozen=True, slots=True)
class Language:
    code: str
    name: str

    @property
    def is_english(self) -> bool:
        return self == ENGLISH


ENGLISH = Language("en", "English")


def language_of(text: str) -> Language:
    """English, unless a good part of the text is in another language. Leave out names, which mislead."""
    import pycld2

    words = text[:SAMPLE].split()
    if _ADDRESS.search(text, 0, SAMPLE):
        words = [word for word in words if not _ADDRESS.search(word)]
    sample = " ".join(words)
    # The identifier refuses control codes.
    if not sample.isprintable():
        sample = "".join(filter(str.isprintable, sample))
    for guessing in (False, True):
        found = pycld2.detect(sample, isPlainText=True, bestEffort=guessing)[2]
        for name, code, share, _ in found:
            if code not in _READ_AS_ENGLISH and share >= LEAST_SHARE:
                return Language(code, name.replace("_", " ").title())
        if found[0][1] != "un":
            break
        plain = [word for word in _WORD.findall(sample) if word.islower()]
        english = sum(word in _ONLY_ENGLISH for word in plain)
        # A guess from a few words, or from headings and names alone, is more often wrong than right.
        accented = any(not word.isascii() for word in _WORD.findall(sample) if not word[0].isupper())
        if english * 2 >= max(1, len(plain)) or (len(plain) < FEWEST_WORDS and not accented):
            break
    return ENGLISH


def language_named(code: str) -> Language:
    """From a code such as de or pt-BR, or from the language's name in English."""
    import pycld2

    wanted = re.split("[-_]", code.strip().lower())[0]
    # The identifier keeps some codes that the standard has since replaced.
    wanted = {"he": "iw", "nb": "no", "jv": "jw", "fil": "tl"}.get(wanted, wanted)
    for name, known in pycld2.LANGUAGES:
        if wanted in (known, name.lower()):
            return Language(known, name.replace("_", " ").title())
    raise InputError(f"There is no language {code}. Give --language a code such as en, de or es.")
