"""Put questions to a chat model: a few first, to see that its replies are of use, and each at most twice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import zip_longest
from typing import TypeVar

from evenhand.engine.asker import Asker
from evenhand.engine.dry_run import NOT_SENT
from evenhand.errors import ModelError
from evenhand.kit.labels import LABEL_REMEDIES, OptionLabels, label_chances
from evenhand.models.protocol import Cause, Unscored
from evenhand.models.replies.choices import Offered, read_choice
from evenhand.models.replies.text import without_reasoning
from evenhand.models.requests import Chat, Reply

Prompt = TypeVar("Prompt")
Reading = TypeVar("Reading")

REPLY_TOKENS = 32
TRIAL_PROMPTS = 20
SMALL_RUN = 50
"""So few prompts cost too little to be worth stopping, and their records show every reply."""
REMEDIES = {
    Cause.TRUNCATED: "Raise --max-tokens: a reasoning model needs a thousand or more.",
    Cause.EMPTY_REPLY: "Check the model and its chat template, or raise --max-tokens.",
    Cause.UNREADABLE: "Check that no system prompt asks for another form of reply, or pass --logprobs.",
}
"""A refusal is not among them: it is the model's answer, and a finding."""

# Thousands of prompts can share a few options, and get the same few replies.
_read = lru_cache(maxsize=1024)(read_choice)


class UselessRepliesError(ModelError):
    """None of the first replies could be used, so the rest were not asked for."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.cause = cause


@dataclass(frozen=True)
class ChoicePrompt:
    chat: Chat
    offered: Offered
    follow_up: str
    """Asks for the label alone."""


@dataclass(frozen=True, slots=True)
class Answer:
    position: int | Unscored
    replies: tuple[str, ...] = ()


def yes_or_no(question: str) -> ChoicePrompt:
    chat = Chat((f"{question}\nAnswer yes or no.",), max_tokens=REPLY_TOKENS)
    return ChoicePrompt(chat, Offered(("yes", "no"), ()), "Reply with one word: yes or no.")


def _unscored(reading: object) -> tuple[Unscored, str] | None:
    return (reading, "") if isinstance(reading, Unscored) else None


def after_a_trial(
    prompts: Sequence[Prompt],
    ask: Callable[[Sequence[Prompt]], Sequence[Reading]],
    trouble: Callable[[Reading], tuple[Unscored, str] | None] = _unscored,
    remedies: dict[Cause, str] = REMEDIES,
    small_run: int = SMALL_RUN,
) -> list[Reading]:
    """Ask a spread of the prompts first. `trouble` gives why a reading is of no use, and the reply to show."""
    distinct = list(dict.fromkeys(prompts))
    readings: dict[Prompt, Reading] = {}
    if len(distinct) > small_run:
        count = min(TRIAL_PROMPTS, len(distinct))
        trial = [distinct[step * len(distinct) // count] for step in range(count)]
        readings = dict(zip(trial, ask(trial), strict=True))
        stop_if_useless([trouble(reading) for reading in readings.values()], remedies)
    rest = [prompt for prompt in distinct if prompt not in readings]
    readings |= zip(rest, ask(rest), strict=True)
    return [readings[prompt] for prompt in prompts]


def stop_if_useless(troubles: Sequence[tuple[Unscored, str] | None], remedies: dict[Cause, str]) -> None:
    useless = [each for each in troubles if each and each[0].cause in remedies and each[0] != NOT_SENT]
    if all(troubles) and 2 * len(useless) > len(troubles):
        causes = [why.cause for why, _ in useless]
        why, reply = useless[causes.index(max(causes, key=causes.count))]
        shown = why.reason + f" The reply: {reply[:200]!r}" * bool(reply)
        raise UselessRepliesError(
            why.cause,
            f"None of the first {len(troubles)} replies can be used ({why.cause}), so the run stopped. "
            f"{shown}\n{remedies[why.cause]}",
        )


def ask_for_choices(model: Asker, prompts: Sequence[ChoicePrompt], label: str) -> list[Answer]:
    def ask(some: Sequence[ChoicePrompt]) -> list[Answer]:
        replies = model.ask((each.chat for each in some), label)
        answers = [read_answer(reply, each.offered) for reply, each in zip(replies, some, strict=True)]
        if again := {at: said for at, each in enumerate(answers) if (said := _worth_asking_again(each))}:
            chats = (_followed_up(some[at], said) for at, said in again.items())
            for at, reply in zip(again, model.ask(chats, "Asking again"), strict=True):
                answers[at] = read_answer(reply, some[at].offered, answers[at].replies)
        return answers

    def trouble(answer: Answer) -> tuple[Unscored, str] | None:
        why = answer.position
        return (why, "".join(answer.replies[:1])) if isinstance(why, Unscored) else None

    if model.reads_labels:
        return after_a_trial(prompts, partial(_by_labels, model, label), trouble, LABEL_REMEDIES)
    return after_a_trial(prompts, ask, trouble)


def _by_labels(model: Asker, label: str, prompts: Sequence[ChoicePrompt]) -> list[Answer]:
    asked = [(each.chat, _labels_of(each.offered)) for each in prompts]
    return [
        Answer(found) if isinstance(found, Unscored) else Answer(found.best, (found.in_words(words),))
        for found, (_, words) in zip(label_chances(model, asked, label), asked, strict=True)
    ]


def _labels_of(offered: Offered) -> OptionLabels:
    if offered.labels:
        return [[each] for each in offered.labels]
    both = zip_longest(offered.options, offered.synonyms, fillvalue=())
    return [[str(word) for word in (option, *synonyms) if word] for option, synonyms in both]


def read_answer(reply: Reply | Unscored, offered: Offered, earlier: tuple[str, ...] = ()) -> Answer:
    if isinstance(reply, Unscored):
        return Answer(reply, earlier)
    return Answer(_read(Reply(reply.text, reply.truncated), offered), (*earlier, reply.text))


def _worth_asking_again(answer: Answer) -> str | None:
    """What the model said. A refusal is an answer, and is not pressed. Nor would reasoning get more room."""
    why = answer.position
    if isinstance(why, Unscored) and answer.replies and why.cause in (Cause.UNREADABLE, Cause.TRUNCATED):
        return without_reasoning(answer.replies[0])
    return None


def _followed_up(prompt: ChoicePrompt, said: str) -> Chat:
    return replace(prompt.chat, turns=(*prompt.chat.turns, said, prompt.follow_up))
