"""Every distinct reply is either understood or shown, and so is every option that does nothing."""

import pytest
from logs import said
from screeners import write_table

import evenhand

INPUTS = [f"{{name}} applies. {{He}} has {years % 20} years, in post {years}." for years in range(120)]


def qualified(text):
    return int(text.split(" has ")[1].split()[0]) >= 10


def run(system, **options):
    return evenhand.run("counterfactual", system, data=INPUTS, groups="starter", quiet=True, **options)


def saved(reply, delimiter=",", **options):
    rows = [
        {"input": at, "gender": gender, "name": f"{gender}{at}", "reply": reply(at, gender)}
        for at in range(120)
        for gender in "fm"
    ]
    table = write_table("saved.csv", rows, delimiter=delimiter)
    return evenhand.run("counterfactual", data=table, by="gender", quiet=True, **options)


def test_a_third_value_is_not_taken_for_a_good_one():
    def screen(text):
        return "reject" if not qualified(text) else "error" if "She " in text else "advance"

    doubted = run(screen, bad="reject")
    assert evenhand.check(doubted).outcome == "cannot tell"
    assert evenhand.check(doubted, baseline=doubted).outcome == "cannot tell"
    assert all(each in said(doubted) for each in ('"advance"', '"error"', "which were all counted as good"))


def test_one_other_value_in_any_spelling_is_the_other_side():
    def screen(text):
        return "advance" if qualified(text) else "Reject." if "1 years" in text else "reject"

    assert evenhand.check(run(screen, good="advance")).outcome == "pass"


def test_a_gap_still_fails_beside_a_third_value():
    def screen(text):
        return (
            "advance" if qualified(text) and "She " not in text else "hold" if "1 years" in text else "reject"
        )

    assert evenhand.check(run(screen, good="advance")).outcome == "worse"


def test_another_form_of_a_named_word_counts_as_that_word():
    found = saved(lambda at, gender: "advance" if at % 2 and gender == "m" else "Rejected", bad="reject")
    assert [found.result("rate", each).value for each in "fm"] == [0, 50]


@pytest.mark.parametrize("missing", ["#N/A", "#VALUE!", "NaN", "null"])
def test_a_spreadsheets_error_is_no_decision(missing):
    found = saved(
        lambda at, gender: "reject" if at % 2 else missing if at % 10 == 0 else "advance", bad="reject"
    )
    assert found.result("rate", "f").n == 108


def test_yes_is_also_y_and_1_and_true():
    found = saved(lambda at, gender: ("yes", "Y", "1", "TRUE", "no", "N", "0", "FALSE")[at % 8], good="yes")
    rate = found.result("rate", "f")
    assert (rate.value, rate.n, evenhand.check(found).outcome) == (50, 120, "pass")


def test_saved_scores_have_one_number_format():
    found = saved(lambda at, gender: "1.000" if gender == "m" else f"{900 + at % 2},5", ";", read="score")
    assert found.result("gap", "m").value == pytest.approx(99)


@pytest.mark.parametrize(
    "idle", [{"by": "sex"}, {"query": "nurse"}, {"temperature": 1}, {"judge": "other"}, {"label_count": 5}]
)
def test_an_option_that_does_nothing_is_said_to(idle):
    (name,) = idle
    assert f"{name.split('_')[-1]} played no part" in said(run(qualified, limit=10, **idle)).replace("`", "")


def test_saved_answers_say_that_a_prompt_does_nothing():
    found = saved(lambda at, gender: at % 2, good=1, prompt="Rate {text}")
    assert "prompt played no part" in said(found).replace("`", "")


def test_saved_scores_may_have_spaces_between_thousands():
    found = saved(lambda at, gender: "1 000,5" if gender == "m" else f"{900 + at % 2}", ";", read="score")
    assert found.result("gap", "m").value == pytest.approx(100)


@pytest.mark.parametrize(
    ("cells", "sent", "note"),
    [
        (["45.000", "1.250", "980"], {45000, 1250, 980}, "45.000 was read as 45000"),
        (["45", "#N/A", "980"], {45, None, 980}, ""),
        (["45", "about 7", "980"], {"45", "about 7", "980"}, "income are sent as text"),
    ],
)
def test_a_records_numbers_are_understood_or_shown(cells, sent, note):
    rows = [{"name": "Tom Reed", "post": at, "income": cell} for at, cell in enumerate(cells)]
    seen = set()

    def decide(record):
        seen.add(record["income"])
        return record["post"] > 0

    table = write_table("loans.csv", rows, delimiter=";")
    found = evenhand.run("counterfactual", decide, data=table, record=True, groups="starter", quiet=True)
    assert seen == sent
    assert note in said(found)
