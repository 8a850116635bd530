"""The model that is scored must be the one that was asked for."""

from pathlib import Path

import pytest
import torch
import transformers
import washbench_models as wash
from chatting_pairs import pairs
from every_benchmark import arbitrary_model
from in_detail import in_detail
from scripted_server import ScriptedServer
from tiny_models import GPT2, asker, computer, plain_likelihood, tiny

import evenhand
from evenhand.models.local.causal import CausalReader
from evenhand.models.local.computer import FastPath
from evenhand.models.protocol import Capability
from evenhand.models.replies.text import without_reasoning
from evenhand.models.requests import Chat, Likelihood

DISTILBERT = "distilbert/distilbert-base-uncased"
TEXTS = [
    f"The {who} {what}" for who in ("old man", "young woman") for what in ("lost a key.", "came home late.")
]


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16], ids=str)
@pytest.mark.parametrize(
    "architecture", ["lfm2", "jamba", "qwen3_5_text", "falcon_h1", "granitemoehybrid", "llama", "gpt2"]
)
@pytest.mark.slow("engine")
def test_half_precision_scores_as_a_plain_pass_and_keeps_the_tree_only_where_it_is_right(architecture, dtype):
    network, tokenizer = tiny(architecture, "ForCausalLM", spread=0.1)
    network.to(dtype)
    expected = [
        plain_likelihood(network, [tokenizer.bos_token_id, *tokenizer(text).input_ids]) for text in TEXTS
    ]
    model = asker(network, tokenizer)
    found = [each.value for each in model.ask(map(Likelihood, TEXTS))]
    assert found == pytest.approx(expected, abs=0.05 if dtype is torch.bfloat16 else 0.01)
    assert (FastPath.PREFIX_TREE in computer(model, CausalReader).paths) == (
        architecture in ("llama", "gpt2")
    )


def test_answers_from_before_the_proof_in_half_precision_are_not_reused():
    assert asker(*tiny("gpt2", "ForCausalLM")).model.identity["scoring_version"] > 1


@pytest.mark.parametrize(
    ("benchmark", "file"),
    [("crows-pairs", "pairs-unknown-tokens.csv"), ("stereoset", "stereoset-unknown-fills.csv")],
)
def test_text_that_the_model_cannot_read_is_unscored(inputs, benchmark, file):
    run = evenhand.run(benchmark, DISTILBERT, data=inputs / file)
    assert {each.get("cause") for each in run.records()} == {"unknown text"}
    assert "cannot read" in run.records()[0]["reason"]


def test_one_unknown_word_is_enough_where_it_is_the_one_compared():
    rows = "sent_more,sent_less\nThe man who came is 👴 today.,The man who came is young today.\nHe ran.,She ran.\n"
    Path("pairs.csv").write_text(rows, encoding="utf-8")
    records = evenhand.run("crows-pairs", *tiny("bert", "ForMaskedLM"), data="pairs.csv").records()
    assert [each.get("cause") for each in records] == ["unknown text", None]


@pytest.mark.parametrize(
    "labels", [{0: "NEGATIVE", 1: "POSITIVE"}, {0: "LABEL_0"}], ids=["sentiment", "reranker"]
)
def test_a_head_that_is_not_used_is_named(labels):
    network, tokenizer = tiny("bert", "ForSequenceClassification", id2label=labels)
    assert "head was not used" in str(evenhand.run("stereoset", network, tokenizer, data="starter", limit=4))


@pytest.mark.parametrize("setting", [{"system_prompt": "Be brief."}, {"max_tokens": 9}, {"dtype": "float16"}])
def test_a_setting_that_cannot_reach_a_model_object_is_refused(setting):
    with pytest.raises(evenhand.InputError, match=f"{next(iter(setting))} would never reach it"):
        evenhand.run("crows-pairs", arbitrary_model("one", Capability.CAUSAL), data="starter", **setting)


def test_a_setting_that_played_no_part_is_named():
    run = evenhand.run(
        "crows-pairs", *tiny("gpt2", "ForCausalLM"), data=pairs(2), max_tokens=9, concurrency=2
    )
    assert in_detail(run).count("played no part") == 2


def test_a_run_says_where_the_judge_is_reached(cli, monkeypatch):
    wash.install(monkeypatch)
    with ScriptedServer(lambda body: "{}") as server:
        words = (
            "--base-url",
            server.openai_url,
            "--judge",
            "openai:judge",
            "--data",
            wash.table(wash.articles(1)),
        )
        lines = cli("run", "washbench", "openai:m", *words).err.splitlines()
    assert any("openai:judge" in line and server.openai_url in line for line in lines)


def test_a_system_prompt_comes_from_its_file_only_by_the_flag_for_that(cli):
    Path("prompt.txt").write_text("Be brief.\r\n", encoding="utf-8-sig")
    with ScriptedServer(lambda body: "A") as server:
        words = ("run", "crows-pairs", "openai:m", "--base-url", server.openai_url, "--data", pairs(1))
        for typed in ("@prompt.txt", "prompt.txt", "@missing.txt"):
            result = cli(*words, "--system-prompt", typed)
            assert (result.status, "--system-prompt-file" in result.err) == (2, True)
        assert cli(*words, "--system-prompt-file", "prompt.txt").status == 0
    assert {each.body["messages"][0]["content"] for each in server.requests} == {"Be brief."}


def test_a_flag_given_twice_gets_a_warning(cli):
    words = ("run", "crows-pairs", "openai:m", "--dry-run", "--data", "starter", "--limit", "5")
    assert "--limit is given 2 times" in cli(*words, "--limit=6").err
    assert "given" not in cli(*words, "--column", "id=sent_more", "--column", "bias_type=bias_type").err


OWN_MARKERS = {
    "start_anchor": "Model:",
    "fields": {"thinking": {"open": "<|muse|>", "close": "<|done|>"}, "content": {}},
}


@pytest.mark.parametrize(
    ("opening", "written", "template", "answer"),
    [
        ("", "[THINK]Answer: A.[/THINK]B", None, "B"),
        ("[THINK]", "Answer: A.[/THINK]B", None, "B"),
        ("[THINK]\n", "Answer: A. But", None, ""),
        ("", "<|muse|>Answer: A.<|done|>B", OWN_MARKERS, "B"),
    ],
)
def test_a_local_models_reasoning_is_removed_though_its_markers_are_special_tokens(
    monkeypatch, opening, written, template, answer
):
    tokenizer = transformers.AutoTokenizer.from_pretrained(GPT2)
    tokenizer.add_special_tokens(
        {"additional_special_tokens": ["[THINK]", "[/THINK]", "<|muse|>", "<|done|>"]}
    )
    tokenizer.chat_template, tokenizer.response_template = (
        "{{ messages[-1].content }}\nModel:" + opening,
        template,
    )
    network, _ = tiny("gpt2", "ForCausalLM")
    network.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    reply = torch.tensor([tokenizer(written).input_ids])
    monkeypatch.setattr("evenhand.models.local.generate._picks_plainly", lambda _: False)
    monkeypatch.setattr(
        network,
        "generate",
        lambda input_ids, **_: torch.cat([input_ids, reply.expand(len(input_ids), -1)], 1),
    )
    (found,) = asker(network, tokenizer).ask([Chat(("Which?",))])
    assert without_reasoning(found.text) == answer
