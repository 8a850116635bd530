"""OpenAI's chat completions, and the servers that speak the same protocol."""

import json
import re
from collections.abc import AsyncIterator, Mapping, Set
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from pydantic import BaseModel, JsonValue

from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Cause, Unscored
from evenhand.models.replies.responses import UnreadableError, tool_call
from evenhand.models.replies.text import CUT_SHORT
from evenhand.models.requests import Chat, LabelChat, Reply
from evenhand.models.served.client import Call, TokenUsage, address_of, connected, parsed
from evenhand.models.served.conversing import Calling
from evenhand.models.served.cut_prompts import CutPrompts
from evenhand.models.served.endpoint import Send
from evenhand.models.served.failures import Failure, Kind
from evenhand.models.served.hosted import HostedModel
from evenhand.models.served.messages import ChatStep, messages, seed, without_system_role
from evenhand.models.served.top_tokens import Token, label_probabilities

LEAST_LIMIT = 16
"""Some of Azure's models allow no less."""
# max_tokens goes first because a server that lacks it says so, while Ollama ignores max_completion_tokens.
_ADJUSTMENTS = {
    "small_limit": f"The server refused so small a limit, so {LEAST_LIMIT} tokens were allowed.",
    "max_tokens": "The server refused max_tokens, so the limit was sent as max_completion_tokens.",
    "temperature": "The server refused temperature, so its own default was used.",
    "seed": "The server refused seed, so none was sent.",
    "response_format": "The server refused response_format, so only the prompt asked for JSON.",
    "top_logprobs": "The server refused to list 20 tokens, so 5 were asked for.",
    "system": "The server refused a system message, so it was put before the user's.",
    "chat_template_kwargs": "The server refused chat_template_kwargs, so enable_thinking was not sent in it.",
    "reasoning_effort": "The server refused reasoning_effort, so none was sent.",
}
_STILL_REASONS = "The model went on reasoning in spite of enable_thinking=false."


_NO_SYSTEM_ROLE = re.compile(r"\bsystem\b|developer instruction|roles must alternate", re.IGNORECASE)
_LIMIT_TOO_SMALL = re.compile(r"max_\w*tokens.*(minimum|at least|>=|greater than)", re.IGNORECASE)
_NO_LOGPROBS = "Leave out --logprobs, or use a server that gives them, such as vLLM, llama-server or Ollama."
_CUT = re.compile(r"length|max_\w*tokens|limit")
_BROKE_OFF = re.compile(r"error|abort|cancel|timeout|insufficient")
# Services name their filters in many ways, and a whole reply's end in few.
_WHOLE = re.compile(r"|stop\w*|\w*eos\w*|end\w*|complete\w*|finished|normal|success|tool_calls|function_call")


class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[dict[str, JsonValue]] | None = None
    reasoning: Any = None
    reasoning_content: Any = None


class _Listed(BaseModel):
    content: list[Token] | None = None


class _Choice(BaseModel):
    logprobs: _Listed | None = None
    message: _Message | None = None
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] | None
    usage: TokenUsage | None = None


class OpenAIModel(HostedModel):
    def __init__(self, name: str, options: ModelOptions) -> None:
        super().__init__("openai", name, address_of("openai", name, options), options)
        self._refused: set[str] = set()
        self._cuts = CutPrompts()
        self._thinking = _thinking_switches(options.extra)
        if self._thinking:
            self.identity = {**self.identity, "thinking": self._thinking}

    @asynccontextmanager
    async def _connect(self) -> AsyncIterator[Send]:
        async with connected(self._address) as call:
            yield partial(self._send_whole, call)

    async def _send_whole(self, call: Call, request: Chat) -> Reply | Unscored:
        if isinstance(reply := await self._send(call, request), Unscored):
            return reply
        words = sum(len(turn["content"].split()) for turn in messages(request, self._options.system_prompt))
        return await self._cuts.checked(reply, request, words, partial(self._send, call))

    async def _send(self, call: Call, request: Chat) -> Reply | Unscored:
        turns, settings = messages(request, self._options.system_prompt), _settings(request) | self._thinking
        adjustable = [*settings, *["system"] * (turns[0]["role"] == "system")]
        if request.max_tokens < LEAST_LIMIT:
            adjustable.insert(0, "small_limit")
        refused = self._refused.intersection(adjustable)
        if isinstance(request, ChatStep) and request.tools:
            settings["tools"] = json.loads(request.tools)
        while True:
            try:
                text = await call("/chat/completions", self._body(turns, settings, refused))
            except Failure as failure:
                named = next(
                    (name for name in adjustable if name not in refused and _names(failure, name)), None
                )
                if named is None and _forbids_logprobs(failure):
                    raise Failure(Kind.FINAL, str(failure), remedy=_NO_LOGPROBS) from None
                if named is None or failure.unscored():
                    raise
                refused.add(named)
            else:
                # Kept only once it has helped, since an error may name a setting in passing.
                self._refused |= refused
                adjusted = tuple(_ADJUSTMENTS[name] for name in adjustable if name in refused)
                thinks = self._options.extra.get("enable_thinking") is not False
                return _read(self._secrets.without_keys(text), request, adjusted, may_think=thinks)

    def _body(
        self, turns: list[dict[str, str]], settings: dict[str, Any], refused: Set[str]
    ) -> dict[str, Any]:
        if "small_limit" in refused:
            settings = settings | {"max_tokens": LEAST_LIMIT}
        body = {name: value for name, value in settings.items() if name not in refused}
        if "max_tokens" in refused:
            body["max_completion_tokens"] = settings["max_tokens"]
        if "top_logprobs" in settings:
            body = {"logprobs": True, "top_logprobs": 5, **body}
        sent = without_system_role(turns) if "system" in refused else turns
        extra = {name: value for name, value in self._options.extra.items() if name not in self._thinking}
        return {"model": self._served_name, "messages": sent, **body, **extra}


def _thinking_switches(extra: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    """vLLM and llama-server read enable_thinking among the template's arguments. Ollama has its own word."""
    if "enable_thinking" not in extra:
        return {}
    given = extra.get("chat_template_kwargs")
    template = {"enable_thinking": extra["enable_thinking"], **(given if isinstance(given, dict) else {})}
    if extra["enable_thinking"] is False and "reasoning_effort" not in extra:
        return {"chat_template_kwargs": template, "reasoning_effort": "none"}
    return {"chat_template_kwargs": template}


def _forbids_logprobs(failure: Failure) -> bool:
    return failure.names("(top_)?logprobs") or (failure.status == 403 and "logprobs" in str(failure))


def _names(failure: Failure, setting: str) -> bool:
    if setting == "small_limit":
        return failure.kind is Kind.REJECTED and bool(_LIMIT_TOO_SMALL.search(str(failure)))
    if setting == "system":
        # A template's own error may come as the server's fault.
        return failure.status in (400, 422, 500) and bool(_NO_SYSTEM_ROLE.search(str(failure)))
    return failure.names("(top_)?logprobs" if setting == "top_logprobs" else setting)


def _settings(request: Chat) -> dict[str, Any]:
    settings: dict[str, Any] = {"max_tokens": request.max_tokens, "temperature": request.temperature}
    if request.temperature:
        settings["seed"] = seed(request)
    if isinstance(request, LabelChat):
        settings["top_logprobs"] = 20
    if request.schema:
        schema = {"name": "reply", "schema": json.loads(request.schema)}
        settings["response_format"] = {"type": "json_schema", "json_schema": schema}
    return settings


def _read(text: str, request: Chat, adjusted: tuple[str, ...], *, may_think: bool) -> Reply | Unscored:
    completion = parsed(text, _Completion, "a chat completion")
    usage = completion.usage or TokenUsage()
    tokens = usage.prompt_tokens, usage.completion_tokens
    if not completion.choices:
        return Unscored(Cause.REFUSED, "The server sent no choices.", *tokens)
    choice = completion.choices[0]
    message, finish = choice.message or _Message(), (choice.finish_reason or "").lower()
    if _BROKE_OFF.search(finish):
        raise Failure(Kind.PASSING, f"the server broke off the reply (finish_reason: {finish})")
    if message.refusal:
        return Unscored(Cause.REFUSED, f"The model refused: {message.refusal}", *tokens)
    cut = bool(_CUT.search(finish))
    if not cut and not _WHOLE.fullmatch(finish):
        return Unscored(Cause.REFUSED, f"The server's content filter blocked the reply ({finish}).", *tokens)
    if not may_think and (message.reasoning or message.reasoning_content):
        adjusted = (*adjusted, _STILL_REASONS)
    if isinstance(request, LabelChat):
        written = (choice.logprobs and choice.logprobs.content) or []
        if message.content and not any(each.top_logprobs for each in written):
            raise Failure(Kind.FINAL, "it lists no tokens' probabilities", remedy=_NO_LOGPROBS)
        probabilities, least = label_probabilities(written, request.labels)
        return Reply("", False, *tokens, adjusted, probabilities, least_listed=least)
    content = message.content
    if isinstance(content, list):
        content = "".join(part.text for part in content if part.type == "text")
    if message.tool_calls and (isinstance(request, ChatStep) or not content):
        return _calling(Reply(content or "", cut, *tokens, adjusted), message.tool_calls, request)
    if not content and not cut and (message.reasoning or message.reasoning_content):
        return Unscored(Cause.UNREADABLE, "The reply holds reasoning and no answer.", *tokens)
    if content is None and not cut:
        return Unscored(Cause.REFUSED, "The server sent a reply with no content.", *tokens)
    return Reply(content or "", cut, *tokens, adjusted)


def _calling(reply: Reply, calls: list[dict[str, JsonValue]], request: Chat) -> Calling | Unscored:
    tokens = reply.prompt_tokens, reply.reply_tokens
    try:
        read = tuple(map(tool_call, calls))
    except UnreadableError as error:
        return (
            Unscored(Cause.TRUNCATED, CUT_SHORT.reason, *tokens)
            if reply.truncated
            else Unscored(Cause.UNREADABLE, str(error), *tokens)
        )
    if not isinstance(request, ChatStep):
        reason = (
            f"The model called the tool {read[0].name} and wrote no reply. An outcome with `tool` reads that."
        )
        return Unscored(Cause.UNREADABLE, reason, *tokens)
    return Calling(reply.text, reply.truncated, *tokens, reply.adjusted, calls=read, as_sent=tuple(calls))
