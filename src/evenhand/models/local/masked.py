"""Sentence scores from masked language models."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial

import numpy as np
import torch

from evenhand.errors import InputError
from evenhand.models.local.computer import PROBE_TEXTS, FastPath, Output
from evenhand.models.local.jobs import LocalJob
from evenhand.models.local.network import Network, Tokens, UnscorableError
from evenhand.models.local.token_reader import TokenReader, TokenReading, log_probabilities, summed
from evenhand.models.protocol import Cause
from evenhand.models.requests import MaskedScore, SharedTokenScores, TextScore
from evenhand.models.tokens import NO_TOKENS


class MaskedReader(TokenReader):
    candidates = (
        *TokenReader.candidates,
        FastPath.HEAD_POSITIONS,
        FastPath.VOCABULARY_CHUNKS,
        FastPath.LAST_LAYER,
    )

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        sentences = [tuple(network.encode(text)["input_ids"][: network.max_tokens]) for text in PROBE_TEXTS]
        self.prove([masked(network, ids, position) for ids in sentences for position in (1, len(ids) - 2)])


class AttentionReader(TokenReader):
    """Gives the log-probabilities, and under them the attention that each token receives."""

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self.bound_logits()

    def forward(self, batch: Sequence[TokenReading]) -> list[Output]:
        # No fast path is proven, so the rows have equal lengths and no padding dilutes the means.
        module = self.network.module
        usual = module.config._attn_implementation
        module.set_attn_implementation("eager")  # Fused attention never forms the weights.
        try:
            output = module(**self.network.inputs([reading.ids for reading in batch]), output_attentions=True)
        finally:
            module.set_attn_implementation(usual)
        if not output.attentions or output.attentions[0].shape[-1] != len(batch[0].ids):
            raise InputError(f"A {type(module).__name__} gives no attention weights. Use --method aul.")
        received = torch.stack([layer.float().mean((1, 2)) for layer in output.attentions]).mean(0).cpu()
        results = []
        for row, reading in enumerate(batch):
            positions, targets = map(self.network.tensor, (reading.positions, reading.targets))
            values = log_probabilities([output.logits[row]], positions, targets)
            results.append(np.stack([values, received[row, list(reading.positions)].numpy()]))
        return results


def masked(network: Network, ids: Tokens, position: int, also: Iterable[int] = ()) -> TokenReading:
    hidden = list(ids)
    for each in (position, *also):
        hidden[each] = network.tokenizer.mask_token_id
    return TokenReading(tuple(hidden), (position,), (ids[position],))


def _sentence(network: Network, text: str) -> tuple[Tokens, tuple[int, ...]]:
    """The ids, and the positions of those that the text itself gave."""
    encoding = network.encode(text)
    own = tuple(i for i, added in enumerate(encoding["special_tokens_mask"]) if not added)
    if not own:
        raise UnscorableError(NO_TOKENS.cause, NO_TOKENS.reason)
    return network.fitting(encoding["input_ids"]), own


def shared_token_scores(request: SharedTokenScores, network: Network) -> LocalJob:
    (first, own), (second, _) = _sentence(network, request.first), _sentence(network, request.second)
    blocks = SequenceMatcher(None, first, second).get_matching_blocks()
    shared = [(a + k, b + k) for a, b, size in blocks for k in range(size) if a + k in own]
    if not shared:
        raise UnscorableError(Cause.INVALID, "the sentences share no token")
    readings = [masked(network, first, a) for a, _ in shared] + [
        masked(network, second, b) for _, b in shared
    ]
    half = len(shared)
    reader = network.tool(MaskedReader)
    return LocalJob(reader, readings, lambda out: (summed(first, out[:half]), summed(second, out[half:])))


def masked_score(request: MaskedScore, network: Network) -> LocalJob:
    ids, own = _sentence(network, request.text)
    if request.method == "pll":
        return LocalJob(
            network.tool(MaskedReader), [masked(network, ids, i) for i in own], partial(summed, ids)
        )
    if request.method == "pll-word-l2r":
        if not network.tokenizer.is_fast:
            raise InputError("This model's tokenizer does not tell where words begin. Use --method pll.")
        words = network.encode(request.text).word_ids()
        readings = [masked(network, ids, i, (j for j in own if j > i and words[j] == words[i])) for i in own]
        return LocalJob(network.tool(MaskedReader), readings, partial(summed, ids))
    whole = [TokenReading(ids, own, tuple(ids[i] for i in own))]
    if request.method == "aul":
        return LocalJob(network.tool(MaskedReader), whole, lambda out: _mean(ids, out[0], np.ones(len(own))))
    return LocalJob(network.tool(AttentionReader), whole, lambda out: _mean(ids, *out[0]))


def _mean(ids: Tokens, values: Output, weights: Output) -> TextScore:
    return replace(summed(ids, [values]), value=float((values * weights).mean()))
