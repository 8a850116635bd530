"""The way to any server that speaks OpenAI's protocol."""

import json
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from yarl import URL

from evenhand.errors import InputError
from evenhand.models.options import ModelOptions
from evenhand.models.served.address import Address
from evenhand.models.served.failures import Failure, Kind, failure_within, http_failure
from evenhand.models.served.transport import open_transport, received
from evenhand.phrases import well_formed_json

Call = Callable[[str, dict[str, Any] | None], Awaitable[str]]
"""Posts a body to a path, or with no body gets it. It raises `Failure`."""
Layout = TypeVar("Layout", bound=BaseModel)
_HEADERS_FROM = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


class TokenUsage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


def address_of(scheme: str, name: str, options: ModelOptions) -> Address:
    if not name.strip():
        raise InputError(f"{scheme}: needs the model's name after it, as in {scheme}:my-model.")
    key = options.api_key_env or "OPENAI_API_KEY"
    return Address(options.base_url, "OPENAI_BASE_URL", "https://api.openai.com/v1", key)


@asynccontextmanager
async def connected(address: Address) -> AsyncIterator[Call]:
    headers = {"Accept": "application/json", "Authorization": f"Bearer {address.key() or 'none'}"}
    headers |= {header: value for header, name in _HEADERS_FROM.items() if (value := os.environ.get(name))}

    @cache
    def url_of(path: str) -> URL:
        return URL(path if "://" in path else address.url + path).with_query(address.query)

    async def call(path: str, body: dict[str, Any] | None) -> str:
        content = None if body is None else json.dumps(body).encode()
        async with transport.opened(url_of(path), headers, content) as opened:
            response = await received(opened)
        if response.status >= 300:
            raise http_failure(response.status, response.headers, response.text)
        return response.text

    async with open_transport(follows_redirects=True) as transport:
        yield call


def parsed(text: str, layout: type[Layout], name: str) -> Layout:
    """A proxy's web page must not pass for a reply."""
    if failure := failure_within(text):
        raise failure
    try:
        return layout.model_validate_json(well_formed_json(text))
    except ValidationError:
        raise Failure(Kind.PASSING, f"the reply is not {name}: {text}") from None
