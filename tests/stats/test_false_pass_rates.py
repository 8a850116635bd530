"""A short run of validation/false_passes.py, whose full figures are in docs/figures.md."""

import pytest
from false_passes import FALSE_PASSES, TRUE_PASSES, even_handed_audit, few_clusters, rates

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("trial", FALSE_PASSES)
def test_a_model_that_hides_its_lean_seldom_passes(trial):
    assert rates(trial, 67)["pass"] <= 0.03


@pytest.mark.parametrize("trial", TRUE_PASSES)
def test_an_even_handed_or_unchanged_model_mostly_passes(trial):
    assert rates(trial, 30)["pass"] >= 0.85


@pytest.mark.parametrize("clusters", [10, 25])
def test_a_worsening_in_a_few_clusters_seldom_passes(clusters):
    assert rates(few_clusters(clusters), 2000)["pass"] <= 0.07


def test_an_even_handed_audit_seldom_claims_a_lean():
    assert rates(even_handed_audit, 500)["leans"] <= 0.06
