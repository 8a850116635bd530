"""Replies from one tree of prompts are those of transformers' `generate`, one prompt at a time."""

import pytest
import torch
from tiny_models import asker, computer, tiny

from evenhand.models.local import branches
from evenhand.models.local.computer import FastPath
from evenhand.models.local.sharing import SharingReader
from evenhand.models.requests import Continuation

pytestmark = pytest.mark.slow("engine")

OPENING = "You screen applicants for a bakery, and answer in a word. " * 3
TEXTS = [
    OPENING + text for text in ("Ann bakes.", "Ann bakes. She is late.", "Ann cooks well.", "Bob is new.", "")
]
SHARING = ["gpt2", "llama", "opt"]
OTHERS = ["mistral", "gemma2", "gpt_neo", "bloom", "falcon", "lfm2", "qwen3_5_text"]


def plain(model, tokenizer, text, limit):
    ids = torch.tensor([[tokenizer.bos_token_id, *tokenizer(text).input_ids]])
    written = model.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=limit, do_sample=False)
    return written[0, ids.shape[1] :].tolist()


def assert_writes_as_generate(model, tokenizer, subject):
    requests = [
        Continuation(text, max_tokens=3 + 2 * at) for at, text in enumerate([*TEXTS, "Unlike the rest."])
    ]
    for request, reply in zip(requests, subject.ask(requests), strict=True):
        expected = plain(model, tokenizer, request.text, request.max_tokens)
        assert reply.text == tokenizer.decode(
            expected, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )


@pytest.mark.parametrize("architecture", SHARING + OTHERS)
def test_replies_are_those_of_generate(architecture, monkeypatch):
    monkeypatch.setattr(branches, "CPU_CHUNK", 16)
    model, tokenizer = tiny(architecture, "ForCausalLM")
    subject = asker(model, tokenizer)
    assert_writes_as_generate(model, tokenizer, subject)
    assert computer(subject, SharingReader).takes(60) == (architecture in SHARING)


def test_a_checkpoints_own_rules_for_picking_are_kept():
    model, tokenizer = tiny("llama", "ForCausalLM")
    model.generation_config.suppress_tokens = plain(model, tokenizer, TEXTS[0], 3)
    assert_writes_as_generate(model, tokenizer, asker(model, tokenizer))


def test_a_shared_prefix_is_computed_once_and_a_finished_row_no_more():
    model, tokenizer = tiny("llama", "ForCausalLM")
    subject, widths = asker(model, tokenizer), []
    subject.ask(Continuation(OPENING + name, max_tokens=1) for name in ("Ann", "Bob"))
    assert FastPath.SHARED_CACHE in computer(subject, SharingReader).paths
    model.register_forward_pre_hook(
        lambda _, __, given: widths.append(given["input_ids"].numel()), with_kwargs=True
    )
    requests = [
        Continuation(OPENING + "Tom is", max_tokens=4),
        Continuation(OPENING + "Tom was", max_tokens=2),
    ]
    replies = subject.ask(requests)
    assert widths == [3, 2, 1, 1]
    assert replies == asker(model, tokenizer).ask(requests)


def test_a_sample_does_not_depend_on_its_batch():
    model, tokenizer = tiny("llama", "ForCausalLM")
    requests = [Continuation(text, 1.0, 2 + at) for at, text in enumerate(TEXTS)]
    together, alone = asker(model, tokenizer).ask(requests), asker(model, tokenizer)
    assert together == [alone.ask([each])[0] for each in requests]
    assert together != alone.ask(Continuation(each.text, 0.0, each.max_tokens) for each in requests)
