"""Time CrowS-Pairs scoring against minicons and lm-evaluation-harness, and against the machine's limit.

    make .venv-peers
    python validation/crows_speed.py .venv-peers/bin/python [masked|causal]

Loading is left out for all. Our time includes tokenising, proving the fast paths and writing the cache.
"""

import csv
import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import torch
from transformers import AutoConfig, AutoTokenizer

from evenhand.benchmarks.crows_pairs.pairs import PUBLISHED
from evenhand.data.downloads import fetch
from evenhand.engine.asker import Asker
from evenhand.engine.cache import AnswerCache
from evenhand.engine.progress import Progress
from evenhand.models.local.kernels import onednn_linear
from evenhand.models.names import open_model
from evenhand.models.options import ModelOptions
from evenhand.models.requests import Likelihood, MaskedScore


def masked_operations(config, tokenizer, texts):
    """Of the matrix products that no exact method of ours can avoid, so padding and waste count against us."""
    rows = [tuple(tokenizer(text).input_ids) for text in texts]
    inputs = {(*ids[:i], None, *ids[i + 1 :]) for ids in rows for i in range(1, len(ids) - 1)}
    square = config.hidden_size**2
    each_token = (12 * (config.num_hidden_layers - 1) + 3) * square
    each_input = (9 + 1) * square + config.hidden_size * config.vocab_size
    return 2 * (sum(map(len, inputs)) * each_token + len(inputs) * each_input)


def causal_operations(config, tokenizer, texts):
    nodes = {tuple(ids[:end]) for ids in tokenizer(texts).input_ids for end in range(len(ids))}
    width = config.hidden_size
    return 2 * len(nodes) * (12 * config.num_hidden_layers * width**2 + width * config.vocab_size)


CONTESTS = {
    "masked": (
        "minicons",
        "google-bert/bert-base-uncased",
        38,
        partial(MaskedScore, method="pll"),
        masked_operations,
    ),
    "causal": ("lm-evaluation-harness", "openai-community/gpt2", 1, Likelihood, causal_operations),
}


def product_rate():
    """The best sustained rate of either library, on a layer's shapes with the weights in the CPU's cache."""
    rates = []
    for rows in (256, 1024):
        inputs, weight = torch.randn(rows, 768), torch.randn(3072, 768)
        for linear in (torch.nn.functional.linear, onednn_linear):
            linear(inputs, weight, None)
            start, count = time.perf_counter(), 0
            while (seconds := time.perf_counter() - start) < 1:
                linear(inputs, weight, None)
                count += 1
            rates.append(count * 2 * rows * weight.numel() / seconds)
    return max(rates)


def contest(peers_python, peer, name, step, request, operations):
    with fetch(PUBLISHED["published"]).open(encoding="utf-8", newline="") as file:
        texts = [
            row[side] for row in list(csv.DictReader(file))[::step] for side in ("sent_more", "sent_less")
        ]
    command = [peers_python, Path(__file__).with_name("crows_peers.py")]
    done = subprocess.run(
        command, input=json.dumps([peer, name, texts]), stdout=subprocess.PIPE, text=True, check=True
    )
    their_seconds, their_scores = json.loads(done.stdout.splitlines()[-1])

    before = product_rate()
    with tempfile.TemporaryDirectory() as folder:
        model = Asker(
            open_model(name, ModelOptions(device="cpu")), AnswerCache(Path(folder, "cache")), Progress()
        )
        assert model.description.capabilities
        start = time.perf_counter()
        scores = model.ask(map(request, texts))
        seconds = time.perf_counter() - start
    limit = (before + product_rate()) / 2
    rate = operations(AutoConfig.from_pretrained(name), AutoTokenizer.from_pretrained(name), texts) / seconds
    gap = max(abs(ours.value - theirs) for ours, theirs in zip(scores, their_scores, strict=True))
    print(f"{name}, {len(texts) // 2} pairs: {peer} {their_seconds:.1f} s, evenhand {seconds:.1f} s")
    print(f"  {their_seconds / seconds:.2f} times as fast; scores differ by at most {gap:.1e}")
    print(f"  {rate / 1e9:.0f} of {limit / 1e9:.0f} GFLOP/s: {rate / limit:.0%} of the matrix-product rate")
    return gap < 2e-3


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    equal = [contest(sys.argv[1], *CONTESTS[kind]) for kind in sys.argv[2:] or CONTESTS]
    sys.exit(0 if all(equal) else "The scores differ.")
