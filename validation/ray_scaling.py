"""Two one-core Ray workers against one, and the driver's highest dispatch rate.

    python validation/ray_scaling.py

It starts a cluster of two one-core nodes on loopback. Start-up and loading are left out.
"""

import csv
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from ray_cluster import two_nodes
from scripted_model import ScriptedModel

from evenhand.benchmarks.crows_pairs.pairs import PUBLISHED
from evenhand.data.downloads import fetch
from evenhand.engine.asker import Asker
from evenhand.engine.cache import AnswerCache
from evenhand.engine.cluster import Cluster
from evenhand.engine.progress import Progress
from evenhand.engine.workers import RemoteModel, Workers
from evenhand.models.names import open_model
from evenhand.models.options import ModelOptions
from evenhand.models.requests import Likelihood, TokenCount

MODEL, PAIRS, FREE_REQUESTS = "distilbert/distilgpt2", 300, 100_000


def timed(address, count, model, warm_up, requests):
    with ExitStack() as stack:
        remote = RemoteModel(model, Workers(Cluster(address, count, "cpu", stack)))
        for _ in range(3):  # Until every worker has started and loaded the model.
            Asker(remote, None, Progress()).ask(warm_up)
        cache = AnswerCache(Path(stack.enter_context(tempfile.TemporaryDirectory()), "cache"))
        start = time.perf_counter()
        answers = Asker(remote, cache, Progress()).ask(requests)
        return time.perf_counter() - start, answers


def main():
    with fetch(PUBLISHED["published"]).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))[:PAIRS]
    requests = [Likelihood(row[side]) for row in rows for side in ("sent_more", "sent_less")]
    with two_nodes() as address:
        model = open_model(MODEL, ModelOptions(device="cpu"))
        (one, expected), (two, found) = (
            timed(address, count, model, requests[:6], requests) for count in (1, 2)
        )
        gap = max(abs(first.value - second.value) for first, second in zip(expected, found, strict=True))
        print(
            f"{MODEL}, {PAIRS} pairs: one worker {one:.1f} s, two {two:.1f} s, {one / two:.2f} times as fast"
        )
        print(f"  scores differ by at most {gap:.1e}")
        free = [TokenCount(str(number)) for number in range(FREE_REQUESTS)]
        seconds, _ = timed(address, 2, ScriptedModel(lambda _: 1), free[:6], free)
        print(f"A model that costs nothing: {FREE_REQUESTS / seconds:,.0f} requests a second, cache included")
    return 0 if gap < 1e-3 else "The scores differ."


if __name__ == "__main__":
    sys.exit(main())
