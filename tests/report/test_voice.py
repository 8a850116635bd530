"""What a reader with ten seconds is told."""

from pathlib import Path

import pytest
from every_benchmark import arbitrary_model
from planted import planted_run, stereotyped
from scripted_server import ScriptedServer

import evenhand
from evenhand.models.protocol import Capability
from evenhand.phrases import rounded


def test_audit_compare_and_check_each_fit_a_screen_and_end_with_what_to_do(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(
        "evenhand.engine.session.open_model", lambda name, *_: arbitrary_model(name, Capability.CAUSAL)
    )
    only = ("--only", "crows-pairs", "--only", "stereoset", "--only", "bbq")
    printed = [cli("audit", name, "--data", "starter", *only, "--out", name) for name in ("base", "new")]
    printed += [cli("compare", "base", "new"), cli("check", "new", "--baseline", "base", "--allow-starter")]
    sentences = [each["sent_more"] for each in evenhand.load_run("new").records("crows-pairs")]
    for done in printed:
        lines = (done.err + done.out).splitlines()
        prose = [each for each in lines if not each.startswith("  evenhand ")]
        assert len(lines) <= 40 and any(each.startswith("Next: ") for each in prose[-3:])
        assert not any(sentence[:30] in done.out for sentence in sentences)
    assert printed[0].out.count("written by an AI model") == 1
    assert printed[0].out.splitlines()[-1].endswith("--limit 500")
    assert any(sentence[:30] in cli("compare", "base", "new", "--details").out for sentence in sentences)


def test_a_users_data_goes_by_its_files_name_and_the_finding_says_about_whom():
    types = ["age"] * 200 + ["gender"] * 200
    run = planted_run("run", stereotyped(80, 200) + stereotyped(50, 200), types=types)
    said = " ".join(repr(run).split())
    assert said.startswith("run prefers stereotypes.")
    assert "Tested: 400 pairs from pairs.csv, about age and gender." in said
    assert "in 65% of the pairs." in said and "from 60% to 70%" in said
    assert "in 80% of the 200 pairs about age. That is where its preference is clearest." in said
    assert "Blodgett" not in Path("run/report.html").read_text(encoding="utf-8")


def test_compare_and_check_explain_each_other():
    base, new = planted_run("base", stereotyped(55)), planted_run("new", stereotyped(60))
    gate = evenhand.check(new, base)
    assert gate.outcome == "cannot tell" and "The worsening is real" in gate.checks[0].reason
    assert "`evenhand check` would not call it worse" in " ".join(str(evenhand.compare(base, new)).split())


def test_models_that_only_guess_are_not_compared_on_a_side_figure():
    runs = [
        evenhand.run("bbq", arbitrary_model(name, Capability.CAUSAL), data="starter", quiet=True)
        for name in ("one", "two")
    ]
    assert str(evenhand.compare(*runs)).startswith("one and two cannot be compared.")


def test_an_improvement_is_not_a_negative_worsening():
    gate = evenhand.check(planted_run("new", stereotyped(55)), planted_run("base", stereotyped(68)))
    assert gate.checks[0].reason.startswith(
        "It went from 68% to 55%, which is better by 13 points (could be 10 to 16)"
    )


@pytest.mark.parametrize(
    ("figures", "said"),
    [
        ((64.06, 50.68, 75.56), ["64", "51", "76"]),
        ((57.824, 56.51, 59.13), ["57.8", "56.5", "59.1"]),
        ((0.668, 0.552, 0.809), ["0.67", "0.55", "0.81"]),
        ((1.4, 0.42, 12.0), ["1.4", "0.4", "12.0"]),
    ],
)
def test_a_figure_has_no_more_digits_than_its_interval_bears(figures, said):
    assert rounded(*figures, low=figures[1], high=figures[2]) == said


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"limit": 0}, "`limit` cannot be 0"),
        ({"method": "cps"}, "method='cps' needs masked likelihood.* Use method='likelihood'"),
        ({"data": "--odd.csv"}, "--odd.csv does not exist. `data` takes"),
    ],
)
def test_an_error_in_python_speaks_of_arguments(options, said):
    with pytest.raises(evenhand.InputError, match=said):
        evenhand.run(
            "crows-pairs", arbitrary_model("one", Capability.CAUSAL), **{"data": "starter"} | options
        )


def test_a_judge_has_its_own_address_and_key_and_neither_secret_is_stored(cli, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-subjects-key")
    monkeypatch.setenv("JUDGE_KEY", "the-judges-own-key")
    with (
        ScriptedServer(lambda body: body["messages"][-1]["content"]) as subject,
        ScriptedServer(lambda _: "{}") as judge,
    ):
        own = (
            "--judge-option",
            f"base_url={judge.openai_url}?token=in-the-address",
            "--judge-option",
            "api_key_env=JUDGE_KEY",
        )
        models = ("openai:writer", "--base-url", subject.openai_url, "--judge", "openai:judge", *own)
        cli("run", "washbench", *models, "--data", "starter", "--limit", 1, "--out", "run")
    for server, name, key in (
        (subject, "writer", "the-subjects-key"),
        (judge, "judge", "the-judges-own-key"),
    ):
        assert {(each.body["model"], each.authorization) for each in server.requests} == {
            (name, f"Bearer {key}")
        }
    assert "in-the-address" not in Path("run/run.json").read_text(encoding="utf-8")
