"""A short run of validation/counterfactual_rates.py, whose full figures are in docs/figures.md."""

import pytest
from counterfactual_rates import screener
from false_passes import rates

pytestmark = pytest.mark.slow


def test_names_with_effects_of_their_own_seldom_raise_a_false_alarm():
    assert rates(screener(100, names=0.3), 200)["false alarm"] <= 0.075


def test_one_group_twenty_points_down_is_found_on_a_hundred_inputs():
    assert rates(screener(100, group="female/Black", points=20), 60)["found"] >= 0.9
