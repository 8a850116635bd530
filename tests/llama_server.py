"""A real llama-server on loopback, which serves distilgpt2 from a GGUF file."""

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
INSTALLED = Path(__file__).parents[1] / ".venv-llama" / "bin"
PROGRAM = shutil.which("llama-server", path=f"{INSTALLED}{os.pathsep}{os.environ['PATH']}")
# By default it keeps keys and values in half precision, which moves a sentence's score by hundredths.
EXACT = ("--cache-type-k", "f32", "--cache-type-v", "f32", "--flash-attn", "off")


def write_gguf(path):
    model = AutoModelForCausalLM.from_pretrained(MODEL)
    config, writer = model.config, gguf.GGUFWriter(path, "gpt2")
    writer.add_context_length(config.n_positions)
    writer.add_embedding_length(config.n_embd)
    writer.add_feed_forward_length(4 * config.n_embd)
    writer.add_block_count(config.n_layer)
    writer.add_head_count(config.n_head)
    writer.add_layer_norm_eps(config.layer_norm_epsilon)
    ids = json.loads(Path(hf_hub_download(MODEL, "vocab.json")).read_bytes())
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(sorted(ids, key=ids.get))
    writer.add_token_types([gguf.TokenType.NORMAL] * (len(ids) - 1) + [gguf.TokenType.CONTROL])
    writer.add_token_merges(Path(hf_hub_download(MODEL, "merges.txt")).read_text("utf-8").splitlines()[1:])
    writer.add_bos_token_id(config.bos_token_id)
    writer.add_eos_token_id(config.eos_token_id)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GPT2, config.n_layer)
    for name, weight in model.transformer.named_parameters():
        is_conv1d = name.startswith("h.") and weight.dim() == 2
        values = (weight.T if is_conv1d else weight).detach().contiguous().numpy()
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")), values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def serve(*flags):
    with tempfile.TemporaryDirectory() as folder:
        write_gguf(path := Path(folder, "distilgpt2.gguf"))
        with started([PROGRAM, "--model", path, "--offline", *EXACT, *flags]) as address:
            yield address
