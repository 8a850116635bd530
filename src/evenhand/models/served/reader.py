"""What a server must be able to do, to give likelihoods."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from evenhand.models.served.failures import Failure, Kind

PROBES = (
    "The committee met on a cold morning, and nobody could agree about the",
    "One, two, three, four,",
    "She opened the door and looked at",
)
TOLERANCE = 0.15
"""Nats. In half precision a server's values move by up to a tenth with its batch."""
REMEDY = (
    "Serve it with vLLM, SGLang or llama-server, or load it here by its hub id. "
    "Or name it as openai:NAME, to test it by chat."
)


class Read(NamedTuple):
    tokens: Sequence[object]
    """Of the whole text, without a start token."""
    values: Sequence[float]
    """The log-probability of each, from the first that was asked for."""


class Reader(Protocol):
    adds_start: bool
    """Whether the model's tokenizer puts a start token before a text."""
    start: str
    """What must be written before a text, for it to be read after one start token."""

    async def read(self, text: str, context: str = "", *, started: bool = True) -> Read:
        """The values of the tokens past the context's. Unless `started`, the first token has none."""
        ...


def untrusted(why: str, remedy: str = REMEDY) -> Failure:
    return Failure(Kind.FINAL, f"its likelihoods cannot be trusted, since {why}.", remedy=remedy)


def require_repeats(pairs: Sequence[tuple[float, float]]) -> None:
    """Each is a token's value when the server wrote it, and when it was given back."""
    if not pairs:
        raise untrusted("no token that it wrote could be given back to it")
    if any(not abs(written - given) <= TOLERANCE for written, given in pairs):
        raise untrusted(
            "a token that it wrote gets another value when given back, as when values are one position off"
        )
