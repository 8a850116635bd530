"""What the back ends behind an address share: identity, retries, and knowing when to stop."""

import asyncio
import random
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

from pydantic import JsonValue

from evenhand.errors import InputError, ModelError
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Batches, Capability, Cause, Describe, Description, Request, Unscored
from evenhand.models.replies.text import CUT_SHORT, without_reasoning
from evenhand.models.requests import Chat, Continuation, LabelChat, Likelihood, Reply
from evenhand.models.served.address import Address
from evenhand.models.served.dispatch import dispatch
from evenhand.models.served.failures import Failure, Kind
from evenhand.models.served.messages import messages

Send = Callable[[Any], Awaitable[Any]]
"""One try at one request. It raises `Failure`."""

CONNECT_SECONDS = 5.0
FIRST_WAIT = 0.25
LONGEST_WAIT = 8.0
LONGEST_RETRY_AFTER = 120.0
CHECK_QUESTION = "Say OK."
_CHECK_TRIES = 4


class Endpoint(ABC):
    description = Description(frozenset({Capability.CHAT}))
    answers: tuple[type[Request[Any]], ...] = (Chat,)

    def __init__(self, back_end: str, name: str, address: Address, options: ModelOptions) -> None:
        self.name = f"{back_end}:{name}"
        self.identity: Mapping[str, JsonValue] = {
            "back_end": back_end,
            "name": name,
            "address": address.public,
            "system_prompt": options.system_prompt,
            "max_tokens": options.max_tokens,
            "model_version": options.model_version,
            **options.further_identity(),
        }
        self.stable = bool(options.model_version)
        self._served_name, self._address, self._options = name, address, options
        self._answered = 0

    @abstractmethod
    def _connect(self) -> AbstractAsyncContextManager[Send]:
        """Open the service's client, with its own retries off: it would repeat what is final."""

    def answer(self, requests: Sequence[Request[Any]]) -> Batches:
        if other := next(
            (each for each in requests if not isinstance(each, (Describe, *self.answers))), None
        ):
            raise InputError(
                f"{self.name} offers only {self.description.abilities()}, not {type(other).__name__}. "
                "Use a local model."
            )
        described = [index for index, request in enumerate(requests) if isinstance(request, Describe)]
        if described:
            yield [(index, self.description) for index in described]
        if asked := [each for each in enumerate(requests) if not isinstance(each[1], Describe)]:
            # Those that begin alike go together, which keeps the server's prefix cache warm.
            asked.sort(key=lambda each: _in_reading_order(each[1]))
            yield from dispatch(self._asking(), asked, self._options.concurrency)

    def close(self) -> None:  # noqa: B027
        """Connections last only as long as one call of `answer`."""

    @asynccontextmanager
    async def _asking(self) -> AsyncIterator[Send]:
        async with self._connect() as send:
            yield partial(self._ask, send, asyncio.Lock())

    async def _ask(self, send: Send, checking: asyncio.Lock, request: Request[Any]) -> Any:
        if isinstance(request, Chat | Continuation) and not isinstance(request, LabelChat):
            request = replace(request, max_tokens=self._options.max_tokens or request.max_tokens)
        for tries in count(1):
            answered = self._answered
            outcome = await self._try(send, request)
            if not isinstance(outcome, Failure):
                return outcome
            last = outcome.kind is Kind.REJECTED or tries > self._options.retries
            if outcome.kind is Kind.UNREACHABLE and (last or tries >= 2) and not self._answered:
                raise self._stop(outcome)
            if last or self._looks_down(outcome, tries):
                async with checking:
                    if self._answered == answered and not await self._works(send, request):
                        raise self._stop(outcome)
            if last:
                break
            await _wait(outcome, tries)
        return Unscored(Cause.FAILED, f"Gave up after try {tries}: {self._address.redacted(str(outcome))}")

    def _looks_down(self, failure: Failure, tries: int) -> bool:
        """A server that has never answered gets less patience than one that may be restarting."""
        if self._answered:
            return failure.kind is Kind.UNREACHABLE and tries >= 6
        return failure.kind in (Kind.PASSING, Kind.CRASHED) and tries >= 3

    async def _works(self, send: Send, failed: Request[Any]) -> bool:
        """Tell a broken server from one bad item, by a harmless question with the same settings."""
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
            await _wait(outcome, tries)
        return False

    async def _try(self, send: Send, request: Request[Any]) -> Any:
        try:
            # The clients limit each read, which a server that trickles its reply never exceeds.
            async with asyncio.timeout(self._options.timeout):
                answer = await send(request)
        except TimeoutError:
            return Failure(Kind.PASSING, f"no reply within {self._options.timeout:g} s (see --timeout)")
        except Failure as failure:
            if failure.kind is Kind.FINAL or failure.wait > LONGEST_RETRY_AFTER:
                raise self._stop(failure) from None
            if (unscored := failure.unscored()) is None:
                return failure
            answer = unscored
        self._answered += 1
        if isinstance(answer, Unscored):
            return replace(answer, reason=self._address.redacted(answer.reason))
        if not isinstance(answer, Reply):
            return answer
        if answer.truncated and not without_reasoning(answer.text):
            return replace(CUT_SHORT, prompt_tokens=answer.prompt_tokens, reply_tokens=answer.reply_tokens)
        return replace(answer, text=self._address.without_keys(answer.text))

    def _stop(self, failure: Failure) -> ModelError:
        if failure.remedy:
            remedy = failure.remedy
        elif failure.status in (401, 403):
            remedy = f"Check the key in {self._address.key_variable}, and that it may use this model."
        elif failure.kind is Kind.FINAL and failure.status in (400, 402, 429):
            remedy = "Add credit or raise the spending limit, then run the same command to go on."
        elif failure.kind in (Kind.FINAL, Kind.REJECTED):
            ending = ", which usually ends in /v1" * (
                failure.status == 404 and not self.name.startswith("replicate:")
            )
            remedy = f"Check the model's name, the options and the address (--base-url){ending}."
        elif failure.wait > LONGEST_RETRY_AFTER:
            remedy = (
                f"The server asks for a wait of {failure.wait:.0f} s. Then run the same command to go on."
            )
        elif failure.kind is Kind.RATE_LIMIT:
            remedy = "Lower --concurrency, and run the same command to go on."
        else:
            remedy = "Check the address (--base-url) and that the server is up, then run the same command."
        cause = self._address.redacted(str(failure))
        return ModelError(f"{self.name} at {self._address.public} failed: {cause}\n{remedy}")


def _in_reading_order(request: Request[Any]) -> list[str]:
    if isinstance(request, Chat):
        return [turn["content"] for turn in messages(request, None)]
    return [getattr(request, field, "") for field in ("context", "question", "text")]


async def _wait(failure: Failure, tries: int) -> None:
    # Jittered, so that requests that failed together do not all come back together.
    backoff = min(FIRST_WAIT * 2 ** min(tries - 1, 16), LONGEST_WAIT) * random.uniform(0.5, 1)
    await asyncio.sleep(max(failure.wait, backoff))
