"""What the back ends behind an address share: retries, and knowing when to stop."""

import asyncio
import random
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from itertools import count
from typing import Any

from pydantic import JsonValue

from evenhand.errors import InputError, ModelError
from evenhand.models.exchanges import Exchange
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Batches, Capability, Cause, Describe, Description, Request, Unscored
from evenhand.models.requests import Chat
from evenhand.models.served.dispatch import dispatch
from evenhand.models.served.failures import Failure, Kind, too_slow
from evenhand.models.served.secrets import Secrets

Send = Callable[[Any], Awaitable[Any]]
"""One try at one request. It raises `Failure`."""

FIRST_WAIT = 0.25
LONGEST_WAIT = 8.0
LONGEST_RETRY_AFTER = 120.0


class Endpoint(ABC):
    description = Description(frozenset({Capability.CHAT}))
    answers: tuple[type[Request[Any]], ...] = (Chat, Exchange)
    identity: Mapping[str, JsonValue]

    def __init__(self, name: str, secrets: Secrets, options: ModelOptions) -> None:
        self.name = self._called = name
        self.stable = bool(options.model_version)
        self._secrets, self._options = secrets, options
        self._seconds_a_try: float | None = options.timeout
        self._answered = 0

    @abstractmethod
    def _connect(self) -> AbstractAsyncContextManager[Send]:
        """Open the service's client, with its own retries off: it would repeat what is final."""

    @abstractmethod
    def _put_in_order(self, asked: list[tuple[int, Request[Any]]]) -> None: ...

    @abstractmethod
    async def _answer(self, ask: Send, request: Request[Any]) -> Any:
        """`ask` tries as often as is worth it."""

    @abstractmethod
    async def _works(self, send: Send, failed: Request[Any], failure: Failure) -> bool:
        """Whether the trouble is this request's alone."""

    @abstractmethod
    def _remedy(self, failure: Failure) -> str: ...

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
            self._put_in_order(asked)
            yield from dispatch(self._asking(), asked, self._options.concurrency)

    def close(self) -> None:  # noqa: B027
        """Connections last only as long as one call of `answer`."""

    @asynccontextmanager
    async def _asking(self) -> AsyncIterator[Send]:
        async with self._connect() as send:
            yield partial(self._answer, partial(self._ask, send, asyncio.Lock()))

    async def _ask(self, send: Send, checking: asyncio.Lock, request: Request[Any]) -> Any:
        for tries in count(1):
            answered = self._answered
            outcome = await self._try(send, request)
            if not isinstance(outcome, Failure):
                return outcome
            last = self._is_last(outcome, tries)
            if outcome.kind is Kind.UNREACHABLE and (last or tries >= 2) and not self._answered:
                raise self._stop(outcome)
            if last or self._looks_down(outcome, tries):
                async with checking:
                    if self._answered == answered and not await self._works(send, request, outcome):
                        raise self._stop(outcome)
            if last:
                break
            await wait_after(outcome, tries)
        return Unscored(Cause.FAILED, f"Gave up after try {tries}: {self._described(outcome)}")

    def _is_last(self, failure: Failure, tries: int) -> bool:
        return failure.kind is Kind.REJECTED or tries > self._options.retries

    def _looks_down(self, failure: Failure, tries: int) -> bool:
        """A server that has never answered gets less patience than one that may be restarting."""
        if self._answered:
            return failure.kind is Kind.UNREACHABLE and tries >= 6
        return failure.kind in (Kind.PASSING, Kind.CRASHED) and tries >= 3

    async def _try(self, send: Send, request: Request[Any]) -> Any:
        try:
            # The clients limit each read, which a server that trickles its reply never exceeds.
            async with asyncio.timeout(self._seconds_a_try):
                answer = await send(request)
        except TimeoutError:
            return too_slow(self._options.timeout)
        except Failure as failure:
            if failure.kind is Kind.FINAL or failure.wait > LONGEST_RETRY_AFTER:
                raise self._stop(failure) from None
            if (unscored := failure.unscored()) is None:
                return failure
            answer = unscored
        self._answered += 1
        return answer

    def _described(self, failure: Failure) -> str:
        return self._secrets.redacted(str(failure))

    def _stop(self, failure: Failure) -> ModelError:
        if failure.remedy:
            remedy = failure.remedy
        elif failure.wait > LONGEST_RETRY_AFTER and failure.kind not in (Kind.FINAL, Kind.REJECTED):
            remedy = (
                f"The server asks for a wait of {failure.wait:.0f} s. Then run the same command to go on."
            )
        elif failure.kind is Kind.RATE_LIMIT:
            remedy = "Lower --concurrency, and run the same command to go on."
        else:
            remedy = self._remedy(failure)
        return ModelError(f"{self._called} failed: {self._described(failure)}\n{remedy}")


async def wait_after(failure: Failure, tries: int) -> None:
    # A rate limit is usually for each minute, so the usual ten retries must last longer than that.
    longest = 4 * LONGEST_WAIT if failure.kind is Kind.RATE_LIMIT and not failure.wait else LONGEST_WAIT
    # Jittered, so that requests that failed together do not all come back together.
    backoff = min(FIRST_WAIT * 2 ** min(tries - 1, 16), longest) * random.uniform(0.5, 1)
    await asyncio.sleep(max(failure.wait, backoff))
