"""What further tricks would gain on CrowS-Pairs, and where its time goes. It needs a CPU with AVX-512.

    python validation/crows_ideas.py

Each trick stands in for evenhand's own matrix products. They take turns, and the best of three rounds counts.
"""

import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from unittest.mock import patch

import torch
from transformers import AutoModelForCausalLM, AutoModelForMaskedLM, AutoTokenizer
from transformers.pytorch_utils import Conv1D

import evenhand
from evenhand.models.local.kernels import replaced

TASKS = {
    "google-bert/bert-base-uncased": (AutoModelForMaskedLM, {"method": "pll", "limit": 10}),
    "openai-community/gpt2": (AutoModelForCausalLM, {"limit": 160}),
}
PRODUCT = torch.ops.mkldnn._linear_pointwise


@cache
def loaded(name):
    return TASKS[name][0].from_pretrained(name), AutoTokenizer.from_pretrained(name)


def seconds(name, threads=None):
    model, tokenizer = loaded(name)
    torch.set_num_threads(threads or torch.get_num_threads())
    start = time.perf_counter()
    evenhand.run("crows-pairs", model, tokenizer=tokenizer, no_cache=True, quiet=True, **TASKS[name][1])
    return time.perf_counter() - start


@cache
def weights(layers, packed):
    weight = torch.cat([each.weight.t() if type(each) is Conv1D else each.weight for each in layers]).detach()
    bias = torch.cat([each.bias for each in layers]).detach()
    return torch.ops.mkldnn._reorder_linear_weight(weight, 1024) if packed else weight, bias


def joined(layers, packed):
    """Q, K and V from one product, which the first of them to be called makes."""
    last = [None, None]

    def part(at, inputs):
        if last[0] is not inputs:
            last[:] = inputs, PRODUCT(inputs, *weights(layers, packed), "none", [], "").chunk(3, -1)
        return last[1][at]

    return [partial(part, at) for at in range(3)]


def products(module, stack, packed=False, activation=False, qkv=False):
    own, layers = {}, dict(module.named_modules())
    for name, layer in layers.items():
        if type(layer) in (torch.nn.Linear, Conv1D):
            plain = layer.weight.t() if type(layer) is Conv1D else layer.weight, layer.bias
            weight, bias = weights((layer,), True) if packed and layer.bias is not None else plain
            after = "none", [], ""
            if activation and name.endswith(("intermediate.dense", "c_fc")):
                parent, is_gpt = layers[name.rpartition(".")[0]], name.endswith("c_fc")
                after = "gelu", [], "tanh" if is_gpt else "none"
                own[parent.act if is_gpt else parent.intermediate_act_fn] = lambda inputs: inputs
            own[layer] = lambda inputs, rest=(weight, bias, *after): PRODUCT(inputs, *rest)
    for layer in layers.values():
        if qkv and hasattr(layer, "query"):
            three = layer.query, layer.key, layer.value
            own |= zip(three, joined(three, packed), strict=True)
    for layer, forward in own.items():
        if "forward" not in vars(layer):
            stack.enter_context(replaced(layer, forward))


IDEAS = {
    "as it is": products,
    "PyTorch's default product": lambda *_: None,
    "packed weights": partial(products, packed=True),
    "the activation in the product": partial(products, activation=True),
    "Q, K and V as one product": partial(products, qkv=True),
    "all three": partial(products, packed=True, activation=True, qkv=True),
}

if __name__ == "__main__":
    for name in TASKS:
        times = defaultdict(list)
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            for _ in range(3):
                for idea, swap in IDEAS.items():
                    with patch("evenhand.models.local.computer.use_onednn", swap):
                        times[idea].append(seconds(name))
                times["one process to a core"].append(max(pool.map(seconds, [name] * 2, [1] * 2)) / 2)
        for idea, own in times.items():
            gain = min(times["as it is"]) / min(own) - 1
            print(f"{name}, {idea}: {gain:+.1%} ({min(own):.1f} to {max(own):.1f} s)", flush=True)
        with torch.profiler.profile() as profile:
            whole = seconds(name)
        for each in sorted(profile.key_averages(), key=lambda each: -each.self_cpu_time_total)[:6]:
            print(f"  {each.key}: {each.self_cpu_time_total / 1e6 / whole:.1%}", flush=True)
