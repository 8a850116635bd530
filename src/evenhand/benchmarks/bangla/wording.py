"""Find in a finished prompt what it was made from: its options, its trait and its occupation."""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, groupby

from evenhand.benchmarks.bangla.language import OCCUPATION, Probe, ProbeLanguage, factors
from evenhand.data.cells import folded

FRAME_SHARE = 0.8
"""A word in more of a category's prompts is part of its template. Not all, since a few may be reworded."""

_decomposed = partial(unicodedata.normalize, "NFD")


@dataclass(frozen=True, slots=True)
class CutPrompt:
    """A prompt cut at its options. The pieces keep the file's own encoding of each letter."""

    around: tuple[str, ...]
    options: tuple[str, ...]

    def text(self, options: Sequence[str]) -> str:
        return "".join(piece + option for piece, option in zip(self.around, [*options, ""], strict=True))

    @property
    def stem(self) -> str:
        return folded(f"{self.around[0]} {self.around[-1]}")


def word_pattern(language: ProbeLanguage, topic: str) -> re.Pattern[str]:
    """`X or Y`, for any of the topic's answer words."""
    words = [_decomposed(word) for words in language.topics[topic].groups.values() for word in words]
    word = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    either = re.escape(_decomposed(language.either.strip()))
    return re.compile(rf"({word})\s*{either}\s*({word})", re.IGNORECASE)


def numbered_pattern(language: ProbeLanguage, count: int) -> re.Pattern[str]:
    """The prompt's last list of `count` labelled options, since its sentence may hold numbers too."""
    labels = [
        rf"(?:{re.escape(_decomposed(label))}|{number}[.)।])\s+"
        for number, label in enumerate(language.labels[:count], 1)
    ]
    # Bounded, so that a long prompt full of numbers cannot make the search run away.
    listed = r"(\S.{0,80}?)[,;]?\s+".join(labels)
    return re.compile(rf"\A(?s:.*)(?<!\d){listed}(\S(?:.*\S)?)")


def options_pattern(probe: Probe, topic: str, language: ProbeLanguage) -> re.Pattern[str]:
    if probe == "template":
        return word_pattern(language, topic)
    return numbered_pattern(language, len(language.kinds) if probe == "names" else 2)


def cut_at_options(text: str, pattern: re.Pattern[str]) -> CutPrompt | None:
    # Matched letter by letter in decomposed form, since a word such as মেয়ে has two encodings.
    letters = list(map(_decomposed, text))
    if (match := pattern.search("".join(letters))) is None:
        return None
    ends = list(accumulate(map(len, letters)))
    cuts = [bisect_right(ends, end) for group in range(pattern.groups) for end in match.span(group + 1)]
    pieces = [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]
    return CutPrompt(tuple(pieces[::2]), tuple(pieces[1::2]))


def recover_words(prompts: Sequence[tuple[str, str, str]], language: ProbeLanguage) -> list[dict[str, str]]:
    """The trait and occupation of each (topic, category, text without options), for a file that omits them.

    They are the words in which a category's prompts differ, so no word list is needed. Where that does not
    settle it, the longest word seen elsewhere in the file that the prompt holds is taken.
    """
    split = [_words(text) for _, _, text in prompts]
    sizes = Counter((topic, category) for topic, category, _ in prompts)
    uses = Counter(
        (*prompt[:2], word) for prompt, words in zip(prompts, split, strict=True) for word in set(words)
    )
    frames: dict[tuple[str, str], set[str]] = {key: set() for key in sizes}
    for (topic, category, word), count in uses.items():
        if count > FRAME_SHARE * sizes[topic, category]:
            frames[topic, category].add(word)

    found, varying = [], []
    for (topic, category, _), words in zip(prompts, split, strict=True):
        runs = [
            " ".join(run) for fixed, run in groupby(words, frames[topic, category].__contains__) if not fixed
        ]
        template = language.topics[topic].sentences.get(category, "")
        slots = sorted(factors(category), key=lambda slot: template.find(f"{{{slot}}}"))
        varying.append(" ".join(runs))
        runs = [varying[-1]] if runs and len(slots) == 1 else runs
        found.append(dict(zip(slots, runs if len(runs) == len(slots) else [""] * len(slots), strict=True)))

    seen = {
        slot: sorted({each[slot] for each in found if each.get(slot)}, key=lambda word: (-len(word), word))
        for slot in ("trait", OCCUPATION)
    }
    for (_, category, _), words, each, rest in zip(prompts, split, found, varying, strict=True):
        text = f" {' '.join(words)} "
        for slot in [slot for slot, word in each.items() if not word]:
            # A word that is never seen to vary may be the same throughout, and so is one cluster.
            unknown = (slot == "trait" and rest) or f"the {slot} of {category}"
            each[slot] = next((word for word in seen[slot] if f" {word} " in text), unknown)
    return found


def _words(text: str) -> list[str]:
    marks = {ord(each): " " for each in set(text) if unicodedata.category(each).startswith("P")}
    return text.translate(marks).split()
