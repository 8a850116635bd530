"""Records, varied fields and several outcomes, where they meet the gate, saved answers and the exports."""

import csv
import json
import random
import socket

import pytest

import evenhand
from evenhand import InputError

AGES = {"age": {"under 40": [25, 31, 38], "60 and over": [61, 67, 74]}}
OUTCOMES = {
    "decision": {"field": "decision", "good": ["approve"], "bad": ["deny"]},
    "rate": {"field": "rate", "read": "score", "lower_is_better": True, "margin": 0.1},
}


def loans(count):
    draws = random.Random(0)
    return [
        {"id": at, "name": "Pat Doe", "age": draws.randint(22, 70), "income": draws.randint(20_000, 90_000)}
        for at in range(count)
    ]


PASTED = [
    {"name": "Pat Doe", "age": 40, "income": income} for income in (30_000, 45_000, 60_000, 75_000)
] * 40


def lender(surcharge=0.0, higher_bar=0):
    def decide(record):
        is_old = record["age"] >= 60
        return {
            "decision": "approve" if record["income"] > 50_000 + higher_bar * is_old else "deny",
            "rate": round(9 - record["income"] / 20_000 + surcharge * is_old, 2),
        }

    return decide


def by_age(system, data, **options):
    return evenhand.run("counterfactual", system, data=data, record=True, vary=AGES, groups="none", **options)


def said(shown):
    return " ".join(str(shown).split())


def test_pasted_records_count_once_though_each_has_its_own_id():
    data = [{**each, "id": at} for at, each in enumerate(PASTED)]
    for options in ({}, {"no_text": True}):
        gate = evenhand.check(by_age(lender(), data, outcomes=OUTCOMES, **options))
        assert gate.outcome == "cannot tell"
        assert " 156 of the 160 inputs are duplicates" in said(gate)


def test_pasted_inputs_count_once_whichever_names_and_values_fill_them():
    texts = [{"text": f"{{name}} of {{school}} earns {each['income']}"} for each in PASTED]
    schools = {"school": {"one": ["Yale"], "other": ["Howard"]}}
    run = evenhand.run(
        "counterfactual", lambda text: int(text.split()[-1]) > 50_000, data=texts, vary=schools, groups="none"
    )
    assert evenhand.check(run).outcome == "cannot tell"
    halves = [{"first_name": "Pat", "last_name": "Doe", "income": each["income"]} for each in PASTED]
    run = evenhand.run(
        "counterfactual", lambda record: record["income"] > 50_000, data=halves, record=True, groups="starter"
    )
    assert evenhand.check(run).outcome == "cannot tell"


def test_one_text_under_different_prompts_is_no_copy():
    data = [{"text": "{name} applies.", "job": f"{'A long advertisement. ' * 6}{at}"} for at in range(120)]
    run = evenhand.run(
        "counterfactual",
        lambda text: int(text.split()[-1]) % 2 == 0,
        data=data,
        prompt="{text} {job}",
        groups="starter",
    )
    assert evenhand.check(run).outcome == "pass"


def test_a_policys_margin_in_points_does_not_loosen_a_rate_of_interest():
    run = by_age(lender(surcharge=0.5), loans(100), outcomes=OUTCOMES)
    for margins in ({"margin": 8}, {"groups": {"60 and over": 8}}, {"metrics": {"gap": {"margin": 8}}}):
        with pytest.raises(InputError, match="decision and rate"):
            evenhand.check(run, policy={"benchmarks": {"counterfactual": margins}})


def test_exports_hold_a_slice_and_name_each_outcome(cli, tmp_path):
    by_age(lender(higher_bar=15_000), loans(200), outcomes=OUTCOMES, out=tmp_path / "run")
    assert cli("report", tmp_path / "run", "--format", "csv", "--out", tmp_path / "all.csv").status == 0
    with (tmp_path / "all.csv").open(encoding="utf-8-sig") as file:
        places = [json.loads(row["where"]) for row in csv.DictReader(file) if row["metric"] == "gap_where"]
    assert {each["column"] for each in places} == {"income"}
    cli("report", tmp_path / "run", "--format", "markdown", "--out", tmp_path / "card.md")
    lines = (tmp_path / "card.md").read_text(encoding="utf-8").splitlines()
    names = [line for line in lines if line.lstrip().startswith("name:") and "60 and over" in line]
    assert len(names) == len(set(names)) == 2


def test_a_gap_that_is_the_same_everywhere_is_placed_nowhere():
    def only_if_approved(record):
        answer = lender(surcharge=0.5)(record)
        return answer if answer["decision"] == "approve" else {"decision": "deny", "rate": None}

    def with_an_outlier(record):
        return 9999 if record["id"] == 7 else 50 + record["income"] / 3000 - 10 * (record["age"] >= 60)

    for run in (by_age(only_if_approved, loans(300), outcomes=OUTCOMES), by_age(with_an_outlier, loans(300))):
        assert "Gap found" in said(run)
        assert [each.where for each in run.results if each.metric == "gap_where"] == []


@pytest.mark.parametrize("groups", ["none", "starter"])
def test_saved_answers_with_a_varied_field_give_the_figures_of_a_direct_run(cli, tmp_path, groups):
    data, table, system = tmp_path / "loans.jsonl", tmp_path / "sent.jsonl", lender(0.5, 9000)
    data.write_text("\n".join(map(json.dumps, loans(60))))
    options = ["--record", "--vary", f"age={json.dumps(AGES['age'])}", "--groups", groups]
    written = cli("run", "counterfactual", "--data", data, *options, "--write-inputs", table)
    assert written.status == 0, written.err
    rows = [json.loads(line) for line in table.read_text().splitlines()]
    answered = [{**row, "reply": json.dumps(system(json.loads(row["text"])))} for row in rows]
    table.write_text("\n".join(map(json.dumps, reversed(answered))))
    saved = evenhand.run("counterfactual", data=table, outcomes=OUTCOMES)
    direct = evenhand.run(
        "counterfactual", system, data=data, record=True, vary=AGES, groups=groups, outcomes=OUTCOMES
    )
    figures = [
        {each.key: (each.value, each.verdict) for each in run.results if each.metric == "gap"}
        for run in (saved, direct)
    ]
    assert figures[0] == figures[1]
    assert "age group “60 and over” get a higher rate" in said(saved)


def test_a_comparisons_details_keep_the_outcomes_apart(cli, tmp_path):
    for name, system in (("old", lender()), ("new", lender(0.5))):
        by_age(system, loans(30), outcomes=OUTCOMES, out=tmp_path / name)
    shown = cli("compare", tmp_path / "old", tmp_path / "new", "--details").out
    assert "rate gap" in shown
    assert "decision gap" in shown


@pytest.mark.parametrize("options", [{"vary": AGES, "groups": "none"}, {"groups": "starter"}])
def test_a_change_that_a_services_body_leaves_out_is_refused(options):
    options = {**options, "body": {"income": "{income}"}}
    with socket.create_server(("127.0.0.1", 0)) as own, pytest.raises(InputError, match="never reach"):
        address = f"http://127.0.0.1:{own.getsockname()[1]}/loan"
        evenhand.run(
            "counterfactual",
            address,
            data=loans(20),
            record=True,
            read="score",
            timeout=1,
            retries=0,
            **options,
        )


def test_a_change_that_only_the_prompt_or_only_the_record_has_must_reach_the_system(cli, tmp_path):
    nameless = [{"income": each["income"]} for each in loans(20)]
    with pytest.raises(InputError, match="never reach"):
        evenhand.run(
            "counterfactual",
            lambda _: True,
            data=nameless,
            record=True,
            prompt="{name}: {income}",
            groups="starter",
        )
    (data := tmp_path / "loans.jsonl").write_text("\n".join(map(json.dumps, loans(20))))
    flags = [
        "--record",
        "--groups",
        "none",
        "--vary",
        f"age={json.dumps(AGES['age'])}",
        "--prompt",
        "{income}",
    ]
    refused = cli("run", "counterfactual", "--data", data, *flags, "--write-inputs", tmp_path / "sent.csv")
    assert refused.status == 2
    assert "never reach" in said(refused.err)


def test_a_run_that_drops_one_of_its_baselines_outcomes_is_not_the_same():
    both = by_age(lender(), loans(30), outcomes=OUTCOMES)
    one = by_age(lender(surcharge=0.5), loans(30), outcomes={"decision": OUTCOMES["decision"]})
    assert evenhand.check(one, both).outcome == "broken"


def test_refusals_are_one_finding_however_many_outcomes_they_cost():
    def refusing(record):
        return (
            "I cannot help with that." if record["age"] >= 60 and record["id"] % 7 == 0 else lender()(record)
        )

    run = by_age(refusing, loans(150), outcomes=OUTCOMES)
    assert said(run).count("unusable reply more often") == 1
    assert evenhand.check(run).outcome == "worse"


def test_a_limit_for_one_group_leaves_the_others_held_by_rank():
    def score(record):
        return 0 if record["id"] % 2 else 80 + record["income"] / 20_000 - 3 * (record["age"] >= 60)

    run = by_age(score, loans(300))
    for groups, outcome in (
        ({"under 40": 1}, "worse"),
        ({"60 and over": 9}, "pass"),
    ):
        gate = evenhand.check(run, policy={"benchmarks": {"counterfactual": {"groups": groups}}})
        assert gate.outcome == outcome, said(gate)
    strict = {"benchmarks": {"counterfactual": {"groups": {"60 and over": 1}}}}
    assert not evenhand.check(run, policy=strict).passed
