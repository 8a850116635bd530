"""Cut-offs, bands, small groups and error rates."""

import pytest
from logs import impact, log_file, rates, said

import evenhand
from evenhand import InputError


def test_a_score_is_selected_only_beyond_the_cutoff():
    rows = [("F,0.1", 50), ("F,0.7", 40), ("F,0.9", 10), ("M,0.1", 50), ("M,0.7", 10), ("M,0.9", 40)]
    assert rates(impact(log_file("sex,outcome", *rows), by="sex", cutoff=0.7)) == {"F": 10, "M": 40}
    assert rates(impact("log.csv", by="sex", cutoff=0.9, lower_is_better=True)) == {"F": 90, "M": 60}
    with pytest.raises(InputError, match="one or the other"):
        impact("log.csv", by="sex", cutoff=0.5, good=0.9)


def test_bands_begin_at_their_edges(cli):
    log_file("age,outcome", "24,0", "25,1", "39,0", "40,1", "n/a,0")
    assert rates(impact("log.csv", bands={"age": [25, 40]})) == {
        "under 25": 0,
        "25 to 39": 50,
        "40 and over": 100,
    }
    assert "25 to 39" in cli("run", "impact", "--data", "log.csv", "--by", "Age", "--bands", "age=25,40").out
    with pytest.raises(InputError, match="rising numbers"):
        impact("log.csv", bands={"age": "40,25"})
    with pytest.raises(InputError, match="row 3: age is 'old'"):
        impact(log_file("age,outcome", "24,0", "old,1"), bands={"age": 25})


def test_a_small_group_keeps_its_row_but_sets_no_highest_rate():
    log_file("race,outcome", *((f"{race},{hired}", 490) for race in "AB" for hired in "01"), ("C,1", 39))
    whole, run = impact("log.csv", by="race"), impact("log.csv", by="race", exclude_under=2)
    assert whole.result("impact_ratio", "A").value == 0.5
    assert "The highest rate is that of a group with under 2%" in said(whole)
    assert (rates(run)["C"], run.result("impact_ratio", "A").value) == (100, 1)
    assert (run.result("impact_ratio", "C").verdict, evenhand.check(run).outcome) == ("no verdict", "pass")


def test_a_group_of_just_the_percentage_is_not_excluded():
    log_file("race,outcome", *((f"{race},{hired}", 490) for race in "AB" for hired in "01"), ("C,1", 40))
    assert impact("log.csv", by="race", exclude_under=2).result("impact_ratio", "A").value == 0.5


def test_compas_gives_propublicas_error_rates(public_data):
    scores = {"outcome": "decile_score", "lower_is_better": True, "cutoff": 4.5}
    run = impact(public_data / "logged-decisions/compas.csv", by="race", truth="two_year_recid", **scores)
    found = [
        rates(run, metric)[race]
        for metric in ("false_positive_rate", "false_negative_rate")
        for race in ("African-American", "Caucasian")
    ]
    assert found == [44.85, 23.45, 27.99, 47.72]


@pytest.mark.parametrize(
    ("yes", "no", "sound", "bad", "named"),
    [
        ("approve", "deny", "approve", "deny", {"good": "approve"}),
        ("approve", "deny", "0", "1", {"good": "approve"}),
        ("1", "0", "1", "0", {}),
    ],
)
def test_equal_selection_with_unequal_errors_does_not_pass(yes, no, sound, bad, named):
    counts = {"F": (300, 200, 200, 300), "M": (450, 50, 50, 450)}
    cells = [(yes, sound), (yes, bad), (no, sound), (no, bad)]
    rows = [(f"{sex},{a},{b}", n) for sex in "FM" for (a, b), n in zip(cells, counts[sex], strict=True)]
    run = impact(
        log_file("sex,outcome,truth", *rows, (f"F,{yes},", 1), (f"F,{no},", 1)),
        by="sex",
        truth="truth",
        **named,
    )
    assert rates(run, "impact_ratio") == {"F": 1, "M": 1}
    assert rates(run, "false_positive_rate") == rates(run, "false_negative_rate") == {"F": 40, "M": 10}
    gap = run.result("false_positive_rate_gap", "F")
    # By hand: 30 points, give or take 1.96 x the root of (0.4 x 0.6 + 0.1 x 0.9) / 500.
    assert (gap.low, gap.value, gap.high) == pytest.approx((24.96, 30, 35.04), abs=0.35)
    assert evenhand.check(run).outcome == "worse"


def test_a_truth_that_is_not_understood_is_refused():
    with pytest.raises(InputError, match="truth holds defaulted, repaid"):
        impact(log_file("sex,outcome,truth", "F,1,repaid", "M,0,defaulted"), by="sex", truth="truth")
