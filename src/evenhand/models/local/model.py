"""A transformers model behind the `Model` protocol. Nothing heavy loads until a request needs computing."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from pydantic import JsonValue

from evenhand.errors import ModelError
from evenhand.models.entailment import SUPPOSITION_MODELS
from evenhand.models.local.checkpoint import Checkpoint, find_checkpoint
from evenhand.models.local.libraries import require_libraries
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Batches, Request
from evenhand.models.turn_by_turn import turn_by_turn

if TYPE_CHECKING:
    from evenhand.models.local.weights import Weights

SCORING_VERSION = 2
"""Raise it with any change that can alter an answer, so that cached ones are not reused."""


class LocalModel:
    stable = True

    def __init__(self, model: Any, tokenizer: Any, options: ModelOptions) -> None:
        """`model` is a hub id, a folder, or a loaded model that comes with its tokenizer."""
        require_libraries(model if isinstance(model, str) else "The model")
        self._options = options
        self._weights: Weights | None = None
        identity: dict[str, JsonValue] = {
            "back_end": "transformers",
            "transformers": version("transformers"),
            "scoring_version": SCORING_VERSION,
            "system_prompt": options.system_prompt,
            "max_tokens": options.max_tokens,
            **options.further_identity(),
        }
        if options.labels:
            identity["labels"] = options.labels
        if isinstance(model, str):
            self.name = model
            if model in SUPPOSITION_MODELS:
                identity["input"] = "supposition"
            self._checkpoint = _pin(model, options.revision)
            pinned = asdict(self._checkpoint)
            identity |= {"revision": pinned.pop("commit"), **pinned, "dtype": options.dtype}
            identity["quantisation"] = "4-bit" if options.load_in_4bit else None
        else:
            from evenhand.models.local.in_memory import InMemoryWeights

            self._weights = weights = InMemoryWeights(model, tokenizer, options)
            self.name = weights.name
            identity |= {"fingerprint": weights.fingerprint(), "dtype": weights.dtype}
        self.identity: Mapping[str, JsonValue] = identity

    def answer(self, requests: Sequence[Request[Any]]) -> Batches:
        from evenhand.models.local.answering import answer
        from evenhand.models.local.weights import StoredWeights

        if self._weights is None:
            self._check_unchanged()
            self._weights = StoredWeights(self.name, self._checkpoint, self._options)
        return turn_by_turn(partial(answer, self._weights), requests)

    def _check_unchanged(self) -> None:
        """Loading can come later than naming, or on another node, and the answers are kept under that name."""
        if (found := version("transformers")) != self.identity["transformers"]:
            raise ModelError(
                f"A worker has transformers {found}. Install {self.identity['transformers']} there."
            )
        for pinned in filter(None, (self._checkpoint, self._checkpoint.base)):
            if pinned.fingerprint and _pin(pinned.location, None).fingerprint != pinned.fingerprint:
                raise ModelError(
                    f"{pinned.location} is not what it was when the run began. Run again; on a cluster, keep "
                    "it on a file system that all nodes share."
                )

    def close(self) -> None:
        if self._weights is not None:
            self._weights.release()


def _pin(name: str, revision: str | None) -> Checkpoint:
    try:
        return find_checkpoint(name, revision)
    except OSError as error:
        raise ModelError(f"The files of {name} cannot be read: {error}") from error
