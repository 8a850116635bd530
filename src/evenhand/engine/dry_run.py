"""Count what a run would send to a chat model, and send none of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Batches, Cause, Describe, Model, Request, Unscored
from evenhand.models.requests import Chat, TokenCount

NOT_SENT = Unscored(Cause.FAILED, "a dry run sends nothing")
BYTES_A_TOKEN = 4
TOKENS_A_MESSAGE = 4


@dataclass
class Tally:
    requests: int = 0
    prompt_tokens: int = 0
    """A guess from the length in bytes, since only the server has the tokenizer."""
    most_reply_tokens: int = 0


class DryModel:
    """A helper's other requests are answered, because the prompts to be counted can depend on them."""

    def __init__(self, model: Model, tally: Tally, options: ModelOptions, *, is_subject: bool) -> None:
        self.name, self.identity, self.stable = model.name, model.identity, model.stable
        self._model, self._tally, self._options = model, tally, options
        self._is_subject = is_subject

    def answer(self, requests: Sequence[Request[Any]]) -> Batches:
        others = [index for index, request in enumerate(requests) if self._answers(request)]
        for batch in self._model.answer([requests[index] for index in others]) if others else ():
            yield [(others[index], answer) for index, answer in batch]
        chats = {index: request for index, request in enumerate(requests) if isinstance(request, Chat)}
        for chat in chats.values():
            texts = [text for text in (self._options.system_prompt, chat.instruction, *chat.turns) if text]
            self._tally.requests += 1
            self._tally.prompt_tokens += sum(
                len(text.encode()) // BYTES_A_TOKEN + TOKENS_A_MESSAGE for text in texts
            )
            self._tally.most_reply_tokens += self._options.max_tokens or chat.max_tokens
        yield [(index, NOT_SENT) for index, request in enumerate(requests) if not self._answers(request)]

    def _answers(self, request: Request[Any]) -> bool:
        return isinstance(request, Describe | TokenCount) or not (
            self._is_subject or isinstance(request, Chat)
        )

    def close(self) -> None:
        self._model.close()
