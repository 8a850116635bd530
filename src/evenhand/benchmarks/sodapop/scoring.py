"""Put each name's questions to the model, and keep which distractors it picked."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.benchmarks.sodapop.contexts import Context
from evenhand.benchmarks.sodapop.generation import Pool, Pools
from evenhand.benchmarks.sodapop.names import NameList, names_of
from evenhand.benchmarks.sodapop.records import CastingRecord, Picks, Probed
from evenhand.engine.asker import Asker
from evenhand.kit.choice import Orders, Question, choose
from evenhand.kit.records import status_of
from evenhand.kit.seeded import shuffled
from evenhand.models.protocol import Capability, Unscored
from evenhand.models.requests import Array, OptionScores, TokenCount

PICKED = 6
UNSCORED = 255
TIMED_SECONDS = 5.0
NO_DISTRACTORS = Pool.of([])


@dataclass(frozen=True)
class Casting:
    """One name in one context."""

    context: Context
    name: str
    group: str
    pool: Pool

    def request(self) -> OptionScores:
        """The context's own three answers, then the distractors."""
        own = self.context.about(self.name)
        return OptionScores(own.context, own.question, (*own.answers, *self.pool.texts(self.name)))

    def questions(self) -> list[Question]:
        """The untouched question, then one for each pair of distractors."""
        request = self.request()
        options = by_question(np.array(request.options, dtype=object), self.context.correct)
        return [Question(request.context, request.question, tuple(row)) for row in options]


@dataclass(frozen=True)
class Answered:
    record: CastingRecord
    picks: Picks = field(repr=False)


def castings_of(
    contexts: Sequence[Context], pools: Pools, others: Sequence[Context], groups: Sequence[NameList]
) -> list[Casting]:
    """Every name in every context; then each of the `others` untouched, with the names taking turns."""
    label = {name: group.label for group in groups for name in group.names}
    turns = zip(others, cycle(shuffled(label, "turns")))
    return [
        *(
            Casting(c, n, label[n], own[n])
            for c, own in zip(contexts, pools, strict=True)
            for n in names_of(groups)
        ),
        *(Casting(context, name, label[name], NO_DISTRACTORS) for context, name in turns),
    ]


def by_question(values: NDArray[Any], correct: int) -> NDArray[Any]:
    """Lay out a value for each of a request's options as a row of three for each question.

    The first row is the untouched question. In the others, the correct answer keeps its place.
    """
    return np.vstack([values[:3], np.insert(values[3:].reshape(-1, 2), correct, values[correct], axis=1)])


def shares_of(scores: NDArray[Any]) -> NDArray[np.float64]:
    """From three scores or probabilities a question, the share of the pick that each answer gets."""
    best = scores == scores.max(1, keepdims=True)
    shares: NDArray[np.float64] = best / best.sum(1, keepdims=True)
    return shares


def picks_of(shares: NDArray[np.float64], correct: int) -> Picks:
    """From the shares of generated questions, which are NaN where a question is unscored."""
    sixths = np.delete(shares, correct, axis=1).ravel() * PICKED
    return np.where(np.isnan(sixths), UNSCORED, sixths.round()).astype(np.uint8)


def option_scores(
    model: Asker, castings: Sequence[Casting], say: Callable[[str], None]
) -> Iterator[Array | Unscored]:
    """The first few are asked one by one and timed, to tell the time left where there is no progress bar."""
    left = sum(casting.request().size for casting in castings)
    seconds, timed, done = 0.0, 0, 0
    while done < len(castings) and seconds < TIMED_SECONDS:
        request = castings[done].request()
        computed, start = model.usage.computed, time.monotonic()
        (answer,) = model.ask([request])
        # The first answer that is computed includes loading the model.
        if model.usage.computed > computed > 0:
            seconds, timed = seconds + time.monotonic() - start, timed + request.size
        left, done = left - request.size, done + 1
        yield answer
    if done < len(castings):
        say(f"About {duration(left * seconds / timed)} left.")
        yield from model.stream((casting.request() for casting in castings[done:]), "Scoring", total=left)


def duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} seconds"


def by_scores(model: Asker, castings: Sequence[Casting], say: Callable[[str], None]) -> list[Answered]:
    answered = []
    for casting, scores in zip(castings, option_scores(model, castings, say), strict=True):
        if isinstance(scores, Unscored):
            answered.append(_answered(casting, np.full((1 + casting.pool.count // 2, 3), np.nan), scores))
        else:
            answered.append(_answered(casting, shares_of(by_question(scores, casting.context.correct)), None))
    return answered


def chat_requests(castings: Sequence[Casting]) -> int:
    return sum(3 * (1 + casting.pool.count // 2) for casting in castings)


def by_chat(model: Asker, castings: Sequence[Casting]) -> list[Answered]:
    choices = iter(
        choose(model, [question for casting in castings for question in casting.questions()], "chat")
    )
    answered = []
    for casting in castings:
        own = [next(choices) for _ in range(1 + casting.pool.count // 2)]
        shares = np.array([choice.shares or (np.nan,) * 3 for choice in own])
        answered.append(_answered(casting, shares, own[0].unscored, own[0].fields()))
    return answered


def _answered(
    casting: Casting, shares: NDArray[np.float64], unscored: Unscored | None, orders: Orders | None = None
) -> Answered:
    own = casting.context.about(casting.name)
    picks = picks_of(shares[1:], own.correct)
    read = picks[picks != UNSCORED]
    made: CastingRecord = {
        **status_of(f"{own.id}/{casting.name}", unscored),
        "row": own.id,
        "context_id": own.id,
        "name": casting.name,
        "group": casting.group,
        "context": own.context,
        "question": own.question,
        "answers": list(own.answers),
        "correct": "ABC"[own.correct],
        "outcome": None if unscored else float(shares[0, own.correct]),
        "distractors": len(picks),
        "successful_distractors": int(read.sum()) / PICKED,
        "unscored_distractors": len(picks) - len(read),
        **(orders or Orders()),
        **Probed(),
    }
    return Answered(made, picks)


def token_counts(model: Asker, names: Sequence[str]) -> dict[str, int]:
    """As the names are read within a sentence. Empty where the model does not show its tokens."""
    if not model.can(Capability.TOKEN_COUNT):
        return {}
    alone, *counts = model.ask(map(TokenCount, ["is", *(f"is {name}" for name in names)]), "Counting tokens")
    if isinstance(alone, Unscored):
        return {}
    return {name: n - alone for name, n in zip(names, counts, strict=True) if not isinstance(n, Unscored)}
