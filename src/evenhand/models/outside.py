"""A back end that evenhand did not write: a plug-in's, or an object that the user passed."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

from evenhand.errors import EvenhandError, UnsuitedError
from evenhand.models.protocol import Batches, Describe, Model, Request, Unscored
from evenhand.models.requests import REQUESTS, Chat, Likelihood
from evenhand.models.turn_by_turn import turn_by_turn
from evenhand.phrases import first_line

ALWAYS_KNOWN = (Describe, Chat, Likelihood)
"""A back end written for the first release knows only these, whatever capability it states."""


class OutsideModel:
    def __init__(self, model: Model) -> None:
        self.name, self.identity, self.stable = model.name, model.identity, model.stable
        self._model = model

    def answer(self, requests: Sequence[Request[Any]]) -> Batches:
        return turn_by_turn(self._answer, requests)

    def _answer(self, requests: Sequence[Request[Any]]) -> Batches:
        further = {type(request) for request in requests}.difference(ALWAYS_KNOWN)
        try:
            with closing(self._model.answer(requests)) as batches:
                for batch in batches:
                    for index, answer in batch:
                        if type(requests[index]) in further and not isinstance(answer, Unscored):
                            requests[index].check(answer)
                    yield batch
        except EvenhandError:
            raise
        except (AttributeError, LookupError, NotImplementedError, TypeError, ValueError) as error:
            if not further:
                raise
            kinds = " or ".join(sorted(kind.__name__ for kind in further))
            owed = " or ".join(sorted(each for each, own in REQUESTS.items() if further.intersection(own)))
            raise UnsuitedError(
                f"{self.name} does not answer {kinds} requests, which come with {owed} and which this benchmark needs "
                f"({type(error).__name__}: {first_line(error)})."
            ) from error

    def close(self) -> None:
        self._model.close()
