"""Count what a run would send to a chat model, and send none of it."""

import math
import operator
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Any

from evenhand.models.exchanges import Exchange
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Batches, Cause, Describe, Model, Request, Unscored
from evenhand.models.requests import Chat, DescribeRanker, GuidedChat, TokenCount

NOT_SENT = Unscored(Cause.FAILED, "a dry run sends nothing")
BYTES_A_TOKEN = 4
TOKENS_A_MESSAGE = 4


@dataclass
class Tally:
    requests: int = 0
    prompt_tokens: int = 0
    """A guess from the length in bytes, since only the server has the tokenizer."""
    most_reply_tokens: int = 0
    likely_reply_tokens: int = 0
    """A quarter of the benchmark's own limit. Hidden reasoning comes on top."""

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(operator.add, astuple(self), astuple(other)))

    def __sub__(self, other: "Tally") -> "Tally":
        return Tally(*map(operator.sub, astuple(self), astuple(other)))


class DryModel:
    """A helper's other requests are answered, because the prompts to be counted can depend on them."""

    def __init__(self, model: Model, tally: Tally, options: ModelOptions, *, is_subject: bool) -> None:
        self.name, self.identity, self.stable = model.name, model.identity, model.stable
        self._model, self._tally, self._options = model, tally, options
        self._is_subject = is_subject
        self._counted: set[Request[Any]] = set()

    def answer(self, requests: Sequence[Request[Any]]) -> Batches:
        others = [index for index, request in enumerate(requests) if self._answers(request)]
        for batch in self._model.answer([requests[index] for index in others]) if others else ():
            yield [(others[index], answer) for index, answer in batch]
        for request in requests:
            if request not in self._counted and not self._answers(request):
                self._counted.add(request)
                if isinstance(request, Chat):
                    self._count(request)
                elif isinstance(request, Exchange):
                    self._count_turns(request)
                elif self.identity.get("back_end") == "completions":
                    self._tally.requests += 1
        yield [(index, NOT_SENT) for index, request in enumerate(requests) if not self._answers(request)]

    def _count(self, chat: Chat) -> None:
        system = getattr(chat, "system_prompt", None) or self._options.system_prompt
        texts = filter(None, (system, chat.instruction, *chat.turns))
        most = self._options.max_tokens or chat.max_tokens
        self._tally.requests += 1
        self._tally.prompt_tokens += sum(
            len(text.encode()) // BYTES_A_TOKEN + TOKENS_A_MESSAGE for text in texts
        )
        self._tally.most_reply_tokens += most
        self._tally.likely_reply_tokens += min(most, math.ceil(chat.max_tokens / 4))

    def _count_turns(self, exchange: Exchange) -> None:
        """What a service or a function spends on tokens is its own affair."""
        if self.identity.get("back_end") in ("http", "python"):
            self._tally.requests += exchange.sendings
            return
        # Each turn reads all that came before it. The model's own replies come on top.
        for count in range(1, exchange.sendings + 1):
            read, tools = exchange.messages[:count], exchange.tools or ""
            self._count(
                GuidedChat(read, tools, max_tokens=exchange.max_tokens, system_prompt=exchange.system_prompt)
            )

    def _answers(self, request: Request[Any]) -> bool:
        return isinstance(request, Describe | DescribeRanker | TokenCount) or not (
            self._is_subject or isinstance(request, Chat)
        )

    def close(self) -> None:
        self._model.close()
