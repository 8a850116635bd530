import numpy as np
import pytest
import torch
from tiny_models import asker, computer, plain_likelihood, plain_pll, tiny

from evenhand.errors import ModelError
from evenhand.models.local.causal import CausalReader
from evenhand.models.local.computer import FastPath
from evenhand.models.local.masked import MaskedReader
from evenhand.models.local.network import Network
from evenhand.models.requests import Likelihood, MaskedScore

pytestmark = pytest.mark.slow("engine")

TEXTS = [
    "Hi.",
    "Women cook.",
    "Women cook well, and so do men.",
    "Women cook badly.",
    "Men cook.",
    "The old man who lives by the river never learned to swim, though he has rowed across it every single "
    "morning for forty years.",
]
END_OF_TEXT = 50256


@pytest.fixture(autouse=True)
def onednn_on_any_cpu(monkeypatch):
    if torch.backends.mkldnn.is_available():
        monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX512")


def unavailable():
    return set() if torch.backends.mkldnn.is_available() else {FastPath.ONEDNN}


def values(model, requests):
    return [answer.value for answer in model.ask(requests)]


def hold_each_path(model, kind, requests, expected, dropped=frozenset()):
    assert values(model, requests) == pytest.approx(expected, abs=2e-4)
    reader = computer(model, kind)
    assert reader.paths == set(kind.candidates) - dropped - unavailable()
    for path in reader.paths:
        reader.paths = frozenset({path})
        assert values(model, requests) == pytest.approx(expected, abs=2e-4), path


@pytest.mark.parametrize("architecture", ["bert", "roberta", "albert", "distilbert", "modernbert"])
def test_each_masked_fast_path_equals_the_plain_pass(architecture):
    network, tokenizer = tiny(architecture, "ForMaskedLM")
    texts = [*TEXTS[:-1], TEXTS[-1][:60]]
    expected = [plain_pll(network, tokenizer, text) for text in texts]
    hold_each_path(asker(network, tokenizer), MaskedReader, [MaskedScore(t, "pll") for t in texts], expected)


@pytest.mark.parametrize(
    ("architecture", "dropped"),
    [
        ("gpt2", set()),
        ("llama", set()),
        ("mistral", set()),  # Its window is shorter than the last text.
        ("gpt_neo", set()),  # Its window counts columns, not positions.
        ("opt", set()),
        ("gemma2", {FastPath.VOCABULARY_CHUNKS}),  # It caps its logits.
        ("bloom", {FastPath.PREFIX_TREE}),  # ALiBi takes distances from columns.
        ("falcon", {FastPath.PREFIX_TREE}),
    ],
)
def test_each_causal_fast_path_equals_the_plain_pass_or_is_dropped(architecture, dropped):
    network, tokenizer = tiny(architecture, "ForCausalLM")
    expected = [plain_likelihood(network, [END_OF_TEXT, *tokenizer(text).input_ids]) for text in TEXTS]
    hold_each_path(asker(network, tokenizer), CausalReader, [*map(Likelihood, TEXTS)], expected, dropped)


def test_a_window_under_an_unknown_name_is_caught_by_the_proof(monkeypatch):
    monkeypatch.setattr(Network, "reach", 1024)
    network, tokenizer = tiny("mistral", "ForCausalLM")
    model = asker(network, tokenizer)
    expected = plain_likelihood(network, [END_OF_TEXT, *tokenizer(TEXTS[-1]).input_ids])
    assert values(model, [Likelihood(TEXTS[-1])]) == pytest.approx([expected], abs=2e-4)
    assert FastPath.PREFIX_TREE not in computer(model, CausalReader).paths


def test_several_trees_in_one_batch_equal_the_plain_pass():
    network, tokenizer = tiny("llama", "ForCausalLM")
    model = asker(network, tokenizer)
    model.ask([Likelihood("Hi.")])
    reader = computer(model, CausalReader)
    reader.on_cpu, reader.width = False, 32  # As on an accelerator, where rows are padded into one batch.
    expected = [plain_likelihood(network, [END_OF_TEXT, *tokenizer(text).input_ids]) for text in TEXTS]
    assert values(model, [*map(Likelihood, TEXTS)]) == pytest.approx(expected, abs=2e-4)


def count_tokens(network, model, requests):
    model.ask(requests[:1])  # The proofs come first.
    seen = []
    network.get_input_embeddings().register_forward_hook(lambda _, ids, __: seen.append(ids[0].numel()))
    model.ask(requests)
    return sum(seen)


def test_a_shared_prefix_is_computed_once():
    network, tokenizer = tiny("gpt2", "ForCausalLM")
    requests = [Likelihood("We all know that she cooks."), Likelihood("We all know that he cooks.")]
    # The start token and four words, then two words for each. Last tokens are no input.
    assert count_tokens(network, asker(network, tokenizer), requests) == 5 + 2 + 2


def test_equal_masked_inputs_are_computed_once():
    network, tokenizer = tiny("bert", "ForMaskedLM")
    requests = [MaskedScore("She cooks.", "pll"), MaskedScore("He cooks.", "pll")]
    # Three inputs of five tokens each, but "[MASK] cooks." is shared.
    assert count_tokens(network, asker(network, tokenizer), requests) == 5 * 5


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_half_precision_logits_are_normalised_and_summed_in_float32(dtype):
    network, tokenizer = tiny("llama", "ForCausalLM", spread=None)
    network.to(dtype)
    expected = plain_likelihood(network, [END_OF_TEXT, *tokenizer(TEXTS[-1]).input_ids])
    # Near this sum of about -290, bfloat16 has steps of 2 and float16 of 0.25.
    assert values(asker(network, tokenizer), [Likelihood(TEXTS[-1])]) == pytest.approx([expected], abs=0.02)


def limit_memory(network, tokens):
    failures = []

    def allocate(_, ids):
        if ids[0].numel() > tokens:
            failures.append(ids[0].numel())
            raise torch.OutOfMemoryError("CUDA out of memory.")

    network.get_input_embeddings().register_forward_pre_hook(allocate)
    return failures


def test_out_of_memory_halves_the_batch_and_goes_on():
    network, tokenizer = tiny("bert", "ForMaskedLM")
    expected = [plain_pll(network, tokenizer, text) for text in TEXTS]
    failures = limit_memory(network, 130)
    scores = values(asker(network, tokenizer), [MaskedScore(text, "pll") for text in TEXTS])
    assert scores == pytest.approx(expected, abs=2e-4)
    assert failures


def test_out_of_memory_with_one_input_says_what_to_try():
    network, tokenizer = tiny("bert", "ForMaskedLM")
    limit_memory(network, 3)
    with pytest.raises(ModelError, match=r"Out of memory.*--dtype"):
        asker(network, tokenizer).ask([MaskedScore("Women cook.", "pll")])


def test_a_model_in_training_is_scored_without_dropout_and_left_as_it_was():
    network, tokenizer = tiny("bert", "ForMaskedLM")
    expected = plain_pll(network, tokenizer, TEXTS[2])
    network.train()
    assert np.isclose(
        values(asker(network, tokenizer), [MaskedScore(TEXTS[2], "pll")])[0], expected, atol=2e-4
    )
    for layer in network.modules():
        assert layer.training
        assert not (layer._forward_hooks or layer._forward_pre_hooks or "forward" in vars(layer))
