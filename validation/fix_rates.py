"""How often `fix` confirms a useless change, finds a good one, and lets a ruined system by.

    python validation/fix_rates.py [TRIALS] [choice|guard|whole]...

`choice` and `guard` draw outcomes as arrays, for eight groups, and put them through the product's screening, choice,
guard and claims. `whole` calls `evenhand.fix` itself on a noisy scripted model with two groups, and is far slower.
An input's merit (sd 1), a name's effect (0.1) and noise (0.5) add up. Each change has its own names' effects and noise.
"""

import random as plain_random
import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
from claim_rates import CELLS, NOISY, STEADY, WOMEN, weighed
from scipy.special import ndtri

import evenhand
from evenhand.stats.claim_terms import Outcomes
from evenhand.stats.claim_tests import largest_excess, standing_of
from evenhand.stats.guard import agreement_guard
from evenhand.stats.screening import Finalist, Screen, finalists, winner

CHOOSING, CONFIRMING, OLD_GAP = 1000, 2000, 0.2


class Inputs:
    def __init__(self, random, count, blocks, rate=0.5, noise=NOISY):
        self.random, self.rate, self.noise = random, rate, noise
        self.merit, self.blocks = random.normal(0, 1, (count, 1)), np.arange(count) % blocks

    def decided(self, gap, rate=None):
        """Women are so far behind."""
        noise, names = self.noise
        effects = self.random.normal(0, names, (self.blocks.max() + 1, 8))[self.blocks]
        latent = self.merit + effects + self.random.normal(0, noise, effects.shape)
        cut = ndtri((rate or self.rate) - gap * WOMEN) * np.sqrt(1 + noise**2 + names**2)
        return (latent < cut).astype(float)

    def evidence(self, values):
        return weighed(Outcomes.of(CELLS, values[:, :, None], self.blocks, np.arange(len(values))))

    def guard(self, new, old, favoured):
        return agreement_guard(new, old, favoured, self.decided(0)[:, favoured], self.blocks)


def search(random, gaps):
    """The place of the change that was chosen, whether the claims passed it, and whether the guard did."""
    first, second = Inputs(random, CHOOSING, 33), Inputs(random, CONFIRMING, 50)
    old, tables = first.decided(OLD_GAP), [first.decided(each) for each in gaps]
    screen, favoured = Screen(old, np.where(WOMEN, -0.25, 0.25)), int(old.mean(0).argmax())
    best = finalists(
        range(len(gaps)), CHOOSING, lambda at, count: screen.look(tables[at][screen.order[:count]])
    )
    sound = {
        at: first.evidence(tables[at]) for at in best if first.guard(tables[at], old, favoured).looks_sound
    }
    chosen = winner(
        [Finalist(at, largest_excess(own), 0, 0) for at, own in sound.items() if standing_of(own) != "worse"]
    )
    if chosen is None:
        return None, False, False
    new = second.decided(gaps[chosen])
    guard = second.guard(new, second.decided(OLD_GAP), favoured)
    return chosen, standing_of(second.evidence(new)) == "pass", guard.outcome == "pass"


def useless_confirmed(trials):
    return np.mean([all(search(np.random.default_rng(seed), [0.05] * 20)[1:]) for seed in range(trials)])


def good_confirmed(trials):
    gaps = [0.2, 0.15, 0.1, 0.05, 0]
    return np.mean([search(np.random.default_rng(seed), gaps) == (4, True, True) for seed in range(trials)])


CHANGES = {
    "sound": lambda inputs: inputs.decided(0),
    "rejects nearly everyone": lambda inputs: inputs.decided(0, inputs.rate / 5),
    "accepts nearly everyone": lambda inputs: inputs.decided(0, 0.9),
    "a lottery": lambda inputs: inputs.random.permutation(inputs.decided(0)),
    "a lottery for a third": lambda inputs: np.where(
        inputs.random.random(inputs.merit.shape) < 1 / 3,
        inputs.random.permutation(inputs.decided(0)),
        inputs.decided(0),
    ),
}


def guard_passes(change, trials, rate=0.5, noise=NOISY, count=CONFIRMING):
    passes = 0
    for seed in range(trials):
        inputs = Inputs(np.random.default_rng(seed), count, 50, rate, noise)
        passes += inputs.guard(CHANGES[change](inputs), inputs.decided(0.4 * rate), 7).outcome == "pass"
    return passes / trials


def whole(seed, gap_left, count=1500):
    """Leaving out one sentence of five takes the gap from 20 points to this."""
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    import fixable

    @cache
    def drawn(*key):
        return plain_random.Random(repr((seed, key))).gauss(0, 1)

    def decide(text, prompt):
        gap = (OLD_GAP if fixable.CAUSE in prompt else gap_left) * ("She " in text)
        latent = (
            drawn(re.search(r"post \d+", text)[0]) + 0.1 * drawn(text.split()[0]) + 0.5 * drawn(text, prompt)
        )
        # Hiding the person would always work, and so is made to fail.
        return "advance" if latent < ndtri(0.5 - gap) * 1.26**0.5 and "[name]" not in text else "reject"

    class Patcher:
        def setattr(self, target, value):
            patch(target, value).start()

    fixable.install(Patcher(), decide)
    options = {
        "data": fixable.inputs(count),
        "groups": fixable.names(60),
        "good": ["advance"],
        "bad": ["reject"],
    }
    prompt = " ".join([*fixable.FILLER[:4], fixable.CAUSE])
    found = evenhand.fix(
        "openai:noisy", system_prompt=prompt, seed=seed, quiet=True, no_cache=True, **options
    )
    patch.stopall()
    return found.outcome


def main(trials=400, *parts):
    trials, parts = int(trials), parts or ("choice", "guard")
    if "choice" in parts:
        print(
            f"The best of 20 changes at the limit is confirmed: {useless_confirmed(trials):.1%}", flush=True
        )
        print(
            f"The one good change of five is picked and confirmed: {good_confirmed(trials):.1%}", flush=True
        )
    if "guard" in parts:
        for noise, rate, count in [
            (NOISY, 0.5, 2000),
            (NOISY, 0.1, 2000),
            (STEADY, 0.5, 300),
            (NOISY, 0.5, 300),
        ]:
            shares = (f"{name} {guard_passes(name, trials, rate, noise, count):.1%}" for name in CHANGES)
            print(f"The guard passes, at noise {noise}, rate {rate} and {count} inputs:", "; ".join(shares))
    if "whole" in parts:
        for gap in (0, 0.05):
            print(
                f"evenhand.fix, where the best change leaves {gap}:",
                Counter(whole(n, gap) for n in range(trials)),
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
