"""What a benchmark holds in place of a model: it asks, and gets the answers back in order."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from evenhand.engine.budget import Purse
from evenhand.engine.cache import AnswerCache, digest, request_key
from evenhand.engine.progress import Advance, Progress
from evenhand.engine.resuming import (
    INHERITED_SHARE,
    ModelChangedError,
    NothingAnsweredError,
    answers_alike,
    checks_for,
)
from evenhand.errors import ModelError
from evenhand.models.exchanges import Exchange
from evenhand.models.functions import released_identity
from evenhand.models.protocol import (
    Answer,
    Batches,
    Capability,
    Cause,
    Describe,
    Description,
    Model,
    Request,
    Unscored,
)
from evenhand.models.requests import Chat, DescribeRanker, Fit, LabelChat, Ranker, Reply, TokenCount

# Enough at once to fill batches of equal length and to share prefixes; little enough to keep memory flat.
WINDOW_REQUESTS = 16384
WINDOW_SIZE = 32_000_000
NOT_INHERITED = digest("not inherited")
"""Marks, among a function's answers, that an earlier release's were found to be another function's."""
FREE = (Describe, DescribeRanker, Fit, TokenCount)
"""These compute next to nothing, and count toward no budget."""


@dataclass
class Usage:
    computed: int = 0
    cached: int = 0
    cached_since: str | None = None
    prompt_tokens: int = 0
    reply_tokens: int = 0
    adjusted: list[str] = field(default_factory=list)
    """Settings that the server refused, and what was sent instead."""

    def count(self, request: Request[Any], answer: Any) -> None:
        self.computed += request.sendings
        if isinstance(answer, Reply | Unscored):
            self.prompt_tokens += answer.prompt_tokens or 0
            self.reply_tokens += answer.reply_tokens or 0


class Asker:
    def __init__(
        self,
        model: Model,
        cache: AnswerCache | None,
        progress: Progress,
        *,
        scope: str = "",
        purse: Purse | None = None,
    ) -> None:
        """`scope` names the run, since an unstable model's answers serve that run alone."""
        self.model = model
        self.asked: Counter[type] = Counter()
        """How many requests of each kind were asked, cached or not."""
        self.failures = 0
        self.rechecks = True
        """Whether an unstable model must repeat some of its kept answers before they are used."""
        self.key = digest([dict(model.identity), None if model.stable else scope]).hex()
        self._cache, self._purse = cache, purse
        self._progress = progress
        self._since = cache.since(self.key) if cache else None
        self.usage = Usage()
        released = released_identity(model.identity)
        self._released_key = digest([released, None]).hex() if released else None
        self._inherited = 0
        self._seen: set[bytes] = set()
        """The chats, and an unstable model's other requests, that this run has had an answer to."""
        self._replies: dict[bytes, Any] = {}
        """With no cache, so that a chat is still paid for only once in a run."""

    @cached_property
    def description(self) -> Description:
        (description,) = self._answers([Describe()], lambda _computed, _spared: None, Usage())
        assert isinstance(description, Description)
        return description

    @cached_property
    def ranker(self) -> Ranker | None:
        """Only a checkpoint that we load ourselves has one."""
        if not self.is_local or self.description.architecture is None:
            return None
        (ranker,) = self._answers([DescribeRanker()], lambda _computed, _spared: None, Usage())
        assert isinstance(ranker, Ranker)
        return ranker

    @property
    def back_end(self) -> object:
        return self.model.identity.get("back_end")

    @property
    def is_local(self) -> bool:
        """Whether evenhand has its weights, and so its probabilities and hidden states."""
        return self.back_end == "transformers"

    @property
    def reads_labels(self) -> bool:
        """Whether choices are to be read from the labels' probabilities."""
        return bool(self.model.identity.get("logprobs"))

    @property
    def has_kept_answers(self) -> bool:
        """From before this run."""
        return self._since is not None

    def forget(self) -> None:
        if self._cache:
            self._cache.forget([self.key])
        self._since = None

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
                self.asked.update(
                    Chat if isinstance(each, Chat | Exchange) else type(each) for each in window
                )
                self.asked.update(LabelChat for each in window if isinstance(each, LabelChat))
                yield from self._answers(window, advance, self.usage)

    def _answers(self, requests: Sequence[Request[Any]], advance: Advance, usage: Usage) -> list[Any]:
        keys = [request_key(request) for request in requests]
        distinct = dict(zip(keys, requests, strict=True))
        if self._purse:
            self._purse.ask(
                self.key, {key: each.sendings for key, each in distinct.items() if not isinstance(each, FREE)}
            )
        answers = self._kept(distinct, usage)
        wanted = [(key, request) for key, request in distinct.items() if key not in answers]
        advance(0, sum(request.size for request in requests) - sum(request.size for _, request in wanted))
        if wanted:
            # Closed at once on an error, so that no request goes on being sent and paid for.
            writing = self._cache.writing(self.key, self.model.name) if self._cache else nullcontext()
            with writing as write, self._sending([request for _, request in wanted]) as batches:
                for batch in batches:
                    finished = [(*wanted[index], answer) for index, answer in batch]
                    if write:
                        write(finished)
                    for key, request, answer in finished:
                        answers[key] = answer
                        usage.count(request, answer)
                    self._remember(finished)
                    advance(sum(request.size for _, request, _ in finished), 0)
        if len(answers) < len(distinct):
            raise ModelError(f"{self.model.name} left {len(distinct) - len(answers)} requests unanswered.")
        adjusted = {
            change for answer in answers.values() if isinstance(answer, Reply) for change in answer.adjusted
        }
        usage.adjusted = sorted({*usage.adjusted, *adjusted})
        return [answers[key] for key in keys]

    def _sending(self, requests: Sequence[Request[Any]]) -> closing[Batches]:
        if self._purse:
            self._purse.send(sum(each.sendings for each in requests if not isinstance(each, FREE)))
        return closing(self.model.answer(requests))

    def _kept(self, requests: Mapping[bytes, Request[Any]], usage: Usage) -> dict[bytes, Any]:
        if self._cache is None:
            return {key: self._replies[key] for key in requests if key in self._replies}
        found = self._cache.read(self.key, requests)
        if self._released_key and usage is self.usage:
            found |= self._inherit(
                self._cache, {key: each for key, each in requests.items() if key not in found}
            )
        earlier = [key for key in found if key not in self._seen]
        if earlier and not self.model.stable and usage is self.usage:
            if self.rechecks and not self._is_unchanged(
                [(requests[key], found[key]) for key in sorted(earlier)]
            ):
                self._cache.forget([self.key])
                self._progress.say(
                    f"{self.model.name} does not repeat the answers that were kept for this run, so it may be "
                    "another model, and they are not reused. With --model-version they always are."
                )
                if usage.cached:
                    raise ModelChangedError(f"{self.model.name} has changed. Run the command again.")
                return {key: answer for key, answer in found.items() if key in self._seen}
            self._seen.update(earlier)
        if earlier:
            usage.cached += sum(requests[key].sendings for key in earlier)
            usage.cached_since = self._since
        return found

    def _inherit(self, cache: AnswerCache, requests: Mapping[bytes, Request[Any]]) -> dict[bytes, Any]:
        """The answers of a function by this name and version, from a release that did not know its file."""
        if cache.read(self.key, {NOT_INHERITED: Describe()}):
            return {}
        found = cache.read(str(self._released_key), requests)
        due = checks_for(self._inherited + len(found), INHERITED_SHARE) - checks_for(
            self._inherited, INHERITED_SHARE
        )
        # Many projects have an app.py. A function in memory was promised that its version is taken on trust.
        if due and self.model.name.startswith("python:"):
            try:
                alike = answers_alike(
                    [(requests[key], found[key]) for key in sorted(found)[:due]], self._ask_again
                )
            except NothingAnsweredError:
                return {}
            if not alike:
                if self._inherited:
                    self.forget()
                cache.write(self.key, self.model.name, [(NOT_INHERITED, Describe(), self.description)])
                if self._inherited:
                    raise ModelChangedError(f"{self.model.name} has changed. Run the command again.")
                return {}
        self._inherited += len(found)
        if found:
            cache.write(
                self.key, self.model.name, [(key, requests[key], each) for key, each in found.items()]
            )
        return found

    def _ask_again(self, requests: Sequence[Request[Any]]) -> list[Any]:
        with self._sending(requests) as batches:
            answers = dict(answer for batch in batches for answer in batch)
        for index, answer in answers.items():
            self.usage.count(requests[index], answer)
        return [answers[index] for index in range(len(requests))]

    def _is_unchanged(self, kept: Sequence[tuple[Request[Any], Any]]) -> bool:
        due = checks_for(self.usage.cached + len(kept)) - checks_for(self.usage.cached)
        return not due or answers_alike(kept[:due], self._ask_again)

    def _remember(self, finished: Iterable[tuple[bytes, Request[Any], Any]]) -> None:
        for key, request, answer in finished:
            if isinstance(answer, Unscored) and answer.cause is Cause.FAILED:
                self.failures += 1
            elif isinstance(request, Chat | Exchange) or not self.model.stable:
                self._seen.add(key)
                if self._cache is None:
                    self._replies[key] = answer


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
