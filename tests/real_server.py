"""A real OpenAI-compatible server on loopback: `transformers serve` with a small chat model."""

import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def serve(model=MODEL):
    program = Path(sys.executable).with_name("transformers")
    return started([program, "serve", model, "--device", "cpu", "--dtype", "float32"])


@contextmanager
def started(command, seconds_to_start=300):
    """Give the base URL of a server that has loaded its model, and stop it afterwards."""
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    command = [*command, "--host", "127.0.0.1", "--port", str(port)]
    with tempfile.TemporaryFile("w+") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            deadline = time.monotonic() + seconds_to_start
            while not _healthy(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{command[0]} did not start:\n{log.read()[-3000:]}")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            # Asked first, so that it stops the process in which it runs the model.
            server.terminate()
            with suppress(subprocess.TimeoutExpired):
                server.wait(20)
            server.kill()


def _healthy(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()
