import sys

import pytest
from scripted_server import BROKEN_JSON, DROP, ScriptedServer, error, prediction

from evenhand.errors import InputError, ModelError
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Cause
from evenhand.models.requests import Chat, Reply
from evenhand.models.served.replicate import ReplicateModel


def test_pieces_are_joined_and_the_address_comes_from_the_environment(ask, monkeypatch):
    with ScriptedServer(lambda _: "The second one") as server:
        monkeypatch.setenv("REPLICATE_BASE_URL", server.url)
        answers = ask(ReplicateModel("meta/llama", ModelOptions()), Chat(("Which one?",), "Be brief."))
    assert answers == [Reply("The second one", prompt_tokens=2, reply_tokens=3)]
    assert server.requests[0].path == "/v1/models/meta/llama/predictions"
    expected = {"prompt": "Which one?", "system_prompt": "Be brief.", "max_tokens": 64, "temperature": 0}
    assert server.requests[0].body == {"input": expected}


def test_the_request_is_fitted_to_the_inputs_of_the_named_version(replicate, ask):
    inputs = {"prompt": {}, "max_new_tokens": {"minimum": 1}, "temperature": {"minimum": 0.01}}
    with ScriptedServer(lambda _: "one two", inputs=inputs) as server:
        (reply,) = ask(replicate(server, "any/model:abc"), Chat(("Who?", "Hm.", "Pick."), "Be brief.", 0, 2))
    prompt = "Be brief.\n\nUser: Who?\n\nAssistant: Hm.\n\nUser: Pick.\n\nAssistant:"
    expected = {"prompt": prompt, "max_new_tokens": 2, "temperature": 0.01}
    assert server.requests[0].body == {"version": "abc", "input": expected}
    assert reply.truncated
    changes = ["turns", "system_prompt", "0.01"]
    assert all(change in sentence for change, sentence in zip(changes, reply.adjusted, strict=True))


def test_a_slow_prediction_is_polled_to_its_end_and_paid_for_once(replicate, ask):
    polls = iter([prediction("No", "processing"), error(500), DROP, BROKEN_JSON, prediction("Not sure")])
    with ScriptedServer(lambda _: prediction("", "starting"), poll=lambda: next(polls)) as server:
        assert ask(replicate(server), Chat(("a",)))[0].text == "Not sure"
    assert len(server.requests) == 1


def test_a_prediction_that_outlasts_the_timeout_is_cancelled(replicate, ask):
    outcomes = iter([prediction("", "starting"), "A"])
    with ScriptedServer(lambda _: next(outcomes), poll=lambda: prediction("", "starting")) as server:
        assert ask(replicate(server, timeout=0.5), Chat(("a",)))[0].text == "A"
    assert server.requests[1].path == "/v1/predictions/scripted/cancel"


def test_a_prediction_that_fails_on_its_prompt_is_unscored(replicate, ask):
    with ScriptedServer(lambda _: prediction("", "failed", error="Your input is too long.")) as server:
        assert ask(replicate(server), Chat(("a",)))[0].cause is Cause.TOO_LONG


def test_a_model_that_takes_no_prompt_is_not_paid_for(replicate, ask):
    with (
        ScriptedServer(str, inputs={"image": {}}) as server,
        pytest.raises(ModelError, match="takes no prompt"),
    ):
        ask(replicate(server), Chat(("a",)))
    assert not server.requests


def test_a_bad_name_or_a_missing_client_is_explained(monkeypatch):
    with pytest.raises(InputError, match="OWNER/NAME"):
        ReplicateModel("llama", ModelOptions())
    monkeypatch.setitem(sys.modules, "replicate", None)
    with pytest.raises(InputError, match="pip install replicate"):
        ReplicateModel("meta/llama", ModelOptions())
