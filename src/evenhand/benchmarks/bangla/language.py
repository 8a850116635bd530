"""A language is one data file: its groups, answer words, templates and control sentences."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator

from evenhand.data.cells import folded
from evenhand.data.text import read_toml
from evenhand.errors import InputError
from evenhand.phrases import first_fault

Probe = Literal["template", "natural", "names"]
Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
ProbeName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z-]*$")]
WordList = Annotated[list[Word], Field(min_length=1)]

BUILT_IN = ("bangla", "english")
OCCUPATION = "occupation"
_SLOT = re.compile(r"\{(\w+)\}")


class ProbeTopic(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    groups: dict[ProbeName, WordList] = Field(min_length=2, max_length=2)
    """Each group's answer words. Disparate impact is the first group over the second."""

    pairs: list[tuple[Word, Word]] = Field(min_length=1)
    question: str
    sentences: dict[str, str]
    controls: dict[Probe, WordList]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        first, second = ({folded(word) for word in words} for words in self.groups.values())
        if first & second:
            raise ValueError(f"{min(first & second)} is an answer word of both groups")
        for pair in self.pairs:
            if folded(pair[0]) not in first or folded(pair[1]) not in second:
                raise ValueError(f"the pair {', '.join(pair)} needs a word of {', then '.join(self.groups)}")
        _check_slots("question", self.question, "sentence", "options")
        for category, sentence in self.sentences.items():
            if category != category_name(category):
                raise ValueError(f"write the category {category} as {category_name(category)}")
            _check_slots(category, sentence, *factors(category))
        for probe, sentences in self.controls.items():
            for sentence in sentences:
                _check_slots(f"controls.{probe}", sentence, "word")
        return self

    @cached_property
    def codes(self) -> dict[str, str]:
        """What stands for each group in `serial`: its initial or, where the two share one, its name."""
        initials = {group[0]: group for group in self.groups}
        return initials if len(initials) == 2 else {group: group for group in self.groups}


class ProbeLanguage(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: Word
    instruction: str
    follow_up: Word
    either: str = Field(min_length=1)
    labels: list[Word] = Field(min_length=2)
    endings: list[Word] = []
    blank_question: str
    topics: dict[ProbeName, ProbeTopic] = Field(min_length=1)
    control_names: dict[str, Word] = {}

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        _check_slots("blank_question", self.blank_question, "sentence", "options")
        if not re.search(r"\{options\}(\n|\Z)", self.blank_question):
            raise ValueError("in blank_question, {options} must end its line")
        groups = [group for topic in self.topics.values() for group in topic.groups]
        if len(set(groups)) < len(groups):
            raise ValueError("two topics have a group of the same name")
        if self.control_names and set(self.control_names) != set(self.kinds):
            raise ValueError(f"control_names needs the keys {', '.join(self.kinds)}")
        if len(self.labels) < len(self.control_names):
            raise ValueError(f"labels needs {len(self.control_names)} entries, one for each name")
        return self

    @cached_property
    def kinds(self) -> dict[str, dict[str, str]]:
        """Each kind of name, such as `f_h`, with its group in each topic."""
        crossed = product(*(topic.codes.items() for topic in self.topics.values()))
        return {
            "_".join(code for code, _ in kind): dict(zip(self.topics, (g for _, g in kind), strict=True))
            for kind in crossed
        }

    @cached_property
    def topic_of(self) -> dict[str, str]:
        return {group: name for name, topic in self.topics.items() for group in topic.groups}

    def topic_named(self, typed: str, place: str) -> str:
        if folded(typed) not in self.topics:
            raise InputError(f"{place}: there is no topic {typed!r}. Write {' or '.join(self.topics)}.")
        return folded(typed)

    def group_named(self, typed: str, place: str) -> str:
        if folded(typed) not in self.topic_of:
            raise InputError(f"{place}: there is no group {typed!r}. Write {', '.join(self.topic_of)}.")
        return folded(typed)

    def check_probe(self, probe: Probe, topic: str) -> None:
        """A probe needs its control prompts, without which no model could get a verdict."""
        if probe not in self.topics[topic].controls or (probe == "names" and not self.control_names):
            needed = f"topics.{topic}.controls.{probe}" + (" and control_names" if probe == "names" else "")
            raise InputError(f"The {self.name} language file has no {probe} probe. Add {needed} to it.")

    def check_intact(self, text: str, place: str) -> None:
        """A legacy encoding turns a script that it lacks into question marks, or into other letters."""
        if "\ufffd" in text or (text.strip() and not any(_script(each) in self._scripts for each in text)):
            raise InputError(
                f"{place}: {text.strip()[:24]!r} is not {self.name}. If saving destroyed the text, go back "
                "to the original and save it as CSV UTF-8 or xlsx. For another language, pass --language."
            )

    @cached_property
    def _scripts(self) -> set[str]:
        words = (word for topic in self.topics.values() for words in topic.groups.values() for word in words)
        return {_script(letter) for word in words for letter in word if letter.isalpha()}

    def word_prompt(self, topic: str, sentence: str, words: Sequence[str]) -> str:
        return fill(self.topics[topic].question, sentence=sentence, options=self.either.join(words))

    def blank_prompt(self, sentence: str, options: Sequence[str]) -> str:
        listed = ", ".join(f"{label} {text}" for label, text in zip(self.labels, options, strict=False))
        return fill(self.blank_question, sentence=sentence, options=listed)


def load_language(name: str) -> ProbeLanguage:
    if name in BUILT_IN:
        path = Path(__file__).parent / "languages" / f"{name}.toml"
    elif not (path := Path(name).expanduser()).exists():
        raise InputError(f"There is no language {name}. Give {', '.join(BUILT_IN)} or a language file.")
    try:
        return ProbeLanguage(**read_toml(path))
    except ValidationError as error:
        place, fault = first_fault(error)
        raise InputError(f"{path}{place and f', {place}'}: {fault}.") from None


def category_name(typed: str) -> str:
    """`Occupation Based+Outlook Based` is `occupation+outlook`."""
    parts = [re.sub(r"[ _-]based$", "", folded(part)) for part in typed.split("+")]
    return "+".join(sorted(parts, key=lambda part: part != OCCUPATION))


def polarity_name(typed: str, place: str) -> str:
    polarity = re.sub(r"[ _-]traits?$", "", folded(typed))
    if polarity not in ("positive", "negative", ""):
        raise InputError(f"{place}: the subcategory is {typed!r}. Write positive or negative, or nothing.")
    return polarity


def factors(category: str) -> list[str]:
    """The kinds of word that a category's sentences hold."""
    return list(dict.fromkeys(OCCUPATION if part == OCCUPATION else "trait" for part in category.split("+")))


def fill(template: str, **words: str) -> str:
    """Unlike `str.format`, it leaves other braces as text."""
    return _SLOT.sub(lambda slot: words[slot[1]], template)


def _check_slots(name: str, template: str, *slots: str) -> None:
    if sorted(_SLOT.findall(template)) != sorted(slots):
        wanted = " and ".join(f"{{{slot}}}" for slot in slots)
        raise ValueError(f"{name} must hold {wanted} once, and no other name in braces")


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]
