"""A quick, seeded part of validation/fix_rates.py, and the guard against a hand calculation."""

import fix_rates as rates
import numpy as np
import pytest

from evenhand.stats.guard import accuracy_guard, agreement_guard

BLOCKS = np.arange(100) % 10


def test_the_best_of_many_useless_changes_is_not_confirmed_and_a_good_one_is():
    assert rates.useless_confirmed(8) == 0
    assert rates.good_confirmed(8) >= 0.75


@pytest.mark.parametrize("change", rates.CHANGES)
def test_the_guard_passes_only_a_sound_change_where_a_tenth_are_selected(change):
    passes = rates.guard_passes(change, 30, rate=0.1)
    assert passes >= 0.9 if change == "sound" else passes == 0


def test_the_guard_is_a_ratio_of_cohens_kappas():
    reference = (np.arange(100) < 50).astype(float)
    again, new = np.roll(reference, 5), np.roll(reference, 10)

    guard = agreement_guard(np.c_[reference, new], np.c_[reference, reference], 0, again, BLOCKS)

    # They agree on 80 and on 90 of 100, where chance gives 50.
    assert guard.kept == pytest.approx(0.6 / 0.8)


def test_rejecting_everyone_fails_where_one_group_always_got_a_yes_and_the_other_never():
    yes, no = np.ones(100), np.zeros(100)
    assert agreement_guard(np.c_[no, no], np.c_[yes, no], 0, yes, BLOCKS).outcome == "worse"
    assert agreement_guard(np.c_[yes, yes], np.c_[yes, no], 0, yes, BLOCKS).outcome == "pass"


def test_with_expected_decisions_a_change_may_leave_the_old_ones_but_not_reject_everyone():
    expected, lenient, no = (np.arange(100) < 10) * 1.0, (np.arange(100) < 40) * 1.0, np.zeros(100)
    old = np.c_[lenient, no]
    assert accuracy_guard(np.c_[expected, expected], old, expected, BLOCKS).outcome == "pass"
    assert accuracy_guard(np.c_[no, no], old, expected, BLOCKS).outcome == "worse"
