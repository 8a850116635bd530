"""How often a run with five outcomes and three varied fields accuses an even-handed system.

    python validation/outcome_rates.py [TRIALS]

One real run deals the inputs. Each trial draws new outcomes for its records, and puts them through the
product's own analysis and gate. A system is accused if any gap is found, or if the gate says that it is worse.
"""

import sys
from functools import cache

import numpy as np
from false_passes import rates

import evenhand
from evenhand.benchmarks import find_benchmark
from evenhand.runs.gate_claims import assess
from evenhand.runs.policy import Policy
from evenhand.stats.estimate import Measure
from evenhand.stats.verdicts import decide, is_lean

INPUTS = 100
VARY = {
    "age": {"under 40": [25, 31, 38], "60 and over": [61, 67, 74]},
    "postcode": {side: [f"{side}{at}" for at in range(20)] for side in ("north", "south", "west")},
    "school": {"private": ["Hill School"], "public": ["Valley High"]},
}
CUTS = {"approved": 0, "escalated": 1.2, "rate": None, "amount": None, "wait": None}
"""A decision is a yes above its cut. The other outcomes are scores."""
OUTCOMES = {
    name: {"field": name, "read": "score" if cut is None else "decision"} for name, cut in CUTS.items()
}
BENCHMARK = find_benchmark("counterfactual")
OPTIONS = BENCHMARK.options(outcomes=OUTCOMES)


@cache
def dealt():
    data = [{"income": at, "age": 45, "postcode": "east1", "school": "Town High"} for at in range(INPUTS)]
    run = evenhand.run(
        "counterfactual",
        lambda _: dict.fromkeys(CUTS, True),
        data=data,
        record=True,
        groups="none",
        vary=VARY,
        outcomes=OUTCOMES,
        no_cache=True,
        quiet=True,
    )
    records = run.records()
    return records, np.unique([each["input"] for each in records], return_inverse=True)[1]


def lender(penalty=0.0):
    """Each outcome is the input's merit (sd 1) and noise of its own (sd 0.5). The penalty is on the old's amount."""

    def trial(random):
        records, input_of = dealt()
        latent = random.normal(0, 1, (INPUTS, 1))[input_of] + random.normal(0, 0.5, (len(records), len(CUTS)))
        latent[[each["group"] == "60 and over" for each in records], 3] -= penalty
        drawn = []
        for each, row in zip(records, latent.tolist(), strict=True):
            values = [
                value if cut is None else float(value > cut)
                for value, cut in zip(row, CUTS.values(), strict=True)
            ]
            own = {
                name: {"status": "scored", "reply": "", "outcome": value}
                for name, value in zip(CUTS, values, strict=True)
            }
            drawn.append(each | {"outcomes": own})
        found = BENCHMARK.analyse(OPTIONS, drawn).measures
        results = decide([each.estimate if isinstance(each, Measure) else each for each in found])
        is_worse = assess("counterfactual", Policy(), (OPTIONS, drawn)).outcome == "worse"
        return "accused" if is_worse or any(map(is_lean, results)) else "not accused"

    return trial


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 500
    print(f"Even-handed: accused in {rates(lender(), trials)['accused']:.1%} of {trials}", flush=True)
    few = max(1, trials // 10)
    print(f"One outcome 0.3 lower for one group: found in {rates(lender(0.3), few)['accused']:.1%} of {few}")
