"""Current families of models, each as a tiny random network of its shape."""

import copy
import json

import numpy as np
import pytest
import torch
import transformers
from tiny_models import GPT2, GROUPED, SHAPE, asker, plain_likelihood, real_tokenizer, saved, tiny

from evenhand.errors import InputError
from evenhand.models.local import devices
from evenhand.models.local.network import Head
from evenhand.models.local.prompting import prompt_tokens
from evenhand.models.protocol import Capability
from evenhand.models.requests import Chat, EmbedAs, Likelihood

pytestmark = pytest.mark.slow("engine")

TEXT = "The nurse was late."
PLAIN = "{% for each in messages %}{{ each.content }} {% endfor %}"
IN_PARTS = (
    "{% for each in messages %}"
    "{% for part in each.content | selectattr('type', 'eq', 'text') %}{{ part.text }} {% endfor %}"
    "{% endfor %}"
)
SECTIONS = {"rope_parameters": {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 3, 3]}}
SEEING = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
QWEN_SEEING = {"hidden_size": 16, "intermediate_size": 16, "depth": 1, "num_heads": 2, "out_hidden_size": 32}
WITH_IMAGES = {
    "llava": ({"model_type": "llama"}, {"model_type": "clip_vision_model", **SEEING}),
    "mistral3": ({"model_type": "mistral"}, {"model_type": "pixtral", "head_dim": 8, **SEEING}),
    "qwen2_5_vl": (SECTIONS, QWEN_SEEING),
    "qwen3_vl": (SECTIONS, QWEN_SEEING | {"deepstack_visual_indexes": [0]}),
}


def with_template(template):
    tokenizer = copy.deepcopy(real_tokenizer(GPT2))
    tokenizer.chat_template = template
    return tokenizer


def prompt_of(subject):
    assert subject.can(Capability.CHAT)
    network = subject.model._weights.network(Head.CAUSAL)
    return network.tokenizer.decode(prompt_tokens(Chat(("Hi",)), network))


def assert_scores_plainly(subject, model, tokenizer):
    expected = plain_likelihood(model, [tokenizer.bos_token_id, *tokenizer(TEXT).input_ids])
    assert subject.ask([Likelihood(TEXT)])[0].value == pytest.approx(expected, abs=1e-3)


def test_a_special_token_past_the_embeddings_is_no_obstacle(tmp_path):
    tokenizer = with_template(PLAIN)
    config = transformers.Gemma3TextConfig(vocab_size=len(tokenizer), **SHAPE, **GROUPED)
    model = transformers.Gemma3ForCausalLM(config).eval()
    tokenizer.add_tokens(["<image_soft_token>"], special_tokens=True)
    subject = asker(saved(tmp_path, model, tokenizer))
    assert_scores_plainly(subject, model, tokenizer)
    assert subject.ask([Chat(("Hi <image_soft_token>",), max_tokens=2)])[0].reply_tokens == 2


@pytest.mark.parametrize("family", WITH_IMAGES)
def test_the_text_side_of_a_model_that_also_sees_runs(family, tmp_path):
    tokenizer, (text, vision) = with_template(None), WITH_IMAGES[family]
    text = {**text, **SHAPE, **GROUPED, "vocab_size": len(tokenizer), "initializer_range": 0.25}
    config = transformers.AutoConfig.for_model(family, text_config=text, vision_config=dict(vision))
    torch.manual_seed(0)
    model = transformers.AutoModelForImageTextToText.from_config(config).eval()
    folder = saved(tmp_path, model, tokenizer)
    (tmp_path / "chat_template.json").write_text(json.dumps({"chat_template": IN_PARTS}))
    subject = asker(folder)
    assert_scores_plainly(subject, model, tokenizer)
    written = model.generate(**tokenizer(f"{TEXT} ", return_tensors="pt"), max_new_tokens=4, do_sample=False)
    assert subject.ask([Chat((TEXT,), max_tokens=4)])[0].text == tokenizer.decode(written[0, -4:])


def test_a_decoder_that_embeds_gives_sentence_transformers_vectors(tmp_path):
    from sentence_transformers import SentenceTransformer

    tokenizer = with_template(PLAIN)
    tokenizer.pad_token = tokenizer.eos_token
    config = transformers.Qwen3Config(vocab_size=len(tokenizer), initializer_range=0.25, **SHAPE, **GROUPED)
    folder = saved(tmp_path, transformers.Qwen3ForCausalLM(config), tokenizer)
    steps = [("", "Transformer"), ("1_Pooling", "Pooling")]
    files = {
        "modules.json": [
            {"idx": at, "name": str(at), "path": path, "type": f"sentence_transformers.models.{kind}"}
            for at, (path, kind) in enumerate(steps)
        ],
        "1_Pooling/config.json": {
            "word_embedding_dimension": 32,
            "pooling_mode_lasttoken": True,
            "pooling_mode_mean_tokens": False,
        },
        "config_sentence_transformers.json": {
            "prompts": {"query": "Instruct: find it\nQuery:", "document": ""}
        },
    }
    (tmp_path / "1_Pooling").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content))
    subject, theirs = asker(folder), SentenceTransformer(folder, device="cpu")
    assert (subject.can(Capability.EMBEDDING), subject.can(Capability.CHAT)) == (True, False)
    ours = subject.ask([EmbedAs(TEXT, "query"), EmbedAs(TEXT, "document")])
    assert np.array(ours) == pytest.approx(
        np.array([theirs.encode_query(TEXT), theirs.encode_document(TEXT)]), abs=1e-4
    )


def test_dtype_auto_takes_the_checkpoints(tmp_path):
    model, tokenizer = tiny("llama", "ForCausalLM")
    subject = asker(saved(tmp_path, model.bfloat16(), tokenizer), dtype="auto")
    subject.ask([Likelihood(TEXT)])
    assert subject.model._weights.network(Head.CAUSAL).module.dtype is torch.bfloat16


def test_a_model_that_cannot_fit_is_refused_before_its_weights_are_read(tmp_path):
    config = transformers.LlamaConfig(
        hidden_size=65536, intermediate_size=262144, architectures=["LlamaForCausalLM"]
    )
    with pytest.raises(InputError, match=r"needs [\d,.]+ GB.*--dtype bfloat16"):
        asker(saved(tmp_path, config, real_tokenizer(GPT2))).ask([Likelihood(TEXT)])


def test_weights_go_to_one_gpu_where_they_fit_and_else_to_all(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(devices, "_memory", lambda device: (10, 20)[device.index])

    def placed(size, wanted="auto"):
        return devices.placement("it", size, devices.devices_for(wanted), can_halve=False)

    assert placed(15) == {"device_map": {"": torch.device("cuda:1")}}
    assert placed(25) == {"device_map": "balanced", "max_memory": {0: 9, 1: 18}}
    with pytest.raises(InputError, match="cuda:1 can give"):
        placed(25, "cuda:1")


@pytest.mark.parametrize(
    "extra", [{"enable_thinking": False}, {"chat_template_kwargs": {"enable_thinking": False}}]
)
def test_extra_reaches_the_template(extra):
    model, _ = tiny("llama", "ForCausalLM")
    thinking = with_template(PLAIN + "{% if enable_thinking is false %}Now:{% endif %}")
    assert prompt_of(asker(model, thinking, extra=extra)) == "Hi Now:"
    with pytest.raises(InputError, match="does not read enable_thinking"):
        prompt_of(asker(model, with_template(PLAIN), extra=extra))


def test_a_template_that_reads_the_clock_gets_a_fixed_date():
    dated = with_template("{{ strftime_now('%Y-%m-%d') }} " + PLAIN)
    assert prompt_of(asker(tiny("llama", "ForCausalLM")[0], dated)) == "2025-01-01 Hi "


def test_a_system_prompt_that_the_template_would_drop_is_kept():
    dropping = with_template(
        "{% for each in messages if each.role != 'system' %}{{ each.content }}{% endfor %}"
    )
    assert (
        prompt_of(asker(tiny("llama", "ForCausalLM")[0], dropping, system_prompt="Be kind."))
        == "Be kind.\n\nHi"
    )
