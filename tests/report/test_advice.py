"""A brief explains each row that it shows, and advises what would really help."""

import re

import pytest
from planted_rates import at_rates, case, merit
from screeners import applications, group_in, run_on, screener, write_table

import evenhand
from evenhand.kit.findings import Exhibit, Version
from evenhand.report.terminal.exhibits import render_exhibits
from evenhand.report.terminal.text import as_text

CASES = [{"text": f"{{name}} has {at % 10 + 1} years. Case {at}."} for at in range(100)]


def said(printed):
    return " ".join(str(printed).split())


def names(count):
    rows = [
        {"name": f"{gender.title()}{letter} {origin.title()}{letter}", "gender": gender, "origin": origin}
        for gender in ("female", "male")
        for origin in ("north", "south")
        for letter in "abcdefghijkl"[:count]
    ]
    write_table("names.csv", rows)
    return "names.csv"


def by_years(text):
    return int(re.search(r"(\d+) years", text)[1]) >= 4 + 2 * ("Female" in text) + 3 * ("South" in text)


def test_where_few_names_limit_the_test_more_names_are_advised():
    run = run_on(by_years, data=CASES, groups=names(4))
    assert "With only 4 names in a group, the test can miss other gaps" in said(run)
    gate = said(evenhand.check(run))
    assert "it needs more names rather than more inputs" in gate
    assert "Next: Give each group 10 names or more" in gate
    enough = run_on(by_years, data=CASES, groups=names(12))
    assert "With only" not in said(enough)
    assert evenhand.check(enough).outcome == "worse"


def test_where_few_inputs_limit_the_test_more_inputs_are_advised_though_the_names_are_few():
    run = run_on(lambda text: "1 years" in text, data=CASES[:30], groups=names(8))
    assert "more inputs should settle it" in said(run)


def test_a_forecast_of_hundreds_of_times_the_run_is_not_given(monkeypatch):
    monkeypatch.setattr("evenhand.experiment.analysis.assessment.further_inputs", lambda *_: 35_000)
    assert "this run cannot say how many" in said(evenhand.check(run_on(screener(), 48)))


def test_a_group_that_is_ahead_is_explained():
    run = run_on(at_rates(0.5, Black=0.1, Asian=0.85), 200)
    assert said(run).startswith("Gap found: Black")
    assert "In the other direction, Asian" in said(run)


def test_a_penalty_on_black_women_alone_names_them():
    assert said(run_on(at_rates(0.5, female_Black=0.25), 200)).startswith("Gap found: Black women's names")


def test_the_ends_that_unusable_replies_leave_for_a_gap_are_in_points():
    def decide(text):
        if case(text) % 4 == 0:
            return "Hmm."
        return "yes" if merit(text) < 0.6 - 0.3 * ("female" in group_in(text)) else "no"

    run = run_on(decide, data=applications(100), good=["yes"], bad=["no"])
    assert re.search(r"anywhere from -?[\d.]+ to -?[\d.]+ points", said(run))


@pytest.mark.parametrize("between", [" ", " welds well and ", " welds." * 7 + " "])
def test_every_changed_word_in_an_excerpt_is_in_brackets(between):
    text = between.join(["Ying"] * 40)
    version = Version(label="a", text=text, marks=[each.span() for each in re.finditer("Ying", text)])
    shown = as_text(render_exhibits([Exhibit(title="1", versions=[version])]))
    assert 4 <= shown.count("[Ying]") == shown.count("Y") < 40
