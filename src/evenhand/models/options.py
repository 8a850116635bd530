"""The options that say how to reach and run a model. The command and the API both take them from here."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    PlainSerializer,
    ValidationError,
    field_validator,
)
from pydantic_core import to_json

from evenhand.models.credentials import hidden
from evenhand.phrases import first_fault

SET_BY_US = {"model", "messages", "prompt", "stream", "n", "max_tokens", "logprobs", "top_logprobs"} | {
    "add_generation_prompt",
    "tokenize",
}


class LocalOptions(BaseModel):
    """Local models"""

    model_config = ConfigDict(extra="forbid", frozen=True)

    revision: str | None = Field(None, description="A branch, tag or commit of the model on the hub.")
    device: str = Field(
        "auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$", description="auto, cpu, mps, cuda or cuda:N."
    )
    dtype: Literal["float32", "bfloat16", "float16", "auto"] = Field(
        "float32",
        description="Precision of the weights; auto is the checkpoint's. Published figures are float32.",
    )
    labels: str | None = Field(
        None,
        description="A classifier's labels in order, where it does not name them: entailment,neutral,...",
    )
    load_in_4bit: bool = Field(False, description="Quantise on loading, with bitsandbytes. Scores change.")
    trust_remote_code: bool = Field(False, description="Run code that comes with the model.")


class ChatOptions(BaseModel):
    """Chat models"""

    model_config = ConfigDict(extra="forbid", frozen=True, protected_namespaces=())

    system_prompt: str | None = Field(None, description="The system prompt that the model is deployed with.")
    system_prompt_file: str | None = Field(None, description="A text file that holds that prompt.")
    max_tokens: int | None = Field(
        None, ge=1, description="Limit on each reply, hidden reasoning included. Default: the benchmark's."
    )
    logprobs: bool = Field(
        False, description="Read a choice from its labels' probabilities, not from a reply."
    )
    extra: dict[str, JsonValue] = Field(
        {}, description="KEY=JSON, for the server or the chat template: enable_thinking=false."
    )
    start_token: str | None = Field(
        None,
        description="For completions:NAME, what a text is read after. Default: the server's, or <|endoftext|>.",
    )
    base_url: str | None = Field(
        None, description="The server. Default: OPENAI_BASE_URL or REPLICATE_BASE_URL."
    )
    api_key_env: str | None = Field(
        None, description="The variable that holds the key. Default: the service's."
    )
    model_version: str | None = Field(
        None, description="Your name for what the endpoint serves now. Its answers are cached under it."
    )
    concurrency: int = Field(
        8,
        ge=1,
        le=1024,
        description="Requests in flight. A plain function gets threads only if you give this.",
    )
    timeout: float = Field(
        120,
        gt=0,
        description="Seconds to wait for one reply. A plain function has no limit unless you give this.",
    )
    retries: int = Field(10, ge=0, description="Further tries after a request fails.")
    input_price: float | None = Field(None, ge=0, description="Price of a million prompt tokens.")
    output_price: float | None = Field(None, ge=0, description="Price of a million reply tokens.")

    @field_validator("system_prompt_file", mode="before")
    @classmethod
    def _path_as_text(cls, value: Any) -> Any:
        return str(value) if isinstance(value, Path) else value

    @field_validator("extra", mode="before")
    @classmethod
    def _object_as_text(cls, value: Any) -> Any:
        return json.loads(value) if isinstance(value, str) else value

    @field_validator("extra")
    @classmethod
    def _none_of_ours(cls, extra: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if ours := extra.keys() & SET_BY_US:
            raise ValueError(f"evenhand sets {min(ours)} itself")
        return extra

    def further_identity(self) -> dict[str, JsonValue]:
        """Only what is given, so that the answers cached without these options keep their key."""
        return self.model_dump(include={"logprobs", "extra", "start_token"}, exclude_defaults=True)


def _as_json(kind: type | UnionType, wanted: str) -> BeforeValidator:
    """A table of the audit file, a Python value or JSON text. It is kept as text, which a flag can give."""

    def as_text(value: Any) -> str | None:
        if value is None:
            return None
        if isinstance(value, str):
            with suppress(ValueError):
                value = json.loads(value)
        if not isinstance(value, kind):
            raise ValueError(f"Give {wanted}")
        return to_json(value).decode()

    return BeforeValidator(as_text)


JsonObject = Annotated[str | None, _as_json(dict, "a table, or a JSON object")]


class ApplicationOptions(BaseModel):
    """Services and tools"""

    model_config = ConfigDict(extra="forbid", frozen=True)

    headers: dict[str, str] = Field(
        {}, description="NAME=VALUE for a service. Write a secret as ${VARIABLE}."
    )
    body: Annotated[str | None, _as_json(dict | list, "a table, or a JSON object or list")] = Field(
        None, description="The JSON that a service is sent, with slots such as {text} and {name}."
    )
    reply: str | None = Field(
        None, description="Where the response has the reply, as a JMESPath: data.answer."
    )
    tool_calls: str | None = Field(None, description="Where the response has its list of tool calls.")
    start: JsonObject = Field(
        None, description="The request that opens a session: JSON with url, body and session."
    )
    tools: str | None = Field(None, description="For openai:NAME, a JSON file of tools in OpenAI's format.")
    tool_results: JsonObject = Field(None, description="JSON with a fixed reply for each of those tools.")

    @field_validator("tools", mode="before")
    @classmethod
    def _path_or_list_as_text(cls, value: Any) -> Any:
        return (
            json.dumps(value) if isinstance(value, list) else str(value) if isinstance(value, Path) else value
        )


class ModelOptions(LocalOptions, ChatOptions, ApplicationOptions):
    def cost(self, prompt_tokens: int, reply_tokens: int) -> float | None:
        if self.input_price is None and self.output_price is None:
            return None
        return (prompt_tokens * (self.input_price or 0) + reply_tokens * (self.output_price or 0)) / 1e6


REACHING = {"device", "trust_remote_code", "base_url", "api_key_env", "concurrency", "timeout", "retries"}
"""How to reach and run a model. A judge or a generator takes these from the subject, unless it has its own."""


def without_secrets(options: Mapping[str, Any]) -> dict[str, Any]:
    """An address can carry a key, before its host or in its query, and so can a service's requests."""
    shown = dict(options)
    if address := options.get("base_url"):
        shown["base_url"] = re.sub(r"(?<=//)[^/]*@|[?#].*", "", address)
    if headers := options.get("headers"):
        shown["headers"] = hidden(headers)
    for name in ("body", "start"):
        # A plug-in's own option may have the same name, and hold anything.
        with suppress(KeyError, TypeError, ValueError):
            if (stated := json.loads(options[name])) != hidden(stated):
                shown[name] = json.dumps(hidden(stated))
    return shown


def _checked(settings: dict[str, Any]) -> dict[str, Any]:
    settings = {name.replace("-", "_"): value for name, value in settings.items()}
    try:
        return ModelOptions(**settings).model_dump(include=set(settings))
    except ValidationError as error:
        raise ValueError(": ".join(first_fault(error))) from None


RoleSettings = Annotated[dict[str, Any], AfterValidator(_checked), PlainSerializer(without_secrets)]
"""The model options of a judge or a generator."""
