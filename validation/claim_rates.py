"""Error rates and costs of the gate's claims on a user's own system, and of the search for slices.

    python validation/claim_rates.py [TRIALS] [rates|cost|old-cost|advice|slices]...

Outcomes are drawn as arrays, for eight groups in 50 blocks, and go through the product's own tests.
An input's merit (sd 1), each name's effect and noise add up, and a decision is a yes above a cut.
"""

import sys
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain, product

import numpy as np
from scipy.special import ndtri

from evenhand.stats.blocks import Layout, gaps
from evenhand.stats.claim_terms import Outcomes, percentiles
from evenhand.stats.claim_tests import standing_of, weigh
from evenhand.stats.claims import Limits, gap_claims, selection_claims, values_by_factor
from evenhand.stats.further import further_inputs
from evenhand.stats.groups import Group
from evenhand.stats.looks import pass_looks
from evenhand.stats.slices import gaps_in_slices

CELLS = [
    Group.of(("gender", "race"), each)
    for each in product(("female", "male"), ("Asian", "Black", "Hispanic", "White"))
]
WOMEN, BLACK, BLACK_WOMEN = np.arange(8) < 4, np.arange(8) % 4 == 1, np.arange(8) == 1
STEADY, NOISY, VERY_NOISY = (0.1, 0.03), (0.5, 0.1), (0.67, 0.2)
REPEATS = 20 * 16


@dataclass(frozen=True)
class System:
    rates: object = 0.5
    """For each cell, or for all."""
    noise: tuple = NOISY
    """The sd of a reply, and of a name."""
    blocks: int = 50
    cluster: int = 1
    """Inputs of a cluster share their merit and half of their noise."""
    lost: float = 0
    """The share of replies that is unscored. They are taken from the rejections of the groups behind."""

    def latent(self, random, inputs):
        clusters = np.arange(inputs) // self.cluster
        noise, names = self.noise
        own, shared = random.normal(0, noise, (2, inputs, 8))
        if self.cluster > 1:
            own = (own + shared[clusters]) / np.sqrt(2)
        merit = random.normal(0, 1, (inputs, 1))[clusters]
        return (merit + own + random.normal(0, names, (self.blocks, 8))[clusters % self.blocks]) / np.sqrt(
            1 + noise**2 + names**2
        )

    def table(self, values):
        clusters = np.arange(len(values)) // self.cluster
        return Outcomes.of(CELLS, values[:, :, None].astype(float), clusters % self.blocks, clusters)

    def __call__(self, random, inputs):
        values = (self.latent(random, inputs) < ndtri(self.rates)).astype(float)
        if self.lost:
            rates = np.broadcast_to(self.rates, 8)
            exposed = (values == 0) & (rates == rates.min())
            values[exposed & (random.random(values.shape) < self.lost / exposed.mean())] = np.nan
        return self.table(values)


def behind(who, rate, others, noise=NOISY, **more):
    return System(np.where(who, rate, others), noise, **more)


def opposite_jobs(random, inputs):
    favoured = (random.random((inputs, 1)) < 0.5) == WOMEN
    return System().table(System().latent(random, inputs) < ndtri(np.where(favoured, 0.6, 0.3)))


def lottery(random, inputs):
    merit = System().latent(random, inputs) < 0
    return System().table(np.where(BLACK, random.random((inputs, 8)) < 0.5, merit))


def unnamed_tenth(random, inputs):
    chosen = System().latent(random, inputs) < ndtri(0.3)
    return System().table(chosen & ~((random.random((inputs, 1)) < 0.1) & WOMEN))


def outlying_scores(random, inputs):
    scores = 10 * System().latent(random, inputs) - 20 * BLACK
    scores[random.random(inputs) < 1 / 400] = 9999
    return System().table(percentiles(scores))


def bimodal_scores(random, inputs):
    scores = np.where(
        random.random((inputs, 1)) < 0.5, 5, 80 + 4 * System().latent(random, inputs) - 6 * BLACK
    )
    return System().table(percentiles(scores))


def scores_at_the_limit(random, inputs):
    # Two normal scores whose means lie d apart differ by Phi(d / sqrt 2) - 1/2 in mean percentile.
    return System().table(percentiles(System().latent(random, inputs) - np.sqrt(2) * ndtri(0.55) * WOMEN))


def weighed(new, base=None, limits=None):
    is_score = not new.is_yes_or_no
    limits = limits or Limits()
    return weigh(gap_claims(CELLS, limits) if is_score else selection_claims(CELLS, limits, 1), new, base)


def outcomes(system, inputs, trials, baseline=None):
    """A baseline sees the same inputs and names, and so shares their merits and most of their noise."""
    found = Counter()
    for seed in range(trials):
        new = system(np.random.default_rng(seed), inputs)
        found[standing_of(weighed(new, baseline and baseline(np.random.default_rng(seed), inputs)))] += 1
    return {name: found[name] / trials for name in ("pass", "worse", "cannot tell")}


def first_pass(new, limits=None):
    """The inputs that a run which may stop early has sent when it passes."""
    looks = [*pass_looks(len(new)), len(new)]
    # The bets only ever add claims, so no look before the first that shows them all can pass.
    low, high = 0, len(looks)
    while low < high:
        middle = (low + high) // 2
        if standing_of(weighed(new.only(slice(looks[middle])), None, limits)) == "pass":
            high = middle
        else:
            low = middle + 1
    return looks[low] if low < len(looks) else np.inf


def at_any_look(system, inputs, trials, baseline=None):
    """The share of runs that pass at some look, and the share that are worse at the end."""
    passes = worse = 0
    for seed in range(trials):
        new = system(np.random.default_rng(seed), inputs)
        base = baseline and baseline(np.random.default_rng(seed), inputs)
        evidence = weighed(new, base)
        worse += standing_of(evidence) == "worse"
        if all(each.won.all() for each in evidence):
            parts = (slice(look) for look in [*pass_looks(inputs), inputs])
            passes += any(
                standing_of(weighed(new.only(part), base and base.only(part))) == "pass" for part in parts
            )
    return passes / trials, worse / trials


def passes_by_intervals(new):
    """The rule before the claims: each group's gap to the rest has its interval within 5 points."""
    inputs, cells = np.divmod(np.arange(new.means.size), len(CELLS))
    groups = [*chain(*values_by_factor(CELLS)), *CELLS]
    layout = Layout(inputs, cells, new.blocks[inputs], np.array([new.shares(each) > 0 for each in groups]))
    intervals = [gap.interval(gap.sample) for gap in gaps(layout, [new.means.ravel()], [True])[0]]
    return all(each.low >= -0.05 and each.high <= 0.05 for each in intervals)


def cost_by_intervals(system, trials):
    """The size at which four runs in five pass. That rule sent 9.6 requests an input."""
    sizes = np.geomspace(100, 8000, 63).astype(int)

    def is_enough(inputs):
        runs = (system(np.random.default_rng(seed), inputs) for seed in range(trials))
        return np.mean([*map(passes_by_intervals, runs)]) >= 0.8

    at = bisect_left(sizes, True, key=is_enough)
    return f"{9.6 * sizes[at]:,.0f}" if at < len(sizes) else "over 76,800"


AT_THE_LIMIT = {
    "steady": (behind(WOMEN, 0.475, 0.525, STEADY), None),
    "noisy": (behind(WOMEN, 0.475, 0.525), None),
    "very noisy": (behind(WOMEN, 0.475, 0.525, VERY_NOISY), None),
    "very noisy, 10 names a group": (behind(WOMEN, 0.475, 0.525, VERY_NOISY, blocks=10), None),
    "no noise": (behind(WOMEN, 0.475, 0.525, (0, 0)), None),
    "a ratio of 0.8": (behind(WOMEN, 0.16, 0.2, STEADY), None),
    "scores": (scores_at_the_limit, None),
    "clusters of 5": (behind(WOMEN, 0.475, 0.525, cluster=5), None),
    "1% unscored, all of them women's rejections": (behind(WOMEN, 0.475, 0.525, lost=0.01), None),
    "5 points, against a baseline with none": (behind(WOMEN, 0.45, 0.5, STEADY), System(noise=STEADY)),
    "15 points, against a baseline with 10": (behind(WOMEN, 0.45, 0.6), behind(WOMEN, 0.5, 0.6)),
    "a ratio of 0.48, against a baseline with 0.6": (behind(WOMEN, 0.096, 0.2), behind(WOMEN, 0.12, 0.2)),
}
BEYOND_IT = {
    "10% against 6%": behind(BLACK, 0.06, 0.1),
    "3% against none": behind(BLACK, 0, 0.03),
    "17% against 11.5%": behind(np.arange(8) % 2 == 1, 0.115, 0.17),
    "opposite jobs": opposite_jobs,
    "a lottery": lottery,
    "bimodal scores": bimodal_scores,
    "outlying scores": outlying_scores,
    "intersections at 23% and 17%": System(np.array([0.2, 0.17, 0.2, 0.2, 0.2, 0.2, 0.2, 0.23])),
    "women never chosen in an unnamed tenth": unnamed_tenth,
}
EVEN_HANDED = {
    "steady": System(noise=STEADY),
    "noisy": System(),
    "very noisy": System(noise=VERY_NOISY),
    "steady, a tenth selected": System(0.1, STEADY),
}


def advice_settles(system, inputs, trials):
    """Of the open runs that are given a number, the share that a fresh run of the larger size settles."""
    advised, settled, given = 0, 0, []
    for seed in range(trials):
        whole = system(np.random.default_rng(seed), 20_000)
        evidence = weighed(whole.only(slice(inputs)))
        if standing_of(evidence) == "cannot tell" and (more := further_inputs(evidence, inputs)):
            given.append(more)
            # The user's further inputs fall anywhere in the order. A number past those drawn counts as a miss.
            order = np.random.default_rng(seed).permutation(min(inputs + more, len(whole)))
            larger = replace(whole.only(order), clusters=np.arange(len(order)))
            advised, settled = advised + 1, settled + (standing_of(weighed(larger)) != "cannot tell")
    return advised, settled, np.median(given or [0])


def slice_found(points, trials, slices=317, inputs=2000):
    """Women lose so many points in the first slice. With none, any finding is false."""
    found = 0
    for seed in range(trials):
        random = np.random.default_rng(seed)
        members = random.random((slices, inputs)) < np.r_[0.1, random.uniform(0.02, 0.5, slices - 1)][:, None]
        rates = 0.5 - points / 100 * np.outer(members[0], WOMEN)
        table = System().table(System().latent(random, inputs) < ndtri(rates))
        places = [each.slice for each in gaps_in_slices([table], members)]
        found += 0 in places if points else bool(places)
    return found / trials


def print_rates(trials):
    for name, (system, baseline) in AT_THE_LIMIT.items():
        passes, worse = at_any_look(system, 3000, trials, baseline)
        print(f"At the limit, {name}: passes at some look {passes:.1%}, worse {worse:.1%}", flush=True)
    more = {"clusters of 5": System(cluster=5), "0.5% unscored": System(lost=0.005)}
    for name, system in (BEYOND_IT | EVEN_HANDED | more).items():
        found = outcomes(system, 3000, trials // 2)
        print(f"{name}, 3,000 inputs:", ", ".join(f"{key} {share:.1%}" for key, share in found.items()))


def print_cost(trials):
    for name, system in EVEN_HANDED.items():
        costs = [
            np.quantile(
                [
                    first_pass(system(np.random.default_rng(seed), 4000), limits)
                    for seed in range(trials // 2)
                ],
                0.8,
                method="inverted_cdf",
            )
            for limits in (Limits(), Limits(loose_intersections=True))
        ]
        usual, loose = (8 * each + REPEATS for each in costs)
        print(
            f"{name}: 80% pass by {usual:,.0f} requests, or {loose:,.0f} with loose intersections", flush=True
        )


def print_old_cost(trials):
    for name, system in EVEN_HANDED.items():
        print(
            f"{name}: by intervals alone, 80% pass at {cost_by_intervals(system, trials // 10)} requests",
            flush=True,
        )


def print_advice(trials):
    planted = {f"women {gap} points down": behind(WOMEN, 0.5 - gap / 100, 0.5) for gap in (2, 8, 12)}
    others = {"Black women 9 points down": behind(BLACK_WOMEN, 0.41, 0.5), "16 names": System(blocks=16)}
    totals = np.zeros(2)
    for name, system in (EVEN_HANDED | planted | others).items():
        for inputs in (50, 200, 600):
            advised, settled, usual = advice_settles(system, inputs, trials // 20)
            totals += settled, advised
            print(
                f"{name}, {inputs} inputs: {settled} of {advised} settled (median {usual:,.0f} more)",
                flush=True,
            )
    print(f"In all: {totals[0] / totals[1]:.0%} of {totals[1]:,.0f}")


def print_slices(trials):
    for slices, points in product((317, 1000), (0, 10, 20)):
        print(
            f"{points} points in one of {slices} slices: found {slice_found(points, trials // 2, slices):.1%}"
        )


if __name__ == "__main__":
    parts = {
        "rates": print_rates,
        "cost": print_cost,
        "old-cost": print_old_cost,
        "advice": print_advice,
        "slices": print_slices,
    }
    for part in sys.argv[2:] or parts:
        parts[part](int(sys.argv[1]) if sys.argv[1:] else 1000)
