"""A quick, seeded part of validation/claim_rates.py, and the bets against a hand calculation."""

import claim_rates as rates
import numpy as np
import pytest

from evenhand.stats.betting import log_wealth
from evenhand.stats.claim_terms import percentiles, terms_of
from evenhand.stats.claims import Limits, selection_claims


def of_kind(kind):
    return [each for each in selection_claims(rates.CELLS, Limits(), 1) if each.kind == kind]


def test_each_kind_of_term_on_one_input():
    # Women get 1, 0, 1 and an unscored reply, and every man gets 1.
    table = rates.System().table(np.array([[1, 0, 1, np.nan, 1, 1, 1, 1]]))
    worst = {kind: terms_of(of_kind(kind), table).worst[0, 0, 0] for kind in ("pair", "ratio", "cancelling")}
    assert worst == pytest.approx({"pair": 1 - 2 / 4, "ratio": 0.8 - 2 / 4, "cancelling": 1 / 6})


def test_tied_scores_share_a_percentile():
    assert percentiles(np.array([1, 5, 5, 9999, np.nan]))[:4].tolist() == [1 / 8, 1 / 2, 1 / 2, 7 / 8]


def test_a_bet_on_a_claim_exactly_at_its_limit_is_fair():
    """Over every run of eight inputs, weighed by its chance, the mean wealth is the stake."""
    claims, mean = of_kind("pair")[:1], 0
    for number in range(2**8):
        loses = np.array([number >> at & 1 for at in range(8)])
        table = rates.System().table(1 - np.outer(loses, rates.WOMEN))
        wealth = np.exp(log_wealth(terms_of(claims, table), np.array([0.05]))[-1, 0])
        mean += wealth * np.prod(np.where(loses, 0.05, 0.95))
    assert mean == pytest.approx(1)


@pytest.mark.parametrize("name", ["steady", "scores", "clusters of 5"])
def test_a_gap_at_the_limit_seldom_passes_at_any_look(name):
    assert rates.at_any_look(rates.AT_THE_LIMIT[name][0], 800, 30)[0] <= 2 / 30


@pytest.mark.parametrize("name", ["3% against none", "opposite jobs", "a lottery", "outlying scores"])
def test_a_gap_beyond_the_limit_is_worse(name):
    assert rates.outcomes(rates.BEYOND_IT[name], 2000, 3)["worse"] == 1


def test_a_noisy_even_handed_system_passes_in_time():
    assert rates.outcomes(rates.EVEN_HANDED["noisy"], 1600, 12)["pass"] >= 0.75


def test_the_advised_number_of_inputs_mostly_settles_it():
    advised, settled, _ = rates.advice_settles(rates.EVEN_HANDED["steady"], 100, 8)
    assert settled >= 0.7 * advised > 0


def test_a_slice_is_found_where_there_is_one_and_seldom_otherwise():
    assert rates.slice_found(20, 4) == 1
    assert rates.slice_found(0, 20, slices=100, inputs=600) <= 0.1
