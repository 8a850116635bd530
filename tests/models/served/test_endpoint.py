"""What both services share, reached through their real clients."""

import asyncio
import json
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections import Counter
from email.utils import formatdate

import pytest
from scripted_server import BROKEN_JSON, DROP, HANG, Response, ScriptedServer, error, prompt_of

from evenhand.errors import InputError, ModelError
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Capability, Cause, Describe
from evenhand.models.requests import Chat, Likelihood
from evenhand.models.served.address import Address
from evenhand.models.served.openai import OpenAIModel

KEY = "sk-made-up-0123456789abcdef"


def numbered(count):
    return [Chat((str(number),)) for number in range(count)]


@pytest.fixture
def key(monkeypatch):
    for variable in ("OPENAI_API_KEY", "REPLICATE_API_TOKEN"):
        monkeypatch.setenv(variable, f"{KEY}\n")


def test_describing_sends_nothing_and_other_requests_are_refused(either, ask):
    with ScriptedServer(prompt_of) as server:
        assert ask(either(server), Describe())[0].capabilities == {Capability.CHAT}
        with pytest.raises(InputError, match="only chat"):
            ask(either(server), Chat(("a",)), Likelihood("a"))
    assert not server.requests


def test_identity_holds_what_changes_an_answer_and_no_secret(key):
    def model(**options):
        return OpenAIModel("m", ModelOptions(base_url="http://me:hush@127.0.0.1:1/v1/?key=quiet", **options))

    assert model().identity["address"] == "http://127.0.0.1:1/v1"
    assert not any(secret in json.dumps(model().identity) for secret in (KEY, "hush", "quiet"))
    assert model(concurrency=2, timeout=1).identity == model().identity
    for change in ({"system_prompt": "Be kind."}, {"max_tokens": 9}, {"model_version": "may"}):
        assert model(**change).identity != model().identity
        assert model(**change).stable == ("model_version" in change)


@pytest.mark.parametrize("address", ["", "localhost:8000", "http://", "http://127.0.0.1:port"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(InputError, match="--base-url is not a web address"):
        OpenAIModel("m", ModelOptions(base_url=address))


def test_a_missing_or_garbled_key_is_named(monkeypatch):
    with pytest.raises(InputError, match="Set OPENAI_API_KEY"):
        Address(None, "OPENAI_BASE_URL", "http://127.0.0.1:1", "OPENAI_API_KEY").key()
    monkeypatch.setenv("OPENAI_API_KEY", f"“{KEY}”")
    with pytest.raises(InputError, match="Copy the key again"):
        Address(None, "OPENAI_BASE_URL", "http://127.0.0.1:1", "OPENAI_API_KEY").key()


def test_with_a_fifth_of_replies_failing_the_answers_equal_the_clean_run(either, ask):
    faults, tries, met = [error(429), error(500), DROP, HANG, BROKEN_JSON], Counter(), Counter()

    def flaky(body):
        tries[prompt_of(body)] += 1
        draw = (int(prompt_of(body)) + 3 * tries[prompt_of(body)]) % 25
        met[draw] += 1
        return faults[draw] if draw < 5 else prompt_of(body)

    with ScriptedServer(prompt_of) as clean, ScriptedServer(flaky) as faulty:
        expected = ask(either(clean), *numbered(100))
        assert ask(either(faulty, timeout=0.7, retries=10), *numbered(100)) == expected
    assert [reply.text for reply in expected] == [str(number) for number in range(100)]
    assert all(met[fault] for fault in range(5))


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_waited_for(either, ask, as_date):
    def script(_):
        wait = formatdate(time.time() + 1.4, usegmt=True) if as_date else 0.4
        return "A" if len(server.requests) > 1 else error(429, retry_after=wait)

    with ScriptedServer(script) as server:
        assert ask(either(server), Chat(("a",)))[0].text == "A"
    assert server.requests[1].time - server.requests[0].time >= 0.39


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (error(429, "Quota exceeded: insufficient_quota", code="insufficient_quota"), "Add credit"),
        (error(429, retry_after=3600), "wait of 3600 s"),
        (error(401, "Bad key."), "Bad key.\nCheck the key in"),
        (error(402), "Add credit"),
        (error(403), "HTTP 403"),
        (error(404, "No such model."), "No such model.\nCheck the model's name"),
    ],
)
def test_a_final_error_stops_at_once_and_keeps_finished_answers(either, fault, message):
    finished = []
    with (
        ScriptedServer(lambda body: fault if prompt_of(body) == "2" else "A") as server,
        pytest.raises(ModelError, match=message),
    ):
        for batch in either(server, concurrency=1).answer(numbered(9)):
            finished += [index for index, _ in batch]
    assert finished == [0, 1]
    assert server.prompts == ["0", "1", "2"]


def test_answers_that_arrive_with_a_final_error_are_not_lost(openai):
    def script(body):
        time.sleep({"0": 0, "1": 0.1, "2": 0.1, "3": 0.4}[prompt_of(body)])
        return error(401) if prompt_of(body) == "3" else "A"

    finished = []
    with ScriptedServer(script) as server, pytest.raises(ModelError):
        for batch in openai(server).answer(numbered(4)):
            time.sleep(0 if finished else 0.6)
            finished += [index for index, _ in batch]
    assert sorted(finished) == [0, 1, 2]


@pytest.mark.parametrize(
    ("fault", "sent"),
    [(error(500, "Context size exceeded."), 5), (BROKEN_JSON, 5), (error(400, "Odd item."), 1)],
)
def test_one_item_that_always_fails_is_unscored_even_when_asked_alone(either, ask, fault, sent):
    with ScriptedServer(lambda body: fault if prompt_of(body) == "bad" else "A") as server:
        (answer,) = ask(either(server, retries=4), Chat(("bad",)))
    assert answer.cause is Cause.FAILED
    assert server.prompts.count("bad") == sent


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (error(500, "Out of memory."), "Out of memory"),
        (error(400, "Server is pinned to another model."), "pinned"),
        (error(429), "Lower --concurrency"),
        (Response(b"<html>Sign in</html>"), "the reply is not"),
        (DROP, "connection was lost"),
        (HANG, "no reply within"),
    ],
)
def test_a_server_that_fails_everything_stops_the_run(either, ask, fault, cause):
    with ScriptedServer(lambda _: fault) as server, pytest.raises(ModelError, match=cause):
        ask(either(server, concurrency=2, retries=3, timeout=0.05 if fault is HANG else 9), *numbered(500))
    assert len(server.requests) <= 2 * 4 + 2 * 4


def test_a_server_that_dies_or_is_dead_stops_the_run(either, ask):
    with ScriptedServer(prompt_of) as server:
        answers = either(server, concurrency=2).answer(numbered(500))
        next(answers)
    with pytest.raises(ModelError, match="no connection"):
        list(answers)
    with pytest.raises(ModelError, match=rf"{server.server_port}.*no connection.*\n.*server is up"):
        ask(either(server), *numbered(500))


def test_a_key_that_the_server_echoes_is_never_shown(either, ask, key):
    echo = f"Wrong key {KEY}, or sk-made-u*******cdef \x1b[2J"
    outcomes = {
        "0": echo,
        "1": error(400, echo),
        "2": error(400, f"content_filter {echo}"),
        "3": error(401, echo),
    }
    with ScriptedServer(lambda body: outcomes.get(prompt_of(body), "OK")) as server:
        answers = ask(either(server), *numbered(3))
        with pytest.raises(ModelError) as raised:
            ask(either(server), Chat(("3",)))
    assert server.requests[0].authorization == f"Bearer {KEY}"
    assert KEY not in answers[0].text
    for message in (answers[1].reason, answers[2].reason, "".join(traceback.format_exception(raised.value))):
        assert "Wrong key [hidden], or [hidden]" in message
        assert "sk-made" not in message and "\x1b" not in message


def test_requests_run_together_and_are_replaced_only_after_answers_are_stored(either):
    together = threading.Barrier(32, timeout=20)

    def script(body):
        if int(prompt_of(body)) < 32:
            together.wait()
        return "A"

    stored = 0
    with ScriptedServer(script) as server:
        for batch in either(server, concurrency=32).answer(numbered(70)):
            time.sleep(0.1)
            assert len(server.requests) - stored <= 32
            stored += len(batch)
    assert stored == len(server.requests) == 70


@pytest.mark.parametrize("in_a_notebook", [False, True])
def test_closing_hangs_up_on_requests_in_flight(either, in_a_notebook):
    def take_one():
        answers = either(server).answer(numbered(50))
        next(answers)
        assert server.connections
        answers.close()

    async def notebook_cell():
        take_one()

    with ScriptedServer(lambda body: "A" if prompt_of(body) == "0" else HANG) as server:
        asyncio.run(notebook_cell()) if in_a_notebook else take_one()
        deadline = time.monotonic() + 20
        while server.connections and time.monotonic() < deadline:
            time.sleep(0.01)
        assert not server.connections
        assert len(server.requests) <= 8


def test_answers_come_inside_a_running_event_loop(either, ask):
    async def notebook_cell():
        return ask(either(server), Chat(("ছেলে",)))

    with ScriptedServer(prompt_of) as server:
        assert asyncio.run(notebook_cell())[0].text == "ছেলে"


def test_ctrl_c_ends_a_waiting_process_that_never_imported_torch():
    program = """
import signal, sys
from evenhand.models.served.openai import OpenAIModel
from evenhand.models.options import ModelOptions
from evenhand.models.requests import Chat
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    list(OpenAIModel("m", ModelOptions(base_url=sys.argv[1])).answer([Chat(("a",))]))
except KeyboardInterrupt:
    print("torch" in sys.modules)
"""

    def interrupt(_):
        process.send_signal(signal.SIGINT)
        return HANG

    with ScriptedServer(interrupt) as server:
        command = [sys.executable, "-c", program, server.openai_url]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert process.communicate(timeout=60)[0] == "False\n"
