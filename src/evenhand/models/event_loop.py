"""The event loop on which a user's async functions run."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

Result = TypeVar("Result")
SECONDS_TO_HANG_UP = 1.0


class EventLoop:
    """It has a thread of its own: a notebook's loop is already running, and replies arrive while we work."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, name="evenhand-loop", daemon=True)
        self._thread.start()

    def start(self, coroutine: Coroutine[Any, Any, Result]) -> Future[Result]:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    def close(self) -> None:
        """Cancels whatever still runs."""
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join(SECONDS_TO_HANG_UP)

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            while True:
                # A task that exits takes the loop with it. Its future has the exception, and the rest go on.
                with suppress(SystemExit, KeyboardInterrupt):
                    return runner.get_loop().run_forever()
