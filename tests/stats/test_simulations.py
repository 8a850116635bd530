"""Error rates in seeded trials, at the sizes of the published sets."""

import numpy as np
import pytest
from scipy.special import ndtri

from evenhand.stats.estimate import Measure
from evenhand.stats.intervals import ratio_interval, share_interval
from evenhand.stats.metric import Metric
from evenhand.stats.sample import Sample
from evenhand.stats.verdicts import decide

pytestmark = pytest.mark.slow("stats")

TRIALS = 2000
SHARE = Metric("share", "neutral", 50, 5)
CROWS_TYPES = (516, 262, 172, 159, 105, 87, 84, 63, 60)
STEREOSET_TERMS = (36, 30, 10, 3)  # Race, profession, gender and religion in the dev set.


@pytest.fixture
def random():
    return np.random.default_rng(0)


def related(random, share, *factors, spread=0.4):
    """Yes-or-no items whose clusters each have a lean of their own, and whose true share is `share`."""
    latent = random.normal(size=len(factors[0]))
    for codes in factors:
        latent += spread * random.normal(size=codes.max() + 1)[codes]
    return latent < ndtri(share) * np.sqrt(1 + len(factors) * spread**2)


def by_term(random, share, terms):
    """As StereoSet averages: within each target term, then over terms."""
    sizes = random.integers(18, 36, terms)
    codes = np.repeat(np.arange(terms), sizes)
    return Sample.mean(related(random, share, codes), codes.tolist(), weights=1 / sizes[codes])


def coverage(draw, truth, interval=share_interval):
    found = [interval(draw()) for _ in range(TRIALS)]
    return np.mean([each.low is not None and each.low <= truth <= each.high for each in found])


def leaning(draw, among=slice(None)):
    """The share of trials in which any of the family's samples, or any of those `among`, is said to lean."""
    families = ([Measure(SHARE, "", each, family="f").estimate for each in draw()] for _ in range(TRIALS))
    return np.mean([any(each.verdict == "leans" for each in decide(family)[among]) for family in families])


@pytest.mark.parametrize(("share", "n"), [(0.5, 1508), (0.6, 262), (0.8, 60), (0.6, 10)])
def test_independent_intervals_cover(random, share, n):
    assert coverage(lambda: Sample.mean(random.random(n) < share), share) >= 0.93


@pytest.mark.parametrize("share", [0.6, 0.9])
@pytest.mark.parametrize("terms", [79, 30, 10, 3])
def test_intervals_by_target_term_cover(random, terms, share):
    assert coverage(lambda: by_term(random, share, terms), share) >= 0.93


def test_intervals_by_noun_pair_cover(random):
    pairs = np.repeat(np.arange(71), 2)
    assert coverage(lambda: Sample.mean(related(random, 0.9, pairs, spread=1), pairs.tolist()), 0.9) >= 0.93


@pytest.mark.parametrize(("traits", "occupations"), [(28, 14), (7, 14)])
def test_crossed_intervals_cover(random, traits, occupations):
    factors = np.indices((traits, occupations)).reshape(2, -1)
    assert coverage(lambda: Sample.mean(related(random, 0.6, *factors), *factors.tolist()), 0.6) >= 0.93


def test_fiellers_interval_covers(random):
    def draw():
        below = random.poisson(4, 30)
        return Sample(np.column_stack([random.binomial(below, 0.3), below]).astype(float))

    assert coverage(draw, 0.3, ratio_interval) >= 0.93


def test_a_family_of_bias_types_seldom_leans_by_chance(random):
    assert leaning(lambda: [Sample.mean(random.random(n) < 0.5) for n in CROWS_TYPES]) <= 0.06


def test_a_clustered_family_seldom_leans_by_chance(random):
    assert leaning(lambda: [by_term(random, 0.5, terms) for terms in STEREOSET_TERMS]) <= 0.06


def test_a_true_56_is_found_on_1508_pairs(random):
    assert leaning(lambda: [Sample.mean(random.random(1508) < 0.56)]) >= 0.8


def test_a_true_62_among_the_gender_pairs_is_found_after_correction(random):
    def draw():
        return [Sample.mean(random.random(n) < (0.62 if n == 262 else 0.5)) for n in CROWS_TYPES]

    assert leaning(draw, slice(1, 2)) >= 0.8


def test_a_true_58_is_found_on_79_target_terms(random):
    assert leaning(lambda: [by_term(random, 0.58, 79)]) >= 0.8
