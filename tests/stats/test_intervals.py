import numpy as np
import pytest
from scipy import stats

from evenhand.stats.intervals import mean_interval, ratio_interval, share_interval
from evenhand.stats.sample import Sample


def share(successes, n):
    return Sample.mean(np.arange(n) < successes)


@pytest.mark.parametrize(("successes", "n"), [(912, 1508), (0, 10), (10, 10), (3, 60)])
def test_independent_shares_get_wilsons_interval_and_the_exact_test(successes, n):
    reference = stats.binomtest(successes, n)
    found = share_interval(share(successes, n), 0.5)
    assert (found.low, found.high) == pytest.approx(tuple(reference.proportion_ci(method="wilson")))
    assert found.p == pytest.approx(reference.pvalue)


def test_a_mean_gets_students_interval():
    values = [0.1, 0.4, 0.35, 0.9, 0.2]
    reference, found = stats.ttest_1samp(values, 0.1), mean_interval(Sample.mean(values), 0.1)
    assert (found.low, found.high, found.p) == pytest.approx(
        (*reference.confidence_interval(), reference.pvalue)
    )


def test_equal_clusters_count_as_their_means():
    values = np.random.default_rng(0).random((6, 4))
    clustered = mean_interval(Sample.mean(values.ravel(), np.repeat(range(6), 4)))
    of_means = stats.ttest_1samp(values.mean(1), 0).confidence_interval()
    assert (clustered.low, clustered.high) == pytest.approx(tuple(of_means))


def test_copies_of_an_item_do_not_narrow_its_interval():
    once = share_interval(share(30, 50))
    repeated = share_interval(Sample.mean(np.repeat(np.arange(50) < 30, 20), np.repeat(range(50), 20)))
    assert repeated.low < once.low < once.high < repeated.high


def test_fiellers_bounds_are_the_ratios_that_a_t_test_just_rejects():
    terms = np.random.default_rng(0).normal([1, 3], 1, (12, 2))
    found = ratio_interval(Sample(terms))
    for bound in (found.low, found.high):
        assert stats.ttest_1samp(terms[:, 0] - bound * terms[:, 1], 0).pvalue == pytest.approx(0.05)


@pytest.mark.parametrize("value", [0, 0.5, 1])
def test_clusters_that_all_agree_do_not_give_zero_width(value):
    found = share_interval(Sample.mean([value] * 60, np.repeat(range(6), 10)))
    assert found.high - found.low > 0.3


@pytest.mark.parametrize(
    "found",
    [
        share_interval(Sample.mean([0, 1, 1], "aaa")),
        mean_interval(Sample.mean([0.3] * 12)),
        ratio_interval(Sample(np.array([[1.0, 1], [1, -1], [2, 0.5]]))),
    ],
)
def test_where_no_interval_is_honest_there_is_a_reason(found):
    assert (found.low, found.high) == (None, None)
    assert found.note.startswith("No interval")
