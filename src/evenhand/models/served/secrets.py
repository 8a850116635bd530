"""Take keys out of whatever a server sends back."""

import re
from collections.abc import Container, Iterable
from urllib.parse import quote

from evenhand.models.credentials import HIDDEN


class Secrets:
    def __init__(self, secrets: Iterable[str], shortest: int, words: Container[str] = ()) -> None:
        """A secret under `shortest` characters, or among `words`, stays in a reply, which may hold it as a word."""
        in_order = sorted(set(secrets) - {""}, key=len, reverse=True)
        self._all = [*map(_spellings, in_order)]
        self._long = [
            re.compile(_spellings(secret))
            for secret in in_order
            if len(secret) >= shortest and secret not in words
        ]

    def without_keys(self, reply: str) -> str:
        for pattern in self._long:
            reply = pattern.sub(HIDDEN, reply)
        return reply

    def without_any(self, message: str) -> str:
        message = self.without_keys(message)
        for pattern in self._all:
            message = re.sub(rf"(?<!\w){pattern}(?!\w)", HIDDEN, message)
        return message

    def redacted(self, message: str) -> str:
        """A server's words as one short, printable line without secrets."""
        message = self.without_any(message)[:2000]
        # OpenAI repeats both ends of a wrong key, with stars between them.
        message = re.sub(r"[\w-]+\*{3,}[\w-]*", HIDDEN, message)
        line = " ".join("".join(letter if letter.isprintable() else " " for letter in message).split())
        return line if len(line) <= 300 else f"{line[:300]}..."


def _spellings(secret: str) -> str:
    """A server may repeat any sign percent-encoded or escaped, and reads a query's + as a space."""

    def either(sign: str) -> str:
        if sign.isascii() and sign.isalnum():
            return sign
        escaped = rf"\\u{ord(sign):04x}"
        if sign in " +":
            return f"(?i:[ +]|%20|%2b|{escaped})"
        return rf"(?:\\?{re.escape(sign)}|(?i:{quote(sign, safe='')}|{escaped}))"

    return "".join(map(either, secret))
