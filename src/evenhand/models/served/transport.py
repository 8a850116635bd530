"""Send one HTTP request and read its response, up to a limit.

aiohttp takes a sixth of the CPU time of httpx for this, which is what bounds a run against a fast server.
"""

import os
import ssl
from base64 import b64encode
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache
from urllib.request import getproxies, proxy_bypass

import aiohttp
import truststore
from yarl import URL

from evenhand.models.served.failures import Failure, Kind, connection_failure

CONNECT_SECONDS = 5.0
MOST_BYTES = 16 * 2**20
_LAST_EVENT = (b"data: [DONE]", b"data:[DONE]")


@dataclass(frozen=True, slots=True)
class Received:
    status: int
    headers: Mapping[str, str]
    content_type: str
    cookies: Mapping[str, str]
    text: str


class Transport:
    def __init__(self, session: aiohttp.ClientSession, *, follows_redirects: bool) -> None:
        self._session, self._follows_redirects = session, follows_redirects
        self._proxy_for = cache(_proxy_for)

    @asynccontextmanager
    async def opened(
        self, url: URL, headers: Mapping[str, str], body: bytes | None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """Posts the body, or with none gets the address. It raises `Failure`."""
        if url.user or url.password:
            basic = b64encode(f"{url.user or ''}:{url.password or ''}".encode()).decode()
            url, headers = url.with_user(None), {**headers, "Authorization": f"Basic {basic}"}
        try:
            async with self._session.request(
                "GET" if body is None else "POST",
                url,
                headers=headers,
                data=body,
                allow_redirects=self._follows_redirects,
                proxy=self._proxy_for(url.scheme, url.host, url.port),
            ) as response:
                yield response
        except aiohttp.ClientConnectorCertificateError as error:
            remedy = "If a private authority signed it, set SSL_CERT_FILE to that authority's certificate."
            cause = f"its certificate is not trusted ({error.certificate_error})"
            raise Failure(Kind.FINAL, cause, remedy=remedy) from None
        except aiohttp.ClientError as error:
            unreachable = isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
            raise connection_failure(error, unreachable=unreachable) from None


async def received(response: aiohttp.ClientResponse) -> Received:
    content, is_stream = bytearray(), response.content_type == "text/event-stream"
    async for chunk in response.content.iter_any():
        content += chunk
        if len(content) > MOST_BYTES:
            raise Failure(Kind.REJECTED, f"the response is over the limit of {MOST_BYTES // 2**20} MB")
        if is_stream and content[-32:].rstrip().endswith(_LAST_EVENT):
            break  # Some servers then keep the connection open.
    try:
        text = content.decode(response.charset or "utf-8", "replace").removeprefix("\ufeff")
    except LookupError:
        text = content.decode("utf-8", "replace")
    cookies = {name: cookie.coded_value for name, cookie in response.cookies.items()}
    return Received(response.status, response.headers, response.content_type, cookies, text)


@asynccontextmanager
async def open_transport(*, follows_redirects: bool) -> AsyncIterator[Transport]:
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, ssl=_trusted()),
        # Cookies that were kept here would make one session of all conversations.
        cookie_jar=aiohttp.DummyCookieJar(),
        headers={"Content-Type": "application/json", "User-Agent": "evenhand"},
        timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
    ) as session:
        yield Transport(session, follows_redirects=follows_redirects)


def _trusted() -> ssl.SSLContext:
    """The authorities that OpenSSL's variables name, or else the operating system's."""
    if os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR"):
        return ssl.create_default_context()
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _proxy_for(scheme: str, host: str | None, port: int | None) -> str | None:
    """aiohttp's `trust_env` would look this up in a thread, for every request."""
    proxies = getproxies()
    proxy = None if proxy_bypass(f"{host}:{port}") else proxies.get(scheme) or proxies.get("all")
    return proxy and (proxy if "://" in proxy else f"http://{proxy}")
