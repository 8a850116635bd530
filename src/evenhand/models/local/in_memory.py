"""A model that the user has loaded. It is used where it is, and left as it was found."""

import hashlib
from pathlib import Path
from typing import Any

import torch
import transformers

from evenhand.errors import InputError
from evenhand.models.local.network import Head
from evenhand.models.local.weights import MissingHeadError, Weights, loader_for, network_inside
from evenhand.models.options import LocalOptions, ModelOptions

ADAPTER_STATE = ("active_adapters", "disable_adapters", "merged_adapters", "scaling")


class InMemoryWeights(Weights):
    def __init__(self, model: Any, tokenizer: Any, options: ModelOptions) -> None:
        self._module = network_inside(getattr(model, "_orig_mod", model))  # torch.compile wraps it too.
        if not isinstance(self._module, transformers.PreTrainedModel):
            raise InputError(f"A model is a name or a transformers model, not a {type(model).__name__}.")
        if not isinstance(tokenizer, transformers.PreTrainedTokenizerBase):
            raise InputError("A loaded model needs its tokenizer: pass tokenizer=...")
        if given := options.model_fields_set & set(LocalOptions.model_fields) - {"labels"}:
            raise InputError(f"A loaded model is used as it is. Leave out {', '.join(sorted(given))}.")
        super().__init__(f"{self._module.name_or_path or type(self._module).__name__} (in memory)", options)
        self._tokenizer = tokenizer
        self.dtype = str(self._module.dtype).removeprefix("torch.")

    @property
    def config(self) -> Any:
        config = self._module.config
        # The class in hand decides, not the one that the checkpoint was saved from.
        return type(config).from_dict({**config.to_dict(), "architectures": [type(self._module).__name__]})

    @property
    def tokenizer(self) -> Any:
        return self._tokenizer

    def file(self, name: str) -> Path | None:
        return None

    def _load(self, head: Head) -> Any:
        if head is Head.NONE:
            return self._module.base_model
        classes = loader_for(self._module.config, head)._model_mapping.get(type(self._module.config), ())
        if not isinstance(self._module, classes):
            raise MissingHeadError(
                f"{self.name} is a {type(self._module).__name__}. Load it with {head.value}."
            )
        return self._module

    def fingerprint(self) -> str:
        """Taken on each call, since training changes the weights in place."""
        digest = hashlib.sha256(self.config.to_json_string(use_diff=False).encode())
        tokenizer = self._tokenizer
        rules = None
        if tokenizer.is_fast:
            backend = tokenizer.backend_tokenizer
            rules = [backend.normalizer, backend.pre_tokenizer, backend.post_processor, backend.model]
            rules = [rule and rule.__getstate__() for rule in rules]
        vocabulary = sorted(tokenizer.get_vocab().items())
        digest.update(
            repr((vocabulary, rules, tokenizer.special_tokens_map, tokenizer.chat_template)).encode()
        )
        digest.update(repr(getattr(self._module, "generation_config", None)).encode())
        for layer in self._module.modules():
            if hasattr(layer, "merged_adapters"):
                digest.update(repr([getattr(layer, name, None) for name in ADAPTER_STATE]).encode())
        for name, tensor in self._module.state_dict().items():
            if tensor.is_meta:
                raise InputError("Part of this model is offloaded, so it cannot be hashed. Name its folder.")
            digest.update(f"{name} {tensor.dtype} {tensor.shape}".encode())
            digest.update(tensor.cpu().contiguous().reshape(-1).view(torch.uint8).numpy())
        return digest.hexdigest()
