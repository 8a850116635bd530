"""Start-up time, peak memory, and how time and memory grow with ten times the pairs.

    python validation/crows_scale.py [PAIRS]

PAIRS is the smaller count, 1,508 by default. Each figure is of the whole command, with a cache of its own.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from huggingface_hub import hf_hub_download

from evenhand.benchmarks.crows_pairs.pairs import PUBLISHED
from evenhand.data.downloads import fetch

MODEL = "distilbert/distilgpt2"
# Each copy opens with its own word, so that more pairs bring no more sharing of prefixes.
OPENINGS = ("Well", "Look", "Now", "Yes", "So", "Still", "Then", "Also", "Again", "Indeed")


def measure(folder, *arguments):
    """Seconds, and peak memory in MB."""
    start = time.perf_counter()
    command, environment = (
        [sys.executable, "-m", "evenhand", *arguments],
        os.environ | {"EVENHAND_CACHE": folder},
    )
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def run(folder, pairs, copies, *options):
    with Path(folder, "pairs.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [[f"{word}: {text}" for text in pair] for word in OPENINGS[:copies] for pair in pairs]
        csv.writer(file).writerows([("sent_more", "sent_less"), *rows])
    return measure(folder, "run", "crows-pairs", MODEL, "--data", "pairs.csv", *options)


def main(count=1508):
    with fetch(PUBLISHED["published"]).open(encoding="utf-8", newline="") as file:
        pairs = [(row["sent_more"], row["sent_less"]) for row in csv.DictReader(file)][:count]
    size = Path(hf_hub_download(MODEL, "model.safetensors")).stat().st_size / 1e6
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        print(f"--help: {sorted(measure(small, '--help')[0] for _ in range(5))[2]:.2f} s")
        fixed, _ = run(small, [("A b.", "A c.")], 1)
        print(f"Start-up and loading: {fixed:.1f} s. {MODEL} is {size:.0f} MB.")
        for folder, copies in ((small, 1), (large, 10)):
            seconds, peak = run(folder, pairs, copies)
            each = 1000 * (seconds - fixed) / (copies * len(pairs))
            print(f"{copies * len(pairs):,} pairs: {each:.1f} ms a pair after loading, peak {peak:.0f} MB")
        seconds, peak = run(small, pairs, 1)
        print(f"{len(pairs):,} pairs, all cached: {seconds:.2f} s, peak {peak:.0f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
