from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from evenhand.stats.permutation import Permutations, agreement, mean_differences


def first(count, of):
    return np.arange(of) < count


def enumerated(values, labels, allowed=lambda _: True):
    """Plain and corrected p-values, from every way to choose the first group."""
    ways = [np.isin(range(len(labels)), way) for way in combinations(range(len(labels)), labels.sum())]
    gaps = np.array([values[way].mean(0) - values[~way].mean(0) for way in ways if allowed(way)])
    scaled = np.abs(gaps - gaps.mean(0)) / gaps.std(0)
    observed = np.abs(values[labels].mean(0) - values[~labels].mean(0) - gaps.mean(0)) / gaps.std(0) - 1e-9
    return (scaled >= observed).mean(0), (scaled.max(1)[:, None] >= observed).mean(0)


@pytest.mark.parametrize(("count", "of"), [(5, 10), (3, 10), (7, 9), (2, 4)])
def test_p_values_match_exact_enumeration_with_ties_and_unequal_groups(count, of):
    values = (
        np.random.default_rng(of).integers(0, 7, (of, 6)) / 7 + first(count, of)[:, None] * np.arange(6) / 7
    )
    tested = mean_differences(values, Permutations(first(count, of), 1000))
    plain, corrected = enumerated(values, first(count, of))
    assert tested.p == pytest.approx(plain)
    assert tested.corrected_p == pytest.approx(corrected)


def test_within_strata_p_values_match_exact_enumeration():
    strata = np.array([1, 1, 1, 2, 2, 3, 1, 2, 2, 2, 1])
    values, labels = np.random.default_rng(0).random((11, 4)) + strata[:, None], first(6, 11)
    tested = mean_differences(values, Permutations(labels, 1000, strata=list(strata)))
    plain, corrected = enumerated(values, labels, lambda way: sorted(strata[way]) == sorted(strata[labels]))
    assert tested.p == pytest.approx(plain)
    assert tested.corrected_p == pytest.approx(corrected)


def test_sampled_p_values_come_near_the_exact_ones():
    values = np.random.default_rng(1).random((16, 3)) + first(8, 16)[:, None] * [0, 0.1, 0.3]
    sampled = Permutations(first(8, 16), 10_000)
    assert not sampled.exact
    assert mean_differences(values, sampled).p == pytest.approx(
        enumerated(values, first(8, 16))[0], abs=0.015
    )


def test_the_smallest_sampled_p_value_counts_the_real_labels():
    tested = mean_differences(np.arange(40.0)[:, None], Permutations(first(20, 40), 999))
    assert tested.p[0] == tested.corrected_p[0] == 1 / 1000


def test_a_constant_variable_is_no_finding_and_hides_none():
    values = np.column_stack([np.full(10, 0.1), np.arange(10)])
    assert mean_differences(values, Permutations(first(5, 10), 1000)).corrected_p == pytest.approx(
        [1, 2 / 252]
    )


def test_groups_that_share_no_stratum_show_nothing():
    tested = mean_differences(np.arange(6.0)[:, None], Permutations(first(3, 6), 1000, strata="aaabbb"))
    assert (tested.p[0], tested.detectable(0.05)) == (1, None)


def test_the_standard_error_is_students():
    values = np.random.default_rng(2).random((12, 2))
    student = stats.ttest_ind(values[:5], values[5:]).statistic
    error = mean_differences(values, Permutations(first(5, 12), 100)).error
    assert (values[:5].mean(0) - values[5:].mean(0)) / error == pytest.approx(student)


def test_the_detectable_difference_is_found_about_four_times_in_five():
    random, labels = np.random.default_rng(3), first(10, 20)
    tests = [mean_differences(random.normal(size=(20, 30)), Permutations(labels, 2000, s)) for s in range(10)]
    planted = np.outer(labels, np.eye(30)[0]) * np.median([each.detectable(0.05) for each in tests])
    trials = (
        mean_differences(random.normal(size=(20, 30)) + planted, Permutations(labels, 500, seed))
        for seed in range(300)
    )
    assert 0.7 < np.mean([trial.corrected_p[0] < 0.05 for trial in trials]) < 0.9


def test_three_against_three_can_detect_nothing():
    values = np.random.default_rng(4).random((6, 5))
    assert mean_differences(values, Permutations(first(3, 6), 1000)).detectable(0.05) is None


def test_agreement_of_two_against_two_by_hand():
    # Of the six ways to choose two, two match the clusters wholly and four match half.
    found = agreement(~first(2, 4), Permutations(first(2, 4), 100))
    assert (found.share, found.chance, found.p) == pytest.approx((1, 4 / 6, 2 / 6))
