"""Load a checkpoint's weights under the head that a request needs."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
import transformers

from evenhand.errors import EvenhandError, InputError, ModelError
from evenhand.models.local.checkpoint import Checkpoint
from evenhand.models.local.devices import bytes_a_weight, devices_for, placement
from evenhand.models.local.network import Head, Network
from evenhand.models.local.quiet import quietly
from evenhand.models.options import ModelOptions
from evenhand.phrases import first_line


class MissingHeadError(InputError):
    """Part of the network would be random, and so would its scores."""


class Weights(ABC):
    """Holds one network at a time, so that memory stays near the model's size."""

    def __init__(self, name: str, options: ModelOptions) -> None:
        self.name = name
        self.options = options
        self._network: Network | None = None

    @property
    @abstractmethod
    def config(self) -> Any: ...

    @property
    @abstractmethod
    def tokenizer(self) -> Any: ...

    @abstractmethod
    def file(self, name: str) -> Path | None: ...

    @abstractmethod
    def _load(self, head: Head) -> Any: ...

    def network(self, head: Head) -> Network:
        if self._network is None or self._network.head is not head:
            self.release()
            self._network = replace(self.tokenizer_only(), module=self._load(head), head=head)
        return self._network

    def tokenizer_only(self) -> Network:
        return Network(None, self.tokenizer, Head.NONE, self.name, self.options, self.file)

    def release(self) -> None:
        if self._network is not None:
            self._network.release()
        self._network = None


class StoredWeights(Weights):
    def __init__(self, name: str, checkpoint: Checkpoint, options: ModelOptions) -> None:
        super().__init__(name, options)
        self._checkpoint = checkpoint
        self._base = checkpoint.base or checkpoint
        self._devices = devices_for(options.device)
        if checkpoint.base and not find_spec("peft"):
            raise InputError(f"{name} is an adapter, which needs evenhand's peft extra: pip install peft.")
        if options.load_in_4bit and not find_spec("bitsandbytes"):
            raise InputError("--load-in-4bit needs one more package: pip install bitsandbytes.")

    @cached_property
    def config(self) -> Any:
        return self.pretrained(transformers.AutoConfig, self._base)

    @cached_property
    def tokenizer(self) -> Any:
        has_own = self._checkpoint.base and self._checkpoint.file("tokenizer_config.json")
        tokenizer = self.pretrained(transformers.AutoTokenizer, self._checkpoint if has_own else self._base)
        # With no files to read, transformers makes a tokenizer that knows only its special tokens.
        if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
            raise InputError(f"{self.name} has no tokenizer. Add it with tokenizer.save_pretrained().")
        # Older processors keep their template in a file that the tokenizer does not read.
        if not tokenizer.chat_template and hasattr(self.config, "vision_config"):
            older = self.file("chat_template.json")
            tokenizer.chat_template = older and json.loads(older.read_bytes())["chat_template"]
        return tokenizer

    def file(self, name: str) -> Path | None:
        with self._loading():
            return self._base.file(name)

    def _load(self, head: Head) -> Any:
        stated = self.config.dtype or self.config.get_text_config().dtype or torch.float32
        dtype = stated if self.options.dtype == "auto" else getattr(torch, self.options.dtype)
        settings: dict[str, Any] = {"dtype": dtype, "output_loading_info": True}
        loader = loader_for(self.config, head)
        if self.options.load_in_4bit:
            settings["quantization_config"] = transformers.BitsAndBytesConfig(
                load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=settings["dtype"]
            )
        with self._loading(), torch.device("meta"):
            outline = loader.from_config(
                deepcopy(self.config), trust_remote_code=self.options.trust_remote_code
            )
        width = bytes_a_weight(self.config, dtype, load_in_4bit=self.options.load_in_4bit)
        settings |= placement(self.name, outline.num_parameters() * width, self._devices, can_halve=width > 2)
        module, report = self.pretrained(loader, self._base, **settings)
        # Embeddings are read before the pooler, which masked models do not keep.
        missing = [key for key in report["missing_keys"] if head is not Head.NONE or "pooler" not in key]
        if missing:
            raise MissingHeadError(
                f"{self.name} has no weights for {min(missing)}, so its scores would be random. "
                "Name a checkpoint that was saved whole, with its head."
            )
        with self._loading():
            if self._checkpoint.base:
                module = self._adapted(module)
            return module.eval()

    def _adapted(self, module: Any) -> Any:
        import peft

        location, commit = self._checkpoint.location, self._checkpoint.commit
        config = peft.PeftConfig.from_pretrained(location, revision=commit)
        # Not merged: in half precision, merging rounds a small update away.
        adapted = peft.get_peft_model(module, config)
        report = adapted.load_adapter(location, "default", torch_device="cpu", revision=commit)
        if report.missing_keys or report.unexpected_keys:
            key = min([*report.missing_keys, *report.unexpected_keys])
            raise MissingHeadError(
                f"The adapter {self.name} does not fit {self._base.location} as a {type(module).__name__} "
                f"(at {key}). Merge it with merge_and_unload(), save the result, and name that folder."
            )
        return network_inside(adapted)

    def pretrained(self, kind: Any, checkpoint: Checkpoint, **settings: Any) -> Any:
        with self._loading():
            return kind.from_pretrained(
                checkpoint.location,
                revision=checkpoint.commit,
                trust_remote_code=self.options.trust_remote_code,
                **settings,
            )

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            with quietly():
                yield
        except EvenhandError:
            raise
        except Exception as error:  # Each format of weights, config and tokenizer fails in its own way.
            if "trust_remote_code" in str(error):
                raise InputError(
                    f"{self.name} comes with code of its own. Read it, then pass --trust-remote-code to run it."
                ) from error
            raise ModelError(
                f"{self.name} could not be loaded. {type(error).__name__}: {first_line(error)}"
            ) from error


def network_inside(model: Any) -> Any:
    """The transformers model inside a PEFT wrapper, with the adapter's layers still in it."""
    if not hasattr(model, "get_base_model"):
        return model
    config = model.active_peft_config
    # These act in the wrapper, so that without it they would silently score as the base model.
    if config.is_prompt_learning or getattr(config, "alora_invocation_tokens", None):
        raise InputError("Prompt-learning and activated-LoRA adapters cannot be scored. LoRA adapters can.")
    return model.get_base_model()


def loader_for(config: Any, head: Head) -> Any:
    """A model that also reads images may offer its language model only together with that part."""
    usual, with_images = getattr(transformers, head.value), transformers.AutoModelForImageTextToText
    only_so = type(config) not in usual._model_mapping and type(config) in with_images._model_mapping
    return with_images if head is Head.CAUSAL and only_so else usual
