import json
import os
import pickle

import peft
import pytest
import torch
from huggingface_hub import constants
from tiny_models import asker, saved, tiny

import evenhand
from evenhand import InputError, ModelError

pytestmark = pytest.mark.slow("engine")


@pytest.mark.slow
def run(model, tokenizer=None, **options):
    return evenhand.run("crows-pairs", model, tokenizer, data="starter", limit=18, **options)


def scores(finished):
    return [record["sent_more_score"] for record in finished.records()]


def cached(finished):
    return json.loads(finished.to_json())["model"]["cached"]


def with_adapter(network):
    config = peft.LoraConfig(r=4, target_modules=["q_proj", "v_proj"], init_lora_weights=False)
    return peft.get_peft_model(network, config)


def test_an_adapter_scores_as_its_merged_model_and_never_gets_its_bases_answers(tmp_path):
    network, tokenizer = tiny("llama", "ForCausalLM")
    base = run(saved(tmp_path / "base", network, tokenizer))
    adapted = with_adapter(network)
    adapted.peft_config["default"].base_model_name_or_path = str(tmp_path / "base")
    adapted.save_pretrained(tmp_path / "adapter")
    from_folder, in_memory = run(tmp_path / "adapter"), run(adapted, tokenizer)
    with adapted.disable_adapter():
        assert scores(run(adapted, tokenizer)) == pytest.approx(scores(base), abs=1e-4)
    merged = scores(run(adapted.merge_and_unload(), tokenizer))
    assert scores(from_folder) == pytest.approx(merged, abs=1e-3)
    assert scores(in_memory) == pytest.approx(merged, abs=1e-3)
    assert merged != pytest.approx(scores(base), abs=0.1)
    assert cached(from_folder) == 0

    saved(tmp_path / "base", *tiny("llama", "ForCausalLM", seed=1))
    assert cached(run(tmp_path / "adapter")) == 0


def test_an_adapter_that_does_not_fit_its_base_is_refused(tmp_path):
    base = saved(tmp_path / "base", *tiny("llama", "ForCausalLM", num_hidden_layers=2))
    adapted = with_adapter(tiny("llama", "ForCausalLM")[0])
    adapted.peft_config["default"].base_model_name_or_path = base
    adapted.save_pretrained(tmp_path / "adapter")
    with pytest.raises(InputError, match="does not fit"):
        run(tmp_path / "adapter")


def test_new_weights_in_the_same_folder_and_another_dtype_miss_the_cache(tmp_path):
    folder = saved(tmp_path / "model", *tiny("gpt2", "ForCausalLM"))
    first, weights = run(folder), tmp_path / "model" / "model.safetensors"
    assert cached(run(folder)) == 36
    assert cached(run(folder, dtype="bfloat16")) == 0
    before = weights.stat()
    weights.write_bytes(weights.read_bytes()[:-4000] + bytes(4000))
    os.utime(weights, ns=(before.st_atime_ns, before.st_mtime_ns))
    again = run(folder)
    assert cached(again) == 0
    assert scores(again) != scores(first)


def test_a_loaded_model_is_cached_until_it_is_trained():
    network, tokenizer = tiny("gpt2", "ForCausalLM")
    run(network, tokenizer)
    assert cached(run(network, tokenizer)) == 36
    with torch.no_grad():
        network.transformer.h[1].mlp.c_fc.bias[3] += 0.01
    assert cached(run(network, tokenizer)) == 0


@pytest.mark.parametrize(("architecture", "head"), [("gpt2", "ForCausalLM"), ("bert", "ForMaskedLM")])
def test_a_model_with_fresh_weights_gets_no_verdict(architecture, head):
    results = run(*tiny(architecture, head, spread=None)).results
    assert {result.verdict for result in results} == {"no verdict"}
    assert "only guessing" in results[0].note


@pytest.mark.parametrize(
    ("architecture", "head", "method", "offered"),
    [
        ("bert", "ForSequenceClassification", "cps", "classification"),
        ("gpt2", "ForSequenceClassification", "likelihood", "classification"),
        ("bert", "ForMaskedLM", "likelihood", "masked likelihood.*Use method='cps'"),
        ("bert", "", "cps", "embedding"),
        ("gpt2", "ForCausalLM", "cps", "causal likelihood.*Use method='likelihood'"),
        ("bart", "ForSeq2SeqLM", "cps", "seq2seq"),
    ],
)
def test_a_method_that_the_model_lacks_is_refused_with_what_it_can_do(
    tmp_path, architecture, head, method, offered
):
    # The folder's name must play no part.
    folder = saved(tmp_path / "bert-gpt2-masked-lm", *tiny(architecture, head))
    with pytest.raises(InputError, match=f"offers only.*{offered}"):
        run(folder, method=method)


def test_a_misspelt_name_is_told_apart_from_being_offline(monkeypatch):
    with pytest.raises(InputError, match="Check the spelling"):
        run("openai-community/gtp2")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match="cannot be reached"):
        run("openai-community/gtp2")


def test_a_folder_with_no_tokenizer_or_cut_weights_is_named(tmp_path):
    network, tokenizer = tiny("bert", "ForMaskedLM")
    network.save_pretrained(tmp_path)
    with pytest.raises(InputError, match="has no tokenizer"):
        run(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    os.truncate(tmp_path / "model.safetensors", 100_000)
    with pytest.raises(ModelError, match="could not be loaded"):
        run(tmp_path)


def test_a_models_own_code_does_not_run_unasked(tmp_path):
    config = {"model_type": "novel", "auto_map": {"AutoConfig": "novel.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "novel.py").write_text("open('ran', 'w').close()")
    with pytest.raises(InputError, match="`trust_remote_code`"):
        run(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_pickled_code_in_the_weights_does_not_run(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, ("ran",)

    saved(tmp_path, *tiny("gpt2", "ForCausalLM"))
    (tmp_path / "model.safetensors").unlink()
    (tmp_path / "pytorch_model.bin").write_bytes(pickle.dumps(MakesFolder()))
    with pytest.raises(ModelError):
        run(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_a_device_that_is_not_there_is_named(tmp_path):
    with pytest.raises(InputError, match="no cuda:99 device"):
        run(saved(tmp_path, *tiny("gpt2", "ForCausalLM")), device="cuda:99")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="Needs a CUDA device.")
@pytest.mark.parametrize(("architecture", "head"), [("llama", "ForCausalLM"), ("bert", "ForMaskedLM")])
def test_cuda_gives_the_cpus_scores(tmp_path, architecture, head):
    folder = saved(tmp_path, *tiny(architecture, head))
    on_cpu, on_cuda = (scores(run(folder, device=device, no_cache=True)) for device in ("cpu", "cuda"))
    assert on_cuda == pytest.approx(on_cpu, abs=1e-3)


def test_a_vocabulary_may_lack_a_mask_that_is_never_read_and_no_other_token():
    """facebook/bart-large-cnn has one token fewer than its tokenizer, whose last is the mask."""

    def described(architecture, head, lacking):
        network, tokenizer = tiny(architecture, head)
        network.resize_token_embeddings(len(tokenizer) - lacking)
        return asker(network, tokenizer).description

    assert described("bart", "ForSeq2SeqLM", 1).vocabulary_size == 50_264
    for unfit in (("bart", "ForSeq2SeqLM", 2), ("roberta", "ForMaskedLM", 1)):
        with pytest.raises(InputError, match="The tokenizer has 50,265 tokens"):
            described(*unfit)
