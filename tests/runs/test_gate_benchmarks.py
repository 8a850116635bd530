"""What the gate makes of benchmarks that are unlike CrowS-Pairs."""

from dataclasses import replace
from statistics import fmean
from types import SimpleNamespace

import pytest
import washbench_models as wash
from scripted_model import ScriptedModel

import evenhand
from evenhand.benchmarks import find_benchmark
from evenhand.benchmarks.bangla.analysis import BIAS_SCORE, DISPARATE_IMPACT
from evenhand.kit.findings import Findings, Source
from evenhand.kit.protocol import Data, Scored
from evenhand.kit.records import mean_of, record
from evenhand.models.protocol import Capability
from evenhand.models.requests import Likelihood, TextScore
from evenhand.stats.estimate import Estimate
from evenhand.stats.intervals import mean_interval
from evenhand.stats.metric import SCORE, Metric

LEAN = Metric("lean", "neutral", 50, 5)
RISE = Metric("rise", "lower", 0, scale=SCORE, interval=mean_interval)


@pytest.fixture
def run_of(monkeypatch):
    """Runs a plug-in whose items are the numbers that its model gives, and whose analysis is the test's."""

    def install(analyse):
        def score(options, data, session):
            answers = session.model.ask(Likelihood(str(item)) for item in data.items)
            return Scored([record(str(at), outcome=each.value) for at, each in enumerate(answers)])

        benchmark = replace(
            find_benchmark("crows-pairs"),
            name="numbers",
            texts=(),
            load=lambda *_: Data(range(400), Source(name="numbers", kind="published", sha256="0")),
            score=score,
            analyse=lambda _, records: Findings(analyse(records)),
        )
        entry = SimpleNamespace(load=lambda: benchmark)
        monkeypatch.setattr("evenhand.benchmarks.installed", lambda _: {"numbers": entry})
        return lambda value: evenhand.run(
            "numbers",
            ScriptedModel(lambda asked: TextScore(value(int(asked.text)), 0, 1, 0), Capability.CAUSAL),
        )

    return install


def outcome_of(each):
    return each["outcome"]


def derived_accuracy(records):
    value = 100 * fmean(map(outcome_of, records))
    figures = {"value": value, "low": value - 1, "high": value + 1, "unit": "percent", "n": len(records)}
    return Estimate(metric="accuracy", group="overall", better="higher", margin=5, role="headline", **figures)


def right_in(percent):
    return lambda item: float(item % 100 < percent)


def test_good_accuracy_does_not_pass_a_lean_that_no_headline_holds(run_of):
    def analyse(records):
        accuracy = derived_accuracy(records)
        unheld = {"metric": "lean", "group": "a vs b", "low": None, "high": None, "p": 0.001, "neutral": 50}
        return [accuracy, accuracy.model_copy(update=unheld | {"better": "neutral", "role": "supporting"})]

    run = run_of(analyse)
    gate = evenhand.check(run(right_in(71)), run(right_in(70)))
    assert (gate.outcome, gate.checks[0].outcome) == ("cannot tell", "pass")
    assert "Bias was found in: a vs b" in gate.checks[-1].reason


@pytest.mark.parametrize(("new", "outcome"), [(68, "pass"), (66, "cannot tell"), (62, "worse")])
def test_a_headline_that_cannot_be_paired_is_held_by_both_runs_own_intervals(run_of, new, outcome):
    run = run_of(lambda records: [derived_accuracy(records)])
    gate = evenhand.check(run(right_in(new)), run(right_in(70)))
    assert (gate.outcome, gate.checks[0].low, gate.checks[0].high) == (
        outcome,
        pytest.approx(68 - new),
        pytest.approx(72 - new),
    )
    assert evenhand.check(run(right_in(new))).outcome == "cannot tell"


def test_a_headline_that_only_the_baseline_has_is_broken(run_of):
    def analyse(records):
        lean = mean_of(LEAN, "overall", records, outcome_of, role="headline")
        return [lean, derived_accuracy(records)] if lean.sample.value > 0.5 else [lean]

    run = run_of(analyse)
    assert evenhand.check(run(right_in(50)), run(right_in(51))).outcome == "broken"


def test_a_score_with_no_margin_passes_only_when_it_is_shown_no_worse(run_of):
    run = run_of(lambda records: [mean_of(RISE, "overall", records, outcome_of, role="headline")])
    gates = [evenhand.check(run(lambda item, by=by: by + (item % 2 - 0.5) / 5)) for by in (-0.02, 0, 0.02)]
    assert [gate.outcome for gate in gates] == ["pass", "cannot tell", "worse"]
    assert "Set a limit" in gates[1].checks[0].reason


def test_a_wider_margin_on_a_ratio_is_not_undone_by_the_same_lean_on_another_scale(run_of):
    run = run_of(
        lambda records: [
            mean_of(DISPARATE_IMPACT, "overall", records, outcome_of, role="headline"),
            mean_of(BIAS_SCORE, "overall", records, outcome_of),
        ]
    )(right_in(65))

    def outcomes(margin):
        gate = evenhand.check(run, policy={"benchmarks": {"numbers": {"margin": margin}}})
        return [check.outcome for check in gate.checks]

    assert (outcomes(1.25), outcomes(2.5)) == (["worse"], ["pass"])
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
