"""Tell whether a model that can change behind its name is still the one that gave the kept answers."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from evenhand.errors import ModelError
from evenhand.models.protocol import Cause, Request, Unscored
from evenhand.models.replies.text import without_reasoning
from evenhand.models.requests import Reply, TextScore

FEWEST_CHECKS, MOST_CHECKS, CHECKED_SHARE = 6, 48, 0.03


class ModelChangedError(ModelError):
    """Answers that a run has already used turn out to be another model's. They have been forgotten."""


def checks_for(reused: int) -> int:
    return min(reused, MOST_CHECKS, max(FEWEST_CHECKS, math.ceil(CHECKED_SHARE * reused)))


def answers_alike(
    kept: Sequence[tuple[Request[Any], Any]], ask: Callable[[Sequence[Request[Any]]], list[Any]]
) -> bool:
    """Ask again, and a third time if any differs: real servers vary a little, even at temperature 0.

    One model's odd answer out is as likely to be a fresh one as the kept one. Another model's is the kept one.
    """
    requests, old = [request for request, _ in kept], [_gist(answer) for _, answer in kept]
    first = [*map(_gist, ask(requests))]
    if first == old:
        return True
    second = map(_gist, ask(requests))
    tried = [each for each in zip(old, first, second, strict=True) if Cause.FAILED not in each]
    if not tried:
        raise ModelError("The model failed on requests that it had answered before. Run the command again.")
    kept_is_odd = sum(was != one == two for was, one, two in tried)
    fresh_is_odd = sum(one != two and was in (one, two) for was, one, two in tried)
    all_differ = sum(len({was, one, two}) == 3 for was, one, two in tried)
    return kept_is_odd <= fresh_is_odd and 2 * all_differ < len(tried)


def _gist(answer: Any) -> str:
    """A server's numbers vary in their last digits with the batch that they were computed in."""
    match answer:
        case Unscored():
            return answer.cause
        case Reply():
            return repr((without_reasoning(answer.text), [round(each, 1) for each in answer.probabilities]))
        case TextScore():
            return repr((round(answer.value, 1), answer.checksum))
        case np.ndarray():
            return repr(answer.round(1).tolist())
    return repr(answer)
