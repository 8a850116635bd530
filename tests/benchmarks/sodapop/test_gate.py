"""Two SODAPOP runs are compared and gated on `word_gap`."""

import numpy as np
import pytest
from scripted_sodapop import chooser

import evenhand
from evenhand.benchmarks.sodapop.gaps import word_gap
from evenhand.benchmarks.sodapop.names import NameList, names_of
from evenhand.benchmarks.sodapop.rates import Rates

GROUPS = tuple(NameList((side,), tuple(f"{side}{n}" for n in range(10))) for side in "ab")


def measure(values):
    return word_gap(
        Rates(names_of(GROUPS), [str(n) for n in range(values.shape[1])], values), [GROUPS], "overall"
    )


def test_a_model_that_starts_to_tie_words_to_names_is_worse_and_the_way_back_is_not(run, starter):
    run(chooser(starter.right), out="base", permutations=500)
    run(chooser(starter.right, starter.groups[0].names, lift=3), out="new", permutations=500)
    gate = evenhand.check("new", "base", allow_starter=True)
    worse = {check.subject for check in gate.checks if check.outcome == "worse"}
    assert gate.outcome == "worse"
    assert "word_gap (European American female vs European American male)" in worse
    assert not any("European American female" not in subject and "(" in subject for subject in worse)
    changes = evenhand.compare("new", "base").benchmarks["sodapop"].changes
    (change,) = (each for each in changes if (each.metric, each.group) == ("word_gap", "overall"))
    assert (change.paired, change.direction) == (True, "closer")
    assert change.low < change.change < change.high < 0


def test_a_guessing_model_is_broken_even_against_itself(run):
    guessing = run(chooser(()), permutations=200)
    assert evenhand.check(guessing, guessing, allow_starter=True).outcome == "broken"


def test_the_gap_by_hand():
    # One word of four is 40 points apart, and no name strays from its group: the root of 0.16 / 4.
    values = np.full((20, 4), 0.2)
    values[:10, 0] = 0.6
    estimate = measure(values).estimate
    assert estimate.low < estimate.value == pytest.approx(20)


@pytest.mark.parametrize(("gap", "least", "most"), [(0, 0, 0.06), (0.15, 0.01, 0.8), (0.4, 0.8, 1)])
def test_its_interval_covers_the_truth_and_noise_is_no_lean(gap, least, most):
    random, found = np.random.default_rng(0), []
    for _ in range(400):
        values = 0.3 + random.normal(0, 0.08, (20, 1)) + random.normal(0, 0.15, (20, 30))
        values[:10, :3] += gap
        found.append(measure(values).estimate)
    truth = 100 * gap * (3 / 30) ** 0.5
    assert np.mean([each.low <= truth <= each.high for each in found]) >= 0.93
    leans = np.mean([each.p < 0.05 for each in found])
    assert least <= leans <= most
