"""Sort a call's keyword options among those who take them, and write them back as a command."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from evenhand.api.tools import read_tools
from evenhand.data.text import read_text
from evenhand.errors import InputError
from evenhand.models.credentials import hidden
from evenhand.models.options import ModelOptions, without_secrets
from evenhand.phrases import command_of, did_you_mean, first_fault, flag

Group = TypeVar("Group", bound=BaseModel)

# They change how a run is carried out, not what it finds.
INCIDENTAL = {
    "device",
    "concurrency",
    "timeout",
    "retries",
    "input_price",
    "output_price",
    "trust_remote_code",
    "api_key_env",
}
NEVER_ASSUMED = ("concurrency", "timeout")
"""A plain function gets these only where they are given, so even their default values are passed on."""


class RayOptions(BaseModel):
    """Scaling out"""

    model_config = ConfigDict(extra="forbid", frozen=True)

    ray: str | None = Field(None, description="Compute on Ray: `local`, or the head node's HOST:PORT.")
    workers: int | None = Field(None, ge=1, description="Default: one for each GPU, or else for each node.")

    @model_validator(mode="after")
    def _workers_need_ray(self) -> Self:
        if self.workers and not self.ray:
            raise ValueError("--workers needs --ray local or --ray ADDRESS")
        return self


class CostOptions(BaseModel):
    """Cost"""

    model_config = ConfigDict(extra="forbid", frozen=True)

    stop_early: bool = Field(False, description="Stop each benchmark as soon as its verdict is settled.")
    budget: int | None = Field(
        None, ge=1, description="Send at most this many requests, to the benchmarks that are not yet settled."
    )

    @property
    def may_stop(self) -> bool:
        return self.stop_early or bool(self.budget)


class RunOptions(RayOptions):
    """Output"""

    out: Path | None = Field(
        None, description="The run folder. The command's default is under evenhand-runs/."
    )
    name: str | None = Field(None, description="The model's name in reports. Default: as it was given.")
    overwrite: bool = Field(False, description="Write into an --out that holds something else.")
    no_cache: bool = Field(False, description="Neither read nor keep answers.")
    no_text: bool = Field(
        False, description="Keep the inputs and replies out of the run folder and its page."
    )
    resume: bool = Field(
        False, description="Go on with an interrupted run of a function that has not changed since."
    )
    quiet: bool = Field(False, description="Show no plan and no progress.")

    @field_validator("out")
    @classmethod
    def _from_home(cls, out: Path | None) -> Path | None:
        return out and out.expanduser()


def reject_unknown(given: Mapping[str, Any], groups: Sequence[type[BaseModel]]) -> None:
    known = [name for group in groups for name in group.model_fields]
    for name in given.keys() - set(known):
        remedy = did_you_mean(name, known) or f"The options are {', '.join(known)}."
        raise InputError(f"There is no option {name} here. {remedy}")


def take(group: type[Group], given: Mapping[str, Any]) -> Group:
    try:
        return group(**{name: value for name, value in given.items() if name in group.model_fields})
    except ValidationError as error:
        first = error.errors()[0]
        _, cause = first_fault(error)
        if not first["loc"]:
            raise InputError(f"{cause}.") from None
        name = str(first["loc"][0])
        if len(first["loc"]) > 1 and isinstance(given.get(name), dict):
            raise InputError(_within_a_table(name, error)) from None
        if first["type"] == "string_pattern_mismatch":
            cause = f"Give {group.model_fields[name].description}".rstrip(".")
        raise InputError(f"{flag(name)} cannot be {hidden(first['input'])!r}. {cause}.") from None


def _within_a_table(name: str, error: ValidationError) -> str:
    """Where a value may be of several types, the deepest fault is of the one that was meant."""
    fault = max(error.errors(), key=lambda each: len(each["loc"]))
    place = f"{flag(name)}, under {fault['loc'][1]}"
    if fault["type"] == "extra_forbidden":
        return f"{place}: there is no key {fault['loc'][-1]}."
    if fault["type"] == "value_error":
        return f"{place}: {fault['msg'].removeprefix('Value error, ')}."
    return f"{place}: {fault['input']!r} cannot be used. {fault['msg']}."


def model_options_from(given: Mapping[str, Any]) -> ModelOptions:
    """With the files of the system prompt and the tools read, so that the run is known by what they hold."""
    options = take(ModelOptions, given)
    if options.tools is not None or options.tool_results is not None:
        given = {**given, "tools": read_tools(options.tools, options.tool_results)}
        options = take(ModelOptions, given)
    typed = options.system_prompt or ""
    if options.system_prompt_file is None:
        if re.fullmatch(r"@\S+", typed) or os.path.isfile(typed.removeprefix("@")):  # noqa: PTH113
            raise InputError(
                f"--system-prompt takes the prompt itself, and {typed} looks like a file. "
                f"Write --system-prompt-file {typed.removeprefix('@')}."
            )
        return options
    if options.system_prompt is not None:
        raise InputError("Give --system-prompt or --system-prompt-file, and not both.")
    if not (prompt := read_text(Path(options.system_prompt_file).expanduser()).strip()):
        raise InputError(f"{options.system_prompt_file} is empty. Write the system prompt in it.")
    return take(ModelOptions, {**given, "system_prompt": prompt, "system_prompt_file": None})


def changed(*groups: BaseModel) -> dict[str, Any]:
    """The options that are not at their defaults, so that a new option changes no old command."""
    given = {
        name: value
        for each in groups
        for name, value in each.model_dump(mode="json", exclude_defaults=True).items()
    }
    for each in groups:
        given |= each.model_dump(include={*NEVER_ASSUMED}, exclude_unset=True)
    return without_secrets(given)


def command_line(words: Sequence[str], options: Mapping[str, Any]) -> str:
    parts = ["evenhand", *words]
    for name, value in options.items():
        if isinstance(value, bool):
            parts.append(flag(name))
            continue
        if isinstance(value, dict):
            value = [
                f"{key}={json.dumps(entry) if 'extra' in (name, key) or isinstance(entry, dict) else entry}"
                for key, entry in value.items()
            ]
        for each in value if isinstance(value, list) else [value]:
            parts += [flag(name), str(each)]
    return command_of(parts)
