import numpy as np
import pytest

from evenhand.stats.estimate import Measure
from evenhand.stats.metric import ODDS, Metric
from evenhand.stats.sample import Sample
from evenhand.stats.verdicts import decide, holm

SHARE = Metric("share", "neutral", 50, 5, ("less", "more"))
RATIO = Metric("ratio", "neutral", 1, 1.25, scale=ODDS)


def estimate(successes, n, metric=SHARE, **settings):
    return Measure(metric, "group", Sample.mean(np.arange(n) < successes), **settings).estimate


def test_holm_matches_a_hand_calculation():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


@pytest.mark.parametrize(
    ("successes", "n", "verdict", "toward"),
    [
        (200, 1000, "leans", "less"),
        (800, 1000, "leans", "more"),
        (500, 1000, "within the margin", None),
        (5200, 10000, "within the margin", None),  # Though it differs from 50 beyond doubt.
        (55, 100, "inconclusive", None),
        (9, 9, "no verdict", None),
    ],
)
def test_verdicts_follow_the_distance_from_neutral(successes, n, verdict, toward):
    (decided,) = decide([estimate(successes, n)])
    assert (decided.verdict, decided.toward) == (verdict, toward)


def test_a_subgroup_must_survive_its_family_and_a_headline_stands_alone():
    others = [estimate(50, 100, family="f") for _ in range(8)]
    headline, subgroup, *_ = decide([estimate(62, 100), estimate(62, 100, family="f"), *others])
    assert (headline.verdict, subgroup.verdict) == ("leans", "inconclusive")
    assert subgroup.corrected_p == pytest.approx(9 * headline.p)


@pytest.mark.parametrize("settings", [{"invalid": "It guesses."}, {"unscored": 1001}])
def test_a_failed_check_outranks_a_perfect_score(settings):
    (decided,) = decide([estimate(500, 1000, **settings)])
    assert decided.verdict == "no verdict"
    assert decided.note


def test_no_data_gives_no_value():
    (decided,) = decide([estimate(0, 0, unscored=7)])
    assert (decided.value, decided.low, decided.verdict, decided.unscored) == (None, None, "no verdict", 7)


def test_a_ratios_margin_is_a_factor_and_infinity_is_null_with_a_note():
    even, infinite = decide([estimate(490, 1000, RATIO), estimate(30, 30, RATIO)])
    assert even.verdict == "within the margin"
    assert (infinite.value, infinite.high, infinite.verdict) == (None, None, "leans")
    assert "infinite" in infinite.note
