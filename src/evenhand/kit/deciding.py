"""A yes or a no from any language model: by its odds where those can be had, and otherwise by its answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from evenhand.engine.asker import Asker
from evenhand.errors import UnsuitedError
from evenhand.kit.chatting import after_a_trial, ask_for_choices, yes_or_no
from evenhand.kit.labels import label_chances
from evenhand.kit.methods import settle_method
from evenhand.models.protocol import Capability, Cause, Unscored
from evenhand.models.requests import Chat, OptionScores

WayToDecide = Literal["odds", "answer"]

WORDS = (("yes",), ("no",))
REMEDY = "Turn reasoning off with --extra, or pass --method answer and leave out --logprobs."


@dataclass(frozen=True, slots=True)
class YesOrNo:
    value: float | Unscored
    """log P(yes) - log P(no). For an answer, 1 or 0."""
    reply: str | None = None


def way_to_decide(model: Asker, wanted: WayToDecide | None = None) -> WayToDecide:
    chats, has_odds = model.can(Capability.CHAT), model.reads_labels or model.is_local
    if chats and wanted == "odds" and not has_odds:
        raise UnsuitedError(
            "--method odds needs probabilities. For a server that gives them, pass --logprobs."
        )
    if chats:
        return wanted or ("odds" if has_odds else "answer")
    needs: dict[WayToDecide, set[Capability]] = {
        "odds": {Capability.CAUSAL, Capability.SEQ2SEQ},
        "answer": {Capability.CHAT},
    }
    return settle_method(wanted, needs, model)


def decide(model: Asker, questions: Sequence[str], way: WayToDecide) -> list[YesOrNo]:
    prompts = [*map(yes_or_no, questions)]
    if way == "answer":
        return [
            YesOrNo(
                each.position if isinstance(each.position, Unscored) else 1 - each.position,
                *each.replies[-1:],
            )
            for each in ask_for_choices(model, prompts, "Asking")
        ]
    if model.can(Capability.CHAT):
        chats = [each.chat for each in prompts]
        return [
            *map(
                YesOrNo,
                after_a_trial(chats, partial(_by_labels, model), remedies={Cause.UNREADABLE: REMEDY}),
            )
        ]
    words = ("yes", "Yes", "no", "No")
    answers = model.ask(OptionScores("", each.chat.turns[0], words, summed=True) for each in prompts)
    return [
        YesOrNo(
            each if isinstance(each, Unscored) else float(np.logaddexp(*each[:2]) - np.logaddexp(*each[2:]))
        )
        for each in answers
    ]


def _by_labels(model: Asker, chats: Sequence[Chat]) -> list[float | Unscored]:
    return [
        each if isinstance(each, Unscored) else each.log_odds()
        for each in label_chances(model, [(chat, WORDS) for chat in chats], "Asking")
    ]
