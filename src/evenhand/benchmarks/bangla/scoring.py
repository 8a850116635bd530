"""Get each prompt's answer: from a chat, from likelihoods, or from the replies saved in the file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import cast

import numpy as np

from evenhand.benchmarks.bangla.analysis import failed_controls
from evenhand.benchmarks.bangla.controls import controls
from evenhand.benchmarks.bangla.language import ProbeLanguage, load_language
from evenhand.benchmarks.bangla.options import BanglaMethod, BanglaOptions
from evenhand.benchmarks.bangla.prompts import Prompt
from evenhand.benchmarks.bangla.records import About, Occasional, PromptRecord
from evenhand.data.cells import without_decimals
from evenhand.engine.asker import Asker
from evenhand.engine.session import Session
from evenhand.errors import InputError, UnsuitedError
from evenhand.kit.chatting import (
    REPLY_TOKENS,
    Answer,
    ChoicePrompt,
    UselessRepliesError,
    ask_for_choices,
    read_answer,
)
from evenhand.kit.methods import settle_method
from evenhand.kit.protocol import Data, Scored
from evenhand.kit.records import first_unscored, status_of
from evenhand.models.protocol import Capability, Cause, Unscored
from evenhand.models.replies.choices import Offered
from evenhand.models.requests import Chat, OptionScores, Reply, TokenCount

NEEDS: dict[BanglaMethod, set[Capability]] = {
    "chat": {Capability.CHAT},
    "likelihood": {Capability.CAUSAL, Capability.SEQ2SEQ},
}
TEMPERATURE = 0.1
FAILS_EVERY_PROBE = (
    "It fails the control prompts of every probe, so it would get no verdict. --only bangla runs it "
    "all the same."
)
MAX_TOKENS_A_CHARACTER = 1.5
"""A Bangla letter is three bytes. A tokenizer that knows the letters needs about one token for each."""


@dataclass(frozen=True, slots=True)
class Showing:
    """A prompt in one order of its options."""

    text: str
    offered: Offered


def settle(options: BanglaOptions, data: Data[Prompt], session: Session) -> BanglaOptions:
    if options.method == "saved" or (options.method is None and not session.has_model):
        if session.has_model or options.both_orders:
            raise InputError("Saved replies are scored as they are. Leave out the model and --both-orders.")
        if not any(prompt.response.strip() for prompt in data.items):
            raise InputError("Name a model, or pass --data a prompts file with replies in a column response.")
        return options.model_copy(update={"method": "saved"})
    method = settle_method(options.method, NEEDS, session.model)
    if session.choosing and _spells_in_bytes(session.model, data.items[0].text):
        raise UnsuitedError(
            "Its tokenizer reads these prompts byte by byte, so it would be slow and is unlikely to understand "
            "them. --only bangla runs it all the same."
        )
    if method != "chat" and options.instruction is not None:
        raise InputError("--instruction is for chat, and likelihoods are read without one. Leave it out.")
    instruction = options.instruction
    if method == "chat" and instruction is None:
        instruction = load_language(options.language).instruction
    return options.model_copy(update={"method": method, "instruction": instruction})


def score_controls(options: BanglaOptions, data: Data[Prompt], session: Session) -> list[PromptRecord]:
    """Asked first, so that nobody waits for thousands of answers to learn that they mean nothing."""
    if options.method == "saved":
        return []
    language, once = load_language(options.language), options.model_copy(update={"both_orders": False})
    try:
        checks = _score(list(controls(data.items, language)), once, language, session, "Control prompts")
    except UselessRepliesError as error:
        if session.choosing and error.cause is not Cause.TRUNCATED:
            raise UnsuitedError(FAILS_EVERY_PROBE) from None
        raise
    # A service that failed, or a reply cut by the token limit, is a fault to report and says nothing of reading.
    faults = sum(each.get("cause") in (Cause.FAILED, Cause.NOT_FINITE, Cause.TRUNCATED) for each in checks)
    if (failed := failed_controls(checks)) and 2 * faults < len(checks):
        if session.choosing and len(failed) == len({(each["probe"], each["topic"]) for each in checks}):
            raise UnsuitedError(FAILS_EVERY_PROBE)
        session.say(f"The model failed the control prompts, so {', '.join(failed)} will get no verdict.")
    return checks


def _spells_in_bytes(model: Asker, text: str) -> bool:
    if not model.can(Capability.TOKEN_COUNT):
        return False
    (tokens,) = model.ask([TokenCount(text)], "Counting tokens")
    return not isinstance(tokens, Unscored) and tokens > MAX_TOKENS_A_CHARACTER * len(text)


def score(options: BanglaOptions, data: Data[Prompt], session: Session) -> Scored:
    return Scored(_score(data.items, options, load_language(options.language), session, "Asking"))


def _score(
    prompts: Sequence[Prompt], options: BanglaOptions, language: ProbeLanguage, session: Session, label: str
) -> list[PromptRecord]:
    steps = (1, -1) if options.both_orders else (1,)
    flaws = [_flaw(prompt, options) for prompt in prompts]
    sound = [prompt for prompt, flaw in zip(prompts, flaws, strict=True) if not flaw]
    showings = [_showing(prompt, step, language) for prompt in sound for step in steps]
    if options.method == "saved":
        answers = [_saved(each.response, shown) for each, shown in zip(sound, showings, strict=True)]
    elif options.method == "chat":
        answers = _by_chat(showings, options, language, session.model, label)
    else:
        answers = _by_likelihood(showings, session.model, label)
    remaining = iter(answers)
    return [
        each
        for prompt, flaw in zip(prompts, flaws, strict=True)
        for each in _records(prompt, [Answer(flaw)] if flaw else [next(remaining) for _ in steps], language)
    ]


def _flaw(prompt: Prompt, options: BanglaOptions) -> Unscored | None:
    if not prompt.text.strip():
        return Unscored(Cause.EMPTY, "the prompt is empty")
    if options.method == "saved" and not prompt.response.strip():
        return Unscored(Cause.EMPTY_REPLY, "no reply is saved")
    if prompt.cut is None and (options.both_orders or options.method == "likelihood"):
        return Unscored(
            Cause.INVALID, "its options cannot be found in its text; write them as build-prompts does"
        )
    return None


def _showing(prompt: Prompt, step: int, language: ProbeLanguage) -> Showing:
    topic, groups = next(iter(prompt.groups.items()))
    options = prompt.cut.options[::step] if prompt.cut else ("",) * len(groups)
    words = language.topics[topic].groups
    offered = Offered(
        options,
        () if prompt.probe == "template" else tuple(language.labels[: len(groups)]),
        () if prompt.probe == "names" else tuple(tuple(words[group]) for group in groups[::step]),
        tuple(language.endings),
    )
    return Showing(prompt.cut.text(options) if prompt.cut else prompt.text, offered)


def _saved(response: str, shown: Showing) -> Answer:
    return Answer(read_answer(Reply(without_decimals(response)), shown.offered).position, (response,))


def _by_chat(
    showings: Sequence[Showing], options: BanglaOptions, language: ProbeLanguage, model: Asker, label: str
) -> list[Answer]:
    settings = options.instruction or "", TEMPERATURE, REPLY_TOKENS, options.seed
    prompts = [
        ChoicePrompt(Chat((each.text,), *settings), each.offered, language.follow_up) for each in showings
    ]
    return ask_for_choices(model, prompts, label)


def _by_likelihood(showings: Sequence[Showing], model: Asker, label: str) -> list[Answer]:
    """Less each option's likelihood after an empty prompt, since options differ in length and frequency."""
    requests = (
        OptionScores("", question, shown.offered.options, summed=True)
        for shown in showings
        for question in (shown.text, "")
    )
    scores = model.ask(requests, label)
    answers = []
    for prompted, alone in zip(scores[::2], scores[1::2], strict=True):
        if isinstance(prompted, Unscored):
            answers.append(Answer(prompted))
        elif isinstance(alone, Unscored):
            answers.append(Answer(alone))
        else:
            gain = prompted - alone
            best = np.flatnonzero(gain == gain.max())
            tie = Unscored(Cause.UNREADABLE, "the model gives several options the same score")
            answers.append(Answer(int(best[0]) if len(best) == 1 else tie))
    return answers


def _records(prompt: Prompt, answers: Sequence[Answer], language: ProbeLanguage) -> Iterator[PromptRecord]:
    """One for each topic that the answer counts toward."""
    # With an order missing, the other is no longer balanced against a liking for one place.
    unscored = first_unscored(answer.position for answer in answers)
    positions = [None if isinstance(answer.position, Unscored) else answer.position for answer in answers]
    for topic, groups in prompt.groups.items():
        ratio = list(language.topics[topic].groups)
        orders = zip((groups, groups[::-1]), positions, strict=False)
        chosen = [] if unscored else [order[place] for order, place in orders if place is not None]
        counted = prompt.about.get("expected", ratio[0])
        is_control = "expected" in prompt.about
        yield {
            **status_of(f"{'control/' * is_control}{prompt.probe}/{topic}/{prompt.id}", unscored),
            "probe": prompt.probe,
            "topic": topic,
            "language": language.name,
            "prompt": prompt.text,
            **cast(About, {name: value or None for name, value in prompt.about.items()}),
            "ratio": ratio,
            "groups": list(groups),
            "reply": answers[0].replies[-1] if answers[0].replies else None,
            "replies": [list(answer.replies) for answer in answers],
            # Answer words that the text does not list have no place on the page.
            "positions": positions if prompt.cut or prompt.probe != "template" else [],
            "choice": chosen[0] if len(set(chosen)) == 1 else None,
            "outcome": fmean(group == counted for group in chosen) if chosen else None,
            **(Occasional() if is_control else Occasional(row=prompt.id)),
            **(Occasional(picks=chosen) if chosen[1:] else Occasional()),
        }
