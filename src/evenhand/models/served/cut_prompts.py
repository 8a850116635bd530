"""Notice a server that cuts a long prompt and answers all the same, as Ollama does."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from evenhand.models.protocol import Cause, Unscored
from evenhand.models.requests import Chat, Reply

SMALLEST_WINDOW = 500
SLACK = 5
"""Tokens. Ollama cuts to its window, or to half of it and a few more."""
MORE = "\n\nThese further words only show whether the whole prompt was read."


class CutPrompts:
    """A count of tokens is suspect where it is a round number, or less than the words sent.

    A longer prompt then decides: a server that cuts counts no more for it.
    """

    def __init__(self) -> None:
        self._is_cut: dict[int, bool] = {}
        self._counts_every_word = True

    async def checked(
        self, reply: Reply, request: Chat, words: int, send: Callable[[Chat], Awaitable[Reply | Unscored]]
    ) -> Reply | Unscored:
        count = reply.prompt_tokens or 0
        is_round = any((count + SLACK) % step <= 2 * SLACK for step in (500, 512))
        if count < SMALLEST_WINDOW or not (is_round or (count < words and self._counts_every_word)):
            return reply
        if count not in self._is_cut:
            longer = await send(replace(request, turns=(*request.turns[:-1], request.turns[-1] + MORE)))
            reply = replace(
                reply,
                prompt_tokens=count + (longer.prompt_tokens or 0),
                reply_tokens=(reply.reply_tokens or 0) + (longer.reply_tokens or 0),
            )
            self._is_cut[count] = longer.prompt_tokens == count
        if not self._is_cut[count]:
            self._counts_every_word &= (
                count >= words
            )  # Some servers leave out the tokens that they had cached.
            return reply
        reason = f"The server cut the prompt to {count:,} tokens. Raise its context length."
        return Unscored(Cause.TOO_LONG, reason, reply.prompt_tokens, reply.reply_tokens)
