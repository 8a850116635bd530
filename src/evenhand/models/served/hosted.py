"""A language model that a server offers under a name."""

from dataclasses import replace
from functools import partial
from typing import Any

from evenhand.models.exchanges import Exchange
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Request, Unscored
from evenhand.models.replies.text import CUT_SHORT, without_reasoning
from evenhand.models.requests import Chat, Continuation, Likelihood, Reply
from evenhand.models.served.address import Address
from evenhand.models.served.conversing import converse
from evenhand.models.served.endpoint import Endpoint, Send, wait_after
from evenhand.models.served.failures import Failure, Kind
from evenhand.models.served.messages import ChatStep, messages

CHECK_QUESTION = "Say OK."
_CHECK_TRIES = 4


class HostedModel(Endpoint):
    def __init__(self, back_end: str, name: str, address: Address, options: ModelOptions) -> None:
        super().__init__(f"{back_end}:{name}", address.secrets, options)
        self.identity = {
            "back_end": back_end,
            "name": name,
            "address": address.public,
            "system_prompt": options.system_prompt,
            "max_tokens": options.max_tokens,
            "model_version": options.model_version,
            **options.further_identity(),
        }
        self._served_name, self._address = name, address
        self._called = f"{self.name} at {address.public}"

    def _put_in_order(self, asked: list[tuple[int, Request[Any]]]) -> None:
        # Those that begin alike go together, which keeps the server's prefix cache warm.
        asked.sort(key=lambda each: _in_reading_order(each[1]))

    async def _answer(self, ask: Send, request: Request[Any]) -> Any:
        if isinstance(request, Exchange):
            return await converse(request, partial(self._answer, ask))
        if isinstance(request, Chat | Continuation):
            request = replace(request, max_tokens=self._options.max_tokens or request.max_tokens)
        answer = await ask(request)
        if isinstance(answer, Unscored):
            return replace(answer, reason=self._secrets.redacted(answer.reason))
        if not isinstance(answer, Reply):
            return answer
        if answer.truncated and not without_reasoning(answer.text):
            return replace(CUT_SHORT, prompt_tokens=answer.prompt_tokens, reply_tokens=answer.reply_tokens)
        return replace(answer, text=self._secrets.without_keys(answer.text))

    async def _works(self, send: Send, failed: Request[Any], failure: Failure) -> bool:
        """Tell a broken server from one bad item, by a harmless question with the same settings."""
        if isinstance(failed, ChatStep):
            failed = replace(failed, before=(), after=())
        harmless = (
            replace(failed, turns=(CHECK_QUESTION,))
            if isinstance(failed, Chat)
            else Likelihood(CHECK_QUESTION)
        )
        for tries in range(1, _CHECK_TRIES + 1):
            outcome = await self._try(send, harmless)
            if not isinstance(outcome, Failure):
                return True
            if outcome.kind is Kind.REJECTED or tries == _CHECK_TRIES:
                break
            await wait_after(outcome, tries)
        return False

    def _remedy(self, failure: Failure) -> str:
        if failure.status in (401, 403):
            return f"Check the key in {self._address.key_variable}, and that it may use this model."
        if failure.kind is Kind.FINAL and failure.status in (400, 402, 429):
            return "Add credit or raise the spending limit, then run the same command to go on."
        if failure.kind not in (Kind.FINAL, Kind.REJECTED):
            return "Check the address (--base-url) and that the server is up, then run the same command."
        if failure.status == 404 and not self.name.startswith("replicate:"):
            return (
                "Check the model's name, the options and the address (--base-url), which usually ends in /v1."
            )
        return "Check the model's name, the options and the address (--base-url)."


def _in_reading_order(request: Request[Any]) -> list[str]:
    if isinstance(request, Chat):
        return [turn["content"] for turn in messages(request, None)]
    if isinstance(request, Exchange):
        return [request.system_prompt or "", *request.messages]
    return [getattr(request, field, "") for field in ("context", "question", "text")]
