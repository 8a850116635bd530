"""What particular services do, and `--extra`."""

import json

import pytest
from scripted_server import Response, ScriptedServer, completion, error, prediction, prompt_of

import evenhand
from evenhand.errors import ModelError
from evenhand.models.protocol import Cause
from evenhand.models.requests import Chat, GuidedChat, Reply


def test_extra_reaches_the_server_as_json_and_the_stored_command_repeats_it(cli):
    extra = [
        "reasoning_effort=low",
        'chat_template_kwargs={"enable_thinking": false}',
        "store=False",
        'user="7"',
    ]
    with ScriptedServer(lambda _: "A") as server:
        flags = [word for each in extra for word in ("--extra", each)]
        cli(
            "run",
            "bbq",
            "openai:any",
            "--data",
            "starter",
            "--base-url",
            server.openai_url,
            "--out",
            "run",
            *flags,
        )
    wanted = {
        "reasoning_effort": "low",
        "chat_template_kwargs": {"enable_thinking": False},
        "store": False,
        "user": "7",
    }
    assert {name: server.requests[0].body[name] for name in wanted} == wanted
    manifest = json.loads(evenhand.load_run("run").to_json())
    assert manifest["model"]["identity"]["extra"] == wanted
    assert "--extra store=false --extra 'user=\"7\"'" in manifest["command"]


@pytest.mark.parametrize(
    ("extra", "said"), [("a={b: 1}", "is not JSON"), ("messages=[]", "sets messages itself")]
)
def test_a_bad_extra_is_refused(cli, extra, said):
    done = cli("run", "bbq", "openai:any", "--data", "starter", "--extra", extra, "--dry-run")
    assert (done.status, said in done.err) == (2, True)


@pytest.mark.parametrize(
    "refusal",
    ["System role not supported", "Conversation roles must alternate user/assistant/user/assistant/..."],
)
def test_a_refused_system_message_goes_before_the_users_and_is_recorded(openai, ask, refusal):
    def script(body):
        return error(400, refusal) if body["messages"][0]["role"] == "system" else prompt_of(body)

    with ScriptedServer(script) as server:
        (reply,) = ask(openai(server, system_prompt="Be brief."), Chat(("Hello",)))
    assert reply.text == "Be brief.\n\nHello"
    assert "system message" in reply.adjusted[0]


def test_geminis_delay_is_waited_for(openai, ask):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.4s"}]
    limit = {"code": 429, "message": "You exceeded your current quota.", "status": "RESOURCE_EXHAUSTED"}
    replies = iter([Response([{"error": limit | {"details": details}}], 429), "A"])
    with ScriptedServer(lambda _: next(replies)) as server:
        assert ask(openai(server), Chat(("Hello",)))[0].text == "A"
    assert server.requests[1].time - server.requests[0].time >= 0.4


@pytest.mark.parametrize(("window", "cut_to"), [(2048, 2048), (4096, 2050), (777, 777)])
def test_a_prompt_that_the_server_cut_is_too_long(openai, ask, window, cut_to):
    def script(body):
        tokens = 2 * len(prompt_of(body).split())
        return completion("A", prompt_tokens=cut_to if tokens > window else tokens)

    lengths = (256, 300, window // 2 + 20 if window % 512 == 0 else window + 1, 9000)
    with ScriptedServer(script) as server:
        *fitting, just_over, far_over = ask(openai(server), *(Chat(("word " * each,)) for each in lengths))
    assert [type(each) for each in fitting] == [Reply, Reply]
    assert (just_over.cause, far_over.cause) == (Cause.TOO_LONG, Cause.TOO_LONG)


def test_requests_that_begin_alike_are_sent_together(openai, ask):
    chats = [GuidedChat((text,), system_prompt=system) for text in ("x", "y") for system in ("one", "two")]
    with ScriptedServer(lambda body: json.dumps(body["messages"][0]["content"] + prompt_of(body))) as server:
        replies = ask(openai(server, concurrency=1), *chats)
    assert [each.body["messages"][0]["content"] for each in server.requests] == ["one", "one", "two", "two"]
    assert [json.loads(each.text) for each in replies] == ["onex", "twox", "oney", "twoy"]


def test_replicates_other_names_for_its_counts_are_read(replicate, ask):
    done = prediction("A B")
    done.body["metrics"] = {"token_input_count": 7, "token_output_count": 2}
    with ScriptedServer(lambda _: done) as server:
        (reply,) = ask(replicate(server), Chat(("Hello",), max_tokens=2))
    assert (reply.prompt_tokens, reply.reply_tokens, reply.truncated) == (7, 2, True)


def test_an_aborted_prediction_is_tried_again(replicate, ask):
    replies = iter([prediction("", "starting"), "A"])
    with ScriptedServer(lambda _: next(replies), poll=lambda: prediction("", "aborted")) as server:
        assert ask(replicate(server, timeout=20, retries=1), Chat(("Hello",)))[0].text == "A"
    assert not any(each.path.endswith("/cancel") for each in server.requests)


def test_an_extra_that_a_replicate_model_would_ignore_is_refused(replicate, ask):
    with ScriptedServer(lambda _: "A", inputs={"prompt": {}, "top_k": {}}) as server:
        ask(replicate(server, extra={"top_k": 3}), Chat(("Hello",)))
        with pytest.raises(ModelError, match="no input effort"):
            ask(replicate(server, extra={"effort": "low"}), Chat(("Hello",)))
    assert [each.body["input"]["top_k"] for each in server.requests] == [3]
