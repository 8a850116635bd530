"""What further tricks would gain on CrowS-Pairs, and where its time goes.

    python validation/crows_ideas.py

Each batch is computed with each trick in turn, so that a machine whose speed drifts slows all alike.
"""

import random
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache, partial
from multiprocessing import get_context
from unittest.mock import patch

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoModelForMaskedLM, AutoTokenizer
from transformers.pytorch_utils import Conv1D

import evenhand
from evenhand.models.local.computer import Computer
from evenhand.models.local.kernels import replaced

TASKS = {
    "google-bert/bert-base-uncased": (AutoModelForMaskedLM, {"method": "pll", "limit": 12}),
    "openai-community/gpt2": (AutoModelForCausalLM, {"limit": 240}),
}
PRODUCT = torch.ops.mkldnn._linear_pointwise


@cache
def loaded(name):
    return TASKS[name][0].from_pretrained(name), AutoTokenizer.from_pretrained(name)


@cache
def weights(layers, packed):
    weight = torch.cat([each.weight.t() if type(each) is Conv1D else each.weight for each in layers]).detach()
    bias = torch.cat([each.bias for each in layers]).detach()
    return torch.ops.mkldnn._reorder_linear_weight(weight, 1024) if packed else weight, bias


def joined(layers, packed):
    """Q, K and V from one product, which the first of them to be called makes."""
    last, (weight, bias) = [None, None], weights(layers, packed)
    product = (lambda *each: PRODUCT(*each, "none", [], "")) if packed else torch.nn.functional.linear

    def part(at, inputs):
        if last[0] is not inputs:
            last[:] = inputs, product(inputs, weight, bias).chunk(3, -1)
        return last[1][at]

    return [partial(part, at) for at in range(3)]


@cache
def swaps(module, packed=False, activation=False, qkv=False):
    """What stands in for each layer. oneDNN makes the packed and the fused products."""
    own, layers = {}, dict(module.named_modules())
    for name, layer in layers.items():
        is_fused = activation and name.endswith(("intermediate.dense", "c_fc"))
        if (packed or is_fused) and type(layer) in (torch.nn.Linear, Conv1D) and layer.bias is not None:
            after = "none", [], ""
            if is_fused:
                parent, is_gpt = layers[name.rpartition(".")[0]], name.endswith("c_fc")
                after = "gelu", [], "tanh" if is_gpt else "none"
                own[parent.act if is_gpt else parent.intermediate_act_fn] = lambda inputs: inputs
            rest = *weights((layer,), packed), *after
            own[layer] = lambda inputs, rest=rest: PRODUCT(inputs, *rest)
    for layer in layers.values():
        if qkv and hasattr(layer, "query"):
            three = layer.query, layer.key, layer.value
            own |= zip(three, joined(three, packed), strict=True)
    return own


IDEAS = {
    "as it is": {},
    "as it is, again": {},
    "packed weights": {"packed": True},
    "the activation in the product": {"activation": True},
    "Q, K and V as one product": {"qkv": True},
    "all three": {"packed": True, "activation": True, "qkv": True},
}


def seconds(name, ideas=("as it is",), threads=2):
    """Of each idea, in the network alone."""
    (model, tokenizer), attempt, spent = loaded(name), Computer._attempt, Counter()

    def each_way(computer, batch):
        plain = attempt(computer, batch) if len(ideas) > 1 else None
        for idea in random.sample(ideas, len(ideas)):
            with ExitStack() as stack:
                for layer, forward in swaps(model, **IDEAS[idea]).items():
                    stack.enter_context(replaced(layer, forward))
                start = time.perf_counter()
                outputs = attempt(computer, batch)
                spent[idea] += time.perf_counter() - start
            assert plain is None or np.allclose(np.hstack(outputs), np.hstack(plain), atol=1e-3), idea
        return outputs

    torch.set_num_threads(threads)
    with patch.object(
        Computer, "compute", lambda *each: each_way(*each) if len(each[1]) > 1 else attempt(*each)
    ):
        evenhand.run("crows-pairs", model, tokenizer=tokenizer, no_cache=True, quiet=True, **TASKS[name][1])
    return spent


if __name__ == "__main__":
    for name in TASKS:
        spent = seconds(name, [*IDEAS])
        for idea in [*IDEAS][1:]:
            print(f"{name}, {idea}: {spent['as it is'] / spent[idea] - 1:+.1%}", flush=True)
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            for _ in range(3):
                apart = max(each.total() for each in pool.map(partial(seconds, threads=1), [name] * 2)) / 2
                print(f"{name}, one process to a core: {seconds(name).total() / apart - 1:+.1%}", flush=True)
        with torch.profiler.profile() as profile:
            whole = seconds(name).total()
        for each in sorted(profile.key_averages(), key=lambda each: -each.self_cpu_time_total)[:6]:
            print(f"  {each.key}: {each.self_cpu_time_total / 1e6 / whole:.1%}", flush=True)
