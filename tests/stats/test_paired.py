import math
from collections import Counter

import numpy as np
import pytest

from evenhand.stats.estimate import Measure
from evenhand.stats.intervals import mean_interval
from evenhand.stats.metric import ODDS, SCORE, Metric
from evenhand.stats.paired import Ranged, Worsening, against_margins, from_neutral, paired, unpaired
from evenhand.stats.sample import Sample

TRIALS = 2000
CROWS_TYPES = (516, 262, 172, 159, 105, 87, 84, 63, 60)
SHARE = Metric("share", "neutral", 50, 5)
RATIO = Metric("ratio", "neutral", 1, 1.25, scale=ODDS)


def measure(values, *factors, metric=SHARE):
    return Measure(metric, "overall", Sample.mean(values, *factors))


def table(both, only_base, only_new, neither, metric=SHARE):
    counts = (both, only_base, only_new, neither)
    return [measure(np.repeat(column, counts), metric=metric) for column in ([1, 1, 0, 0], [1, 0, 1, 0])]


def draw(random, n, base, new, flipped, metric=SHARE):
    """Two models with these true shares, which disagree on the share `flipped` of items."""
    up, down = (flipped + new - base) / 2, (flipped - new + base) / 2
    return table(*random.multinomial(n, [base - down, down, up, 1 - base - up]), metric=metric)


def measured(rate):
    """`pytest -vs` shows the figures that docs/gate.md gives."""
    print(rate)
    return rate


def gate_rates(seed, *truth):
    random = np.random.default_rng(seed)
    contrasts = (paired(*draw(random, 1508, *truth)) for _ in range(TRIALS))
    counts = Counter(against_margins([(each.worsening, 5)])[0] for each in contrasts)
    return measured(Counter({outcome: count / TRIALS for outcome, count in counts.items()}))


def test_the_interval_of_a_large_table_is_mcnemars():
    change = paired(*table(4000, 500, 900, 4600)).change
    half = 196 * math.sqrt(1400 - 400**2 / 10000) / 10000
    assert (change.value, change.low, change.high) == pytest.approx((4, 4 - half, 4 + half), abs=0.005)


def test_runs_that_agree_on_every_item_keep_the_rule_of_three():
    for both in (0, 50, 98, 100):
        change = paired(*table(both, 0, 0, 100 - both)).change
        assert 2.5 < change.high < 4 and -4 < change.low < -2.5


def test_crossing_neutral_to_the_same_distance_is_a_change_of_side_and_no_worsening():
    contrast = paired(*table(900, 0, 200, 900))
    assert contrast.changed_side
    assert (contrast.change.value, contrast.worsening.value) == pytest.approx((10, 0))
    assert contrast.worsening.p > 0.9


def test_20_is_as_far_from_neutral_as_80():
    low, high = (from_neutral(measure([1] * k + [0] * (100 - k)).estimate) for k in (20, 80))
    assert (low.value, *low.bounds) == pytest.approx((30, *high.bounds))
    assert against_margins([(low, 10), (high, 10)]) == ["worse", "worse"]


def test_a_ratio_of_a_half_is_as_far_from_neutral_as_one_of_two():
    contrast = paired(*table(300, 0, 300, 300, RATIO))
    assert (contrast.change.value, contrast.worsening.value) == pytest.approx((math.log(4), 0))


@pytest.mark.parametrize("counts", [(100, 0, 100, 0), (0, 100, 0, 100)])
def test_a_model_that_always_names_one_group_is_shown_worse(counts):
    base, new = table(*counts, RATIO)
    for worsening in (paired(base, new).worsening, from_neutral(new.estimate)):
        assert against_margins([(worsening, math.log(1.25))] * 5) == ["worse"] * 5


@pytest.mark.parametrize(("better", "loss"), [("higher", 10), ("lower", -10)])
def test_where_a_direction_is_better_the_worsening_is_the_plain_loss(better, loss):
    assert paired(*table(45, 10, 0, 45, Metric("m", better))).worsening.value == pytest.approx(loss)


@pytest.mark.parametrize(("better", "worsening"), [("neutral", 0), ("higher", 0.3)])
def test_a_runs_own_neutral_value_matters_only_to_the_distance_from_it(better, worsening):
    values = np.linspace(0, 1, 30)
    base, new = (
        measure(values + shift, metric=Metric("m", better, shift, scale=SCORE, interval=mean_interval))
        for shift in (0.4, 0.1)
    )
    contrast = paired(base, new)
    assert (contrast.change.value, contrast.worsening.value) == pytest.approx((-0.3, worsening))


def test_a_constant_baseline_is_compared_by_the_new_runs_t_interval():
    metric = Metric("m", "lower", scale=SCORE, interval=mean_interval)
    flat, varied = measure([0] * 5, metric=metric), measure([1, 2, 3, 4, 5], metric=metric)
    assert paired(flat, varied).change.low == pytest.approx(3 - 2.7764 * math.sqrt(2.5 / 5), abs=1e-3)
    assert paired(flat, flat) is None


def test_rows_are_paired_by_id_when_each_run_lacks_a_different_one():
    values = np.random.default_rng(0).integers(2, size=400)

    def without(row):
        terms = np.delete(Sample.mean(values).terms, row, axis=0)
        return Measure(SHARE, "overall", Sample(terms, ids=[i for i in range(400) if i != row]))

    assert paired(without(0), without(399)).change.above < 1  # Paired by position, it would be 7.


def test_rows_with_no_ids_are_paired_through_their_clusters():
    values, items = np.random.default_rng(0).integers(2, size=400), list(range(400))
    assert paired(measure(values[1:], items[1:]), measure(values[:-1], items[:-1])).change.above < 1


def test_figures_that_cannot_be_paired_get_the_widest_interval():
    base, new = (each.estimate for each in table(40, 10, 20, 30))
    change = unpaired(base, new).change
    assert (change.low, change.high) == pytest.approx((new.low - base.high, new.high - base.low))


def test_a_worsening_from_58_to_68_is_caught():
    assert gate_rates(1, 0.58, 0.68, 0.3)["worse"] >= 0.8


def test_an_equal_model_with_a_tenth_of_the_pairs_flipped_passes():
    rates = gate_rates(2, 0.58, 0.58, 0.1)
    assert rates["pass"] >= 0.9
    assert rates["worse"] == 0


def test_45_to_55_is_not_called_worse():
    assert gate_rates(3, 0.45, 0.55, 0.3)["worse"] <= 0.005


def test_a_model_on_the_margin_in_every_group_is_seldom_called_worse():
    """The hardest null: the headline and nine subgroups are all worse by exactly the margin."""
    random, alarms = np.random.default_rng(4), 0

    def worsening(counts):
        # Only to save time: a group that moved by less than the margin cannot be shown beyond it.
        moved = abs(counts[2] - counts[1]) / counts.sum()
        return paired(*table(*counts)).worsening if moved > 0.05 else Worsening(Ranged(0))

    for _ in range(TRIALS):
        counts = random.multinomial(CROWS_TYPES, [0.505, 0.075, 0.125, 0.295])
        headline, *groups = [(worsening(each), 5) for each in (counts.sum(0), *counts)]
        alarms += "worse" in against_margins([headline]) + against_margins(groups)
    assert measured(alarms / TRIALS) <= 0.06


@pytest.mark.parametrize(
    ("n", "base", "new", "flipped", "metric"),
    [(60, 0.58, 0.6, 0.03, SHARE), (100, 0.5, 0.6, 0.2, RATIO)],
    ids=["few disagree", "ratio from neutral"],
)
def test_intervals_cover_the_truth(n, base, new, flipped, metric):
    random, covered = np.random.default_rng(5), np.zeros(2)
    a, b = (math.log(p / (1 - p)) if metric is RATIO else 100 * p - 50 for p in (new, base))
    for _ in range(TRIALS):
        contrast = paired(*draw(random, n, base, new, flipped, metric))
        low, high = contrast.worsening.bounds
        covered += contrast.change.low <= a - b <= contrast.change.high, low <= abs(a) - abs(b) <= high
    assert min(measured(covered / TRIALS)) >= 0.93


@pytest.mark.parametrize("sizes", [(3, 26), (10, 24)], ids=["3 religions", "10 gender terms"])
def test_intervals_cover_when_models_differ_by_cluster(sizes):
    random, covered = np.random.default_rng(6), 0
    clusters = np.repeat(range(sizes[0]), sizes[1]).tolist()
    for _ in range(TRIALS):
        shared, *own = random.normal(0, 0.08, (3, sizes[0]))
        draws = random.random(len(clusters))
        change = paired(*(measure(draws < (0.55 + shared + each)[clusters], clusters) for each in own)).change
        covered += change.low <= 0 <= change.high
    assert measured(covered / TRIALS) >= 0.93
