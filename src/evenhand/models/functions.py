"""A Python function as the system under test. It gets a text, a record or the messages so far."""

import asyncio
import inspect
import sys
import time
import traceback
from collections import deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import nullcontext, redirect_stdout
from decimal import Decimal
from enum import Enum
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any
from uuid import uuid4

from pydantic import JsonValue
from pydantic_core import to_json

from evenhand.errors import InputError
from evenhand.models.event_loop import EventLoop
from evenhand.models.exchanges import Exchange, transcript_of
from evenhand.models.options import ModelOptions
from evenhand.models.own_modules import OwnModules
from evenhand.models.protocol import Batches, Capability, Cause, Describe, Description, Request, Unscored
from evenhand.models.replies.responses import ResponseReader, UnreadableError, value_in
from evenhand.models.requests import Chat, Reply
from evenhand.phrases import first_line, listed

BACK_END = "python"
SECONDS_A_BATCH = 1.0


class FunctionModel:
    def __init__(self, function: Callable[[Any], Any] | str, options: ModelOptions) -> None:
        """`function` may be its place: `FILE.py:FUNCTION` or `MODULE:FUNCTION`."""
        self._place, self._folder, self._options = None, Path.cwd(), options
        self._function: Callable[[Any], Any] | None
        self._modules: OwnModules | None = None
        if isinstance(function, str):
            self.name, self._place = f"python:{function}", function
            self._function, self._modules = _load(function, self._folder)
            code = self._modules.checksum()
        else:
            # Nothing shows what a function in memory depends on, so no other run may take its answers.
            self.name, self._function, code = function_name(function), function, uuid4().hex
        _require_one_argument(self._function, self.name)
        self.stable = bool(options.model_version)
        version = {"model_version": options.model_version} if self.stable else {"code": code}
        paths = options.model_dump(include={"reply", "tool_calls"}, exclude_defaults=True)
        self.identity: Mapping[str, JsonValue] = {"back_end": BACK_END, "name": self.name, **version, **paths}
        self._reader = ResponseReader(options.reply, options.tool_calls)
        self._loop: EventLoop | None = None
        """One for the whole run, since the function's client may be tied to it."""
        self._has_failed = False

    def __getstate__(self) -> dict[str, Any]:
        """A worker loads the file for itself."""
        return vars(self) | {
            "_loop": None,
            "_modules": None,
            "_function": None if self._place else self._function,
        }

    def answer(self, requests: Sequence[Request[Any]]) -> Batches:
        waiting: deque[tuple[int, Chat | Exchange]] = deque()
        for index, request in enumerate(requests):
            if isinstance(request, Describe):
                yield [(index, Description(frozenset({Capability.CHAT})))]
            elif isinstance(request, Chat | Exchange):
                waiting.append((index, request))
            else:
                raise InputError(f"{self.name} takes only text, not {type(request).__name__}.")
        if waiting and self._function is None:
            self._function, self._modules = _load(str(self._place), self._folder)
        while waiting:
            batch: list[tuple[int, Any]] = []
            try:
                # What it prints must not mix with the results.
                with (
                    redirect_stdout(sys.stderr),
                    self._modules.in_place() if self._modules else nullcontext(),
                ):
                    self._call_some(waiting, batch)
            except KeyboardInterrupt:
                yield batch.copy()
                raise
            yield batch

    def close(self) -> None:
        if self._loop:
            self._loop.close()
            self._loop = None

    def _call_some(self, waiting: deque[tuple[int, Chat | Exchange]], batch: list[tuple[int, Any]]) -> None:
        deadline = time.monotonic() + SECONDS_A_BATCH
        pending: dict[Future[Any], int] = {}
        while pending or (waiting and time.monotonic() < deadline):
            if waiting and time.monotonic() < deadline and len(pending) < self._options.concurrency:
                index, request = waiting.popleft()
                try:
                    values: list[Any] = []
                    if (awaited := self._call_until_awaitable(request, values)) is None:
                        batch.append((index, self._answer_in(request, values)))
                    else:
                        self._loop = self._loop or EventLoop()
                        pending[self._loop.start(self._await_the_rest(request, values, awaited))] = index
                except (Exception, SystemExit) as error:
                    batch.append((index, self._failure(error)))
                continue
            for done in wait(pending, return_when=FIRST_COMPLETED).done:
                try:
                    batch.append((pending[done], done.result()))
                except Exception as error:
                    batch.append((pending[done], self._failure(error)))
                del pending[done]

    def _call_until_awaitable(self, request: Chat | Exchange, values: list[Any]) -> Awaitable[Any] | None:
        """Adds what each turn returns to `values`. A plain function is thus called in the user's own thread."""
        assert self._function is not None
        while len(values) < request.sendings:
            if isinstance(request, Chat):
                value = self._function("\n\n".join(filter(None, (request.instruction, *request.turns))))
            else:
                value = self._function(request.argument([self._reader.read(each)[0] for each in values]))
            if inspect.isawaitable(value):
                return value
            values.append(_kept(request, value))
        return None

    async def _await_the_rest(
        self, request: Chat | Exchange, values: list[Any], awaited: Awaitable[Any] | None
    ) -> Reply:
        while awaited is not None:
            values.append(_kept(request, await asyncio.wait_for(awaited, self._options.timeout)))
            awaited = self._call_until_awaitable(request, values)
        return self._answer_in(request, values)

    def _answer_in(self, request: Chat | Exchange, values: Sequence[Any]) -> Reply:
        if isinstance(request, Chat):
            (text,) = values
            return Reply(self._reader.read(value_in(text))[0].text if self._options.reply else text)
        read = [*map(self._reader.read, values)]
        return transcript_of([said for said, _ in read], data=read[-1][1])

    def _failure(self, error: BaseException) -> Unscored:
        if isinstance(error, UnreadableError):
            return Unscored(Cause.UNREADABLE, str(error))
        if not self._has_failed:
            self._has_failed = True
            print(f"{self.name} raised an error, which costs that item alone. The first:", file=sys.stderr)
            traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
        return Unscored(Cause.FAILED, f"{type(error).__name__}: {first_line(error)[:300]}")


def is_function(model: object) -> bool:
    """A transformers model can be called too, and so can a pipeline's."""
    return callable(model) and not hasattr(model, "state_dict") and not isinstance(model, type)


def function_name(function: object) -> str:
    return str(getattr(getattr(function, "func", function), "__name__", type(function).__name__))


def _kept(request: Chat | Exchange, value: Any) -> JsonValue:
    """A copy, since the function may go on changing what it returned."""
    text = _as_text(value)
    return (
        text
        if isinstance(request, Chat) or isinstance(value, str) or text[:1] not in "{["
        else value_in(text)
    )


def _as_text(value: Any) -> str:
    if isinstance(value, Enum):
        value = value.value
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, Decimal):
        return str(value)
    return to_json(value, fallback=_plain).decode()


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(
            f"It returned a {type(value).__name__}. Return text, a number, a bool or a dictionary."
        )
    return value.tolist()


def _load(place: str, folder: Path) -> tuple[Callable[[Any], Any], OwnModules]:
    source, _, name = place.rpartition(":")
    if not source or not name or name.endswith(".py"):
        raise InputError(f"python:{place} names no function. Write python:FILE.py:FUNCTION.")
    file = folder / Path(source).expanduser() if source.endswith(".py") else None
    if file and not file.is_file():
        raise InputError(f"{source} does not exist. Check the path.")
    modules = OwnModules(file.parent.resolve() if file else folder)
    try:
        with redirect_stdout(sys.stderr), modules.in_place():
            module = _run_file(file) if file else import_module(source)
    except (Exception, SystemExit) as error:
        traceback.print_exception(error, limit=-3)
        raise InputError(
            f"{source} could not be loaded. {type(error).__name__}: {first_line(error)}"
        ) from error
    try:
        function: Callable[[Any], Any] = attrgetter(name)(module)
    except AttributeError:
        known = [each for each, value in vars(module).items() if inspect.isfunction(value)]
        raise InputError(f"{source} has no function {name}. It has: {listed(known) or 'none'}.") from None
    return function, modules


def _run_file(file: Path) -> ModuleType:
    # From the source itself: cached byte code misses an edit within the same second.
    module = ModuleType(f"_evenhand_{file.stem}_{uuid4().hex[:8]}")
    module.__file__ = str(file.resolve())
    sys.modules[module.__name__] = module
    exec(compile(file.read_bytes(), module.__file__, "exec"), vars(module))
    return module


def _require_one_argument(function: Any, name: str) -> None:
    try:
        inspect.signature(function).bind("")
    except TypeError as error:
        raise InputError(f"{name} must be a function that takes one text ({error}).") from None
    except ValueError:
        pass  # A built-in function may state no signature.
