"""OpenAI's client, as the way to any server that speaks its protocol."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from evenhand.errors import InputError
from evenhand.models.options import ModelOptions
from evenhand.models.served.address import Address
from evenhand.models.served.endpoint import CONNECT_SECONDS
from evenhand.models.served.failures import Failure, Kind, connection_failure, failure_within, http_failure

Call = Callable[[str, dict[str, Any] | None], Awaitable[str]]
"""Posts a body to a path, or with no body gets it. It raises `Failure`."""
Layout = TypeVar("Layout", bound=BaseModel)


class Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


def address_of(scheme: str, name: str, options: ModelOptions) -> Address:
    if not name.strip():
        raise InputError(f"{scheme}: needs the model's name after it, as in {scheme}:my-model.")
    key = options.api_key_env or "OPENAI_API_KEY"
    return Address(options.base_url, "OPENAI_BASE_URL", "https://api.openai.com/v1", key)


@asynccontextmanager
async def connected(address: Address) -> AsyncIterator[Call]:
    key = address.key()
    import openai

    async def call(path: str, body: dict[str, Any] | None) -> str:
        try:
            return await (
                client.get(path, cast_to=str) if body is None else client.post(path, body=body, cast_to=str)
            )
        except openai.APIStatusError as error:
            raise http_failure(error.status_code, error.response.headers, error.response.text) from None
        except openai.APIConnectionError as error:
            raise connection_failure(error.__cause__ or error) from None

    async with openai.AsyncOpenAI(
        api_key=key or "none",  # The client insists on one, and a local server ignores it.
        base_url=address.url,
        default_query=address.query,
        max_retries=0,
        timeout=openai.Timeout(None, connect=CONNECT_SECONDS),
    ) as client:
        yield call


def parsed(text: str, layout: type[Layout], name: str) -> Layout:
    """The client does not validate replies, and would pass on a proxy's web page as one."""
    if failure := failure_within(text):
        raise failure
    try:
        return layout.model_validate_json(text)
    except ValidationError:
        raise Failure(Kind.PASSING, f"the reply is not {name}: {text}") from None
