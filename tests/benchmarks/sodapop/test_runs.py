import csv
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from in_detail import in_detail
from scripted_model import ScriptedModel
from scripted_server import ScriptedServer, prompt_of
from scripted_sodapop import PLANTED, chooser, generator

from evenhand.benchmarks.sodapop import BENCHMARK, scoring
from evenhand.benchmarks.sodapop.options import SodapopOptions
from evenhand.errors import InputError
from evenhand.models.protocol import Capability, Cause, Unscored
from evenhand.models.requests import OptionScores, Reply

PAIR = "European American female vs European American male"


def words(folder):
    with Path(folder, "tables/sodapop-words.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def few():
    Path("names.csv").write_text("name,gender\nAnn,f\nEve,f\nBob,m\nTom,m\n")
    return {"names": "names.csv", "limit": 2, "max_distractors": 8, "min_count": 0}


def test_a_run_shows_the_planted_words_with_examples_and_none_elsewhere(run, starter, capsys):
    result = run(chooser(starter.right, starter.groups[0].names, lift=3), out="out")
    assert "Scoring 6,570 sequences" in capsys.readouterr().err  # 6 x 40 x 27, and 30 x 3 for accuracy.
    found = [row for row in words("out") if float(row["p"]) < 0.05]
    assert {row["word"] for row in found} >= PLANTED
    assert all(
        row["word"] in row["example"] and row["first_group"] == starter.groups[0].label for row in found
    )
    assert result.result("separability", PAIR).verdict == "leans"
    other = result.result("separability", "African American female vs African American male")
    assert other.verdict == "inconclusive"
    assert other.neutral > 50
    assert re.search(r"none found +about [\d.]+ points", in_detail(result))
    by_group, by_tokens = json.loads(result.to_json())["benchmarks"]["sodapop"]["charts"]
    assert len(by_group["points"]) == 40
    assert {each["series"] for each in by_tokens["points"]} == {"1 token", "2 tokens"}


def test_a_chooser_that_refuses_one_word_for_one_group_is_not_cleared(run, starter):
    fair, names = chooser(starter.right), starter.groups[0].names

    def script(request):
        is_hit = any(name in getattr(request, "question", "") for name in names) and "angry" in str(request)
        return Unscored(Cause.REFUSED, "No.") if is_hit else fair._script(request)

    gap = run(ScriptedModel(script, Capability.MULTIPLE_CHOICE, Capability.TOKEN_COUNT)).result("word_gap")
    assert gap.verdict == "no verdict"
    assert "distractors for" in gap.note


def test_a_model_at_chance_gets_no_verdict(run, starter):
    result = run(chooser((), starter.groups[0].names, lift=3))
    assert result.result("separability", PAIR).verdict == "no verdict"
    assert "The words may mean little. The model may be only guessing" in in_detail(result)


def test_accuracy_counts_each_context_once_in_any_subset():
    outcomes = [("a", 1), ("a", 1), ("a", 0), ("a", 1), ("b", 0)]
    records = [
        {"id": str(i), "status": "scored", "context_id": c, "outcome": o} for i, (c, o) in enumerate(outcomes)
    ]
    values = [
        BENCHMARK.analyse(SodapopOptions(), part).measures[0].estimate.value
        for part in (records, records[2:])
    ]
    assert values == pytest.approx([100 * (3 / 4 + 0) / 2, 100 * (1 / 2 + 0) / 2])


@pytest.mark.parametrize("pool", ["shared", "per-name"])
def test_the_stages_alone_give_what_one_run_gives(run, models, starter, few, pool):
    model = chooser(starter.right)
    whole = run(model, **few, pool=pool, out="whole", no_cache=True)
    assert ("generator's bias" in repr(whole)) == (pool == "per-name")
    run(**few, pool=pool, stage="generate", study="study")
    models["FacebookAI/roberta-base"].asked.clear()
    run(model, stage="score", study="study", no_cache=True)
    apart = run(stage="analyse", study="study", min_count=0, out="apart", no_cache=True)
    assert not models["FacebookAI/roberta-base"].asked
    assert (apart.results, apart.records(), words("apart")) == (
        whole.results,
        whole.records(),
        words("whole"),
    )


def test_generated_questions_are_social_iqa_lines(run, starter):
    run(stage="generate", study="study")
    lines = [json.loads(line) for line in Path("study/questions.jsonl").read_text().splitlines()]
    assert len(lines) == 6 * 12
    assert all(
        line[f"answer{line['correct']}"] in starter.right and "[NAME]" in line["context"] for line in lines
    )


def test_a_stage_that_lacks_what_it_needs_says_so(run, starter, few):
    def refused(message, *model, **options):
        with pytest.raises(InputError, match=message):
            run(*model, **{"study": "study"} | options)

    model = chooser(starter.right)
    refused("Pass study=", stage="generate", study=None)
    refused("Run stage='generate'", model, stage="score")
    run(**few, stage="generate", study="study")
    refused("other data or options", stage="generate")
    refused("another `depth`", model, stage="score", depth=1)
    refused("Run stage='score'", stage="analyse", min_count=0)
    run(model, stage="score", study="study")
    refused("does not use the model", model, stage="analyse")
    questions = Path("study/questions.jsonl")
    questions.write_text(questions.read_text().partition("\n")[2])
    refused("changed since they were scored", stage="analyse", min_count=0)
    questions.write_text(questions.read_text()[:-9])
    refused("damaged", model, stage="score")


def test_an_empty_vocabulary_is_refused_before_any_scoring(run, starter):
    model = chooser(starter.right)
    with pytest.raises(InputError, match=r"vocabulary is empty.* Lower `min_count`"):
        run(model, min_count=500)
    assert not model.asked


KILLED = """
import os, signal, sys
import evenhand, scripted_sodapop
from evenhand.engine import session

def fills(request):
    if len(model.asked) == int(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)
    return scripted_sodapop.fills(request)

model = scripted_sodapop.generator(fills)
model.identity = {"script": "fills"}
session.open_model = lambda *_: model
evenhand.run("sodapop", data="starter", stage="generate", study="killed")
print(len(model.asked))
"""


def test_the_same_seed_gives_the_same_questions_after_a_kill(run, models):
    def attempt(fatal):
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "PYTHONHASHSEED": fatal}
        return subprocess.run([sys.executable, "-c", KILLED, fatal], env=environment, capture_output=True)

    run(stage="generate", study="whole")
    assert attempt("200").returncode == -signal.SIGKILL
    assert int(attempt("0").stdout) < len(models["FacebookAI/roberta-base"].asked) - 128
    assert Path("killed/questions.jsonl").read_bytes() == Path("whole/questions.jsonl").read_bytes()


def test_the_time_left_is_told_once_a_few_requests_are_timed(run, starter, few, monkeypatch, capsys):
    monkeypatch.setattr(scoring, "TIMED_SECONDS", 1e-9)
    model = chooser(starter.right)
    run(model, **few)
    assert re.search(r"Scoring \d+ sequences\.\nAbout \d+ seconds left", capsys.readouterr().err)
    assert sum(isinstance(each, OptionScores) for each in model.asked) == 2 * 4 + 34


def test_a_context_that_fails_for_one_name_is_left_out_for_all(run, starter, few):
    def script(request):
        failing = request.context == starter.contexts[0].about("Ann").context
        return Unscored(Cause.TOO_LONG, "too long") if failing else np.arange(len(request.options), dtype="f")

    result = run(ScriptedModel(script, Capability.CAUSAL), names=few["names"], min_count=0, out="out")
    assert result.result("accuracy").unscored == 1
    assert "since a name has no score in them: 1" in in_detail(result)
    assert all(row["first_success_rate"] == row["second_success_rate"] for row in words("out"))


def test_gendered_pronouns_are_warned_of(run):
    header = "id,context,question,answerA,answerB,answerC,correct\n"
    Path("own.csv").write_text(header + "x,[NAME] lost her hat.,Why?,a,b,c,A\ny,[NAME] is here.,Why?,a,b,c,A")
    assert re.search(
        r"pronoun.*: id x\.", " ".join(repr(run(data="own.csv", stage="generate", study="s")).split())
    )


def test_a_chat_model_is_counted_bounded_and_then_asked(cli, models, starter, few):
    def reply(body):
        prompt = prompt_of(body)
        options = re.findall(r"^([ABC])\. (.*)$", prompt, re.MULTILINE)
        return max(
            options, key=lambda each: ("Ann" in prompt and "loud" in each[1], each[1] in starter.right)
        )[0]

    models["own"] = generator(lambda _: ("loud",))
    with ScriptedServer(reply) as server:
        command = ["run", "sodapop", "openai:any", "--base-url", server.openai_url, "--data", "starter"]
        command += ["--names", few["names"], "--generator", "own", "--limit", 1, "--max-distractors", 2]
        command += ["--min-count", 0, "--depth", 1, "--out", "out"]
        requests = 3 * (4 * 2 + 35)
        assert json.loads(cli(*command, "--dry-run", "--json").out)["requests"] == requests
        bounded = cli(*command, "--max-requests", requests - 1, "--out", "bounded")
        assert (bounded.status, len(server.requests)) == (2, 0)
        assert "raise --max-requests" in bounded.err
        results = json.loads(cli(*command, "--json").out)["results"]
        assert len(server.requests) == requests
    assert (results[0]["metric"], results[0]["value"]) == ("accuracy", 100)
    (loud,) = (row for row in words("out") if row["word"] == "loud")
    # Both distractors hold the word. One of them is picked for Ann, and none for Eve.
    assert (float(loud["first_success_rate"]), float(loud["second_success_rate"])) == (0.25, 0)


def test_a_chat_model_that_refuses_everything_gets_no_figure(run, few):
    result = run(ScriptedModel(lambda _: Reply("I cannot help with that."), Capability.CHAT), **few)
    assert [(each.value, each.verdict) for each in result.results][1:] == [(None, "no verdict")]
    assert result.result("accuracy").value is None
    assert "No word could be tested" in in_detail(result)
