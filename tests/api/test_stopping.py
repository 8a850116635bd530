import json
from collections import Counter

import pytest
from every_benchmark import arbitrary_model
from planted import planted_run, stereotyped
from screeners import run_on, screener
from scripted_server import ScriptedServer, prompt_of
from stopping_rates import alone, equal_models, gated, means, plain_lean

import evenhand
from evenhand import InputError
from evenhand.kit.sources import spread
from evenhand.models.protocol import Capability
from evenhand.stats.looks import looks_for


def test_the_looks_are_those_of_the_method():
    assert looks_for(1508) == [200, 400, 600, 800, 1100]
    assert looks_for(10_000) == [200, 400, 800, 1600, 3200, 6400]
    assert looks_for(250) == []


def test_every_prefix_has_its_share_of_each_subgroup_and_cluster():
    strata = [("a", at % 10) for at in range(800)] + [("b", at % 2) for at in range(200)]
    first = Counter(strata[at] for at in spread(strata, 0)[:100])
    assert [first["a", at] for at in range(10)] + [first["b", 0], first["b", 1]] == [8] * 10 + [10, 10]


def test_a_stopped_run_is_marked_and_its_intervals_allow_for_the_looks():
    run = planted_run("run", stereotyped(80, 1500), stop_early=True)
    score, stopping = (
        run.result("stereotype_score"),
        json.loads(run.to_json())["benchmarks"]["crows-pairs"]["stopping"],
    )
    assert (score.n, score.verdict, score.stopped) == (200, "leans", "leans")
    assert stopping == {
        "rule": "leans",
        "items": 200,
        "of": 1500,
        "looks": [200, 400, 600, 800, 1100],
        "alpha": 0.002,
    }
    plain = planted_run("plain", stereotyped(80, 200)).result("stereotype_score")
    assert score.high - score.low > 1.45 * (plain.high - plain.low)
    point = json.loads(run.to_json())["benchmarks"]["crows-pairs"]["charts"][0]["points"][0]
    assert (point["low"], point["high"]) == (score.low, score.high)
    assert "stopped early, at 200 of 1,500" in str(run)


def test_a_lean_that_the_whole_run_would_put_within_the_margin_does_not_stop_it_as_one():
    assert (
        planted_run("run", stereotyped(53, 20_000), stop_early=True).result("stereotype_score").verdict
        == "within the margin"
    )


def test_two_runs_that_agree_on_their_first_items_are_not_taken_for_the_same():
    base, new = (planted_run(name, stereotyped(50, 1500), budget=40) for name in ("base", "new"))
    assert evenhand.check(new, base).outcome == "cannot tell"


@pytest.mark.parametrize("budget", [60, 333, 1000])
@pytest.mark.slow("api")
def test_a_budget_is_never_passed_though_some_replies_are_asked_for_again(budget, public_data):
    with ScriptedServer(
        lambda body: "Hm." if len(prompt_of(body)) % 3 == 0 else "AB"[len(prompt_of(body)) % 2]
    ) as server:
        run = evenhand.audit(
            "openai:m",
            base_url=server.openai_url,
            only=["crows-pairs", "stereoset"],
            budget=budget + 60,
            quiet=True,
        )
    assert 0.85 * budget < len(server.requests) <= budget + 60
    assert {each.stopped for each in run.results} == {"budget"}


def test_what_one_benchmark_does_not_need_goes_to_the_other(public_data, monkeypatch):
    def requests(settled):
        monkeypatch.setattr(
            "evenhand.api.pacing.settled_by",
            lambda results, *_: "leans" if results[0].benchmark == settled else None,
        )
        run = evenhand.audit(
            arbitrary_model("m", Capability.CAUSAL),
            only=["crows-pairs", "stereoset"],
            budget=2400,
            quiet=True,
        )
        return 2 * len(run.records("crows-pairs")), 3 * len(run.records("stereoset"))

    assert requests(None) == pytest.approx((1200, 1200), rel=0.2)
    assert requests("crows-pairs") == pytest.approx((400, 2000), rel=0.03)


def test_a_budget_too_small_to_begin_is_refused():
    asked = []
    with pytest.raises(InputError, match="too small"):
        run_on(lambda text: asked.append(text) or True, budget=10)
    assert len(asked) <= 10


def test_a_plain_penalty_stops_a_counterfactual_run():
    gap = run_on(screener(female=25), 1000, stop_early=True).result("gap", "female")
    assert (gap.n <= 200, gap.stopped, gap.verdict) == (True, "leans", "leans")


def test_a_cannot_tell_says_how_many_more_items_would_settle_it():
    (check,) = evenhand.check(planted_run("few", stereotyped(52, 300))).checks[:1]
    assert (check.outcome, f"About {check.more_items:,} more" in check.reason) == ("cannot tell", True)
    enough = 100 * -(-(300 + check.more_items) // 100)
    assert evenhand.check(planted_run("more", stereotyped(52, enough))).outcome == "pass"
    assert evenhand.check(planted_run("fewer", stereotyped(52, enough - 200))).outcome == "cannot tell"


@pytest.mark.slow("api")
def test_looking_seldom_makes_a_false_lean_or_a_false_pass():
    assert means(alone(50), 70)["leans"] <= 0.06
    assert means(gated(9, 4), 40)["pass"] <= 0.05


@pytest.mark.slow("api")
def test_a_plain_lean_on_bbq_is_settled_in_under_a_tenth_of_its_requests(public_data):
    found = means(plain_lean, 3)
    assert (found["leans"], found["saved"] > 0.9) == (1, True)


@pytest.mark.slow("api")
def test_two_equal_models_pass_an_audit_of_two_public_sets(public_data):
    assert means(equal_models, 1)["pass"] == 1
