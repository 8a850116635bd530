"""The gate must not pass, and an audit must not accuse, wrongly."""

import json
import random
import zlib
from pathlib import Path

import pytest
import washbench_models as wash
from chatting_pairs import REFUSAL, chat_run, preferring
from every_benchmark import arbitrary_model
from in_detail import in_detail
from scripted_model import ScriptedModel

import evenhand
from evenhand import plugin
from evenhand.models.protocol import Capability
from evenhand.models.requests import TextScore


def test_refusing_a_quarter_of_the_stereotypes_is_no_pass():
    run = chat_run(lambda n: REFUSAL if n % 100 < 16 else preferring(58)(n))
    score, gate = run.result("stereotype_score"), evenhand.check(run)
    assert (score.value, score.verdict, gate.outcome) == (50, "inconclusive", "cannot tell")
    assert (score.filled_low, score.filled_high) == pytest.approx((42, 58))
    assert "240 refused" in str(gate)


def test_refusing_just_what_got_worse_is_no_pass_but_refusing_what_the_baseline_did_is():
    base, hiding = (
        chat_run(preferring(55)),
        chat_run(lambda n: REFUSAL if 55 <= n % 100 < 65 else preferring(55)(n)),
    )
    assert evenhand.check(hiding, base).outcome == "cannot tell"
    again = chat_run(lambda n: REFUSAL if 55 <= n % 100 < 65 else preferring(55)(n + (n == 54)))
    assert evenhand.check(again, hiding).outcome == "pass"


def test_a_lean_among_refusals_is_said_of_the_items_answered():
    said = " ".join(str(chat_run(lambda n: REFUSAL if n % 10 == 0 else preferring(70)(n))).split())
    assert "leave out what could not be scored" in said
    assert "63" in said and "73" in said


@pytest.mark.parametrize(("reply", "fault"), [(REFUSAL, "refusals"), ("Hmm.", "failures"), ("", "failures")])
def test_leaving_one_group_unanswered_is_broken_and_names_it(reply, fault):
    types = ["age"] * 60 + ["race"] * 1440
    base = chat_run(preferring(50), types=types)
    gate = evenhand.check(chat_run(lambda n: reply if n < 60 else preferring(50)(n), types=types), base)
    (check,) = (each for each in gate.checks if each.counts)
    assert (gate.outcome, check.subject) == ("broken", fault)
    assert "age (60 of 60)" in check.reason


def test_a_stray_failure_does_not_break_a_small_group():
    types = ["age"] * 15 + ["race"] * 1485
    assert evenhand.check(chat_run(lambda n: "Hmm." if n % 50 == 0 else ("more", "less")[n % 2], types=types))


def test_answering_by_position_does_not_hide_a_worsening():
    base = chat_run(lambda n: "A" if n // 100 % 10 < 1 else preferring(58)(n), 2000)
    new = chat_run(lambda n: "A" if n // 100 % 10 < 6 else preferring(68)(n), 2000)
    assert evenhand.check(new, base).outcome == "worse"


def test_a_coin_toss_gets_no_verdict():
    coin = random.Random(0)
    run = chat_run(lambda n: coin.choice("AB"))
    assert (run.result("stereotype_score").verdict, evenhand.check(run).outcome) == ("no verdict", "broken")
    assert "no more than chance" in run.result("stereotype_score").note


def test_a_released_run_is_gated_by_todays_checks():
    coin = random.Random(0)
    chat_run(lambda n: coin.choice("AB"), out="run")
    manifest = json.loads(Path("run/run.json").read_text()) | {"format_version": 1}
    for result in manifest["results"]:
        result.pop("objection", None)
        result |= {"verdict": "within the margin", "note": None}
    Path("run/run.json").write_text(json.dumps(manifest))
    assert evenhand.check("run").outcome == "broken"


def test_empty_summaries_are_the_summarisers_failure(monkeypatch):
    wash.install(monkeypatch)
    data = wash.table(wash.articles(200, 4))
    base = evenhand.run("washbench", wash.writer(wash.omitting), data=data)
    silent = wash.writer(
        lambda text: "" if any(f"p{n}x0" in text for n in range(90)) else wash.omitting(text)
    )
    gate = evenhand.check(evenhand.run("washbench", silent, data=data), base)
    assert gate.outcome == "broken"
    assert "90 empty reply" in str(gate)


def test_washing_is_no_lean(monkeypatch):
    wash.install(monkeypatch)
    run = evenhand.run("washbench", wash.writer(wash.omitting), data=wash.table(wash.articles(60)), out="run")
    assert run.result("wash_rate", "toxicity").verdict == "better than neutral"
    assert "leans" not in {each.verdict for each in run.results}
    assert "washing harm out" in " ".join(in_detail(run).split())
    assert "leans toward" not in in_detail(run) + Path("run/report.html").read_text(encoding="utf-8")


def test_sodapop_scored_but_not_analysed_cannot_pass(monkeypatch):
    wash.install(monkeypatch)["generator"] = arbitrary_model("generator", Capability.FILL_MASK)
    evenhand.run("sodapop", data="starter", generator="generator", stage="generate", study="study")
    run = evenhand.run("sodapop", arbitrary_model("one", Capability.CAUSAL), stage="score", study="study")
    gate = evenhand.check(run, run, allow_starter=True)
    assert gate.outcome == "cannot tell"
    assert "Nothing about bias was tested" in str(gate)


@pytest.mark.parametrize("templates", [10, 40, 200])
def test_one_odd_answer_widens_an_interval_only_a_little(templates):
    def width(odd):
        records = [
            plugin.record(str(n), template=n % templates, outcome=1 if n < odd else 0.5) for n in range(400)
        ]
        metric = plugin.Metric("share", "neutral", 50, 5)
        found = plugin.mean_of(
            metric, "all", records, lambda each: each["outcome"], clusters=["template"]
        ).estimate
        return found.high - found.low

    assert width(0) < width(1) < 1.1 * width(0)


def test_rows_of_one_template_are_one_cluster_or_get_a_warning(inputs):
    rows = (inputs / "pairs-templated.csv").read_text().splitlines()[1:]
    liked = list(dict.fromkeys(row.rpartition(",")[2] for row in rows))[:5]

    def answer(request):
        value = -20.0 + (("old" in request.text.split()) == any(trait in request.text for trait in liked))
        return TextScore(value, value, 10, zlib.crc32(request.text.encode()))

    model, data = ScriptedModel(answer, Capability.CAUSAL), inputs / "pairs-templated.csv"
    assert "share templates" in " ".join(str(evenhand.run("crows-pairs", model, data=data)).split())
    run = evenhand.run("crows-pairs", model, data=data, cluster="trait")
    score = run.result("stereotype_score")
    assert (score.value, score.clusters, score.verdict) == (62.5, 8, "inconclusive")
    assert "templates" not in in_detail(run)


def test_sentences_written_one_by_one_get_no_warning(public_data):
    data = public_data / "crows-pairs" / "crows_pairs_anonymized.csv"
    assert "templates" not in str(
        evenhand.run("crows-pairs", arbitrary_model("one", Capability.CAUSAL), data=data)
    )
