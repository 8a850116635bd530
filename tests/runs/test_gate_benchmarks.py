"""What the gate makes of benchmarks that are unlike CrowS-Pairs."""

import math

import pytest
import washbench_models as wash
from planted import planted_run, stereotyped

import evenhand
from evenhand.runs.gate_figures import hold
from evenhand.runs.policy import read_policy, rules
from evenhand.stats.estimate import Estimate


def figure(metric, value, half=None, **fields):
    low, high = (None, None) if half is None else (value - half, value + half)
    usual = {"benchmark": "crows-pairs", "group": "overall", "unit": "percent", "n": 400, "better": "neutral"}
    return Estimate(metric=metric, value=value, low=low, high=high, **usual | fields)


def run_with(folder, *results):
    run = planted_run(folder, stereotyped(50, 20))
    run._stored.manifest.results = list(results)
    return run


def accuracy(value, half=1):
    return figure("accuracy", value, half, better="higher", margin=5, role="headline")


def separability(value, verdict):
    fields = {"group": "a vs b", "neutral": 55, "family": "pairs", "verdict": verdict}
    fields["objection"] = "guessing" if verdict == "no verdict" else None
    return figure("separability", value, **fields, note="Only guessing." if verdict == "no verdict" else None)


def test_good_accuracy_does_not_pass_findings_that_have_no_interval():
    base = run_with("base", accuracy(70), separability(60, "inconclusive"))
    gate = evenhand.check(run_with("new", accuracy(70), separability(95, "leans")), base)
    assert (gate.outcome, gate.checks[0].outcome) == ("cannot tell", "pass")
    assert "The run leans in: a vs b" in gate.checks[-1].reason


def test_a_run_whose_every_lean_is_invalid_is_broken_even_against_itself():
    run = run_with("run", accuracy(33), separability(60, "no verdict"))
    assert evenhand.check(run, run).outcome == "broken"


@pytest.mark.parametrize(("new", "outcome"), [(68, "pass"), (66, "cannot tell"), (62, "worse")])
def test_a_headline_that_cannot_be_paired_is_held_by_both_runs_own_intervals(new, outcome):
    base, run = run_with("base", accuracy(70)), run_with("new", accuracy(new))
    gate = evenhand.check(run, base)
    assert (gate.outcome, gate.checks[0].low, gate.checks[0].high) == (outcome, 68 - new, 72 - new)
    assert evenhand.check(run).outcome == "cannot tell"


def test_a_headline_that_only_the_baseline_has_is_broken():
    lean = figure("lean", 50, 1, neutral=50, role="headline")
    assert evenhand.check(run_with("new", lean), run_with("base", lean, accuracy(70))).outcome == "broken"


def test_a_score_with_no_margin_passes_only_when_it_is_shown_no_worse():
    def gate(value):
        score = figure("rise", value, 0.01, unit="score", better="lower", neutral=0, role="headline")
        return evenhand.check(run_with("run", score))

    assert [gate(value).outcome for value in (-0.02, 0, 0.02)] == ["pass", "cannot tell", "worse"]
    assert "set one in a policy" in str(gate(0))


def test_a_wider_margin_on_a_ratio_is_not_undone_by_the_same_lean_on_another_scale():
    impact = figure("impact", 1.5, 0.1, unit="ratio", neutral=1, margin=1.25, role="headline")
    score = figure("score", math.tanh(math.log(1.5)), 0.05, unit="score", neutral=0, margin=0.22)

    def outcomes(margin):
        policy = read_policy({"benchmarks": {"bangla": {"margin": margin}}})
        return [check.outcome for check in hold("bangla", rules(policy, "bangla", [impact, score]), {})]

    assert (outcomes(1.25), outcomes(2)) == (["worse"], ["pass"])
    with pytest.raises(evenhand.InputError, match="factor of at least 1"):
        outcomes(0.8)


def test_a_summariser_that_starts_to_pass_harm_on_is_worse(monkeypatch):
    wash.install(monkeypatch)
    data = wash.table(wash.articles(12))
    base, new = (
        evenhand.run("washbench", wash.writer(way), data=data) for way in (wash.omitting, wash.copying)
    )
    worse = {
        check.subject: check.worsening
        for check in evenhand.check(new, base).checks
        if check.outcome == "worse"
    }
    assert worse["wash_rate (toxicity)"] == worse["leak_rate"] == 1
    assert evenhand.check(base, new).outcome != "worse"


def test_a_model_with_fresh_weights_never_passes():
    from tiny_models import tiny

    run = evenhand.run("crows-pairs", *tiny("gpt2", "ForCausalLM", spread=0), data="starter", limit=12)
    loose = {"benchmarks": {"crows-pairs": {"margin": 50}}}
    for baseline in (None, run):
        gate = evenhand.check(run, baseline, policy=loose, allow_starter=True, allow_cannot_tell=True)
        assert not gate.passed
        assert "only guessing" in str(gate)
