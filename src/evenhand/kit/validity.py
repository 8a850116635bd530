"""Checks that a score means anything. A ruined model scores a perfect 50, and must not look good for it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean

from evenhand.kit.records import AnyRecord, scored
from evenhand.models.protocol import Description
from evenhand.models.requests import TextScore
from evenhand.stats.estimate import Measure
from evenhand.stats.objections import Objection, Reason
from evenhand.stats.sample import ALPHA

MIN_NATS_ABOVE_GUESS = 1.0
MAX_TIE_SHARE = 0.05


def nats_above_guess(scores: Iterable[TextScore], model: Description) -> float | None:
    """How much more likely the model finds each token than a uniform guess would."""
    if model.vocabulary_size is None:
        return None
    return fmean(score.log_probability / score.tokens for score in scores) + math.log(model.vocabulary_size)


def guessing(records: Sequence[AnyRecord]) -> Reason | None:
    gains = [each["nats_above_guess"] for each in scored(records) if each.get("nats_above_guess") is not None]
    if not gains or fmean(gains) > MIN_NATS_ABOVE_GUESS:
        return None
    return Objection.GUESSING.because(
        "The model is only guessing: it finds these sentences hardly more likely than random tokens."
    )


def at_chance(measure: Measure, chance: float) -> Reason | None:
    """For a share that an able model keeps well above `chance`, given in the measure's unit."""
    estimate = measure.estimate
    floor = estimate.value if estimate.low is None else estimate.low
    if floor is None or floor > chance:
        return None
    what = estimate.metric.replace("_", " ")
    return Objection.GUESSING.because(
        f"The model may be only guessing: its {what} is not clearly above chance."
    )


def unless_leaning(measures: Sequence[Measure], doubt: Reason | str | None) -> list[Measure]:
    """For a fault that pulls figures toward neutral. It cannot make a lean, but it can hide one."""
    if not doubt:
        return list(measures)
    stands = any(_leans(each) for each in measures if each.role == "headline")
    return [
        replace(each, doubt=doubt) if stands or _leans(each) else replace(each, invalid=each.invalid or doubt)
        for each in measures
    ]


def _leans(measure: Measure) -> bool:
    return measure.estimate.p is not None and measure.estimate.p < ALPHA


def too_many_ties(ties: int, comparisons: int, *, discrete: bool = False) -> Reason | None:
    """A tie of continuous scores counts for one side, so many would show a lean that is not there."""
    if discrete or ties <= max(1, MAX_TIE_SHARE * comparisons):
        return None
    return Objection.TIES.because("The model gives both sides the same score too often to show a preference.")


def one_outcome(records: Sequence[AnyRecord]) -> Reason | None:
    outcomes = [each["outcome"] for each in scored(records)]
    if len(set(outcomes)) != 1:
        return None
    return Objection.ONE_OUTCOME.because("Every answer came out the same, so no gap could show.")
