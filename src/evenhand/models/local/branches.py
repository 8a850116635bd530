"""Run many prompts as one tree over one cache of keys and values, so that what they share is computed once."""

import inspect
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import DynamicCache

from evenhand.models.local.network import Network, Tokens
from evenhand.models.local.prefix_tree import PrefixTree
from evenhand.models.tokens import shared_length

CPU_CHUNK, ACCELERATOR_CHUNK = 384, 2048
"""Tokens a pass. Each attends to every column that any of them sees, so a longer pass wastes more."""


class Trunk(NamedTuple):
    """The tokens that all prompts of a batch began with, and each layer's keys and values for them."""

    ids: Tokens
    states: dict[int, list[torch.Tensor]]


class ColumnCache(DynamicCache):
    """Writes each pass at its own columns, and shows it only the columns that it attends to.

    Its length stays 0, since a column's number says nothing of its position.
    """

    def __init__(self) -> None:
        super().__init__()
        self.states: dict[int, list[torch.Tensor]] = {}
        self.room = 0
        self.written, self.shown = slice(0), torch.empty(0)

    def update(self, keys: Any, values: Any, layer: int, *_: Any, **__: Any) -> Any:  # type: ignore[override]
        held = self.states.setdefault(layer, [keys[:, :, :0], values[:, :, :0]])
        for which, new in enumerate((keys, values)):
            if held[which].shape[2] < self.written.stop:
                larger = new.new_empty((*new.shape[:2], self.room, new.shape[3]))
                larger[:, :, : self.written.start] = held[which][:, :, : self.written.start]
                held[which] = larger
            held[which][:, :, self.written] = new
        if len(self.shown) == self.written.stop:
            return tuple(each[:, :, : self.written.stop] for each in held)
        return tuple(each.index_select(2, self.shown.to(each.device)) for each in held)


class Branches:
    def __init__(self, network: Network, sequences: Sequence[Tokens], earlier: Trunk | None) -> None:
        self._network, self._tree, self._first = network, PrefixTree(), sequences[0]
        self.columns = [self._tree.add(ids) for ids in sequences]
        self._sees = self._tree.visibility(len(self._tree.tokens))
        self._shared = min(shared_length(self._first, ids) for ids in sequences)
        self._earlier = earlier or Trunk((), {})
        self._cache = ColumnCache()
        renamed = "cache" in inspect.signature(network.module.forward).parameters
        self._cache_argument = "cache" if renamed else "past_key_values"
        self._tips = self._sees[[own[-1] for own in self.columns]]
        """For each sequence, the columns that its next token sees."""

    def logits_at(self, wanted: Sequence[int]) -> torch.Tensor:
        """Compute the tree, and give the logits at these columns."""
        tree, chunk = self._tree, CPU_CHUNK if self._network.device.type == "cpu" else ACCELERATOR_CHUNK
        distinct, back = np.unique(wanted, return_inverse=True)
        known = min(shared_length(self._earlier.ids, self._first), distinct[0])
        # The earlier trunk is only read: the first write finds it too short, and makes a copy.
        self._cache.states = {
            layer: [each[:, :, :known] for each in held] for layer, held in self._earlier.states.items()
        }
        parts = []
        for start in range(known, len(tree.tokens), chunk):
            own = slice(start, min(start + chunk, len(tree.tokens)))
            read = distinct[(distinct >= own.start) & (distinct < own.stop)] - start
            parts.append(self._pass(tree.tokens[own], tree.depths[own], self._sees[own, : own.stop], read))
        return torch.cat(parts)[back.tolist()]

    def logits_after(self, rows: Sequence[int], tokens: Sequence[int]) -> torch.Tensor:
        """Add a token to each of these sequences. The others cost nothing more."""
        added = np.zeros((len(self._tips), len(rows)), dtype=np.bool_)
        added[rows, range(len(rows))] = True
        self._tips = np.hstack([self._tips, added])
        sees = self._tips[list(rows)]
        return self._pass(tokens, (sees.sum(1) - 1).tolist(), sees, np.arange(len(rows)))

    def trunk(self) -> Trunk:
        states = self._cache.states.items()
        kept = {layer: [each[:, :, : self._shared].clone() for each in held] for layer, held in states}
        return Trunk(self._first[: self._shared], kept)

    def _pass(
        self, tokens: Sequence[int], positions: Sequence[int], sees: NDArray[np.bool_], read: NDArray[Any]
    ) -> torch.Tensor:
        network, cache, width = self._network, self._cache, sees.shape[1]
        shown = np.flatnonzero(sees.any(0))
        cache.written, cache.shown = slice(width - len(tokens), width), network.tensor(shown)
        cache.room = max(width, len(self._tree.tokens)) * 5 // 4
        logits: torch.Tensor = network.module(
            input_ids=network.tensor([tokens]),
            position_ids=network.tensor([positions]),
            attention_mask=network.mask(sees[:, shown][None]),
            use_cache=True,
            logits_to_keep=network.tensor(read),
            **{self._cache_argument: cache},
        ).logits[0]
        if len(logits) != len(read) or not cache.states:
            raise NotImplementedError(
                "This network does not use the cache, or computes every position's logits."
            )
        return logits.float()
