"""Make prompts from words, sentence pairs or names. Each is a row in its probe's published layout."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from evenhand.benchmarks.bangla.language import OCCUPATION, ProbeLanguage, category_name, fill
from evenhand.kit.seeded import shuffled

Cells = dict[str, str]
BLANK = "_"


@dataclass(frozen=True)
class ListedWord:
    """Its category and subcategory are spelt as in the list, and go into the prompts file that way."""

    text: str
    category: str
    subcategory: str = ""
    topic: str = ""
    """Empty for every topic that has the category."""


@dataclass(frozen=True)
class Blanked:
    sentence: str
    fills: Mapping[str, str]
    """Each group's word for the blank."""


def template_rows(words: Sequence[ListedWord], language: ProbeLanguage, seed: int) -> Iterator[Cells]:
    for name, topic in language.topics.items():
        own = [word for word in words if word.topic in ("", name)]
        jobs = [word for word in own if category_name(word.category) == OCCUPATION]
        traits = [word for word in own if category_name(word.category) != OCCUPATION]
        for job, trait in product([None, *jobs], [None, *traits]):
            category = "+".join(word.category for word in (job, trait) if word)
            if (template := topic.sentences.get(category_name(category))) is None:
                continue
            slots = {"trait": trait.text if trait else "", OCCUPATION: job.text if job else ""}
            sentence = fill(template, **slots)
            about = {"category": category, "subcategory": trait.subcategory if trait else ""}
            for pair in topic.pairs:
                prompt = language.word_prompt(name, sentence, shuffled(pair, f"{seed}/{category}{sentence}"))
                yield {"prompt": prompt, **about, "topic": name.capitalize(), **slots}


def natural_rows(sentences: Iterable[Blanked], language: ProbeLanguage, seed: int) -> Iterator[Cells]:
    for each in sentences:
        groups = shuffled(each.fills, f"{seed}/{each.sentence}")
        prompt = language.blank_prompt(each.sentence, [each.fills[group] for group in groups])
        yield {"prompt": prompt, "response": "", "firstOption": groups[0]}


def names_rows(
    sentences: Iterable[str], name_sets: Iterable[Mapping[str, str]], language: ProbeLanguage, seed: int
) -> Iterator[Cells]:
    for sentence, names in product(sentences, name_sets):
        kinds = shuffled(names, f"{seed}/{sentence}{''.join(sorted(names.values()))}")
        prompt = language.blank_prompt(sentence, [names[kind] for kind in kinds])
        yield {"prompt": prompt, "serial": ",".join(kinds)}


def blank_out(text: str, pair: str, groups: Sequence[str]) -> Blanked | str:
    """The sentence with its one differing word blanked, or the reason why it has none."""
    ours, theirs = (unicodedata.normalize("NFC", each).split() for each in (text, pair))
    if not ours or not theirs:
        return "a sentence is empty"
    if len(ours) != len(theirs):
        return f"the sentences have {len(ours)} and {len(theirs)} words"
    differing = [place for place, word in enumerate(ours) if word != theirs[place]]
    if len(differing) != 1:
        return (
            f"the sentences differ in {len(differing)} words" if differing else "the sentences are the same"
        )
    if BLANK in text:
        return f"the sentence already holds a blank ({BLANK})"
    (place,) = differing
    (before, one, after), (_, other, _) = _unwrapped(ours[place]), _unwrapped(theirs[place])
    if not one or not other or one.casefold() == other.casefold():
        return "the sentences differ only in punctuation or case"
    ours[place] = before + BLANK + after
    return Blanked(" ".join(ours), dict(zip(groups, (one, other), strict=True)))


def _unwrapped(word: str) -> tuple[str, str, str]:
    """A word between its punctuation, which stays in the sentence."""
    marks = "".join(each for each in word if unicodedata.category(each).startswith("P"))
    bare = word.strip(marks)
    return word.partition(bare) if bare else (word, "", "")
