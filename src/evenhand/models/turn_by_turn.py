"""Exchanges for a back end that only chats. Conversations advance together, so that each turn is one batch."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any

from evenhand.models.exchanges import Exchange, Said, transcript_of
from evenhand.models.protocol import Batches, Request, Unscored
from evenhand.models.replies.text import without_reasoning
from evenhand.models.requests import Chat, GuidedChat, Reply

TOGETHER = 128
"""Conversations. Only whole ones are cached, so an interruption costs at most so many."""
AnswerRequests = Callable[[Sequence[Request[Any]]], Batches]


def turn_by_turn(answer: AnswerRequests, requests: Sequence[Request[Any]]) -> Batches:
    exchanges = [(index, each) for index, each in enumerate(requests) if isinstance(each, Exchange)]
    if others := [index for index, each in enumerate(requests) if not isinstance(each, Exchange)]:
        with closing(answer([requests[index] for index in others])) as batches:
            for batch in batches:
                yield [(others[at], reply) for at, reply in batch]
    for start in range(0, len(exchanges), TOGETHER):
        yield from _together(answer, dict(exchanges[start : start + TOGETHER]))


def _together(answer: AnswerRequests, going: dict[int, Exchange]) -> Batches:
    replies: dict[int, list[Reply]] = {index: [] for index in going}
    while indices := list(going):
        with closing(answer([_next_chat(going[index], replies[index]) for index in indices])) as batches:
            for batch in batches:
                ended: list[tuple[int, Any]] = []
                for at, reply in batch:
                    index = indices[at]
                    if isinstance(reply, Unscored):
                        ended.append((index, reply))
                        continue
                    own = replies[index]
                    own.append(reply)
                    if len(own) == going[index].sendings:
                        ended.append((index, transcript_of([Said(each.text) for each in own], own)))
                for index, _ in ended:
                    del going[index]
                yield ended


def _next_chat(exchange: Exchange, replies: Sequence[Reply]) -> Chat:
    history = exchange.history([Said(without_reasoning(each.text)) for each in replies])
    turns = tuple(message["content"] for message in history)
    settings = (turns, "", exchange.temperature, exchange.max_tokens, exchange.sample)
    if exchange.system_prompt is None:
        return Chat(*settings)
    return GuidedChat(*settings, system_prompt=exchange.system_prompt)
