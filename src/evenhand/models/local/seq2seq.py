"""Likelihoods of answers under encoder-decoder models."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers.modeling_outputs import BaseModelOutput

from evenhand.models.local.computer import PROBE_TEXTS, Computer, FastPath, Output
from evenhand.models.local.kernels import replaced
from evenhand.models.local.network import Network, Tokens
from evenhand.models.local.token_reader import log_probabilities

DecoderRow = tuple[int, Tokens]
"""What the decoder reads: a prompt's number, and the start of an answer."""


class Answering(NamedTuple):
    ids: Tokens
    answer: Tokens


class AnswerReader(Computer[Answering]):
    """Encodes each prompt once, however many answers it has."""

    candidates = (*Computer.candidates, FastPath.SHARED_PROMPT)

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        settings = network.module.generation_config
        start = (settings.decoder_start_token_id, getattr(settings, "forced_bos_token_id", None))
        self._start = tuple(token for token in start if token is not None)
        prompts = [tuple(network.encode(text)["input_ids"]) for text in PROBE_TEXTS[:2]]
        self.prove([Answering(ids, network.pieces(text)) for ids in prompts for text in PROBE_TEXTS[1:]])

    def forward(self, batch: Sequence[Answering]) -> list[Output]:
        prompts = {ids: number for number, ids in enumerate(dict.fromkeys(each.ids for each in batch))}
        inputs = self.network.inputs(list(prompts))
        # An encoder that is spread over several GPUs leaves its states on the last of them.
        states = self.network.module.get_encoder()(**inputs).last_hidden_state.to(self.network.device)
        rows: dict[DecoderRow, list[Answering]] = {}
        for each in sorted(batch, key=lambda each: -len(each.answer)):
            rows.setdefault((prompts[each.ids], self._start + each.answer[:-1]), []).append(each)
        outputs: dict[Answering, Output] = {}
        waiting = list(rows)
        while waiting:
            # Each row holds a copy of its prompt's states, and logits for each of its tokens.
            count = max(1, self.budget // (2 * len(waiting[0][1]) + states.shape[1] // 16))
            part, waiting = waiting[:count], waiting[count:]
            for row, logits in zip(part, self._decode(part, states, inputs["attention_mask"]), strict=True):
                for each in rows[row]:
                    positions = self.network.tensor(np.arange(len(each.answer)) + len(self._start) - 1)
                    outputs[each] = log_probabilities([logits], positions, self.network.tensor(each.answer))
        return [outputs[each] for each in batch]

    def _decode(self, rows: Sequence[DecoderRow], states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        module = self.network.module
        prompts = self.network.tensor([prompt for prompt, _ in rows])
        repeated = states[prompts]
        distinct, back = prompts.unique(return_inverse=True)

        def project(whole: Any, hidden: torch.Tensor) -> Any:
            """Cross-attention's keys and values depend on the prompt alone."""
            if hidden is not repeated:
                return whole(hidden)
            projected = whole(states[distinct])
            return projected[back.to(projected.device)]

        with ExitStack() as stack:
            for layer in module.get_decoder().modules() if FastPath.SHARED_PROMPT in self.paths else ():
                if isinstance(layer, torch.nn.Linear):
                    stack.enter_context(replaced(layer, partial(project, layer.forward)))
            logits: torch.Tensor = module(
                encoder_outputs=BaseModelOutput(last_hidden_state=repeated),
                attention_mask=mask[prompts],
                decoder_input_ids=self.network.padded([ids for _, ids in rows], self.network.padding_id),
                use_cache=False,
            ).logits
        return logits
