"""The labels' probabilities, from the likeliest tokens that a chat server lists."""

import math
from collections.abc import Sequence

from pydantic import BaseModel

from evenhand.models.replies.labels import spellings

BEFORE_A_LABEL = " \n\t*`\"'(["


class Token(BaseModel):
    token: str
    logprob: float | None
    top_logprobs: "list[Token] | None" = None


def label_probabilities(written: Sequence[Token], labels: Sequence[str]) -> tuple[tuple[float, ...], float]:
    """Each label's, and the least that was listed. It follows the reply while that may still become a label.

    A label of several tokens is seen only along that reply, since the server lists no other path.
    """
    places = {spelt: at for at, label in enumerate(labels) for spelt in spellings(label)}
    totals, said, chance, least = [0.0] * len(labels), "", 1.0, 0.0
    for step in written:
        for each in step.top_logprobs or ():
            if (at := places.get((said + each.token).strip(BEFORE_A_LABEL + ".:)]"))) is not None:
                totals[at] += chance * _probability(each)
        least = max(least, chance * min(map(_probability, step.top_logprobs or [step])))
        said, chance = (said + step.token).lstrip(BEFORE_A_LABEL), chance * _probability(step)
        if said.rstrip(BEFORE_A_LABEL) in places or not any(spelt.startswith(said) for spelt in places):
            break
    return tuple(totals), least


def _probability(token: Token) -> float:
    return 0.0 if token.logprob is None else math.exp(min(token.logprob, 0))
