"""Concurrent requests behind a plain generator.

The event loop and the consumer take turns on one thread. With a thread each, they would wait for Python's lock at
every system call, which costs a tenth of the request rate against a fast server.
"""

import asyncio
import signal
import threading
from collections.abc import Awaitable, Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractAsyncContextManager, contextmanager
from typing import Any

from evenhand.models.event_loop import SECONDS_TO_HANG_UP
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
    loop, waiting = asyncio.new_event_loop(), (each for each in requests)
    arrived: list[tuple[int, Any]] = []

    async def send_in_turn(ask: Callable[[Any], Awaitable[Any]]) -> None:
        for index, request in waiting:
            answer = await ask(request)
            arrived.append((index, answer))
            # The loop finishes its round and stops, so this goes on only after the consumer's turn.
            loop.stop()
            await asyncio.sleep(0)

    async def send_all() -> None:
        async with connection as ask:
            try:
                async with asyncio.TaskGroup() as group:
                    for _ in range(concurrency):
                        group.create_task(send_in_turn(ask))
            except ExceptionGroup as errors:
                raise errors.exceptions[0] from None

    sending = loop.create_task(send_all())
    sending.add_done_callback(lambda _: loop.stop())
    try:
        while not sending.done():
            _run_until_stopped(loop)
            if arrived:
                yield arrived.copy()
                arrived.clear()
        sending.result()
    except KeyboardInterrupt:
        if arrived:
            yield arrived  # They are paid for.
        raise
    finally:
        waiting.close()  # Cancelling takes a round of the loop, in which a free slot would send again.
        _hang_up(loop, sending)


def _hang_up(loop: asyncio.AbstractEventLoop, sending: asyncio.Task[None]) -> None:
    """A request that is cancelled gets a moment to take back what it began."""
    sending.cancel()
    moment = loop.create_task(asyncio.wait([sending], timeout=SECONDS_TO_HANG_UP))
    moment.add_done_callback(lambda _: loop.stop())
    try:
        while not moment.done():
            _run_until_stopped(loop)
    finally:
        loop.close()


def _run_until_stopped(loop: asyncio.AbstractEventLoop) -> None:
    if not _is_in_a_loop():
        with _ctrl_c_put_off(loop):
            loop.run_forever()
        return
    with ThreadPoolExecutor(1, "evenhand-loop") as thread:
        running = thread.submit(loop.run_forever)
        try:
            while not running.done():
                wait([running], timeout=0.2)  # On Windows, Ctrl-C cannot end a wait without a limit.
        except BaseException:
            loop.call_soon_threadsafe(loop.stop)
            raise
        running.result()


@contextmanager
def _ctrl_c_put_off(loop: asyncio.AbstractEventLoop) -> Iterator[None]:
    """Until the loop has stopped. Raised inside it, the interrupt would break whichever request was running."""
    usual, pressed = signal.getsignal(signal.SIGINT), []
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: pressed.append(loop.call_soon_threadsafe(loop.stop)))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if pressed:
        signal.raise_signal(signal.SIGINT)


def _is_in_a_loop() -> bool:
    """As a notebook's code is. A thread can run only one loop at a time."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
