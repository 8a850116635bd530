import asyncio
import signal
from contextlib import asynccontextmanager

import pytest

from evenhand.models.served.dispatch import dispatch


def test_ctrl_c_in_the_middle_of_a_request_gives_what_has_arrived_and_cancels_the_rest():
    cancelled = []

    async def ask(request):
        if request == 0:
            return "paid for"
        if request == 2:
            signal.raise_signal(signal.SIGINT)
        try:
            await asyncio.sleep(60)
        except asyncio.CancelledError:
            cancelled.append(request)
            raise

    @asynccontextmanager
    async def connection():
        yield ask

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        answers = dispatch(connection(), enumerate(range(10)), 4)
        assert next(answers) == [(0, "paid for")]
        with pytest.raises(KeyboardInterrupt):
            next(answers)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)
    assert sorted(cancelled) == [1, 2, 3]
