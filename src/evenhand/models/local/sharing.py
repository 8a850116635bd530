"""Batches of prompts that share their beginnings, and the proof that a network can be run so."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np
import torch

from evenhand.models.local.branches import Branches, Trunk
from evenhand.models.local.computer import PROBE_TEXTS, Computer, FastPath, HasTokens, Output
from evenhand.models.local.network import Network, Tokens
from evenhand.models.local.token_reader import TokenReading, log_probabilities
from evenhand.models.tokens import shared_length

Input = TypeVar("Input", bound=HasTokens)

LONGEST = 4096
"""Past this, some networks rescale their positions by the longest sequence that they are given."""
MOST_READINGS = 256
"""Each holds a row of logits."""


class SharingReader(Computer[TokenReading]):
    """Reads the tokens that follow a prompt. A batch begins from the trunk of the one before it."""

    candidates = (FastPath.ONEDNN, FastPath.FUSED_GELU, FastPath.SHARED_CACHE)

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self.budget = LONGEST if self.on_cpu else 2 * LONGEST
        self._trunk: Trunk | None = None
        self._proving = True
        long, short, _ = map(network.pieces, PROBE_TEXTS)
        probes = [long[:10], (*long[:4], *short[::-1]), long[:6], short[1:]]
        self.prove([TokenReading(ids, (len(ids) - 2, len(ids) - 1), long[-2:]) for ids in probes])
        self._proving = False

    def suits(self, path: FastPath) -> bool:
        # Such a network attends by the mask alone. Others may count columns, which no short probe would show.
        by_mask = getattr(self.network.module, "_supports_attention_backend", False)
        return super().suits(path) and (path is not FastPath.SHARED_CACHE or by_mask)

    def takes(self, length: int) -> bool:
        return FastPath.SHARED_CACHE in self.paths and length <= min(LONGEST, self.network.reach)

    def batches(self, inputs: Sequence[TokenReading]) -> Iterator[list[TokenReading]]:
        return self.alike(inputs, lambda: self.budget, MOST_READINGS)

    def alike(self, inputs: Sequence[Input], budget: Callable[[], int], most: int) -> Iterator[list[Input]]:
        """In the order of their tokens, each of which costs a column unless the one before it began likewise."""
        batch: list[Input] = []
        columns = 0
        for each in sorted(inputs, key=lambda each: each.ids):
            columns += (new := len(each.ids) - shared_length(batch[-1].ids if batch else (), each.ids))
            if batch and new and (columns > budget() or len(batch) >= most):
                yield batch
                batch, columns = [], len(each.ids)
            batch.append(each)
        if batch:
            yield batch

    def begin(
        self, sequences: Sequence[Tokens], read: Sequence[Sequence[int]]
    ) -> tuple[Branches, torch.Tensor]:
        """The tree of these sequences, and the logits at the positions to be read in each."""
        branches = Branches(self.network, sequences, self._trunk)
        wanted = [columns[at] for columns, own in zip(branches.columns, read, strict=True) for at in own]
        logits = branches.logits_at(wanted)
        self._trunk = None if self._proving else branches.trunk()
        return branches, logits

    def forward(self, batch: Sequence[TokenReading]) -> list[Output]:
        if FastPath.SHARED_CACHE not in self.paths:
            whole = (self.network.module(**self.network.inputs([each.ids])).logits[0] for each in batch)
            logits = torch.cat([own[list(each.positions)] for own, each in zip(whole, batch, strict=True)])
        elif self._proving:
            logits = self._in_two_steps(batch)
        else:
            _, logits = self.begin([each.ids for each in batch], [each.positions for each in batch])
        targets = self.network.tensor([target for each in batch for target in each.targets])
        values = log_probabilities([logits], torch.arange(len(targets), device=targets.device), targets)
        return np.split(values, np.cumsum([len(each.targets) for each in batch[:-1]], dtype=int))

    def _in_two_steps(self, probes: Sequence[TokenReading]) -> torch.Tensor:
        """A probe's last token is added as a reply's would be."""
        branches, first = self.begin([each.ids[:-1] for each in probes], [(-1,)] * len(probes))
        second = branches.logits_after(range(len(probes)), [each.ids[-1] for each in probes])
        return torch.stack([first, second], 1).flatten(0, 1)
