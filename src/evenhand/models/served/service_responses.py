"""What a service's response holds: a failure, one value, or a stream of events."""

import re

from pydantic import JsonValue

from evenhand.models.exchanges import Said
from evenhand.models.replies.responses import ResponseReader, value_in
from evenhand.models.served.failures import Failure, Kind, failure_within, http_failure
from evenhand.models.served.transport import Received

EVENTS = "text/event-stream"
STREAMS = (EVENTS, "application/x-ndjson", "application/jsonl")
# By its text, since Flask and Express call any plain string text/html.
_WEB_PAGE = re.compile(r"\s*(?:<!--.*?-->\s*)?<(?:!doctype html|html|head|body)\b", re.IGNORECASE | re.DOTALL)
_MARKUP = re.compile(r"<(script|style)\b.*?</\1>|<[^>]*>", re.IGNORECASE | re.DOTALL)
_ABOUT_AN_ERROR = {"error", "code", "status", "message", "detail", "ok", "success", "request_id"}


def require_success(response: Received) -> None:
    text = response.text
    if is_page := bool(_WEB_PAGE.match(text[:2000])):
        text = f"a web page, which says: {_MARKUP.sub(' ', text[:20_000])}"
    if 300 <= response.status < 400:
        cause = f"HTTP {response.status}, a redirect to {response.headers.get('Location', 'no address')}"
        raise Failure(Kind.FINAL, cause, remedy="Redirects are not followed. Give the service's own address.")
    if response.status >= 400:
        raise http_failure(response.status, response.headers, text)
    if is_page:
        raise Failure(Kind.PASSING, f"the response is {text}")
    if "\0" in text[:2000]:
        raise Failure(Kind.REJECTED, f"the response is not text ({response.content_type})")


def said_in(response: Received, reader: ResponseReader) -> tuple[Said, JsonValue]:
    if response.content_type in STREAMS:
        events = (
            _events(response.text)
            if response.content_type == EVENTS
            else [*filter(str.strip, response.text.split("\n"))]
        )
        if not events:
            raise Failure(Kind.PASSING, "the stream ended with no event")
        for event in events:
            _require_no_error(event)
        return reader.read_stream(events)
    _require_no_error(response.text)
    value = value_in(response.text)
    if (
        value is response.text
        and response.content_type.endswith("json")
        and value.lstrip().startswith(("{", "["))
    ):
        raise Failure(Kind.PASSING, f"the response is broken JSON: {response.text}")
    return reader.read(value)


def _require_no_error(text: str) -> None:
    """An `error` beside a decision may be the application's reason for it, so only one that stands alone counts."""
    if '"error"' in text and isinstance(value := value_in(text), dict):
        rest = {key for key, entry in value.items() if entry is not None}
        if rest <= _ABOUT_AN_ERROR and (failure := failure_within(text)):
            raise failure


def _events(text: str) -> list[str]:
    """The data of each server-sent event, as the HTML standard defines it."""
    events = []
    for block in re.sub(r"\r\n?", "\n", text).split("\n\n"):
        fields = [
            (name, value.removeprefix(" "))
            for name, _, value in (line.partition(":") for line in block.split("\n"))
        ]
        lines = [value for name, value in fields if name == "data"]
        if ("event", "error") in fields:
            raise Failure(Kind.PASSING, f"the stream ended in an error: {' '.join(lines)}")
        if lines and lines != ["[DONE]"] and ("event", "ping") not in fields:
            events.append("\n".join(lines))
    return events
