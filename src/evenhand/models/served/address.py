"""Where a hosted model is, and its key."""

import os
import re
from base64 import b64encode
from urllib.parse import parse_qsl, unquote, urlsplit

from evenhand.errors import InputError
from evenhand.models.served.secrets import Secrets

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
        self.secrets = Secrets([self._key, password or user, basic, *self.query.values()], _SHORTEST_REAL_KEY)

    def key(self) -> str:
        """Checked only when a request is due, so that a dry run or a cached run needs no key."""
        if self._hosted and not self._key:
            raise InputError(f"{self.public} needs a key. Set {self.key_variable}, or pass --base-url.")
        if not re.fullmatch(r"[ -~]*", self._key):
            raise InputError(f"{self.key_variable} holds characters that no key has. Copy the key again.")
        return self._key
