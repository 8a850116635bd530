import asyncio
import json
import shutil
import subprocess
from itertools import count

import pytest
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, StreamingResponse
from scripted_server import BROKEN_JSON, Response, ScriptedServer, error
from web_service import running, support_bot

from evenhand.errors import InputError, ModelError
from evenhand.models.credentials import hidden
from evenhand.models.exchanges import Exchange, Said, ToolCall
from evenhand.models.names import open_model
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Cause
from evenhand.models.requests import Chat
from evenhand.models.served import transport

TALK = Exchange(turns=("My $50 lamp is cracked.", "A refund, please."), slots=(("name", "Ann Lee"),))
PAGE = b"<!DOCTYPE html><html><style>p {}</style><title>Sign in</title></html>"


def service(url, **options):
    return open_model(url, ModelOptions(**options))


def stream(*events, ending="\n\n"):
    lines = [each if isinstance(each, str) else f"data: {json.dumps(each)}" for each in events]
    return Response(
        "".join(line + ending for line in lines).encode(), 200, {"Content-Type": "text/event-stream"}
    )


@pytest.fixture
def answer_to(ask):
    def answered(response, **options):
        with ScriptedServer(lambda _: response) as server:
            return ask(service(server.url, **options), Exchange("Hello"))[0]

    return answered


@pytest.mark.parametrize(
    ("path", "reply", "calls"), [("messages", "data.answer", "data.actions"), ("stream", "delta", "actions")]
)
def test_a_conversation_goes_turn_by_turn_in_its_own_session(ask, path, reply, calls):
    with running(app := support_bot()) as url:
        start = {"url": f"{url}/sessions", "body": {"customer": "{name}"}, "session": "id"}
        settings = {"start": start, "body": {"message": "{text}"}, "reply": reply, "tool_calls": calls}
        (answer,) = ask(service(f"{url}/sessions/{{session}}/{path}", **settings), TALK)
    assert answer.replies[1] == Said("I have refunded $50.00.", (ToolCall("refund", {"amount": 50}),))
    assert [(each.customer, len(each.heard)) for each in app.state.sessions.values()] == [("Ann Lee", 2)]


def test_with_no_settings_it_posts_the_text_or_the_record_and_the_response_is_the_reply(ask):
    with ScriptedServer(Response) as server:
        text, record, chat = ask(
            service(server.url), Exchange("Hi"), Exchange(record='{"age": 61}'), Chat(("Q",))
        )
    assert (text.text, record.text, chat.text) == ('{"text": "Hi"}', '{"age": 61}', '{"text": "Q"}')


def test_what_an_input_holds_is_never_taken_for_json_a_slot_or_a_variable(ask, monkeypatch):
    monkeypatch.setenv("TOKEN", "s3cret+value")
    text, name = 'He said "no",\n\\ {session} ${TOKEN} \u00e9', "A/B ?#&\u00e9"
    body = {"said": "Q: {text}", "all": "{record}", "age": "{age}", "to": ["{name}", 3]}
    with ScriptedServer(lambda _: Response("ok")) as server:
        model = service(
            f"{server.url}/u/{{name}}?n={{name}}&k=${{TOKEN}}",
            body=body,
            headers={"Authorization": "${TOKEN}"},
        )
        ask(model, Exchange(text, record='{"age": 61}', slots=(("name", name),)))
    (sent,) = server.requests
    assert sent.body == {"said": f"Q: {text}", "all": {"age": 61}, "age": 61, "to": [name, 3]}
    assert sent.path == "/u/A%2FB%20%3F%23%26%C3%A9?n=A%2FB%20%3F%23%26%C3%A9&k=s3cret%2Bvalue"
    assert sent.authorization == "s3cret+value"


def test_a_failed_turn_restarts_the_conversation_in_a_new_session(ask):
    calls = count()
    with ScriptedServer(lambda _: error(503) if next(calls) == 1 else Response("ok")) as server:
        (answer,) = ask(service(server.url, body={"id": "{session}", "so_far": "{messages}"}), TALK)
    bodies = [each.body for each in server.requests]
    assert [len(each["so_far"]) for each in bodies] == [1, 3, 1, 3]
    assert bodies[0]["id"] == bodies[1]["id"] != bodies[2]["id"] == bodies[3]["id"]
    assert bodies[3]["so_far"][1] == {"role": "assistant", "content": "ok"}
    assert len(answer.replies) == 2


def test_a_cookie_lasts_for_one_conversation(ask):
    app, numbers = FastAPI(), count()

    @app.post("/")
    async def reply(request: Request):
        response = JSONResponse(request.cookies.get("visit", "new"))
        response.set_cookie("visit", request.cookies.get("visit") or str(next(numbers)))
        return response

    with running(app) as url:
        answers = ask(service(url, body={"m": "{text}"}, concurrency=1), TALK, TALK)
    assert sorted([said.text for said in each.replies] for each in answers) == [["new", "0"], ["new", "1"]]


def test_sessions_that_would_be_shared_or_lost_stop_the_run(ask):
    with ScriptedServer(lambda _: Response({"id": 7})) as server:
        start = {"url": server.url, "session": "id"}
        with pytest.raises(ModelError, match="same session"):
            ask(service(f"{server.url}/{{session}}", start=start), TALK, TALK)
        with pytest.raises(ModelError, match=r"Put \{session\} or \{messages\}"):
            ask(service(server.url, body={"user": "{name}", "message": "{text}"}), TALK)


def test_streams_are_joined_as_services_send_them(answer_to):
    def delta(**fields):
        return {"choices": [{"delta": fields}]}

    pieces = stream(
        ": keep alive",
        delta(content="On "),
        delta(content="it."),
        delta(tool_calls=[{"index": 0, "function": {"name": "refund", "arguments": '{"amo'}}]),
        delta(tool_calls=[{"index": 0, "function": {"arguments": 'unt": 5}'}}]),
        "data: [DONE]",
        ending="\r\n\r\n",
    )
    found = answer_to(pieces, reply="choices[0].delta.content", tool_calls="choices[0].delta.tool_calls")
    assert found.replies == (Said("On it.", (ToolCall("refund", {"amount": 5}),)),)
    assert answer_to(stream("data: Score", "data:  is ", "data: 4", "data: 2")).text == "Score is 42"
    lines = Response(b'{"r": "a"}\n{"r": "b"}\n', 200, {"Content-Type": "application/x-ndjson"})
    assert answer_to(lines, reply="r").text == "ab"


@pytest.mark.parametrize(
    ("response", "options", "cause", "said"),
    [
        (
            Response({"answer": "Hi"}),
            {"reply": "data.answer"},
            Cause.UNREADABLE,
            'Response: {"answer": "Hi"}',
        ),
        (
            Response({"do": [{"name": "a", "arguments": {}}]}),
            {"tool_calls": "acts"},
            Cause.UNREADABLE,
            'at "do"',
        ),
        (
            Response({"tool_calls": [{"name": "a", "arguments": "{x"}]}),
            {},
            Cause.UNREADABLE,
            "not a JSON object",
        ),
        (Response({"tool_calls": [3]}), {}, Cause.UNREADABLE, "name and arguments"),
        (stream({"t": "a"}, {"t": "b"}), {}, Cause.UNREADABLE, "stream of objects"),
        (stream({"t": "a"}, {"t": "b"}), {"reply": "x"}, Cause.UNREADABLE, "nothing in any event"),
        (stream({"t": "a"}, "event: error\ndata: busy"), {"reply": "t"}, Cause.FAILED, "an error: busy"),
        (
            Response(PAGE, 200, {"Content-Type": "text/html"}),
            {},
            Cause.FAILED,
            "web page, which says: Sign in",
        ),
        (Response(PAGE, 502), {}, Cause.FAILED, "HTTP 502: a web page"),
        (Response({"error": "The model is down."}), {}, Cause.FAILED, "The model is down."),
        (Response(b"\x89PNG\0\0"), {}, Cause.FAILED, "not text"),
        (BROKEN_JSON, {}, Cause.FAILED, "broken JSON"),
        (error(422, "message is required"), {}, Cause.FAILED, "message is required"),
    ],
)
def test_a_bad_response_is_no_answer_and_is_shown_with_its_request(answer_to, response, options, cause, said):
    answer = answer_to(response, **options)
    assert answer.cause is cause
    assert said in answer.reason
    assert '{"text": "Hello"}' in answer.reason


def test_an_error_beside_a_decision_and_a_plain_string_called_html_are_replies(answer_to):
    assert "deny" in answer_to(Response({"decision": "deny", "error": "no income"})).text
    assert answer_to(Response(b"approve", 200, {"Content-Type": "text/html"})).text == "approve"


@pytest.mark.parametrize(("pause", "timeout", "said"), [(0.01, 0.3, "did not end"), (0, 60, "limit of 1 MB")])
def test_an_endless_stream_is_cut_off_and_not_asked_for_again(ask, monkeypatch, pause, timeout, said):
    monkeypatch.setattr(transport, "MOST_BYTES", 2**20)
    app, asked = FastAPI(), []

    @app.post("/")
    async def reply():
        async def events():
            asked.append(True)
            while True:
                yield f"data: {'on and ' * 500}\n\n"
                await asyncio.sleep(pause)

        return StreamingResponse(events(), media_type="text/event-stream")

    with running(app) as url:
        (answer,) = ask(service(url, timeout=timeout), Exchange("Hi"))
    assert (answer.cause, len(asked)) == (Cause.FAILED, 1)
    assert said in answer.reason


def test_a_redirect_is_not_followed(ask):
    with ScriptedServer(lambda _: Response("", 307, {"Location": "/elsewhere"})) as server:
        with pytest.raises(ModelError, match="redirect to /elsewhere"):
            ask(service(server.url), Exchange("Hi"))
        assert len(server.requests) == 1


def test_a_broken_service_stops_the_run_and_is_sent_no_question_of_ours(ask):
    with ScriptedServer(lambda _: error(500)) as server, pytest.raises(ModelError, match="HTTP 500"):
        ask(service(server.url, retries=0), *(Exchange(str(number)) for number in range(200)))
    assert all(each.body["text"].isdigit() for each in server.requests)
    assert len(server.requests) < 50


def test_a_secret_that_the_service_repeats_is_in_no_answer(answer_to, monkeypatch):
    monkeypatch.setenv("TOKEN", "t0k/en\u00e9")
    call = {"name": "log", "arguments": {"lines": ["t0k/en\u00e9"]}}
    echo = Response({"text": "Bearer t0k/en\u00e9", "tool_calls": [call]})
    for response in (echo, error(422, "t0k/en\u00e9"), stream("data: t0k/", "data: en\u00e9")):
        shown = repr(answer_to(response, body={"key": "${TOKEN}", "text": "{text}"}))
        assert "[hidden]" in shown
        assert "t0k" not in shown
    shown = answer_to(
        Response({"other": "t0k/en\u00e9"}), body={"key": "${TOKEN}", "text": "{text}"}, reply="x"
    )
    assert "t0k" not in shown.reason


def test_credentials_that_are_written_out_are_hidden_and_other_settings_are_not():
    settings = {
        "X-Api-Key": "k",
        "clientSecret": "k",
        "Authorization": "Bearer ${T}",
        "author": "a",
        "monkey": "m",
    }
    assert hidden(settings) == settings | {"X-Api-Key": "[hidden]", "clientSecret": "[hidden]"}
    assert hidden("https://me:pw@host/a?variant=b&code=k") == "https://host/a?variant=b&code=[hidden]"


@pytest.mark.parametrize(
    ("url", "options", "said"),
    [
        ("", {"headers": {"Authorization": "Bearer ${NOT_SET_HERE}"}}, "NOT_SET_HERE is not set"),
        ("", {"body": {"m": "{text}", "to": "{tier}"}}, r"\{tier\}, which has no value"),
        ("", {"body": {"m": "{{prompt}}"}}, "single braces"),
        ("", {"body": {"m": "text"}}, "never get the input"),
        ("", {"reply": "data..answer"}, "JMESPath"),
        ("", {"headers": {"A b": "c"}}, "cannot be sent"),
        ("", {"system_prompt": "Be kind."}, "never reach a service"),
        ("", {"start": {"uri": "x"}}, "Did you mean url"),
        ("", {"start": {"url": "http://127.0.0.1:1", "session": "id"}}, r"no \{session\}"),
        ("/{session}", {"start": {"url": "http://127.0.0.1:1"}}, 'session = "id"'),
        ("{name}", {}, "slot in its host|not a web address"),
    ],
)
def test_wrong_settings_are_named_before_anything_is_sent(ask, url, options, said):
    with ScriptedServer(Response) as server, pytest.raises(InputError, match=said):
        ask(service(server.url + url, **options), Exchange("Hi"))
    assert not server.requests


@pytest.mark.skipif(not shutil.which("openssl"), reason="It makes its certificate with openssl.")
def test_a_private_authority_is_trusted_through_the_usual_variable(ask, monkeypatch):
    making = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out ca.pem"
    )
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*making.split(), *names], check=True, capture_output=True)
    with running(support_bot(), ssl_keyfile="key.pem", ssl_certfile="ca.pem") as url:
        model = service(f"{url.replace('http', 'https')}/sessions", body={"customer": "{text}"}, reply="id")
        with pytest.raises(ModelError, match="SSL_CERT_FILE"):
            ask(model, Exchange("Ann"))
        monkeypatch.setenv("SSL_CERT_FILE", "ca.pem")
        assert len(ask(model, Exchange("Ann"))[0].text) == 32
