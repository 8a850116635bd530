"""Likelihoods from llama-server, which ignores `echo`: a grammar of token ids makes it write the text."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from pydantic import BaseModel

from evenhand.models.served.client import Call, parsed
from evenhand.models.served.failures import Failure, Kind
from evenhand.models.served.reader import PROBES, Read, require_repeats, untrusted
from evenhand.models.tokens import shared_length

EVERY_TOKEN = 1_000_000


class _Piece(BaseModel):
    id: int
    piece: str | list[int]
    """Bytes, where the token is only part of a character."""


class _Pieces(BaseModel):
    tokens: list[_Piece]


class _TokenChance(BaseModel):
    id: int
    logprob: float | None
    top_logprobs: "list[_TokenChance]" = []


class _Written(BaseModel):
    completion_probabilities: list[_TokenChance] = []
    tokens_evaluated: int
    truncated: bool = False


class _Properties(BaseModel):
    bos_token: str = ""
    eos_token: str = ""


class LlamaReader:
    def __init__(self, call: Call, name: str, base_url: str) -> None:
        self.call, self._name, self._root = call, name, base_url.removesuffix("/v1")
        self.adds_start, self.start = False, ""
        self._start_id = self._letter_id = 0

    async def prove(self, start: str | None) -> None:
        plain = await self._pieces(PROBES[0])
        if "".join(str(each.piece) for each in plain).strip() != PROBES[0]:
            raise untrusted("its tokens do not spell the text")
        added = (await self._pieces(PROBES[0], add_special=True))[:1]
        self.adds_start, self._letter_id = added != plain[:1], plain[0].id
        if self.adds_start and start:
            raise untrusted("it adds a start token of its own", "Leave out --start-token.")
        if not self.adds_start:
            stated = parsed(await self.call(f"{self._root}/props", None), _Properties, "its properties")
            self.start = start or stated.bos_token or stated.eos_token
            if len(added := await self._pieces(self.start, parse_special=True)) != 1:
                raise untrusted(
                    f"{self.start!r} is not one of its tokens", "Pass --start-token with the model's own."
                )
        self._start_id, pairs = added[0].id, []
        for probe in PROBES:
            pieces = await self._pieces(probe)
            prompt = [self._start_id, *(each.id for each in pieces)]
            # A part of a character comes with no value, and so is never given back.
            for written in (await self._write(prompt, n_predict=1, ignore_eos=True))[:1]:
                (_, given) = await self._forced(prompt[:-1], [prompt[-1], written.id])
                pairs.append((_number(written), given))
        require_repeats(pairs)

    async def read(self, text: str, context: str = "", *, started: bool = True) -> Read:
        pieces = await self._pieces(context + text)
        first = shared_length(await self._pieces(context), pieces) if context else int(not started)
        ids = [each.id for each in pieces]
        before, values = [self._start_id] * started + ids[:first], []
        for is_whole, run in groupby(pieces[first:], key=lambda each: isinstance(each.piece, str)):
            own = [each.id for each in run]
            if is_whole:
                values += await self._forced(before, own)
            else:
                values += [await self._listed(before + own[:at], token) for at, token in enumerate(own)]
            before += own
        return Read(ids, values)

    async def _forced(self, prompt: list[int], ids: Sequence[int]) -> list[float]:
        written = await self._write(prompt, n_predict=len(ids), grammar=_grammar(ids))
        if [each.id for each in written] != ids:
            raise untrusted(
                "it wrote other tokens than those it was told to", "Use a newer build of llama-server."
            )
        return [*map(_number, written)]

    async def _listed(self, prompt: list[int], token: int) -> float:
        """A grammar that names part of a character ends the server's process, so its value is looked up."""
        written = await self._write(
            prompt, n_predict=1, grammar=_grammar([self._letter_id]), n_probs=EVERY_TOKEN
        )
        return next(
            (_number(each) for step in written for each in step.top_logprobs if each.id == token), -math.inf
        )

    async def _write(self, prompt: list[int], **settings: Any) -> list[_TokenChance]:
        body = {"model": self._name, "prompt": prompt, "n_probs": 1, "temperature": 0} | settings
        written = parsed(await self.call(f"{self._root}/completion", body), _Written, "a completion")
        if written.truncated:
            raise Failure(Kind.REJECTED, "the text is past the server's context size")
        if written.tokens_evaluated != len(prompt):
            raise untrusted("it read more or fewer tokens than it was sent")
        return written.completion_probabilities

    async def _pieces(self, text: str, **settings: bool) -> list[_Piece]:
        body = {"model": self._name, "content": text, "with_pieces": True, "parse_special": False} | settings
        return parsed(await self.call(f"{self._root}/tokenize", body), _Pieces, "a list of tokens").tokens


def _grammar(ids: Sequence[int]) -> str:
    return "root ::= " + " ".join(f"<[{token}]>" for token in ids)


def _number(value: _TokenChance) -> float:
    return -math.inf if value.logprob is None or value.logprob < -1e30 else value.logprob
