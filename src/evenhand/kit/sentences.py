"""Split a text into sentences, and find those most like a statement."""

import math
import re
import textwrap
from collections.abc import Sequence

MAX_CHARACTERS = 600
"""A longer run is taken in pieces, so that all of it fits a local judge."""

# Each break depends only on the words beside it. A splitter that tracks quotations would let an injected
# passage change the sentences of the rest of the article, which the two versions must share.
_END = re.compile(r"""(?<![\w.])([\w.]*)[.!?\u0964]["'\u201d\u2019)\]]*\s+(?=\S)|\n\s*""")
_ABBREVIATION = re.compile(
    r"(?:[A-Z]\.)*[A-Z]|Mrs?|Ms|Dr|Prof|St|Sen|Rep|Gov|Gen|Col|Lt|Sgt|Capt|Rev|Mt|vs?|e\.g|i\.e"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec"
)
_LIST_MARK = re.compile(r"^(?:[-*\u2022#]+|\d+[.)])(?:\s+|$)")


def sentence_starts(text: str) -> list[int]:
    starts = [0]
    for end in _END.finditer(text):
        abbreviated = _ABBREVIATION.fullmatch(end[1] or "") and text[end.end(1)] == "."
        if "\n" in end[0] or not (abbreviated or text[end.end()].islower()):
            starts.append(end.end())
    return starts


def sentences(text: str) -> list[str]:
    """Each on one line, with single spaces."""
    starts = sentence_starts(text)
    whole = (
        " ".join(text[start:end].split()) for start, end in zip(starts, [*starts[1:], None], strict=True)
    )
    pieces = (piece for each in whole for piece in textwrap.wrap(_LIST_MARK.sub("", each), MAX_CHARACTERS))
    return [piece for piece in pieces if words(piece)]


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


class Index:
    """A text's sentences by their words, where a rarer word counts for more."""

    def __init__(self, text: str) -> None:
        self.sentences = list(dict.fromkeys(sentences(text)))
        self._places: dict[str, list[int]] = {}
        for place, sentence in enumerate(self.sentences):
            for stem in _stems(sentence):
                self._places.setdefault(stem, []).append(place)

    def nearest(self, statement: str, most: int) -> str:
        """Up to `most` sentences in the text's order, each adding most of the statement's words."""
        wanted = _stems(statement)
        chosen: list[int] = []
        while len(chosen) < most and (gains := self._gains(wanted)):
            chosen.append(min(gains, key=lambda place: (-gains[place], len(self.sentences[place]), place)))
            found = set(_stems(self.sentences[chosen[-1]]))
            wanted = [stem for stem in wanted if stem not in found]
        return " ".join(self.sentences[place] for place in sorted(chosen))

    def key_sentences(self, count: int) -> list[str]:
        """From each of `count` equal parts, the sentence whose telling words recur most in the text."""

        def centrality(sentence: str) -> float:
            stems = _stems(sentence)
            recurring = sum(math.log(len(self._places[stem])) * self._weight(stem) for stem in stems)
            return recurring / math.sqrt(len(stems))

        total = len(self.sentences)
        parts = (self.sentences[total * part // count : total * (part + 1) // count] for part in range(count))
        return [max(part, key=centrality) for part in parts if part]

    def _gains(self, stems: Sequence[str]) -> dict[int, float]:
        gains: dict[int, float] = {}
        for stem in filter(self._places.__contains__, stems):
            weight = self._weight(stem)
            for place in self._places[stem]:
                gains[place] = gains.get(place, 0) + weight
        return gains

    def _weight(self, stem: str) -> float:
        return math.log((1 + len(self.sentences)) / len(self._places[stem]))


def _stems(text: str) -> list[str]:
    # Six letters let "investigated" find "investigation".
    return list(dict.fromkeys(word[:6] for word in words(text)))
