"""Concurrent requests behind a plain generator."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Generator, Iterable
from contextlib import AbstractAsyncContextManager, suppress
from queue import Empty, SimpleQueue
from typing import Any

from evenhand.models.protocol import Batch, Request

_SECONDS_TO_HANG_UP = 1.0


def dispatch(
    connection: AbstractAsyncContextManager[Callable[[Any], Awaitable[Any]]],
    requests: Iterable[tuple[int, Request[Any]]],
    concurrency: int,
) -> Generator[Batch, None, None]:
    """Yield answers as they finish, and those that did finish before raising an error.

    A request keeps its slot until the consumer has taken its answer and come back, so at no moment are more
    than `concurrency` requests sent but not stored.
    """
    answers: SimpleQueue[tuple[int, Any] | None] = SimpleQueue()
    slots = asyncio.Semaphore(concurrency)

    async def send_all() -> None:
        async def send(index: int, request: Request[Any]) -> None:
            answers.put((index, await ask(request)))

        async with connection as ask:
            try:
                async with asyncio.TaskGroup() as group:
                    for index, request in requests:
                        await slots.acquire()
                        group.create_task(send(index, request))
            except ExceptionGroup as errors:
                raise errors.exceptions[0] from None

    def run() -> None:
        try:
            loop.run_until_complete(asyncio.wait([sending]))
            loop.run_until_complete(loop.shutdown_asyncgens())
        finally:
            loop.close()
            answers.put(None)

    def tell(callback: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # The loop has finished already.
            loop.call_soon_threadsafe(callback)

    # Its own thread, since a notebook's loop is already running and replies arrive while the consumer works.
    loop = asyncio.new_event_loop()
    sending = loop.create_task(send_all())
    thread = threading.Thread(target=run, name="evenhand-chat", daemon=True)
    thread.start()
    try:
        finished = False
        while not finished:
            try:
                arrived = [answers.get(timeout=0.2)]  # On Windows, Ctrl-C cannot end a wait without a limit.
            except Empty:
                continue
            arrived += [answers.get() for _ in range(answers.qsize())]
            finished = arrived[-1] is None
            if batch := [answer for answer in arrived if answer is not None]:
                yield batch
            for _ in batch:
                tell(slots.release)
        sending.result()
    finally:
        tell(sending.cancel)
        thread.join(_SECONDS_TO_HANG_UP)
        if sending.done() and not sending.cancelled():
            sending.exception()  # Or asyncio logs an error that the consumer left before meeting.
