"""Threads for calls that may never return."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any

Inbox = SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None]


class Threads:
    """The standard pool waits for its threads when the program ends, so one call that hangs would hang it."""

    def __init__(self) -> None:
        self._idle: list[Inbox] = []
        self._all: list[Inbox] = []

    def start(self, call: Callable[[], Any]) -> Future[Any]:
        if self._idle:
            inbox = self._idle.pop()
        else:
            self._all.append(inbox := SimpleQueue())
            threading.Thread(target=self._work, args=(inbox,), name="evenhand-function", daemon=True).start()
        future: Future[Any] = Future()
        inbox.put((future, call))
        return future

    def close(self) -> None:
        for inbox in self._all:
            inbox.put(None)

    def _work(self, inbox: Inbox) -> None:
        for future, call in iter(inbox.get, None):
            finish: Callable[[Any], None]
            try:
                finish, outcome = future.set_result, call()
            except BaseException as error:
                finish, outcome = future.set_exception, error
            # Idle first, so that the next call finds this thread and starts no other.
            self._idle.append(inbox)
            finish(outcome)
