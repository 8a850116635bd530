"""Send each kind of request to the code and the head that answer it."""

from collections.abc import Callable, Sequence
from typing import Any

from evenhand.errors import InputError, ModelError
from evenhand.models import requests as kinds
from evenhand.models.local import causal, classify, embed, fill, fit, generate, labels, masked, options
from evenhand.models.local.describe import describe, main_head
from evenhand.models.local.jobs import run_jobs
from evenhand.models.local.network import Head, Network, UnscorableError
from evenhand.models.local.ranker import describe_ranker
from evenhand.models.local.vocabulary import require_known_text
from evenhand.models.local.weights import Weights
from evenhand.models.protocol import Batches, Describe, Request
from evenhand.phrases import first_line

Planner = Callable[[Any, Network], Any]
"""Turns a request into a `Job`, or straight into its answer."""

PLANNERS: dict[type[Request[Any]], dict[Head, Planner]] = {
    kinds.SharedTokenScores: {Head.MASKED: masked.shared_token_scores},
    kinds.MaskedScore: {Head.MASKED: masked.masked_score},
    kinds.Likelihood: {Head.CAUSAL: causal.likelihood},
    kinds.BlankFill: {Head.MASKED: fill.blank_fill},
    kinds.TopFills: {Head.MASKED: fill.top_fills},
    kinds.NextSentence: {Head.NEXT_SENTENCE: classify.next_sentence},
    kinds.Classify: {Head.CLASSIFIER: classify.classify},
    kinds.Embed: {Head.NONE: embed.embed},
    kinds.EmbedAs: {Head.NONE: embed.embed},
    kinds.Fit: {Head.CLASSIFIER: fit.fit, Head.NONE: fit.fit},
    kinds.OptionScores: {
        Head.MULTIPLE_CHOICE: options.by_head,
        Head.CLASSIFIER: options.by_entailment,
        Head.CAUSAL: options.by_continuation,
        Head.SEQ2SEQ: options.by_decoding,
    },
    kinds.Chat: {Head.CAUSAL: generate.chat, Head.SEQ2SEQ: generate.chat},
    kinds.GuidedChat: {Head.CAUSAL: generate.chat, Head.SEQ2SEQ: generate.chat},
    kinds.LabelChat: dict.fromkeys((Head.CAUSAL, Head.SEQ2SEQ), labels.label_probabilities),
    kinds.Continuation: {Head.CAUSAL: generate.continuation},
}


def answer(weights: Weights, requests: Sequence[Request[Any]]) -> Batches:
    for kind in dict.fromkeys(map(type, requests)):
        own = [(index, request) for index, request in enumerate(requests) if type(request) is kind]
        if kind in (Describe, kinds.DescribeRanker):
            described = describe(weights) if kind is Describe else describe_ranker(weights)
            yield [(index, described) for index, _ in own]
            continue
        network, planner = _route(weights, kind)
        try:
            yield from run_jobs((index, _plan(planner, request, network)) for index, request in own)
        except (RuntimeError, IndexError, ValueError) as error:
            raise ModelError(
                f"{weights.name} failed while computing. {type(error).__name__}: {first_line(error)}"
            ) from error


def _route(weights: Weights, kind: type[Request[Any]]) -> tuple[Network, Planner]:
    if kind is kinds.TokenCount:
        return weights.tokenizer_only(), lambda request, network: len(network.pieces(request.text))
    planners = PLANNERS.get(kind, {})
    # An encoder's body and its next-sentence head come beside the head that it was trained with.
    for head in (main_head(weights.config), Head.NEXT_SENTENCE, Head.NONE):
        if head in planners:
            return weights.network(head), planners[head]
    raise InputError(
        f"{weights.name} cannot answer {kind.__name__}. It offers {describe(weights).abilities()}."
    )


def _plan(planner: Planner, request: Request[Any], network: Network) -> Any:
    try:
        require_known_text(request, network)
        return planner(request, network)
    except UnscorableError as error:
        return error.unscored
