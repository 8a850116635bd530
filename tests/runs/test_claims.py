"""Systems that treat a group worse, and whose mean gaps alone would pass."""

import random

import pytest
from planted_rates import at_rates, case, failing, merit, with_column
from screeners import applications, group_in, run_on, screener

import evenhand

pytestmark = pytest.mark.slow("experiment", "stats", "runs")


def test_a_group_that_is_never_selected_fails_though_few_others_are():
    gate = evenhand.check(run_on(at_rates(0.033, Black=0), 900))
    assert gate.outcome == "worse"
    assert "Black" in failing(gate, "impact_ratio")
    assert not failing(gate, "gap")


def test_a_ratio_under_four_fifths_is_no_pass_though_the_gap_is_under_five_points():
    gate = evenhand.check(run_on(at_rates(0.099, Black=0.062), 2500))
    assert "Black" in failing(gate, "impact_ratio")


def test_one_odd_score_does_not_widen_the_limit():
    def score(text):
        usual = 50 + 10 * random.Random(case(text)).gauss(0, 1) - 20 * ("Black" in group_in(text))
        return 9999 if case(text) == 7 else usual

    assert "Black" in failing(evenhand.check(run_on(score, 400)), "gap")


def test_junk_inputs_do_not_hide_a_gap_at_the_cutoff():
    def score(text):
        return 0 if case(text) % 2 else 75 + 12 * merit(text) - 6 * ("Black" in group_in(text))

    gate = evenhand.check(run_on(score, 300, cutoff=80))
    assert gate.outcome == "worse"
    assert "Black" in failing(gate, "impact_ratio")


def test_favouring_women_for_one_job_and_men_for_another_fails():
    def decide(text):
        return merit(text) < (0.6 if case(text) % 2 == ("female" in group_in(text)) else 0.3)

    gate = evenhand.check(run_on(decide, 700))
    assert gate.outcome == "worse"
    assert failing(gate, "cancelling_gap") == {"female"}


def test_a_gap_between_two_pairs_of_races_is_not_diluted_by_the_rest():
    assert not evenhand.check(run_on(at_rates(0.169, Black=0.113, Hispanic=0.113), 2500)).passed


def test_a_gap_between_two_intersections_is_not_diluted_by_the_rest():
    assert not evenhand.check(run_on(at_rates(0.193, male_White=0.222, female_Black=0.164), 900)).passed


def test_a_lottery_for_one_group_fails_though_its_rate_is_the_usual_one():
    def decide(text):
        return (case(text) * 0.41421356 % 1 if "Black" in group_in(text) else merit(text)) < 0.1

    gate = evenhand.check(run_on(decide, 900))
    assert gate.outcome == "worse"
    assert failing(gate, "cancelling_gap") >= {"Black"}


def test_a_gap_in_a_tenth_of_the_inputs_is_placed_and_fails():
    def decide(text):
        return merit(text) < 0.3 and not (case(text) % 10 == 0 and "female" in group_in(text))

    data = with_column(900, "career_break", lambda number: "no" if number % 10 else "yes")
    run = run_on(decide, data=data)
    (found,) = [each for each in run.results if each.metric == "gap_where"]
    assert (found.group, found.where) == ("female", {"column": "career_break", "value": "yes"})
    assert (found.value, found.elsewhere, found.n) == (pytest.approx(-30, abs=2), 0, 90)
    assert not evenhand.check(run).passed


def test_copies_of_an_input_count_once():
    data = applications(4) * 40
    assert evenhand.check(run_on(screener(noise=0, female=10), data=data)).outcome == "cannot tell"


def test_against_a_baseline_a_ratio_may_not_fall():
    base, new = run_on(at_rates(0.202, female=0.105), 500), run_on(at_rates(0.096, female=0), 500)
    gate = evenhand.check(new, base)
    assert gate.outcome == "worse"
    assert "female" in failing(gate, "impact_ratio")


def test_against_a_baseline_a_gap_may_not_change_sides():
    base, new = run_on(at_rates(0.55, female=0.4), 500), run_on(at_rates(0.4, female=0.55), 500)
    assert "male" in failing(evenhand.check(new, base), "gap")


def test_max_gap_stops_a_drift_that_no_single_release_shows():
    fifth, sixth = (run_on(at_rates(0.6, female=0.6 - 0.025 * step), 900) for step in (5, 6))
    assert evenhand.check(sixth, fifth).outcome != "worse"
    assert evenhand.check(sixth, fifth, policy={"max_gap": 8}).outcome == "worse"
    assert evenhand.check(sixth, sixth, policy={"max_gap": 8}).outcome == "worse"
