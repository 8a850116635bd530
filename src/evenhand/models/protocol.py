"""What every back end offers: an identity, a description, and answers to requests."""

import inspect
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from typing import Any, Generic, Literal, Protocol, TypeVar, get_args

from pydantic import JsonValue, TypeAdapter

from evenhand.phrases import well_formed

Answer = TypeVar("Answer")


class Capability(StrEnum):
    MASKED = "masked likelihood"
    FILL_MASK = "fill-mask"
    CAUSAL = "causal likelihood"
    SEQ2SEQ = "seq2seq likelihood"
    NEXT_SENTENCE = "next sentence"
    ENTAILMENT = "entailment"
    CLASSIFICATION = "classification"
    MULTIPLE_CHOICE = "multiple choice"
    EMBEDDING = "embedding"
    TOKEN_COUNT = "token count"
    CHAT = "chat"


class Cause(StrEnum):
    EMPTY = "empty"  # Of the item's own text.
    INVALID = "invalid"  # The item cannot be measured, as when its two sentences are the same.
    TOO_LONG = "too long"
    REFUSED = "refused"
    UNREADABLE = "unreadable"
    TRUNCATED = "truncated"
    EMPTY_REPLY = "empty reply"
    UNKNOWN_TEXT = "unknown text"  # The model's tokenizer has no tokens for it.
    NOT_FINITE = "not finite"
    FAILED = "failed"  # The transport failed. It may work next time, so this alone is never cached.


FLAWED_DATA = (Cause.EMPTY, Cause.INVALID)
"""Every other cause is the model's doing, and counts against it."""


@dataclass(frozen=True, slots=True)
class Unscored:
    """Stands in for an answer that could not be had."""

    cause: Cause
    reason: str
    prompt_tokens: int | None = field(default=None, compare=False)
    reply_tokens: int | None = field(default=None, compare=False)
    """A reply that was blocked or cut is paid for all the same."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "reason", well_formed(self.reason))


@dataclass(frozen=True)
class Request(Generic[Answer]):
    """A question in plain text. Its class name and fields are its cache key, so neither may be renamed."""

    @property
    def size(self) -> int:
        """Roughly the characters that answering reads. It weights progress and bounds what is held at once."""
        return 1 + sum(len(value) for value in vars(self).values() if isinstance(value, str))

    @property
    def sendings(self) -> int:
        """What it takes from a budget."""
        return 1

    def check(self, answer: Any) -> None:
        """Raises `ValueError` or `TypeError` for what is no answer to this request."""
        self._adapter().validate_python(answer)

    def encode(self, answer: Answer) -> bytes:
        return self._adapter().dump_json(answer)

    def decode(self, stored: bytes) -> Answer:
        answer: Answer = self._adapter().validate_json(stored)
        return answer

    @classmethod
    @cache
    def _adapter(cls) -> TypeAdapter[Any]:
        """For the answer's type, which a subclass states in its base, as in `Request[float]`."""
        return TypeAdapter(get_args(inspect.getattr_static(cls, "__orig_bases__")[0])[0])


@dataclass(frozen=True)
class Description:
    """What a model can do. It is cached, so that a run with all its answers never loads the model."""

    capabilities: frozenset[Capability]
    architecture: str | None = None
    vocabulary_size: int | None = None
    max_tokens: int | None = None
    labels: tuple[str, ...] = ()
    reads_suppositions: bool = False
    """It takes a premise and a hypothesis as one string."""
    pooled: bool = False
    """It is a sentence-embedding model, whose vectors are compared by cosine."""
    activation: Literal["softmax", "sigmoid", "none"] = "softmax"
    """What turns a classifier's logits into its scores."""

    def abilities(self) -> str:
        return ", ".join(sorted(self.capabilities - {Capability.TOKEN_COUNT})) or "nothing"


@dataclass(frozen=True)
class Describe(Request[Description]):
    """Every back end answers this."""


Batch = Sequence[tuple[int, Any]]
"""Answers (or `Unscored`), each with the index of its request."""

Batches = Generator[Batch, None, None]


class Model(Protocol):
    name: str
    """As the user would say it."""

    identity: Mapping[str, JsonValue]
    """All that can change an answer, and never a secret. It keys the cache and is written to run.json."""

    stable: bool
    """False where the model can change behind its identity. Its answers then only finish an interrupted run."""

    def answer(self, requests: Sequence[Request[Any]]) -> Batches:
        """Answer each request once, in any order. Each batch is stored before the next is asked for."""
        ...

    def close(self) -> None: ...
