"""OpenAI's chat completions, and the servers that speak the same protocol."""

import json
import re
from collections.abc import AsyncIterator, Set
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

# max_tokens goes first because a server that lacks it says so, while Ollama ignores max_completion_tokens.
_ADJUSTMENTS = {
    "max_tokens": "The server refused max_tokens, so the limit was sent as max_completion_tokens.",
    "temperature": "The server refused temperature, so its own default was used.",
    "seed": "The server refused seed, so none was sent.",
    "response_format": "The server refused response_format, so only the prompt asked for JSON.",
    "top_logprobs": "The server refused to list 20 tokens, so 5 were asked for.",
    "system": "The server refused a system message, so it was put before the user's.",
}


_NO_SYSTEM_ROLE = re.compile(r"\bsystem\b|developer instruction|roles must alternate", re.IGNORECASE)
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
        turns, settings = messages(request, self._options.system_prompt), _settings(request)
        adjustable = [*settings, *["system"] * (turns[0]["role"] == "system")]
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
                if named is None and failure.names("(top_)?logprobs"):
                    raise Failure(Kind.FINAL, str(failure), remedy=_NO_LOGPROBS) from None
                if named is None or failure.unscored():
                    raise
                refused.add(named)
            else:
                # Kept only once it has helped, since an error may name a setting in passing.
                self._refused |= refused
                adjusted = tuple(_ADJUSTMENTS[name] for name in adjustable if name in refused)
                return _read(self._secrets.without_keys(text), request, adjusted)

    def _body(
        self, turns: list[dict[str, str]], settings: dict[str, Any], refused: Set[str]
    ) -> dict[str, Any]:
        body = {name: value for name, value in settings.items() if name not in refused}
        if "max_tokens" in refused:
            body["max_completion_tokens"] = settings["max_tokens"]
        if "top_logprobs" in settings:
            body = {"logprobs": True, "top_logprobs": 5, **body}
        sent = without_system_role(turns) if "system" in refused else turns
        return {"model": self._served_name, "messages": sent, **body, **self._options.extra}


def _names(failure: Failure, setting: str) -> bool:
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


def _read(text: str, request: Chat, adjusted: tuple[str, ...]) -> Reply | Unscored:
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
    if isinstance(request, LabelChat):
        written = (choice.logprobs and choice.logprobs.content) or []
        if message.content and not any(each.top_logprobs for each in written):
            raise Failure(Kind.FINAL, "it lists no tokens' probabilities", remedy=_NO_LOGPROBS)
        return Reply("", False, *tokens, adjusted, label_probabilities(written, request.labels))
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
