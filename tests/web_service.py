"""Run an ASGI application, such as the example bot, on loopback in this process."""

import runpy
import socket
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import uvicorn

EXAMPLE = Path(__file__).parents[1] / "examples" / "support_bot"


def support_bot(**settings):
    return runpy.run_path(str(EXAMPLE / "app.py"))["create_app"](**settings)


@contextmanager
def running(app, **settings):
    """Gives its address."""
    server = uvicorn.Server(
        uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=1, **settings)
    )
    with socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listening:
        listening.bind(("127.0.0.1", 0))
        thread = threading.Thread(target=server.run, args=([listening],), daemon=True)
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.005)
        try:
            yield f"http://127.0.0.1:{listening.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
