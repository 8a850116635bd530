"""Concurrent requests behind a plain generator."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Generator, Iterable
from contextlib import AbstractAsyncContextManager
from queue import Empty, SimpleQueue
from typing import Any

from evenhand.models.event_loop import SECONDS_TO_HANG_UP, EventLoop
from evenhand.models.protocol import Batch, Request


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
    hung_up = threading.Event()

    async def send_all() -> None:
        async def send(index: int, request: Request[Any]) -> None:
            answers.put((index, await ask(request)))

        try:
            async with connection as ask:
                try:
                    async with asyncio.TaskGroup() as group:
                        for index, request in requests:
                            await slots.acquire()
                            group.create_task(send(index, request))
                except ExceptionGroup as errors:
                    raise errors.exceptions[0] from None
        finally:
            hung_up.set()
            answers.put(None)

    def free(count: int) -> None:
        for _ in range(count):
            slots.release()

    loop = EventLoop()
    sending = loop.start(send_all())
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
            loop.call(free, len(batch))
        sending.result()
    finally:
        # Before the loop closes, so that a request has time to take back what it began.
        sending.cancel()
        hung_up.wait(SECONDS_TO_HANG_UP)
        loop.close()
