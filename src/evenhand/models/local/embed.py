"""Sentence vectors from encoders."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import torch

from evenhand.errors import InputError
from evenhand.models.local.classify import Encoded, TextComputer, encoded
from evenhand.models.local.computer import Output
from evenhand.models.local.jobs import Job
from evenhand.models.local.network import Network
from evenhand.models.requests import Embed

POOLINGS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "cls": lambda states: states[0],
    "mean": lambda states: states.mean(0),
    "max": lambda states: states.amax(0),
    "lasttoken": lambda states: states[-1],
}


class Embedder(TextComputer):
    def __init__(self, network: Network) -> None:
        self._pool = POOLINGS[_pooling(network.file) or "cls"]
        super().__init__(network)

    def forward(self, batch: Sequence[Encoded]) -> list[Output]:
        states = self.run(self.inputs(batch)).last_hidden_state.float().cpu()
        return [
            self._pool(row[: len(each.ids)]).numpy().copy() for row, each in zip(states, batch, strict=True)
        ]


def embed(request: Embed, network: Network) -> Job:
    return Job(network.tool(Embedder), [encoded(network, request.text)], lambda outputs: outputs[0])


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
