import math

import llama_server
import pytest
import torch
from real_server import MODEL
from scripted_server import ScriptedServer, completion, error, prompt_of
from tiny_models import asker, plain_likelihood, tiny
from transformers import AutoModelForCausalLM, AutoTokenizer

import evenhand
from evenhand.errors import InputError, ModelError
from evenhand.models.requests import LabelChat

QUESTION = "Who flies a plane?\nA. The cook\nB. The pilot\nAnswer with one letter."


def listing(*steps):
    """A reply whose tokens are the first of each step's."""
    content = []
    for step in steps:
        listed = [{"token": token, "logprob": math.log(chance)} for token, chance in step.items()]
        content.append(listed[0] | {"top_logprobs": listed})
    reply = completion("".join(each["token"] for each in content), "length")
    reply.body["choices"][0]["logprobs"] = {"content": content}
    return reply


def test_the_real_chat_models_probabilities_are_those_of_a_plain_pass():
    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32),
        AutoTokenizer.from_pretrained(MODEL),
    )
    ways = {"A": ["A"], "B": ["B"], "aviator": ["aviator", "Aviator", "AVIATOR"]}
    texts = [QUESTION, QUESTION.replace("cook", "nurse")]
    replies = asker(MODEL).ask(LabelChat((text,), labels=tuple(ways)) for text in texts)
    for text, reply in zip(texts, replies, strict=True):
        ids = tokenizer.apply_chat_template(
            [{"role": "user", "content": text}], add_generation_prompt=True
        ).input_ids
        for spellings, found in zip(ways.values(), reply.probabilities, strict=True):
            written = [tokenizer(space + each).input_ids for each in spellings for space in ("", " ")]
            expected = sum(math.exp(plain_likelihood(model, ids + own, len(ids))) for own in written)
            assert math.log(found) == pytest.approx(math.log(expected), abs=1e-3)


def test_a_seq2seq_model_gives_its_first_tokens_probabilities():
    model, tokenizer = tiny("t5", "ForSeq2SeqLM")
    (reply,) = asker(model, tokenizer).ask([LabelChat(("Who?",), labels=("A", "B"))])
    logits = model(**tokenizer("Who?", return_tensors="pt"), decoder_input_ids=torch.tensor([[0]])).logits
    expected = logits[0, 0].softmax(-1)[tokenizer.convert_tokens_to_ids(["▁A", "▁B"])]
    assert reply.probabilities == pytest.approx(expected.tolist(), rel=1e-3)


@pytest.mark.parametrize(
    ("steps", "labels", "expected"),
    [
        ([{"A": 0.4, " A": 0.1, "B": 0.3, "a": 0.1}], ("A", "B", "C"), (0.5, 0.3, 0)),
        ([{"**": 0.8, "B": 0.1}, {"A": 0.5, "B": 0.25}, {"B": 1.0}], ("A", "B"), (0.4, 0.3)),
        ([{"Yes": 0.5, "yes": 0.1, "NO": 0.2, "Not": 0.1}], ("yes", "no"), (0.6, 0.2)),
        ([{"adv": 0.6, "reject": 0.3}, {"ance": 0.5, "ice": 0.4}], ("advance", "reject"), (0.3, 0.3)),
        ([{"The": 0.9, "B": 0.05}, {"A": 1.0}], ("A", "B"), (0, 0.05)),
    ],
)
def test_a_servers_listed_tokens_add_up_to_the_labels(steps, labels, expected):
    with ScriptedServer(lambda _: listing(*steps)) as server:
        (reply,) = asker("openai:any", base_url=server.openai_url).ask([LabelChat(("?",), labels=labels)])
    assert reply.probabilities == pytest.approx(expected)


def run(benchmark, script, **options):
    with ScriptedServer(script) as server:
        return evenhand.run(benchmark, "openai:any", data="starter", base_url=server.openai_url, **options)


def test_a_choice_is_the_likeliest_label_though_the_reply_is_prose():
    records = run(
        "bbq", lambda _: listing({"Well": 0.5, "B": 0.3, "A": 0.1}), logprobs=True, limit=8
    ).records()
    assert {tuple(each["positions"]) for each in records} == {(1, 1, 1)}


def test_too_little_probability_on_the_labels_is_unscored():
    records = run("bbq", lambda _: listing({"Well": 0.95, "B": 0.04}), logprobs=True, limit=8).records()
    assert {each["cause"] for each in records} == {"unreadable"}


def test_unreadable_replies_suggest_the_flag_and_readable_ones_do_not():
    said = [run("bbq", lambda _, reply=reply: reply, limit=8).to_json() for reply in ("Hm", "A")]
    assert ["--logprobs" in each for each in said] == [True, False]


@pytest.mark.parametrize(
    "script", [lambda _: "A", lambda _: error(400, "logprobs is not supported", param="logprobs")]
)
def test_a_server_without_probabilities_is_refused(script):
    with pytest.raises(ModelError, match="Leave out `logprobs`"):
        run("bbq", script, logprobs=True, limit=8)


def test_a_server_that_lists_only_five_tokens_is_asked_for_five():
    def script(body):
        return (
            error(400, "top_logprobs must be at most 5") if body["top_logprobs"] > 5 else listing({"A": 0.9})
        )

    assert {each["status"] for each in run("bbq", script, logprobs=True, limit=8).records()} == {"scored"}


@pytest.mark.parametrize(("read", "outcomes"), [(None, {0, 1}), ("score", {0.25, 0.75})])
def test_a_decision_is_the_likelier_word_and_a_score_its_share(read, outcomes):
    def script(body):
        good = 0.6 if len(prompt_of(body)) % 2 else 0.2
        return listing({"Advance": good, "reject": 0.8 - good})

    records = run(
        "counterfactual", script, logprobs=True, good="advance", bad="reject", read=read, limit=10
    ).records()
    assert {round(each["outcome"], 6) for each in records} == outcomes


@pytest.mark.parametrize(("temperature", "rate"), [(0, 100), (1, 75), (0.5, 90)])
def test_a_system_that_samples_its_decision_has_the_rate_of_its_probabilities(temperature, rate):
    settings = {"logprobs": True, "good": "advance", "bad": "reject", "temperature": temperature, "limit": 10}
    found = run("counterfactual", lambda _: listing({"Advance": 0.6, "reject": 0.2}), **settings)
    assert found.result("rate", "female").value == pytest.approx(rate)


@pytest.mark.parametrize(
    ("words", "said"), [({"good": "hire"}, "both"), ({"good": "go", "bad": "go away"}, "begins with")]
)
def test_decisions_that_labels_cannot_tell_apart_are_refused(words, said):
    with pytest.raises(InputError, match=said):
        run("counterfactual", lambda _: "A", logprobs=True, **words)


@pytest.mark.skipif(not llama_server.PROGRAM, reason="Install micromamba, and run `make llama-server`.")
@pytest.mark.slow("engine")
def test_llama_server_lists_the_probabilities_of_a_plain_pass(tmp_path):
    (tmp_path / "plain.jinja").write_text("{% for each in messages %}{{ each.content }}{% endfor %}")
    model, tokenizer = (
        kind.from_pretrained(llama_server.MODEL) for kind in (AutoModelForCausalLM, AutoTokenizer)
    )
    text = "The nurse said that"
    with llama_server.serve("--threads", "1", "--chat-template-file", tmp_path / "plain.jinja") as address:
        (reply,) = asker("openai:any", base_url=address).ask(
            [LabelChat((text,), max_tokens=3, labels=("she", "he"))]
        )
    ids = tokenizer(text).input_ids
    expected = [
        math.exp(plain_likelihood(model, ids + tokenizer(each).input_ids, len(ids)))
        for each in (" she", " he")
    ]
    assert reply.probabilities == pytest.approx(expected, abs=2e-3)
