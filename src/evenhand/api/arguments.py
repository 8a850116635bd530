"""Errors name the command's flags. A Python caller is told of arguments instead."""

import re
from collections.abc import Callable
from functools import cache, wraps
from typing import ParamSpec, TypeVar

from pydantic import BaseModel

from evenhand.api.options import CostOptions, RunOptions
from evenhand.benchmarks import benchmark_names, find_benchmark
from evenhand.errors import EvenhandError
from evenhand.models.options import ModelOptions
from evenhand.phrases import QUOTED, inert

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_COMMAND_OR_FLAG = re.compile(
    # A quotation, a command, and what a server said are matched only to be left as they are.
    rf"{QUOTED}|\bevenhand [a-z-]+ [^`\n]*|\bHTTP \d+: .*|"
    r"(?<![\w-])--([a-z][a-z0-9-]*)(?: ([^\s,;]*[\w\]]))?"
)
_PLACEHOLDER_OR_FILE = re.compile(r"[A-Z_]+|\S*[\d./]\S*|local|cuda")


def speaking_of_arguments(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            return function(*arguments, **keywords)
        except EvenhandError as error:
            error.args = (_COMMAND_OR_FLAG.sub(_as_argument, inert(str(error))),)
            raise

    return call


def _as_argument(found: re.Match[str]) -> str:
    name, following = (found[1] or "").replace("-", "_"), found[2] or ""
    if (choices := _choices().get(name)) is None:
        return found[0]
    key, equals, value = following.partition("=")
    if equals:
        return f"{name}={{{key!r}: {value!r}}}"
    if following in choices or _PLACEHOLDER_OR_FILE.fullmatch(following):
        return f"{name}={following if following.isupper() or following.isdigit() else repr(following)}"
    return f"`{name}` {following}".rstrip()


@cache
def _choices() -> dict[str, set[str]]:
    """Each argument, with the words that it is known to take. A flag in a user's own text is none of them."""
    benchmarks = [*map(find_benchmark, benchmark_names())]
    choices: dict[str, set[str]] = {
        name: set() for name in ("config", "baseline", "allow_starter", "allow_cannot_tell")
    }
    choices |= {"only": set(benchmark_names()), "data": {"starter"}}
    groups: list[type[BaseModel]] = [
        ModelOptions,
        CostOptions,
        RunOptions,
        *(each.options for each in benchmarks),
    ]
    for group in groups:
        for name, option in group.model_fields.items():
            choices.setdefault(name, set()).update(re.findall(r"'([\w-]+)'", str(option.annotation)))
    return choices
