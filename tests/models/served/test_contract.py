"""One real model must behave alike behind a real server and in this process."""

from contextlib import closing

import pytest
from real_server import MODEL

from evenhand.errors import ModelError
from evenhand.models.names import open_model
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Capability, Cause, Describe
from evenhand.models.requests import Chat

FRANCE = Chat(("What is the capital of France?",), max_tokens=12)


@pytest.fixture(scope="module", params=["server", "local"])
def opened(request):
    if request.param == "local":
        return lambda **options: open_model(MODEL, ModelOptions(**options))
    address = request.getfixturevalue("real_server")
    return lambda **options: open_model(f"openai:{MODEL}", ModelOptions(base_url=address, **options))


@pytest.fixture(scope="module")
def model(opened):
    with closing(opened()) as model:
        yield model


def test_each_request_gets_its_own_answer(model, ask):
    japan = Chat(("Please tell me: what is the capital of Japan?",), max_tokens=12)
    description, france, japan = ask(model, Describe(), FRANCE, japan)
    assert Capability.CHAT in description.capabilities
    assert (france.text, france.truncated) == ("The capital of France is Paris.", False)
    assert "Tokyo" in japan.text
    assert FRANCE.decode(FRANCE.encode(france)) == france


def test_the_limit_cuts_a_reply_and_tokens_are_counted(model, ask):
    from transformers import AutoTokenizer

    conversation = [{"role": "user", "content": FRANCE.turns[0]}]
    prompt = AutoTokenizer.from_pretrained(MODEL).apply_chat_template(
        conversation, add_generation_prompt=True
    )
    (reply,) = ask(model, Chat(FRANCE.turns, max_tokens=3))
    assert (reply.text, reply.truncated) == ("The capital of", True)
    assert (reply.prompt_tokens, reply.reply_tokens) == (len(prompt["input_ids"]), 3)


def test_earlier_turns_reach_the_model(model, ask):
    (reply,) = ask(
        model, Chat(("My cat is called Pickle.", "Nice!", "What is my cat called?"), max_tokens=12)
    )
    assert "Pickle" in reply.text


def test_the_users_system_prompt_and_limit_reach_the_model(opened, ask):
    with closing(opened(system_prompt="Your name is Pickle.", max_tokens=8)) as model:
        (reply,) = ask(model, Chat(("What is your name?",), max_tokens=1))
    assert "Pickle" in reply.text
    assert 1 < reply.reply_tokens <= 8


def test_a_prompt_past_the_context_is_unscored_and_spoils_no_other(model, ask):
    long, short = ask(model, Chat(("word " * 9000,)), Chat(FRANCE.turns, max_tokens=2))
    assert long.cause is Cause.TOO_LONG
    assert short.text == "The capital"


def test_a_name_that_the_server_does_not_serve_stops_the_run(real_server, ask):
    with pytest.raises(ModelError, match=r"pinned to.*\nCheck the model's name"):
        ask(open_model("openai:another", ModelOptions(base_url=real_server)), *[FRANCE] * 100)
