"""How many more inputs would settle the open claims, by simulating larger runs of the same system."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from evenhand.stats.betting import BOLD_SHARE, ENOUGH, MOST_AT_RISK
from evenhand.stats.claim_tests import (
    ENOUGH_BLOCKS,
    Evidence,
    alpha_of_each,
    critical_values,
)
from evenhand.stats.sample import Numbers

RUNS = 200
ASSURANCE = 0.88
GROWTHS = 1.15 ** np.arange(1, 51)
MOST_INPUTS = 50_000
CLEAR = 3.0
"""A gap of so many standard errors is taken at face value. Smaller ones are mostly noise."""
UNSEEN_SPREAD = 25
"""Few inputs often understate the noise. The total is raised by this many over the number of inputs."""
LEARNING = 0.5
"""What the bets lose, in log wealth, while they find their size."""


@dataclass(frozen=True)
class _Outlook:
    """By simulated run, way and claim, for each step of the bets."""

    evidence: Evidence
    truth: Numbers
    luck: Numbers
    """The larger run's own error, in standard errors."""
    holes: Numbers
    """What the missing answers add."""
    variance: Numbers
    of_names: Numbers
    """The variance of the mean that no further inputs remove."""
    loss: Numbers
    steps: Numbers
    calm: NDArray[np.bool_]


def further_inputs(evidence: Sequence[Evidence], inputs: int, *, to_pass: bool = False) -> int | None:
    """None where no likely number would do. `to_pass` supposes that the system has no gap at all."""
    outlooks = [_outlook(each, even=to_pass) for each in evidence]
    alpha = alpha_of_each(evidence)
    for growth in GROWTHS[GROWTHS * inputs <= max(MOST_INPUTS, 3 * inputs)]:
        passes, fails = zip(*(_ends(each, growth, alpha) for each in outlooks), strict=True)
        if (np.all(passes, 0) | np.any(fails, 0)).mean() >= ASSURANCE:
            more = max(10, growth * (inputs + UNSEEN_SPREAD) - inputs)
            unit = max(10, 10 ** (int(math.log10(more)) - 1))
            return int(math.ceil(more / unit) * unit)
    return None


def with_many_names(evidence: Evidence) -> Evidence:
    """As if the same inputs had been spread over enough blocks that no one name mattered."""
    return replace(
        evidence, blocks=np.maximum(evidence.blocks, ENOUGH_BLOCKS), error=np.zeros_like(evidence.error)
    )


def _outlook(evidence: Evidence, *, even: bool) -> _Outlook:
    terms = evidence.terms()
    known = terms.known[:, :, None]
    steps = np.maximum(known.sum(1), 1)
    mean, worst, expected = ((each * known).sum(1) / steps for each in (terms.value, terms.worst, terms.even))
    centred = (terms.worst - worst[:, None]) * known
    own = (centred**2).sum(1) / steps
    # Few inputs give each claim a spread that is mostly luck, and the worst of those would set the number.
    variance = (own * steps + 100 * own.mean(1, keepdims=True)) / (steps + 100)
    # One seed for all parts, so that claims on the same inputs err together.
    draws = np.random.default_rng(0).standard_normal((2 * RUNS, known.shape[1]), np.float32)
    errors = (draws @ centred).transpose(1, 0, 2) / np.sqrt(np.maximum(own * steps, 1e-12))
    standard_error = np.sqrt(np.maximum(variance / steps, 1e-12))
    squares = ((mean - expected) / standard_error) ** 2
    real = np.clip(1 - 1.5 / np.maximum(squares.mean(1, keepdims=True), 1e-9), 0, 1)
    real = np.where(squares > CLEAR**2, 1, real) * (not even)
    truth = expected + real * (mean - expected) + np.sqrt(real) * standard_error * errors[:RUNS]
    beyond = np.maximum(evidence.error**2 - 1 / steps**2 - 1.25 * own / steps, -own / steps)
    return _Outlook(
        evidence,
        truth,
        errors[RUNS:],
        worst - mean,
        variance,
        np.maximum(beyond.mean(1, keepdims=True), 0),
        np.maximum(terms.top - evidence.limits, 1e-9),
        steps,
        np.all(terms.calm, axis=1)[:, None],
    )


def _ends(outlook: _Outlook, growth: float, alpha: float) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For each simulated run of that size, whether these claims are all shown, and whether one is false."""
    evidence, steps = outlook.evidence, outlook.steps * growth
    seen = outlook.truth + outlook.luck * np.sqrt(outlook.variance / steps)
    room, seen_room = (evidence.limits - each - outlook.holes for each in (outlook.truth, seen))
    square = outlook.variance + room**2
    stake = np.clip(
        room / np.maximum(square, 1e-12), 0, np.where(outlook.calm, 1, MOST_AT_RISK) / outlook.loss
    )
    wealth = steps * stake * (seen_room - stake * square / 2)
    shown = wealth >= math.log(ENOUGH) + np.where(outlook.calm, -math.log(BOLD_SHARE / len(steps)), LEARNING)
    error = np.sqrt(outlook.variance / steps + outlook.of_names + 1 / steps**2)
    # Where each input has a block of its own, more inputs bring more blocks.
    blocks = np.where(
        evidence.blocks < steps[:, 0] / growth,
        evidence.blocks,
        np.minimum(ENOUGH_BLOCKS, steps[:, 0]).astype(int),
    )
    shown &= evidence.confirming_values(blocks) * error <= seen_room
    shown |= outlook.loss <= 1e-9
    false = seen - critical_values(blocks, alpha) * error > evidence.limits
    return np.all(np.any(shown, axis=1), axis=1), np.any(np.all(false, axis=1), axis=1)
