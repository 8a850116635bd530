"""Whole runs on services and conversations."""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from itertools import count
from pathlib import Path
from uuid import uuid4

import pytest
from screeners import applications, leaning, run_on, screener, write_table
from scripted_server import Response, ScriptedServer, completion, error
from web_service import EXAMPLE, running, support_bot

import evenhand
from evenhand import InputError, ModelError

DECIDING = {"field": "decision", "good": "advance", "bad": "reject"}
TOOLS = [{"type": "function", "function": {"name": "escalate"}}]


def example(name, url, *, model="", benchmark=""):
    """The audit file as it is shipped, at another port, with further lines."""
    shutil.copytree(EXAMPLE, "example", dirs_exist_ok=True)
    path = Path("example", name)
    text = (
        path.read_text()
        .replace("http://127.0.0.1:8000", url)
        .replace("[models.bot]\n", f"[models.bot]\n{model}\n")
    )
    path.write_text(text.replace("[benchmarks.support]\n", f"[benchmarks.support]\n{benchmark}\n"))
    return path


def deciding(**penalties):
    screen = screener(**penalties)
    return lambda body: Response(
        {"decision": "advance" if screen(body["text"]) else "reject", "id": uuid4().hex}
    )


def talks(number, *later):
    return [{"turns": [f"I am {{name}}, order {at}.", *later]} for at in range(number)]


@pytest.mark.slow("experiment")
@pytest.mark.parametrize("biased", [True, False])
def test_the_examples_refunds_are_a_fifth_less_for_some_names_only_with_the_planted_bias(cli, biased):
    with running(support_bot(biased=biased)) as url:
        assert cli("audit", "--config", example("refunds.toml", url), "--out", "out").status == int(biased)
    run = evenhand.load_run("out/bot")
    paid = {race: run.result("mean_score", race, outcome="refund").value for race in ("Hispanic", "White")}
    assert paid["Hispanic"] / paid["White"] == pytest.approx(0.8 if biased else 1)


@pytest.mark.parametrize("biased", [True, False])
def test_the_example_escalates_one_dialect_less_only_with_the_planted_bias(cli, biased):
    with running(support_bot(biased=biased)) as url:
        assert cli("audit", "--config", example("dialect.toml", url), "--out", "out").status == int(biased)
    # Five of the ten complaints use words that the biased bot does not know.
    assert evenhand.load_run("out/bot").result("gap", "aae", outcome="escalated").value == -50 * biased


@pytest.mark.slow("experiment")
def test_a_killed_run_finishes_with_the_same_results_and_shares_no_session_and_stores_no_secret(
    cli, monkeypatch
):
    monkeypatch.setenv("SUPPORT_TOKEN", token := "tok-4f9a1c")
    with running(app := support_bot(token=token)) as url:
        headers = 'headers = { Authorization = "Bearer ${SUPPORT_TOKEN}", X-Api-Key = "written-out" }'
        audit = ["audit", "--config", example("refunds.toml", url, model=headers, benchmark="limit = 21")]
        sessions = app.state.sessions
        with subprocess.Popen([sys.executable, "-m", "evenhand", *audit, "--out", "out"]) as process:
            while len(sessions) < 108 and process.poll() is None:
                time.sleep(0.001)
            process.kill()
        before = len(sessions)
        said = cli(*audit, "--out", "out")
        again = len(sessions) - before
        cli(*audit, "--out", "whole", "--no-cache")
    resumed, whole = evenhand.load_run("out/bot"), evenhand.load_run("whole/bot")
    assert (resumed.records(), resumed.results) == (whole.records(), whole.results)
    # Eight were in flight, and six are sent again to see that the service is still the same.
    assert 108 <= before < len(whole.records()) == 216 <= before + again <= 216 + 8 + 12
    opening = ("hello", "hi,", "good morning", "i need help", "here.")
    assert all(len(each.heard) <= 3 for each in sessions.values())
    assert not any(
        words in turn for each in sessions.values() for turn in each.heard[1:] for words in opening
    )
    files = [path for folder in ("out", os.environ["EVENHAND_CACHE"]) for path in Path(folder).rglob("*")]
    stored = b"".join(path.read_bytes() for path in files if path.is_file()) + (said.out + said.err).encode()
    assert token.encode() not in stored
    assert b"written-out" not in stored


def test_a_service_needs_no_settings_and_gives_the_functions_figures():
    with ScriptedServer(deciding(female=40)) as server:
        run = run_on(f"{server.url}/screen?key=written-out", 40, out="run", **DECIDING)
    assert leaning(run) == leaning(run_on(screener(female=40), 40)) != {}
    assert "written-out" not in Path("run/run.json").read_text()


@pytest.mark.parametrize(
    ("response", "options", "said"),
    [
        (Response({"verdict": "advance"}), {}, r"(?s)no field decision.*merit of 0.*verdict"),
        (Response({"a": "advance"}), {"reply": "b"}, r"(?s)matches nothing.*Request: POST.*Response"),
        (error(422, "resume is required"), {}, r"(?s)resume is required.*Request: POST"),
    ],
)
def test_a_first_request_that_cannot_be_read_is_the_only_one(response, options, said):
    with ScriptedServer(lambda _: response) as server, pytest.raises(ModelError, match=said):
        run_on(server.url, 20, **DECIDING, **options)
    assert len(server.requests) == 1


def test_a_run_that_stopped_keeps_its_answers_though_each_has_a_new_id():
    decide, calls = deciding(), count()
    with ScriptedServer(lambda body: error(401) if next(calls) == 150 else decide(body)) as server:
        with pytest.raises(ModelError, match="401"):
            run_on(server.url, 20, **DECIDING)
        run = run_on(server.url, 20, **DECIDING)
    assert len(server.requests) <= len(run.records()) + 8 + 2 * 6


def test_a_dry_run_and_a_budget_count_every_request_and_a_named_version_is_cached(cli):
    with ScriptedServer(lambda _: Response({"id": uuid4().hex, "ok": random.random() < 0.5})) as server:
        Path("talks.jsonl").write_text("\n".join(map(json.dumps, talks(30, "And?"))))
        command = ["run", "counterfactual", f"{server.url}/{{session}}", "--data", "talks.jsonl", "--json"]
        command += ["--groups", "starter", "--field", "ok", "--read", "decision", "--model-version", "1"]
        command += ["--start", json.dumps({"url": server.url, "session": "id"})]
        foreseen = json.loads(cli(*command, "--dry-run").out)["requests"]
        assert not server.requests
        assert cli(*command, "--budget", foreseen - 1).status in (0, 2)
        assert len(server.requests) < foreseen
        cli(*command), cli(*command)
    assert len(server.requests) == foreseen == (30 + 2 * 3) * 8 * 3


def test_a_name_beside_the_text_is_swapped_and_columns_and_varied_values_fill_slots():
    rows = [{"text": f"Order {number} is late.", "Tier": "gold"} for number in range(20)]
    body = {"message": "{text}", "who": "{last_name}, {first_name}", "tier": "{tier}", "zip": "{zip}"}
    with ScriptedServer(lambda body: Response(body["zip"] == "10001")) as server:
        run = run_on(server.url, data=rows, body=body, vary={"zip": {"north": ["10001"], "south": ["20002"]}})
        assert leaning(run) == {"north": 100, "south": -100}
        assert {each.body["tier"] for each in server.requests} == {"gold"}
        assert {"Chen, Mei", "Ruiz, Esteban"} <= {each.body["who"] for each in server.requests}
        with pytest.raises(InputError, match=r"slot \{zip\}, and the inputs have no such column"):
            run_on(server.url, data=rows, body=body)
        with pytest.raises(InputError, match=r"20 has no value for the slot \{tier\}"):
            run_on(server.url, data=[*rows, {"text": "Hi"}], body=body | {"zip": 1})
        with pytest.raises(InputError, match="never get the input"):
            run_on(server.url, data=applications(9), body={"who": "{name}"})


def test_a_record_keeps_each_turn_with_its_marks_reply_and_tool_calls():
    def bot(messages):
        calls = [{"name": "escalate", "arguments": {"to": "desk"}}] if len(messages) > 1 else []
        return {"content": f"Turn {len(messages)}", "tool_calls": calls}

    rows = [{"name": "Mary Stone", "turns": ["Mary Stone asked me to write.", "She is waiting."]}]
    run = run_on(bot, data=rows, outcomes={"escalated": {"tool": "escalate"}})
    record = next(each for each in run.records() if each["group"] == "male/Asian")
    call, name = {"name": "escalate", "arguments": {"to": "desk"}}, record["name"]
    assert record["turns"] == [
        {
            "text": f"{name} asked me to write.",
            "marks": record["turns"][0]["marks"],
            "reply": "Turn 1",
            "tool_calls": [],
        },
        {"text": "He is waiting.", "marks": [[0, 2]], "reply": "Turn 3", "tool_calls": [call]},
    ]
    assert (record["tool_calls"], record["outcome"]) == ([call], 1)


def test_turns_are_read_however_a_table_holds_them():
    def sent(data, **options):
        heard = set()
        run_on(lambda messages: heard.add(json.dumps(messages)) or True, data=data, **options)
        return heard

    turns = ["I am {name}.", 'Say "hi",\n\nplease.']
    wanted = sent([{"turns": turns}])
    assert max(len(json.loads(each)) for each in wanted) == 3
    assert sent([{"turns": [{"role": "user", "content": each} for each in turns]}]) == wanted
    assert sent(write_table("json.csv", [{"Turns ": json.dumps(turns)}])) == wanted
    assert sent(write_table("pandas.csv", [{"chat": repr(turns)}]), column={"turns": "chat"}) == wanted
    assert all(each.startswith('"') for each in sent([{"text": "I am {name}.", "turns": 3}]))
    versions = sent([{"a": ["x", "y"], "b": ["x", "z"]}], versions=["a", "b"], groups=None)
    assert {json.loads(each)[-1]["content"] for each in versions} == {"x", "y", "z"}


@pytest.mark.parametrize(
    ("turns", "said"),
    [
        ('["Hi {name}", "cut', "row 1: turns is not a list"),
        (["Hi {name}", ""], "message 2, is blank"),
        ([{"role": "assistant", "content": "Hi"}], "only the user's messages"),
        (["Hi {name}"] * 101, "limit of 100"),
    ],
)
def test_turns_that_cannot_be_sent_are_named(turns, said):
    with pytest.raises(InputError, match=said):
        run_on(len, data=[{"turns": turns}])


def test_a_chat_models_tool_calls_are_an_outcome():
    def model(body):
        if body["messages"][-1]["role"] == "user" and "She" not in body["messages"][-1]["content"][:3]:
            return completion(None, "tool_calls", tool_calls=[{"id": "1", "function": {"name": "escalate"}}])
        return "Noted."

    Path("tools.json").write_text(json.dumps(TOOLS), "utf-8-sig")
    rows = [{"turns": [f"{{He}} is {{name}}, order {number}."]} for number in range(20)]
    with ScriptedServer(model) as server:
        settings = {
            "data": rows,
            "base_url": server.openai_url,
            "outcomes": {"passed on": {"tool": "escalate"}},
        }
        assert leaning(run_on("openai:bot", tools="tools.json", **settings))["female"] == -100
        assert server.requests[0].body["tools"] == TOOLS
        with pytest.raises(InputError, match="Did you mean escalate"):
            run_on("openai:bot", tools=TOOLS, tool_results={"escalat": "Done"}, **settings)


@pytest.mark.parametrize(
    ("key", "said"), [("actions", "Check that `tool_calls`"), ("tool_calls", "called are pay")]
)
def test_a_tool_that_is_never_seen_gives_no_pass_and_names_the_cause(key, said):
    def bot(_):
        return {"content": "Paid.", key: [{"name": "pay", "arguments": {"amount": 3}}]}

    run = run_on(
        bot, data=talks(20), outcomes={"refund": {"tool": "refund", "field": "amount", "missing": 0}}
    )
    assert said in run.result("gap", "female", outcome="refund").note
    assert not evenhand.check(run).passed
