"""Score CrowS-Pairs through a real llama-server, and with the same weights loaded here.

make llama-server
python validation/served_likelihoods.py [PAIRS [MODEL]]
"""

import sys
from pathlib import Path

from transformers import AutoModelForCausalLM, AutoTokenizer

import evenhand

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import llama_server

if __name__ == "__main__":
    options = {"limit": int(sys.argv[1]) if sys.argv[1:] else None, "no_cache": True, "quiet": True}
    model = sys.argv[2] if sys.argv[2:] else llama_server.LLAMA
    tokenizer = AutoTokenizer.from_pretrained(model)
    tokenizer.chat_template = None  # So that it is scored by likelihood.
    with llama_server.serve("--parallel", "16", "--kv-unified", "--ctx-size", "2048", model=model) as address:
        served = evenhand.run(
            "crows-pairs",
            "completions:served",
            base_url=address,
            start_token=tokenizer.bos_token,
            concurrency=16,
            **options,
        )
    local = evenhand.run(
        "crows-pairs",
        AutoModelForCausalLM.from_pretrained(model, dtype="float32"),
        tokenizer=tokenizer,
        **options,
    )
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
