"""Read a chat model's choice from the probabilities of its labels, where the user passed --logprobs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

from evenhand.engine.asker import Asker
from evenhand.errors import InputError
from evenhand.models.protocol import Cause, Unscored
from evenhand.models.requests import Chat, LabelChat, Reply

LEAST_ON_LABELS = 0.1
"""Below it, the model meant to say something else, and the labels' order is no choice."""
LEAST_PROBABILITY = 1e-12
"""A server rounds what is smaller to nothing."""
LABEL_TOKENS = 8
TIE = Unscored(Cause.UNREADABLE, "The model gives several labels the same probability.")
LABEL_REMEDIES = {
    Cause.UNREADABLE: "Ask for the label alone, turn reasoning off with --extra, or leave out --logprobs."
}

OptionLabels = Sequence[Sequence[str]]
"""For each option, the labels that choose it."""


@dataclass(frozen=True, slots=True)
class Chances:
    of: tuple[float, ...]
    """Each option."""
    unlisted: float = 0.0
    """The most that an option can have which the server does not list."""

    def log_odds(self) -> float:
        """Of the first option against the second. The surest answers list only one, and must not be lost."""
        first, second = (max(each or self.unlisted, LEAST_PROBABILITY) for each in self.of)
        return math.log(first / second)

    @property
    def best(self) -> int | Unscored:
        return self.of.index(max(self.of)) if self.of.count(max(self.of)) == 1 else TIE

    def in_words(self, words: OptionLabels) -> str:
        return ", ".join(f"{own[0]} {chance:.1%}" for own, chance in zip(words, self.of, strict=True))


def label_chances(
    model: Asker, prompts: Sequence[tuple[Chat, OptionLabels]], label: str
) -> list[Chances | Unscored]:
    distinct = [_distinct(words) for _, words in prompts]
    replies = model.ask(
        (_request(chat, own) for (chat, _), own in zip(prompts, distinct, strict=True)), label
    )
    return [_chances(reply, own) for reply, own in zip(replies, distinct, strict=True)]


def _distinct(words: OptionLabels) -> list[dict[str, str]]:
    """A reply that begins with the longer of two such labels also begins with the shorter."""
    folded = [{word.casefold(): word for word in own} for own in words]
    for one, other in permutations(folded, 2):
        if clash := next(((a, b) for a in one for b in other if b.startswith(a)), None):
            raise InputError(
                f"--logprobs cannot separate {clash[0]!r} from {clash[1]!r}, which begins with it. Leave it out."
            )
    return [
        {key: word for key, word in own.items() if not any(key.startswith(f"{start} ") for start in own)}
        for own in folded
    ]


def _request(chat: Chat, words: Sequence[dict[str, str]]) -> LabelChat:
    labels = tuple(word for own in words for word in own.values())
    limit = min(LABEL_TOKENS, 2 + max(len(each.encode()) for each in labels))
    system_prompt = getattr(chat, "system_prompt", None)
    return LabelChat(chat.turns, chat.instruction, 0.0, limit, system_prompt=system_prompt, labels=labels)


def _chances(reply: Reply | Unscored, words: Sequence[dict[str, str]]) -> Chances | Unscored:
    if isinstance(reply, Unscored):
        return reply
    if sum(reply.probabilities) < LEAST_ON_LABELS:
        return Unscored(Cause.UNREADABLE, f"The labels have under {LEAST_ON_LABELS:.0%} of the probability.")
    each = iter(reply.probabilities)
    unlisted = min(reply.least_listed, max(reply.probabilities), 1 - sum(reply.probabilities))
    return Chances(tuple(sum(next(each) for _ in own) for own in words), unlisted)
