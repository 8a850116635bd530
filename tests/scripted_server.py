"""A loopback server that speaks OpenAI's and Replicate's protocols and replies as a Python function says.

    with ScriptedServer(lambda body: "A" if "nurse" in prompt_of(body) else error(500)) as server:
        OpenAIModel("any", ModelOptions(base_url=server.openai_url))
        ReplicateModel("any/model", ModelOptions(base_url=server.url))

The script gets each request's JSON body, in that connection's thread. It returns the reply's text, a
`Response` (see `error`, `completion` and `prediction`), `BROKEN_JSON`, `DROP` or `HANG`. An exception in the
script is raised when the `with` block ends.
"""

import json
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Received:
    path: str
    body: dict
    authorization: str | None
    time: float


BROKEN_JSON = Response(b'{"id": "cut", "choices": [{"mess')
DROP = object()
"""Close the connection without a reply."""
HANG = object()
"""Never reply."""


def prompt_of(body):
    """The user's last message, in either protocol."""
    return body["messages"][-1]["content"] if "messages" in body else body["input"]["prompt"]


def error(status, message="Scripted failure.", *, retry_after=None, **fields):
    """An error in both protocols' formats. `fields` are OpenAI's: code, type and param."""
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return Response({"error": {"message": message, **fields}, "detail": message}, status, headers)


def completion(content, finish_reason="stop", *, prompt_tokens=0, **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": len(str(content or "").split())}
    return Response({"object": "chat.completion", "choices": [{"index": 0, **choice}], "usage": usage})


def prediction(text, status="succeeded", *, prompt_tokens=0, error=None):
    pieces = [text[start : start + 3] for start in range(0, len(text), 3)]
    metrics = {"input_token_count": prompt_tokens, "output_token_count": len(text.split())}
    fields = {"status": status, "output": pieces, "metrics": metrics, "error": error}
    return Response({"id": "scripted", "model": "any/model", "version": "1", **fields}, 201)


class ScriptedServer(ThreadingHTTPServer):
    """A word counts as a token. `inputs` is the Replicate model's schema, and `poll` scripts polling."""

    request_queue_size = 1024

    def __init__(self, script, latency=0.0, *, inputs=None, poll=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.latency, self.inputs, self.poll = script, latency, inputs, poll
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.openai_url = f"{self.url}/v1"
        self.requests: list[Received] = []
        self.connections, self.errors = set(), []

    @property
    def prompts(self):
        return [prompt_of(request.body) for request in self.requests if request.body]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()
        if self.errors:
            raise self.errors[0]

    def stop(self):
        """Go away as a dead server does, open connections included."""
        self.shutdown()
        self.server_close()
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections.add(self.connection)
        with suppress(OSError):  # Clients are killed and time out on purpose.
            super().handle()
        self.server.connections.discard(self.connection)

    def do_GET(self):
        if "/predictions/" in self.path:
            self.reply(self.server.poll())
            return
        schema = {"components": {"schemas": {"Input": {"properties": self.server.inputs}}}}
        version = {
            "id": "1",
            "created_at": "2024-01-01T00:00:00Z",
            "cog_version": "1",
            "openapi_schema": schema,
        }
        model = {"url": "", "owner": "any", "name": "model", "visibility": "public", "run_count": 0}
        self.reply(Response(version if "/versions/" in self.path else {**model, "latest_version": version}))

    def do_POST(self):
        arrived, length = time.monotonic(), int(self.headers.get("Content-Length", 0))
        content = self.rfile.read(length)
        if len(content) < length:
            raise ConnectionResetError
        body = json.loads(content or "{}")
        self.server.requests.append(Received(self.path, body, self.headers["Authorization"], arrived))
        if self.path.endswith("/cancel"):
            self.reply(prediction("", "canceled"))
            return
        try:
            outcome = self.server.script(body)
        except Exception as mistake:
            self.server.errors.append(mistake)
            outcome = error(404, f"The script raised {mistake!r}")
        if isinstance(outcome, str):
            form = completion if "messages" in body else prediction
            outcome = form(outcome, prompt_tokens=len(prompt_of(body).split()))
        time.sleep(max(0, arrived + self.server.latency - time.monotonic()))
        self.reply(outcome)

    def reply(self, outcome):
        if outcome is HANG:
            self.rfile.read()  # Until the client hangs up, or the server stops.
        if outcome is HANG or outcome is DROP:
            self.close_connection = True
            return
        content = outcome.body if isinstance(outcome.body, bytes) else json.dumps(outcome.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(content), **outcome.headers}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        self.wfile.write(f"HTTP/1.1 {outcome.status} Scripted\r\n{lines}\r\n".encode() + content)
