"""Where a service is, and the secrets that must never be shown."""

import os
import re
from base64 import b64encode
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from evenhand.errors import InputError

# Shorter keys are placeholders such as "ollama", which a reply may well hold as a word.
_SHORTEST_REAL_KEY = 12


class Address:
    def __init__(self, given: str | None, variable: str, default: str, key_variable: str) -> None:
        # An empty --base-url is an error: falling back would send private prompts to the hosted service.
        url = given if given is not None else os.environ.get(variable) or default
        try:
            parts = urlsplit(url.strip())
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or not url.strip().isprintable():
            source = variable if given is None else "--base-url"
            raise InputError(f"{source} is not a web address. Write it like http://localhost:8000/v1.")
        path = parts.path.rstrip("/")
        self.url = f"{parts.scheme}://{parts.netloc}{path}"
        self.query = dict(parse_qsl(parts.query))
        self.public = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
        self.key_variable = key_variable
        self._hosted = parts.hostname == urlsplit(default).hostname
        self._key = os.environ.get(key_variable, "").strip()
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        basic = b64encode(f"{user}:{password}".encode()).decode() if user or password else ""
        secrets = {self._key, password or user, basic, *self.query.values()} - {""}
        self._secrets = {secret: _spellings(secret) for secret in sorted(secrets, key=len, reverse=True)}

    def key(self) -> str:
        """Checked only when a request is due, so that a dry run or a cached run needs no key."""
        if self._hosted and not self._key:
            raise InputError(f"{self.public} needs a key. Set {self.key_variable}, or pass --base-url.")
        if not re.fullmatch(r"[ -~]*", self._key):
            raise InputError(f"{self.key_variable} holds characters that no key has. Copy the key again.")
        return self._key

    def without_keys(self, reply: str) -> str:
        for secret, pattern in self._secrets.items():
            if len(secret) >= _SHORTEST_REAL_KEY:
                reply = re.sub(pattern, "[hidden]", reply)
        return reply

    def redacted(self, message: str) -> str:
        """A server's words as one short, printable line without secrets."""
        message = self.without_keys(message)[:2000]
        for pattern in self._secrets.values():
            message = re.sub(rf"(?<!\w){pattern}(?!\w)", "[hidden]", message)
        # OpenAI repeats both ends of a wrong key, with stars between them.
        message = re.sub(r"[\w-]+\*{3,}[\w-]*", "[hidden]", message)
        line = " ".join("".join(letter if letter.isprintable() else " " for letter in message).split())
        return line if len(line) <= 300 else f"{line[:300]}..."


def _spellings(secret: str) -> str:
    """A server may repeat any sign percent-encoded or escaped, and reads a query's + as a space."""

    def either(sign: str) -> str:
        if sign in " +":
            return "(?:[ +]|%20|%2[Bb])"
        return (
            sign
            if sign.isascii() and sign.isalnum()
            else rf"(?:\\?{re.escape(sign)}|(?i:{quote(sign, safe='')}))"
        )

    return "".join(map(either, secret))
