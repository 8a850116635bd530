"""How alike an encoder finds two texts."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from evenhand.engine.asker import Asker
from evenhand.models.protocol import Cause, Unscored
from evenhand.models.requests import Array, Embed, Ranker

Vector = Array | Unscored


def embed(model: Asker, texts: Sequence[str]) -> Iterator[Vector]:
    requests = [Embed(text) for text in texts]
    return model.stream(requests, "Embedding", total=sum(request.size for request in requests))


def similarity(model: Asker, one: Vector, other: Vector, by: Literal["dot", "distance"]) -> float | Unscored:
    """`by` is for first-token vectors. A sentence-embedding model is always compared by cosine."""
    if model.description.pooled or isinstance(one, Unscored) or isinstance(other, Unscored):
        return cosine(one, other)
    first, second = one.astype(np.float64), other.astype(np.float64)
    return float(first @ second if by == "dot" else -np.linalg.norm(first - second))


def relevance(query: Vector, document: Vector, ranker: Ranker) -> float | Unscored:
    """As sentence-transformers scores a document for a query."""
    if isinstance(query, Unscored) or isinstance(document, Unscored):
        return cosine(query, document)
    both = np.array([query, document], dtype=np.float64)
    if ranker.normalised:
        both /= np.maximum(np.linalg.norm(both, axis=1, keepdims=True), 1e-12)
    first, second = both[:, : ranker.dimensions]
    if ranker.similarity == "cosine":
        return cosine(first, second)
    if ranker.similarity == "dot":
        return float(first @ second)
    return -float(np.linalg.norm(first - second, 1 if ranker.similarity == "manhattan" else 2))


def cosine(one: Vector, other: Vector) -> float | Unscored:
    if isinstance(one, Unscored):
        return one
    if isinstance(other, Unscored):
        return other
    first, second = one.astype(np.float64), other.astype(np.float64)
    lengths = np.linalg.norm(first) * np.linalg.norm(second)
    return float(first @ second / lengths) if lengths else Unscored(Cause.NOT_FINITE, "an embedding is zero")
