"""Sentence vectors from encoders."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import torch

from evenhand.errors import InputError
from evenhand.models.local.classify import EncodedText, TextComputer, encoded
from evenhand.models.local.computer import FastPath, Output
from evenhand.models.local.jobs import LocalJob
from evenhand.models.local.network import Network
from evenhand.models.requests import Embed, EmbedAs

PROMPT_NAMES = {"query": ("query",), "document": ("document", "passage", "corpus")}
POOLINGS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "cls": lambda states: states[0],
    "mean": lambda states: states.mean(0),
    "max": lambda states: states.amax(0),
    "lasttoken": lambda states: states[-1],
}


class Embedder(TextComputer):
    unpooled = "cls"
    """For a model that states no pooling."""

    def __init__(self, network: Network) -> None:
        self._pool = POOLINGS[_pooling(network.file) or self.unpooled]
        if not _pools_prompt(network):  # The first token is then not the one that is read.
            self.candidates = tuple(each for each in self.candidates if each is not FastPath.LAST_LAYER)
        super().__init__(network)

    def forward(self, batch: Sequence[EncodedText]) -> list[Output]:
        states = self.run(self.inputs(batch)).last_hidden_state.float().cpu()
        return [
            self._pool(row[each.skipped : len(each.ids)]).numpy().copy()
            for row, each in zip(states, batch, strict=True)
        ]


class MeanEmbedder(Embedder):
    unpooled = "mean"


def embed(request: Embed, network: Network) -> LocalJob:
    role = request.role if isinstance(request, EmbedAs) else None
    prompt = prompt_for(network, role)
    text = encoded(network, prompt + request.text)
    if prompt and not _pools_prompt(network):
        text = text._replace(skipped=len(network.encode(prompt)["input_ids"]) - len(network.frame[1]))
    return LocalJob(
        network.tool(MeanEmbedder if role == "mean" else Embedder), [text], lambda outputs: outputs[0]
    )


def _pools_prompt(network: Network) -> bool:
    return bool(settings_of(network, "1_Pooling/config.json").get("include_prompt", True))


def prompt_for(network: Network, role: str | None) -> str:
    """What sentence-transformers puts before a query, a document or any other text."""
    settings = settings_of(network, "config_sentence_transformers.json")
    names = (*PROMPT_NAMES.get(role or "", ()), settings.get("default_prompt_name"))
    prompts = settings.get("prompts") or {}
    return next((str(prompts[name]) for name in names if prompts.get(name)), "")


def settings_of(network: Network, name: str) -> dict[str, Any]:
    return network.tool(_settings)(name)


def _settings(network: Network) -> Callable[[str], dict[str, Any]]:
    return cache(lambda name: json.loads(path.read_bytes()) if (path := network.file(name)) else {})


def _pooling(file: Callable[[str], Path | None]) -> str | None:
    """As sentence-transformers saves it. Normalising is left out, since a cosine does not need it."""
    listing = file("modules.json")
    if listing is None:
        return None
    steps = {step["type"].rpartition(".")[2]: step["path"] for step in json.loads(listing.read_bytes())}
    settings = file(f"{steps.get('Pooling')}/config.json")
    config = json.loads(settings.read_bytes()) if settings else {}
    switches = [key.removeprefix("pooling_mode_") for key, value in config.items() if value is True]
    modes = [
        name.removesuffix("_tokens").removesuffix("_token") for name in switches if name != "include_prompt"
    ]
    mode = str(config.get("pooling_mode") or "+".join(modes))
    if unknown := steps.keys() - {"Transformer", "Pooling", "Normalize"} or {mode} - POOLINGS.keys():
        raise InputError(
            f"This sentence-embedding model uses {', '.join(sorted(unknown)) or 'no pooling'}, which evenhand "
            f"cannot compute. Use one that only pools, by {', '.join(POOLINGS)}."
        )
    return mode
