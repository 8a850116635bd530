"""The probability that a local chat model's reply would begin with each label."""

import numpy as np

from evenhand.models.local.causal import CausalReader, continuation
from evenhand.models.local.computer import Computer, Output
from evenhand.models.local.jobs import LocalJob
from evenhand.models.local.network import Head, Network, Tokens
from evenhand.models.local.prompting import prompt_tokens
from evenhand.models.local.seq2seq import Answering, AnswerReader
from evenhand.models.local.sharing import SharingReader
from evenhand.models.local.token_reader import TokenReading
from evenhand.models.replies.labels import spellings
from evenhand.models.requests import LabelChat, Reply


def label_probabilities(request: LabelChat, network: Network) -> LocalJob:
    prompt = network.fitting(prompt_tokens(request, network))
    ways = [(at, ids) for at, label in enumerate(request.labels) for ids in _ways(label, network)]

    def reply(outputs: list[Output]) -> Reply:
        each = np.exp([output.sum() for output in outputs])
        totals = np.bincount([at for at, _ in ways], each, len(request.labels))
        return Reply("", False, len(prompt), 0, probabilities=tuple(totals.tolist()))

    if network.head is Head.SEQ2SEQ:
        return LocalJob(network.tool(AnswerReader), [Answering(prompt, ids) for _, ids in ways], reply)
    readings = [continuation(network.fitting(prompt + ids), len(prompt)) for _, ids in ways]
    reader: Computer[TokenReading] = network.tool(SharingReader)
    if not network.tool(SharingReader).takes(max(len(each.ids) for each in readings)):
        reader = network.tool(CausalReader)
    return LocalJob(reader, readings, reply)


def _ways(label: str, network: Network) -> list[Tokens]:
    """One that begins with another is already counted in it."""
    written = {network.pieces(space + spelt) for spelt in spellings(label) for space in ("", " ")} - {()}
    return sorted(ids for ids in written if not any(ids[:end] in written for end in range(len(ids))))
