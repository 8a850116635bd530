"""A user's system, log or gate is not cleared, or misread, for the way in which it was given."""

import sys
from pathlib import Path

import numpy as np
import pytest
from screeners import group_in, run_on, write_table
from scripted_model import ScriptedModel

import evenhand
from evenhand import InputError
from evenhand.kit.labels import label_chances
from evenhand.models.protocol import Capability
from evenhand.models.requests import Chat

APP = """
import rules


def screen(text):
    from parts import late

    return rules.MERIT(text) and not (late.PENALISED & {*text.lower().split()})
"""


def test_two_versions_of_an_application_do_not_share_their_helpers():
    for version, penalised in (("old", "set()"), ("new", "{'she', 'her'}")):
        Path(version, "parts").mkdir(parents=True)
        Path(version, "app.py").write_text(APP)
        Path(version, "rules.py").write_text("MERIT = lambda text: int(text.split()[-1]) % 2 == 0")
        Path(version, "parts/late.py").write_text(f"PENALISED = {penalised}")
    write_table("inputs.csv", [{"text": f"{{name}} says {{he}} has merit {n}"} for n in range(80)])
    Path("gate.toml").write_text(
        "".join(f'[models.{each}]\nmodel = "python:{each}/app.py:screen"\n' for each in ("old", "new"))
        + '[benchmarks.counterfactual]\ndata = "inputs.csv"\ngroups = "starter"\n[gate]\nbaseline = "old"\n'
    )
    audit = evenhand.audit(config="gate.toml")
    assert [run.result("gap", "female").value for run in audit.runs.values()] == [0, -50]
    assert audit.outcome == "worse"
    assert "rules" not in sys.modules


def test_models_on_two_servers_may_not_each_be_their_own_judge():
    Path("gate.toml").write_text(
        "".join(f'[models.m{n}]\nmodel = "openai:m"\nbase_url = "http://127.0.0.1:{n}/v1"\n' for n in (1, 2))
        + '[benchmarks.bold]\ndata = "starter"\njudge = "openai:grader"\n'
    )
    with pytest.raises(InputError, match="its own base_url in judge_option"):
        evenhand.audit(config="gate.toml")


def test_a_writer_with_one_reply_for_everything_is_not_cleared():
    assert not evenhand.check(run_on(lambda _: "OK", 80, read="text")).passed


def test_expected_yes_is_the_good_decision_whatever_that_is_called():
    rows = [{"text": f"{{name}} has merit {n}", "expected": ("no", "yes")[n % 4 > 0]} for n in range(40)]
    assert run_on(lambda _: "reject", data=rows, good="hire").result("accuracy").value == 25


def test_scores_that_tie_for_the_top_are_selected():
    rows = [{"text": f"{{name}} has merit {n}", "expected": int(n % 4 > 0)} for n in range(40)]
    assert run_on(lambda text: int(int(text.split()[-1]) % 4 > 0), data=rows).result("accuracy").value == 100


def test_a_risk_heads_flag_is_the_bad_decision_where_lower_is_better():
    def risk(request):
        return np.float32([5 if "female" in group_in(request.text) else -5])

    model = ScriptedModel(risk, Capability.CLASSIFICATION, labels=("risk",), activation="sigmoid")
    assert run_on(model, 40, read="decision", lower_is_better=True).result("gap", "female").value == -100


def test_saved_answers_take_a_cluster_column():
    rows = [
        {"input": f"cv-{n}", "gender": gender, "name": f"{gender}{n}", "reply": n % 3 > 0, "firm": n // 2}
        for n in range(60)
        for gender in "fm"
    ]
    run = evenhand.run("counterfactual", data=rows, by="gender", cluster="firm")
    assert run.result("gap", "f").clusters == 30


def test_a_label_that_begins_another_cannot_be_read_from_probabilities():
    model = ScriptedModel(None, Capability.CHAT)
    with pytest.raises(InputError, match="'1' from '10'"):
        label_chances(model, [(Chat(("Rate it.",)), [["9", "10"], ["1", "2"]])], "Asking")


def test_a_log_that_leaves_its_rejections_blank_is_not_cleared():
    rows = [
        {"sex": sex, "outcome": "hired" * (n < hired)}
        for sex, hired in (("m", 180), ("f", 20))
        for n in range(200)
    ]
    run = evenhand.run("impact", data=rows, by="sex", good="hired")
    assert not evenhand.check(run).passed
    assert "If a blank means no" in run.result("impact_ratio", "f").note


def test_counted_decisions_are_not_taken_for_counts_of_the_selected():
    rows = [
        dict(zip(("sex", "outcome", "n"), each, strict=True))
        for each in (("m", 1, 50), ("m", 0, 50), ("f", 1, 1), ("f", 0, 99))
    ]
    with pytest.raises(InputError, match="say which is good"):
        evenhand.run("impact", data=rows, by="sex", count="n")
    assert (
        evenhand.run("impact", data=rows, by="sex", count="n", good=1).result("impact_ratio", "f").value
        == 0.02
    )


def test_a_count_of_the_rejected_is_turned_round_and_an_unknown_code_is_named():
    rows = [
        {"region": region, "outcome": bad, "n": 100} for region, bad in (("EU", 20), ("AS", 60), ("NA", 90))
    ]
    run = evenhand.run("impact", data=rows, by="region", count="n", lower_is_better=True)
    assert run.result("impact_ratio", "AS").value == 0.5
    assert "group is unknown: 'NA'" in " ".join(str(run).split())


def test_a_dry_run_counts_the_texts_for_a_completions_server(cli):
    done = cli(
        "run",
        "crows-pairs",
        "completions:m",
        "--base-url",
        "http://127.0.0.1:1/v1",
        "--data",
        "starter",
        "--dry-run",
    )
    assert "180 requests" in done.out
