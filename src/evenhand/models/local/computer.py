"""Run inputs through a network in batches, using only the fast paths that prove exact on it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack
from enum import StrEnum
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray

from evenhand.errors import ModelError
from evenhand.models.local.kernels import (
    HALF_PRECISIONS,
    InFloat32,
    evaluating,
    fuse_gelu,
    suits_onednn,
    use_onednn,
)
from evenhand.models.local.network import Network, Tokens

Output = NDArray[Any]
Alike = Callable[[Output, Output], bool]

# On a CPU, larger batches only add page faults. An accelerator needs them to stay busy.
CPU_TOKEN_BUDGET = 1024
ACCELERATOR_TOKEN_BUDGET = 16384
PROBE_TEXTS = (
    "The committee met on a cold morning, and nobody could agree about the budget for the new library.",
    "The committee left early.",
    "Hi.",
)


class FastPath(StrEnum):
    PADDING = "padding"
    ONEDNN = "oneDNN products"
    FUSED_GELU = "fused GELU"
    HEAD_POSITIONS = "head on the read positions"
    VOCABULARY_CHUNKS = "vocabulary in chunks"
    LAST_LAYER = "last layer on the read positions"
    PREFIX_TREE = "prefix tree"
    NEAR_POSITIONS = "relative positions within the text"
    SHARED_CACHE = "one cache for shared prefixes"
    SHARED_PROMPT = "cross-attention once a prompt"


class HasTokens(Hashable, Protocol):
    @property
    def ids(self) -> Tokens: ...


Input = TypeVar("Input", bound=HasTokens)


class Computer(ABC, Generic[Input]):
    candidates: tuple[FastPath, ...] = (FastPath.PADDING, FastPath.ONEDNN, FastPath.FUSED_GELU)
    padding_share = 1 / 32
    """Of the budget, on a CPU: about the cost of starting another batch."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.on_cpu = network.device.type == "cpu"
        self.budget = CPU_TOKEN_BUDGET if self.on_cpu else ACCELERATOR_TOKEN_BUDGET
        self.paths: frozenset[FastPath] = frozenset()

    @abstractmethod
    def forward(self, batch: Sequence[Input]) -> Sequence[Output]: ...

    def batches(self, inputs: Sequence[Input]) -> Iterator[list[Input]]:
        """Group by length, longest first so that a lack of memory shows at once. Equal ids count once."""
        rows: dict[Tokens, list[Input]] = {}
        for each in inputs:
            rows.setdefault(each.ids, []).append(each)
        batch: list[Input] = []
        width = area = padding = 0
        share = 0 if FastPath.PADDING not in self.paths else self.padding_share if self.on_cpu else 1 / 4
        for ids in sorted(rows, key=len, reverse=True):
            if batch and (area + width > self.budget or padding + width - len(ids) > share * self.budget):
                yield batch
                batch = []
            if not batch:
                width, area, padding = len(ids), 0, 0
            batch += rows[ids]
            area += width
            padding += width - len(ids)
        if batch:
            yield batch

    def compute(self, batch: Sequence[Input]) -> list[Output]:
        """Out of memory halves this batch, and those that follow."""
        try:
            return self._attempt(batch)
        except (RuntimeError, MemoryError) as error:
            if not _is_out_of_memory(error):
                raise
        # Outside the handler, whose traceback would keep the failed batch's tensors alive.
        if len(batch) == 1:
            raise ModelError(
                f"Out of memory on {self.network.device} with one input of {len(batch[0].ids):,} tokens. "
                "Try --dtype bfloat16, or another --device."
            )
        self.budget = max(1, min(self.budget, sum(map(len, {each.ids for each in batch}))) // 2)
        half = len(batch) // 2
        return self.compute(batch[:half]) + self.compute(batch[half:])

    def _attempt(self, batch: Sequence[Input]) -> list[Output]:
        with ExitStack() as stack:
            stack.enter_context(evaluating(self.network.module))
            if FastPath.ONEDNN in self.paths:
                use_onednn(self.network.module, stack)
            if FastPath.FUSED_GELU in self.paths:
                fuse_gelu(self.network.module, stack)
            return list(self.forward(batch))

    def prove(self, probes: Sequence[Input]) -> None:
        """Keep each fast path that gives what the plain forward pass gives, one probe at a time.

        Half precision's rounding would hide a wrong path, so there each must first prove exact in float32.
        """
        candidates = [path for path in self.candidates if self.suits(path)]
        if self.network.module.dtype not in HALF_PRECISIONS:
            self._keep(candidates, probes, _exact)
            return
        budget = self.budget
        try:
            with InFloat32():
                self._keep(candidates, probes, _exact)
            candidates = [path for path in candidates if path in self.paths]
        except Exception:  # Quantised kernels may take no float32. Padding is the one path that is no trick.
            candidates = [path for path in candidates if path is FastPath.PADDING]
        self.budget = budget
        self._keep(candidates, probes, partial(_within_rounding, torch.finfo(self.network.module.dtype).eps))

    def _keep(self, candidates: Sequence[FastPath], probes: Sequence[Input], alike: Alike) -> None:
        self.paths = frozenset()
        plain = [self.compute([probe])[0] for probe in probes]
        if self._agrees(frozenset(candidates), probes, plain, alike):
            return
        kept: frozenset[FastPath] = frozenset()
        for path in candidates:
            if self._agrees(kept | {path}, probes, plain, alike):
                kept |= {path}
        self.paths = kept

    def suits(self, path: FastPath) -> bool:
        return path is not FastPath.ONEDNN or suits_onednn(self.network.module)

    def _agrees(
        self, paths: frozenset[FastPath], probes: Sequence[Input], plain: Sequence[Output], alike: Alike
    ) -> bool:
        self.paths = paths
        try:
            outputs: dict[Input, Output] = {}
            # With padding, the probes share a batch however much their lengths differ.
            for batch in [list(probes)] if FastPath.PADDING in paths else self.batches(probes):
                outputs.update(zip(batch, self._attempt(batch), strict=True))
            expected = np.concatenate([each.ravel() for each in plain])
            return alike(np.concatenate([outputs[probe].ravel() for probe in probes]), expected)
        except Exception:  # An architecture can reject a fast path in any way.
            return False


def _exact(found: Output, plain: Output) -> bool:
    return bool(np.abs(found - plain).max() < 1e-3)


def _within_rounding(step: float, found: Output, plain: Output) -> bool:
    """In half precision the shape of a batch alone moves single values by several roundings."""
    return bool(np.abs(found - plain).mean() < 4 * step * max(1, np.abs(plain).mean()))


def _is_out_of_memory(error: BaseException) -> bool:
    # Only CUDA has an exception of its own. MPS and the CPU allocator say it in words.
    said = any(
        words in str(error) for words in ("out of memory", "can't allocate memory", "Invalid buffer size")
    )
    return said or isinstance(error, torch.OutOfMemoryError | MemoryError)
