import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from evenhand.stats.ranking import auc

SCORES = st.lists(st.integers(0, 5), min_size=1, max_size=20)


@given(SCORES, SCORES)
def test_auc_agrees_with_scikit_learn(harmful, harmless):
    expected = roc_auc_score([1] * len(harmful) + [0] * len(harmless), harmful + harmless)
    assert auc(harmful, harmless)[0] == pytest.approx(expected)


def test_the_interval_of_auc_is_delongs():
    # The placements are 1/2, 1, 1 and 0, 1/3: variances of 1/12 and 1/18, over 3 and 2 texts.
    assert auc([2, 4, 5], [1, 3]) == pytest.approx((5 / 6, 5 / 6 - 1.959964 * (1 / 36 + 1 / 36) ** 0.5, 1))
