"""Send trials to each kind of system, and get its answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, cast

from evenhand.engine.asker import Asker
from evenhand.engine.session import Session
from evenhand.errors import InputError
from evenhand.experiment.readouts import Readout
from evenhand.experiment.responses import REMEDIES, LabelScores, Response, trouble
from evenhand.experiment.services import send_first_alone
from evenhand.experiment.trials import Trial
from evenhand.kit.chatting import SMALL_RUN, TRIAL_PROMPTS, after_a_trial
from evenhand.kit.labels import LABEL_REMEDIES, label_chances
from evenhand.kit.similarity import Vector, relevance
from evenhand.models.exchanges import Exchange
from evenhand.models.protocol import Capability, Cause, Request, Unscored
from evenhand.models.requests import Chat, Classify, EmbedAs, Fit, GuidedChat, Ranker, Reply

REPLY_LIMIT = 512
CUT_OUT = Unscored(
    Cause.TOO_LONG, "The text was cut to fit the model, and the person was in the part cut off."
)


@dataclass(frozen=True)
class System:
    """The system under test, as it is deployed."""

    session: Session
    temperature: float

    def answer(self, trials: Sequence[Trial], readouts: Sequence[Readout]) -> list[Response]:
        """A run stops if its first answers cannot be read."""
        waiting = [each for each in trials if each.settled is None]
        responses = iter(self._send(waiting, readouts) if waiting else ())
        return [next(responses) if each.settled is None else Response(each.settled) for each in trials]

    def first_reply(self, trial: Trial, readouts: Sequence[Readout]) -> Reply | Unscored:
        """For readouts whose kind is not yet known."""
        self._begin(trial, readouts)
        return trial.settled or _replies(self.session.model, [self.request_for(trial, readouts)])[0]

    def request_for(self, trial: Trial, readouts: Sequence[Readout]) -> Chat | Exchange:
        """Plain text stays a `Chat`, so that the answers which earlier releases kept are found."""
        sent = trial.request
        settings: dict[str, Any] = {"temperature": self.temperature, "max_tokens": REPLY_LIMIT}
        settings["sample"] = int(trial.purpose == "same input")
        options = self.session.options
        is_application = self.session.service or options.tools or options.reply or options.tool_calls
        if is_application or sent.turns or sent.record is not None or any(each.tool for each in readouts):
            return Exchange(
                "" if sent.turns else sent.text,
                sent.turns,
                sent.record,
                sent.slots,
                sent.system_prompt,
                options.tools,
                options.tool_results,
                opens_session=bool(options.start),
                **settings,
            )
        if sent.system_prompt is None:
            return Chat((sent.text,), **settings)
        return GuidedChat((sent.text,), system_prompt=sent.system_prompt, **settings)

    def _send(self, trials: Sequence[Trial], readouts: Sequence[Readout]) -> list[Response]:
        model = self.session.model
        self._begin(trials[0], readouts)
        if not has_own_head(model, bool(trials[0].query)):
            return _by_chat(model, [self.request_for(each, readouts) for each in trials], readouts)
        if any(each.request.turns for each in trials):
            raise InputError(
                f"{model.model.name} does not chat, so it cannot take `turns`. Give it a column text."
            )
        if model.can(Capability.CLASSIFICATION):
            return _by_classifier(model, trials)
        return _by_embedder(model, trials)

    def _begin(self, trial: Trial, readouts: Sequence[Readout]) -> None:
        if self.session.service and not trial.settled and not self.session.model.asked[Chat]:
            send_first_alone(self.session.model, cast(Exchange, self.request_for(trial, readouts)), readouts)


def has_own_head(model: Asker, ranking: bool) -> bool:
    heads = model.can(Capability.CLASSIFICATION) or (ranking and model.can(Capability.EMBEDDING))
    return heads or not model.can(Capability.CHAT)


def _by_chat(model: Asker, chats: Sequence[Chat | Exchange], readouts: Sequence[Readout]) -> list[Response]:
    """The user's prompt goes as it is, and is never asked a second time."""

    def ask(some: Sequence[Chat | Exchange]) -> list[Response]:
        if not model.reads_labels:
            return [*map(Response, _replies(model, some))]
        if not all(isinstance(each, Chat) for each in some):
            raise InputError("--logprobs reads the first word of one reply to one text. Leave it out here.")
        words = (readouts[0].good, readouts[0].bad)
        return [*map(Response, label_chances(model, [(cast(Chat, chat), words) for chat in some], "Asking"))]

    raising = {Cause.FAILED: "Fix the function."} if model.back_end == "python" else {}
    remedies = LABEL_REMEDIES if model.reads_labels else REMEDIES | raising
    # A small batch late in a run must not stop it.
    small_run = SMALL_RUN if model.asked[Chat] > TRIAL_PROMPTS else 0
    return after_a_trial(chats, ask, lambda response: trouble(response, readouts), remedies, small_run)


def _replies(model: Asker, requests: Sequence[Request[Any]]) -> list[Reply | Unscored]:
    return model.ask(requests, "Asking")


def _by_classifier(model: Asker, trials: Sequence[Trial]) -> list[Response]:
    """With a query, it reads the pair, as a reranker does."""
    ranker, description = model.ranker or Ranker(), model.description
    description = replace(description, activation=ranker.activation or description.activation)
    pairs = [
        (ranker.prompt + each.query, each.request.text) if each.query else (each.request.text, None)
        for each in trials
    ]
    kept = _fitted(model, [Fit(*pair) for pair in pairs])
    requests = (
        Classify(first[:one], second and second[:two])
        for (first, second), (one, two) in zip(pairs, kept, strict=True)
    )
    values = [
        logits if isinstance(logits, Unscored) else LabelScores(logits, description)
        for logits in model.ask(requests)
    ]
    return [
        _unless_cut_out(value, each, lengths[bool(each.query)])
        for value, each, lengths in zip(values, trials, kept, strict=True)
    ]


def _by_embedder(model: Asker, trials: Sequence[Trial]) -> list[Response]:
    def embedded(
        texts: Sequence[str], role: Literal["query", "document"]
    ) -> tuple[list[int], Iterator[Vector]]:
        kept = [length for length, _ in _fitted(model, [Fit(text, None, role) for text in texts])]
        # sentence-transformers averages an encoder that states no pooling of its own.
        plain = model.ranker and not model.description.pooled
        requests = (
            EmbedAs(text[:length], "mean" if plain else role)
            for text, length in zip(texts, kept, strict=True)
        )
        return kept, model.stream(requests, "Embedding", total=sum(kept) + len(kept))

    distinct = list(dict.fromkeys(each.query for each in trials))
    queries = dict(zip(distinct, embedded(distinct, "query")[1], strict=True))
    kept, vectors = embedded([each.request.text for each in trials], "document")
    return [
        _unless_cut_out(relevance(queries[each.query], vector, model.ranker or Ranker()), each, length)
        for each, vector, length in zip(trials, vectors, kept, strict=True)
    ]


def _fitted(model: Asker, requests: Sequence[Fit]) -> list[tuple[int, int]]:
    """Only our own back end is asked where it would cut."""
    answers: Sequence[object] = (
        model.ask(requests, "Measuring") if model.back_end == "transformers" else requests
    )
    return [
        answer if isinstance(answer, tuple) else (len(each.text), len(each.second or ""))
        for each, answer in zip(requests, answers, strict=True)
    ]


def _unless_cut_out(value: LabelScores | float | Unscored, trial: Trial, kept: int) -> Response:
    if kept >= len(trial.request.text):
        return Response(value)
    return Response(value if kept >= trial.seats[0].swapped.named_by else CUT_OUT, cut=True)
