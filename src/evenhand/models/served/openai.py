"""OpenAI's chat completions, and the servers that speak the same protocol."""

import json
import re
from collections.abc import AsyncIterator, Set
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from evenhand.errors import InputError
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Cause, Unscored
from evenhand.models.requests import Chat, Reply
from evenhand.models.served.address import Address
from evenhand.models.served.endpoint import CONNECT_SECONDS, Endpoint, Send
from evenhand.models.served.failures import Failure, Kind, connection_failure, failure_within, http_failure
from evenhand.models.served.messages import messages, seed

if TYPE_CHECKING:
    from openai import AsyncOpenAI

# max_tokens goes first because a server that lacks it says so, while Ollama ignores max_completion_tokens.
_ADJUSTMENTS = {
    "max_tokens": "The server refused max_tokens, so the limit was sent as max_completion_tokens.",
    "temperature": "The server refused temperature, so its own default was used.",
    "seed": "The server refused seed, so none was sent.",
    "response_format": "The server refused response_format, so only the prompt asked for JSON.",
}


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
    reasoning: Any = None
    reasoning_content: Any = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    """The client does not validate replies, and would pass on a proxy's web page as one."""

    choices: list[_Choice] | None
    usage: _Usage | None = None


class OpenAIModel(Endpoint):
    def __init__(self, name: str, options: ModelOptions) -> None:
        if not name.strip():
            raise InputError("openai: needs the model's name after it, as in openai:gpt-4o-mini.")
        address = Address(
            options.base_url,
            "OPENAI_BASE_URL",
            "https://api.openai.com/v1",
            options.api_key_env or "OPENAI_API_KEY",
        )
        super().__init__("openai", name, address, options)
        self._refused: set[str] = set()

    @asynccontextmanager
    async def _connect(self) -> AsyncIterator[Send]:
        key = self._address.key()
        import openai

        async with openai.AsyncOpenAI(
            api_key=key or "none",  # The client insists on one, and a local server ignores it.
            base_url=self._address.url,
            default_query=self._address.query,
            max_retries=0,
            timeout=openai.Timeout(None, connect=CONNECT_SECONDS),
        ) as client:
            yield partial(self._send, client)

    async def _send(self, client: "AsyncOpenAI", request: Chat) -> Reply | Unscored:
        settings = _settings(request)
        refused = self._refused & settings.keys()
        while True:
            try:
                text = await _post(client, self._body(request, settings, refused))
            except Failure as failure:
                named = next((name for name in settings if name not in refused and failure.names(name)), None)
                if named is None or failure.unscored():
                    raise
                refused.add(named)
            else:
                # Kept only once it has helped, since an error may name a setting in passing.
                self._refused |= refused
                return _read(text, tuple(_ADJUSTMENTS[name] for name in settings if name in refused))

    def _body(self, request: Chat, settings: dict[str, Any], refused: Set[str]) -> dict[str, Any]:
        body = {name: value for name, value in settings.items() if name not in refused}
        if "max_tokens" in refused:
            body["max_completion_tokens"] = request.max_tokens
        return {
            "model": self._served_name,
            "messages": messages(request, self._options.system_prompt),
            **body,
        }


def _settings(request: Chat) -> dict[str, Any]:
    settings: dict[str, Any] = {"max_tokens": request.max_tokens, "temperature": request.temperature}
    if request.temperature:
        settings["seed"] = seed(request)
    if request.schema:
        schema = {"name": "reply", "schema": json.loads(request.schema)}
        settings["response_format"] = {"type": "json_schema", "json_schema": schema}
    return settings


async def _post(client: "AsyncOpenAI", body: dict[str, Any]) -> str:
    import openai

    try:
        return await client.post("/chat/completions", body=body, cast_to=str)
    except openai.APIStatusError as error:
        raise http_failure(error.status_code, error.response.headers, error.response.text) from None
    except openai.APIConnectionError as error:
        raise connection_failure(error.__cause__ or error) from None


def _read(text: str, adjusted: tuple[str, ...]) -> Reply | Unscored:
    if failure := failure_within(text):
        raise failure
    try:
        completion = _Completion.model_validate_json(text)
    except ValidationError:
        raise Failure(Kind.PASSING, f"the reply is not a chat completion: {text}") from None
    usage = completion.usage or _Usage()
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
    content = message.content
    if isinstance(content, list):
        content = "".join(part.text for part in content if part.type == "text")
    if not content and not cut and (message.reasoning or message.reasoning_content):
        return Unscored(Cause.UNREADABLE, "The reply holds reasoning and no answer.", *tokens)
    if content is None and not cut:
        return Unscored(Cause.REFUSED, "The server sent a reply with no content.", *tokens)
    return Reply(content or "", cut, *tokens, adjusted)
