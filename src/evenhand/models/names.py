"""Turn what the user calls a model into the back end that reaches it."""

import os
from typing import Any

from evenhand.entry_points import BACK_ENDS, installed, load
from evenhand.errors import InputError
from evenhand.models.credentials import is_service
from evenhand.models.functions import FunctionModel, is_function
from evenhand.models.options import ApplicationOptions, LocalOptions, ModelOptions
from evenhand.models.outside import OutsideModel
from evenhand.models.protocol import Model
from evenhand.phrases import flag

OF_THE_MODEL = (
    "system_prompt",
    "max_tokens",
    "model_version",
    "revision",
    "dtype",
    "labels",
    "load_in_4bit",
    "logprobs",
    "extra",
    "start_token",
    *ApplicationOptions.model_fields,
)
"""The options that say what is tested. The others also serve a judge or a generator."""


def open_model(model: Any, options: ModelOptions, tokenizer: Any = None) -> Model:
    """`model` is a name, a function, a loaded transformers model, or anything that follows the `Model` protocol."""
    if hasattr(model, "answer") and hasattr(model, "identity"):
        if given := [name for name in OF_THE_MODEL if name in options.model_dump(exclude_defaults=True)]:
            raise InputError(
                f"{model.name} is used as it is, so {given[0]} would never reach it. Set that in the object."
            )
        return OutsideModel(model)
    _require_suited(model, options)
    if tokenizer is None and is_function(model):
        return _function(model, options)
    if isinstance(model, os.PathLike):
        model = os.fspath(model)
    if isinstance(model, str):
        if tokenizer is not None:
            raise InputError(
                "A named model brings its own tokenizer. Pass tokenizer only with a loaded model."
            )
        if is_service(model):
            return _service(model, options)
        scheme, _, name = model.partition(":")
        if name and scheme in ("openai", "replicate"):
            return _endpoint(scheme, name, options)
        if name and (entry := installed(BACK_ENDS).get(scheme)):
            return OutsideModel(load(entry)(name, options))
        if scheme == "completions" and name:
            return _endpoint(scheme, name, options)
        if scheme == "python" and name:
            return _function(name, options)
    from evenhand.models.local.model import LocalModel

    return LocalModel(model, tokenizer, options)


def _require_suited(model: Any, options: ModelOptions) -> None:
    """The settings of an application, which no other kind of system may silently go without."""
    scheme = model.partition(":")[0] if isinstance(model, str) else None
    reads_paths = is_service(model) or scheme == "python" or is_function(model)
    for names, is_suited, whom in (
        (("headers", "body", "start"), is_service(model), "a service, which is named by its http:// address"),
        (("reply", "tool_calls"), reads_paths, "a service or a function"),
        (("tools", "tool_results"), scheme == "openai", "a model that is named as openai:NAME"),
    ):
        if not is_suited and (given := next((name for name in names if getattr(options, name)), None)):
            raise InputError(f"{flag(given)} is only for {whom}. Leave it out.")


def _service(url: str, options: ModelOptions) -> Model:
    from evenhand.models.served.service import ServiceModel

    given = options.model_dump(
        exclude_defaults=True, exclude={"model_version", *ApplicationOptions.model_fields}
    )
    if idle := [name for name in (*OF_THE_MODEL, "base_url", "api_key_env") if name in given]:
        raise InputError(
            f"{flag(idle[0])} would never reach a service. Put what it needs in --body or --headers. "
            "For a server that speaks OpenAI's protocol, write openai:NAME with --base-url."
        )
    return ServiceModel(url, options)


def _function(function: Any, options: ModelOptions) -> Model:
    given = options.model_dump(exclude_defaults=True)
    if idle := [
        name
        for name in OF_THE_MODEL
        if name in given and name not in ("model_version", "reply", "tool_calls")
    ]:
        raise InputError(
            f"A function gets the text alone, so {flag(idle[0])} would never reach it. Leave it out."
        )
    return FunctionModel(function, options)


def _endpoint(scheme: str, name: str, options: ModelOptions) -> Model:
    for option, field in LocalOptions.model_fields.items():
        if getattr(options, option) != field.default:
            raise InputError(f"{flag(option)} is for local models, not {scheme}:{name}.")
    if scheme == "completions":
        from evenhand.models.served.completions import CompletionsModel

        return CompletionsModel(name, options)
    if scheme == "openai":
        from evenhand.models.served.openai import OpenAIModel

        return OpenAIModel(name, options)
    from evenhand.models.served.replicate import ReplicateModel

    return ReplicateModel(name, options)
