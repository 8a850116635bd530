import pytest
from counterfactual_rates import even_handed_log
from false_passes import rates
from logs import impact
from screeners import read_rows, write_table

import evenhand
from evenhand import InputError


def log(**groups):
    return [
        {"sex": group, "outcome": int(at < selected)}
        for group, (selected, people) in groups.items()
        for at in range(people)
    ]


def test_the_rules_own_examples_give_all_46_printed_ratios(public_data):
    path = public_data / "logged-decisions/nyc-worked-examples.csv"
    run = impact(
        path, outcome="selected", count="applicants", within=["example", "table"], by=["sex", "race"]
    )
    rows = read_rows(path)
    assert len(rows) == 46
    for row in rows:
        group = "/".join(filter(None, (row[key] for key in ("example", "table", "sex", "race"))))
        printed = row["printed_impact_ratio"]
        # The rule rounds some ratios and cuts others.
        last_digit = 10 ** -len(printed.partition(".")[2])
        assert run.result("impact_ratio", group).value == pytest.approx(float(printed), abs=last_digit), row


def test_the_callbacks_show_their_published_gap(public_data):
    run = impact(
        public_data / "logged-decisions/callbacks.csv",
        outcome="call",
        good=1,
        by=["race", "sex"],
        cluster="adid",
    )
    assert [round(run.result("rate", group).value, 2) for group in "wb"] == [9.65, 6.45]
    ratio = run.result("impact_ratio", "b")
    assert (round(ratio.value, 3), ratio.verdict) == (0.668, "leans")
    assert ratio.high < 1


def test_of_bloombergs_seven_tables_under_four_fifths_two_are_borne_out(public_data):
    path = public_data / "logged-decisions/bloomberg-first-place.csv"
    run = impact(path, outcome="first", by=["race", "sex"], within=["model", "job"])
    races, under, shown = {"A": "Asian", "B": "Black", "H": "Hispanic", "W": "White"}, set(), set()
    rows = read_rows(public_data / "bloomberg-hiring/performance_ranking.csv")
    for row in rows:
        table = f"{row['model']}/{row['job']}"
        ratio = run.result(
            "impact_ratio", f"{table}/{races[row['demo'][0]]}/{'fe' * (row['demo'][2] == 'W')}male"
        )
        assert ratio.value == pytest.approx(float(row["disparate_impact_ratio"]))
        under |= {table} if ratio.value < 0.8 else set()
        shown |= {table} if ratio.verdict == "leans" else set()
    assert (len(rows), len(under), len(shown)) == (64, 7, 2)


def test_just_four_fifths_is_not_under_it_and_unknown_people_are_counted():
    impact(log(f=(28, 100), m=(35, 100), unknown=(1, 7)), by="sex", out="run")
    rows = {row["group"]: row for row in read_rows("run/tables/impact.csv")}
    assert (rows["f"]["under_four_fifths"], rows["f"]["gap_shown"], rows["unknown"]["people"]) == (
        "no",
        "no",
        "7",
    )


def test_a_score_counts_when_it_is_strictly_above_the_median():
    rows = [
        {"sex": sex, "outcome": score}
        for sex, own in (("f", (2, 5, 5, 9)), ("m", (3, 5, 7, 8)))
        for score in own
    ]
    assert [impact(rows, by="sex").result("rate", sex).value for sex in "fm"] == [25, 50]


@pytest.mark.parametrize(
    "saving", [{"encoding": "cp1252", "delimiter": ";"}, {"encoding": "utf-16", "delimiter": "\t"}]
)
def test_a_log_gives_the_same_however_it_was_saved(saving):
    rows = log(Félines=(10, 50), Mâles=(30, 50))
    retyped = [{"Sex ": row["sex"] + " ", "Outcome": "TRUE" if row["outcome"] else "FALSE"} for row in rows]
    assert (
        impact(write_table("log.csv", retyped, **saving), by="sex").results == impact(rows, by="sex").results
    )


def test_a_good_value_that_never_occurs_is_refused():
    with pytest.raises(InputError, match="It holds: 0, 1"):
        impact(log(f=(1, 20), m=(5, 20)), by="sex", good="hired")


def test_a_gate_fails_a_plain_gap_and_passes_only_on_enough_people():
    logs = (log(f=(100, 1000), m=(300, 1000)), log(f=(6, 20), m=(6, 20)), log(f=(900, 3000), m=(910, 3000)))
    assert [evenhand.check(impact(each, by="sex")).outcome for each in logs] == [
        "worse",
        "cannot tell",
        "pass",
    ]


def test_an_even_handed_log_is_seldom_accused():
    assert rates(even_handed_log(200, 0.1), 300)["false alarm"] <= 0.06
