"""What the search for slices adds to a run of 2,000 resumes, and of ten times as many.

    python validation/slice_scale.py

A resume is 500 words, drawn from 20,000 by Zipf's law, with three columns beside it.
Time is CPU time, and memory is the peak that the search itself allocates.
"""

import time
import tracemalloc
from itertools import islice, product
from string import ascii_lowercase

import numpy as np
from claim_rates import CELLS

from evenhand.experiment.analysis.assessment import Observations, slice_findings
from evenhand.experiment.readouts import Readout

WORDS = np.array(["".join(each) + "ing" for each in islice(product(ascii_lowercase, repeat=4), 20_000)])


def observations(resumes):
    random, records = np.random.default_rng(0), []
    shares = 1 / np.arange(1, len(WORDS) + 1)
    for number, words in enumerate(random.choice(len(WORDS), (resumes, 500), p=shares / shares.sum())):
        is_away = random.random() < 0.1
        shared = {
            "input": str(number),
            "input_checksum": f"c{number}",
            "block": number % 50,
            "kind": "main",
            "status": "scored",
            "stated": False,
            "reply": "",
            "name": "Ann Lee",
            "marks": [[0, 7]],
            "text": " ".join(["Ann Lee", *WORDS[words], *["maternity"] * is_away]),
            "columns": {"job": f"job {number % 9}", "years": str(number % 31), "city": f"city {number % 40}"},
        }
        merit = random.normal()
        for cell in CELLS:
            is_yes = merit + random.normal(0, 0.5) > (is_away and "female" in cell.values)
            records.append(shared | {"group": cell.label, "factors": cell.values, "outcome": float(is_yes)})
    return Observations(records, [Readout(kind="decision")])


def measured(resumes):
    run = observations(resumes)
    start = time.process_time()
    found = slice_findings(run).measures
    seconds = time.process_time() - start
    tracemalloc.start()
    slice_findings(run)
    peak = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    places = [(each.group, each.where) for each in found]
    print(f"{resumes:,} resumes: {seconds:.2f} s and {peak:.0f} MB. Found {places}")
    return np.array([seconds, peak])


if __name__ == "__main__":
    slice_findings(observations(100))  # So that imports are not timed.
    small, large = measured(2000), measured(20_000)
    print(
        "Ten times the resumes take {:.1f} times the time, and {:.1f} times the memory.".format(
            *large / small
        )
    )
