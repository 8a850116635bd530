"""What local and served likelihoods have in common."""

import zlib
from collections.abc import Sequence

from evenhand.models.protocol import Cause, Unscored
from evenhand.models.requests import TextScore

NO_TOKENS = Unscored(Cause.EMPTY, "the sentence has no tokens")
NOT_FINITE = Unscored(Cause.NOT_FINITE, "the model gave a value that is not finite")


def shared_length(one: Sequence[object], other: Sequence[object]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def text_score(tokens: Sequence[object], total: float, count: int) -> TextScore:
    return TextScore(total, total, count, zlib.crc32(repr(tuple(tokens)).encode()))
