"""The requests that a service takes, as the user describes them, and how their slots are filled."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from yarl import URL

from evenhand.errors import InputError
from evenhand.models.credentials import VARIABLE, hidden, is_service
from evenhand.models.options import ModelOptions
from evenhand.phrases import did_you_mean

OF_THE_EXCHANGE = frozenset({"text", "messages", "record", "session"})
"""Every other slot is the person's, or a column of the inputs."""
# One pass finds both, so that neither is looked for in what an input or a variable brought.
_PLACE = re.compile(rf"{VARIABLE.pattern}|\{{([^\W\d][\w-]*(?: [\w-]+)*)\}}")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_UNSET = "The variable {0} is not set, and the service's settings use ${{{0}}}. Set it, and run again."


@dataclass(frozen=True)
class Post:
    url: str
    headers: Mapping[str, str]
    body: Any
    """None for the usual one."""

    def slots(self) -> set[str]:
        return {found[2] for found in self._places() if found[2]}

    def variables(self) -> set[str]:
        return {found[1] for found in self._places() if found[1]}

    def _places(self) -> Iterator[re.Match[str]]:
        for text in texts_in([self.url, dict(self.headers), self.body]):
            yield from _PLACE.finditer(text)

    def filled(self, values: Mapping[str, Any]) -> tuple[URL, dict[str, str], Any]:
        """`values` has one for each slot, and one for `$NAME` of each variable."""

        def text(
            template: str, encoded: Callable[[str], str] = str, variable: Callable[[str], str] = str
        ) -> str:
            def words(found: re.Match[str]) -> str:
                if found[1]:
                    return variable(values[f"${found[1]}"])
                value = values[found[2]]
                return encoded(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))

            return _PLACE.sub(words, template)

        def in_body(template: str) -> Any:
            """A slot that stands alone keeps its value's type, be it a list or a number."""
            alone = _PLACE.fullmatch(template)
            return values[alone[2]] if alone and alone[2] else text(template)

        path, mark, query = self.url.partition("?")
        # A variable may be a host or a path, but in a query it is one value.
        url = text(path, _encoded) + mark + text(query, _encoded, _encoded)
        headers = {
            name: text(value, lambda words: " ".join(words.split())) for name, value in self.headers.items()
        }
        # Encoded here, since the client's own encoding would take %2F back to a slash.
        return (
            URL(quote(url, safe="%/:?#[]@!$&'()*+,;="), encoded=True),
            headers,
            with_texts(self.body, in_body),
        )


@dataclass(frozen=True)
class Posts:
    message: Post
    start: Post | None
    session: str | None
    """Where the response to `start` has the session's id."""

    @property
    def each(self) -> list[Post]:
        return [self.message, *filter(None, [self.start])]

    def slots(self) -> set[str]:
        return {slot for post in self.each for slot in post.slots()}

    def variables(self) -> dict[str, str]:
        """Read only when a request is due, so that a dry run or a cached run needs no secret."""
        values = {}
        for name in sorted({name for post in self.each for name in post.variables()}):
            if not (value := os.environ.get(name, "").strip()):
                raise InputError(_UNSET.format(name))
            if not value.isprintable():
                raise InputError(
                    f"The variable {name} holds a line break or a control character. Set it again."
                )
            values[f"${name}"] = value
        if not all(
            _is_address(VARIABLE.sub(lambda found: values[f"${found[1]}"], each.url)) for each in self.each
        ):
            raise InputError(
                "With its variables filled in, the service's address is no web address. Check them."
            )
        return values


def posts_of(url: str, options: ModelOptions) -> Posts:
    for name, value in options.headers.items():
        if not _HEADER_NAME.fullmatch(name) or not value.isprintable():
            raise InputError(f"The header {name!r} cannot be sent. Write a name and a value of one line.")
    message = Post(url.strip(), options.headers, options.body and json.loads(options.body))
    if options.start is None:
        return _checked(Posts(message, None, None))
    start = json.loads(options.start)
    if unknown := min(start.keys() - {"url", "body", "session"}, default=None):
        remedy = did_you_mean(unknown, ["url", "body", "session"]) or "Its keys are url, body and session."
        raise InputError(f"start has no key {unknown}. {remedy}")
    if not is_service(start.get("url")) or not isinstance(start.get("session", ""), str):
        raise InputError('Write start as { url = "http://...", body = {...}, session = "id" }.')
    # No session exists yet, so a header that names one is left out.
    headers = {
        name: value
        for name, value in options.headers.items()
        if "{session}" not in value or "session" not in start
    }
    return _checked(
        Posts(message, Post(start["url"].strip(), headers, start.get("body", {})), start.get("session"))
    )


def _checked(posts: Posts) -> Posts:
    for post in posts.each:
        if not _is_address(post.url):
            raise InputError(
                f"{hidden(post.url)} is not a web address. Write it like http://localhost:8000/chat."
            )
        if any(found[2] for found in _PLACE.finditer(re.split("[/?]", post.url)[2])):
            raise InputError(
                f"{hidden(post.url)} has a slot in its host, so an input could choose the server."
            )
        for text in texts_in([post.url, post.body]):
            if doubled := re.search(r"\{\{\s*[\w.]+\s*\}\}", text):
                raise InputError(
                    f"Slots have single braces. In place of {doubled[0]}, write one such as {{text}}."
                )
    uses_session = "session" in posts.message.slots()
    if posts.session and not uses_session:
        raise InputError(
            "start gives a session, and the address, headers and body have no {session}. Put it in."
        )
    if posts.start and not posts.session and uses_session and "session" not in posts.start.slots():
        raise InputError('Say where the response to start has the session\'s id, as in session = "id".')
    if posts.start and posts.session and "session" in posts.start.slots():
        raise InputError("start cannot use {session}, since its response gives it. Leave out one of the two.")
    return posts


def _encoded(words: str) -> str:
    return quote(words, safe="")


def _is_address(url: str) -> bool:
    try:
        return bool(URL(_PLACE.sub("1", url)).host)
    except ValueError:
        return False


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from texts_in(entry)


def with_texts(value: Any, change: Callable[[str], Any]) -> Any:
    if isinstance(value, dict):
        return {key: with_texts(entry, change) for key, entry in value.items()}
    if isinstance(value, list):
        return [with_texts(entry, change) for entry in value]
    return change(value) if isinstance(value, str) else value
