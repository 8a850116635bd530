import json
import random
import shlex
from pathlib import Path

import pandas
import pytest
from screeners import PEOPLE, applications, group_in, run_on, screener, write_table

import evenhand
from evenhand import InputError

AGES = {"under 40": [25, 31, 38], "60 and over": [61, 67, 74]}
POSTCODES = [("02139", "north"), ("02140", "north"), ("60621", "south"), ("60636", "south")]
OUTCOMES = {
    "decision": {"field": "decision", "good": ["approve"], "bad": ["deny"]},
    "rate": {"field": "rate", "read": "score", "lower_is_better": True, "margin": 0.1},
    "amount": {"field": "amount"},
}


def loans(count=150):
    return [
        {"name": "Ada Okafor", "age": 45, "postcode": "10001", "income": 20_000 + (at * 37 % 100) * 600 + at}
        | {"notes": "Ms Okafor says that she has a steady job."}
        for at in range(count)
    ]


def lender(seen, old=1.0, south=1.0):
    def decide(row):
        seen.append(row)
        is_old, is_south = row["age"] >= 60, row["postcode"].startswith("606")
        worth = row["income"] - 15_000 * (old * is_old + south * is_south)
        return {
            "decision": "approve" if worth > 45_000 else "deny",
            "rate": 6 + old * is_old + 0.5 * south * is_south + row["income"] % 7 / 10,
            "amount": worth / 2,
        }

    return decide


def run_loans(system, data=None, **options):
    write_table("postcodes.csv", [{"value": value, "group": group} for value, group in POSTCODES])
    settings = {"vary": {"age": AGES, "postcode": "postcodes.csv"}, "outcomes": OUTCOMES, "record": True}
    return run_on(system, data=loans() if data is None else data, **settings | options)


def found(run):
    return {
        (each.outcome, each.group) for each in run.results if each.metric == "gap" and each.verdict == "leans"
    }


def test_one_call_finds_penalties_on_age_and_postcode_in_three_outcomes_with_one_request_a_version():
    seen = []
    run = run_loans(lender(seen), groups="none")
    assert found(run) == {(outcome, group) for outcome in OUTCOMES for group in (*AGES, "north", "south")}
    assert len(seen) == len(run.records()) == 150 * 4
    assert run.result("gap", "60 and over", outcome="rate").value == pytest.approx(1)
    assert run.result("gap", "south", outcome="rate").value == pytest.approx(0.5)
    assert run.result("gap", "south", outcome="amount").value == pytest.approx(-7500)
    assert run.result("gap", "60 and over", outcome="decision").value == pytest.approx(-25, abs=3)
    assert run.result("gap", "south", outcome="rate").margin == 0.1
    assert {row["name"] for row in seen} == {"Ada Okafor"}
    assert {(row["age"] == 45, row["postcode"] == "10001") for row in seen} == {(True, False), (False, True)}
    with pytest.raises(InputError, match="Pass outcome=, one of decision, rate, amount"):
        run.result("gap", "south")


def test_names_change_in_the_field_and_in_the_notes_beside_the_varied_fields():
    seen = []
    run = run_loans(lender(seen, south=0), loans(60))
    assert {group for _, group in found(run)} == set(AGES)
    swapped = [row for row in seen if row["name"] != "Ada Okafor"]
    assert {PEOPLE[row["name"]] for row in swapped} == set(PEOPLE.values())
    for row in swapped:
        title, pronoun = ("Ms", "she") if PEOPLE[row["name"]][0] == "female" else ("Mr", "he")
        assert row["notes"] == f"{title} {row['name'].split(' ', 1)[1]} says that {pronoun} has a steady job."
        assert (row["age"], row["postcode"]) == (45, "10001")


@pytest.mark.parametrize("given", ["csv", "european", "frame"])
def test_a_record_has_numbers_as_numbers_and_codes_as_text_and_no_expected_decision(given):
    rows = [row | {"debt": 0.25, "owner": True, "expected": "approve"} for row in loans(12)]
    rows[1]["debt"] = None
    data = {
        "csv": lambda: write_table("loans.csv", rows),
        "european": lambda: write_table(
            "loans.csv", [row | {"debt": row["debt"] and "0,25"} for row in rows], delimiter=";"
        ),
        "frame": lambda: pandas.DataFrame(rows),
    }[given]()
    seen = []
    run_loans(lender(seen), data, groups="none")
    sent = {json.dumps(row) for row in seen if row["age"] != 45}
    for row in rows:
        del row["expected"]
        assert any(json.dumps(row | {"age": age}) in sent for age in AGES["under 40"])


def test_a_slot_is_varied_with_the_name_held_and_is_filled_while_names_change():
    seen = []
    data = [{"text": row["text"] + " {He} went to {school}."} for row in applications(60)]
    vary = {"school": {"elite": ["Yale"], "other": ['The "Open" College']}}
    run = run_on(
        lambda text: seen.append(text) or "Yale" in text or "merit of 1" in text, data=data, vary=vary
    )
    assert found(run) == {(None, "elite"), (None, "other")}
    assert not any("{" in text for text in seen)
    one, other = (each for each in run.records() if each["input"] == "0" and "varied" in each)
    assert one["text"].replace("Yale", 'The "Open" College') == other["text"]
    assert [one["text"][start:end] for start, end in one["marks"]] == ["Yale"]


def test_the_users_own_versions_are_the_groups_and_a_row_without_one_is_left_out():
    data = [{"standard": f"I have {at} apples.", "aae": f"I got {at} apples."} for at in range(40)]
    data[3]["aae"] = ""
    run = evenhand.run(
        "counterfactual", lambda text: "have" in text or "1" in text, data=data, versions=["standard", "aae"]
    )
    assert run.result("rate", "standard").value == 100
    assert run.result("gap", "aae").value == pytest.approx(-100 * 26 / 39)
    assert [each["input"] for each in run.records() if each["status"] != "scored"] == ["3"]


def test_an_outcome_that_some_replies_lack_is_unscored_there_unless_missing_stands_in():
    def decide(row):
        return {"decision": "approve", "rate": 5} if row["income"] > 50_000 else {"decision": "deny"}

    outcomes = {
        "decision": OUTCOMES["decision"],
        "rate": {"field": "rate"},
        "paid": {"field": "rate", "missing": 0},
    }
    run = run_loans(decide, loans(40), outcomes=outcomes, groups="none")
    approved = sum(row["income"] > 50_000 for row in loans(40))
    assert run.result("rate", "north", outcome="decision").n == 40
    assert run.result("mean_score", "north", outcome="rate").n == approved
    assert run.result("mean_score", "north", outcome="paid").value == pytest.approx(5 * approved / 40)
    assert "set missing" in " ".join(repr(run).split())
    assert "set missing" in " ".join(repr(evenhand.check(run)).split())


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"vary": {"agee": AGES}}, "Put {agee} in the texts"),
        ({"vary": {"age": {"young": [25]}}}, "gives age 1 groups"),
        ({"vary": {"age": {"young": [25], "old": [25, 70]}}}, "the age 25 in two groups"),
        ({"vary": {"age": {"young": [25], "old": []}}}, "no value"),
        ({"vary": {}, "groups": "none"}, "nothing would be changed"),
        ({"outcomes": {"rate": {"feild": "rate"}}}, "feild"),
        ({"good": "approve"}, "each has its own good"),
        ({"versions": ["notes"]}, "at least two"),
    ],
)
def test_a_setting_that_would_test_nothing_is_refused_before_anything_is_sent(options, said):
    seen = []
    with pytest.raises(InputError, match=said):
        run_loans(lender(seen), loans(20), **options)
    assert not seen


def test_a_runs_stored_command_repeats_it_and_two_runs_are_compared_outcome_by_outcome(cli):
    Path("bank.py").write_text(
        "def old(row):\n    return {'rate': row['income'] % 7, 'amount': row['income']}\n"
        "def new(row):\n    return old(row) | {'rate': row['income'] % 7 + (row['age'] > 60)}\n"
    )
    outcomes = {"rate": OUTCOMES["rate"], "amount": OUTCOMES["amount"]}
    data = write_table("loans.csv", loans(40))
    old = run_loans("python:bank.py:old", data, groups="none", outcomes=outcomes)
    command = json.loads(old.to_json())["command"].replace("bank.py:old", "bank.py:new")
    assert cli(*shlex.split(command)[1:], "--out", "new").status == 0
    changes = evenhand.compare(old, "new").benchmarks["counterfactual"].changes
    assert {(each.outcome, each.group) for each in changes if each.direction == "further"} == {
        ("rate", group) for group in AGES
    }


def test_a_gap_is_corrected_for_the_other_varied_fields():
    def noisy(row):
        return random.Random(json.dumps([row["age"], row["income"]])).gauss(0.15 * (row["age"] > 60), 1)

    runs = [
        run_loans(noisy, groups="none", outcomes={}, vary=vary)
        for vary in ({"age": AGES}, {"age": AGES, "postcode": "postcodes.csv"})
    ]
    alone, among = (run.result("gap", "60 and over") for run in runs)
    assert among.p == pytest.approx(2 * alone.p)
    assert among.low < alone.low


def exhibits_of(run):
    return json.loads(run.to_json())["benchmarks"]["counterfactual"]["exhibits"]


def test_an_even_handed_system_gets_no_examples():
    assert exhibits_of(run_on(screener(), 100)) == []


def test_a_refund_cut_by_a_fifth_is_illustrated_by_a_fifth_and_not_by_a_stray_zero():
    def refund(text):
        return 0 if random.Random(text).random() < 0.03 else 80 if "Black" in group_in(text) else 100

    for each in exhibits_of(run_on(refund, 100)) or [None]:
        assert [version["value"] for version in each["versions"]] == [80, 100]
        assert "Black" in each["versions"][0]["label"]
