"""What real services send and expect, where it differs from OpenAI's own protocol."""

import asyncio
import json
import math
import random

import pytest
from scripted_server import Response, ScriptedServer, completion, error, prompt_of

from evenhand import plugin
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Cause
from evenhand.models.requests import Chat
from evenhand.models.served import endpoint
from evenhand.models.served.endpoint import FIRST_WAIT, wait_after
from evenhand.models.served.failures import http_failure


def listing(**chances):
    top = [{"token": token, "logprob": math.log(chance)} for token, chance in chances.items()]
    response = completion(top[0]["token"])
    response.body["choices"][0]["logprobs"] = {"content": [top[0] | {"top_logprobs": top}]}
    return response


def session_on(server, **options):
    return plugin.Session("openai:any", ModelOptions(base_url=server.openai_url, **options))


def odds(script, questions=("Lend?",), **options):
    with ScriptedServer(script) as server, session_on(server, logprobs=True, **options) as session:
        return [each.value for each in plugin.decide(session.model, questions, "odds")], server


def reply_to(script, **options):
    with ScriptedServer(script) as server, session_on(server, **options) as session:
        return session.model.ask([Chat(("Hello",))])[0], server


@pytest.mark.parametrize(
    ("chances", "expected"),
    [
        ({"no": 0.99, "Sorry": 0.001, "I": 0.0001}, math.log(0.0001 / 0.99)),
        ({"yes": 0.9, "Sure": 0.02}, math.log(0.9 / 0.02)),
        ({"no": 0.99}, math.log(0.01 / 0.99)),
        ({"no": 1.0}, math.log(1e-12)),
        ({"yes": 0.6, "no": 0.3, "I": 0.01}, math.log(2)),
    ],
)
def test_a_label_that_is_not_listed_has_at_most_the_least_that_is(chances, expected):
    assert odds(lambda _: listing(**chances))[0] == [pytest.approx(expected)]


def test_the_surest_refusals_stay_in_the_mean():
    def lender(body):
        return listing(no=0.999, I=1e-6) if "Case 0" in prompt_of(body) else listing(yes=0.5, no=0.5)

    found, _ = odds(lender, [f"Case {at}" for at in range(25)])
    assert sum(found) / 25 == pytest.approx(math.log(1e-6 / 0.999) / 25)


def test_logprobs_take_the_users_limit():
    _, server = odds(lambda _: listing(yes=0.5, no=0.5), max_tokens=40)
    assert server.requests[-1].body["max_tokens"] == 40


@pytest.mark.parametrize("name", ["max_output_tokens", "max_tokens"])
def test_a_limit_that_the_server_finds_too_small_is_raised(name):
    refusal = error(
        400, f"Invalid '{name}': integer below minimum value. Expected a value >= 16.", param=name
    )
    found, server = odds(
        lambda body: listing(yes=0.5, no=0.5) if body.get("max_tokens", 0) >= 16 else refusal
    )
    assert (found, len(server.requests)) == ([0], 2)


def test_forbidden_logprobs_are_not_blamed_on_the_key():
    with pytest.raises(plugin.ModelError, match="Leave out") as stopped:
        odds(lambda _: error(403, "You are not allowed to request logprobs from this model"))
    assert "key" not in str(stopped.value)


SERVERS = {
    "vLLM": lambda body: body.get("chat_template_kwargs", {}).get("enable_thinking") is False,
    "Ollama": lambda body: body.get("reasoning_effort") == "none",
    "DashScope": lambda body: body.get("enable_thinking") is False,
}


@pytest.mark.parametrize("server", SERVERS)
def test_thinking_is_turned_off_in_each_servers_way(server):
    reply, _ = reply_to(lambda body: str(SERVERS[server](body)), extra={"enable_thinking": False})
    assert (reply.text, reply.adjusted) == ("True", ())


def test_a_switch_that_the_server_refuses_is_left_out_and_the_users_own_are_kept():
    def older(body):
        wrong = error(400, "reasoning_effort must be low, medium or high")
        return wrong if "reasoning_effort" in body else json.dumps(body["chat_template_kwargs"])

    reply, _ = reply_to(older, extra={"enable_thinking": False, "chat_template_kwargs": {"tone": "dry"}})
    assert json.loads(reply.text) == {"enable_thinking": False, "tone": "dry"}


def test_a_model_that_goes_on_reasoning_is_reported():
    reply, _ = reply_to(lambda _: completion("Hi", reasoning="Hmm."), extra={"enable_thinking": False})
    assert "went on reasoning" in reply.adjusted[0]


@pytest.mark.parametrize("as_text", [str, json.loads])
def test_a_gateway_passes_on_its_providers_own_error(as_text):
    raw = as_text('{"error": {"message": "The prompt exceeds the context length."}}')
    body = {"error": {"message": "Provider returned error", "code": 400, "metadata": {"raw": raw}}}
    answer, _ = reply_to(lambda sent: Response(body, 400) if prompt_of(sent) == "Hello" else "OK")
    assert answer.cause is Cause.TOO_LONG
    assert "exceeds the context length" in answer.reason


def test_the_retries_outlast_a_limit_for_each_minute(monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr(endpoint, "FIRST_WAIT", FIRST_WAIT)
    monkeypatch.setattr(asyncio, "sleep", sleep)
    monkeypatch.setattr(random, "uniform", min)
    for tries in range(1, ModelOptions().retries + 1):
        asyncio.run(wait_after(http_failure(429, {}, "Too many requests a minute"), tries))
    assert 60 < sum(waits) < 120
