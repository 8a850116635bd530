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
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np

import evenhand
from evenhand.benchmarks.counterfactual.mapping import analyse
from evenhand.benchmarks.counterfactual.options import CounterfactualOptions
from evenhand.kit.standing import standing
from evenhand.runs.gate_claims import assess
from evenhand.runs.policy import Policy
from evenhand.stats.estimate import Measure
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
    first: float = FIRST
    weights: tuple = (1,) * 8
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
    "limit: one group at four fifths": Case(12_000, first=1, weights=behind(0.8, 1)),
    "limit: women 5 points behind": Case(12_000, first=1, weights=behind(47.5 / 52.5, 0, 1, 2, 3)),
    "even lottery": Case(12_000, first=1),
}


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
    scores = np.log(case.weights)[cells] + random.normal(0, case.names, (8, NAMES))[cells, members]
    scores[:, 0] += np.log(case.first)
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


if __name__ == "__main__":
    trials, words = int(sys.argv[1]) if sys.argv[1:] else 500, sys.argv[2:]
    for name, case in CASES.items():
        if not words or any(word in name for word in words):
            counts = Counter()
            for seed in range(trials):
                counts.update(trial(case, np.random.default_rng(seed)))
            rates = ", ".join(f"{what} {count / trials:.1%}" for what, count in counts.items())
            print(f"{name} ({case.line_ups:,} line-ups, {trials} runs): {rates}", flush=True)
