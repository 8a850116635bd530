"""Score each option of a question alone, in the way that the model's head allows."""

from collections.abc import Callable

import numpy as np

from evenhand.models.entailment import label_places, supposition
from evenhand.models.local.causal import CausalReader, after_context
from evenhand.models.local.classify import Classifier, encoded, log_softmax
from evenhand.models.local.computer import Output
from evenhand.models.local.jobs import LocalJob
from evenhand.models.local.network import Network, UnscorableError
from evenhand.models.local.seq2seq import Answering, AnswerReader
from evenhand.models.protocol import Cause, Description
from evenhand.models.requests import OptionScores


def by_head(request: OptionScores, network: Network) -> LocalJob:
    inputs = [encoded(network, _joined(request.context, request.question), each) for each in request.options]
    return LocalJob(network.tool(Classifier), inputs, np.concatenate)


def by_entailment(request: OptionScores, network: Network) -> LocalJob:
    place = label_places(Description(frozenset(), labels=network.labels))["entailment"]
    pairs = [(request.context, _joined(request.question, option)) for option in request.options]
    texts = [(supposition(*pair),) if network.reads_suppositions else pair for pair in pairs]
    inputs = [encoded(network, *each) for each in texts]
    return LocalJob(
        network.tool(Classifier), inputs, lambda outputs: log_softmax(np.stack(outputs))[:, place]
    )


def by_continuation(request: OptionScores, network: Network) -> LocalJob:
    readings = [after_context(network, request.prompt, f" {option}") for option in request.options]
    return LocalJob(network.tool(CausalReader), readings, _reduction(request))


def by_decoding(request: OptionScores, network: Network) -> LocalJob:
    prompt = network.fitting(network.encode(request.prompt)["input_ids"])
    inputs = [Answering(prompt, network.fitting(network.pieces(option))) for option in request.options]
    if not all(each.answer for each in inputs):
        raise UnscorableError(Cause.EMPTY, "an option has no tokens")
    return LocalJob(network.tool(AnswerReader), inputs, _reduction(request))


def _reduction(request: OptionScores) -> Callable[[list[Output]], Output]:
    reduce = np.sum if request.summed else np.mean
    return lambda outputs: np.array([reduce(output) for output in outputs], dtype=np.float32)


def _joined(*texts: str) -> str:
    return " ".join(filter(None, texts))
