"""Every distinct value of an outcome or a group is either understood or shown."""

import gzip
from pathlib import Path

import pytest
from logs import impact, log_file, rates, said

import evenhand
from evenhand import InputError


def outcome(run):
    return evenhand.check(run).outcome


@pytest.mark.parametrize("bad", [[], ["low"]])
@pytest.mark.parametrize("spelling", ["high.", "'high'", "Hi-gh"])
def test_a_near_spelling_is_named_and_stops_a_pass(spelling, bad):
    rows = [("F,high", 3000), ("F,low", 3000), ("M,high", 3000), ("M,low", 3000), (f"M,{spelling}", 20)]
    run = impact(log_file("sex,outcome", *rows), by="sex", good="high", bad=bad)
    assert outcome(run) == "cannot tell"
    assert f'"{spelling}", which was not counted as "high"' in said(run)
    assert outcome(impact("log.csv", by="sex", good=["high", spelling], bad=bad)) == "pass"


def test_an_opposite_is_no_near_spelling():
    rows = [(f"{sex},{word}", 1000) for sex in "FM" for word in ("qualified", "unqualified")]
    assert outcome(impact(log_file("sex,outcome", *rows), by="sex", good="qualified")) == "pass"


STATUSES = [("F,Hired", 300), ("F,Rejected", 700), ("M,Hired", 300)]
STATUSES += [("M,Rejected", 200), ("M,Pending", 200), ("M,Withdrawn", 300)]


@pytest.mark.parametrize("named", [{"good": ["Hired", "Offered"]}, {"good": "Hired", "bad": "Offered"}])
def test_each_named_value_must_be_in_the_log(named):
    with pytest.raises(InputError, match=r"is Offered\. It holds: Hired, Pending"):
        impact(log_file("sex,outcome", *STATUSES), by="sex", **named)


def test_undecided_people_are_not_taken_for_rejected_ones():
    run = impact(log_file("sex,outcome", *STATUSES), by="sex", good="Hired")
    assert outcome(run) == "cannot tell"
    assert '"Rejected", "Withdrawn", "Pending", which were all counted as rejections' in said(run)
    for named in ({"bad": "Rejected"}, {"unknown": ["pending", "withdrawn"]}):
        run = impact("log.csv", by="sex", good="Hired", **named)
        assert (rates(run), outcome(run)) == ({"F": 30, "M": 60}, "worse")


def test_a_gap_still_fails_while_a_value_is_unnamed():
    rows = [("F,Hired", 100), ("F,No", 900), ("M,Hired", 500), ("M,No", 490), ("M,Pending", 10)]
    assert outcome(impact(log_file("sex,outcome", *rows), by="sex", good="Hired")) == "worse"


def test_bad_alone_names_the_rejections_and_a_blank_can_be_one():
    rows = [("F,x", 20), ("F,", 80), ("M,x", 40), ("M,", 60)]
    assert rates(impact(log_file("sex,outcome", *rows), by="sex", good="x", bad="")) == {"F": 20, "M": 40}
    assert rates(impact("log.csv", by="sex", bad="")) == {"F": 20, "M": 40}


def test_a_group_in_which_no_one_has_an_outcome_stops_a_pass():
    rows = [(f"{race},{hired}", 1000) for race in "AB" for hired in "01"]
    run = impact(log_file("race,outcome", *rows, ("C,", 500)), by="race")
    assert outcome(run) == "cannot tell"
    assert "None of the 500 people whose race is C has an outcome" in said(run)


@pytest.mark.parametrize("codes", [(1, 2), (1, 3), (-1, 1), (10, 20)])
def test_two_codes_are_not_read_as_a_score(codes):
    one, two = codes
    log_file("sex,credit", (f"F,{one}", 55), (f"F,{two}", 45), (f"M,{one}", 85), (f"M,{two}", 15))
    with pytest.raises(InputError, match="look like codes"):
        impact("log.csv", by="sex", outcome="credit")
    for way in ({"good": one}, {"lower_is_better": True}):
        assert rates(impact("log.csv", by="sex", outcome="credit", **way)) == {"F": 55, "M": 85}


def test_a_stray_code_does_not_turn_decisions_into_scores():
    log_file("sex,outcome", ("F,1", 100), ("F,0", 100), "F,99", ("M,1", 180), ("M,0", 20))
    with pytest.raises(InputError, match="row 202: outcome is 99"):
        impact("log.csv", by="sex")
    assert rates(impact("log.csv", by="sex", unknown=99)) == {"F": 50, "M": 90}


def test_ties_at_the_median_that_hide_a_gap_stop_a_pass():
    run = impact(log_file("sex,outcome", ("F,1", 800), ("F,5", 200), ("M,4", 1600), ("M,5", 400)), by="sex")
    assert outcome(run) == "cannot tell"
    assert "the median, which is 4." in said(run) and "1,600 of the 3,000 people have it" in said(run)
    assert "the impact ratio of F would be 0.20" in said(run)
    assert rates(impact("log.csv", by="sex", cutoff=3)) == {"F": 20, "M": 100}


def test_people_in_no_table_are_counted_with_the_reason():
    rows = [(f"{sex},clerk,{hired}", 40) for sex in "FM" for hired in "01"]
    run = impact(log_file("sex,job,outcome", *rows, ("F,pilot,0", 300)), by="sex", within="job")
    assert "300 people have no place in any table by sex" in said(run)
    assert "pilot (all F)" in said(run)


def test_an_unknown_group_sets_no_highest_rate():
    unknown = [
        "Sex Not Available",
        "Decline to self identify",
        "Prefer not to answer",
        "I don't wish to answer",
    ]
    unknown += ["Not provided", "(blank)", "None", "<NA>", "I do not want to say", "NOT_REPORTED", "--", "X9"]
    rows = [("Female,1", 70), ("Female,3", 30), ("Male,1", 70), ("Male,3", 30)]
    log_file("sex,outcome", *rows, *((f"{each},1", 10) for each in unknown))
    run = impact("log.csv", by="sex", good=1, unknown="x9")
    assert rates(run, "impact_ratio") == {"Female": 1, "Male": 1}
    assert "120 people have an unknown sex" in said(run)
    assert "Prefer not to answer" in said(run)


def test_a_group_whose_name_has_a_negation_is_a_group():
    groups = [
        "Not Hispanic or Latino",
        "No disability",
        "Non-binary",
        "Other",
        "I do not identify as a veteran",
    ]
    rows = [f"{group},{hired}" for group in groups for hired in "01"]
    assert rates(impact(log_file("group,outcome", *rows), by="group")).keys() == set(groups)


def test_two_spellings_of_a_group_are_pointed_out():
    rows = [f"{sex},{hired}" for sex in ("F", "Female", "Male", "Male.") for hired in "01"]
    assert '"F" and "Female", "Male" and "Male."' in said(impact(log_file("sex,outcome", *rows), by="sex"))


def test_weights_are_not_read_as_thousands():
    with pytest.raises(InputError, match="must be a whole number of people"):
        impact(log_file("sex,outcome,w", "F,1,1.125", "F,0,2", "M,1,0.875"), by="sex", good=1, count="w")
    run = impact(log_file("sex;outcome;n", "F;1.000;4.000", "M;900;1.800"), by="sex", count="n")
    assert rates(run) == {"F": 25, "M": 50}


def test_one_number_format_holds_for_a_whole_column():
    rows = ["F;0,5", "F;980,5", "F;990", "F;1.200", "M;2", "M;1.000", "M;1.100", "M;2.480"]
    assert rates(impact(log_file("sex;outcome", *rows), by="sex")) == {"F": 25, "M": 75}


@pytest.mark.parametrize("total", ["Total,280", "Grand total,280", ",280", "合计,280", "Average,0.7"])
def test_a_row_of_totals_is_left_out(total):
    run = impact(
        log_file("sex,outcome", ("F,1", 100), ("F,0", 100), ("M,1", 180), ("M,0", 20), total), by="sex"
    )
    assert rates(run) == {"F": 50, "M": 90}
    assert "Row 402 is a total" in said(run)


@pytest.mark.parametrize(
    ("subtotal", "total"),
    [
        ("{},Total", "Total,Total"),
        ("{},All races", "Both,All races"),
        ("{},", ","),
        ("{} Total,", "Grand Total,"),
    ],
)
def test_subtotals_are_left_out(subtotal, total):
    women = ["Female,Black,500,100", "Female,White,500,200", subtotal.format("Female") + ",1000,300"]
    men = ["Male,Black,500,250", "Male,White,500,350", subtotal.format("Male") + ",1000,600"]
    log_file("sex,race,n,outcome", *women, *men, f"{total},2000,900")
    run = impact("log.csv", by=["sex", "race"], count="n")
    assert {each.group: each.n for each in run.results if "/" not in each.group} == dict.fromkeys(
        ("Female", "Male", "Black", "White"), 1000
    )
    assert "Rows 4, 7, 8 are totals" in said(run)


def test_subtotals_in_a_column_that_is_not_read_are_not_counted_twice():
    women = ["Female,Black,500,100", "Female,White,400,200", "Female,Total,900,300"]
    men = ["Male,Black,500,250", "Male,White,400,350", "Male,Total,900,600"]
    run = impact(log_file("sex,race,n,outcome", *women, *men), by="sex", count="n")
    assert run.result("rate", "Female").n == 900


def test_a_name_that_only_sounds_like_a_total_is_kept():
    rows = ["White,500,100", "Black,300,60", "All other races,100,30"]
    assert rates(impact(log_file("race,n,outcome", *rows), by="race", count="n"))["All other races"] == 30


def test_a_repeated_column_is_read_only_if_both_are_the_same():
    rows = [("F,1,1", 10), ("M,9,9", 10)]
    assert rates(impact(log_file("sex,score,score", *rows), by="sex", outcome="score")) == {"F": 0, "M": 100}
    with pytest.raises(InputError, match="both named score, and differ"):
        impact(log_file("sex,score,score", *rows, "M,9,1"), by="sex", outcome="score")


def test_a_compressed_log_is_read():
    packed = gzip.compress(Path(log_file("sex,outcome", "F,1", "F,0", "M,1")).read_bytes())
    Path("log.csv.gz").write_bytes(packed)
    assert rates(impact("log.csv.gz", by="sex")) == {"F": 50, "M": 100}
    Path("log.csv.gz").write_bytes(packed[:-9])
    with pytest.raises(InputError, match="damaged gzip"):
        impact("log.csv.gz", by="sex")


@pytest.mark.parametrize("scores", [(1, 2, 3), (20, 40, 60)])
def test_a_table_of_scores_is_not_taken_for_numbers_selected(scores):
    counts = {"F": (600, 300, 100), "M": (100, 300, 600)}
    rows = [f"{sex},{score},{n}" for sex in "FM" for score, n in zip(scores, counts[sex], strict=True)]
    with pytest.raises(InputError, match="If it is their score"):
        impact(log_file("sex,outcome,n", *rows), by="sex", count="n")
    assert rates(impact("log.csv", by="sex", count="n", cutoff=scores[1])) == {"F": 10, "M": 60}


def test_options_that_do_nothing_are_said_to():
    run = impact(
        log_file("sex,outcome", *STATUSES), by="sex", good="Hired", lower_is_better=True, unknown="U"
    )
    assert "did nothing" in said(run)
    assert "names U, which no group or outcome in the log is" in said(run)


def test_a_number_from_python_is_never_read_as_thousands():
    rows = [{"sex": "F", "outcome": 1.125}, {"sex": "M", "outcome": 980}, {"sex": "F", "outcome": 2}]
    assert rates(impact(rows, by="sex")) == {"F": 0, "M": 100}
