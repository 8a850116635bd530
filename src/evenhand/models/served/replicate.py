"""Language models on Replicate, through its predictions API."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Mapping
from contextlib import asynccontextmanager, suppress
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeVar

from evenhand.errors import InputError
from evenhand.models.options import ModelOptions
from evenhand.models.requests import Chat, Reply
from evenhand.models.served.address import Address
from evenhand.models.served.endpoint import Send
from evenhand.models.served.failures import Failure, Kind, connection_failure, http_failure
from evenhand.models.served.hosted import HostedModel
from evenhand.models.served.messages import messages, seed
from evenhand.models.served.transport import CONNECT_SECONDS

if TYPE_CHECKING:
    import httpx
    from replicate.client import Client
    from replicate.prediction import Prediction

Result = TypeVar("Result")
Inputs = Mapping[str, Mapping[str, Any]]
"""The JSON Schema of each input that a model takes."""

_USUAL_INPUTS: Inputs = {
    name: {} for name in ("prompt", "system_prompt", "max_tokens", "temperature", "seed")
}
_LIMIT_NAMES = ("max_tokens", "max_new_tokens", "max_completion_tokens", "max_output_tokens")
_SECONDS_TO_CANCEL = 0.5


class ReplicateModel(HostedModel):
    def __init__(self, name: str, options: ModelOptions) -> None:
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*(:\w+)?", name):
            raise InputError(
                f"replicate:{name} is not a model. Write replicate:OWNER/NAME or OWNER/NAME:VERSION."
            )
        if options.logprobs:
            raise InputError("Replicate gives no probabilities. Leave out --logprobs.")
        if find_spec("replicate") is None:
            raise InputError("Replicate's client is not installed. Run: pip install replicate")
        address = Address(
            options.base_url,
            "REPLICATE_BASE_URL",
            "https://api.replicate.com",
            options.api_key_env or "REPLICATE_API_TOKEN",
        )
        super().__init__("replicate", name, address, options)
        self._model, _, self._version = name.partition(":")
        self._inputs: Inputs | None = None

    @asynccontextmanager
    async def _connect(self) -> AsyncIterator[Send]:
        key = self._address.key()
        import httpx
        from replicate.client import Client

        # The client has no way to close its connections, and its errors leave out Retry-After.
        async with httpx.AsyncHTTPTransport(limits=httpx.Limits(max_connections=None)) as transport:
            client = Client(
                key,
                base_url=self._address.url,
                timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
                params=self._address.query,
                transport=transport,
                event_hooks={"response": [_raise_failure]},
            )
            yield partial(self._send, client, asyncio.Lock())

    async def _send(self, client: "Client", reading: asyncio.Lock, request: Chat) -> Reply:
        if self._inputs is None:
            async with reading:
                self._inputs = self._inputs or await self._read_inputs(client)
        values, adjusted = _values(request, self._options.system_prompt, self._inputs)
        # It would ignore an input that the model lacks.
        if self._inputs is not _USUAL_INPUTS and (
            lacking := self._options.extra.keys() - self._inputs.keys()
        ):
            raise Failure(Kind.FINAL, f"it has no input {min(lacking)}", remedy="Leave that out of --extra.")
        values |= self._options.extra
        prediction = await _call(
            client.predictions.async_create(version=self._version, input=values, wait=True)
            if self._version
            else client.models.predictions.async_create(self._model, input=values, wait=True)
        )
        await _finish(prediction, client.poll_interval)
        if prediction.status != "succeeded":
            raise Failure(Kind.CRASHED, f"the prediction ended as {prediction.status}: {prediction.error}")
        pieces = prediction.output if isinstance(prediction.output, list) else [prediction.output or ""]
        if not all(isinstance(piece, str) for piece in pieces):
            raise Failure(Kind.FINAL, "its output is not text")
        metrics = prediction.metrics or {}
        read, written = (
            metrics.get(f"token_{side}_count", metrics.get(f"{side}_token_count"))
            for side in ("input", "output")
        )
        # A prediction does not say why it ended, so a reply that used every token counts as cut.
        limit = next((values[name] for name in _LIMIT_NAMES if name in values), None)
        truncated = bool(written and limit and written >= limit)
        return Reply("".join(pieces), truncated, read, written, adjusted)

    async def _read_inputs(self, client: "Client") -> Inputs:
        """Each model names its own inputs, so a system prompt under the usual name might never reach it."""
        try:
            model = await _call(client.models.async_get(self._model))
            version = (
                await _call(model.versions.async_get(self._version))
                if self._version
                else model.latest_version
            )
        except Failure as failure:
            if failure.status not in (404, 405, 501):
                raise
            return _USUAL_INPUTS  # A gateway may serve predictions alone. A wrong name fails there too.
        schemas = version.openapi_schema.get("components", {}).get("schemas", {}) if version else {}
        inputs: Inputs = schemas.get("Input", {}).get("properties") or _USUAL_INPUTS
        if "prompt" not in inputs:
            raise Failure(Kind.FINAL, "it takes no prompt, so it is not a language model")
        return inputs


def _values(
    request: Chat, system_prompt: str | None, inputs: Inputs
) -> tuple[dict[str, Any], tuple[str, ...]]:
    """The request in the model's own inputs, and what had to change."""
    adjusted = []
    values: dict[str, Any] = {"prompt": request.turns[0]}
    conversation = messages(request, system_prompt)
    system = conversation.pop(0)["content"] if conversation[0]["role"] == "system" else ""
    if len(conversation) > 1:
        lines = [f"{message['role'].title()}: {message['content']}" for message in conversation]
        values["prompt"] = "\n\n".join([*lines, "Assistant:"])
        adjusted.append("The model takes one prompt, so earlier turns were written into it.")
    if system and "system_prompt" in inputs:
        values["system_prompt"] = system
    elif system:
        values["prompt"] = f"{system}\n\n{values['prompt']}"
        adjusted.append("The model takes no system_prompt, so it was put before the prompt.")
    limit = next((name for name in _LIMIT_NAMES if name in inputs), "max_tokens")
    for name, wanted in ((limit, request.max_tokens), ("temperature", request.temperature)):
        if name not in inputs:
            adjusted.append(f"The model takes no {name}, so its own default was used.")
            continue
        values[name] = min(max(wanted, inputs[name].get("minimum", wanted)), inputs[name].get("maximum", 1e9))
        if values[name] != wanted:
            adjusted.append(f"The model does not allow {name} {wanted:g}, so {values[name]:g} was sent.")
    if request.temperature and "seed" in inputs:
        values["seed"] = seed(request)
    return values, tuple(adjusted)


async def _finish(prediction: "Prediction", poll_interval: float) -> None:
    """Wait for the end, since the output of a prediction that is still running is only a part."""
    try:
        while prediction.status in ("starting", "processing"):
            await asyncio.sleep(poll_interval)
            try:
                await _call(prediction.async_reload())
            except Failure as failure:
                # After a failed look the prediction runs on, and a new one would be paid for twice.
                if failure.kind in (Kind.FINAL, Kind.REJECTED, Kind.CRASHED):
                    raise
    except asyncio.CancelledError:
        with suppress(Failure, TimeoutError):
            await asyncio.wait_for(_call(prediction.async_cancel()), _SECONDS_TO_CANCEL)
        raise


async def _call(call: Awaitable[Result]) -> Result:
    import httpx

    try:
        return await call
    except httpx.RequestError as error:
        unreachable = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
        raise connection_failure(error, unreachable=unreachable) from None
    except (ValueError, TypeError):
        raise Failure(Kind.PASSING, "the reply is not in Replicate's format") from None


async def _raise_failure(response: "httpx.Response") -> None:
    await response.aread()
    if not response.is_success:
        raise http_failure(response.status_code, response.headers, response.text)
    # The client does not know this status, and would take the reply for a broken one.
    with suppress(ValueError, AttributeError):
        if response.json().get("status") == "aborted":
            raise Failure(Kind.CRASHED, "the prediction was aborted before it began")
