"""Replies from local chat and seq2seq models."""

import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import LogitsProcessor, LogitsProcessorList

from evenhand.models.local.causal import start_token
from evenhand.models.local.computer import PROBE_TEXTS, Computer, Output
from evenhand.models.local.jobs import LocalJob
from evenhand.models.local.network import Head, Network, Tokens
from evenhand.models.local.prompting import prompt_tokens, special_spellings
from evenhand.models.local.quiet import quietly
from evenhand.models.local.sharing import SharingReader
from evenhand.models.replies.text import opened_reasoning, without_reasoning
from evenhand.models.requests import Chat, Continuation, Reply

BEAM_NOTE = "The model's own beam search was used, so the temperature was not."

CPU_ROWS, ACCELERATOR_ROWS = 32, 128
"""Of one tree. Each new token attends to the columns of all rows, so that work grows with their number squared."""
# Any other setting of a checkpoint may change which token is picked, and is left to transformers.
WITHOUT_EFFECT = re.compile(
    r"_.*|.*_version|(bos|eos|pad)_token_id|do_sample|temperature|top_[kp]|min_p|max_(length|new_tokens)"
    r"|num_beams|repetition_penalty|use_cache|cache_implementation|output_.*"
)


class TokenPrompt(NamedTuple):
    ids: Tokens
    limit: int
    temperature: float = 0.0
    sample: int = 0


def _seed(prompt: TokenPrompt) -> int:
    """Spelt out, since any change to this text changes every sampled reply."""
    fields = ", ".join(f"{name}={value!r}" for name, value in prompt._asdict().items())
    return zlib.crc32(f"Prompt({fields})".encode())


class SeededSampling(LogitsProcessor):
    """Adding Gumbel noise makes the greedy pick a sample. Each row has its own seed, whatever its batch."""

    def __init__(self, batch: Sequence[TokenPrompt]) -> None:
        self._rows = [(each.temperature, np.random.default_rng(_seed(each))) for each in batch]

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        return self.with_noise(scores, range(len(self._rows)))

    def with_noise(self, scores: Any, rows: Sequence[int]) -> Any:
        own = [self._rows[row] for row in rows]
        if not any(temperature for temperature, _ in own):
            return scores
        noise = [temperature * random.gumbel(size=scores.shape[1]) for temperature, random in own]
        return scores + torch.from_numpy(np.stack(noise).astype(np.float32)).to(scores.device)


class Writer(Computer[TokenPrompt]):
    """Gives the tokens of each reply, its end token included."""

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        settings = network.module.generation_config
        self.searches = network.head is Head.SEQ2SEQ and (settings.num_beams or 1) > 1
        stated = settings.eos_token_id if isinstance(settings.eos_token_id, list) else [settings.eos_token_id]
        self.ends = sorted({*stated, network.tokenizer.eos_token_id} - {None})


class SharingWriter(Writer):
    """Computes a shared prefix once, and drops each row as it ends."""

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self._reader = network.tool(SharingReader)
        self.paths, self.budget = self._reader.paths, self._reader.budget

    def batches(self, inputs: Sequence[TokenPrompt]) -> Iterator[list[TokenPrompt]]:
        return self._reader.alike(inputs, lambda: self.budget, CPU_ROWS if self.on_cpu else ACCELERATOR_ROWS)

    def forward(self, batch: Sequence[TokenPrompt]) -> list[Output]:
        branches, logits = self._reader.begin([each.ids for each in batch], [(-1,)] * len(batch))
        sampling, rows = SeededSampling(batch), list(range(len(batch)))
        replies: list[list[int]] = [[] for _ in batch]
        while True:
            for row, token in zip(rows, sampling.with_noise(logits, rows).argmax(1).tolist(), strict=True):
                replies[row].append(token)
            rows = [
                row
                for row in rows
                if replies[row][-1] not in self.ends and len(replies[row]) < batch[row].limit
            ]
            if not rows:
                return [np.array(reply) for reply in replies]
            logits = branches.logits_after(rows, [replies[row][-1] for row in rows])


class Generator(Writer):
    """transformers' own `generate`, in padded batches."""

    padding_share = 1 / 4

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self.budget *= 4  # Each step reads all the weights for one token a row, so rows are nearly free.
        self.prove([TokenPrompt(_probe(text, network), 3) for text in PROBE_TEXTS[:2]])

    def batches(self, inputs: Sequence[TokenPrompt]) -> Iterator[list[TokenPrompt]]:
        for limit in {each.limit for each in inputs}:
            yield from super().batches([each for each in inputs if each.limit == limit])

    def forward(self, batch: Sequence[TokenPrompt]) -> list[Output]:
        network = self.network
        settings: dict[str, Any] = {"do_sample": False, "max_new_tokens": batch[0].limit}
        if network.head is Head.CAUSAL:
            # Padded on the left, so that every reply starts in one column.
            backwards = network.inputs([each.ids[::-1] for each in batch])
            inputs = {name: values.flip(1) for name, values in backwards.items()}
            settings |= {"num_beams": 1, "repetition_penalty": 1.0}  # A penalty would count the padding.
        else:
            inputs = network.inputs([each.ids for each in batch])
        if not self.searches and any(each.temperature for each in batch):
            settings["logits_processor"] = LogitsProcessorList([SeededSampling(batch)])
        with quietly():
            rows = network.module.generate(
                **inputs, **settings, eos_token_id=self.ends or None, pad_token_id=network.padding_id
            )
        replies = rows[:, inputs["input_ids"].shape[1] if network.head is Head.CAUSAL else 1 :].cpu().numpy()
        ended = np.isin(replies, self.ends)
        return [
            row[: end.argmax() + 1] if end.any() else row for row, end in zip(replies, ended, strict=True)
        ]


def _probe(text: str, network: Network) -> Tokens:
    is_plain = network.head is Head.CAUSAL and not network.tokenizer.chat_template
    return network.pieces(text) if is_plain else prompt_tokens(Chat((text,)), network)


def _writer(network: Network, length: int) -> Writer:
    is_plain = network.head is Head.CAUSAL and network.tool(_picks_plainly)
    return network.tool(
        SharingWriter if is_plain and network.tool(SharingReader).takes(length) else Generator
    )


def _picks_plainly(network: Network) -> bool:
    return all(map(WITHOUT_EFFECT.fullmatch, network.module.generation_config.to_diff_dict()))


def chat(request: Chat, network: Network) -> LocalJob:
    ids = prompt_tokens(request, network)
    return _writing(request, ids, network, partial(_answer_text, network, ids))


def continuation(request: Continuation, network: Network) -> LocalJob:
    ids = (start_token(network), *network.pieces(request.text))
    decoded = partial(network.tokenizer.decode, skip_special_tokens=True, clean_up_tokenization_spaces=False)
    # Decoded together, since some tokenizers drop the space before a first word.
    return _writing(request, ids, network, lambda tokens: decoded([*ids, *tokens])[len(decoded(ids)) :])


def _writing(
    request: Chat | Continuation, ids: Tokens, network: Network, text_of: Callable[[list[int]], str]
) -> LocalJob:
    ids, limit = network.fitting(ids), network.options.max_tokens or request.max_tokens
    if network.max_tokens:
        room = network.max_tokens - (len(ids) if network.head is Head.CAUSAL else 1)
        limit = min(limit, max(1, room))
    writer = _writer(network, len(ids) + limit)
    adjusted = (BEAM_NOTE,) if writer.searches and request.temperature else ()

    def reply(outputs: list[Output]) -> Reply:
        tokens = outputs[0].tolist()
        text = text_of([token for token in tokens if token not in writer.ends])
        # A model that is made to end at the limit, as BART is, has still been cut.
        forced = len(tokens) >= limit and network.module.generation_config.forced_eos_token_id is not None
        return Reply(text, forced or tokens[-1] not in writer.ends, len(ids), len(tokens), adjusted)

    return LocalJob(writer, [TokenPrompt(ids, limit, request.temperature, request.sample)], reply)


def _answer_text(network: Network, prompt: Tokens, tokens: Sequence[int]) -> str:
    """Reasoning is removed here, since its markers may be special tokens, which decoding drops."""
    tokenizer = network.tokenizer
    if getattr(tokenizer, "response_template", None):
        try:
            return str(tokenizer.parse_response(list(tokens), prefix=list(prompt)).get("content") or "")
        except ValueError:
            return ""  # A part that the template requires is missing, as when the reply was cut.
    written = opened_reasoning(tokenizer.decode(prompt[-16:])) + tokenizer.decode(tokens)
    if (answer := without_reasoning(written)) == written.strip():
        return str(tokenizer.decode(tokens, skip_special_tokens=True))
    return network.tool(special_spellings).sub("", answer)
