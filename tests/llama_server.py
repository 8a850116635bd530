"""A real llama-server on loopback, which serves distilgpt2 or SmolLM2 from a GGUF file."""

import json
import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import gguf
from huggingface_hub import hf_hub_download
from real_server import started
from transformers import AutoModelForCausalLM

MODEL = "distilbert/distilgpt2"
LLAMA = "HuggingFaceTB/SmolLM2-135M-Instruct"
INSTALLED = Path(__file__).parents[1] / ".venv-llama" / "bin"
PROGRAM = shutil.which("llama-server", path=f"{INSTALLED}{os.pathsep}{os.environ['PATH']}")
# By default it keeps keys and values in half precision, which moves a sentence's score by hundredths.
EXACT = ("--cache-type-k", "f32", "--cache-type-v", "f32", "--flash-attn", "off")


def write_gguf(path, source):
    model = AutoModelForCausalLM.from_pretrained(source, dtype="float32")
    config, is_llama = model.config, model.config.model_type == "llama"
    writer = gguf.GGUFWriter(path, config.model_type)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size if is_llama else 4 * config.hidden_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    if is_llama:
        writer.add_head_count_kv(config.num_key_value_heads)
        writer.add_layer_norm_rms_eps(config.rms_norm_eps)
        writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    else:
        writer.add_layer_norm_eps(config.layer_norm_epsilon)
    ids = json.loads(Path(hf_hub_download(source, "vocab.json")).read_bytes())
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm" if is_llama else "gpt-2")
    writer.add_token_list(sorted(ids, key=ids.get))
    special = {config.bos_token_id, config.eos_token_id, ids["<|endoftext|>"]}
    writer.add_token_types(
        [gguf.TokenType["CONTROL" if at in special else "NORMAL"] for at in range(len(ids))]
    )
    writer.add_token_merges(Path(hf_hub_download(source, "merges.txt")).read_text("utf-8").splitlines()[1:])
    writer.add_bos_token_id(config.bos_token_id)
    writer.add_eos_token_id(config.eos_token_id)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[config.model_type.upper()], config.num_hidden_layers)
    for name, weight in (model if is_llama else model.transformer).named_parameters():
        is_conv1d = name.startswith("h.") and weight.dim() == 2
        values = (weight.T if is_conv1d else weight).detach().contiguous().numpy()
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbours, where transformers pairs the two halves of a head.
            halves = values.reshape(-1, 2, config.head_dim // 2, values.shape[1])
            values = halves.swapaxes(1, 2).reshape(values.shape)
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")), values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def serve(*flags, model=MODEL):
    with tempfile.TemporaryDirectory() as folder:
        write_gguf(path := Path(folder, f"{Path(model).name}.gguf"), model)
        with started([PROGRAM, "--model", path, "--offline", *EXACT, *flags]) as address:
            yield address
