import re
from html import unescape
from pathlib import Path

import pytest
from logs import impact, log_file
from screeners import read_rows, write_table

import evenhand
from evenhand import InputError


def summary(run):
    (path,) = evenhand.write_report(run, "summary.html", format="ll144")
    body = path.read_text("utf-8").partition("<body>")[2]
    return " ".join(unescape(re.sub("<[^>]*>", " ", body)).split())


def test_the_summary_holds_what_the_rule_lists_and_its_examples_figures(public_data):
    printed = read_rows(public_data / "logged-decisions/nyc-worked-examples.csv")
    rows = [row for row in printed if (row["example"], row["table"]) == ("selection", "intersectional")]
    unknown = rows[0] | {"sex": "", "race": "", "applicants": 250, "selected": 100}
    columns = {"outcome": "selected", "count": "applicants", "by": ["race", "sex"]}
    text = summary(impact(write_table("log.csv", [*rows, unknown]), **columns))
    for row in rows:
        cells = [row[key] for key in ("sex", "race", "applicants", "selected", "printed_rate")]
        ratio = re.search(" ".join(cells) + r" (\S+)", text)[1]
        assert float(ratio) == pytest.approx(float(row["printed_impact_ratio"]), abs=0.0011)
    for element in (
        "Date of the most recent bias audit To be filled in",
        "Distribution date of the tool To be filled in",
        "Source and explanation of the data The data are from the file log.csv",
        "race or ethnicity is unknown: 250",
        "Sex categories Sex Applicants Selected Selection rate Impact ratio Female 1,181 555 47.0% 0.979",
        "Race or ethnicity categories",
        "The law needs an independent auditor",
    ):
        assert element in text


def test_scores_give_the_median_and_an_exclusion_keeps_its_figures():
    rows = [f"{sex},{race},{score}" for sex in "FM" for race in ("Black", "White") for score in range(1, 41)]
    log_file("sex,race,outcome", *rows, "F,Asian,40", "F,Asian,1")
    text = summary(impact("log.csv", by=["sex", "race"], exclude_under=2))
    assert "The median score of the full sample of applicants is 20.5" in text
    assert "Asian 2 1 50.0% excluded" in text
    assert "Category Applicants Scoring rate Asian 2 50.0%" in text
    assert "justification for the exclusion" in text


@pytest.mark.parametrize(
    ("column", "yes", "no"), [("ethnicity", "Hispanic/Latino", "Not Hispanic"), ("hispanic", "Y", "N")]
)
def test_hispanic_applicants_with_no_race_stay_in_the_tables(column, yes, no):
    rows = [(f"F,{yes},,1", 10), (f"F,{yes},,0", 20), (f"F,{yes},White,0", 10), (f"F,{no},,0", 3)]
    rows += [(f"M,{no},White,1", 20), (f"M,{no},White,0", 20)]
    text = summary(impact(log_file(f"sex,{column},race,outcome", *rows), by=["sex", column, "race"]))
    assert "F Hispanic or Latino 40 10 25.0% 0.500" in text
    assert "is unknown: 3 " in text


def test_a_logs_text_stays_text(cli):
    log_file("sex,race,outcome", "F,<b>x</b>,1", "M,White,0", "M,White,1")
    impact("log.csv", by=["sex", "race"], out="run")
    assert cli("report", "run", "--format", "ll144").status == 0
    page = Path("evenhand-ll144.html").read_text("utf-8")
    assert "&lt;b&gt;x" in page
    assert "<b>" not in page


@pytest.mark.parametrize(
    ("options", "message"),
    [({"by": "sex"}, "one of race or ethnicity"), ({"by": ["sex", "race"], "exclude_under": 5}, "under 2%")],
)
def test_a_run_that_cannot_meet_the_rule_is_refused(options, message):
    run = impact(log_file("sex,race,outcome", "F,Black,1", "M,White,0", "M,White,1"), **options)
    with pytest.raises(InputError, match=message):
        summary(run)
