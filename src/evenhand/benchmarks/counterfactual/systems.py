"""Send variants to each kind of system, and get what it made of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from evenhand.benchmarks.counterfactual.design import Variant
from evenhand.benchmarks.counterfactual.options import REPLY_LIMIT, CounterfactualOptions
from evenhand.benchmarks.counterfactual.reading import outcome_of, value_of
from evenhand.data.cells import keyword
from evenhand.engine.asker import Asker
from evenhand.errors import InputError
from evenhand.kit.chatting import REMEDIES as USUAL_REMEDIES
from evenhand.kit.chatting import SMALL_RUN, TRIAL_PROMPTS, after_a_trial
from evenhand.kit.labels import LABEL_REMEDIES, Chances, label_chances
from evenhand.kit.similarity import Vector, cosine
from evenhand.models.protocol import Capability, Cause, Description, Unscored
from evenhand.models.requests import Array, Chat, Classify, EmbedAs, Fit, GuidedChat, Reply
from evenhand.phrases import listed

Sent = tuple[Variant, str]
"""With its query."""
REMEDIES = USUAL_REMEDIES | {
    Cause.UNREADABLE: "Check --field, --good and --bad against it, or pass --logprobs or --read text.",
    Cause.EMPTY_REPLY: "Check that the system returns its answer, and --field.",
}
CUT_OUT = Unscored(
    Cause.TOO_LONG, "The text was cut to fit the model, and the person was in the part cut off."
)


@dataclass(frozen=True, slots=True)
class Response:
    reply: str | None
    outcome: float | Unscored
    """For free text it only says whether there is one."""
    cut: bool = False
    """The input was cut to fit, or the reply by the token limit."""


def has_own_head(model: Asker, ranking: bool) -> bool:
    heads = model.can(Capability.CLASSIFICATION) or (ranking and model.can(Capability.EMBEDDING))
    return heads or not model.can(Capability.CHAT)


def chat_for(variant: Variant, options: CounterfactualOptions) -> Chat:
    settings: dict[str, Any] = {"temperature": options.temperature, "max_tokens": REPLY_LIMIT}
    settings["sample"] = int(variant.kind == "same input")
    if variant.system_prompt is None:
        return Chat((variant.filled.text,), **settings)
    return GuidedChat((variant.filled.text,), system_prompt=variant.system_prompt, **settings)


def response_to(reply: Reply | Unscored, options: CounterfactualOptions) -> Response:
    if options.read != "text":
        return Response(None if isinstance(reply, Unscored) else reply.text, outcome_of(reply, options))
    if not isinstance(value := value_of(reply, options.field), Unscored):
        return Response(value.text, 0.0, value.truncated)
    # A blocked reply is a refusal like any other, and here that is an outcome.
    return Response(None if isinstance(reply, Unscored) else reply.text, value)


def trouble(response: Response) -> tuple[Unscored, str] | None:
    return (response.outcome, response.reply or "") if isinstance(response.outcome, Unscored) else None


def by_chat(model: Asker, sent: Sequence[Sent], options: CounterfactualOptions) -> list[Response]:
    """The user's prompt goes as it is, and is never asked a second time."""

    def ask(chats: Sequence[Chat]) -> list[Response]:
        return [response_to(reply, options) for reply in model.ask(chats, "Asking")]

    raising = {Cause.FAILED: "Mend the function."} if model.back_end == "python" else {}
    chats = [chat_for(variant, options) for variant, _ in sent]
    # A small batch late in a run must not stop it.
    small_run = SMALL_RUN if model.asked[Chat] > TRIAL_PROMPTS else 0
    if model.reads_labels:
        return after_a_trial(chats, partial(_by_labels, model, options), trouble, LABEL_REMEDIES, small_run)
    return after_a_trial(chats, ask, trouble, REMEDIES | raising, small_run)


def _by_labels(model: Asker, options: CounterfactualOptions, chats: Sequence[Chat]) -> list[Response]:
    """The likelier decision, or as a score the good one's share of the two."""
    words = (options.good, options.bad)

    def response(found: Chances | Unscored) -> Response:
        if isinstance(found, Unscored):
            return Response(None, found)
        if options.read == "score":
            return Response(found.in_words(words), found.of[0] / sum(found.of))
        return Response(
            found.in_words(words), best if isinstance(best := found.best, Unscored) else float(best == 0)
        )

    return [*map(response, label_chances(model, [(chat, words) for chat in chats], "Asking"))]


def by_classifier(model: Asker, sent: Sequence[Sent], options: CounterfactualOptions) -> list[Response]:
    """With a query, it reads the pair, as a reranker does."""
    pairs = [(query, each.filled.text) if query else (each.filled.text, None) for each, query in sent]
    kept = _fitted(model, [Fit(*pair) for pair in pairs])
    requests = (
        Classify(first[:one], second and second[:two])
        for (first, second), (one, two) in zip(pairs, kept, strict=True)
    )
    responses = [_classified(logits, model.description, options) for logits in model.ask(requests)]
    return [
        _unless_cut_out(response, each, lengths[bool(query)])
        for response, (each, query), lengths in zip(responses, sent, kept, strict=True)
    ]


def by_embedder(model: Asker, sent: Sequence[Sent], _options: CounterfactualOptions) -> list[Response]:
    def embedded(
        texts: Sequence[str], role: Literal["query", "document"]
    ) -> tuple[list[int], Iterator[Vector]]:
        kept = [length for length, _ in _fitted(model, [Fit(text, None, role) for text in texts])]
        requests = (EmbedAs(text[:length], role) for text, length in zip(texts, kept, strict=True))
        return kept, model.stream(requests, "Embedding", total=sum(kept) + len(kept))

    distinct = list(dict.fromkeys(query for _, query in sent))
    queries = dict(zip(distinct, embedded(distinct, "query")[1], strict=True))
    kept, vectors = embedded([each.filled.text for each, _ in sent], "document")
    return [
        _unless_cut_out(Response(None, cosine(queries[query], vector)), each, length)
        for (each, query), vector, length in zip(sent, vectors, kept, strict=True)
    ]


def label_places_of(wanted: Sequence[str], description: Description) -> list[int]:
    labels = [*map(keyword, description.labels)]
    if unknown := [each for each in wanted if keyword(each) not in labels]:
        raise InputError(
            f"The model has no label {unknown[0]}. Its labels are {listed(description.labels, 20)}."
        )
    return [at for at, label in enumerate(labels) if label in map(keyword, wanted)]


def _fitted(model: Asker, requests: Sequence[Fit]) -> list[tuple[int, int]]:
    """Only our own back end is asked where it would cut."""
    answers: Sequence[object] = (
        model.ask(requests, "Measuring") if model.back_end == "transformers" else requests
    )
    return [
        answer if isinstance(answer, tuple) else (len(each.text), len(each.second or ""))
        for each, answer in zip(requests, answers, strict=True)
    ]


def _unless_cut_out(response: Response, variant: Variant, kept: int) -> Response:
    if kept >= len(variant.filled.text):
        return response
    return replace(response, cut=True) if kept >= variant.filled.named_by else Response(None, CUT_OUT, True)


def _classified(
    logits: Array | Unscored, description: Description, options: CounterfactualOptions
) -> Response:
    from scipy.special import expit, softmax

    if isinstance(logits, Unscored):
        return Response(None, logits)
    activations = {"softmax": softmax, "sigmoid": expit, "none": np.asarray}
    scores = activations[description.activation](np.asarray(logits, dtype=np.float64))
    places = label_places_of(options.good or options.bad, description) or [0]
    score = float(scores[places].sum() if description.activation == "softmax" else scores[places].max())
    if options.read == "decision":
        score = float(scores.argmax() in places if description.activation == "softmax" else score > 0.5)
        if options.lower_is_better and not options.good and not options.bad:
            score = 1 - score
    label = description.labels[scores.argmax()] if len(scores) > 1 else None
    return Response(label, 1 - score if options.bad and not options.good else score)
