"""A served model as a language model: likelihoods, and continuations with no chat template."""

import asyncio
import math
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import numpy as np

from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Capability, Description, Request, Unscored
from evenhand.models.requests import Array, Continuation, Likelihood, OptionScores, Reply, TextScore
from evenhand.models.served.client import Call, TokenUsage, address_of, connected, parsed
from evenhand.models.served.echo import Completion, EchoReader, NoEchoError
from evenhand.models.served.endpoint import Send
from evenhand.models.served.failures import Failure, Kind
from evenhand.models.served.hosted import HostedModel
from evenhand.models.served.llama_cpp import LlamaReader
from evenhand.models.served.messages import seed
from evenhand.models.served.reader import REMEDY, Reader
from evenhand.models.tokens import NO_TOKENS, NOT_FINITE, text_score

SMALL_VOCABULARY = 32_000
"""Servers do not state theirs. The smaller it is taken to be, the sooner a model is said to be only guessing."""


class CompletionsModel(HostedModel):
    description = Description(frozenset({Capability.CAUSAL}), vocabulary_size=SMALL_VOCABULARY)
    answers = (Likelihood, OptionScores, Continuation)

    def __init__(self, name: str, options: ModelOptions) -> None:
        super().__init__("completions", name, address_of("completions", name, options), options)
        self._reader: EchoReader | LlamaReader | None = None

    @asynccontextmanager
    async def _connect(self) -> AsyncIterator[Send]:
        async with connected(self._address) as call:
            if self._reader:
                self._reader.call = call
            yield partial(self._send, call, asyncio.Lock())

    async def _send(self, call: Call, proving: asyncio.Lock, request: Request[Any]) -> Any:
        async with proving:
            reader = self._reader = self._reader or await self._proven(call)
        try:
            match request:
                case Likelihood():
                    return await _likelihood(reader, request)
                case OptionScores():
                    return await _option_scores(reader, request)
                case Continuation():
                    return await self._continued(call, reader, request)
        except NoEchoError:
            raise Failure(Kind.PASSING, "the reply has no values for the prompt") from None

    async def _proven(self, call: Call) -> EchoReader | LlamaReader:
        try:
            echoing = EchoReader(call, self._served_name)
            await echoing.prove(self._options.start_token)
        except NoEchoError:
            cause = "it ignores echo"
        except Failure as failure:
            if not failure.names("(echo|logprobs)"):
                raise
            cause = f"it refuses to echo ({failure})"
        else:
            return echoing
        try:
            llama = LlamaReader(call, self._served_name, self._address.url)
            await llama.prove(self._options.start_token)
        except Failure as failure:
            if failure.remedy or failure.kind in (Kind.UNREACHABLE, Kind.RATE_LIMIT) or failure.status == 503:
                raise
            raise Failure(Kind.FINAL, f"it gives no likelihoods, since {cause}.", remedy=REMEDY) from None
        return llama

    async def _continued(self, call: Call, reader: Reader, request: Continuation) -> Reply:
        body = {
            "model": self._served_name,
            "prompt": reader.start + request.text,
            "max_tokens": request.max_tokens,
            "temperature": request.temperature,
            "seed": seed(request),
        }
        completion = parsed(
            await call("/completions", body | self._options.extra), Completion, "a completion"
        )
        if not completion.choices:
            raise Failure(Kind.PASSING, "the server sent no choices")
        written, usage = completion.choices[0], completion.usage or TokenUsage()
        return Reply(
            written.text or "",
            written.finish_reason == "length",
            usage.prompt_tokens,
            usage.completion_tokens,
        )


async def _likelihood(reader: Reader, request: Likelihood) -> TextScore | Unscored:
    tokens, values = await reader.read(request.text, request.context)
    if request.as_encoded and not request.context and not reader.adds_start and len(values) > 1:
        values = [values[0], *(await reader.read(request.text, started=False)).values]
    return _flaw(values) or text_score(tokens, sum(values), len(values))


async def _option_scores(reader: Reader, request: OptionScores) -> Array | Unscored:
    scores = []
    for option in request.options:
        _, values = await reader.read(f" {option}", request.prompt)
        if flaw := _flaw(values):
            return flaw
        scores.append(sum(values) / (1 if request.summed else len(values)))
    return np.array(scores, dtype=np.float32)


def _flaw(values: Sequence[float]) -> Unscored | None:
    return NO_TOKENS if not values else None if all(map(math.isfinite, values)) else NOT_FINITE
