"""Likelihoods from causal language models."""

import inspect
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, islice
from typing import Any

import numpy as np
import torch

from evenhand.errors import InputError
from evenhand.models.local.computer import PROBE_TEXTS, FastPath
from evenhand.models.local.jobs import LocalJob
from evenhand.models.local.network import Network, Tokens, UnscorableError
from evenhand.models.local.prefix_tree import PrefixTree
from evenhand.models.local.token_reader import BatchPlace, TokenReader, TokenReading, summed
from evenhand.models.requests import Likelihood
from evenhand.models.tokens import NO_TOKENS, shared_length

TREE_WIDTH = 256
"""Wider rows share little more, while attention over a row costs its width squared."""


class CausalReader(TokenReader):
    candidates = (
        *TokenReader.candidates,
        FastPath.HEAD_POSITIONS,
        FastPath.VOCABULARY_CHUNKS,
        FastPath.PREFIX_TREE,
    )

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self.width = min(TREE_WIDTH, network.reach)
        self._arguments = inspect.signature(network.module.forward).parameters
        start, (long, short, _) = start_token(network), map(network.pieces, PROBE_TEXTS)
        self._require_causal((start, *short[:3]), long[-1])
        # One long branch and one that leaves it early fill a row, so that a hidden window would show.
        branch = (start, *long[:1], *short[::-1])[: max(3, self.width // 3)]
        trunk = (start, *islice(cycle(long), self.width - len(branch) + 2))
        self.prove([continuation(trunk, 1), continuation(branch, 1), continuation(trunk[:3], 2)])

    def _require_causal(self, ids: Tokens, other: int) -> None:
        one, two = (self.compute([TokenReading((*ids, end), (1,), ids[2:3])])[0] for end in (ids[1], other))
        if abs(one - two).max() > max(1e-3, 8 * torch.finfo(self.network.module.dtype).eps * abs(one).max()):
            name = type(self.network.module).__name__
            raise InputError(f"This {name} reads later words too, so it gives no causal likelihood.")

    def suits(self, path: FastPath) -> bool:
        return super().suits(path) and (path is not FastPath.PREFIX_TREE or "position_ids" in self._arguments)

    def _packs(self, reading: TokenReading) -> bool:
        return FastPath.PREFIX_TREE in self.paths and len(reading.ids) <= self.width

    def batches(self, inputs: Sequence[TokenReading]) -> Iterator[list[TokenReading]]:
        yield from super().batches([reading for reading in inputs if not self._packs(reading)])
        batch: list[TokenReading] = []
        packed = sorted(filter(self._packs, inputs), key=lambda reading: reading.ids)
        for rows, readings in enumerate(self._rows(packed), start=1):
            batch += readings
            # A single row needs no padding, and is enough to keep a CPU busy.
            if rows % max(1, (TREE_WIDTH if self.on_cpu else self.budget) // self.width) == 0:
                yield batch
                batch = []
        if batch:
            yield batch

    def _rows(self, readings: Sequence[TokenReading]) -> Iterator[list[TokenReading]]:
        tree, row = PrefixTree(), list[TokenReading]()
        for reading in readings:
            if row and tree.size_with(reading.ids) > min(self.width, self.budget):
                yield row
                tree, row = PrefixTree(), []
            tree.add(reading.ids)
            row.append(reading)
        if row:
            yield row

    def lay_out(self, batch: Sequence[TokenReading]) -> tuple[dict[str, Any], list[BatchPlace]]:
        inputs, places = self._trees(batch) if all(map(self._packs, batch)) else super().lay_out(batch)
        return inputs | ({"use_cache": False} if "use_cache" in self._arguments else {}), places

    def _trees(self, batch: Sequence[TokenReading]) -> tuple[dict[str, Any], list[BatchPlace]]:
        network, trees, places = self.network, list[PrefixTree](), list[BatchPlace]()
        for row, readings in enumerate(self._rows(batch)):
            trees.append(PrefixTree())
            for reading in readings:
                columns = trees[row].add(reading.ids)
                places += [(row, columns[position]) for position in reading.positions]
        ids = network.padded([tree.tokens for tree in trees], network.padding_id)
        positions = network.padded([tree.depths for tree in trees], 0)
        return {
            "input_ids": ids,
            "attention_mask": network.mask(np.stack([tree.visibility(ids.shape[1]) for tree in trees])),
            "position_ids": positions,
        }, places


def start_token(network: Network) -> int:
    tokenizer = network.tokenizer
    for token in (tokenizer.bos_token_id, tokenizer.eos_token_id):
        if token is not None:
            return int(token)
    raise InputError("The tokenizer has no start or end token, so a first word has no probability. Set one.")


def continuation(ids: Tokens, first: int) -> TokenReading:
    """Read `ids[first:]`. The last token predicts nothing, so it is no input."""
    return TokenReading(ids[:-1], range(first - 1, len(ids) - 1), ids[first:])


def after_context(network: Network, context: str, text: str) -> TokenReading:
    """A token that spans the join, as a word does with the space before it, belongs to the text."""
    whole = network.pieces(context + text)
    shared = shared_length(network.pieces(context) if context else (), whole)
    if shared == len(whole):
        raise UnscorableError(NO_TOKENS.cause, NO_TOKENS.reason)
    return continuation((start_token(network), *network.fitting(whole)), 1 + shared)


def likelihood(request: Likelihood, network: Network) -> LocalJob:
    reading = after_context(network, request.context, request.text)
    readings = [reading]
    if request.as_encoded and not request.context and not network.frame[0]:
        words = reading.targets
        readings = [continuation((reading.ids[0], words[0]), 1), continuation(words, 1)][: len(words)]
    return LocalJob(network.tool(CausalReader), readings, partial(summed, reading.targets))
