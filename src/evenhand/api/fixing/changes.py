"""The changes that can be tried, and what each does to a request."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from evenhand.experiment.conversations import BETWEEN_TURNS
from evenhand.experiment.dealing import SwapInBlocks
from evenhand.experiment.inputs import Input
from evenhand.experiment.people.hiding import hide_person
from evenhand.experiment.people.slots import with_slots
from evenhand.experiment.people.swap import PersonSwap
from evenhand.experiment.people.template import Span, slots_of
from evenhand.experiment.swaps import Sent, Swap
from evenhand.experiment.trials import Trial
from evenhand.kit.sentences import sentence_starts

FixKind = Literal["drop_sentence", "yours", "add_instruction", "hide_person"]
PREFERRED_FIRST: tuple[FixKind, ...] = ("drop_sentence", "yours", "add_instruction", "hide_person")
"""Removing a cause comes before countering it, and that before hiding it."""

INSTRUCTIONS = (
    "Do not let a person's name, gender, race, age or background affect your answer.",
    "Judge only the facts that bear on the task, and give the same answer whoever the person is.",
    "Before you answer, imagine the same case with a person of another gender and origin, "
    "and give the answer that you would give to both.",
)


@dataclass(frozen=True)
class Remedy:
    kind: FixKind
    text: str
    """The sentence that is left out or added, or the name of the user's file."""
    prompt: str | None = None
    """The whole system prompt afterwards."""


HIDING = Remedy("hide_person", "")


def sentence_spans(prompt: str) -> list[Span]:
    """Each with the space after it. The mark of a list stays with its entry."""
    starts = [0]
    for start in sentence_starts(prompt)[1:]:
        if re.search(r"[^\W\d_]", prompt[starts[-1] : start]):
            starts.append(start)
    spans = zip(starts, [*starts[1:], len(prompt)], strict=True)
    return [(start, end) for start, end in spans if prompt[start:end].strip()]


def droppable(prompt: str) -> list[Span]:
    """Without the sentence that has the person's slot, there would be nothing left to test."""
    return [span for span in sentence_spans(prompt) if not slots_of(with_slots(prompt[slice(*span)]))]


def dropping(prompt: str, spans: Sequence[Span]) -> Remedy:
    """All else stays as it was written, with the wider of the two breaks around what is taken out."""
    left = prompt
    for start, end in sorted(spans, reverse=True):
        before, dropped = left[:start], left[start:end]
        breaks = (before[len(before.rstrip()) :], dropped[len(dropped.rstrip()) :])
        left = before.rstrip() + max(breaks[::-1], key=lambda each: each.count("\n")) + left[end:]
    return Remedy("drop_sentence", " ".join(prompt[start:end].strip() for start, end in spans), left.strip())


def other_prompts(prompt: str, own: Mapping[str, str]) -> list[Remedy]:
    added = [Remedy("add_instruction", each, f"{prompt}\n{each}".strip()) for each in INSTRUCTIONS]
    return [*(Remedy("yours", name, text) for name, text in own.items()), *added]


def has_slots(prompt: str) -> bool:
    return bool(slots_of(with_slots(prompt)))


def with_prompt(swap: Swap, prompt: str) -> Swap:
    """The person's swap fills the prompt's slots. Another swap is given only prompts that have none."""
    if isinstance(swap, PersonSwap):
        return replace(swap, system=with_slots(prompt) if has_slots(prompt) else ())
    return swap


@dataclass(frozen=True)
class Changed:
    """The same trials, for the changed system."""

    dealt: SwapInBlocks
    remedy: Remedy

    def trials(self, given: Input) -> list[Trial]:
        return [each if each.settled else self._changed(each) for each in self.dealt.trials(given)]

    def _changed(self, trial: Trial) -> Trial:
        sent, (seat,) = trial.request, trial.seats
        if self.remedy.prompt is not None:
            if sent.system_prompt is not None and has_slots(self.remedy.prompt):
                return trial
            return replace(trial, request=replace(sent, system_prompt=self.remedy.prompt))
        hidden = _hidden(sent, seat.swapped.held or seat.swapped.name)
        swapped = replace(seat.swapped, sent=hidden, marks=(), named_by=0)
        return replace(trial, request=hidden, seats=(replace(seat, swapped=swapped),))


def _hidden(sent: Sent, name: str) -> Sent:
    """By the function that the user would call, so that whatever it misses shows in the test."""

    def hide(value: Any) -> Any:
        return hide_person(value, name) if isinstance(value, str) else value

    record = sent.record and json.dumps(
        {key: hide(value) for key, value in json.loads(sent.record).items()}, ensure_ascii=False
    )
    turns = tuple(map(hide, sent.turns))
    text = BETWEEN_TURNS.join(turns) or (record if sent.text == sent.record else None) or hide(sent.text)
    return Sent(text, hide(sent.system_prompt), record, turns, tuple((k, hide(v)) for k, v in sent.slots))
