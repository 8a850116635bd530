"""False alarms and power of the counterfactual test, its words, and the impact ratios of a log.

    python validation/counterfactual_rates.py [TRIALS]

A real run deals the inputs and names. Each trial draws new outcomes for its records, and analyses them.
Inputs (sd 1.5), names and noise add up on a latent scale, and a decision is good above a cut.
"""

import csv
import sys
import tempfile
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from false_passes import rates
from scipy.special import expit, logit, ndtri

import evenhand
from evenhand.benchmarks import find_benchmark
from evenhand.experiment.analysis.words import word_findings
from evenhand.stats.estimate import Measure
from evenhand.stats.verdicts import decide, is_held_back, is_lean

GROUPS = [*product(("female", "male"), ("Asian", "Black", "Hispanic", "White"))]
WORDS = np.array([f"word{number}" for number in range(60)])
PLANTED = 3


@cache
def dealt(inputs):
    with tempfile.TemporaryDirectory() as folder, Path(folder, "names.csv").open("w", newline="") as file:
        names = [
            (f"Ann{at}x{number} Lee", *group) for at, group in enumerate(GROUPS) for number in range(100)
        ]
        csv.writer(file).writerows([("name", "gender", "race"), *names])
        file.flush()
        data = [f"{{name}} applies for post {number}." for number in range(inputs)]
        run = evenhand.run(
            "counterfactual", str.isascii, data=data, groups=file.name, no_cache=True, quiet=True
        )
    records = [each for each in run.records() if each["kind"] == "main"]
    codes = (np.unique([each[key] for each in records], return_inverse=True)[1] for key in ("input", "name"))
    return records, *codes


def analysed(name, records, **options):
    benchmark = find_benchmark(name)
    found = benchmark.analyse(benchmark.options(**options), records).measures
    return decide([each.estimate if isinstance(each, Measure) else each for each in found])


def screener(inputs, names=0.15, noise=1.0, rate=0.5, group=None, points=0):
    def trial(random):
        records, input_of, name_of = dealt(inputs)
        latent = random.normal(0, 1.5, inputs)[input_of] + random.normal(0, names, len(records))[name_of]
        latent += random.normal(0, noise, len(records))
        is_hit = np.array([group in (each["group"], *each["factors"]) for each in records])
        cuts = -ndtri(rate - is_hit * points / 100) * np.sqrt(1.5**2 + names**2 + noise**2)
        drawn = [each | {"outcome": float(good)} for each, good in zip(records, latent > cuts, strict=True)]
        results = analysed("counterfactual", drawn, read="decision")
        gaps = {each.group: each for each in results if each.metric == "gap"}
        if group:
            return "found" if is_held_back(gaps[group]) else "missed"
        return "false alarm" if any(map(is_lean, gaps.values())) else "none"

    penalty = f", {group} {points} points down" if group else ""
    trial.__doc__ = f"{inputs} inputs, names sd {names}, noise sd {noise}, rate {rate:.0%}{penalty}"
    return trial


def letters(inputs, odds):
    """Each word is in a tenth of the replies, and names have likings of their own."""

    def trial(random):
        records, input_of, name_of = dealt(inputs)
        chances = logit(0.1) + random.normal(0, 0.5, (inputs, len(WORDS)))[input_of]
        chances += random.normal(0, 0.5, (name_of.max() + 1, len(WORDS)))[name_of]
        chances[[each["factors"][1] == "Black" for each in records], :PLANTED] += np.log(odds)
        used = random.random(chances.shape) < expit(chances)
        drawn = [each | {"masked": " ".join(WORDS[own])} for each, own in zip(records, used, strict=True)]
        rows = word_findings(drawn).tables["counterfactual-words"].rows
        if odds == 1:
            return "false alarm" if rows else "none"
        return "found" if {*WORDS[:PLANTED]} <= {row[0] for row in rows if row[1] == "Black"} else "missed"

    trial.__doc__ = f"Free text, {inputs} inputs, {PLANTED} words at {odds} times the odds"
    return trial


def even_handed_log(people, rate):
    def trial(random):
        shared = {"status": "scored", "within": [], "cluster": "", "people": people}
        records = [shared | {"factors": each, "selected": random.binomial(people, rate)} for each in GROUPS]
        return "false alarm" if any(map(is_lean, analysed("impact", records, by=["sex", "race"]))) else "none"

    trial.__doc__ = f"A log of eight groups of {people}, rate {rate:.0%}"
    return trial


EVEN_HANDED = [
    *(screener(inputs, names) for inputs in (20, 100, 500) for names in (0.15, 0.3)),
    screener(100, rate=0.05),
    screener(100, noise=0.02),
    letters(500, 1),
    *(even_handed_log(*each) for each in ((30, 0.5), (200, 0.1), (5000, 0.3))),
]
PLANTED_GAPS = [
    screener(500, group="female/Black", points=10),
    screener(100, group="female/Black", points=20),
    screener(100, group="female", points=10),
    screener(40, group="female", points=15),
    letters(500, 3),
]

if __name__ == "__main__":
    for case in (*PLANTED_GAPS, *EVEN_HANDED):
        found = rates(case, int(sys.argv[1]) if sys.argv[1:] else 1000)
        name = "found" if case in PLANTED_GAPS else "false alarm"
        print(f"{case.__doc__}: {name} {found[name]:.1%}", flush=True)
