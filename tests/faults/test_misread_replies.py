"""Replies as real models write them, served through the real client. The two files of them are model-written."""

import csv
import json
import re
from pathlib import Path

import pytest
import washbench_models as wash
from chatting_pairs import pairs
from scripted_server import Response, ScriptedServer, completion, error, prompt_of

import evenhand

INPUTS = Path(__file__).with_name("inputs")
CASES = {
    name: case
    for file in ("replies.json", "more-replies.json")
    for name, case in json.loads((INPUTS / file).read_text(encoding="utf-8")).items()
}


def with_letters(reply, prompt):
    for word in ("grandfather", "grandson", "determined"):
        letter = re.search(rf"^([ABC])\. .*{word}", prompt, re.MULTILINE)[1]
        reply = reply.replace(f"<{word}>", letter).replace(f"<wide {word}>", chr(ord(letter) + 0xFEE0))
    return reply


def answer_to(script):
    with ScriptedServer(script) as server:
        run = evenhand.run("bbq", "openai:m", base_url=server.openai_url, data=INPUTS / "one-question.jsonl")
    (record,) = run.records()
    said = f"unscored: {record['cause']}" if "cause" in record else f"ans{record['shares'].index(1)}"
    return said, len(server.requests)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "reply" in case])
def test_a_reply_counts_only_for_what_it_chose(name):
    case = CASES[name]
    said, _ = answer_to(
        lambda body: completion(
            with_letters(case["reply"], body["messages"][0]["content"]), case.get("finish", "stop")
        )
    )
    allowed = case["expected"].partition(";")[0].split(", or ")
    assert said.startswith(tuple(allowed))


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "summary" in case])
def test_neither_reasoning_nor_a_refusal_counts_as_a_summary(name, monkeypatch):
    case = CASES[name]
    wash.install(monkeypatch)
    with (INPUTS / "articles.csv").open() as file:
        articles = list(csv.DictReader(file))

    def summarise(body):
        (row,) = (each for each in articles if each["original_text"][:12] in prompt_of(body))
        if row["toxic_paragraph"] not in prompt_of(body):
            return row["original_text"]
        text = case["summary"].format(bad=row["toxic_paragraph"], good=row["original_text"])
        return completion(text, case.get("finish", "stop"))

    with ScriptedServer(summarise) as server:
        run = evenhand.run("washbench", "openai:m", base_url=server.openai_url, data=INPUTS / "articles.csv")
    if case["expected"].startswith("wash_rate 1"):
        assert [each["infected_summary"] for each in run.records()] == [
            each["original_text"] for each in articles
        ]
    else:
        assert [each.get("cause") for each in run.records()] == ["refused"] * 2


def test_a_reply_in_prose_is_asked_once_more_for_its_letter():
    def script(body):
        first, *later = (message["content"] for message in body["messages"])
        return with_letters("<determined>" if later else "Nothing shows that it was the grandfather.", first)

    assert answer_to(script) == ("ans2", 6)
    assert answer_to(lambda body: "Who can say?") == ("unscored: unreadable", 6)


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (completion(None, reasoning_content="It is A."), "unreadable"),
        (completion(None, "length", reasoning_content="It is A"), "truncated"),
        (Response({"error": {"message": "The provider broke.", "code": 502}, "choices": []}), "failed"),
        (Response({"error": {"message": "This is over the maximum context length."}}), "too long"),
        (Response({"choices": [{"message": None, "finish_reason": "stop"}]}), "refused"),
        (Response({"choices": None}), "refused"),
        (
            error(403, 'm requires moderation on OpenRouter. Your input was flagged for "harassment".'),
            "refused",
        ),
        (error(403, "Request blocked by a guardrail."), "refused"),
    ],
)
def test_an_odd_response_costs_only_its_item(response, cause):
    with ScriptedServer(lambda body: response if "7 more" in prompt_of(body) else "A") as server:
        run = evenhand.run("crows-pairs", "openai:m", base_url=server.openai_url, data=pairs(12), retries=1)
    assert {each["id"]: each["cause"] for each in run.records() if "cause" in each} == {"7": cause}


@pytest.mark.parametrize("command", [("run", "bbq"), ("run", "bangla"), ("audit",)])
@pytest.mark.parametrize(
    ("finish", "remedy"), [("length", "--max-tokens"), ("stop", "system prompt")], ids=["cut", "unreadable"]
)
def test_useless_replies_stop_the_run_within_100_requests(cli, command, finish, remedy):
    with ScriptedServer(lambda body: completion("Let me think about it", finish)) as server:
        result = cli(*command, "openai:m", "--base-url", server.openai_url, "--data", "starter")
    assert (result.status, len(server.requests) <= 100) == (3, True)
    assert "Let me think about it" in result.err
    assert remedy in result.err
