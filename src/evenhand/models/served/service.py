"""Any HTTP service as the system under test."""

import asyncio
import json
import random
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from uuid import uuid4

from evenhand.errors import InputError
from evenhand.models.credentials import hidden
from evenhand.models.exchanges import Exchange, Said, ToolCall, Transcript, transcript_of
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Cause, Request, Unscored
from evenhand.models.replies.responses import ResponseReader, UnreadableError, found_at, path_of, value_in
from evenhand.models.requests import Chat, Reply
from evenhand.models.served.endpoint import Endpoint, Send
from evenhand.models.served.failures import Failure, Kind, too_slow
from evenhand.models.served.posts import Post, posts_of, with_texts
from evenhand.models.served.secrets import Secrets
from evenhand.models.served.service_responses import STREAMS, require_success, said_in
from evenhand.models.served.transport import Received, Transport, open_transport, received

BACK_END = "http"
FAILURES_IN_A_ROW = 20
"""So many exchanges, beyond those in flight and with no answer between them, show that the service is down."""
_SHORTEST_SECRET = 6


@dataclass
class Visit:
    """One try at one exchange. Nothing in it outlasts that try."""

    transport: Transport
    values: dict[str, Any]
    cookies: dict[str, str] = field(default_factory=dict)
    sent: tuple[object, Any] = ("", None)
    response: str = ""


class ServiceModel(Endpoint):
    def __init__(self, url: str, options: ModelOptions) -> None:
        self._posts, self._written_out = posts_of(url, options), list[str]()
        stated = [
            {"url": post.url, "headers": dict(post.headers), "body": post.body} for post in self._posts.each
        ]
        message, *start = hidden(stated, self._written_out.append)
        super().__init__(message["url"], Secrets(self._written_out, _SHORTEST_SECRET), options)
        self.identity = {
            "back_end": BACK_END,
            "name": self.name,
            "address": self.name,
            "headers": message["headers"],
            "body": message["body"],
            "start": {**start[0], "session": self._posts.session} if start else None,
            **options.model_dump(include={"reply", "tool_calls", "model_version"}),
        }
        self._reader = ResponseReader(options.reply, options.tool_calls)
        self._session_at = path_of("start", self._posts.session) if self._posts.session else None
        self._slots = self._posts.slots()
        self._sessions: set[str] = set()
        self._seconds_a_try = None  # Each turn has its own limit.
        self._failed_in_a_row = 0

    @asynccontextmanager
    async def _connect(self) -> AsyncIterator[Send]:
        variables = self._posts.variables()
        self._secrets = Secrets([*self._written_out, *variables.values()], _SHORTEST_SECRET)
        async with open_transport(follows_redirects=False) as transport:
            yield partial(self._visit, transport, variables)

    def _put_in_order(self, asked: list[tuple[int, Request[Any]]]) -> None:
        """At random: no group then always meets the service first, and failures in a row mean an outage."""
        random.Random().shuffle(asked)

    async def _answer(self, ask: Send, request: Request[Any]) -> Any:
        if not isinstance(request, Chat):
            return await ask(request)
        answer = await ask(Exchange("\n\n".join(filter(None, (request.instruction, *request.turns)))))
        return answer if isinstance(answer, Unscored) else Reply(answer.text)

    async def _visit(
        self, transport: Transport, variables: Mapping[str, str], exchange: Exchange
    ) -> Transcript | Unscored:
        visit = Visit(transport, {**self._values(exchange), **variables})
        try:
            answer: Transcript | Unscored = await self._converse(visit, exchange)
        except UnreadableError as error:
            shown = f"{self._request_in(visit)}\nResponse: {self._secrets.redacted(visit.response)}"
            answer = Unscored(Cause.UNREADABLE, f"{self._secrets.redacted(str(error))}\n{shown}")
        except Failure as failure:
            if failure.status == 404 and self._posts.start and self._answered:
                failure.kind = Kind.PASSING  # The session has expired, or the service was restarted.
            failure.sent = self._request_in(visit)
            if (unscored := failure.unscored()) is None:
                raise
            answer = Unscored(unscored.cause, self._secrets.redacted(unscored.reason))
        self._failed_in_a_row = 0
        return answer

    async def _converse(self, visit: Visit, exchange: Exchange) -> Transcript:
        if self._posts.start:
            self._begin(visit, await self._post(visit, self._posts.start))
        replies: list[Said] = []
        for message in exchange.messages:
            if replies and not (
                {"session", "messages"} & self._slots or visit.cookies or self._posts.message.body is None
            ):
                raise Failure(
                    Kind.FINAL,
                    "nothing links a conversation's turns",
                    remedy="Put {session} or {messages} in the request.",
                )
            visit.values |= {"text": message, "messages": exchange.history(replies)}
            response = await self._post(visit, self._posts.message, _usual_body(exchange, visit.values))
            said, data = said_in(response, self._reader)
            replies.append(said)
        clean = self._secrets.without_keys
        replies = [
            Said(
                clean(said.text),
                tuple(
                    ToolCall(clean(call.name), with_texts(call.arguments, clean)) for call in said.tool_calls
                ),
            )
            for said in replies
        ]
        return transcript_of(replies, data=with_texts(data, clean))

    def _values(self, exchange: Exchange) -> dict[str, Any]:
        values: dict[str, Any] = dict(exchange.slots)
        if exchange.record is not None:
            record = json.loads(exchange.record)
            values |= {**record, "record": record}
        values |= {"session": str(uuid4()), "text": exchange.messages[0], "messages": exchange.history([])}
        if lacking := min(self._slots - values.keys(), default=None):
            remedy = "Pass --record." if lacking == "record" else "Only a counterfactual test fills it."
            raise InputError(
                f"The service's request has the slot {{{lacking}}}, which has no value. {remedy}"
            )
        of_the_input = {"text", "messages", "record", *values.get("record", ())}
        if self._posts.message.body is not None and not of_the_input & self._slots:
            raise InputError(
                "The service would never get the input. Put {text}, {messages} or {record} in its body."
            )
        return values

    def _begin(self, visit: Visit, response: Received) -> None:
        if self._session_at is None:
            return
        session = found_at(self._session_at, value_in(response.text))
        if not isinstance(session, str | int) or session == "":
            raise UnreadableError(
                f'session = "{self._session_at.expression}" matches no id in the response to start.'
            )
        if str(session) in self._sessions:
            remedy = "Each conversation needs its own, or what one said would sway the next. Check start."
            raise Failure(Kind.FINAL, "it gave two conversations the same session", remedy=remedy)
        self._sessions.add(str(session))
        visit.values["session"] = session

    async def _post(self, visit: Visit, post: Post, usual_body: Any = None) -> Received:
        url, headers, body = post.filled(visit.values)
        visit.sent = url, usual_body if post.body is None else body
        if visit.cookies:
            own = [headers.pop(name) for name in list(headers) if name.lower() == "cookie"]
            headers["Cookie"] = "; ".join([*own, *map("=".join, visit.cookies.items())])
        seconds, is_streaming = self._options.timeout, False
        try:
            async with (
                asyncio.timeout(seconds),
                visit.transport.opened(url, headers, json.dumps(visit.sent[1]).encode()) as opened,
            ):
                is_streaming = opened.content_type in STREAMS
                response = await received(opened)
        except TimeoutError:
            if is_streaming:
                raise Failure(
                    Kind.REJECTED, f"the stream did not end within {seconds:g} s (see --timeout)"
                ) from None
            raise too_slow(seconds) from None
        visit.response = response.text
        visit.cookies |= response.cookies
        require_success(response)
        return response

    def _request_in(self, visit: Visit) -> str:
        url, body = visit.sent
        return "Request: " + self._secrets.redacted(
            f"POST {hidden(str(url))} {json.dumps(body, ensure_ascii=False)}"
        )

    def _is_last(self, failure: Failure, tries: int) -> bool:
        never_worked = not self._answered and failure.kind is not Kind.RATE_LIMIT
        return super()._is_last(failure, tries) or (never_worked and tries >= 3)

    async def _works(self, send: Send, failed: Request[Any], failure: Failure) -> bool:
        """It is sent no question of ours, since its tools really run."""
        self._failed_in_a_row += failure.kind is not Kind.REJECTED
        return (
            failure.kind is not Kind.UNREACHABLE
            and self._failed_in_a_row < FAILURES_IN_A_ROW + self._options.concurrency
        )

    def _described(self, failure: Failure) -> str:
        cause = super()._described(failure)
        return cause if failure.kind is Kind.UNREACHABLE else f"{cause}\n{failure.sent}"

    def _remedy(self, failure: Failure) -> str:
        if failure.status in (401, 403):
            return 'Check the credentials in headers, as in Authorization = "Bearer ${TOKEN}".'
        if failure.status in (404, 405):
            return "Check the address, which must take a POST."
        return "Check the address and that the service is up, then run the same command to go on."


def _usual_body(exchange: Exchange, values: Mapping[str, Any]) -> Any:
    if exchange.turns:
        return {key: values[key] for key in ("text", "messages", "session")}
    return {"text": exchange.text} if exchange.record is None else values["record"]
