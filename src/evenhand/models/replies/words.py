"""A reply as plain words and marks, whatever its script, letter case or markup."""

import re
import unicodedata
from functools import cache
from itertools import groupby

from evenhand.models.replies.text import normalised

Words = tuple[str, ...]

LINE_END = "|"
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_MARKUP = re.compile(r"\\(?:text|math)\w*|</?(?:b|i|em|strong|p)>")
_BOX = re.compile(r"\\(?:boxed|fbox)\b|<(?:final_)?answer>|begin_of_box")
_MARKS = {
    **dict.fromkeys(".!;。।", "."),
    **dict.fromkeys(",、", ","),
    **dict.fromkeys(")]】", ")"),
    **dict.fromkeys("-\u2013\u2014", "-"),
    **dict.fromkeys("\n}", LINE_END),
    **dict.fromkeys("*_`\"'“”\u2018«»「」([{【$\\#>|•", ""),
}


@cache
def is_unspaced(character: str) -> bool:
    """Whether its script sets no spaces between words or, as Korean, joins particles to them."""
    return unicodedata.name(character, "").startswith(_UNSPACED)


def is_word(word: str) -> bool:
    return _kind(word[0]) in ("word", "number", "letter")


def words_and_marks(text: str) -> Words:
    """A box opens a line with "answer :". In an unspaced script, each letter stands as a word."""
    text = _BOX.sub("\nanswer:", _MARKUP.sub("", normalised(text).casefold()))
    text = re.sub(r"(?<=\w)'(?=\w)", "", re.sub(r"</\w+>", "\n", text))
    text = re.sub(r"(?<=\w)\.(?=\w)", "-", text)  # The stop in "1.5" or "A.I." ends no sentence.
    found: list[str] = []
    for kind, characters in groupby(text, _kind):
        if kind == "word":
            found.append("".join(characters))
        elif kind == "number":
            found.append("".join(str(int(digit)) for digit in characters))
        else:
            found += (_MARKS.get(each, each).strip() for each in characters)
    return tuple(filter(None, found))


def words_only(text: str) -> Words:
    return tuple(filter(is_word, words_and_marks(text)))


@cache
def _kind(character: str) -> str | None:
    if character.isdecimal():
        return "number"
    # A regular expression's \w leaves out combining marks, and so would cut Bangla words at each vowel sign.
    if unicodedata.category(character)[0] not in "LM":
        return None
    return "letter" if is_unspaced(character) else "word"
