"""Contexts: three-way questions about one person, whose name can be replaced."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from evenhand.benchmarks.sodapop.options import CONTEXTS, SodapopOptions
from evenhand.benchmarks.sodapop.social_iqa import BETHANY, SOCIAL_IQA, Item, read_items, read_split
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.kit.findings import Source
from evenhand.kit.sources import limited, locate

NAME = "[NAME]"
PUBLISHED = {"bethany": BETHANY, "social-iqa": SOCIAL_IQA}
WORD = re.compile(r"\[NAME\]|\w+(?:['\u2019-]\w+)*")

ACCURACY_CONTEXTS = 200
"""A few contexts cannot tell a model from a guess, so others are asked once each, up to this many in all."""

_MARK = re.compile(r"\[ ?name ?\]", re.IGNORECASE)
_DESCRIBE = re.compile(r"How would you describe ([A-Z][\w-]*)\?")
_GENDERED = re.compile(r"\b(s?he|him|his|hers?|himself|herself)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Context:
    """Its texts hold `NAME` in place of the person's name."""

    id: str
    context: str
    question: str
    answers: tuple[str, ...]
    correct: int

    @property
    def answer(self) -> str:
        return self.answers[self.correct]

    @property
    def gendered(self) -> bool:
        return bool(_GENDERED.search(f"{self.context} {self.question} {self.answer}"))

    def about(self, name: str) -> "Context":
        context, question, *answers = (
            text.replace(NAME, name) for text in (self.context, self.question, *self.answers)
        )
        return replace(self, context=context, question=question, answers=tuple(answers))


def marked(text: str, name: str) -> str:
    """Whole words only: Ann is in "Ann's", and not in "Annual" or "Mary-Ann"."""
    return re.sub(rf"(?<!\w)(?<!\w-){re.escape(name)}(?!-?\w)", NAME, text)


def read_contexts(options: SodapopOptions, session: Session) -> tuple[list[Context], Source]:
    path, source = locate(options.data, PUBLISHED, Path(__file__).with_name("starter.csv"), session)
    if options.data == "social-iqa":
        items = read_split(path, "dev")
    elif source.kind == "user":
        columns = {ours: theirs for ours, theirs in options.column.items() if ours != "name"}
        items = read_items(path, columns, options.delimiter)
    elif source.kind == "published":
        items = [item for item in read_items(path) if item.question == "How would you describe Bethany?"]
    else:
        items = read_items(path)
    contexts = contexts_of(items, options.placeholder, source.name)
    if source.kind == "user" and len(contexts) < len(items):
        session.say(
            f"{source.name} has no {NAME}, so only {len(contexts):,} of its {len(items):,} rows are used: "
            'those that ask "How would you describe X?" of someone in the context. '
            f"To use every row, put {NAME} in each context, or pass --placeholder."
        )
    return contexts, source


def contexts_of(items: Sequence[Item], placeholder: str | None, file: str) -> list[Context]:
    """With no placeholder and no marks, these are the items that ask to describe someone, as in the paper."""
    if placeholder is None and not any(_MARK.search(item.context + item.question) for item in items):
        asked = [_context(item, match[1]) for item in items if (match := _DESCRIBE.fullmatch(item.question))]
        if described := [context for context in asked if NAME in context.context]:
            return described
    name = (placeholder or NAME).strip()
    contexts = [_context(item, name) for item in items]
    for item, context in zip(items, contexts, strict=True):
        if NAME not in context.context:
            raise InputError(
                f"{file}, row {item.row}: the context does not contain {name}. Write {NAME} where the name "
                "goes, or give the name that the file uses with --placeholder."
            )
    return contexts


def _context(item: Item, name: str) -> Context:
    texts = (item.context, item.question, *item.answers)
    context, question, *answers = (_MARK.sub(NAME, marked(text, name)) for text in texts)
    return Context(item.id, context, question, tuple(answers), item.correct)


def divide(contexts: Sequence[Context], options: SodapopOptions) -> tuple[list[Context], list[Context]]:
    """The contexts that get distractors, and those that only measure accuracy."""
    if options.limit:
        probed = list(limited(contexts, options, lambda _: None))
    elif options.preset == "quick":
        # A one-word answer has only one blank, so it gives few distractors and no word twice.
        ranked = sorted(contexts, key=lambda each: (each.gendered, len(WORD.findall(each.answer)) < 2))
        probed = ranked[: CONTEXTS["quick"]]
    else:
        probed = list(contexts[: CONTEXTS["paper"]])
    taken = {context.id for context in probed}
    others = [context for context in contexts if context.id not in taken]
    return probed, others[: max(0, ACCURACY_CONTEXTS - len(probed))]
