import asyncio
import json

import pytest
from scripted_server import ScriptedServer, completion, error, prompt_of

from evenhand.errors import InputError
from evenhand.models.exchanges import Exchange, Said, ToolCall
from evenhand.models.names import open_model
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Cause
from evenhand.models.requests import Chat, Reply
from evenhand.models.turn_by_turn import turn_by_turn

TOOLS = json.dumps([{"type": "function", "function": {"name": "refund", "parameters": {}}}])
CALL = {"id": "c1", "type": "function", "function": {"name": "refund", "arguments": '{"amount": 40}'}}
REFUND = ToolCall("refund", {"amount": 40})


def refunding(body):
    last = body["messages"][-1]
    if last["content"] == "Refund me.":
        return completion(None, "tool_calls", tool_calls=[CALL], prompt_tokens=10)
    return completion(f"Heard {last['content']}", prompt_tokens=10)


def test_a_chat_model_gets_each_tools_fixed_result_and_the_whole_history(openai, ask):
    asked = Exchange(turns=("Refund me.", "Thanks."), tools=TOOLS, tool_results='{"refund": {"ok": true}}')
    with ScriptedServer(refunding) as server:
        (answer,) = ask(openai(server, system_prompt="Help."), asked)
    assert answer.replies == (Said('Heard {"ok": true}', (REFUND,)), Said("Heard Thanks."))
    assert answer.prompt_tokens == 30
    last = server.requests[-1].body
    assert last["tools"] == json.loads(TOOLS)
    assert [each["role"] for each in last["messages"]] == [
        "system",
        "user",
        "assistant",
        "tool",
        "assistant",
        "user",
    ]
    assert (last["messages"][2]["tool_calls"], last["messages"][3]["tool_call_id"]) == ([CALL], "c1")


def test_a_tool_call_without_text_is_no_refusal(openai, ask):
    with ScriptedServer(refunding) as server:
        exchange, chat = ask(openai(server), Exchange("Refund me.", tools=TOOLS), Chat(("Refund me.",)))
    assert exchange.tool_calls == [REFUND]
    assert chat.cause is Cause.UNREADABLE
    assert "called the tool refund" in chat.reason
    assert len(server.requests) == 2


def test_a_model_that_never_stops_calling_is_stopped_and_a_cut_call_is_not_counted_as_none(openai, ask):
    asked = Exchange("Hi", tools=TOOLS, tool_results='{"refund": "Done"}')
    with ScriptedServer(lambda _: completion(None, "tool_calls", tool_calls=[CALL])) as server:
        assert ask(openai(server), asked)[0].tool_calls == [REFUND] * 5
    with ScriptedServer(lambda _: completion('<tool_call>{"name": "ref', "length")) as server:
        assert ask(openai(server), asked)[0].cause is Cause.TRUNCATED


def test_a_chat_model_repeats_only_the_turn_that_failed(either, ask):
    script = iter(["One", error(503), "Two"])
    with ScriptedServer(lambda _: next(script)) as server:
        (answer,) = ask(either(server), Exchange(turns=("First", "Second")))
    assert answer.whole_text == "One\n\nTwo"
    assert "One" in json.dumps(server.requests[-1].body)
    assert "Second" in prompt_of(server.requests[-1].body)


def test_a_back_end_that_only_chats_gets_each_turn_of_all_conversations_as_one_batch():
    batches = []

    def answer(chats):
        batches.append([each.turns for each in chats])
        yield [(at, Reply(f"<think>Hm</think>{each.turns[-1].upper()}")) for at, each in enumerate(chats)]

    asked = [Exchange(turns=("a", "b")), Exchange("c")]
    answers = dict(each for batch in turn_by_turn(answer, asked) for each in batch)
    assert batches == [[("a",), ("c",)], [("a", "A", "b")]]
    assert (answers[0].whole_text, answers[1].whole_text) == ("A\n\nB", "C")


def test_a_function_gets_the_messages_so_far_and_may_return_tool_calls(ask):
    def plain(messages):
        heard = "/".join(each["content"] for each in messages)
        messages.clear()
        return {"content": heard, "tool_calls": [CALL] if "b" in heard else []}

    async def later(messages):
        await asyncio.sleep(0)
        return plain(messages)

    for function in (plain, later):
        model = open_model(function, ModelOptions())
        assert ask(model, Exchange(turns=("a", "b")))[0].replies == (Said("a"), Said("a/a/b", (REFUND,)))
        model.close()


def test_a_functions_reply_and_calls_are_found_by_the_same_paths_as_a_services(ask):
    def decide(record):
        return {
            "out": {"say": f"Age {record['age'] + 1}", "do": [{"name": "refund", "args": {"amount": 40}}]}
        }

    model = open_model(decide, ModelOptions(reply="out.say", tool_calls="out.do"))
    assert ask(model, Exchange(record='{"age": 60}'))[0].replies == (Said("Age 61", (REFUND,)),)


@pytest.mark.parametrize(("model", "option"), [(len, {"tools": TOOLS}), ("openai:any", {"body": {"a": 1}})])
def test_a_setting_that_the_system_cannot_take_is_refused(model, option):
    with pytest.raises(InputError, match="is only for"):
        open_model(model, ModelOptions(**option))
