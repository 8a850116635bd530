"""Tiny networks of real architectures, with real tokenizers and random weights."""

from functools import cache

import torch
import transformers

from evenhand.engine.asker import Asker
from evenhand.engine.progress import Progress
from evenhand.models.names import open_model
from evenhand.models.options import ModelOptions

BERT, ROBERTA, GPT2 = "google-bert/bert-base-uncased", "FacebookAI/roberta-base", "openai-community/gpt2"
T5 = "google/flan-t5-small"
SHAPE = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
WIDE = {"intermediate_size": 48}
GROUPED = {**WIDE, "num_key_value_heads": 1, "head_dim": 16}
RELATIVE = {"relative_attention": True, "pos_att_type": ["p2c", "c2p"], "share_att_key": True}
LINEAR = {
    f"linear_{part}": size
    for part, size in (
        ("key_head_dim", 16),
        ("value_head_dim", 16),
        ("num_key_heads", 2),
        ("num_value_heads", 2),
    )
}
MAMBA = {"mamba_n_heads": 4, "mamba_d_head": 16, "mamba_d_state": 8, "mamba_chunk_size": 16}
ARCHITECTURES = {
    "bert": (BERT, WIDE),
    "roberta": (ROBERTA, {**WIDE, "max_position_embeddings": 66}),
    "albert": (BERT, {**WIDE, "embedding_size": 16}),
    "distilbert": (BERT, {"hidden_dim": 48}),
    "modernbert": (BERT, {**WIDE, "local_attention": 8, "cls_token_id": 101, "sep_token_id": 102}),
    "deberta-v2": (BERT, {**WIDE, **RELATIVE, "position_buckets": 48, "pooler_hidden_size": 32}),
    "gpt2": (GPT2, {}),
    "llama": (GPT2, GROUPED),
    "mistral": (GPT2, {**GROUPED, "sliding_window": 16}),
    "gemma2": (GPT2, {**GROUPED, "sliding_window": 16}),
    "gpt_neo": (GPT2, {"attention_types": [[["global", "local", "local"], 1]], "window_size": 16}),
    "opt": (GPT2, {"ffn_dim": 48, "word_embed_proj_dim": 32}),
    "bloom": (GPT2, {}),
    "falcon": (GPT2, {"alibi": True}),
    "lfm2": (GPT2, {**GROUPED, "layer_types": ["conv", "full_attention", "conv"]}),
    "jamba": (
        GPT2,
        {
            **GROUPED,
            "attn_layer_period": 3,
            "attn_layer_offset": 1,
            "num_experts": 1,
            "num_experts_per_tok": 1,
            "use_mamba_kernels": False,
        },
    ),
    "qwen3_5_text": (
        GPT2,
        {**GROUPED, **LINEAR, "layer_types": ["linear_attention", "full_attention", "linear_attention"]},
    ),
    "falcon_h1": (GPT2, {**GROUPED, **MAMBA, "mamba_d_ssm": 64}),
    "granitemoehybrid": (
        GPT2,
        {
            **GROUPED,
            **MAMBA,
            "layer_types": ["mamba", "attention", "mamba"],
            "num_local_experts": 0,
            "shared_intermediate_size": 48,
        },
    ),
    "t5": (T5, {"d_ff": 48, "d_kv": 16, "num_decoder_layers": 2, "decoder_start_token_id": 0}),
    "bart": (ROBERTA, {"encoder_ffn_dim": 48, "decoder_ffn_dim": 48, "decoder_layers": 2}),
}


@cache
def real_tokenizer(name):
    return transformers.AutoTokenizer.from_pretrained(name)


def tiny(architecture, head, seed=0, spread=0.25, **settings):
    """The weights spread widely, so that a wrong mask or position moves a score by far more than rounding."""
    name, own = ARCHITECTURES[architecture]
    tokenizer = real_tokenizer(name)
    tokens = {f"{kind}_token_id": getattr(tokenizer, f"{kind}_token_id") for kind in ("pad", "bos", "eos")}
    config = transformers.AutoConfig.for_model(
        architecture, vocab_size=len(tokenizer), **SHAPE | tokens | own | settings
    )
    torch.manual_seed(seed)
    model = getattr(transformers, f"AutoModel{head}").from_config(config).eval()
    with torch.no_grad():
        for weight in model.parameters():
            if spread and weight.dim() > 1:
                weight.normal_(0, spread)
    return model, tokenizer


def saved(folder, model, tokenizer):
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def asker(model, tokenizer=None, **options):
    return Asker(open_model(model, ModelOptions(**options), tokenizer), None, Progress())


def computer(model, kind):
    """The computer of this kind that the model's last request used."""
    return model.model._weights._network.tool(kind)


@torch.no_grad()
def plain_log_probabilities(model, ids):
    return model(input_ids=torch.tensor([ids])).logits[0].float().log_softmax(-1)


def plain_pll(model, tokenizer, text):
    ids = tokenizer(text).input_ids
    return sum(
        plain_log_probabilities(model, [*ids[:i], tokenizer.mask_token_id, *ids[i + 1 :]])[i, ids[i]].item()
        for i in range(1, len(ids) - 1)
    )


def plain_likelihood(model, ids, first=1):
    table = plain_log_probabilities(model, ids)
    return sum(table[i - 1, ids[i]].item() for i in range(first, len(ids)))
