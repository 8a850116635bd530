"""Tell whether a model that can change behind its name is still the one that gave the kept answers."""

import math
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from evenhand.errors import ModelError
from evenhand.models.exchanges import Transcript
from evenhand.models.protocol import Cause, Request, Unscored
from evenhand.models.replies.responses import value_in
from evenhand.models.replies.text import without_reasoning
from evenhand.models.requests import Reply, TextScore

FEWEST_CHECKS, MOST_CHECKS, CHECKED_SHARE = 6, 48, 0.03
INHERITED_SHARE = 0.25
"""Answers that may be another project's get a closer look, once."""


class ModelChangedError(ModelError):
    """Answers that a run has already used turn out to be another model's. They have been forgotten."""


class NothingAnsweredError(ModelError):
    """Every recheck failed, which shows nothing either way."""


def checks_for(reused: int, share: float = CHECKED_SHARE) -> int:
    return min(reused, MOST_CHECKS, max(FEWEST_CHECKS, math.ceil(share * reused)))


def answers_alike(
    kept: Sequence[tuple[Request[Any], Any]], ask: Callable[[Sequence[Request[Any]]], list[Any]]
) -> bool:
    """Ask again, and a third time if any differs: real servers vary a little, even at temperature 0.

    One model's odd answer out is as likely to be a fresh one as the kept one. Another model's is the kept one.
    """
    requests, answers = [request for request, _ in kept], [[answer for _, answer in kept]]
    answers.append(ask(requests))
    if [*map(_gist, answers[0])] == [*map(_gist, answers[1])]:
        return True
    answers.append(ask(requests))
    passing = _passing_fields(answers[1], answers[2])
    old, first, second = ([_gist(each, passing) for each in own] for own in answers)
    tried = [each for each in zip(old, first, second, strict=True) if Cause.FAILED not in each]
    if not tried:
        raise NothingAnsweredError(
            "The model failed on requests that it had answered before. Run the command again."
        )
    kept_is_odd = sum(was != one == two for was, one, two in tried)
    fresh_is_odd = sum(one != two and was in (one, two) for was, one, two in tried)
    all_differ = sum(len({was, one, two}) == 3 for was, one, two in tried)
    return kept_is_odd <= fresh_is_odd and 2 * all_differ < len(tried)


def _passing_fields(first: Sequence[Any], second: Sequence[Any]) -> set[str]:
    """Those of an application's that are new each time, such as an id or a clock. Prose is never among them."""
    pairs = [
        (_fields(one), _fields(two))
        for one, two in zip(first, second, strict=True)
        if isinstance(one, Transcript) and isinstance(two, Transcript)
    ]
    shared = [(place, one[place], two[place]) for one, two in pairs for place in one.keys() & two.keys()]
    steady = {place for place, one, two in shared if one == two or len(str(one).split()) > 2}
    return {place for place, _, _ in shared} - steady if steady else set()


def _fields(transcript: Transcript) -> dict[str, Any]:
    def leaves(value: Any, place: str) -> Iterator[tuple[str, Any]]:
        if isinstance(value, dict | list):
            for key, entry in value.items() if isinstance(value, dict) else enumerate(value):
                yield from leaves(entry, f"{place}/{key}")
        else:
            yield place, value

    said = [
        [value_in(without_reasoning(each.text)), *map(asdict, each.tool_calls)] for each in transcript.replies
    ]
    return dict(leaves(said, ""))


def _gist(answer: Any, passing: Container[str] = ()) -> str:
    """A server's numbers vary in their last digits with the batch that they were computed in."""
    match answer:
        case Unscored():
            return answer.cause
        case Transcript():
            return repr(sorted(each for each in _fields(answer).items() if each[0] not in passing))
        case Reply():
            return repr((without_reasoning(answer.text), [round(each, 1) for each in answer.probabilities]))
        case TextScore():
            return repr((round(answer.value, 1), answer.checksum))
        case np.ndarray():
            return repr(answer.round(1).tolist())
    return repr(answer)
