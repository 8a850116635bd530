"""A Python function as the system under test. It gets a text, a record or the messages so far."""

import asyncio
import inspect
import json
import math
import sys
import time
import traceback
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum
from functools import partial
from pathlib import Path
from types import FrameType
from typing import Any, cast
from uuid import uuid4

from pydantic import JsonValue
from pydantic_core import PydanticSerializationError, to_json

from evenhand.errors import InputError
from evenhand.models.environment import environment_secrets
from evenhand.models.event_loop import EventLoop
from evenhand.models.exchanges import Exchange, transcript_of
from evenhand.models.function_loading import file_of, load_function, require_one_argument
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Batches, Capability, Cause, Describe, Description, Request, Unscored
from evenhand.models.replies.responses import ResponseReader, UnreadableError, value_in
from evenhand.models.requests import Chat, Reply
from evenhand.models.served.secrets import Secrets
from evenhand.models.surroundings import Surroundings
from evenhand.models.threads import Threads
from evenhand.phrases import first_line, inert, well_formed, well_formed_json

BACK_END, FILE = "python", "file"
SECONDS_A_BATCH = 1.0


class FunctionModel:
    def __init__(self, function: Callable[[Any], Any] | str, options: ModelOptions) -> None:
        """`function` may be its place: `FILE.py:FUNCTION` or `MODULE:FUNCTION`."""
        self._place, self._folder, self._options = None, Path.cwd(), options
        self._function: Callable[[Any], Any] | None
        if isinstance(function, str):
            self.name, self._place = f"python:{function}", function
            self._function, self._surroundings, file = load_function(function, self._folder)
        else:
            self.name, self._function, file = function_name(function), function, file_of(function)
            self._surroundings = Surroundings()
        require_one_argument(self._function, self.name)
        self.stable = bool(options.model_version)
        version: dict[str, JsonValue]
        if self.stable:
            # Two projects may each have an app.py, a screen and a v1.
            version = {
                "model_version": options.model_version,
                FILE: str(Path(file or self._folder).resolve()),
            }
        else:
            # Nothing shows what a function in memory depends on, so no other run may take its answers.
            modules = self._surroundings.modules
            version = {"code": modules.checksum() if modules else uuid4().hex}
        paths = options.model_dump(include={"reply", "tool_calls"}, exclude_defaults=True)
        self.identity: Mapping[str, JsonValue] = {"back_end": BACK_END, "name": self.name, **version, **paths}
        self._reader = ResponseReader(options.reply, options.tool_calls)
        self._loop: EventLoop | None = None
        """One for the whole run, since the function's client may be tied to it."""
        self._threads: Threads | None = None
        self._secrets: Secrets | None = None
        self._has_failed = False

    def __getstate__(self) -> dict[str, Any]:
        """A worker loads the file for itself."""
        return vars(self) | {
            "_loop": None,
            "_threads": None,
            "_secrets": None,
            "_surroundings": Surroundings(),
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
            self._function, self._surroundings, _ = load_function(str(self._place), self._folder)
        while waiting:
            batch: list[tuple[int, Any]] = []
            try:
                with self._surroundings.entered():
                    self._call_some(waiting, batch)
            except KeyboardInterrupt:
                yield batch.copy()
                raise
            yield batch

    def close(self) -> None:
        if self._loop:
            self._loop.close()
        if self._threads:
            self._threads.close()
        self._loop = self._threads = None

    def _call_some(self, waiting: deque[tuple[int, Chat | Exchange]], batch: list[tuple[int, Any]]) -> None:
        end_of_batch, self._secrets = time.monotonic() + SECONDS_A_BATCH, None
        calls: dict[Future[Any], _Call] = {}
        while calls or (waiting and time.monotonic() < end_of_batch):
            if waiting and time.monotonic() < end_of_batch and len(calls) < self._room(calls.values()):
                call = _Call(*waiting.popleft())
                calls[self._start(call)] = call
                continue
            # On Windows, Ctrl-C cannot end a wait without a limit.
            soonest = min(0.2, *(each.deadline - time.monotonic() for each in calls.values()))
            wait(calls, max(0, soonest), FIRST_COMPLETED)
            for future, call in [each for each in calls.items() if each[0].done() or each[1].is_overdue()]:
                del calls[future]
                if isinstance(outcome := self._outcome(future, call), Future):
                    calls[outcome] = call
                else:
                    batch.append((call.index, outcome))

    def _room(self, calls: Iterable["_Call"]) -> int:
        """A plain function need not be safe in threads, so it is called alone unless the user says so."""
        is_async = all(each.is_awaited for each in calls)
        return self._options.concurrency if is_async or "concurrency" in self._options.model_fields_set else 1

    def _start(self, call: "_Call") -> Future[Any]:
        begin = partial(self._call_until_awaitable, call.request, call.values)
        asked = self._options.model_fields_set
        if "timeout" in asked or ("concurrency" in asked and self._options.concurrency > 1):
            self._threads = self._threads or Threads()
            call.deadline = self._deadline(call.request.sendings)
            return self._threads.start(begin)
        # In the user's own thread, to which a database connection or a signal handler may be tied.
        future: Future[Any] = Future()
        try:
            future.set_result(begin())
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            future.set_exception(error)
        return future

    def _deadline(self, turns: int) -> float:
        given = "timeout" in self._options.model_fields_set
        return time.monotonic() + turns * self._options.timeout if given else math.inf

    def _outcome(self, future: Future[Any], call: "_Call") -> Reply | Unscored | Future[Any]:
        """A further future where the function turns out to be async."""
        if not future.done():
            if call.is_awaited:
                self._loop = None  # It blocks the loop, which would else have ended it.
            return self._too_slow()
        try:
            result = future.result()
            if call.is_awaited:
                return cast(Reply | Unscored, result)
            if result is None:
                return self._answer_in(call.request, call.values)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return self._failure(error)
        self._loop = self._loop or EventLoop()
        call.is_awaited = True
        call.deadline = self._deadline(call.request.sendings * (self._options.concurrency + 1))
        return self._loop.start(self._await_the_rest(call.request, call.values, result))

    def _too_slow(self) -> Unscored:
        return Unscored(
            Cause.FAILED, f"It gave no answer within {self._options.timeout:g} s (see --timeout)."
        )

    def _call_until_awaitable(self, request: Chat | Exchange, values: list[Any]) -> Awaitable[Any] | None:
        """Adds what each turn returns to `values`."""
        assert self._function is not None
        while len(values) < request.sendings:
            if isinstance(request, Chat):
                value = self._function("\n\n".join(filter(None, (request.instruction, *request.turns))))
            else:
                value = self._function(request.argument([self._reader.read(each)[0] for each in values]))
            if inspect.isawaitable(value):
                return value
            values.append(self._kept(request, value))
        return None

    async def _await_the_rest(
        self, request: Chat | Exchange, values: list[Any], awaited: Awaitable[Any] | None
    ) -> Reply | Unscored:
        while awaited is not None:
            try:
                async with asyncio.timeout(self._options.timeout) as limit:
                    values.append(self._kept(request, await awaited))
            except TimeoutError:
                if limit.expired():
                    return self._too_slow()
                raise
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
        secrets = environment_secrets()
        if not self._has_failed:
            self._has_failed = True
            # The frames of our own that come before the function's are left out.
            frames = error.__traceback__
            while frames and frames.tb_next and not _is_the_users(frames.tb_frame):
                frames = frames.tb_next
            shown = "".join(traceback.format_exception(type(error), error, frames))
            print(f"{self.name} raised an error, which costs that input alone. The first:", file=sys.stderr)
            print(inert(secrets.without_any(shown)), end="", file=sys.stderr)
        return Unscored(Cause.FAILED, f"{type(error).__name__}: {secrets.redacted(first_line(error))}")

    def _kept(self, request: Chat | Exchange, value: Any) -> JsonValue:
        """A copy, since the function may go on changing what it returned."""
        # Read only now, since the function may itself have loaded them into the environment.
        secrets = self._secrets = self._secrets or environment_secrets()
        text = secrets.without_keys(_as_text(value))
        is_text = isinstance(request, Chat) or isinstance(value, str) or text[:1] not in "{["
        return text if is_text else value_in(text)


@dataclass
class _Call:
    index: int
    request: Chat | Exchange
    values: list[Any] = field(default_factory=list)
    """What each turn has returned."""
    is_awaited: bool = False
    deadline: float = math.inf

    def is_overdue(self) -> bool:
        return time.monotonic() >= self.deadline


def _is_the_users(frame: FrameType) -> bool:
    return not frame.f_globals.get("__name__", "").startswith(("evenhand.", "concurrent.", "asyncio."))


def released_identity(identity: Mapping[str, JsonValue]) -> dict[str, JsonValue] | None:
    """Earlier releases kept a versioned function's answers without its file."""
    if identity.get("back_end") != BACK_END or FILE not in identity:
        return None
    return {key: value for key, value in identity.items() if key != FILE}


def is_function(model: object) -> bool:
    """A transformers model can be called too, and so can a pipeline's."""
    return callable(model) and not hasattr(model, "state_dict") and not isinstance(model, type)


def function_name(function: object) -> str:
    return str(getattr(getattr(function, "func", function), "__name__", type(function).__name__))


def _as_text(value: Any) -> str:
    if isinstance(value, Enum):
        value = value.value
    if value is None or isinstance(value, str):
        return well_formed(value or "")
    if isinstance(value, Decimal):
        return str(value)
    try:
        return to_json(value, fallback=_plain).decode()
    except PydanticSerializationError:  # Half of a surrogate pair, or else a type that `_plain` then refuses.
        return well_formed_json(json.dumps(value, default=_plain))


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(
            f"It returned a {type(value).__name__}. Return text, a number, a bool or a dictionary."
        )
    return value.tolist()
