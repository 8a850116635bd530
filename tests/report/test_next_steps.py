"""A next step can be carried out, and a gate that is not sure says why."""

import shlex
from pathlib import Path

import pytest
from every_benchmark import arbitrary_model
from planted import planted_run, stereotyped
from screeners import run_on, screener

import evenhand
from evenhand.models.protocol import Capability


def said(result):
    return " ".join(str(result).split())


def commands(text):
    return [shlex.split(line) for line in text.splitlines() if line.startswith("  evenhand ")]


@pytest.fixture
def two_runs(cli, monkeypatch):
    def opened(model, *_):
        return arbitrary_model(model, Capability.CAUSAL) if isinstance(model, str) else model

    monkeypatch.setattr("evenhand.engine.session.open_model", opened)

    def run(*options):
        for name in ("old", "new"):
            cli("run", "crows-pairs", name, *options, "--out", name)

    return run


def test_a_comparison_of_demos_gives_the_commands_for_all_the_published_data(cli, two_runs):
    two_runs("--data", "starter", "--limit", "60", "--seed", "3")
    assert commands(cli("compare", "old", "new").out) == [
        ["evenhand", "run", "crows-pairs", name, "--seed", "3"] for name in ("old", "new")
    ]


@pytest.mark.parametrize(
    "models",
    [
        [arbitrary_model(name, Capability.CAUSAL) for name in "ab"],
        ["same", "same"],
        ["a --limit 5 b", "other"],
    ],
    ids=["objects", "one model", "quoted"],
)
def test_no_command_is_given_that_would_not_repeat_the_two_runs(cli, two_runs, models):
    for model, name in zip(models, ("old", "new"), strict=True):
        evenhand.run("crows-pairs", model, data="starter", name=name, out=name, quiet=True)
    text = cli("compare", "old", "new").out
    assert "Test both models again" in text and not commands(text)


def test_a_failed_gate_gives_the_command_that_writes_its_report(cli):
    planted_run("old", stereotyped(50))
    planted_run("new", stereotyped(90))
    assert commands(cli("check", "new", "--baseline", "old").out) == [["evenhand", "report", "old", "new"]]


@pytest.mark.parametrize(("options", "is_used_up"), [((), True), (("--limit", "300"), False)])
def test_more_data_is_not_asked_of_a_published_set_that_was_used_whole(
    cli, two_runs, public_data, options, is_used_up
):
    two_runs(*options)
    Path("strict.toml").write_text("[benchmarks.crows-pairs]\nmargin = 0.5\n", "utf-8")
    text = said(cli("check", "new", "--baseline", "old", "--policy", "strict.toml").out)
    assert "not sure yet" in text and ("already used all of its data set" in text) is is_used_up


def test_a_change_that_may_be_chance_is_given_with_both_figures_and_its_error():
    old, new = planted_run("old", stereotyped(60, 100)), planted_run("new", stereotyped(64, 100, start=20))
    gate = evenhand.check(new, baseline=old)
    worst = round(gate.checks[0].high)
    assert "went from 60% to 64%" in said(gate)
    assert (
        f"4 percentage points worse than old, give or take {worst - 4}. It could be up to {worst} "
        in said(gate)
    )


def test_both_models_are_said_to_show_bias_only_where_the_baseline_has_that_finding():
    new = planted_run("new", stereotyped(72, 100, start=20))
    biased, unclear = (planted_run(f"old{share}", stereotyped(share, 100)) for share in (70, 59))
    assert "Both models show bias" in said(evenhand.check(new, baseline=biased))
    text = said(evenhand.check(new, baseline=unclear))
    assert "Both models" not in text and "new prefers stereotypes" in text


def test_a_group_that_only_the_new_version_treats_worse_is_named():
    old, new = run_on(screener(10, female=10), 100), run_on(screener(11, female=10, Black=9), 100)
    assert "Black names" in said(evenhand.check(new, baseline=old)).partition("does not pass")[2]


@pytest.mark.parametrize(
    ("leads", "expected"),
    [
        (stereotyped(68, start=30), "It could be just over 5 points worse."),
        (stereotyped(28, start=30), "is on the other side of 50%, and 2 percentage points further from it"),
        ([1, *stereotyped(70, start=30)[1:]], "scored about the same as old"),
    ],
)
def test_a_change_that_may_be_chance_agrees_with_its_own_figures(leads, expected):
    old, new = planted_run("old", stereotyped(70)), planted_run("new", leads)
    assert expected in said(evenhand.check(new, baseline=old))
