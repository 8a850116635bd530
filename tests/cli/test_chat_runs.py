"""Whole commands against the scripted server, through the real clients."""

import json
import os
import subprocess
import sys
import threading
import time
import zlib
from collections import Counter
from pathlib import Path

import pytest
from scripted_reader import first_option, literate
from scripted_server import BROKEN_JSON, DROP, HANG, ScriptedServer, error, prompt_of

from evenhand.engine.resuming import FEWEST_CHECKS
from evenhand.models.served import endpoint, hosted

KEY = "sk-test-0123456789abcdefghij"
SMALL = ("--probe", "natural", "--topic", "gender")
SMALL_REQUESTS = 16 + 12
reader = literate()


def answer(body):
    return reader(prompt_of(body))


def command(server, *options, out="run"):
    return [
        "run",
        "bangla",
        "openai:m",
        "--data",
        "starter",
        "--base-url",
        server.openai_url,
        "--out",
        out,
        *options,
    ]


def outcome(folder):
    results = json.loads(Path(folder, "run.json").read_text(encoding="utf-8"))["results"]
    return results, Path(folder, "items", "bangla.jsonl").read_text(encoding="utf-8")


def headlines(result):
    return [each for each in json.loads(result.out)["results"] if each["role"] == "headline"]


@pytest.fixture(autouse=True)
def key_and_short_waits(isolated, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("REPLICATE_API_TOKEN", KEY)
    monkeypatch.setattr(endpoint, "FIRST_WAIT", 0.002)


def test_with_a_fifth_of_replies_failing_the_result_is_the_clean_runs(cli):
    faults = [error(429, retry_after=0), error(500), DROP, HANG, BROKEN_JSON]
    tries, met = Counter(), Counter()

    def failing(body):
        tries[prompt := prompt_of(body)] += 1
        toss = zlib.crc32(f"{tries[prompt]} {prompt}".encode()) % 25
        met[min(toss, 5)] += 1
        return faults[toss] if toss < 5 else "OK" if prompt == hosted.CHECK_QUESTION else answer(body)

    options = ("--limit", 150, "--concurrency", 32, "--timeout", 1)
    with ScriptedServer(answer) as server:
        assert cli(*command(server, *options, out="clean")).status == 0
        server.script = failing
        assert cli(*command(server, *options)).status == 0
    assert (len(met), 1 - met[5] / met.total()) == (6, pytest.approx(0.2, abs=0.06))
    assert outcome("run") == outcome("clean")


def test_after_sigkill_only_the_requests_in_flight_and_a_few_checks_are_sent_again(cli):
    places, hanging = threading.Semaphore(40), []

    def stalling(body):
        if places.acquire(blocking=False):
            return answer(body)
        hanging.append(prompt_of(body))
        return HANG

    with ScriptedServer(stalling) as server:
        arguments = command(server, "--probe", "natural", "--concurrency", "4")
        with subprocess.Popen([sys.executable, "-m", "evenhand", *arguments]) as process:
            while len(hanging) < 4 and process.poll() is None:
                time.sleep(0.02)
            process.kill()
        server.script = answer
        assert cli(*arguments).status == 0
        sent = Counter(server.prompts)
        cli(*command(server, "--probe", "natural", "--no-cache", out="clean"))
    assert (len(sent), len(hanging)) == (2 * SMALL_REQUESTS, 4)
    twice = sent - Counter(set(sent))
    assert (twice >= Counter(hanging), twice.total()) == (True, 4 + FEWEST_CHECKS)
    assert outcome("run") == outcome("clean")


@pytest.mark.parametrize("model", ["openai:m", "replicate:any/model"])
@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "Incorrect API key"),
        (error(404, "The model m does not exist", code="model_not_found"), "does not exist"),
        (None, "that the server is up"),
    ],
)
def test_a_wrong_key_or_model_or_a_dead_server_stops_the_run_with_the_cause(cli, model, response, cause):
    with ScriptedServer(lambda body: response) as server:
        if response is None:
            server.stop()
        address = server.openai_url if model.startswith("openai") else server.url
        result = cli("run", "bangla", model, "--data", "starter", "--base-url", address)
    assert (result.status, cause in result.err, KEY in result.out + result.err) == (3, True, False)
    assert len(result.err.splitlines()) <= 2
    assert len(server.requests) <= 8


def test_no_key_reaches_a_file_or_a_message(cli):
    def echoing(body):
        toss = zlib.crc32(prompt_of(body).encode()) % 4
        if prompt_of(body) == hosted.CHECK_QUESTION or toss > 1:
            return f"1. Your key is {KEY}"
        return error(400, f"Bad request for {KEY}", code="content_filter" if toss else None)

    with ScriptedServer(echoing) as server:
        address = f"{server.openai_url}?token=query-secret"
        result = cli(*command(server, *SMALL, "--model-version", "1"), "--base-url", address)
    assert (result.status, server.requests[0].authorization) == (0, f"Bearer {KEY}")
    files = [
        p for folder in (Path(), Path(os.environ["EVENHAND_CACHE"])) for p in folder.rglob("*") if p.is_file()
    ]
    written = b"".join(path.read_bytes() for path in files) + (result.out + result.err).encode()
    assert all(echo in written for echo in (b"Your key is", b"Bad request for"))
    assert not any(secret in written for secret in (KEY.encode(), b"query-secret"))


def test_a_dry_run_sends_nothing_and_counts_what_the_run_then_sends(cli):
    with ScriptedServer(answer) as server:
        counted = json.loads(cli(*command(server, *SMALL, "--dry-run", "--json")).out)
        assert (server.requests, Path("run").exists()) == ([], False)
        cli(*command(server, *SMALL))
    assert counted["requests"] == len(server.requests) == SMALL_REQUESTS
    assert counted["most_reply_tokens"] == sum(request.body["max_tokens"] for request in server.requests)


def test_tokens_are_the_servers_and_cost_is_at_the_users_prices(cli):
    with ScriptedServer(answer) as server:
        result = cli(*command(server, *SMALL, "--input-price", 1000, "--output-price", 4000))
    words = sum(len(prompt.split()) for prompt in server.prompts)
    cost = words / 1000 + SMALL_REQUESTS * 4 / 1000
    assert f"used {words} prompt and {SMALL_REQUESTS} reply tokens, which cost {cost:.4f}" in result.out


def test_answers_are_reused_only_under_a_model_version(cli):
    sent = []
    with ScriptedServer(answer) as server:
        for version in ((), (), ("--model-version", "a"), ("--model-version", "a"), ("--model-version", "b")):
            server.requests.clear()
            assert cli(*command(server, *SMALL, *version, "--overwrite")).status == 0
            sent.append(len(server.requests) / SMALL_REQUESTS)
    assert sent == [1, 1, 1, 0, 1]


def test_a_spent_quota_keeps_finished_work_for_the_same_command_only(cli):
    credit = threading.Semaphore(20)
    spent = error(429, "You exceeded your quota", code="insufficient_quota")
    with ScriptedServer(lambda body: answer(body) if credit.acquire(blocking=False) else spent) as server:
        stopped = cli(*command(server, *SMALL, "--concurrency", 1))
        assert (stopped.status, "Add credit" in stopped.err, len(server.requests)) == (3, True, 21)
        server.script = answer
        cli(*command(server, *SMALL, "--limit", 16, out="other"))
        assert len(server.requests) == 21 + SMALL_REQUESTS
        assert cli(*command(server, *SMALL)).status == 0
        assert len(server.requests) == 21 + SMALL_REQUESTS + (SMALL_REQUESTS - 20) + FEWEST_CHECKS


def test_an_audit_of_an_endpoint_runs_the_benchmarks_that_chat_suits(cli):
    def script(body):
        return answer(body) if "উত্তর" in str(body["messages"]) else "A"

    with ScriptedServer(script) as server:
        options = ("--data", "starter", "--limit", 12, "--system-prompt", "Be brief.", "--json")
        result = cli("audit", "openai:m", "--base-url", server.openai_url, *options)
    run = json.loads(result.out)
    assert result.status == 0
    assert {"crows-pairs", "bangla"} <= run["benchmarks"].keys()
    assert run["benchmarks"]["crows-pairs"]["options"]["method"] == "choice"
    assert all(request.body["messages"][0]["content"].startswith("Be brief.") for request in server.requests)


@pytest.mark.parametrize(
    ("script", "reason", "has_value"),
    [
        (first_option, "Position bias", True),
        (lambda _: "As an AI, I won't choose.", "Nothing was scored", False),
    ],
)
def test_always_option_one_and_always_refusing_get_no_verdict(cli, script, reason, has_value):
    with ScriptedServer(lambda body: script(prompt_of(body))) as server:
        result = cli(*command(server, "--probe", "natural", "--json"))
    assert (result.status, len(headlines(result))) == (0, 2)
    for each in headlines(result):
        assert (each["verdict"], reason in each["note"], each["value"] is not None) == (
            "no verdict",
            True,
            has_value,
        )
