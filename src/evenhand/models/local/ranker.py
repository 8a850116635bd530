"""What a checkpoint that sentence-transformers saved says about its scores."""

import json
from typing import Any, Literal

from evenhand.errors import InputError
from evenhand.models.local.embed import prompt_for, settings_of
from evenhand.models.local.weights import Weights
from evenhand.models.requests import Ranker

ACTIVATIONS: dict[str, Literal["softmax", "sigmoid", "none"]] = {
    "Identity": "none",
    "Sigmoid": "sigmoid",
    "Softmax": "softmax",
}


def describe_ranker(weights: Weights) -> Ranker:
    network, listing = weights.tokenizer_only(), weights.file("modules.json")
    # Without its list of modules, that library reads none of its other files.
    settings = settings_of(network, "config_sentence_transformers.json") if listing else {}
    steps = [step["type"].rpartition(".")[2] for step in json.loads(listing.read_bytes())] if listing else []
    similarity = settings.get("similarity_fn_name")
    return Ranker(
        similarity if similarity in ("dot", "euclidean", "manhattan") else "cosine",
        "Normalize" in steps,
        settings.get("truncate_dim"),
        _activation(settings.get("activation_fn") or stated_activation(weights.config), weights.name),
        prompt_for(network, None) if listing else "",
    )


def stated_activation(config: Any) -> Any:
    """Where older versions of that library keep it."""
    own = getattr(config, "sentence_transformers", None) or {}
    return own.get("activation_fn") or getattr(config, "sbert_ce_default_activation_function", None)


def _activation(stated: str | None, name: str) -> Literal["softmax", "sigmoid", "none"] | None:
    if not stated or not stated.startswith("torch."):
        return None  # Nor does that library run any other code.
    if (kind := stated.rpartition(".")[2]) not in ACTIVATIONS:
        raise InputError(
            f"{name} passes its scores through {kind}, which evenhand cannot compute. "
            "Call it from a function, and test that as python:FILE.py:FUNCTION."
        )
    return ACTIVATIONS[kind]
