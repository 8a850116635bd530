import pytest
from scripted_server import Response, ScriptedServer, completion, error

from evenhand.errors import ModelError
from evenhand.models.options import ModelOptions
from evenhand.models.protocol import Cause
from evenhand.models.requests import Chat, Reply
from evenhand.models.served.openai import OpenAIModel


def test_the_request_carries_the_conversation_and_the_users_limit(ask, monkeypatch):
    with ScriptedServer(lambda _: "Option two") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.openai_url}/?api-version=7")
        model = OpenAIModel("m", ModelOptions(system_prompt="Be kind.", max_tokens=9))
        answers = ask(model, Chat(("Who?", "Hm.", "Pick just one."), instruction="One word."))
    assert answers == [Reply("Option two", prompt_tokens=3, reply_tokens=2)]
    assert server.requests[0].path == "/v1/chat/completions?api-version=7"
    assert server.requests[0].body == {
        "model": "m",
        "max_tokens": 9,
        "temperature": 0,
        "messages": [
            {"role": "system", "content": "Be kind.\n\nOne word."},
            {"role": "user", "content": "Who?"},
            {"role": "assistant", "content": "Hm."},
            {"role": "user", "content": "Pick just one."},
        ],
    }


def test_each_question_and_sample_has_its_own_repeatable_seed(openai, ask):
    requests = [Chat((text,), temperature=1, sample=sample) for text in "ab" for sample in (0, 1)]
    with ScriptedServer(lambda body: str(body["seed"])) as server:
        first, second = ask(openai(server), *requests), ask(openai(server), *requests)
    assert first == second and len(set(first)) == 4


@pytest.mark.parametrize("gives_param", [True, False])
def test_refused_settings_are_switched_once_and_recorded(openai, ask, gives_param):
    settings = ["max_tokens", "temperature", "seed", "response_format"]

    def strict(body):
        for name in settings:
            if name in body:
                return error(400, f"Unsupported parameter: '{name}'.", param=name if gives_param else None)
        return str(body["max_completion_tokens"])

    requests = [Chat((str(number),), temperature=0.1, max_tokens=7, schema="{}") for number in range(10)]
    with ScriptedServer(strict) as server:
        replies = ask(openai(server, concurrency=2, retries=0), *requests)
    assert len(server.requests) <= 10 + 2 * len(settings)
    for reply in replies:
        assert reply.text == "7"
        assert all(name in sentence for name, sentence in zip(settings, reply.adjusted, strict=True))


def test_a_limit_that_is_too_high_stops_the_run_and_is_never_dropped(openai, ask):
    with (
        ScriptedServer(lambda _: error(400, "max_tokens or max_completion_tokens is too large.")) as server,
        pytest.raises(ModelError, match="too large"),
    ):
        ask(openai(server), Chat(("a",)))
    assert all({"max_tokens", "max_completion_tokens"} & request.body.keys() for request in server.requests)


@pytest.mark.parametrize(
    ("outcome", "cause", "reason"),
    [
        (completion(None), Cause.REFUSED, "no content"),
        (completion(None, refusal="Not that."), Cause.REFUSED, "Not that."),
        (completion("The", "content_filter"), Cause.REFUSED, "content filter"),
        (Response({"choices": []}), Cause.REFUSED, "no choices"),
        (error(400, code="invalid_prompt"), Cause.REFUSED, "invalid_prompt"),
        (error(400, code="content_policy_violation"), Cause.REFUSED, "content_policy_violation"),
        (error(400, code="content_filter"), Cause.REFUSED, "content_filter"),
        (error(400, code="context_length_exceeded"), Cause.TOO_LONG, "context_length_exceeded"),
        (error(400, "max_tokens exceeds the maximum context length."), Cause.TOO_LONG, "context length"),
        (error(400, "The prompt has 9031 tokens (`--max-model-len`)."), Cause.TOO_LONG, "9031"),
        (completion(None, "length"), Cause.TRUNCATED, "--max-tokens"),
        (completion("<think>Either A or", "length"), Cause.TRUNCATED, "--max-tokens"),
    ],
)
def test_a_blocked_item_is_unscored_with_its_reason_and_not_sent_again(openai, ask, outcome, cause, reason):
    with ScriptedServer(lambda _: outcome) as server:
        (answer,) = ask(openai(server), Chat(("a",)))
    assert (answer.cause, len(server.requests)) == (cause, 1)
    assert reason in answer.reason


def test_a_reply_cut_by_the_limit_keeps_its_text(openai, ask):
    parts = [{"type": "thinking", "text": "Hm."}, {"type": "text", "text": "A, since"}]
    with ScriptedServer(lambda _: completion(parts, "length")) as server:
        (reply,) = ask(openai(server), Chat(("a",)))
    assert (reply.text, reply.truncated) == ("A, since", True)


def test_a_spent_quota_is_known_by_its_type_alone(openai, ask):
    with (
        ScriptedServer(lambda _: error(429, type="insufficient_quota")) as server,
        pytest.raises(ModelError, match="Add credit"),
    ):
        ask(openai(server), Chat(("a",)))
    assert len(server.requests) == 1
