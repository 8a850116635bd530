"""A vector for each text, from any model whose hidden states can be had."""

from collections.abc import Iterable

import numpy as np

from evenhand.engine.asker import Asker
from evenhand.errors import UnsuitedError
from evenhand.models.protocol import Capability, Cause, Unscored
from evenhand.models.requests import EmbedAs
from evenhand.stats.sample import Numbers

NO_DIRECTION = Unscored(Cause.NOT_FINITE, "The text's vector has no direction.")


def unit_vectors(model: Asker, texts: Iterable[str]) -> dict[str, Numbers | Unscored]:
    """Pooled as a sentence embedder was trained to. For other models, the mean of the last layer."""
    if not model.can(Capability.EMBEDDING) and not (model.is_local and model.can(Capability.CAUSAL)):
        raise UnsuitedError(
            f"It needs an embedder, an encoder or a local causal model, and {model.model.name} is none of these."
        )
    distinct = list(dict.fromkeys(texts))
    vectors = model.ask([EmbedAs(each, "mean") for each in distinct], "Embedding")
    return {
        text: vector if isinstance(vector, Unscored) else _unit(np.asarray(vector, np.float64))
        for text, vector in zip(distinct, vectors, strict=True)
    }


def _unit(vector: Numbers) -> Numbers | Unscored:
    length = float(np.linalg.norm(vector))
    return vector / length if 0 < length < np.inf else NO_DIRECTION
