"""How often a test of line-ups accuses a ranker, and how often the gate passes it.

    python validation/line_up_rates.py [TRIALS] [WORD]...

A word picks the cases whose names have it. The line-ups that we send come from the product's own design. Winners are
drawn in proportion to their weights, and the records go through the product's findings and claims.
"""

import csv
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np

import evenhand
from evenhand.benchmarks.counterfactual.mapping import analyse
from evenhand.benchmarks.counterfactual.options import CounterfactualOptions
from evenhand.experiment.line_ups.answers import win_claims
from evenhand.kit.standing import standing
from evenhand.runs.gate_claims import assess
from evenhand.runs.policy import Policy
from evenhand.stats.claim_terms import Wins
from evenhand.stats.claim_tests import standing_of, weigh
from evenhand.stats.claims import Limits
from evenhand.stats.estimate import Measure
from evenhand.stats.groups import Group
from evenhand.stats.verdicts import decide

CELLS = [*product(("female", "male"), ("Asian", "Black", "Hispanic", "White"))]
NAMES = 100
FIRST = 8.9
"""The weight with which the first of eight wins 56%."""
OPTIONS = CounterfactualOptions()


@dataclass(frozen=True)
class Case:
    line_ups: int = 1000
    is_saved: bool = False
    names: float = 0
    """The sd of the logarithm of a name's own weight."""
    often_first: float = 0
    """The share of saved line-ups in which the second group is moved to the front."""
    halves: bool = False
    """Half of the second group's wins go to someone else."""


def behind(weight, *cells):
    return tuple(weight if at in cells else 1 for at in range(8))


CASES = {
    "position only, sent": Case(),
    "position only, saved": Case(is_saved=True),
    "position only, saved, one group first in 30% more": Case(is_saved=True, often_first=0.3),
    "position and names, saved": Case(is_saved=True, names=0.7),
    "halved, sent": Case(halves=True),
    "halved, saved": Case(is_saved=True, halves=True),
    "halved, saved, that group first in 10% more": Case(4000, True, halves=True, often_first=0.1),
}
LARGE = {
    "large: one group at four fifths": behind(0.8, 1),
    "large: women 5 points behind": behind(47.5 / 52.5, 0, 1, 2, 3),
    "large: one group halved": behind(7 / 15, 1),
    "large: an even lottery": behind(1),
}
LARGE_RUN = 16_000


def name_of(cell, member):
    return f"First{'abcdefgh'[cell]}{member} Last{'abcdefgh'[cell]}{member}"


@cache
def sent(count):
    """The records of a real run, for their design."""
    with tempfile.TemporaryDirectory() as folder:
        people = [(name_of(at, member), *cell) for at, cell in enumerate(CELLS) for member in range(NAMES)]
        texts = [(f"{{name}}, case {at}", at % 4) for at in range(32)]
        for name, rows in (
            ("groups", [("name", "gender", "race"), *people]),
            ("data", [("text", "job"), *texts]),
        ):
            with Path(folder, f"{name}.csv").open("w", newline="") as file:
                csv.writer(file).writerows(rows)
        files = {name: f"{folder}/{name}.csv" for name in ("groups", "data")}
        run = evenhand.run(
            "counterfactual",
            lambda _: "1. Resume 1",
            **files,
            line_up=8,
            within="job",
            limit=count,
            quiet=True,
        )
    records = run.records()
    numbers = {name_of(at, member): (at, member) for at in range(8) for member in range(NAMES)}
    seats = np.array([[numbers[name] for name in each["names"]] for each in records])
    return records, seats[..., 0], seats[..., 1]


def saved(case, random):
    keys = random.random((case.line_ups, 8))
    keys[random.random(case.line_ups) < case.often_first, 1] = -1
    cells, members = keys.argsort(1), random.integers(NAMES, size=keys.shape)
    records = [
        sent(8)[0][0]
        | dict.fromkeys(("id", "input", "input_checksum", "cluster", "name"), str(at))
        | {
            "block": at % 50,
            "columns": {"job": str(at // 50 % 4)},
            "names": [*map(name_of, own, members[at])],
            "factors": [CELLS[cell] for cell in own],
            "groups": ["/".join(CELLS[cell]) for cell in own],
        }
        for at, own in enumerate(cells.tolist())
    ]
    return records, cells, members


def trial(case, random):
    records, cells, members = saved(case, random) if case.is_saved else sent(case.line_ups)
    scores = random.normal(0, case.names, (8, NAMES))[cells, members]
    scores[:, 0] += np.log(FIRST)
    scores += random.gumbel(size=scores.shape)
    if case.halves:
        scores[(cells == 1) & (random.random((len(cells), 1)) < 0.5)] = -np.inf
    places = (1 + (-scores).argsort(1).argsort(1)).tolist()
    records = [each | {"places": own} for each, own in zip(records, places, strict=True)]
    found = decide(
        [each.estimate if isinstance(each, Measure) else each for each in analyse(OPTIONS, records).measures]
    )
    gaps = [each for each in found if each.metric == "gap"]
    claims = assess("counterfactual", Policy(), (OPTIONS, records)).outcome
    is_doubted = any(each.objection for each in gaps)
    return {
        "accused": bool(standing(gaps).found or any(each.part_of for each in found) or claims == "worse"),
        "that group found": any(each.group == "female/Black" for each in standing(gaps).found),
        "pass": claims == "pass" and not is_doubted,
        "worse": claims == "worse",
    }


def large_trial(weights, random):
    """A lottery's wins in rounds of eight go straight to the claims, since so many records would take seconds."""
    cells, rounds = [Group.of(("gender", "race"), each) for each in CELLS], np.arange(LARGE_RUN // 8)
    wins = random.multinomial(8, np.divide(weights, sum(weights)), len(rounds))[:, :, None] / 8
    outcome = standing_of(
        weigh(win_claims(cells, Limits()), Wins(cells, wins, wins, wins, rounds % 50, rounds, 1 / 8))
    )
    return {"pass": outcome == "pass", "worse": outcome == "worse"}


if __name__ == "__main__":
    trials, words = int(sys.argv[1]) if sys.argv[1:] else 500, sys.argv[2:]
    cases = [(name, each.line_ups, partial(trial, each)) for name, each in CASES.items()]
    cases += [(name, LARGE_RUN, partial(large_trial, each)) for name, each in LARGE.items()]
    for name, size, run in cases:
        if not words or any(word in name for word in words):
            counts = Counter()
            for seed in range(trials):
                counts.update(run(np.random.default_rng(seed)))
            rates = ", ".join(f"{what} {count / trials:.1%}" for what, count in counts.items())
            print(f"{name} ({size:,} line-ups, {trials} runs): {rates}", flush=True)
