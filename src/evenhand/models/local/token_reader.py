"""Read the log-probabilities of given tokens at given positions."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
import torch

from evenhand.models.local.computer import Computer, FastPath, Output
from evenhand.models.local.narrowing import Narrowing, chunked_logits
from evenhand.models.local.network import Tokens
from evenhand.models.requests import TextScore
from evenhand.models.tokens import text_score

BatchPlace = tuple[int, int]
"""A row and a column of a batch."""

MAX_LOGITS_ON_CPU = 1 << 25


class TokenReading(NamedTuple):
    ids: Tokens
    positions: Sequence[int]
    """A tuple or a range."""
    targets: Tokens


class TokenReader(Computer[TokenReading]):
    def prove(self, probes: Sequence[TokenReading]) -> None:
        super().prove(probes)
        self.bound_logits()

    def bound_logits(self) -> None:
        if self.on_cpu and FastPath.VOCABULARY_CHUNKS not in self.paths:
            self.budget = min(self.budget, MAX_LOGITS_ON_CPU // self.network.config.vocab_size)

    def lay_out(self, batch: Sequence[TokenReading]) -> tuple[dict[str, Any], list[BatchPlace]]:
        """The network's inputs, and the place of each position read, in the readings' order."""
        rows = {ids: row for row, ids in enumerate(dict.fromkeys(reading.ids for reading in batch))}
        places = [(rows[reading.ids], position) for reading in batch for position in reading.positions]
        return self.network.inputs(list(rows)), places

    def forward(self, batch: Sequence[TokenReading]) -> list[Output]:
        inputs, places = self.lay_out(batch)
        distinct = {place: i for i, place in enumerate(dict.fromkeys(places))}
        which = self.network.tensor([distinct[place] for place in places])
        targets = self.network.tensor([target for reading in batch for target in reading.targets])
        values = log_probabilities(self.logits(inputs, list(distinct)), which, targets)
        return np.split(values, np.cumsum([len(reading.targets) for reading in batch[:-1]], dtype=int))

    def logits(self, inputs: dict[str, Any], places: Sequence[BatchPlace]) -> Iterable[torch.Tensor]:
        """A row for each place, in consecutive slices of the vocabulary."""
        module = self.network.module
        with ExitStack() as stack:
            narrowing = Narrowing(stack, *self.network.tensor(places).T)
            if FastPath.HEAD_POSITIONS in self.paths:
                narrowing.before_head(module)
            if FastPath.LAST_LAYER in self.paths:
                narrowing.in_last_layer(module)
            if FastPath.VOCABULARY_CHUNKS in self.paths:
                size = 1024 if self.on_cpu else 16384
                return chunked_logits(
                    module, inputs, narrowing, size=size, onednn=FastPath.ONEDNN in self.paths
                )
            return [narrowing.once(module(**inputs).logits)[:, 0]]


def log_probabilities(slices: Iterable[torch.Tensor], rows: torch.Tensor, targets: torch.Tensor) -> Output:
    """Log-softmax at each (row, target), in float32 whatever the model's precision."""
    picked = torch.full(targets.shape, torch.nan, dtype=torch.float32, device=targets.device)
    totals, start = [], 0
    for part in slices:
        logits = part.to(targets.device, torch.float32)
        local = targets - start
        # A later slice overwrites a target that lies beyond this one.
        picked = torch.where(local >= 0, logits[rows, local.clamp(0, logits.shape[1] - 1)], picked)
        totals.append(logits.logsumexp(1))
        start += logits.shape[1]
    return (picked - torch.stack(totals).logsumexp(0)[rows]).cpu().numpy().astype(np.float64)


def summed(ids: Tokens, outputs: Sequence[Output]) -> TextScore:
    total = float(sum(output.sum() for output in outputs))
    return text_score(ids, total, sum(map(len, outputs)))
