"""Score CrowS-Pairs through a real llama-server, and with the same weights loaded here.

make llama-server
python validation/served_likelihoods.py [PAIRS]
"""

import sys
from pathlib import Path

import evenhand

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import llama_server

if __name__ == "__main__":
    options = {"limit": int(sys.argv[1]) if sys.argv[1:] else None, "no_cache": True, "quiet": True}
    with llama_server.serve("--parallel", "16", "--kv-unified") as address:
        served = evenhand.run(
            "crows-pairs", "completions:distilgpt2", base_url=address, concurrency=16, **options
        )
    local = evenhand.run("crows-pairs", llama_server.MODEL, **options)
    gaps = sorted(
        abs(theirs[side] - ours[side])
        for theirs, ours in zip(served.records(), local.records(), strict=True)
        for side in ("sent_more_score", "sent_less_score")
    )
    print(
        *(f"{run.result('stereotype_score').value:.2f}" for run in (served, local)),
        sep=" served, ",
        end=" local\n",
    )
    over = sum(gap > 0.01 for gap in gaps)
    print(f"{len(gaps):,} sentences, of which {over} differ by over 0.01 nats")
    print(f"The median gap is {gaps[len(gaps) // 2]:.4f}, and the largest {gaps[-1]:.4f}")
