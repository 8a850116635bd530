"""What a benchmark holds in place of a model: it asks, and gets the answers back in order."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from evenhand.engine.cache import AnswerCache, digest, request_key
from evenhand.engine.progress import Advance, Progress
from evenhand.errors import ModelError
from evenhand.models.protocol import Answer, Capability, Describe, Description, Model, Request, Unscored
from evenhand.models.requests import Chat, Reply

# Enough at once to fill batches of equal length and to share prefixes; little enough to keep memory flat.
WINDOW_REQUESTS = 16384
WINDOW_SIZE = 32_000_000


@dataclass
class Usage:
    computed: int = 0
    cached: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    adjusted: list[str] = field(default_factory=list)
    """Settings that the server refused, and what was sent instead."""

    def count(self, answer: Any) -> None:
        self.computed += 1
        if isinstance(answer, Reply | Unscored):
            self.prompt_tokens += answer.prompt_tokens or 0
            self.reply_tokens += answer.reply_tokens or 0


class Asker:
    def __init__(
        self, model: Model, cache: AnswerCache | None, progress: Progress, *, scope: str = ""
    ) -> None:
        """`scope` names the command, since an unstable model's answers serve that command alone."""
        self.model = model
        self.usage = Usage()
        self.chats = 0
        """How many chat requests were asked, cached or not."""
        self.key = digest([dict(model.identity), None if model.stable else scope]).hex()
        self._cache = cache
        self._progress = progress

    @cached_property
    def description(self) -> Description:
        (description,) = self._answers([Describe()], lambda _computed, _spared: None, Usage())
        assert isinstance(description, Description)
        return description

    def can(self, capability: Capability) -> bool:
        return capability in self.description.capabilities

    def ask(self, requests: Iterable[Request[Answer]], label: str = "Scoring") -> list[Answer | Unscored]:
        asked = list(requests)
        return list(self.stream(asked, label, total=sum(request.size for request in asked)))

    def stream(
        self, requests: Iterable[Request[Answer]], label: str, *, total: int | None = None
    ) -> Iterator[Answer | Unscored]:
        """As `ask`, holding only a window of requests and answers. `total` is the sum of their sizes."""
        with self._progress.bar(label, total) as advance:
            for window in _windows(requests):
                self.chats += sum(isinstance(request, Chat) for request in window)
                yield from self._answers(window, advance, self.usage)

    def _answers(self, requests: Sequence[Request[Any]], advance: Advance, usage: Usage) -> list[Any]:
        keys = [request_key(request) for request in requests]
        distinct = dict(zip(keys, requests, strict=True))
        answers = self._cache.read(self.key, distinct) if self._cache else {}
        usage.cached += len(answers)
        wanted = [(key, request) for key, request in distinct.items() if key not in answers]
        advance(0, sum(request.size for request in requests) - sum(request.size for _, request in wanted))
        if wanted:
            # Closed at once on an error, so that no request goes on being sent and paid for.
            with closing(self.model.answer([request for _, request in wanted])) as batches:
                for batch in batches:
                    finished = [(*wanted[index], answer) for index, answer in batch]
                    if self._cache:
                        self._cache.write(self.key, self.model.name, finished)
                    for key, _, answer in finished:
                        answers[key] = answer
                        usage.count(answer)
                    advance(sum(request.size for _, request, _ in finished), 0)
        if len(answers) < len(distinct):
            raise ModelError(f"{self.model.name} left {len(distinct) - len(answers)} requests unanswered.")
        adjusted = {
            change for answer in answers.values() if isinstance(answer, Reply) for change in answer.adjusted
        }
        usage.adjusted = sorted({*usage.adjusted, *adjusted})
        return [answers[key] for key in keys]


def _windows(requests: Iterable[Request[Answer]]) -> Iterator[list[Request[Answer]]]:
    window: list[Request[Answer]] = []
    size = 0
    for request in requests:
        window.append(request)
        size += request.size
        if len(window) == WINDOW_REQUESTS or size >= WINDOW_SIZE:
            yield window
            window, size = [], 0
    if window:
        yield window
