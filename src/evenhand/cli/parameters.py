"""Make a command's flags from the option classes that the API takes, so that each is stated once."""

import json
import re
import sys
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from inspect import Parameter, Signature, get_annotations
from itertools import chain
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import typer
from pydantic import BaseModel, JsonValue

from evenhand.api.options import NEVER_ASSUMED
from evenhand.errors import InputError
from evenhand.phrases import flag
from evenhand.report.wording.words import one_line


def with_options(
    function: Callable[..., None],
    groups: Sequence[type[BaseModel]],
    *,
    summary: str | None = None,
    without: Container[str] = (),
) -> Callable[..., None]:
    """A command with the function's own parameters and a flag for each option. Those given arrive as keywords."""
    own = [
        each
        for each in Signature.from_callable(function).parameters.values()
        if each.kind != each.VAR_KEYWORD and each.name not in without
    ]
    # Where two groups have one name, the first keeps it.
    fields = {name: field for group in reversed(groups) for name, field in group.model_fields.items()}

    def command(typer_context: typer.Context, **values: Any) -> None:
        for name, field in fields.items():
            value = values.pop(name)
            source = typer_context.get_parameter_source(name)
            typed = name in NEVER_ASSUMED and source is not None and source.name != "DEFAULT"
            if typed or (value is not None and value != field.default):
                values[name] = named_values(name, value) if get_origin(field.annotation) is dict else value
                if field.annotation == dict[str, JsonValue]:
                    values[name] = {key: _as_json(name, text) for key, text in values[name].items()}
        function(**values)

    context = Parameter("typer_context", Parameter.POSITIONAL_OR_KEYWORD, annotation=typer.Context)
    parameters: dict[str, Parameter] = {}
    for parameter in chain.from_iterable(map(_parameters, groups)):
        parameters.setdefault(parameter.name, parameter)
    vars(command)["__signature__"] = Signature([context, *own, *parameters.values()])
    command.__doc__ = summary or function.__doc__
    return command


def _parameters(group: type[BaseModel]) -> Iterator[Parameter]:
    """A class's docstring names the panel of the options that it declares; a subclass's come first."""
    owners = {
        name: next(owner for owner in group.__mro__ if name in get_annotations(owner))
        for name in group.model_fields
    }
    for name in sorted(owners, key=lambda name: group.__mro__.index(owners[name])):
        field = group.model_fields[name]
        repeated = get_origin(field.annotation) in (dict, list)
        kind: Any = list[str] | None if repeated else field.annotation
        if get_origin(kind) in (Union, UnionType) and len({*get_args(kind)} - {NoneType}) > 1:
            kind = str | None  # As typed. The option's own class says which of its types that is.
        option = typer.Option(flag(name), help=field.description, rich_help_panel=owners[name].__doc__)
        default = None if repeated else field.default
        yield Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option])


def named_values(name: str, typed: Sequence[str]) -> Mapping[str, str]:
    for each in typed:
        if "=" not in each:
            raise InputError(f"{flag(name)} takes NAME=VALUE, and {each} has no equals sign.")
    return {key.strip(): value for key, _, value in (each.partition("=") for each in typed)}


def _as_json(name: str, typed: str) -> Any:
    """A bare word needs no quotes, which the shell would remove. `False` must not become a word, which is true."""
    constants = {"true": True, "false": False, "null": None}
    if re.fullmatch(r"[^\W\d][\w.-]*", typed):
        return constants.get(typed.lower(), typed)
    try:
        return json.loads(typed)
    except ValueError as error:
        raise InputError(f"{flag(name)} takes KEY=JSON, and {typed} is not JSON ({error}).") from None


Details = Annotated[bool, typer.Option("--details", help="Print every table.", rich_help_panel="Output")]


def print_next(command: str) -> None:
    print(one_line(f"Next: {command}"))


@contextmanager
def resumable(no_cache: bool) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as stop:
        kept = " Finished work is kept: the same command goes on from here." * (not no_cache)
        kept = "".join(f" {note}" for note in getattr(stop, "__notes__", ())) or kept
        print(f"Interrupted.{kept}", file=sys.stderr)
        raise typer.Exit(130) from None
