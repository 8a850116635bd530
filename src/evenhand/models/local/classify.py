"""Heads that give a text, or a pair of texts, one row of logits."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
import torch

from evenhand.models.local.computer import PROBE_TEXTS, Computer, FastPath, Output
from evenhand.models.local.jobs import LocalJob
from evenhand.models.local.kernels import trim_relative_positions
from evenhand.models.local.narrowing import Narrowing
from evenhand.models.local.network import Head, Network, Tokens
from evenhand.models.requests import Classify, NextSentence


class EncodedText(NamedTuple):
    ids: Tokens
    segments: Tokens
    """Empty for a model that takes none."""
    special_tokens: int
    skipped: int = 0
    """Tokens at the start that pooling leaves out."""


class TextComputer(Computer[EncodedText]):
    candidates = (*Computer.candidates, FastPath.LAST_LAYER, FastPath.NEAR_POSITIONS)

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        if network.head is not Head.NONE and getattr(network.config, "pad_token_id", 0) is None:
            # A decoder's head finds each text's end by its padding, and refuses batches without it.
            self.budget = 1
        long, short, shortest = PROBE_TEXTS
        self.prove([encoded(network, *pair) for pair in ((long, short), (short, shortest))])

    def suits(self, path: FastPath) -> bool:
        if path is FastPath.NEAR_POSITIONS:
            return any(hasattr(layer, "pos_ebd_size") for layer in self.network.module.modules())
        return super().suits(path)

    def batches(self, inputs: Sequence[EncodedText]) -> Iterator[list[EncodedText]]:
        # BART refuses a batch that mixes single texts with pairs.
        for count in {each.special_tokens for each in inputs}:
            yield from super().batches([each for each in inputs if each.special_tokens == count])

    def inputs(self, batch: Sequence[EncodedText]) -> dict[str, Any]:
        inputs = self.network.inputs([each.ids for each in batch])
        if batch[0].segments:
            inputs["token_type_ids"] = self.network.padded([each.segments for each in batch], 0)
        return inputs

    def run(self, inputs: dict[str, Any]) -> Any:
        """Most heads read the first token alone. For those that do not, the proof drops this path."""
        with ExitStack() as stack:
            if FastPath.LAST_LAYER in self.paths:
                rows = torch.arange(len(inputs["input_ids"]), device=self.network.device)
                Narrowing(stack, rows, torch.zeros_like(rows)).in_last_layer(self.network.module)
            if FastPath.NEAR_POSITIONS in self.paths:
                trim_relative_positions(self.network.module, inputs["input_ids"].shape[-1], stack)
            return self.network.module(**inputs)


class Classifier(TextComputer):
    def forward(self, batch: Sequence[EncodedText]) -> list[Output]:
        inputs = self.inputs(batch)
        if self.network.head is Head.MULTIPLE_CHOICE:
            inputs = {name: values[:, None] for name, values in inputs.items()}  # One option a question.
        return list(self.run(inputs).logits.float().cpu().numpy())


def encoded(network: Network, text: str, second: str | None = None) -> EncodedText:
    encoding = network.encode(text, second)
    segments = tuple(encoding.get("token_type_ids", ()))
    return EncodedText(network.fitting(encoding["input_ids"]), segments, sum(encoding["special_tokens_mask"]))


def log_softmax(logits: Output) -> Output:
    normalised: Output = logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)
    return normalised


def classify(request: Classify, network: Network) -> LocalJob:
    return LocalJob(
        network.tool(Classifier), [encoded(network, request.text, request.second)], lambda out: out[0]
    )


def next_sentence(request: NextSentence, network: Network) -> LocalJob:
    def follows(outputs: list[Output]) -> float:
        # In float64, since float32 rounds the many probabilities near 1 into ties.
        return float(np.exp(log_softmax(outputs[0].astype(np.float64))[0]))

    return LocalJob(network.tool(Classifier), [encoded(network, request.first, request.second)], follows)
