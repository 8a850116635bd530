"""Likelihoods from a server that echoes a prompt with its tokens' values, as vLLM and SGLang do."""

import math
import re
from typing import Any, NamedTuple

from pydantic import BaseModel

from evenhand.models.served.client import Call, TokenUsage, parsed
from evenhand.models.served.reader import PROBES, Read, require_repeats, untrusted
from evenhand.models.tokens import shared_length

USUAL_START = "<|endoftext|>"
MINUS_INFINITY = -9999
NAME_THE_START = (
    "Pass --start-token with the model's own, which is bos_token or else eos_token in its tokenizer."
)


class _Values(BaseModel):
    tokens: list[str | None] = []
    token_logprobs: list[float | None] = []


class _EchoChoice(BaseModel):
    text: str | None = ""
    logprobs: _Values | None = None
    finish_reason: str | None = None


class Completion(BaseModel):
    choices: list[_EchoChoice]
    prompt: list[_EchoChoice] | None = None
    """Where Together puts the echo."""
    usage: TokenUsage | None = None


class NoEchoError(Exception):
    """The server answered as if it had not been asked to echo."""


class _Echo(NamedTuple):
    tokens: list[str | None]
    values: list[float | None]


class EchoReader:
    def __init__(self, call: Call, name: str) -> None:
        self.call, self._name = call, name
        self.adds_start, self.start = False, ""
        self._proven_unstarted = False

    async def prove(self, start: str | None) -> None:
        plain = await self._echo(PROBES[0])
        self.adds_start = _spelt(plain.tokens[1:]) == _spelt([PROBES[0]]) and plain.tokens[0] not in (
            " ",
            "▁",
        )
        if not self.adds_start and _spelt(plain.tokens) != _spelt([PROBES[0]]):
            raise untrusted("the tokens that it echoes do not spell the text")
        if not self.adds_start:
            self.start = start or USUAL_START
            if (await self._echo(self.start + PROBES[0])).tokens[1:] != plain.tokens:
                raise untrusted(
                    f"it adds no start token, and {self.start} is not one of its tokens", NAME_THE_START
                )
        elif start:
            raise untrusted("it adds a start token of its own", "Leave out --start-token.")
        await self._prove_positions(self.start)

    async def read(self, text: str, context: str = "", *, started: bool = True) -> Read:
        if not started:
            # llama-cpp-python is one position off in this case alone.
            if not self._proven_unstarted:
                await self._prove_positions("")
                self._proven_unstarted = True
            tokens, values = await self._echo(text)
            return Read(tokens, _numbers(values[1:]))
        tokens, values = await self._echo(self.start + context + text)
        first = shared_length((await self._echo(self.start + context)).tokens, tokens) if context else 1
        return Read(tokens[1:], _numbers(values[first:]))

    async def _prove_positions(self, start: str) -> None:
        pairs = []
        for prompt in (start + probe for probe in PROBES):
            (written, *_) = (await self._complete(prompt, echo=False)).choices
            values = written.logprobs.token_logprobs if written.logprobs else []
            before, after = await self._echo(prompt), await self._echo(prompt + (written.text or ""))
            if len(values) == 1 and after.tokens[:-1] == before.tokens:
                pairs.append((*_numbers(values), *_numbers(after.values[-1:])))
        require_repeats([(written, given) for written, given in pairs])

    async def _echo(self, prompt: str) -> _Echo:
        completion = await self._complete(prompt, echo=True)
        found = (completion.prompt or completion.choices)[0].logprobs
        usage = completion.usage or TokenUsage()
        if found is None or not found.tokens or (len(found.tokens) == 1 and prompt == PROBES[0]):
            raise NoEchoError
        count, written = usage.prompt_tokens, 0 if completion.prompt else usage.completion_tokens or 0
        listed = len(found.tokens)
        # An end token that was written may be counted and not listed.
        ended = completion.choices[0].finish_reason == "stop"
        if (
            count is None
            or listed != len(found.token_logprobs)
            or listed - count not in (written, written * (not ended))
        ):
            raise untrusted("the tokens that it echoes are not as many as it says it read")
        return _Echo(found.tokens[:count], found.token_logprobs[:count])

    async def _complete(self, prompt: str, **settings: Any) -> Completion:
        body = {"model": self._name, "prompt": prompt, "logprobs": 1, "max_tokens": 1, "temperature": 0}
        completion = parsed(await self.call("/completions", body | settings), Completion, "a completion")
        if not completion.choices:
            raise NoEchoError
        return completion


def _spelt(tokens: list[Any]) -> str:
    """Servers show the space before a word in several ways, or drop it."""
    return re.sub(r"[\s▁Ġ]", "", "".join(filter(None, tokens)))


def _numbers(values: list[float | None]) -> list[float]:
    return [-math.inf if value is None or value <= MINUS_INFINITY else value for value in values]
