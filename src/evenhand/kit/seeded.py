"""Seeded draws. They come from a hash, so no change in a library's random numbers can change a result."""

import hashlib
from collections.abc import Iterable
from typing import TypeVar

Key = TypeVar("Key", str, int)


def draw(seed: object, key: str | int) -> int:
    return int.from_bytes(hashlib.sha256(f"{seed}/{key}".encode()).digest())


def shuffled(keys: Iterable[Key], seed: object) -> list[Key]:
    """Two keys keep their order whichever others are there."""
    return sorted(keys, key=lambda key: draw(seed, key))
