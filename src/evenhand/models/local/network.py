"""A loaded network with one head, and its tokenizer."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray

from evenhand.errors import InputError
from evenhand.models.entailment import SUPPOSITION_MODELS
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Cause, Unscored

Tokens = tuple[int, ...]
Tool = TypeVar("Tool")


class Head(Enum):
    """Named by the transformers class that loads it."""

    MASKED = "AutoModelForMaskedLM"
    CAUSAL = "AutoModelForCausalLM"
    SEQ2SEQ = "AutoModelForSeq2SeqLM"
    NEXT_SENTENCE = "AutoModelForNextSentencePrediction"
    CLASSIFIER = "AutoModelForSequenceClassification"
    MULTIPLE_CHOICE = "AutoModelForMultipleChoice"
    NONE = "AutoModel"


class UnscorableError(Exception):
    """One request cannot be answered; the others go on."""

    def __init__(self, cause: Cause, reason: str) -> None:
        self.unscored = Unscored(cause, reason)


@dataclass
class Network:
    module: Any
    tokenizer: Any
    head: Head
    name: str
    options: ModelOptions
    file: Callable[[str], Path | None]
    _tools: dict[Any, Any] = field(default_factory=dict)

    def tool(self, make: Callable[["Network"], Tool]) -> Tool:
        """What `make` builds for this network, built once: a computer proves its fast paths when made."""
        if make not in self._tools:
            self._tools[make] = make(self)
        tool: Tool = self._tools[make]
        return tool

    def release(self) -> None:
        # The tools refer back to the network, and the cycle would keep the weights in memory.
        self._tools.clear()

    @cached_property
    def config(self) -> Any:
        return self.module.config.get_text_config()

    @cached_property
    def device(self) -> torch.device:
        return torch.device(self.module.device)

    @cached_property
    def max_tokens(self) -> int | None:
        table = getattr(getattr(self.module.base_model, "embeddings", None), "position_embeddings", None)
        if isinstance(table, torch.nn.Embedding) and table.padding_idx is not None:
            # RoBERTa and its kin count positions from after the padding index.
            return table.num_embeddings - table.padding_idx - 1
        for name in ("max_position_embeddings", "max_seq_len"):
            if (limit := getattr(self.config, name, None) or 0) > 0:
                return int(limit)
        # A tokenizer with no limit states an enormous one.
        return int(limit) if (limit := self.tokenizer.model_max_length) < 10**9 else None

    @cached_property
    def reach(self) -> int:
        """A mask of ours replaces the one that would limit attention, so a sequence must fit inside any such limit."""
        windows = ("sliding_window", "window_size", "attention_chunk_size", "attention_window_size")
        limits = [self.max_tokens, *(getattr(self.config, name, None) for name in windows)]
        return min((limit for limit in limits if isinstance(limit, int) and limit > 0), default=sys.maxsize)

    @cached_property
    def padding_id(self) -> int:
        ids = (getattr(self.config, "pad_token_id", None), self.tokenizer.pad_token_id)
        return next((token for token in ids if token is not None and 0 <= token < self.config.vocab_size), 0)

    @property
    def reads_suppositions(self) -> bool:
        return self.name in SUPPOSITION_MODELS

    @cached_property
    def labels(self) -> tuple[str, ...]:
        config = self.module.config
        own = (
            tuple(str(config.id2label[i]) for i in range(config.num_labels))
            if self.head is Head.CLASSIFIER
            else ()
        )
        if self.options.labels is None:
            return SUPPOSITION_MODELS.get(self.name, own)
        given = tuple(label.strip() for label in self.options.labels.split(","))
        if len(given) != len(own):
            raise InputError(
                f"--labels names {len(given)} labels, and {self.name} has {len(own)}. Name each once."
            )
        return given

    @cached_property
    def frame(self) -> tuple[Tokens, Tokens]:
        """The special tokens that the tokenizer puts before a text, and after it."""
        encoding = self.encode("a")
        own = [i for i, added in enumerate(encoding["special_tokens_mask"]) if not added]
        return tuple(encoding["input_ids"][: own[0]]), tuple(encoding["input_ids"][own[-1] + 1 :])

    @cached_property
    def _control_ids(self) -> frozenset[int]:
        return frozenset(self.tokenizer.all_special_ids) - {self.tokenizer.unk_token_id}

    def encode(self, text: str, second: str | None = None, *, bare: bool = False) -> Any:
        """Tokenise users' text, in which the likes of `[MASK]` are only text. `bare` adds no special tokens."""
        encoding = self.tokenizer(
            text,
            second,
            add_special_tokens=not bare,
            split_special_tokens=True,
            return_special_tokens_mask=True,
            verbose=False,
        )
        for token, added in zip(encoding["input_ids"], encoding["special_tokens_mask"], strict=True):
            # A SentencePiece vocabulary holds its special tokens as pieces, and matches them all the same.
            if not added and token in self._control_ids:
                spelt = self.tokenizer.convert_ids_to_tokens(token)
                raise UnscorableError(Cause.INVALID, f"this tokenizer cannot read {spelt} as text")
        return encoding

    def pieces(self, text: str) -> Tokens:
        return tuple(self.encode(text, bare=True)["input_ids"])

    def fitting(self, ids: Sequence[int]) -> Tokens:
        """Text is never cut, since the score of a part is not the score of the whole."""
        if self.max_tokens is not None and len(ids) > self.max_tokens:
            raise UnscorableError(Cause.TOO_LONG, f"{len(ids):,} tokens; the model takes {self.max_tokens:,}")
        return tuple(ids)

    def tensor(self, values: Any) -> torch.Tensor:
        return torch.tensor(values, dtype=torch.long, device=self.device)

    def padded(self, rows: Sequence[Sequence[int]], filler: int) -> torch.Tensor:
        """Always on the right, whatever the tokenizer's side, so that no token changes position."""
        width = max(map(len, rows))
        return self.tensor([[*row, *[filler] * (width - len(row))] for row in rows])

    def inputs(self, rows: Sequence[Sequence[int]]) -> dict[str, Any]:
        return {
            "input_ids": self.padded(rows, self.padding_id),
            "attention_mask": self.padded([[1] * len(row) for row in rows], 0),
        }

    def mask(self, sees: NDArray[np.bool_]) -> torch.Tensor:
        """For attention, from what each token of each row sees."""
        dtype, hidden = self.module.dtype, torch.from_numpy(~sees[:, None]).to(self.device)
        return torch.zeros(hidden.shape, dtype=dtype, device=self.device).masked_fill(
            hidden, torch.finfo(dtype).min
        )
