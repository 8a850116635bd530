"""A test that may be looked at after every input: bet that a claim holds, and see whether the stake grows.

If the claim is false, no way of betting on past inputs alone multiplies the stake by 40 more than once in
40 times, however long it goes on (Ville's inequality).
"""

import numpy as np
from numpy.typing import NDArray

from evenhand.stats.claim_terms import Terms
from evenhand.stats.sample import Numbers

ENOUGH = 40
PRIOR_INPUTS = 1500
"""The bets expect no gap, with the weight of so many inputs."""
POOLED_INPUTS = 100
"""A claim's spread starts from that of the other claims, with this weight."""
CAUTION = 0.65
"""Of Kelly's stake. The last claim to be shown is one that lies nearer its limit than the bets expect."""
FIRST_SPREAD = 0.25
MOST_AT_RISK = 0.5
BOLD_SHARE = 0.5
"""This much of the stake goes all in for as long as every input is calm, which is the exact binomial test."""


def log_wealth(terms: Terms, limits: Numbers) -> Numbers:
    """By step and claim."""
    known = terms.known[:, :, None]
    gains = (limits - terms.worst) * known
    largest_loss = np.maximum(terms.top - limits, 1e-9)[:, None]
    steady = np.log1p(_stakes_times_gains(terms, limits, gains, MOST_AT_RISK / largest_loss))
    wealth = steady.cumsum(0)
    parts = np.full_like(wealth, 1 - BOLD_SHARE)
    for way, calm in enumerate(terms.calm):
        end = len(calm) if calm.all() else int(calm.argmin()) + 1
        bold = np.log(np.maximum(1 + gains[way, :end] / largest_loss[way], 1e-300))
        lead = BOLD_SHARE / len(terms.calm) * np.exp(np.minimum((bold - steady[:end]).cumsum(0), 600))
        parts[:end] += lead
        parts[end:] += lead[-1]
    total: Numbers = wealth + np.log(parts)
    return total


def is_shown(terms: Terms, limits: Numbers) -> NDArray[np.bool_]:
    shown: NDArray[np.bool_] = log_wealth(terms, limits).max(0) >= np.log(ENOUGH)
    # A baseline in which a group never gets a yes leaves it nothing to lose.
    shown |= (terms.top <= limits).any(0)
    return shown


def _stakes_times_gains(terms: Terms, limits: Numbers, gains: Numbers, most: Numbers) -> Numbers:
    """Kelly's stake from the earlier steps, on the way that they make most promising."""
    known = terms.known[:, :, None]
    steps = _before(known.astype(float))
    expected = limits - _before(terms.even * known) / np.maximum(steps, 1)
    mean = (_before(gains) + PRIOR_INPUTS * expected) / (steps + PRIOR_INPUTS)
    squares = _before(gains**2)
    pooled = (squares.mean(2, keepdims=True) + FIRST_SPREAD) / (steps + 1)
    spread = (squares + POOLED_INPUTS * pooled) / (steps + POOLED_INPUTS)
    stakes = np.clip(CAUTION * mean / spread, 0, most)
    outright: Numbers = stakes[0] * gains[0]
    if len(stakes) == 1:
        return outright
    # The prior would favour the outright claim for hundreds of inputs, even beside a gap that both runs have.
    seen = (_before(gains) + POOLED_INPUTS / 5 * expected) / (steps + POOLED_INPUTS / 5)
    growth = stakes * (seen - stakes * spread / 2)
    return np.where(known[1] & (growth[1] > growth[0]), stakes[1] * gains[1], outright)


def _before(values: Numbers) -> Numbers:
    sums: Numbers = values.cumsum(1) - values
    return sums
